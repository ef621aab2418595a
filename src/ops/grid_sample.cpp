// Warping by a grid of points.
#include "kernels/grid_sample.h"

#include <algorithm>
#include <array>

#include "ops/feature_map.h"
#include "ops/grid_sample.gen.h"

namespace torchlet::ops {
namespace {

using kernels::GridSampler;
using kernels::kSpatialAxes;

// The centre of element `index`, where the axis runs from -1 to 1.
float grid_coordinate(int32_t index, int32_t size, bool align_corners) {
  return size > 1 ? static_cast<float>((2.0 * index + 1 - size) / (align_corners ? size - 1 : size)) : 0;
}

}  // namespace

/// `nn.functional.grid_sample`, with each mode as its place in that function's list.
TORCHLET_OP(
    "grid_sampler(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor",
    torch)
TORCHLET_OP(
    "grid_sampler_2d(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> "
    "Tensor",
    aten)
TORCHLET_OP(
    "grid_sampler_3d(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> "
    "Tensor",
    aten)
Tensor grid_sampler(const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
                    bool align_corners) {
  check_dtype(input, DType::kFloat32, "input");
  check_dtype(grid, DType::kFloat32, "grid");
  const int spatial_dims = input.dim() - 2;
  TORCHLET_CHECK((spatial_dims == 2 || spatial_dims == kSpatialAxes) && grid.dim() == input.dim() &&
                     grid.size(0) == input.size(0) && grid.size(-1) == spatial_dims,
                 "input must be [batch, channels, sizes...] and grid [batch, output sizes..., coordinates], in 2 or 3 "
                 "dimensions, got shapes {} and {}",
                 input.shape(), grid.shape());
  const int64_t positions = input.shape().slice(2).product();
  TORCHLET_CHECK(positions > 0, "input's spatial dimensions must not be empty, got shape {}", input.shape());
  TORCHLET_CHECK(std::min(interpolation_mode, padding_mode) >= 0 && std::max(interpolation_mode, padding_mode) <= 2,
                 "interpolation_mode and padding_mode must be 0, 1 or 2, got {} and {}", interpolation_mode,
                 padding_mode);
  GridSampler sampler = {static_cast<GridSampler::Filter>(interpolation_mode),
                         static_cast<GridSampler::Edge>(padding_mode), align_corners,
                         static_cast<size_t>(input.size(1)), static_cast<size_t>(spatial_dims)};
  TORCHLET_CHECK(sampler.filter != GridSampler::Filter::kCubic || spatial_dims == 2,
                 "mode 'bicubic' is for input of 4 dimensions, got shape {}", input.shape());

  Dims shape = grid.shape().slice(0, grid.dim() - 1);
  shape.insert(1, input.size(1));
  Tensor result = empty_channels_last(shape);
  if (result.numel() == 0) return result;

  for (int index = 0; index < spatial_dims; ++index) sampler.sizes[index] = axis_size(input.size(-1 - index));
  const FeatureMap map(input, Order::kChannelsLast);
  const Dense<float> points(grid);
  const int64_t count = shape.slice(2).product();
  for (int64_t sample = 0; sample < shape[0]; ++sample) {
    kernels::sample_grid(sampler, map.data() + (sample * positions * shape[1]), &points[sample * count * spatial_dims],
                         static_cast<size_t>(count), floats_of(result) + (sample * count * shape[1]));
  }
  return result;
}

/// Reads `input` at the points of `grid`, whose last dimension is (x, y) or (x, y, z), from -1 to 1 across the input.
TORCHLET_OP(
    "grid_sample(Tensor input, Tensor grid, str{bilinear|nearest|bicubic} mode='bilinear', "
    "str{zeros|border|reflection} padding_mode='zeros', bool? align_corners=None) -> Tensor",
    functional)
Tensor grid_sample(const Tensor& input, const Tensor& grid, std::string_view mode, std::string_view padding_mode,
                   std::optional<bool> align_corners) {
  using Names = std::array<std::string_view, 3>;
  const auto place = [](const Names& names, std::string_view name) {
    return std::ranges::find(names, name) - names.begin();
  };
  return grid_sampler(input, grid, place({"bilinear", "nearest", "bicubic"}, mode),
                      place({"zeros", "border", "reflection"}, padding_mode), align_corners.value_or(false));
}

/// `nn.functional.affine_grid`, for a `size` that may be empty.
TORCHLET_OP("affine_grid_generator(Tensor theta, SymInt[] size, bool align_corners) -> Tensor", torch)
Tensor affine_grid_generator(const Tensor& theta, const Dims& size, bool align_corners) {
  check_dtype(theta, DType::kFloat32, "theta");
  TORCHLET_CHECK(size.size() == kImageRank || size.size() == kImageRank + 1, "size must have 4 or 5 items, got {}",
                 size);
  const int rank = size.size() - 2;
  check_shape(theta, {size[0], rank, rank + 1}, "theta");
  Dims shape = size;
  shape.erase(1);
  shape.push_back(rank);
  Tensor result = Tensor::empty(shape);
  if (result.numel() == 0) return result;

  const int32_t width = axis_size(size.back());
  const int32_t height = axis_size(size[rank]);
  const int32_t depth = rank == kSpatialAxes ? axis_size(size[2]) : 1;
  const Buffer columns = Buffer::of<float>(width);
  for (int32_t x = 0; x < width; ++x) columns.data<float>()[x] = grid_coordinate(x, width, align_corners);

  const Dense<float> maps(theta);
  auto* output = result.mutable_data<float>();
  for (int32_t line = 0; line < size[0] * depth * height; ++line, output += static_cast<size_t>(width) * rank) {
    const float y = grid_coordinate(line % height, height, align_corners);
    const float z = grid_coordinate(line / height % depth, depth, align_corners);
    const float* row = maps.data() + (static_cast<size_t>(line / height / depth) * rank * (rank + 1));
    for (int coordinate = 0; coordinate < rank; ++coordinate, row += rank + 1) {
      const float start = (row[1] * y) + (rank == kSpatialAxes ? row[2] * z : 0) + row[rank];
      for (int32_t x = 0; x < width; ++x) output[(x * rank) + coordinate] = start + (row[0] * columns.data<float>()[x]);
    }
  }
  return result;
}

/// The grid with which `grid_sample` applies the affine maps `theta`, [batch, 2, 3] or [batch, 3, 4], to give a result
/// of shape `size`.
TORCHLET_OP("affine_grid(Tensor theta, SymInt[] size, bool? align_corners=None) -> Tensor", functional)
Tensor affine_grid(const Tensor& theta, const Dims& size, std::optional<bool> align_corners) {
  TORCHLET_CHECK(!size.empty() && std::ranges::min(size) > 0, "size must be 4 or 5 positive sizes, got {}", size);
  return affine_grid_generator(theta, size, align_corners.value_or(false));
}

}  // namespace torchlet::ops
