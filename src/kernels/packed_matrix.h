#pragma once

#include <cstddef>

#include "tensor/pool.h"

namespace torchlet::kernels {

/// The right side of a product, [depth × columns] plus a bias, in XNNPACK's order: a panel for each 8 columns,
/// holding their 8 biases and then 8 weights for each step of depth. One copy serves every number of rows.
class PackedMatrix {
 public:
  static constexpr size_t kPanelColumns = 8;

  PackedMatrix(size_t depth, size_t columns);

  /// Fills it from a matrix with these strides, in elements. `bias` may be null.
  void pack(const float* weights, size_t depth_stride, size_t column_stride, const float* bias);

  size_t depth() const { return depth_; }
  size_t columns() const { return columns_; }
  size_t panel_floats() const { return (depth_ + 1) * kPanelColumns; }
  /// The panel that starts at `column`.
  const float* panel(size_t column) const { return panels_.data<float>() + (column / kPanelColumns * panel_floats()); }
  /// How many columns to take at a time, so that they stay in cache while rows pass over them.
  size_t block_columns() const;

  /// True at every other call. A pass that starts where the last one ended finds those panels still in cache.
  bool turn_around() const { return is_backwards_ = !is_backwards_; }
  bool was_backwards() const { return is_backwards_; }

 private:
  size_t depth_;
  size_t columns_;
  Buffer panels_;
  mutable bool is_backwards_ = false;
};

}  // namespace torchlet::kernels
