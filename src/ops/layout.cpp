#include "ops/layout.h"

#include <typeinfo>

#include "ops/quantized_weight.h"

namespace torchlet::ops {
namespace {

// The contents of a [batch, channels, positions] storage, held as [batch, positions, channels].
struct ChannelsLast final : Storage::Source {
  ChannelsLast(DType dtype, int64_t count, int32_t channels, int32_t positions)
      : dtype(dtype), channels(channels), positions(positions), buffer(count * element_size(dtype)) {}

  void fill(std::byte* destination, size_t size) override {
    const int64_t sample = int64_t{channels} * positions;
    const Dims shape = {static_cast<int64_t>(size) / element_size(dtype) / sample, channels, positions};
    kernels::copy(shape, {buffer.data(), dtype, {sample, 1, channels}},
                  {destination, dtype, contiguous_strides(shape)});
  }

  // Translates a view, unless one of its dimensions runs from channels into positions or the like.
  bool translate(const Tensor& view, Located& located) const {
    const int32_t sample = channels * positions;
    const auto offset = static_cast<int32_t>(view.offset());
    const int32_t first_channel = offset % sample / positions;
    const int32_t first_position = offset % positions;
    int64_t last_channel = first_channel;
    int64_t last_position = first_position;
    for (int dim = 0; dim < view.dim(); ++dim) {
      const int64_t steps = view.shape()[dim] - 1;
      const auto stride = static_cast<int32_t>(view.strides()[dim]);
      if (steps == 0 || stride % sample == 0) continue;
      if (stride % positions == 0) {
        located.strides[dim] = stride / positions;
        last_channel += steps * located.strides[dim];
      } else {
        located.strides[dim] = int64_t{stride} * channels;
        last_position += steps * stride;
      }
    }
    const int32_t first = (offset / sample * sample) + (first_position * channels) + first_channel;
    located.data = buffer.data() + (static_cast<size_t>(first) * element_size(dtype));
    return last_channel < channels && last_position < positions;
  }

  DType dtype;
  int32_t channels;
  int32_t positions;
  Buffer buffer;
};

ChannelsLast* hidden_order(const Tensor& tensor) {
  Storage::Source* source = tensor.storage().source();
  return source != nullptr && typeid(*source) == typeid(ChannelsLast) ? static_cast<ChannelsLast*>(source) : nullptr;
}

Tensor empty_hidden(const Dims& shape, DType dtype, int64_t channels, int64_t positions) {
  return Tensor::deferred(shape, dtype, make_ref<ChannelsLast>(dtype, shape.product(), channels, positions));
}

// Positive if the inputs' strides put dimension `inner` outside `outer`, and zero if they do not say.
int compare_dims(TensorList inputs, const Dims& shape, int inner, int outer) {
  for (const Tensor& input : inputs) {
    const auto stride_of = [&](int dim) {
      const int own = dim - (shape.size() - input.dim());
      return own < 0 || input.shape()[own] != shape[dim] ? 0 : input.strides()[own];
    };
    const int64_t inner_stride = stride_of(inner);
    const int64_t outer_stride = stride_of(outer);
    if (inner_stride == 0 || outer_stride == 0) continue;
    if (inner_stride != outer_stride) return inner_stride > outer_stride ? 1 : -1;
    if (shape[inner] > shape[outer]) return 1;
  }
  return 0;
}

// Dense strides that keep the order of the inputs' own.
Dims strides_in_order_of(TensorList inputs, const Dims& shape) {
  Dims order;
  for (int dim = shape.size() - 1; dim >= 0; --dim) order.push_back(dim);
  for (int next = 1; next < order.size(); ++next) {
    for (int moving = next, other = next - 1; other >= 0; --other) {
      const int comparison =
          compare_dims(inputs, shape, static_cast<int>(order[other]), static_cast<int>(order[moving]));
      if (comparison < 0) break;
      if (comparison > 0) std::swap(order[other], order[std::exchange(moving, other)]);
    }
  }

  Dims strides = shape;
  int64_t stride = 1;
  for (const int64_t dim : order) {
    strides[dim] = stride;
    stride *= shape[dim];
  }
  return strides;
}

}  // namespace

bool same_strides(const Dims& shape, const Dims& first, const Dims& second) {
  for (int dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] != 1 && first[dim] != second[dim]) return false;
  }
  return true;
}

Located locate(const Tensor& tensor) {
  Located located{{nullptr, tensor.dtype(), tensor.strides()}, {}};
  if (tensor.numel() == 0) return located;

  if (ChannelsLast* hidden = hidden_order(tensor)) {
    if (hidden->dtype == tensor.dtype() && hidden->translate(tensor, located)) {
      located.owner = Ref<Shared>(hidden);
      return located;
    }
    located.strides = tensor.strides();
  } else if (QuantizedWeight* quantized = QuantizedWeight::of(tensor)) {
    return quantized->read(tensor);
  }
  located.data = const_cast<std::byte*>(tensor.data<std::byte>());
  located.owner = Ref<Shared>(&tensor.storage());
  return located;
}

Located locate(const Tensor& tensor, const Dims& shape) {
  Located located = locate(tensor);
  for (int dim = 0; dim < tensor.dim(); ++dim) {
    if (tensor.shape()[dim] == 1) located.strides[dim] = 0;
  }
  while (located.strides.size() < shape.size()) located.strides.insert(0, 0);
  return located;
}

Located locate_for_writing(const Tensor& tensor) {
  for (int dim = 0; dim < tensor.dim() && !tensor.is_contiguous(); ++dim) {
    TORCHLET_CHECK(tensor.strides()[dim] != 0 || tensor.shape()[dim] <= 1,
                   "cannot write to an expanded tensor, whose elements share memory; clone() it first. "
                   "Got shape {} with strides {}",
                   tensor.shape(), tensor.strides());
  }
  if (tensor.numel() > 0 && QuantizedWeight::of(tensor) != nullptr) tensor.storage().mutable_data();
  Located located = locate(tensor);
  tensor.storage().mark_written();
  return located;
}

kernels::Array repeated(void* element, DType dtype, int rank) {
  return {static_cast<std::byte*>(element), dtype, Dims::filled(rank, 0)};
}

bool is_channels_last(const Tensor& tensor) { return hidden_order(tensor) != nullptr; }

std::byte* hidden_elements(const Tensor& tensor, const Tensor& model) {
  const ChannelsLast* own = hidden_order(tensor);
  const ChannelsLast* other = hidden_order(model);
  const bool is_alike = own != nullptr && other != nullptr && own->channels == other->channels &&
                        own->positions == other->positions && own->dtype == tensor.dtype();
  return is_alike && tensor.covers_storage() ? own->buffer.data() : nullptr;
}

Tensor empty_channels_last(const Dims& shape, DType dtype) {
  const int64_t positions = shape.slice(2).product();
  if (shape[0] <= 0 || shape[1] <= 1 || positions <= 1) return Tensor::empty(shape, dtype);
  return empty_hidden(shape, dtype, shape[1], positions);
}

Tensor empty_stored_like(const Tensor& model, const Dims& shape, DType dtype) {
  const bool channels_are_adjacent = model.dim() >= 3 && is_channels_last(model) && locate(model).strides[1] == 1;
  return channels_are_adjacent ? empty_channels_last(shape, dtype) : Tensor::empty(shape, dtype);
}

Tensor empty_for(TensorList inputs, const Dims& shape, DType dtype) {
  bool all_contiguous = true;
  const Tensor* model = nullptr;
  for (const Tensor& input : inputs) {
    all_contiguous &= input.is_contiguous();
    if (model == nullptr && is_channels_last(input) && input.shape() == shape) model = &input;
  }
  if ((all_contiguous && model == nullptr) || shape.product() == 0) return Tensor::empty(shape, dtype);

  const Dims strides = all_contiguous ? contiguous_strides(shape) : strides_in_order_of(inputs, shape);
  if (model != nullptr && model->covers_storage() && same_strides(shape, model->strides(), strides)) {
    const ChannelsLast& hidden = *hidden_order(*model);
    if (hidden.dtype == model->dtype()) {
      const Tensor result = empty_hidden(shape, dtype, hidden.channels, hidden.positions);
      return all_contiguous ? result : result.restrided(shape, strides, 0);
    }
  }
  if (model != nullptr && is_contiguous(shape, strides)) return empty_stored_like(*model, shape, dtype);
  return Tensor::empty(shape, dtype).restrided(shape, strides, 0);
}

const std::byte* detail::row_major(const Tensor& tensor, DType dtype, Ref<Shared>& owner) {
  if (!tensor.defined()) return nullptr;
  if (tensor.dtype() == dtype && tensor.is_contiguous() && tensor.storage().source() == nullptr) [[likely]] {
    owner = Ref<Shared>(&tensor.storage());
    return tensor.numel() == 0 ? tensor.storage().data() : tensor.data<std::byte>();
  }

  Located source = locate(tensor);
  if (tensor.dtype() == dtype && is_contiguous(tensor.shape(), source.strides) && tensor.numel() > 0) {
    owner = std::move(source.owner);
    return source.data;
  }
  const Ref<Storage> copy = make_ref<Storage>(tensor.numel() * element_size(dtype));
  kernels::copy(tensor.shape(), source, {copy->mutable_data(), dtype, contiguous_strides(tensor.shape())});
  owner = copy;
  return copy->data();
}

}  // namespace torchlet::ops
