// Convolutions by PyTorch's names, which differ only in their rank. `convolution.cpp` does the work.
#include "ops/convolution.h"
#include "ops/convolution_functions.gen.h"

namespace torchlet::ops {
namespace {

Tensor convolve_transposed(int spatial_dims, const Tensor& input, const Tensor& weight, const Tensor& bias,
                           const Dims& stride, const Dims& padding, const Dims& output_padding, int64_t groups,
                           const Dims& dilation) {
  return convolve(input, weight, bias,
                  {spatial_dims, stride, padding, dilation, groups, PaddingMode::kConstant, true, output_padding});
}

}  // namespace

/// Slides `weight` [out_channels, in_channels / groups, kernel...] over [batch, in_channels, length].
TORCHLET_OP(
    "conv1d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[1] stride=1, "
    "SymInt[1]|str{valid|same} padding=0, SymInt[1] dilation=1, SymInt groups=1) -> Tensor",
    torch, functional)
Tensor conv1d(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride, const Value& padding,
              const Dims& dilation, int64_t groups) {
  return convolve(input, weight, bias, {1, stride, padding, dilation, groups});
}

/// Slides `weight` [out_channels, in_channels / groups, kernel...] over [batch, in_channels, height, width].
TORCHLET_OP(
    "conv2d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[2] stride=1, "
    "SymInt[2]|str{valid|same} padding=0, SymInt[2] dilation=1, SymInt groups=1) -> Tensor",
    torch, functional)
Tensor conv2d(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride, const Value& padding,
              const Dims& dilation, int64_t groups) {
  return convolve(input, weight, bias, {2, stride, padding, dilation, groups});
}

/// Slides `weight` [out_channels, in_channels / groups, kernel...] over [batch, in_channels, depth, height, width].
TORCHLET_OP(
    "conv3d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[3] stride=1, "
    "SymInt[3]|str{valid|same} padding=0, SymInt[3] dilation=1, SymInt groups=1) -> Tensor",
    torch, functional)
Tensor conv3d(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride, const Value& padding,
              const Dims& dilation, int64_t groups) {
  return convolve(input, weight, bias, {3, stride, padding, dilation, groups});
}

/// The transpose of `conv1d`, with `weight` [in_channels, out_channels / groups, kernel...].
TORCHLET_OP(
    "conv_transpose1d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[1] stride=1, SymInt[1] padding=0, "
    "SymInt[1] output_padding=0, SymInt groups=1, SymInt[1] dilation=1) -> Tensor",
    torch, functional)
Tensor conv_transpose1d(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride,
                        const Dims& padding, const Dims& output_padding, int64_t groups, const Dims& dilation) {
  return convolve_transposed(1, input, weight, bias, stride, padding, output_padding, groups, dilation);
}

/// The transpose of `conv2d`, with `weight` [in_channels, out_channels / groups, kernel...].
TORCHLET_OP(
    "conv_transpose2d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[2] stride=1, SymInt[2] padding=0, "
    "SymInt[2] output_padding=0, SymInt groups=1, SymInt[2] dilation=1) -> Tensor",
    torch, functional)
Tensor conv_transpose2d(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride,
                        const Dims& padding, const Dims& output_padding, int64_t groups, const Dims& dilation) {
  return convolve_transposed(2, input, weight, bias, stride, padding, output_padding, groups, dilation);
}

/// The transpose of `conv3d`, with `weight` [in_channels, out_channels / groups, kernel...].
TORCHLET_OP(
    "conv_transpose3d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[3] stride=1, SymInt[3] padding=0, "
    "SymInt[3] output_padding=0, SymInt groups=1, SymInt[3] dilation=1) -> Tensor",
    torch, functional)
Tensor conv_transpose3d(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride,
                        const Dims& padding, const Dims& output_padding, int64_t groups, const Dims& dilation) {
  return convolve_transposed(3, input, weight, bias, stride, padding, output_padding, groups, dilation);
}

}  // namespace torchlet::ops
