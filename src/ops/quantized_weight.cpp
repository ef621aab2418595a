#include "ops/quantized_weight.h"

#include <cmath>
#include <typeinfo>

#include "kernels/quantize.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::QuantizedMatrix;

// Either way between a matrix with its channels along `channel_dim`, and one whose rows they are.
Tensor turned(const Tensor& matrix, int channel_dim) { return channel_dim == 0 ? matrix : t(matrix); }

bool has_usable_size(const Tensor& matrix, int channel_dim) {
  return matrix.numel() > 0 && matrix.shape()[1 - channel_dim] <= QuantizedMatrix::kMostDepth;
}

}  // namespace

QuantizedWeight::QuantizedWeight(int64_t channels, int64_t depth, int channel_dim)
    : channels_(static_cast<size_t>(channels)), depth_(static_cast<size_t>(depth)), channel_dim_(channel_dim) {
  compact_size = QuantizedMatrix::bytes_for(depth_, channels_);
}

QuantizedWeight* QuantizedWeight::of(const Tensor& tensor) {
  Storage::Source* source = tensor.storage().source();
  const bool is_quantized =
      source != nullptr && typeid(*source) == typeid(QuantizedWeight) && tensor.dtype() == DType::kFloat32;
  return is_quantized ? static_cast<QuantizedWeight*>(source) : nullptr;
}

bool QuantizedWeight::can_hold(const Tensor& weight, int channel_dim) {
  return weight.dtype() == DType::kFloat32 && weight.dim() == 2 && has_usable_size(weight, channel_dim);
}

Ref<QuantizedWeight> QuantizedWeight::from_floats(const Tensor& weight, int channel_dim, std::string_view name) {
  const Tensor rows = turned(weight, channel_dim);
  Ref<QuantizedWeight> result = make_ref<QuantizedWeight>(rows.size(0), rows.size(1), channel_dim);
  Storage::Source* source = rows.storage().source();
  if (source != nullptr && source->compact_size == 0 && !is_channels_last(rows)) {
    result->undrawn_ = Tensor::over(make_ref<Storage>(rows.storage().size(), Ref(source)), DType::kFloat32,
                                    rows.shape(), rows.strides(), rows.offset());
  } else {
    result->round(rows, name);
  }
  return result;
}

void QuantizedWeight::round(const Tensor& rows, std::string_view name) {
  // A few rows at a time, so that a transposed weight is never copied whole.
  constexpr size_t kBatchRows = 64;
  QuantizedMatrix rounded(depth_, channels_);
  const Buffer bytes(kernels::quantized_row_bytes(depth_));
  for (size_t first = 0; first < channels_; first += kBatchRows) {
    const size_t count = std::min(kBatchRows, channels_ - first);
    const Dense<float> floats(ops::narrow(rows, 0, first, count));
    for (size_t row = 0; row < count; ++row) {
      const float scale = kernels::quantize_weights(floats.data() + (row * depth_), depth_, bytes.data<int8_t>());
      TORCHLET_CHECK(!std::isnan(scale), "'{}' holds a NaN or an infinity, which int8 cannot", name);
      rounded.set_column(first + row, bytes.data<int8_t>(), scale);
    }
  }
  matrix_ = std::move(rounded);
}

const QuantizedMatrix& QuantizedWeight::matrix() {
  if (!matrix_) {
    round(undrawn_, "weight");
    undrawn_ = {};
  }
  return *matrix_;  // NOLINT(bugprone-unchecked-optional-access): `round` sets it.
}

std::optional<int> QuantizedWeight::channel_dim_of_parts(const Tensor& values, const Tensor& scales) {
  if (values.dtype() != DType::kInt8 || values.dim() != 2 || scales.dtype() != DType::kFloat32) return {};
  for (const int dim : {0, 1}) {
    Dims shape = values.shape();
    shape[1 - dim] = 1;
    if (scales.shape() == shape && has_usable_size(values, dim)) return dim;
  }
  return {};
}

Ref<QuantizedWeight> QuantizedWeight::from_parts(const Tensor& values, const Tensor& scales, std::string_view name) {
  const int channel_dim = channel_dim_of_parts(values, scales).value_or(0);
  const Tensor rows = turned(values, channel_dim);
  Ref<QuantizedWeight> result = make_ref<QuantizedWeight>(rows.size(0), rows.size(1), channel_dim);
  QuantizedMatrix& matrix = result->matrix_.emplace(result->depth_, result->channels_);
  const Dense<int8_t> bytes(rows);
  TORCHLET_CHECK(std::memchr(bytes.data(), INT8_MIN, rows.nbytes()) == nullptr,
                 "'{}' holds -128, but a quantized weight's values must be from -127 to 127", name);
  const Dense<float> steps(scales);
  for (size_t channel = 0; channel < result->channels_; ++channel)
    matrix.set_column(channel, bytes.data() + (channel * result->depth_), steps[channel]);
  return result;
}

std::tuple<Tensor, Tensor> QuantizedWeight::to_parts(int channel_dim) {
  const Tensor values = Tensor::empty({channels_, depth_}, DType::kInt8);
  const Tensor scales = Tensor::empty({channels_, 1});
  auto* bytes = values.mutable_data<int8_t>();
  auto* steps = scales.mutable_data<float>();
  for (size_t channel = 0; channel < channels_; ++channel)
    steps[channel] = matrix().read_column(channel, bytes + (channel * depth_));
  return {turned(values, channel_dim), turned(scales, channel_dim)};
}

Ref<QuantizedWeight> QuantizedWeight::narrow(size_t first, size_t count) {
  const auto [values, scales] = to_parts(0);
  return from_parts(ops::narrow(values, 0, first, count), ops::narrow(scales, 0, first, count), "weight");
}

void QuantizedWeight::store_in(const Tensor& weight) {
  // A part of a larger storage gets one of its own, so that the rest can be freed.
  if (weight.covers_storage()) {
    weight.storage().set_source(Ref(this));
  } else {
    weight.become(Tensor::deferred(weight.shape(), DType::kFloat32, Ref(this)));
  }
  is_transposed_ = channels_ > 1 && depth_ > 1 && weight.strides()[channel_dim_] == 1;
}

std::optional<size_t> QuantizedWeight::first_channel_of(const Tensor& view) const {
  if (view.dim() != 2 || view.shape()[1] != depth_) return {};
  const size_t channel_stride = is_transposed_ ? 1 : depth_;
  const size_t first = static_cast<size_t>(view.offset()) / channel_stride;
  const bool fits = (view.shape()[0] == 1 || view.strides()[0] == channel_stride) &&
                    (depth_ == 1 || view.strides()[1] == (is_transposed_ ? channels_ : 1)) &&
                    first * channel_stride == view.offset() && first + view.shape()[0] <= channels_;
  return fits ? std::optional(first) : std::nullopt;
}

std::optional<int> QuantizedWeight::channel_dim_of(const Tensor& view) {
  const QuantizedWeight* quantized = of(view);
  if (quantized == nullptr || view.dim() != 2 || !view.covers_storage()) return {};
  for (const int dim : {0, 1}) {
    if (quantized->first_channel_of(turned(view, dim))) return dim;
  }
  return {};
}

void QuantizedWeight::read_channel(size_t channel, const Buffer& scratch, float* output) {
  const float scale = matrix().read_column(channel, scratch.data<int8_t>());
  kernels::dequantize(scratch.data<int8_t>(), depth_, scale, output);
}

Tensor QuantizedWeight::look_up(const Tensor& ids, size_t first, int64_t count) {
  Dims shape = ids.shape();
  shape.push_back(depth_);
  Tensor result = Tensor::empty(shape);
  auto* output = result.mutable_data<float>();
  const Buffer scratch(depth_);
  const Dense<int64_t> chosen(ids);
  for (const int64_t id : std::span(chosen.data(), static_cast<size_t>(ids.numel()))) {
    if (id < 0 || id >= count) fail<ErrorKind::kRange>("index {} is out of range [0, {})", id, count);
    read_channel(first + static_cast<size_t>(id), scratch, output);
    output += depth_;
  }
  return result;
}

Located QuantizedWeight::read(const Tensor& view) {
  int64_t last = view.offset();
  for (int dim = 0; dim < view.dim(); ++dim) last += (view.shape()[dim] - 1) * view.strides()[dim];
  const size_t first = is_transposed_ ? 0 : static_cast<size_t>(view.offset()) / depth_;
  const size_t count = is_transposed_ ? channels_ : (static_cast<size_t>(last) / depth_) + 1 - first;

  Tensor floats = Tensor::empty({count, depth_});
  auto* output = floats.mutable_data<float>();
  const Buffer scratch(depth_);
  for (size_t row = 0; row < count; ++row) read_channel(first + row, scratch, output + (row * depth_));

  Located located{{nullptr, DType::kFloat32, view.strides()}, {}};
  const std::byte* start = detail::row_major(turned(floats, is_transposed_ ? 1 : 0), DType::kFloat32, located.owner);
  located.data = const_cast<std::byte*>(start) + ((view.offset() - (first * depth_)) * sizeof(float));
  return located;
}

void QuantizedWeight::fill(std::byte* destination, size_t size) {
  std::memcpy(destination, read(Tensor::deferred({channels_ * depth_}, DType::kFloat32, Ref(this))).data, size);
}

}  // namespace torchlet::ops
