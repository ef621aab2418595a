// Pooling by PyTorch's names, which differ only in their rank. `pooling.cpp` does the work.
//
// A pool that takes `return_indices` has two overloads. The first refuses any value of it but false, so each has one
// type of result.
#include "ops/pooling.h"
#include "ops/pooling_functions.gen.h"

namespace torchlet::ops {

TORCHLET_FRAGMENT(FRACTIONAL,
                  "Tensor input, int|int[] kernel_size, int|int[]? output_size=None, float|float[]? output_ratio=None")
TORCHLET_FRAGMENT(WINDOW_ONE, "Tensor self, int[1] kernel_size, int[1]? stride=None, int[1] padding=0")
TORCHLET_FRAGMENT(WINDOW_TWO, "Tensor self, int[2] kernel_size, int[2]? stride=None, int[2] padding=0")
TORCHLET_FRAGMENT(WINDOW_THREE, "Tensor self, int[3] kernel_size, int[3]? stride=None, int[3] padding=0")
TORCHLET_FRAGMENT(SAMPLES, "Tensor? _random_samples:samples=None")
TORCHLET_FRAGMENT(AVERAGE, "bool ceil_mode=False, bool count_include_pad=True")

/// The maximum of each window, over [batch, channels, length].
TORCHLET_OP("max_pool1d($WINDOW_ONE, int[1] dilation=1, bool ceil_mode=False, bool return_indices=False) -> Tensor",
            functional)
TORCHLET_OP("max_pool1d($WINDOW_ONE, int[1] dilation=1, bool ceil_mode=False) -> Tensor", torch)
Tensor max_pool1d(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                  const Dims& dilation, bool ceil_mode) {
  return std::get<0>(max_pool(self, {1, kernel_size, stride, padding, dilation, ceil_mode}, false));
}

/// The maximum of each window, and its position within the channel.
TORCHLET_OP(
    "max_pool1d_with_indices($WINDOW_ONE, int[1] dilation=1, bool ceil_mode=False, bool return_indices=False) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP("max_pool1d($WINDOW_ONE, int[1] dilation=1, bool ceil_mode=False, bool return_indices) -> (Tensor, Tensor)",
            functional)
TORCHLET_OP("max_pool1d_with_indices($WINDOW_ONE, int[1] dilation=1, bool ceil_mode=False) -> (Tensor, Tensor)", torch)
TensorPair max_pool1d_with_indices(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                                   const Dims& dilation, bool ceil_mode, bool /*return_indices*/) {
  return max_pool(self, {1, kernel_size, stride, padding, dilation, ceil_mode}, true);
}

/// Puts the maxima from `max_pool1d` back at their `indices`, among zeros.
TORCHLET_OP(
    "max_unpool1d(Tensor input, Tensor indices, int[1] kernel_size, int[1]? stride=None, "
    "int[1] padding=0, int[]? output_size=None) -> Tensor",
    functional)
Tensor max_unpool1d(const Tensor& input, const Tensor& indices, const Dims& kernel_size, const Dims& stride,
                    const Dims& padding, const std::optional<Dims>& output_size) {
  return max_unpool(input, indices, {1, kernel_size, stride, padding, {1}, false}, output_size);
}

/// The mean of each window, over [batch, channels, length].
TORCHLET_OP("avg_pool1d($WINDOW_ONE, $AVERAGE) -> Tensor", torch, functional)
Tensor avg_pool1d(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding, bool ceil_mode,
                  bool count_include_pad) {
  return average_pool(self, {1, kernel_size, stride, padding, {1}, ceil_mode}, count_include_pad, std::nullopt);
}

/// The p-norm of each window, over [batch, channels, length].
TORCHLET_OP(
    "lp_pool1d(Tensor input, float norm_type, int[1] kernel_size, int[1]? stride=None, "
    "bool ceil_mode=False) -> Tensor",
    functional)
Tensor lp_pool1d(const Tensor& input, double norm_type, const Dims& kernel_size, const Dims& stride, bool ceil_mode) {
  return lp_pool(input, {1, kernel_size, stride, {0}, {1}, ceil_mode}, norm_type);
}

/// The means of windows that are chosen to give `output_size`.
TORCHLET_OP("adaptive_avg_pool1d(Tensor self, int[1] output_size) -> Tensor", torch, functional)
Tensor adaptive_avg_pool1d(const Tensor& self, const Value& output_size) {
  return adaptive_average_pool(self, 1, output_size);
}

/// The maxima of windows that are chosen to give `output_size`.
TORCHLET_OP("adaptive_max_pool1d(Tensor self, int[1] output_size, bool return_indices=False) -> Tensor", functional)
Tensor adaptive_max_pool1d(const Tensor& self, const Value& output_size) {
  return std::get<0>(adaptive_max_pool(self, 1, output_size, false));
}

/// The maxima of windows that are chosen to give `output_size`, and their positions within the channel.
TORCHLET_OP(
    "adaptive_max_pool1d_with_indices(Tensor self, int[1] output_size, bool return_indices=False) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP("adaptive_max_pool1d(Tensor self, int[1] output_size, bool return_indices) -> (Tensor, Tensor)", functional)
TORCHLET_OP("adaptive_max_pool1d(Tensor self, int[1] output_size) -> (Tensor, Tensor)", torch)
TensorPair adaptive_max_pool1d_with_indices(const Tensor& self, const Value& output_size, bool /*return_indices*/) {
  return adaptive_max_pool(self, 1, output_size, true);
}

/// The maximum of each window, over [batch, channels, height, width].
TORCHLET_OP("max_pool2d($WINDOW_TWO, int[2] dilation=1, bool ceil_mode=False, bool return_indices=False) -> Tensor",
            functional)
TORCHLET_OP("max_pool2d($WINDOW_TWO, int[2] dilation=1, bool ceil_mode=False) -> Tensor", torch)
Tensor max_pool2d(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                  const Dims& dilation, bool ceil_mode) {
  return std::get<0>(max_pool(self, {2, kernel_size, stride, padding, dilation, ceil_mode}, false));
}

/// The maximum of each window, and its position within the channel.
TORCHLET_OP(
    "max_pool2d_with_indices($WINDOW_TWO, int[2] dilation=1, bool ceil_mode=False, bool return_indices=False) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP("max_pool2d($WINDOW_TWO, int[2] dilation=1, bool ceil_mode=False, bool return_indices) -> (Tensor, Tensor)",
            functional)
TensorPair max_pool2d_with_indices(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                                   const Dims& dilation, bool ceil_mode, bool /*return_indices*/) {
  return max_pool(self, {2, kernel_size, stride, padding, dilation, ceil_mode}, true);
}

/// Puts the maxima from `max_pool2d` back at their `indices`, among zeros.
TORCHLET_OP(
    "max_unpool2d(Tensor input, Tensor indices, int[2] kernel_size, int[2]? stride=None, "
    "int[2] padding=0, int[]? output_size=None) -> Tensor",
    functional)
Tensor max_unpool2d(const Tensor& input, const Tensor& indices, const Dims& kernel_size, const Dims& stride,
                    const Dims& padding, const std::optional<Dims>& output_size) {
  return max_unpool(input, indices, {2, kernel_size, stride, padding, {1}, false}, output_size);
}

/// The mean of each window, over [batch, channels, height, width].
TORCHLET_OP("avg_pool2d($WINDOW_TWO, $AVERAGE, int? divisor_override=None) -> Tensor", functional)
Tensor avg_pool2d(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding, bool ceil_mode,
                  bool count_include_pad, std::optional<int64_t> divisor_override) {
  return average_pool(self, {2, kernel_size, stride, padding, {1}, ceil_mode}, count_include_pad, divisor_override);
}

/// The p-norm of each window, over [batch, channels, height, width].
TORCHLET_OP(
    "lp_pool2d(Tensor input, float norm_type, int[2] kernel_size, int[2]? stride=None, "
    "bool ceil_mode=False) -> Tensor",
    functional)
Tensor lp_pool2d(const Tensor& input, double norm_type, const Dims& kernel_size, const Dims& stride, bool ceil_mode) {
  return lp_pool(input, {2, kernel_size, stride, {0}, {1}, ceil_mode}, norm_type);
}

/// The means of windows that are chosen to give `output_size`, in which null keeps a size.
TORCHLET_OP("adaptive_avg_pool2d(Tensor self, int|Any[] output_size) -> Tensor", functional)
TORCHLET_OP("_adaptive_avg_pool2d(Tensor self, SymInt[2] output_size) -> Tensor", aten)
Tensor adaptive_avg_pool2d(const Tensor& self, const Value& output_size) {
  return adaptive_average_pool(self, 2, output_size);
}

/// The maxima of windows that are chosen to give `output_size`, in which null keeps a size.
TORCHLET_OP("adaptive_max_pool2d(Tensor self, int|Any[] output_size, bool return_indices=False) -> Tensor", functional)
Tensor adaptive_max_pool2d(const Tensor& self, const Value& output_size) {
  return std::get<0>(adaptive_max_pool(self, 2, output_size, false));
}

/// The maxima of windows that are chosen to give `output_size`, and their positions within the channel.
TORCHLET_OP(
    "adaptive_max_pool2d_with_indices(Tensor self, int|Any[] output_size, bool return_indices=False) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP("adaptive_max_pool2d(Tensor self, int|Any[] output_size, bool return_indices) -> (Tensor, Tensor)",
            functional)
TORCHLET_OP("adaptive_max_pool2d(Tensor self, int[2] output_size) -> (Tensor, Tensor)", aten)
TensorPair adaptive_max_pool2d_with_indices(const Tensor& self, const Value& output_size, bool /*return_indices*/) {
  return adaptive_max_pool(self, 2, output_size, true);
}

/// The maxima of windows at random steps, in two dimensions.
TORCHLET_OP("fractional_max_pool2d($FRACTIONAL, bool return_indices=False, $SAMPLES) -> Tensor", functional)
Tensor fractional_max_pool2d(const Tensor& input, const Dims& kernel_size, const Value& output_size,
                             const Value& output_ratio, const Tensor& samples) {
  return std::get<0>(fractional_max_pool(input, 2, kernel_size, output_size, output_ratio, samples));
}

/// The maxima of windows at random steps, and their positions within the channel.
TORCHLET_OP(
    "fractional_max_pool2d_with_indices($FRACTIONAL, bool return_indices=False, $SAMPLES) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP("fractional_max_pool2d($FRACTIONAL, bool return_indices, $SAMPLES) -> (Tensor, Tensor)", functional)
TORCHLET_OP(
    "fractional_max_pool2d(Tensor self:input, int[2] kernel_size, int[2] output_size, Tensor random_samples:samples) "
    "-> (Tensor, Tensor)",
    aten)
TensorPair fractional_max_pool2d_with_indices(const Tensor& input, const Dims& kernel_size, const Value& output_size,
                                              const Value& output_ratio, bool /*return_indices*/,
                                              const Tensor& samples) {
  return fractional_max_pool(input, 2, kernel_size, output_size, output_ratio, samples);
}

/// The maximum of each window, over [batch, channels, depth, height, width].
TORCHLET_OP("max_pool3d($WINDOW_THREE, int[3] dilation=1, bool ceil_mode=False, bool return_indices=False) -> Tensor",
            functional)
TORCHLET_OP("max_pool3d($WINDOW_THREE, int[3] dilation=1, bool ceil_mode=False) -> Tensor", torch)
Tensor max_pool3d(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                  const Dims& dilation, bool ceil_mode) {
  return std::get<0>(max_pool(self, {3, kernel_size, stride, padding, dilation, ceil_mode}, false));
}

/// The maximum of each window, and its position within the channel.
TORCHLET_OP(
    "max_pool3d_with_indices($WINDOW_THREE, int[3] dilation=1, bool ceil_mode=False, bool return_indices=False) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP(
    "max_pool3d($WINDOW_THREE, int[3] dilation=1, bool ceil_mode=False, bool return_indices) -> (Tensor, Tensor)",
    functional)
TensorPair max_pool3d_with_indices(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding,
                                   const Dims& dilation, bool ceil_mode, bool /*return_indices*/) {
  return max_pool(self, {3, kernel_size, stride, padding, dilation, ceil_mode}, true);
}

/// Puts the maxima from `max_pool3d` back at their `indices`, among zeros.
TORCHLET_OP(
    "max_unpool3d(Tensor input, Tensor indices, int[3] kernel_size, int[3]? stride=None, "
    "int[3] padding=0, int[]? output_size=None) -> Tensor",
    functional)
Tensor max_unpool3d(const Tensor& input, const Tensor& indices, const Dims& kernel_size, const Dims& stride,
                    const Dims& padding, const std::optional<Dims>& output_size) {
  return max_unpool(input, indices, {3, kernel_size, stride, padding, {1}, false}, output_size);
}

/// The mean of each window, over [batch, channels, depth, height, width].
TORCHLET_OP("avg_pool3d($WINDOW_THREE, $AVERAGE, int? divisor_override=None) -> Tensor", functional)
Tensor avg_pool3d(const Tensor& self, const Dims& kernel_size, const Dims& stride, const Dims& padding, bool ceil_mode,
                  bool count_include_pad, std::optional<int64_t> divisor_override) {
  return average_pool(self, {3, kernel_size, stride, padding, {1}, ceil_mode}, count_include_pad, divisor_override);
}

/// The p-norm of each window, over [batch, channels, depth, height, width].
TORCHLET_OP(
    "lp_pool3d(Tensor input, float norm_type, int[3] kernel_size, int[3]? stride=None, "
    "bool ceil_mode=False) -> Tensor",
    functional)
Tensor lp_pool3d(const Tensor& input, double norm_type, const Dims& kernel_size, const Dims& stride, bool ceil_mode) {
  return lp_pool(input, {3, kernel_size, stride, {0}, {1}, ceil_mode}, norm_type);
}

/// The means of windows that are chosen to give `output_size`, in which null keeps a size.
TORCHLET_OP("adaptive_avg_pool3d(Tensor self, int|Any[] output_size) -> Tensor", functional)
TORCHLET_OP("_adaptive_avg_pool3d(Tensor self, SymInt[3] output_size) -> Tensor", aten)
Tensor adaptive_avg_pool3d(const Tensor& self, const Value& output_size) {
  return adaptive_average_pool(self, 3, output_size);
}

/// The maxima of windows that are chosen to give `output_size`, in which null keeps a size.
TORCHLET_OP("adaptive_max_pool3d(Tensor self, int|Any[] output_size, bool return_indices=False) -> Tensor", functional)
Tensor adaptive_max_pool3d(const Tensor& self, const Value& output_size) {
  return std::get<0>(adaptive_max_pool(self, 3, output_size, false));
}

/// The maxima of windows that are chosen to give `output_size`, and their positions within the channel.
TORCHLET_OP(
    "adaptive_max_pool3d_with_indices(Tensor self, int|Any[] output_size, bool return_indices=False) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP("adaptive_max_pool3d(Tensor self, int|Any[] output_size, bool return_indices) -> (Tensor, Tensor)",
            functional)
TORCHLET_OP("adaptive_max_pool3d(Tensor self, int[3] output_size) -> (Tensor, Tensor)", aten)
TensorPair adaptive_max_pool3d_with_indices(const Tensor& self, const Value& output_size, bool /*return_indices*/) {
  return adaptive_max_pool(self, 3, output_size, true);
}

/// The maxima of windows at random steps, in three dimensions.
TORCHLET_OP("fractional_max_pool3d($FRACTIONAL, bool return_indices=False, $SAMPLES) -> Tensor", functional)
Tensor fractional_max_pool3d(const Tensor& input, const Dims& kernel_size, const Value& output_size,
                             const Value& output_ratio, const Tensor& samples) {
  return std::get<0>(fractional_max_pool(input, 3, kernel_size, output_size, output_ratio, samples));
}

/// The maxima of windows at random steps, and their positions within the channel.
TORCHLET_OP(
    "fractional_max_pool3d_with_indices($FRACTIONAL, bool return_indices=False, $SAMPLES) "
    "-> (Tensor, Tensor)",
    functional)
TORCHLET_OP("fractional_max_pool3d($FRACTIONAL, bool return_indices, $SAMPLES) -> (Tensor, Tensor)", functional)
TORCHLET_OP(
    "fractional_max_pool3d(Tensor self:input, int[3] kernel_size, int[3] output_size, Tensor random_samples:samples) "
    "-> (Tensor, Tensor)",
    aten)
TensorPair fractional_max_pool3d_with_indices(const Tensor& input, const Dims& kernel_size, const Value& output_size,
                                              const Value& output_ratio, bool /*return_indices*/,
                                              const Tensor& samples) {
  return fractional_max_pool(input, 3, kernel_size, output_size, output_ratio, samples);
}

}  // namespace torchlet::ops
