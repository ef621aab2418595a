#include "kernels/quantized_matrix.h"

#include <cstring>
#include <numeric>

namespace torchlet::kernels {

size_t QuantizedMatrix::bytes_for(size_t depth, size_t columns) {
  const int64_t bytes = int64_t{divide_up(columns, kPanelColumns)} * panel_bytes_for(depth);
  Buffer::check_size(bytes);
  return static_cast<size_t>(bytes);
}

QuantizedMatrix::QuantizedMatrix(size_t depth, size_t columns) : depth_(depth), panels_(bytes_for(depth, columns)) {
  std::memset(panels_.data(), 0, panels_.size());
}

int8_t* QuantizedMatrix::first_group(size_t column) const {
  return reinterpret_cast<int8_t*>(panel(column) + kVectorBytes) + (column % kPanelColumns * kGroupDepth);
}

float& QuantizedMatrix::scale_of(size_t column) const {
  return reinterpret_cast<float*>(panel(column) + panel_bytes() - (2 * kVectorBytes))[column % kPanelColumns];
}

void QuantizedMatrix::set_column(size_t column, const int8_t* values, float scale) {
  reinterpret_cast<int32_t*>(panel(column))[column % kPanelColumns] = -std::accumulate(values, values + depth_, 0);
  scale_of(column) = scale;

  int8_t* groups = first_group(column);
  size_t at = 0;
  for (; at + kGroupDepth <= depth_; at += kGroupDepth)
    std::memcpy(groups + (at * kPanelColumns), values + at, kGroupDepth);
  std::memcpy(groups + (at * kPanelColumns), values + at, depth_ - at);
}

float QuantizedMatrix::read_column(size_t column, int8_t* values) const {
  const int8_t* groups = first_group(column);
  size_t at = 0;
  for (; at + kGroupDepth <= depth_; at += kGroupDepth)
    std::memcpy(values + at, groups + (at * kPanelColumns), kGroupDepth);
  std::memcpy(values + at, groups + (at * kPanelColumns), depth_ - at);
  return scale_of(column);
}

}  // namespace torchlet::kernels
