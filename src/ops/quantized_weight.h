// Weights kept as int8, with a scale for each output channel.
//
// To users and to most ops, a quantized weight is still a float32 tensor: its storage holds the int8 form as a
// `Storage::Source`, which `locate` turns into floats for as long as they are read. Products and embeddings use the
// int8 form itself, and a write ends it.
#pragma once

#include <optional>

#include "kernels/quantized_matrix.h"
#include "ops/layout.h"

namespace torchlet::ops {

class QuantizedWeight final : public Storage::Source {
 public:
  /// What the tensor's storage holds, or null if that is not quantized.
  static QuantizedWeight* of(const Tensor& tensor);
  /// The dimension of the channels, if a tensor is the whole of a quantized matrix or its transpose.
  static std::optional<int> channel_dim_of(const Tensor& view);
  /// True for a float32 matrix that is neither empty nor too deep. Its channels lie along `channel_dim`.
  static bool can_hold(const Tensor& weight, int channel_dim);

  /// Rounds a matrix that it can hold. Throws, with `name`, if there is a NaN or an infinity.
  static Ref<QuantizedWeight> from_floats(const Tensor& weight, int channel_dim, std::string_view name);
  /// From what `to_parts` gave. Throws, with `name`, if a value is -128.
  static Ref<QuantizedWeight> from_parts(const Tensor& values, const Tensor& scales, std::string_view name);
  /// The dimension of the channels that `scales` is for, if the two have the dtypes and shapes that `to_parts` gives.
  static std::optional<int> channel_dim_of_parts(const Tensor& values, const Tensor& scales);

  QuantizedWeight(int64_t channels, int64_t depth, int channel_dim);

  /// Becomes the contents of a matrix of the shape that it was made from, and of whatever is tied to that.
  void store_in(const Tensor& weight);

  /// Where a view that is [some channels, depth] starts; otherwise nothing.
  std::optional<size_t> first_channel_of(const Tensor& view) const;

  /// Each channel is a column.
  const kernels::QuantizedMatrix& matrix();
  /// A copy of some of the channels.
  Ref<QuantizedWeight> narrow(size_t first, size_t count);
  /// The int8 values, and the scales as a column or a row, so that the two multiply to the weight.
  std::tuple<Tensor, Tensor> to_parts(int channel_dim);
  /// The floats of the channels that `ids` names, out of `count` from `first`, as a last dimension after its own.
  Tensor look_up(const Tensor& ids, size_t first, int64_t count);
  /// A passing copy of the floats of a view that is not empty.
  Located read(const Tensor& view);

  void fill(std::byte* destination, size_t size) override;

 private:
  void round(const Tensor& rows, std::string_view name);
  void read_channel(size_t channel, const Buffer& scratch, float* output);

  size_t channels_;
  size_t depth_;
  /// Of the matrix that it was made from.
  int channel_dim_;
  /// The storage is [depth, channels], not [channels, depth].
  bool is_transposed_ = false;
  std::optional<kernels::QuantizedMatrix> matrix_;
  /// Initial weights that have not been drawn yet, and usually never are, since a file replaces them.
  Tensor undrawn_;
};

}  // namespace torchlet::ops
