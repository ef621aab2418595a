#pragma once

#include <cstddef>

#include "kernels/quantized_matrix.h"
#include "tensor/pool.h"

namespace torchlet::kernels {

/// The right side of a product, [depth × columns] plus a bias, in XNNPACK's order: a panel for each 8 columns,
/// holding their 8 biases and then 8 weights for each step of depth. One copy serves every number of rows.
/// Or else it is some columns of a `QuantizedMatrix` plus a bias, which has no such panels, and only `gemm` reads.
class PackedMatrix {
 public:
  static constexpr size_t kPanelColumns = 8;

  PackedMatrix(size_t depth, size_t columns);
  /// Borrows `quantized`, in which `first_column` starts a panel, and copies any `bias`.
  PackedMatrix(const QuantizedMatrix& quantized, size_t first_column, size_t columns, const float* bias);

  /// Borrows the columns from one that starts a panel.
  PackedMatrix part(size_t first_column, size_t columns) const;

  /// Fills it from a matrix with these strides, in elements. `bias` may be null.
  void pack(const float* weights, size_t depth_stride, size_t column_stride, const float* bias);

  size_t depth() const { return depth_; }
  size_t columns() const { return columns_; }
  size_t panel_floats() const { return (depth_ + 1) * kPanelColumns; }
  /// The panel that starts at `column`.
  const float* panel(size_t column) const { return floats_ + (column / kPanelColumns * panel_floats()); }
  /// How many columns to take at a time, so that they stay in cache while rows pass over them.
  size_t block_columns() const;

  /// Works out `column_squares` once. The matrix holds floats, and is not packed again.
  void find_column_squares() const;
  /// The sum of the squares of each column's weights, for whole panels.
  const float* column_squares() const { return column_squares_.data<float>(); }

  /// Null for a float matrix, which has its bias in its panels.
  const QuantizedMatrix* quantized() const { return quantized_; }
  size_t first_column() const { return first_column_; }
  const float* separate_bias() const { return quantized_ != nullptr ? floats_ : nullptr; }

  /// True at every other call. A pass that starts where the last one ended finds those panels still in cache.
  bool turn_around() const { return is_backwards_ = !is_backwards_; }
  bool was_backwards() const { return is_backwards_; }

 private:
  PackedMatrix() = default;

  size_t depth_ = 0;
  size_t columns_ = 0;
  Buffer panels_;
  /// The panels, or a quantized matrix's bias.
  const float* floats_ = nullptr;
  const QuantizedMatrix* quantized_ = nullptr;
  size_t first_column_ = 0;
  mutable Buffer column_squares_;
  mutable bool is_backwards_ = false;
};

}  // namespace torchlet::kernels
