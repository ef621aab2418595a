// Convolution and its transpose.
#include "ops/convolution.h"

#include <algorithm>

#include "kernels/convolution_dots.h"
#include "kernels/convolution_planar.h"
#include "kernels/depthwise.h"
#include "kernels/overlap_add.h"
#include "kernels/winograd.h"
#include "ops/arithmetic.gen.h"
#include "ops/complex.gen.h"
#include "ops/convolution.gen.h"
#include "ops/copy.gen.h"
#include "ops/deep_product.h"
#include "ops/feature_map.h"
#include "ops/packed_weights.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::kSpatialAxes;
using kernels::WindowAxis;

bool pads_to_same(const ConvolutionSettings& settings) {
  return settings.padding.is_string() && settings.padding.to_string() == "same";
}

int32_t padding_of(const ConvolutionSettings& settings, int axis) {
  const Value& padding = settings.padding;
  if (padding.is_string()) return 0;
  const std::span<const Value> sizes = padding.is_list() ? padding.items() : std::span(&padding, 1);
  return static_cast<int32_t>(sizes[sizes.size() == 1 ? 0 : axis].to_int());
}

// The size of a transposed convolution's result before padding crops it.
int64_t uncropped_size(int64_t size, int64_t kernel, const ConvolutionSettings& settings, int axis) {
  return ((int64_t{axis_size(size)} - 1) * for_axis(settings.stride, axis)) +
         ((int64_t{axis_size(kernel)} - 1) * for_axis(settings.dilation, axis)) + 1;
}

// [in_channels, out_channels / groups, kernel...] as [groups × taps × out_channels / groups, in_channels / groups].
Tensor patch_matrices(const Tensor& weight, int64_t groups) {
  const int64_t inputs = weight.shape()[0] / groups;
  const Tensor grouped = reshape(weight, {groups, inputs, weight.shape()[1], weight.shape().slice(2).product()});
  return flatten(permute(grouped, {0, 3, 2, 1}), 0, 2);
}

// [in_channels, multiplier, kernel...] as one filter for each output channel.
Tensor filter_for_each_output(const Tensor& weight, int64_t /*groups*/) {
  return reshape(weight, {weight.shape()[0] * weight.shape()[1], -1});
}

// One call on a batch of floats: checks the shapes, then chooses a kernel and gives it its input.
class Convolver {
 public:
  Convolver(const Tensor& input, const Tensor& weight, const Tensor& bias, const ConvolutionSettings& settings)
      : input_(input), weight_(weight), bias_(bias), settings_(settings), shape_(input.shape()) {}

  // `residual` may be `None`.
  Tensor run(const Tensor& residual, const kernels::Activation& activation) {
    check_tensors();
    if (needs_halves()) [[unlikely]]
      return run_half(true, run_half(false, residual, {}), activation);
    for (int axis = settings_.spatial_dims - 1; axis >= 0; --axis) measure(axis);
    work_.batch = static_cast<size_t>(shape_[0]);
    work_.input_channels = static_cast<size_t>(input_.shape()[1]);
    work_.output_channels = static_cast<size_t>(shape_[1]);
    choose_order();

    // A residual that is broadcast, or broadcasts the result, is added afterwards.
    const bool adds_later = residual.defined() && residual.shape() != shape_;
    std::optional<FeatureMap> added;
    if (residual.defined() && !adds_later) work_.epilogue.residual = added.emplace(residual, order_).data();
    if (!adds_later) work_.epilogue.activation = activation;

    const Order visible = visible_order();
    Tensor result = empty_feature_map(shape_, order_, order_ == Order::kPlanar ? order_ : visible);
    if (result.numel() > 0) compute(result);
    if (order_ == Order::kPlanar && visible != order_)
      result = copy_(empty_feature_map(shape_, visible, visible), result);
    if (!adds_later) return result;

    result = add(result, residual);
    kernels::Epilogue{nullptr, activation}.apply(floats_of(result), 0, static_cast<size_t>(result.numel()));
    return result;
  }

 private:
  // A transposed convolution sums over the channels first, and over its taps afterwards.
  bool needs_halves() const {
    const auto channels = static_cast<size_t>(input_.shape()[1]) / static_cast<size_t>(settings_.groups);
    return channels > 1 &&
           is_too_deep(settings_.is_transposed ? channels : weight_.shape().slice(1).product(), weight_);
  }

  // Convolves half of each group's input channels.
  [[clang::minsize]] Tensor run_half(bool is_second, const Tensor& residual,
                                     const kernels::Activation& activation) const {
    const auto half_of_groups = [&](const Tensor& tensor, int64_t dim) {
      return flatten(half_of(unflatten(tensor, dim, {settings_.groups, -1}), dim + 1, is_second), dim, dim + 1);
    };
    const Tensor weight = settings_.is_transposed ? half_of_groups(weight_, 0) : half_of(weight_, 1, is_second);
    return Convolver(half_of_groups(input_, 1), weight, is_second ? Tensor() : bias_, settings_)
        .run(residual, activation);
  }

  bool is_pointwise() {
    return std::ranges::all_of(axes(), [](const WindowAxis& axis) {
      return axis.kernel == 1 && axis.padding == 0 && axis.input == axis.output;
    });
  }

  void choose_order() {
    const auto groups = static_cast<size_t>(settings_.groups);
    const bool is_one_line = is_pointwise() && input_.numel() > 0;
    // Only then does a transposed convolution have the filters of a plain one.
    if (settings_.is_transposed && !(is_one_line && groups == work_.input_channels)) return;

    kernels::Convolution planar = work_;
    if (is_one_line) {
      const int32_t positions = axis_size(shape_.slice(2).product());
      planar.axes = {WindowAxis{}, WindowAxis{}, WindowAxis{.input = positions, .output = positions}};
    }
    if (!kernels::suits_planar(planar, groups, stored_order(input_) == Order::kPlanar)) return;
    work_ = planar;
    order_ = Order::kPlanar;
  }

  bool suits_depthwise() const {
    if (settings_.groups == 1 || settings_.groups != input_.shape()[1]) return false;
    // It repeats a channel for each of its filters, which is mostly wasted when a stride skips most of the pixels.
    constexpr int64_t kMany = 4;
    const int64_t filters = shape_[1] / settings_.groups;
    return settings_.is_transposed || filters < kMany || input_.numel() * filters <= kMany * shape_.product();
  }

  void compute(const Tensor& result) {
    work_.output = floats_of(result);
    if (order_ == Order::kPlanar) {
      stage(input_, true);
      kernels::convolve_planar(work_, static_cast<size_t>(settings_.groups), Dense<float>(weight_).data(),
                               Dense<float>(bias_).data());
    } else if (suits_depthwise()) {
      run_depthwise();
    } else if (settings_.is_transposed) {
      run_transposed();
    } else {
      run_grouped();
    }
  }

  std::span<WindowAxis> axes() { return std::span(work_.axes).last(settings_.spatial_dims); }
  bool is_padded() const {
    return std::ranges::any_of(pad_, [](int64_t size) { return size != 0; });
  }

  Order visible_order() const {
    if (suggested_order(weight_) == Order::kPlanar &&
        (suggested_order(input_) == Order::kPlanar || settings_.padding_mode == PaddingMode::kCircular)) {
      return Order::kPlanar;
    }
    // PyTorch runs a small volume through a kernel that knows only the planar order.
    constexpr int64_t kSmallVolume = 20480;
    constexpr int64_t kSmallKernel = 3;
    const bool is_small_volume = settings_.spatial_dims == kSpatialAxes && settings_.groups == 1 && shape_[0] == 1 &&
                                 input_.numel() <= kSmallVolume &&
                                 std::min(weight_.size(-1), weight_.size(-2)) <= kSmallKernel;
    return is_small_volume ? Order::kPlanar : Order::kChannelsLast;
  }

  void check_tensors() {
    check_dtype(input_, DType::kFloat32, "input");
    check_dtype(weight_, DType::kFloat32, "weight");
    const Dims& filters = weight_.shape();
    TORCHLET_CHECK(weight_.dim() == input_.dim() && filters[0] > 0 && filters[0] % settings_.groups == 0 &&
                       (weight_.numel() > 0 || filters.slice(2).product() > 0),
                   "weight must be [{}_channels, {}_channels / groups, kernel...] for {} dimensions and {} groups, got "
                   "shape {}",
                   settings_.is_transposed ? "in" : "out", settings_.is_transposed ? "out" : "in",
                   settings_.spatial_dims, settings_.groups, filters);

    int64_t inputs = axis_size(filters[1]) * settings_.groups;
    shape_[1] = filters[0];
    if (settings_.is_transposed) std::swap(inputs, shape_[1]);
    TORCHLET_CHECK(input_.shape()[1] == inputs, "input must have in_channels ({}) channels, got shape {}", inputs,
                   input_.shape());
    TORCHLET_CHECK(input_.numel() > 0 || shape_[0] == 0 || inputs == 0,
                   "only the batch and the channels may be empty, got input shape {}", input_.shape());
    if (bias_.defined()) {
      check_dtype(bias_, DType::kFloat32, "bias");
      check_shape(bias_, {shape_[1]}, "bias");
    }
    if (inputs == 0) shape_[1] = 0;  // As in PyTorch, which does not give the bias.
  }

  void measure(int index) {
    WindowAxis& axis = axes()[index];
    axis = {.input = axis_size(input_.shape()[index + 2]),
            .kernel = axis_size(weight_.shape()[index + 2]),
            .stride = for_axis(settings_.stride, index),
            .dilation = for_axis(settings_.dilation, index),
            .padding = padding_of(settings_, index)};
    int64_t padding = int64_t{2} * axis.padding;

    if (settings_.is_transposed) {
      const int32_t extra = for_axis(settings_.output_padding, index);
      TORCHLET_CHECK(extra < axis.stride || extra < axis.dilation,
                     "output_padding must be less than stride or dilation, got {}", settings_.output_padding);
      const int64_t size = axis_size(uncropped_size(axis.input, axis.kernel, settings_, index) + extra) - padding;
      TORCHLET_CHECK(size >= 0, "padding {} leaves no output for input shape {}", settings_.padding.repr(),
                     input_.shape());
      axis.output = std::exchange(axis.input, static_cast<int32_t>(size));
      shape_[index + 2] = size;
      return;
    }

    if (pads_to_same(settings_)) padding = int64_t{axis.kernel - 1} * axis.dilation;
    fit_windows(axis, padding, input_.shape());
    axis.padding = static_cast<int32_t>(padding / 2);
    pad_.push_back(axis.padding);
    pad_.push_back(padding - axis.padding);
    shape_[index + 2] = axis.output;
  }

  // One copy both pads the input and puts it in order.
  Buffer padded(const Tensor& input) {
    const Dims shape = padded_shape(input.shape(), pad_, settings_.padding_mode);
    Buffer buffer = Buffer::of<float>(shape.product());
    pad_into(input, pad_, settings_.padding_mode, 0, shape,
             {buffer.data(), DType::kFloat32, strides_in(order_, shape)});
    for (int index = 0; index < settings_.spatial_dims; ++index) {
      axes()[index].input = static_cast<int32_t>(shape[index + 2]);
      axes()[index].padding = 0;
    }
    return buffer;
  }

  // Points the kernel at input in its order, which holds its padding if `must_pad`.
  void stage(const Tensor& input, bool must_pad) {
    if (must_pad && is_padded()) {
      staged_ = padded(input);
      work_.input = staged_.data<float>();
    } else {
      work_.input = dense_.emplace(input, order_).data();
    }
  }

  void run_grouped() {
    const auto groups = static_cast<size_t>(settings_.groups);
    if (kernels::suits_dot_products(work_, groups)) {
      stage(input_, true);
      kernels::convolve_by_dot_products(work_, groups, FeatureMap(weight_, Order::kChannelsLast).data(),
                                        Dense<float>(bias_).data());
      return;
    }

    const Ref<PackedWeights> packed = packed_weights(weight_, bias_, settings_.groups);
    const bool pads_with_zeros = settings_.padding_mode == PaddingMode::kConstant;
    if (kernels::suits_winograd(work_, groups)) {
      stage(input_, !pads_with_zeros);
      kernels::convolve_by_winograd(work_, packed->groups);
      return;
    }
    stage(input_, true);
    const kernels::ZeroMargins margins = {static_cast<size_t>(pad_[0]), static_cast<size_t>(pad_[1])};
    kernels::convolve(work_, packed->groups, pads_with_zeros ? margins : kernels::ZeroMargins{});
  }

  void run_transposed() {
    stage(input_, false);
    const Ref<PackedWeights> packed =
        packed_weights(weight_, is_pointwise() ? bias_ : Tensor(), settings_.groups, patch_matrices);
    if (is_pointwise()) {
      kernels::convolve(work_, packed->groups, {});
    } else {
      kernels::convolve_transposed(work_, packed->groups, Dense<float>(bias_).data());
    }
  }

  // A channel that has several filters is repeated for each.
  Tensor channel_for_each_filter() const {
    if (shape_[1] == settings_.groups) return input_;
    Dims shape = input_.shape();
    shape[1] = shape_[1];
    Tensor repeated = empty_channels_last(shape);
    copy_(unflatten(repeated, 1, {settings_.groups, -1}), unsqueeze(input_, 2));
    return repeated;
  }

  void run_depthwise() {
    stage(channel_for_each_filter(), settings_.padding_mode != PaddingMode::kConstant);
    work_.input_channels = work_.output_channels;
    const bool is_transposed = settings_.is_transposed;
    const Ref<PackedWeights> packed =
        packed_weights(weight_, bias_, 1, is_transposed ? filter_for_each_output : nullptr);
    if (is_transposed && std::ranges::any_of(axes(), [](const WindowAxis& axis) { return axis.stride > 1; })) {
      kernels::convolve_transposed_depthwise(work_, packed->matrix(), Dense<float>(bias_).data());
      return;
    }

    // With no stride, the transpose is a convolution by the flipped filter.
    for (WindowAxis& axis : is_transposed ? axes() : std::span<WindowAxis>()) {
      std::swap(axis.input, axis.output);
      axis.padding = axis.reach() - axis.padding;
    }
    kernels::convolve_depthwise(work_, packed->matrix(), is_transposed);
  }

  const Tensor& input_;
  const Tensor& weight_;
  const Tensor& bias_;
  const ConvolutionSettings& settings_;
  Dims shape_;
  Dims pad_;                            // In `nn.functional.pad`'s order.
  Order order_ = Order::kChannelsLast;  // Of the kernel's input and output.
  kernels::Convolution work_;
  std::optional<FeatureMap> dense_;
  Buffer staged_;
};

[[clang::minsize]] Tensor convolve_complex(const Tensor& input, const Tensor& weight, const Tensor& bias,
                                           const ConvolutionSettings& settings) {
  check_dtype(weight, DType::kComplex64, "weight");
  if (bias.defined()) check_dtype(bias, DType::kComplex64, "bias");
  const auto product = [&](int input_part, int weight_part) {
    const auto part = [](const Tensor& tensor, int index) { return select(view_as_real(tensor), -1, index); };
    const Tensor shift = bias.defined() && input_part == 0 ? part(bias, weight_part) : Tensor();
    return convolve(part(input, input_part), part(weight, weight_part), shift, settings);
  };
  Tensor result = to(sub(product(0, 0), product(1, 1)), DType::kComplex64);
  copy_(imag(result), add(product(0, 1), product(1, 0)));
  return result;
}

int count_spatial_dims(const Tensor& input, const Tensor& weight) {
  const int spatial_dims = weight.dim() - 2;
  TORCHLET_CHECK(spatial_dims >= 1 && spatial_dims <= kSpatialAxes && input.dim() == weight.dim(),
                 "input and weight must both have 3, 4 or 5 dimensions, got shapes {} and {}", input.shape(),
                 weight.shape());
  return spatial_dims;
}

}  // namespace

void check_settings(const ConvolutionSettings& settings) {
  TORCHLET_CHECK(settings.groups > 0 && settings.groups <= INT32_MAX, "groups must be positive, got {}",
                 settings.groups);
  check_per_axis(settings.stride, settings.spatial_dims, 1, "stride");
  check_per_axis(settings.dilation, settings.spatial_dims, 1, "dilation");
  if (settings.is_transposed) check_per_axis(settings.output_padding, settings.spatial_dims, 0, "output_padding");
  if (!settings.padding.is_string()) {
    check_per_axis(settings.padding.to_dims(), settings.spatial_dims, 0, "padding");
  } else if (pads_to_same(settings)) {
    TORCHLET_CHECK(settings.stride.product() == 1, "padding 'same' needs stride 1, got {}", settings.stride);
  } else {
    TORCHLET_CHECK(settings.padding == "valid", "padding must be 'valid' or 'same', got {}", settings.padding.repr());
  }
}

Tensor convolve(const Tensor& input, const Tensor& weight, const Tensor& bias, const ConvolutionSettings& settings) {
  if (input.dtype() == DType::kComplex64) return convolve_complex(input, weight, bias, settings);
  check_settings(settings);
  const Tensor batch = with_batch(input, settings.spatial_dims);
  return batched_like(input, Convolver(batch, weight, bias, settings).run({}, {}));
}

[[clang::minsize]] Dims output_padding_for(const Dims& output_size, const Tensor& input, const Dims& kernel_size,
                                           const ConvolutionSettings& settings) {
  const int rank = settings.spatial_dims;
  const Dims sizes = with_batch(input, rank).shape().slice(2);
  TORCHLET_CHECK(output_size.size() == rank || output_size.size() == input.dim(),
                 "output_size must have {} or {} sizes, got {}", rank, input.dim(), output_size);
  Dims padding = output_size.slice(output_size.size() - rank);
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t least =
        uncropped_size(sizes[axis], kernel_size[axis], settings, axis) - (int64_t{2} * padding_of(settings, axis));
    const int64_t most = least + for_axis(settings.stride, axis) - 1;
    TORCHLET_CHECK(padding[axis] >= least && padding[axis] <= most,
                   "for input shape {}, size {} of the output must be from {} to {}, got output_size {}", input.shape(),
                   axis, least, most, output_size);
    padding[axis] -= least;
  }
  return padding;
}

/// Any convolution of a batch. The weight's rank tells the number of dimensions.
TORCHLET_OP(
    "convolution(Tensor input, Tensor weight, Tensor? bias, SymInt[] stride, SymInt[] padding, SymInt[] dilation, "
    "bool transposed, SymInt[] output_padding, SymInt groups) -> Tensor",
    torch)
Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride,
                   const Dims& padding, const Dims& dilation, bool transposed, const Dims& output_padding,
                   int64_t groups) {
  return convolve(input, weight, bias,
                  {count_spatial_dims(input, weight), stride, padding, dilation, groups, PaddingMode::kConstant,
                   transposed, output_padding});
}

/// What the optimiser of exported programs makes of a convolution of a batch, an add, and a `kernels::Activation`.
TORCHLET_OP(
    "_fused_convolution(Tensor input, Tensor weight, Tensor? bias=None, SymInt[] stride=[1], "
    "SymInt[]|str{valid|same} padding=[0], SymInt[] dilation=[1], bool transposed=False, SymInt[] output_padding=[0], "
    "SymInt groups=1, Tensor? residual=None, *, "
    "float low, float high, float slope, float shift) -> Tensor",
    aten)
Tensor fused_convolution(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride,
                         const Value& padding, const Dims& dilation, bool transposed, const Dims& output_padding,
                         int64_t groups, const Tensor& residual, double low, double high, double slope, double shift) {
  const ConvolutionSettings settings = {count_spatial_dims(input, weight),
                                        stride,
                                        padding,
                                        dilation,
                                        groups,
                                        PaddingMode::kConstant,
                                        transposed,
                                        output_padding};
  check_settings(settings);
  const kernels::Activation activation = {static_cast<float>(low), static_cast<float>(high), static_cast<float>(slope),
                                          static_cast<float>(shift)};
  return Convolver(input, weight, bias, settings).run(residual, activation);
}

}  // namespace torchlet::ops
