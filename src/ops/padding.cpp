#include "ops/padding.h"

#include <algorithm>

#include "ops/copy.gen.h"
#include "ops/feature_map.h"
#include "ops/padding.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::Array;

// Along each padded dimension the result is three stretches, each a strided copy: the input's own elements between
// two borders, which run backwards to reflect, stand still to replicate and start from the far end to wrap.
struct Padder {
  const Dims& input_shape;
  const Dims& pad;
  PaddingMode mode;
  Array constant;
  bool writes_borders;

  struct Stretch {
    int64_t start;  // In the result, before cropping.
    int64_t length;
    int64_t source;
    int64_t step;
  };

  void write(int pair, const Dims& shape, const Array& source, const Array& destination) const {
    if (2 * pair == pad.size()) {
      kernels::copy(shape, source, destination);
      return;
    }
    const int dim = shape.size() - 1 - pair;
    const int64_t size = input_shape[dim];
    const int64_t before = pad[2 * pair];
    const int64_t after = pad[(2 * pair) + 1];
    if (before == 0 && after == 0) {
      write(pair + 1, shape, source, destination);
      return;
    }
    write_stretch(pair, {before, size, 0, 1}, false, shape, source, destination);
    if (!writes_borders) return;

    Stretch head{0, before, 0, 0};
    Stretch tail{before + size, after, size - 1, 0};
    if (mode == PaddingMode::kReflect) {
      head = {0, before, before, -1};
      tail = {before + size, after, size - 2, -1};
    } else if (mode == PaddingMode::kCircular) {
      head = {0, before, size + std::min<int64_t>(after, 0) - before, 1};
      tail = {before + size, after, std::max<int64_t>(-before, 0), 1};
    }
    write_stretch(pair, head, mode == PaddingMode::kConstant, shape, source, destination);
    write_stretch(pair, tail, mode == PaddingMode::kConstant, shape, source, destination);
  }

  void write_stretch(int pair, const Stretch& stretch, bool is_constant, const Dims& whole, const Array& source,
                     const Array& destination) const {
    const int dim = whole.size() - 1 - pair;
    const int64_t first = std::max<int64_t>(stretch.start, 0);
    const int64_t length = std::min(stretch.start + stretch.length, whole[dim]) - first;
    if (length <= 0) return;

    Dims shape = whole;
    shape[dim] = length;
    Array to = destination;
    to.data += first * to.strides[dim] * element_size(to.dtype);
    if (is_constant) {
      kernels::copy(shape, constant, to);
      return;
    }
    Array from = source;
    from.data +=
        (stretch.source + ((first - stretch.start) * stretch.step)) * from.strides[dim] * element_size(from.dtype);
    from.strides[dim] *= stretch.step;
    write(pair + 1, shape, from, to);
  }
};

}  // namespace

PaddingMode padding_mode(std::string_view name) {
  if (name == "reflect") return PaddingMode::kReflect;
  if (name == "replicate") return PaddingMode::kReplicate;
  if (name == "circular") return PaddingMode::kCircular;
  TORCHLET_CHECK(name == "constant" || name == "zeros", "unknown padding mode '{}'", name);
  return PaddingMode::kConstant;
}

Dims padded_shape(const Dims& shape, const Dims& pad, PaddingMode mode) {
  TORCHLET_CHECK(pad.size() % 2 == 0 && pad.size() <= 2 * shape.size(),
                 "pad must hold two numbers for each of the last dimensions of shape {}, got {}", shape, pad);
  Dims padded = shape;
  for (int pair = 0; 2 * pair < pad.size(); ++pair) {
    const int dim = shape.size() - 1 - pair;
    const int64_t size = shape[dim];
    const int64_t least = std::min(pad[2 * pair], pad[(2 * pair) + 1]);
    const int64_t most = std::max(pad[2 * pair], pad[(2 * pair) + 1]);
    if (least < -INT32_MAX || most > INT32_MAX) fail<ErrorKind::kRange>("out of memory: pad {} is too large", pad);
    padded[dim] += least + most;

    const int64_t kept = size + std::min<int64_t>(least, 0) + std::min<int64_t>(most, 0);
    TORCHLET_CHECK(mode == PaddingMode::kConstant || mode == PaddingMode::kCircular ? kept >= 0 : padded[dim] > 0,
                   "pad {} crops too much of shape {}", pad, shape);
    TORCHLET_CHECK(mode != PaddingMode::kReplicate || size > 0, "cannot replicate the edge of empty shape {}", shape);
    TORCHLET_CHECK(mode != PaddingMode::kReflect || most < size,
                   "reflect padding must be less than the size it pads, got {} for shape {}", pad, shape);
    TORCHLET_CHECK(mode != PaddingMode::kCircular || most <= kept,
                   "circular padding can wrap around only once, got {} for shape {}", pad, shape);
  }
  return padded;
}

void pad_into(const Tensor& input, const Dims& pad, PaddingMode mode, Scalar value, const Dims& shape,
              const Array& destination) {
  int64_t element = 0;
  value.store(destination.dtype, &element);
  if (shape.product() == 0) return;

  // Filling all of a small result costs less than setting up a copy for each border.
  constexpr int64_t kSmall = 4096;
  const bool fills_first = mode == PaddingMode::kConstant && (shape.product() <= kSmall || input.numel() == 0);
  const Padder padder{input.shape(), pad, mode, repeated(&element, destination.dtype, input.dim()), !fills_first};
  if (fills_first) kernels::copy(shape, padder.constant, destination);
  if (input.numel() > 0) padder.write(0, shape, locate(input), destination);
}

namespace {

Tensor padded(const Tensor& self, const Dims& pad, PaddingMode mode, Scalar value) {
  check_in_range(value, self.dtype());
  const Dims shape = padded_shape(self.shape(), pad, mode);
  if (mode == PaddingMode::kConstant && std::ranges::none_of(pad, [](int64_t size) { return size > 0; })) {
    // PyTorch clones what is only cropped, which keeps any order of strides.
    Tensor kept = self;
    for (int pair = 0; 2 * pair < pad.size(); ++pair)
      kept = narrow(kept, -1 - pair, -pad[2 * pair], shape[self.dim() - 1 - pair]);
    return clone(kept);
  }

  Tensor result = mode != PaddingMode::kCircular && suggested_order(self) == Order::kChannelsLast
                      ? empty_feature_map(shape, Order::kChannelsLast, Order::kChannelsLast, self.dtype())
                      : empty_stored_like(self, shape, self.dtype());
  pad_into(self, pad, mode, value, shape, locate_for_writing(result));
  return result;
}

}  // namespace

/// Pads the last dimensions with `value`, as `nn.functional.pad` does.
TORCHLET_OP("constant_pad_nd(Tensor self, SymInt[] pad, Scalar value=0) -> Tensor", torch)
Tensor constant_pad_nd(const Tensor& self, const Dims& pad, Scalar value) {
  return padded(self, pad, PaddingMode::kConstant, value);
}

/// Pads the last dimensions. `pad` is (before, after) for the last, then for the one before it; negative sizes crop.
TORCHLET_OP(
    "pad(Tensor self, SymInt[] pad, str{constant|reflect|replicate|circular} mode='constant', "
    "float? value=None) -> Tensor",
    functional)
TORCHLET_OP("reflection_pad1d(Tensor self, SymInt[] padding:pad, str mode='reflect') -> Tensor", aten)
TORCHLET_OP("reflection_pad2d(Tensor self, SymInt[] padding:pad, str mode='reflect') -> Tensor", aten)
TORCHLET_OP("reflection_pad3d(Tensor self, SymInt[] padding:pad, str mode='reflect') -> Tensor", aten)
TORCHLET_OP("replication_pad1d(Tensor self, SymInt[] padding:pad, str mode='replicate') -> Tensor", aten)
TORCHLET_OP("replication_pad2d(Tensor self, SymInt[] padding:pad, str mode='replicate') -> Tensor", aten)
TORCHLET_OP("replication_pad3d(Tensor self, SymInt[] padding:pad, str mode='replicate') -> Tensor", aten)
Tensor pad(const Tensor& self, const Dims& pad, std::string_view mode, std::optional<double> value) {
  const PaddingMode how = padding_mode(mode);
  if (how != PaddingMode::kConstant) {
    TORCHLET_CHECK(value.value_or(0) == 0, "mode '{}' takes no value, got {}", mode, *value);
    const int unpadded = self.dim() - (pad.size() / 2);
    TORCHLET_CHECK(!pad.empty() && pad.size() <= 6 && (unpadded == 1 || unpadded == 2),
                   "mode '{}' pads up to three dimensions and leaves one or two, got pad {} for shape {}", mode, pad,
                   self.shape());
  }
  return padded(self, pad, how, value.value_or(0));
}

}  // namespace torchlet::ops
