#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/parts.h"
#include "tensor/pool.h"

namespace torchlet::kernels {

/// The right side of a product, [depth × columns], as int8 values with a scale for each column, in XNNPACK's order.
/// A panel holds 8 columns: their negated sums, then 8 values of each for every 8 steps of depth, then their scales,
/// and then biases, which stay zero so that the matrix can serve with any bias.
class QuantizedMatrix {
 public:
  static constexpr size_t kPanelColumns = 8;
  static constexpr size_t kGroupDepth = 8;
  /// The size of a panel's sums, and of its scales and its biases.
  static constexpr size_t kVectorBytes = kPanelColumns * sizeof(float);
  /// A deeper product could overflow its 32-bit sums.
  static constexpr size_t kMostDepth = 65536;

  static size_t bytes_for(size_t depth, size_t columns);

  /// All zeros. The depth must be from 1 to `kMostDepth`.
  QuantizedMatrix(size_t depth, size_t columns);

  size_t depth() const { return depth_; }
  /// The depth in whole groups; the extra values are zero.
  size_t padded_depth() const { return round_up(depth_, kGroupDepth); }
  size_t panel_bytes() const { return panel_bytes_for(depth_); }
  /// The panel that holds `column`.
  std::byte* panel(size_t column) const { return panels_.data() + (column / kPanelColumns * panel_bytes()); }

  /// No value may be -128.
  void set_column(size_t column, const int8_t* values, float scale);
  /// Fills `values`, and gives their scale.
  float read_column(size_t column, int8_t* values) const;

 private:
  /// The sums, the scales and the biases.
  static constexpr size_t kPanelVectors = 3;

  static size_t panel_bytes_for(size_t depth) {
    return (round_up(depth, kGroupDepth) * kPanelColumns) + (kPanelVectors * kVectorBytes);
  }
  int8_t* first_group(size_t column) const;
  float& scale_of(size_t column) const;

  size_t depth_;
  Buffer panels_;
};

}  // namespace torchlet::kernels
