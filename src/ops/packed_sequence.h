#pragma once

#include "tensor/value.h"

namespace torchlet {

/// A batch of sequences of different lengths, without padding: every sequence's first step, then the second...
struct PackedSequence {
  Tensor data;
  /// How many sequences reach each step, longest first.
  Tensor batch_sizes;
  /// The permutations to and from the order by length; undefined if the batch came sorted.
  Tensor sorted_indices;
  Tensor unsorted_indices;

  operator Value() const {
    return Value(Values{data, batch_sizes, sorted_indices, unsorted_indices}, Value::Kind::kPacked);
  }
};

template <>
struct FromValue<PackedSequence> {
  static PackedSequence read(const Value& value) {
    const Tensors fields = value.to_tensors();
    return {fields[0], fields[1], fields[2], fields[3]};
  }
};

/// Checks that `batch_sizes` describes the rows of `data`, and gives the number of sequences.
int64_t check_batch_sizes(const Tensor& data, const Tensor& batch_sizes);

}  // namespace torchlet
