#include "kernels/packed_matrix.h"

#include <algorithm>
#include <array>

#include "kernels/block_copy.h"
#include "kernels/parts.h"
#include "kernels/simd.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using simd::kLanes;

// Fills one panel, unused columns too, from `width` adjacent columns.
void pack_dense_rows(size_t depth, size_t width, const float* weights, size_t depth_stride, const float* bias,
                     float* panel) {
  const simd::Int4 in_first = simd::Int4{0, 1, 2, 3} < static_cast<int32_t>(width);
  const simd::Int4 in_second = simd::Int4{4, 5, 6, 7} < static_cast<int32_t>(width);
  const size_t second = width > kLanes ? kLanes : 0;  // Only one vector may be read past the end.
  const auto append = [&](const float* row) {
    simd::store(panel, simd::from_bits(simd::bits_of(simd::load(row)) & in_first));
    simd::store(panel + kLanes, simd::from_bits(simd::bits_of(simd::load(row + second)) & in_second));
    panel += PackedMatrix::kPanelColumns;
  };

  static constexpr std::array<float, PackedMatrix::kPanelColumns> kNoBias{};
  append(bias != nullptr ? bias : kNoBias.data());
  for (size_t step = 0; step < depth; ++step, weights += depth_stride) append(weights);
}

}  // namespace

PackedMatrix::PackedMatrix(size_t depth, size_t columns)
    : depth_(depth),
      columns_(columns),
      panels_(Buffer::of<float>(static_cast<int64_t>(round_up(columns, kPanelColumns)) *
                                (static_cast<int64_t>(depth) + 1))),
      floats_(panels_.data<float>()) {}

PackedMatrix::PackedMatrix(const QuantizedMatrix& quantized, size_t first_column, size_t columns, const float* bias)
    : depth_(quantized.depth()), columns_(columns), quantized_(&quantized), first_column_(first_column) {
  static_assert(kPanelColumns == QuantizedMatrix::kPanelColumns);
  if (bias == nullptr) return;
  panels_ = Buffer::of<float>(columns);
  std::copy_n(bias, columns, panels_.data<float>());
  floats_ = panels_.data<float>();
}

PackedMatrix PackedMatrix::part(size_t first_column, size_t columns) const {
  PackedMatrix part;
  part.depth_ = depth_;
  part.columns_ = columns;
  if (floats_ != nullptr) part.floats_ = quantized_ != nullptr ? floats_ + first_column : panel(first_column);
  part.quantized_ = quantized_;
  part.first_column_ = first_column_ + first_column;
  part.is_backwards_ = is_backwards_;
  return part;
}

void PackedMatrix::pack(const float* weights, size_t depth_stride, size_t column_stride, const float* bias) {
  if (columns_ == 0) return;
  auto* panels = panels_.data<float>();
  if (column_stride == 1) {
    for (size_t column = 0; column < columns_; column += kPanelColumns, panels += panel_floats()) {
      pack_dense_rows(depth_, std::min(kPanelColumns, columns_ - column), weights + column, depth_stride,
                      bias != nullptr ? bias + column : nullptr, panels);
    }
    return;
  }

  // Unused columns are computed with the rest, so they must not hold subnormals or other slow values.
  if (columns_ % kPanelColumns != 0)
    std::fill_n(panels + (columns_ / kPanelColumns * panel_floats()), panel_floats(), 0);

  if (depth_ > 0 && depth_stride == 1 && column_stride == depth_) {
    xnnpack::kPack(1, columns_, depth_, kPanelColumns, 1, 1, reinterpret_cast<const uint32_t*>(weights),
                   reinterpret_cast<const uint32_t*>(bias), nullptr, reinterpret_cast<uint32_t*>(panels), 0, nullptr);
    return;
  }

  for (size_t column = 0; column < columns_; column += kPanelColumns, panels += panel_floats()) {
    const size_t width = std::min(kPanelColumns, columns_ - column);
    for (size_t lane = 0; lane < width; ++lane) panels[lane] = bias != nullptr ? bias[column + lane] : 0;
    auto* source = reinterpret_cast<std::byte*>(const_cast<float*>(weights + (column * column_stride)));
    auto* destination = reinterpret_cast<std::byte*>(panels + kPanelColumns);
    copy_block(depth_, width, {source, DType::kFloat32, depth_stride * sizeof(float), column_stride * sizeof(float)},
               {destination, DType::kFloat32, kPanelColumns * sizeof(float), sizeof(float)});
  }
}

[[clang::minsize]] void PackedMatrix::find_column_squares() const {
  if (column_squares() != nullptr) return;
  const size_t columns = round_up(columns_, kPanelColumns);
  column_squares_ = Buffer::of<float>(columns);
  for (size_t column = 0; column < columns; column += kLanes) {
    const float* weights = panel(column) + (column % kPanelColumns);
    simd::Float4 sum{};
    for (size_t step = 1; step <= depth_; ++step) {
      const simd::Float4 values = simd::load(weights + (step * kPanelColumns));
      sum = simd::multiply_add(values, values, sum);
    }
    simd::store(column_squares_.data<float>() + column, sum);
  }
}

size_t PackedMatrix::block_columns() const {
  constexpr size_t kBlockBytes = size_t{256} << 10;  // Half of a small second-level cache.
  const size_t panel_bytes = quantized_ != nullptr ? quantized_->panel_bytes() : panel_floats() * sizeof(float);
  return std::max<size_t>(kBlockBytes / panel_bytes, 1) * kPanelColumns;
}

}  // namespace torchlet::kernels
