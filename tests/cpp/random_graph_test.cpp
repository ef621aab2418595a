// Random graphs give the same optimised as they do node by node. TORCHLET_SEEDS multiplies the number tried.
#include <algorithm>
#include <cstdlib>
#include <random>

#include "graph/optimiser.h"
#include "graph/plan.h"
#include "support.h"

namespace torchlet::graph {
namespace {

using Arguments = std::vector<std::pair<std::string, Source>>;

constexpr int kGraphs = 1000;
constexpr int kCalls = 3;
// Results beyond this are left out, so that rounding errors stay within the tolerance.
constexpr float kLargestValue = 6;
constexpr int64_t kMostElements = 4000;

Source ints(const Dims& dims) { return constant(dims); }

// Builds a graph by running each node that it thinks of, and keeping those that work.
class RandomGraph {
 public:
  explicit RandomGraph(unsigned seed) : engine_(seed) {
    manual_seed(seed);
    const int64_t side = pick<int64_t>({1, 3, 4, 8});
    const Dims shape = {pick<int64_t>({1, 1, 2}), pick<int64_t>({1, 3, 4, 16}), side, chance(70) ? side : 5};
    for (int count = 0; count < 2; ++count) {
      values_.push_back(define(randn(shape)));
      graph.inputs.push_back(values_.back().from);
      inputs.emplace_back(clone(values_.back().value.to_tensor()));
    }

    for (int64_t count = between(2, 24); count > 0; --count) add_node(some_value());
    graph.outputs.items.push_back(values_.back());
    while (chance(40)) graph.outputs.items.push_back(any_value());
    for (const Source& output : graph.outputs.items) listing += format("return %{}\n", output.from);
    state.resize(static_cast<size_t>(graph.register_count));
  }

  Graph graph;
  /// The first values of the inputs, and of the state by register.
  Values inputs;
  Values state;
  std::string listing;

 private:
  int64_t between(int64_t least, int64_t most) { return least + static_cast<int64_t>(engine_() % (most - least + 1)); }
  bool chance(int percent) { return between(1, 100) <= percent; }

  template <class T>
  T pick(const std::vector<T>& items) {
    return items[engine_() % items.size()];
  }
  std::string one_of(const std::vector<const char*>& names) { return pick(names); }

  Source any_value() { return pick(values_); }
  // Chains are what the passes look for, and branches what they must notice.
  Source some_value() { return chance(70) ? values_.back() : any_value(); }

  Source define(const Tensor& example) { return {.value = example, .from = graph.register_count++}; }

  Source weight(const Tensor& first) {
    Source source = define(clone(first));
    state.resize(static_cast<size_t>(graph.register_count));
    state.back() = first;
    listing += format("%{} = state {}\n", source.from, first.shape());
    if (chance(10)) values_.insert(values_.begin(), source);
    return source;
  }

  Source random_weight(const Dims& shape, int64_t fan_in = 1) { return weight(randn(shape) / std::sqrt(2.0 * fan_in)); }
  Source optional_weight(int64_t size) { return chance(70) ? random_weight({size}) : Source{}; }

  // Another value of this shape, or a weight that broadcasts to it.
  Source partner(const Tensor& x) {
    for (int attempt = 0; attempt < 4; ++attempt) {
      Source other = any_value();
      if (other.value.to_tensor().shape() == x.shape()) return other;
    }
    return random_weight(chance(50) ? x.shape() : Dims{x.size(-1)});
  }

  void add(const std::string& op, Arguments arguments, size_t results = 1) {
    Node node{.target = format("aten.{}.default", op), .op = op, .arguments = std::move(arguments)};
    Node probe = node;
    for (auto& [name, source] : probe.arguments) source = constant(source.example());
    const std::optional<Call> call = Call::resolve(probe);
    ASSERT_TRUE(call) << op;
    Value result;
    if (!error_of([&] { result = call->run(); }).empty()) return;

    const Tensor first = (result.is_list() ? result.items()[0] : result).to_tensor();
    if (first.dim() == 0 || first.numel() == 0 || first.numel() > kMostElements) return;
    const std::vector<float> elements = to_vector<float>(first);
    if (!node.mutates() && !std::ranges::all_of(elements, [](float x) { return std::abs(x) < kLargestValue; })) return;

    values_.push_back(define(first));
    node.outputs.assign(results, kNoRegister);
    node.outputs[0] = values_.back().from;
    node.is_float = true;
    node.rank = static_cast<int>(first.dim());
    listing += format("%{} {} = {}", node.outputs[0], first.shape(), op);
    for (const auto& [name, source] : node.arguments) {
      listing += format(" {}={}", name, source.from == kNoRegister ? source.value.repr() : format("%{}", source.from));
    }
    listing += '\n';
    graph.nodes.push_back(std::move(node));
  }

  void add_convolution(const Source& input, const Tensor& x) {
    if (x.dim() < 3) return;
    const int64_t channels = x.size(-3);
    const int64_t groups = chance(25) ? channels : 1;
    const int64_t outputs = chance(60) ? channels : groups * between(1, 3);
    const int64_t size = pick<int64_t>({1, 3});
    const int64_t stride = chance(80) ? 1 : 2;
    const bool is_transposed = chance(15);
    const Dims shape = {is_transposed ? channels : outputs, (is_transposed ? outputs : channels) / groups, size, size};
    Arguments arguments = {{"input", input},
                           {"weight", random_weight(shape, channels / groups * size * size)},
                           {"bias", optional_weight(outputs)},
                           {"stride", ints({stride, stride})},
                           {"padding", ints({size / 2, size / 2})},
                           {"dilation", ints({1, 1})},
                           {"groups", constant(groups)}};
    if (chance(50)) return add(is_transposed ? "conv_transpose2d" : "conv2d", arguments);
    arguments.emplace_back("transposed", constant(is_transposed));
    arguments.emplace_back("output_padding", ints({0, 0}));
    add("convolution", arguments);
  }

  void add_batch_norm(const Source& input, const Tensor& x) {
    if (x.dim() < 2) return;
    Arguments arguments = {{"input", input},
                           {"weight", optional_weight(x.size(1))},
                           {"bias", optional_weight(x.size(1))},
                           {"running_mean", random_weight({x.size(1)})},
                           {"running_var", weight(rand({x.size(1)}) + 1.0)},
                           {"momentum", constant(0.1)},
                           {"eps", constant(1e-5)}};
    if (chance(50)) return add("_native_batch_norm_legit_no_training", arguments, 3);
    arguments.emplace_back("training", constant(false));
    add("batch_norm", arguments);
  }

  void add_product(const Source& input, const Tensor& x) {
    const int64_t depth = x.size(-1);
    const int64_t columns = chance(60) ? depth : between(1, 9);
    if (chance(40)) {
      return add(
          "linear",
          {{"input", input}, {"weight", random_weight({columns, depth}, depth)}, {"bias", optional_weight(columns)}});
    }
    add("t", {{"input", random_weight({columns, depth}, depth)}});
    const Source matrix = values_.back();
    if (x.dim() != 2) return add("matmul", {{"input", input}, {"other", matrix}});
    if (chance(40)) return add("mm", {{"input", input}, {"mat2", matrix}});
    add("addmm",
        {{"input", random_weight({columns})}, {"mat1", input}, {"mat2", matrix}, {"beta", constant(between(1, 2))}});
  }

  void add_activation(const Source& input) {
    const std::string suffix = chance(35) ? "_" : "";
    if (chance(75))
      return add(one_of({"relu", "relu", "silu", "hardswish", "sigmoid", "gelu", "tanh"}) + suffix, {{"input", input}});
    add("hardtanh" + suffix, {{"input", input}, {"min_val", constant(-0.5)}, {"max_val", constant(1.5)}});
  }

  void add_arithmetic(const Source& input, const Tensor& x) {
    const std::string op = one_of({"add", "add", "add", "add_", "sub", "sub_", "mul"});
    Arguments arguments = {{"input", input}, {"other", chance(15) ? constant(0.5) : partner(x)}};
    if (op != "mul" && chance(10)) arguments.emplace_back("alpha", constant(0.5));
    if (!op.ends_with('_') && arguments[1].second.value.is_tensor() && chance(50))
      std::swap(arguments[0].second, arguments[1].second);
    add(op, arguments);
  }

  void add_view(const Source& input, const Tensor& x) {
    const Source dim = constant(between(0, x.dim() - 1));
    switch (between(0, 5)) {
      case 0: return add("transpose", {{"input", input}, {"dim0", dim}, {"dim1", constant(-1)}});
      case 1:
        return add(
            "slice",
            {{"input", input}, {"dim", dim}, {"start", constant(between(0, 1))}, {"step", constant(between(1, 2))}});
      case 2: return add("select", {{"input", input}, {"dim", dim}, {"index", constant(0)}});
      case 3: return add("view", {{"input", input}, {"size", ints({-1, x.size(-1)})}});
      case 4: return add("reshape", {{"input", input}, {"shape", ints({x.size(0), -1})}});
      default: return add("flatten", {{"input", input}, {"start_dim", dim}});
    }
  }

  void add_other(const Source& input, const Tensor& x) {
    const Source last = constant(-1);
    switch (between(0, 6)) {
      case 0: return add("dropout", {{"input", input}, {"p", constant(0.5)}, {"train", constant(false)}});
      case 1: return add("copy_", {{"input", input}, {"src", partner(x)}});
      case 2:
        return add("cat",
                   {{"tensors", Source{.items = {input, partner(x)}}}, {"dim", constant(between(0, x.dim() - 1))}});
      case 3: return add("softmax", {{"input", input}, {"dim", last}});
      case 4: return add("mean", {{"input", input}, {"dim", ints({-1})}, {"keepdim", constant(true)}});
      case 5: return add("max_pool2d_with_indices", {{"input", input}, {"kernel_size", ints({2, 2})}}, 2);
      default:
        return add("native_layer_norm",
                   {{"input", input},
                    {"normalized_shape", ints({x.size(-1)})},
                    {"weight", optional_weight(x.size(-1))},
                    {"bias", Source{}},
                    {"eps", constant(0.5)}},
                   3);
    }
  }

  void add_node(const Source& input) {
    const Tensor x = input.value.to_tensor();
    const bool follows_convolution = !graph.nodes.empty() && graph.nodes.back().op.starts_with("conv");
    switch (follows_convolution && chance(50) ? 0 : between(0, 11)) {
      case 0: return add_batch_norm(input, x);
      case 1:
      case 2: return add_convolution(input, x);
      case 3: return add_product(input, x);
      case 4:
      case 5: return add_activation(input);
      case 6:
      case 7: return add_arithmetic(input, x);
      case 8:
      case 9: return add_view(input, x);
      case 10: return add(one_of({"clone", "contiguous", "detach", "alias"}), {{"input", input}});
      default: return add_other(input, x);
    }
  }

  std::mt19937 engine_;
  std::vector<Source> values_;
};

Values copies_of(const Values& values) {
  Values copies;
  for (const Value& value : values) copies.push_back(value.is_tensor() ? clone(value.to_tensor()) : value);
  return copies;
}

bool are_close(const Values& actual, const Values& expected) {
  return std::ranges::equal(actual, expected, [](const Value& first, const Value& second) {
    if (first.describe() != second.describe()) return false;
    return !first.is_tensor() ||
           std::ranges::count(to_vector<float>(isclose(first.to_tensor(), second.to_tensor(), 1e-4, 2e-5, true)), 0) ==
               0;
  });
}

bool shares_storage(const Value& value, const Values& others) {
  return std::ranges::any_of(others, [&](const Value& other) {
    return other.is_tensor() && &other.to_tensor().storage() == &value.to_tensor().storage();
  });
}

// Adds to `nodes_saved` what the optimiser removed.
void expect_optimising_changes_nothing(const RandomGraph& random, size_t& nodes_saved) {
  // The plain graph takes its state as further inputs, so no pass touches it.
  Graph plain_graph = random.graph;
  for (Register value = 0; value < plain_graph.register_count; ++value)
    plain_graph.inputs.push_back(random.state[value].is_tensor() ? value : kNoRegister);
  Plan plain(std::move(plain_graph));
  const Values plain_state = copies_of(random.state);

  Graph graph = random.graph;
  const Values state = copies_of(random.state);
  optimise(graph, state, {});
  nodes_saved += random.graph.nodes.size() - graph.nodes.size();
  Plan optimised(std::move(graph));

  for (int call = 0; call < kCalls; ++call) {
    const Values plain_inputs = copies_of(random.inputs);
    Values arguments = plain_inputs;
    arguments.insert(arguments.end(), plain_state.begin(), plain_state.end());
    const Values expected = plain.run(arguments);
    const Values inputs = copies_of(random.inputs);
    const Values results = optimised.run(inputs);
    ASSERT_TRUE(are_close(results, expected)) << "the results differ in call " << call;

    // A caller may write to a result, which must show in just the same places, now and at the next call.
    for (size_t at = 0; at < results.size(); ++at) {
      if (shares_storage(expected[at], plain_state)) continue;
      for (const Values* own : {&results, &expected}) fill_((*own)[at].to_tensor(), static_cast<double>(at));
      ASSERT_TRUE(are_close(results, expected)) << "a write to result " << at << " reaches other results";
    }
    ASSERT_TRUE(are_close(inputs, plain_inputs)) << "the inputs differ after call " << call;
    ASSERT_TRUE(are_close(state, plain_state)) << "the state differs after call " << call;
  }
}

TEST(Optimiser, ChangesNothingThatARandomGraphGives) {
  const char* factor = std::getenv("TORCHLET_SEEDS");
  const unsigned graphs = kGraphs * (factor != nullptr ? std::stoul(factor) : 1);
  size_t nodes_saved = 0;
  for (unsigned seed = 1; seed <= graphs && !HasFailure(); ++seed) {
    const RandomGraph random(seed);
    SCOPED_TRACE(format("seed {}:\n{}", seed, random.listing));
    EXPECT_EQ(error_of([&] { expect_optimising_changes_nothing(random, nodes_saved); }), "");
  }
  if (!HasFailure()) EXPECT_GT(nodes_saved, graphs) << "the graphs give the optimiser too little to do";
}

}  // namespace
}  // namespace torchlet::graph
