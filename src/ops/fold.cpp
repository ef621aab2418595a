// Cuts images into patches, and adds patches back together.
#include "kernels/loops.h"
#include "kernels/overlap_add.h"
#include "ops/complex.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/feature_map.h"
#include "ops/fold.gen.h"
#include "ops/padding.gen.h"
#include "ops/padding.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

constexpr int kImageAxes = 2;

kernels::WindowAxes patch_axes(const Dims& image_size, const Dims& kernel_size, const Dims& dilation,
                               const Dims& padding, const Dims& stride, const Dims& input_shape) {
  check_per_axis(kernel_size, kImageAxes, 1, "kernel_size");
  check_per_axis(dilation, kImageAxes, 1, "dilation");
  check_per_axis(padding, kImageAxes, 0, "padding");
  check_per_axis(stride, kImageAxes, 1, "stride");
  kernels::WindowAxes axes;
  for (int index = 0; index < kImageAxes; ++index) {
    kernels::WindowAxis& axis = axes[index + 1];
    axis = {.input = axis_size(image_size[index]),
            .kernel = for_axis(kernel_size, index),
            .stride = for_axis(stride, index),
            .dilation = for_axis(dilation, index),
            .padding = for_axis(padding, index)};
    fit_windows(axis, int64_t{2} * axis.padding, input_shape);
  }
  return axes;
}

void check_patch_input(const Tensor& batch) {
  TORCHLET_CHECK(!is_integral(batch.dtype()) || batch.dtype() == DType::kBool,
                 "input must be float32, complex64 or bool, got {}", batch.dtype());
  TORCHLET_CHECK(batch.numel() > 0 || batch.shape().slice(1).product() > 0,
                 "only the batch may be empty, got input shape {}", batch.shape());
}

// Adds each tap of all the windows at once, to an image with its padding.
Tensor fold_by_taps(const Tensor& patches, const kernels::WindowAxes& axes, const Dims& shape) {
  const auto [depth, height, width] = axes;
  const Dims pad = {width.padding, width.padding, height.padding, height.padding};
  const Tensor image = zeros(padded_shape(shape, pad, PaddingMode::kConstant), DType::kFloat32);
  const Dims& steps = image.strides();
  for (int64_t tap = 0; tap < patches.size(2); ++tap) {
    const Tensor given = unflatten(select(patches, 2, tap), 2, {height.output, width.output});
    const int64_t offset = (tap / width.kernel * height.dilation * steps[2]) + (tap % width.kernel * width.dilation);
    const Tensor sums =
        image.restrided(given.shape(), {steps[0], steps[1], steps[2] * height.stride, width.stride}, offset);
    const std::array<kernels::Array, 2> terms = {locate(sums), locate(given)};
    constexpr kernels::Loop kAdd = kernels::float_loop<2>([](simd::Float4 a, simd::Float4 b) { return a + b; });
    kernels::map(given.shape(), terms, terms[0], {.loop = kAdd});
  }
  return constant_pad_nd(image, {-width.padding, -width.padding, -height.padding, -height.padding});
}

Tensor fold_floats(const Tensor& patches, const kernels::WindowAxes& axes, const Dims& shape) {
  // The kernel needs its input transposed, which only pays where there are few windows.
  constexpr int64_t kManyWindows = 256;
  if (patches.size(3) > std::max(kManyWindows, patches.size(2)) && axes[1].padding < shape[2] &&
      axes[2].padding < shape[3]) {
    return fold_by_taps(patches, axes, shape);
  }

  Tensor result = empty_channels_last(shape);
  if (result.numel() == 0) return result;
  const Dense<float> by_pixel(permute(patches, {0, 3, 2, 1}));
  kernels::fold({.batch = static_cast<size_t>(shape[0]),
                 .axes = axes,
                 .input_channels = static_cast<size_t>(patches.size(1) * patches.size(2)),
                 .output_channels = static_cast<size_t>(shape[1]),
                 .input = by_pixel.data(),
                 .output = floats_of(result)});
  return result;
}

}  // namespace

/// The patches under a sliding window: [batch, channels, height, width] gives [batch, channels × taps, windows].
TORCHLET_OP("unfold(Tensor input, int[2] kernel_size, int[2] dilation=1, int[2] padding=0, int[2] stride=1) -> Tensor",
            functional)
TORCHLET_OP("im2col(Tensor self:input, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor",
            aten)
Tensor im2col(const Tensor& input, const Dims& kernel_size, const Dims& dilation, const Dims& padding,
              const Dims& stride) {
  const Tensor batch = with_batch(input, kImageAxes);
  check_patch_input(batch);
  const Dims& shape = batch.shape();
  const auto [depth, height, width] = patch_axes(shape.slice(2), kernel_size, dilation, padding, stride, input.shape());

  const Dims pad = {width.padding, width.padding, height.padding, height.padding};
  const Tensor image = Tensor::empty(padded_shape(shape, pad, PaddingMode::kConstant), input.dtype());
  Located source = locate(image);
  pad_into(batch, pad, PaddingMode::kConstant, 0, image.shape(), source);

  const Dims patches = {shape[0], shape[1], height.kernel, width.kernel, height.output, width.output};
  Dims result_shape = {patches.slice(1, 4).product(), int64_t{height.output} * width.output};
  if (input.dim() == batch.dim()) result_shape.insert(0, shape[0]);
  Tensor result = Tensor::empty(result_shape, input.dtype());
  const Dims& steps = image.strides();
  source.strides = {steps[0],    steps[1], steps[2] * height.dilation, width.dilation, steps[2] * height.stride,
                    width.stride};
  kernels::copy(patches, source, {result.mutable_data<std::byte>(), input.dtype(), contiguous_strides(patches)});
  return result;
}

/// Puts patches [batch, channels × taps, windows] where `unfold` takes them from, adding those that overlap.
TORCHLET_OP(
    "fold(Tensor input, SymInt[2] output_size, int[2] kernel_size, int[2] dilation=1, int[2] padding=0, "
    "int[2] stride=1) -> Tensor",
    functional)
TORCHLET_OP(
    "col2im(Tensor self:input, SymInt[2] output_size, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] "
    "stride) -> Tensor",
    aten)
Tensor col2im(const Tensor& input, const Dims& output_size, const Dims& kernel_size, const Dims& dilation,
              const Dims& padding, const Dims& stride) {
  const Tensor batch = with_batch(input, 1);
  check_patch_input(batch);
  check_per_axis(output_size, kImageAxes, 0, "output_size");
  const Dims size = {for_axis(output_size, 0), for_axis(output_size, 1)};
  const kernels::WindowAxes axes = patch_axes(size, kernel_size, dilation, padding, stride, input.shape());
  const int64_t taps = int64_t{axes[1].kernel} * axes[2].kernel;
  const int64_t windows = int64_t{axes[1].output} * axes[2].output;
  TORCHLET_CHECK(batch.shape()[1] % taps == 0 && batch.shape()[2] == windows,
                 "input must be [batch, channels × {} taps, {} windows], got shape {}", taps, windows, input.shape());

  const Dims shape = {batch.shape()[0], batch.shape()[1] / taps, size[0], size[1]};
  const Tensor patches = unflatten(batch, 1, {shape[1], taps});
  const bool is_complex = input.dtype() == DType::kComplex64;
  Tensor result = to(fold_floats(real(patches), axes, shape), input.dtype());
  if (is_complex) copy_(imag(result), fold_floats(imag(patches), axes, shape));
  return input.dim() == batch.dim() ? result : select(result, 0, 0);
}

}  // namespace torchlet::ops
