// Products that sum over any dimensions, as a series of matrix products.
#include <algorithm>
#include <array>
#include <bit>

#include "ops/arithmetic.gen.h"
#include "ops/contraction.gen.h"
#include "ops/copy.gen.h"
#include "ops/diagonal.gen.h"
#include "ops/layout.h"
#include "ops/matmul.gen.h"
#include "ops/reduction.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// A label is a letter's place in A-Z, a-z, or follows those for each dimension under `...`, counted from the last.
constexpr int kLettersPerCase = 26;
constexpr int kLetters = 2 * kLettersPerCase;
constexpr int kLabels = kLetters + kMaxDims;

// A set of labels, as bits.
using Labels = uint64_t;

Labels only(int64_t label) { return Labels{1} << static_cast<unsigned>(label); }

Labels set_of(const Dims& labels) {
  Labels set = 0;
  for (const int64_t label : labels) set |= only(label);
  return set;
}

Dims those_in(const Dims& labels, Labels set) {
  Dims kept;
  for (const int64_t label : labels) {
    if ((set & only(label)) != 0) kept.push_back(label);
  }
  return kept;
}

Dims joined(Dims first, const Dims& second) {
  first.append(second);
  return first;
}

// A tensor with a label for each dimension.
struct Term {
  Tensor tensor;
  Dims labels;

  int64_t dim_of(int64_t label) const { return std::ranges::find(labels, label) - labels.begin(); }

  Dims dims_of(Dims chosen) const {
    for (int64_t& label : chosen) label = dim_of(label);
    return chosen;
  }

  Dims sizes_of(Dims chosen) const {
    for (int64_t& label : chosen) label = tensor.shape()[dim_of(label)];
    return chosen;
  }

  void take_diagonals() {
    for (int dim = 0; dim < labels.size(); ++dim) {
      const int64_t label = labels[dim];
      const int64_t first = dim_of(label);
      if (first == dim) continue;
      TORCHLET_CHECK(tensor.size(first) == tensor.size(dim),
                     "a letter that an operand repeats must have one size, got shape {}", tensor.shape());
      tensor = movedim(diagonal(tensor, 0, first, dim), {-1}, {first});
      labels.erase(dim--);
    }
  }

  // Integers become int64, as they do in PyTorch.
  void sum_all_but(Labels kept) {
    const Dims summed = dims_of(those_in(labels, ~kept));
    if (summed.empty()) return;
    tensor = sum(tensor, summed);
    labels = those_in(labels, kept);
  }

  // As [batch..., rows, columns].
  Tensor as_matrices(const Dims& batch, const Dims& rows, const Dims& columns) const {
    return reshape(permute(tensor, dims_of(joined(joined(batch, rows), columns))),
                   joined(sizes_of(batch), {sizes_of(rows).product(), sizes_of(columns).product()}));
  }
};

// Multiplies, and sums over the labels that are not `needed`.
Term contract(Term left, Term right, Labels needed) {
  const Labels shared = set_of(left.labels) & set_of(right.labels);
  left.sum_all_but(needed | shared);
  right.sum_all_but(needed | shared);
  if (is_integral(left.tensor.dtype()) && is_integral(right.tensor.dtype())) {
    const DType dtype = promote_types(left.tensor.dtype(), right.tensor.dtype());
    left.tensor = to(left.tensor, dtype);
    right.tensor = to(right.tensor, dtype);
  }
  const Dims batch = those_in(left.labels, shared & needed);
  const Dims depth = those_in(left.labels, shared & ~needed);
  const Dims rows = those_in(left.labels, ~shared);
  const Dims columns = those_in(right.labels, ~shared);

  const Tensor first = left.as_matrices(batch, rows, depth);
  const Tensor second = right.as_matrices(batch, depth, columns);
  return {reshape(depth.empty() ? mul(first, second) : matmul(first, second),
                  joined(left.sizes_of(joined(batch, rows)), right.sizes_of(columns))),
          joined(joined(batch, rows), columns)};
}

// One operand's letters, or the output's, and where `...` stands among them.
struct Subscripts {
  Dims letters;
  int ellipsis = -1;

  explicit Subscripts(std::string_view text) {
    for (size_t at = 0; at < text.size(); ++at) {
      const char character = text[at];
      if (character >= 'A' && character <= 'Z') {
        letters.push_back(character - 'A');
      } else if (character >= 'a' && character <= 'z') {
        letters.push_back(character - 'a' + kLettersPerCase);
      } else if (ellipsis < 0 && text.substr(at).starts_with("...")) {
        ellipsis = letters.size();
        at += 2;
      } else {
        TORCHLET_CHECK(character == ' ', "subscripts must be letters and at most one '...', got '{}'", text);
      }
    }
  }

  Dims labels(int ellipsis_rank) const {
    Dims all = letters;
    for (int dim = 0; ellipsis >= 0 && dim < ellipsis_rank; ++dim) all.insert(ellipsis, kLetters + dim);
    return all;
  }
};

class Einsum {
 public:
  Einsum(std::string_view equation, TensorList operands) {
    sizes_.fill(1);
    const size_t arrow = equation.find("->");
    std::string_view inputs = equation.substr(0, arrow);
    const auto count = std::ranges::count(inputs, ',') + 1;
    TORCHLET_CHECK(count == operands.size(), "the equation '{}' needs {} operands, got {}", equation, count,
                   operands.size());
    for (const Tensor& operand : operands) {
      const std::string_view text = inputs.substr(0, inputs.find(','));
      inputs.remove_prefix(std::min(text.size() + 1, inputs.size()));
      add_term(text, operand);
    }

    const Subscripts output =
        arrow == std::string_view::npos ? implied_output() : Subscripts(equation.substr(arrow + 2));
    output_ = output.labels(ellipsis_rank_);
    TORCHLET_CHECK(std::popcount(set_of(output_)) == output_.size() && (set_of(output_) & ~seen_) == 0,
                   "the output's letters must differ, and each be in some operand, got '{}'", equation);
  }

  Tensor run() {
    // A dimension that broadcasts is the same as none.
    for (Term& term : terms_) {
      for (int dim = term.labels.size() - 1; dim >= 0; --dim) {
        if (term.tensor.shape()[dim] == sizes_[term.labels[dim]]) continue;
        term.tensor = select(term.tensor, dim, 0);
        term.labels.erase(dim);
      }
    }

    Term result = terms_[0];
    for (size_t next = 1; next < terms_.size(); ++next) {
      Labels needed = set_of(output_);
      for (size_t later = next + 1; later < terms_.size(); ++later) needed |= set_of(terms_[later].labels);
      result = contract(result, terms_[next], needed);
    }
    result.sum_all_but(set_of(output_));
    return permute(result.tensor, result.dims_of(output_));
  }

 private:
  void add_term(std::string_view text, const Tensor& operand) {
    const Subscripts subscripts(text);
    const int unnamed = operand.dim() - subscripts.letters.size();
    TORCHLET_CHECK(unnamed == 0 || (unnamed > 0 && subscripts.ellipsis >= 0),
                   "the subscripts '{}' must match the dimensions of shape {}", text, operand.shape());
    ellipsis_rank_ = std::max(ellipsis_rank_, unnamed);

    Term term{operand, subscripts.labels(unnamed)};
    for (int dim = 0; dim < operand.dim(); ++dim) {
      const int64_t label = term.labels[dim];
      const int64_t size = operand.shape()[dim];
      if (sizes_[label] == 1) sizes_[label] = size;
      TORCHLET_CHECK(size == 1 || size == sizes_[label],
                     "dimension {} of '{}' must have size {} or 1, as elsewhere, got shape {}", dim, text,
                     sizes_[label], operand.shape());
      repeated_ |= seen_ & only(label);
      seen_ |= only(label);
    }
    term.take_diagonals();
    terms_.push_back(term);
  }

  // The dimensions under `...`, then the letters that appear once, in alphabetical order.
  Subscripts implied_output() const {
    Subscripts output("...");
    for (int label = 0; label < kLetters; ++label) {
      if ((seen_ & ~repeated_ & only(label)) != 0) output.letters.push_back(label);
    }
    return output;
  }

  Vector<Term> terms_;
  Dims output_;
  std::array<int64_t, kLabels> sizes_;
  Labels seen_ = 0;
  Labels repeated_ = 0;
  int ellipsis_rank_ = 0;
};

// The two lists of dimensions that `tensordot` pairs.
std::pair<Dims, Dims> paired_dims(const Value& dims, int most) {
  if (dims.is_tensor()) {
    const Tensor given = dims.to_tensor();
    const Dense<int64_t> numbers(given);
    if (given.numel() == 1) return paired_dims(numbers[0], most);
    TORCHLET_CHECK(given.dim() == 2 && given.size(0) == 2, "a tensor of dims must have two rows, got shape {}",
                   given.shape());
    const auto count = static_cast<size_t>(given.size(1));
    return {Dims(std::span(numbers.data(), count)), Dims(std::span(numbers.data() + count, count))};
  }
  if (dims.is_list()) {
    TORCHLET_CHECK(dims.items().size() == 2, "dims must be a count or two lists, got {}", dims.describe());
    return {dims.items()[0].to_dims(), dims.items()[1].to_dims()};
  }

  const int64_t count = dims.to_int();
  TORCHLET_CHECK(count >= 0 && count <= most, "dims must be from 0 to {}, got {}", most, count);
  std::pair<Dims, Dims> pairs;
  for (int64_t dim = 0; dim < count; ++dim) {
    pairs.first.push_back(dim - count);
    pairs.second.push_back(dim);
  }
  return pairs;
}

}  // namespace

/// Sums products of the operands as Einstein's notation says, such as `'bij,bjk->bik'`. They multiply left to right.
TORCHLET_OP("einsum(str equation, Tensor[] ...operands) -> Tensor", torch)
Tensor einsum(std::string_view equation, TensorList operands) { return Einsum(equation, operands).run(); }

/// Sums products over the last `dims` dimensions of `a` and the first of `b`, or over two lists of dimensions.
TORCHLET_OP("tensordot(Tensor a, Tensor b, int|Any[]|Tensor dims=2) -> Tensor", torch)
Tensor tensordot(const Tensor& a, const Tensor& b, const Value& dims) {
  check_dtype(b, a.dtype(), "b");
  const auto [of_a, of_b] = paired_dims(dims, std::min(a.dim(), b.dim()));
  TORCHLET_CHECK(of_a.size() == of_b.size(), "the lists of dims must be equally long, got {} and {}", of_a, of_b);
  dim_mask(of_a, a.dim());
  dim_mask(of_b, b.dim());

  Term left{a};
  Term right{b};
  for (int dim = 0; dim < a.dim(); ++dim) left.labels.push_back(dim);
  for (int dim = 0; dim < b.dim(); ++dim) right.labels.push_back(kMaxDims + dim);
  Labels summed = 0;
  for (int pair = 0; pair < of_a.size(); ++pair) {
    const int64_t size = a.size(of_a[pair]);
    const int64_t other_size = b.size(of_b[pair]);
    TORCHLET_CHECK(size == other_size || size == 1 || other_size == 1,
                   "paired dimensions must have one size, got {} of shape {} and {} of shape {}", of_a, a.shape(), of_b,
                   b.shape());
    const int64_t label = wrap_dim(of_a[pair], a.dim());
    int64_t& other_label = right.labels[wrap_dim(of_b[pair], b.dim())];
    // Where one broadcasts, each side is summed alone.
    if (size == other_size) other_label = label;
    summed |= only(label) | only(other_label);
  }
  return to(contract(left, right, ~summed).tensor, a.dtype());
}

}  // namespace torchlet::ops
