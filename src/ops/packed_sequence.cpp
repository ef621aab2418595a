// Moving batches of sequences between padded and packed form.
#include "ops/packed_sequence.h"

#include <algorithm>
#include <numeric>

#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/indexing.gen.h"
#include "ops/layout.h"
#include "ops/packed_sequence.gen.h"
#include "ops/view.gen.h"

namespace torchlet {

int64_t check_batch_sizes(const Tensor& data, const Tensor& batch_sizes) {
  check_dtype(batch_sizes, DType::kInt64, "batch_sizes");
  TORCHLET_CHECK(data.defined() && data.dim() > 0, "a packed sequence's data must be a tensor of rows");
  const ops::Dense<int64_t> sizes(batch_sizes);
  bool is_valid = batch_sizes.dim() == 1 && batch_sizes.numel() > 0;
  int64_t rows = data.size(0);
  for (int64_t step = 0; is_valid && step < batch_sizes.numel(); ++step) {
    is_valid = sizes[step] > 0 && sizes[step] <= rows && (step == 0 || sizes[step] <= sizes[step - 1]);
    if (is_valid) rows -= sizes[step];
  }
  TORCHLET_CHECK(is_valid && rows == 0, "batch_sizes must be positive, never grow, and add up to data's {} rows",
                 data.size(0));
  return sizes[0];
}

namespace ops {
namespace {

using Integers = Vector<int64_t>;

Tensor to_tensor(const Integers& values) { return Tensor::of<int64_t>(values, {static_cast<int64_t>(values.size())}); }

// PyTorch converts a tensor of any dtype, which suits `torch.tensor([3, 2])`, a float32 tensor here.
Integers read_lengths(const Value& lengths) {
  Integers values;
  if (!lengths.is_tensor()) {
    for (const Value& length : lengths.items()) values.push_back(length.to_int());
    return values;
  }
  const Tensor tensor = lengths.to_tensor();
  TORCHLET_CHECK(tensor.dim() == 1, "lengths must have one dimension, got shape {}", tensor.shape());
  const Dense<int64_t> dense(tensor);
  return {dense.data(), dense.data() + tensor.numel()};
}

// For each packed row, its step and its sequence: the index that picks the rows from a padded batch.
Values row_positions(std::span<const int64_t> batch_sizes, const Integers& order) {
  Integers steps;
  Integers sequences;
  for (size_t step = 0; step < batch_sizes.size(); ++step) {
    steps.insert(steps.end(), static_cast<size_t>(batch_sizes[step]), step);
    sequences.insert(sequences.end(), order.begin(), order.begin() + static_cast<ptrdiff_t>(batch_sizes[step]));
  }
  return {to_tensor(steps), to_tensor(sequences)};
}

Integers count_up(int64_t count) {
  Integers values(static_cast<size_t>(count));
  std::iota(values.begin(), values.end(), 0);
  return values;
}

}  // namespace

/// The inverse of a permutation.
TORCHLET_OP("invert_permutation(Tensor? permutation) -> Tensor?", rnn)
Tensor invert_permutation(const Tensor& permutation) {
  if (!permutation.defined()) return {};
  return index_put_(zeros_like(permutation), {permutation}, arange(permutation.numel()));
}

/// Packs a padded batch, [steps, batch, ...], whose sequences have the given lengths.
TORCHLET_OP(
    "pack_padded_sequence(Tensor input, Tensor|int[] lengths, bool batch_first=False, bool enforce_sorted=True) "
    "-> PackedSequence",
    rnn)
PackedSequence pack_padded_sequence(const Tensor& input, const Value& lengths, bool batch_first, bool enforce_sorted) {
  TORCHLET_CHECK(input.dim() >= 2 && input.numel() > 0, "input must be a padded batch that is not empty, got shape {}",
                 input.shape());
  const Tensor by_time = batch_first ? transpose(input, 0, 1) : input;
  const Integers sizes = read_lengths(lengths);
  TORCHLET_CHECK(sizes.size() == by_time.size(1), "lengths must have one item for each of the {} sequences, got {}",
                 by_time.size(1), sizes.size());
  for (const int64_t length : sizes) {
    TORCHLET_CHECK(length > 0 && length <= by_time.size(0),
                   "each length must be from 1 to the {} steps of input, got {}", by_time.size(0), length);
  }
  TORCHLET_CHECK(!enforce_sorted || std::ranges::is_sorted(sizes, std::greater()),
                 "lengths must be sorted, longest first, unless enforce_sorted is false");

  // A counting sort: `batch_sizes[step]` is also how many sequences come before those that end at `step`.
  Integers batch_sizes(static_cast<size_t>(std::ranges::max(sizes)) + 1);
  for (const int64_t length : sizes) ++batch_sizes[static_cast<size_t>(length) - 1];
  std::partial_sum(batch_sizes.rbegin(), batch_sizes.rend(), batch_sizes.rbegin());
  Integers order(sizes.size());
  Integers next_place = batch_sizes;
  for (size_t sequence = 0; sequence < sizes.size(); ++sequence) {
    order[static_cast<size_t>(next_place[static_cast<size_t>(sizes[sequence])]++)] = sequence;
  }
  batch_sizes.pop_back();

  const Tensor sorted = enforce_sorted ? Tensor() : to_tensor(order);
  return {index(by_time, row_positions(batch_sizes, order)), to_tensor(batch_sizes), sorted,
          invert_permutation(sorted)};
}

/// Pads a packed batch again, in the caller's order, and gives it with the sequences' lengths.
TORCHLET_OP(
    "pad_packed_sequence(PackedSequence sequence, bool batch_first=False, float padding_value=0.0, "
    "int? total_length=None) -> (Tensor padded, Tensor lengths)",
    rnn)
TensorPair pad_packed_sequence(const PackedSequence& sequence, bool batch_first, double padding_value,
                               std::optional<int64_t> total_length) {
  const int64_t batch = check_batch_sizes(sequence.data, sequence.batch_sizes);
  const Integers batch_sizes = read_lengths(sequence.batch_sizes);
  const auto longest = static_cast<int64_t>(batch_sizes.size());
  TORCHLET_CHECK(total_length.value_or(longest) >= longest,
                 "total_length must be at least the longest sequence's {}, got {}", longest, *total_length);

  Dims shape = {total_length.value_or(longest), batch};
  shape.append(sequence.data.shape().slice(1));
  Tensor padded = full(shape, padding_value, sequence.data.dtype());
  index_put_(padded, row_positions(batch_sizes, count_up(batch)), sequence.data);
  if (batch_first) padded = transpose(padded, 0, 1);

  Integers lengths(static_cast<size_t>(batch));
  for (const int64_t size : batch_sizes) std::for_each_n(lengths.begin(), size, [](int64_t& length) { ++length; });
  if (!sequence.unsorted_indices.defined()) return {padded, to_tensor(lengths)};
  check_shape(sequence.unsorted_indices, {batch}, "unsorted_indices");
  return {index_select(padded, batch_first ? 0 : 1, sequence.unsorted_indices),
          index_select(to_tensor(lengths), 0, sequence.unsorted_indices)};
}

/// Stacks sequences, each [length, ...], into one batch padded to the longest.
TORCHLET_OP(
    "pad_sequence(Tensor[] sequences, bool batch_first=False, float padding_value=0.0, "
    "str{right|left} padding_side='right') -> Tensor",
    rnn, aten)
Tensor pad_sequence(TensorList sequences, bool batch_first, double padding_value, std::string_view padding_side) {
  TORCHLET_CHECK(!sequences.empty(), "needs at least one sequence, got none");
  TORCHLET_CHECK(padding_side == "right" || padding_side == "left", "padding_side must be 'right' or 'left', got '{}'",
                 padding_side);
  int64_t longest = 0;
  for (const Tensor& sequence : sequences) {
    longest = std::max(longest, sequence.size(0));
    TORCHLET_CHECK(sequence.shape().slice(1) == sequences[0].shape().slice(1),
                   "sequences must differ only in length, got shapes {} and {}", sequences[0].shape(),
                   sequence.shape());
  }

  Dims shape = sequences[0].shape();
  shape[0] = longest;
  const int batch_dim = batch_first ? 0 : 1;
  shape.insert(batch_dim, sequences.size());
  Tensor padded = full(shape, padding_value, sequences[0].dtype());
  for (size_t which = 0; which < sequences.size(); ++which) {
    const int64_t length = sequences[which].size(0);
    copy_(narrow(select(padded, batch_dim, which), 0, padding_side == "left" ? longest - length : 0, length),
          sequences[which]);
  }
  return padded;
}

/// Packs sequences, each [length, ...].
TORCHLET_OP("pack_sequence(Tensor[] sequences, bool enforce_sorted=True) -> PackedSequence", rnn)
PackedSequence pack_sequence(TensorList sequences, bool enforce_sorted) {
  Values lengths;
  for (const Tensor& sequence : sequences) lengths.emplace_back(sequence.size(0));
  return pack_padded_sequence(pad_sequence(sequences), Value(std::move(lengths)), false, enforce_sorted);
}

}  // namespace ops
}  // namespace torchlet
