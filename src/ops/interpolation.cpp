// Resizing.
#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/cubic.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/interpolation.gen.h"
#include "ops/pooling.h"
#include "ops/resample.h"

namespace torchlet::ops {
namespace {

using kernels::Reach;
using kernels::ResampledAxis;
using simd::Float4;

enum class Filter : uint8_t { kNearest, kNearestExact, kLinear, kCubic };

// Where each output of one axis reads. The arithmetic is PyTorch's: in float32, but in float64 for blending bytes.
class AxisPlanner {
 public:
  struct Settings {
    Filter filter;
    bool align_corners;
    bool antialias;
    bool blends_bytes;
    // Nearest neighbours ignore the scale factor where the size is kept or doubled.
    bool snaps_scale;
  };

  // `scale_factor` is zero if the sizes are to give the scale.
  AxisPlanner(ResampledAxis& axis, const Settings& settings, double scale_factor)
      : axis_(axis),
        settings_(settings),
        inputs_(static_cast<int32_t>(axis.input)),
        outputs_(static_cast<int32_t>(axis.reaches.size())) {
    const bool snaps = settings.snaps_scale && (outputs_ == inputs_ || outputs_ == int64_t{2} * inputs_);
    scale_ = scale_factor > 0 && !snaps ? 1 / scale_factor : static_cast<double>(inputs_) / outputs_;
    if (settings.align_corners) scale_ = outputs_ > 1 ? static_cast<double>(inputs_ - 1) / (outputs_ - 1) : 0;
    scale_ = rounded(scale_);
  }

  void plan() {
    const bool blends = settings_.filter >= Filter::kLinear;
    const bool is_kept =
        blends && inputs_ == outputs_ &&
        (settings_.filter == Filter::kLinear || settings_.antialias || settings_.blends_bytes || scale_ == 1);
    if (is_kept || !blends) {
      const double offset = settings_.filter == Filter::kNearestExact ? 0.5 : 0;
      for (int32_t at = 0; at < outputs_; ++at)
        axis_.reaches[at] = {is_kept ? at : inside(rounded((at + offset) * scale_)), 1, 1};
      return;
    }

    const double support = rounded(radius() * (settings_.antialias ? std::max(scale_, 1.0) : 1));
    const double most_taps = (2 * std::ceil(support)) + (settings_.antialias ? 1 : 0);
    axis_.weights_per_output = static_cast<size_t>(std::min<double>(most_taps, inputs_));
    const int64_t count = int64_t{outputs_} * axis_.weights_per_output;
    const Buffer buffer = Buffer::of<double>(count);
    const std::span<double> weights(buffer.data<double>(), static_cast<size_t>(count));
    std::ranges::fill(weights, 0);
    for (int32_t at = 0; at < outputs_; ++at) {
      double* own = &weights[at * axis_.weights_per_output];
      axis_.reaches[at] = settings_.antialias ? weigh_area(at, support, own) : weigh_point(at, own);
    }
    if (settings_.blends_bytes) quantize(weights);
    axis_.weights.resize(weights.size());
    std::ranges::transform(weights, axis_.weights.begin(), [](double weight) { return static_cast<float>(weight); });
  }

 private:
  double rounded(double value) const { return settings_.blends_bytes ? value : static_cast<float>(value); }
  int32_t radius() const { return settings_.filter == Filter::kCubic ? 2 : 1; }
  int32_t inside(double position) const {
    return static_cast<int32_t>(std::clamp<double>(std::floor(position), 0, inputs_ - 1));
  }

  double filter(double distance) const {
    constexpr float kAntialiasSharpness = -0.5F;
    distance = std::abs(distance);
    if (distance >= radius()) return 0;
    if (settings_.filter == Filter::kLinear) return 1 - distance;
    const float sharpness = settings_.antialias ? kAntialiasSharpness : kernels::kCubicSharpness;
    return distance < 1 ? kernels::cubic_weight_near(distance, sharpness)
                        : kernels::cubic_weight_far(distance, sharpness);
  }

  // Taps beyond an edge read the edge.
  Reach weigh_point(int32_t at, double* weights) const {
    double position = rounded(settings_.align_corners ? scale_ * at : (scale_ * (at + 0.5)) - 0.5);
    if (settings_.filter == Filter::kLinear) position = std::max(position, 0.0);
    const double base = std::min<double>(std::floor(position), inputs_ - 1);
    const double fraction = std::min(position - base, 1.0);
    if (settings_.filter == Filter::kLinear && base + 1 < inputs_) {
      weights[0] = 1 - fraction;
      weights[1] = fraction;
      return {static_cast<int32_t>(base), 2, 1};
    }
    const int32_t first = inside(base + 1 - radius());
    for (int32_t tap = 1 - radius(); tap <= radius(); ++tap)
      weights[inside(base + tap) - first] += filter(tap - fraction);
    return {first, inside(base + radius()) - first + 1, 1};
  }

  // The filter widens with the scale. Taps beyond an edge are left out, and the rest sum to one.
  Reach weigh_area(int32_t at, double support, double* weights) const {
    const double centre = rounded(scale_ * (at + 0.5));
    const int32_t first = inside(rounded(centre - support) + 0.5);
    const int32_t count =
        std::min(inside(rounded(centre + support) - 0.5) + 1 - first, static_cast<int32_t>(axis_.weights_per_output));
    const double narrowing = rounded(1 / std::max(scale_, 1.0));
    double total = 0;
    for (int32_t tap = 0; tap < count; ++tap) total += weights[tap] = filter((first + tap - centre + 0.5) * narrowing);
    for (int32_t tap = 0; tap < count && total != 0; ++tap) weights[tap] /= total;
    return {first, count, 1};
  }

  // Bytes are blended with weights of 16 bits, as finely scaled as the largest allows.
  static void quantize(std::span<double> weights) {
    constexpr double kFinest = 1 << 22;
    constexpr double kLimit = 1 << 15;
    const double largest = std::ranges::max(weights);
    double unit = 1;
    while (unit < kFinest && (largest * unit * 2) + 0.5 < kLimit) unit *= 2;
    for (double& weight : weights) weight = std::round(weight * unit) / unit;
  }

  ResampledAxis& axis_;
  const Settings& settings_;
  int32_t inputs_;
  int32_t outputs_;
  double scale_;
};

Filter filter_for(std::string_view mode, const Tensor& input) {
  if (mode == "nearest") return Filter::kNearest;
  if (mode == "nearest-exact") return Filter::kNearestExact;
  constexpr std::array<std::string_view, kernels::kSpatialAxes> kLinearModes = {"linear", "bilinear", "trilinear"};
  const std::string_view linear = kLinearModes[input.dim() - 3];
  TORCHLET_CHECK(mode == linear || (mode == "bicubic" && linear == "bilinear"),
                 "mode '{}' is not for input of {} dimensions, whose linear mode is '{}'; got shape {}", mode,
                 input.dim(), linear, input.shape());
  return mode == linear ? Filter::kLinear : Filter::kCubic;
}

const Value& for_dimension(const Value& given, int index) { return given.is_list() ? given.items()[index] : given; }

Dims output_size(const Tensor& input, const Value& size, const Value& scale_factor) {
  TORCHLET_CHECK(size.is_none() != scale_factor.is_none(), "needs either size or scale_factor, but not both");
  const Value& given = size.is_none() ? scale_factor : size;
  Dims sizes = input.shape().slice(2);
  TORCHLET_CHECK(!given.is_list() || given.items().size() == sizes.size(),
                 "{} must be given once or for each spatial dimension of shape {}, got {}",
                 size.is_none() ? "scale_factor" : "size", input.shape(), given.repr());
  for (int index = 0; index < sizes.size(); ++index) {
    const Value& item = for_dimension(given, index);
    sizes[index] =
        size.is_none() ? convert_element<int64_t>(static_cast<double>(sizes[index]) * item.to_double()) : item.to_int();
  }
  return sizes;
}

// The width goes first, and each pass is rounded to bytes.
Tensor blend_bytes(Tensor image, ResampledAxes planned, Order visible) {
  for (size_t moving = planned.size(); moving-- > 0;) {
    ResampledAxes axes;
    for (int dim = 2; dim < image.dim(); ++dim) {
      int32_t at = 0;
      for (Reach& reach : add_axis(axes, image.size(dim), image.size(dim)).reaches) reach = {at++, 1, 1};
    }
    std::swap(axes[moving], planned[moving]);
    image = map_floats(resample(kernels::Blend::kSum, image, axes, visible),
                       [](Float4 x) { return simd::clamp<0.0F, 255.0F>(wasm_f32x4_floor(x + 0.5F)); });
  }
  return image;
}

}  // namespace

TORCHLET_FRAGMENT(SIZE, "Tensor input, int|int[]? size=None, float|float[]? scale_factor=None")
TORCHLET_FRAGMENT(MODE,
                  "str{nearest|nearest-exact|linear|bilinear|bicubic|trilinear|area} mode='nearest', "
                  "bool? align_corners=None")
// For ATen's ops, each of which is one mode: no node names the `mode` or `antialias` of their markers.
TORCHLET_FRAGMENT(NEAREST, "Tensor input, int[]? output_size:size, float[]? scale_factors:scale_factor=None")
TORCHLET_FRAGMENT(BLENDED,
                  "Tensor input, int[]? output_size:size, bool align_corners, float[]? scale_factors:scale_factor=None")

/// Resizes the dimensions after the channels, to `size` or by `scale_factor`.
TORCHLET_OP("interpolate($SIZE, $MODE, bool? recompute_scale_factor=None, bool antialias=False) -> Tensor", functional)
/// An older name for `interpolate`.
TORCHLET_OP("upsample($SIZE, $MODE) -> Tensor", functional)
/// An older name for `interpolate` in mode 'nearest'.
TORCHLET_OP("upsample_nearest($SIZE) -> Tensor", functional)
TORCHLET_OP("upsample_nearest1d.vec($NEAREST) -> Tensor", aten)
TORCHLET_OP("upsample_nearest2d.vec($NEAREST) -> Tensor", aten)
TORCHLET_OP("upsample_nearest3d.vec($NEAREST) -> Tensor", aten)
TORCHLET_OP("_upsample_nearest_exact1d.vec($NEAREST, str mode='nearest-exact') -> Tensor", aten)
TORCHLET_OP("_upsample_nearest_exact2d.vec($NEAREST, str mode='nearest-exact') -> Tensor", aten)
TORCHLET_OP("_upsample_nearest_exact3d.vec($NEAREST, str mode='nearest-exact') -> Tensor", aten)
TORCHLET_OP("upsample_linear1d.vec($BLENDED, str mode='linear') -> Tensor", aten)
TORCHLET_OP("upsample_bilinear2d.vec($BLENDED, str mode='bilinear') -> Tensor", aten)
TORCHLET_OP("upsample_trilinear3d.vec($BLENDED, str mode='trilinear') -> Tensor", aten)
TORCHLET_OP("upsample_bicubic2d.vec($BLENDED, str mode='bicubic') -> Tensor", aten)
TORCHLET_OP("_upsample_bilinear2d_aa.vec($BLENDED, str mode='bilinear', bool antialias=True) -> Tensor", aten)
TORCHLET_OP("_upsample_bicubic2d_aa.vec($BLENDED, str mode='bicubic', bool antialias=True) -> Tensor", aten)
Tensor interpolate(const Tensor& input, const Value& size, const Value& scale_factor, std::string_view mode,
                   std::optional<bool> align_corners, std::optional<bool> recompute_scale_factor, bool antialias) {
  const int spatial_dims = input.dim() - 2;
  TORCHLET_CHECK(spatial_dims >= 1 && spatial_dims <= kernels::kSpatialAxes,
                 "input must have 3, 4 or 5 dimensions, got shape {}", input.shape());
  const bool blends = mode != "area" && !mode.starts_with("nearest");
  TORCHLET_CHECK(blends || !align_corners, "mode '{}' does not take align_corners", mode);
  TORCHLET_CHECK(!antialias || mode.starts_with("bi"), "antialias is for modes 'bilinear' and 'bicubic', got '{}'",
                 mode);
  TORCHLET_CHECK(!recompute_scale_factor.value_or(false) || size.is_none(),
                 "recompute_scale_factor does not go with size");
  const Dims sizes = output_size(input, size, scale_factor);
  if (mode == "area") return adaptive_average_pool(input, spatial_dims, sizes);

  const Filter filter = filter_for(mode, input);
  const bool has_bytes = input.dtype() == DType::kUInt8 && (!blends || spatial_dims == 2);
  if (!has_bytes) check_dtype(input, DType::kFloat32, "input");
  TORCHLET_CHECK(input.shape().slice(1).product() > 0 && std::ranges::min(sizes) > 0,
                 "only the batch may be empty, got input shape {} and output size {}", input.shape(), sizes);
  Buffer::check_size(sizes.product());

  // PyTorch has two kernels for nearest neighbours, which differ in this.
  constexpr int64_t kSmallImage = 128;
  constexpr int64_t kFewChannels = 3;
  const Order visible = suggested_order(input);
  const bool snaps_scale =
      filter == Filter::kNearest && ((spatial_dims == 2 && sizes[0] + sizes[1] <= kSmallImage) ||
                                     (visible == Order::kChannelsLast && input.size(1) > kFewChannels));
  const AxisPlanner::Settings settings = {filter, align_corners.value_or(false), antialias, has_bytes && blends,
                                          snaps_scale};
  const bool uses_factor = size.is_none() && !recompute_scale_factor.value_or(false);
  ResampledAxes axes;
  for (int index = 0; index < spatial_dims; ++index) {
    const double factor = uses_factor ? for_dimension(scale_factor, index).to_double() : 0;
    AxisPlanner(add_axis(axes, input.shape()[index + 2], sizes[index]), settings, factor).plan();
  }
  return to(
      settings.blends_bytes ? blend_bytes(input, axes, visible) : resample(kernels::Blend::kSum, input, axes, visible),
      input.dtype());
}

/// An older name for `interpolate` in mode 'bilinear' with `align_corners`.
TORCHLET_OP("upsample_bilinear($SIZE) -> Tensor", functional)
Tensor upsample_bilinear(const Tensor& input, const Value& size, const Value& scale_factor) {
  return interpolate(input, size, scale_factor, "bilinear", true);
}

}  // namespace torchlet::ops
