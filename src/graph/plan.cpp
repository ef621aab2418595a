#include "graph/plan.h"

#include "io/file.h"
#include "ops/layout.h"
#include "ops/profiler.h"

namespace torchlet::graph {
namespace {

bool is_true(const Value& predicate) {
  if (!predicate.is_tensor()) return predicate.to_double() != 0;
  TORCHLET_CHECK(predicate.to_tensor().numel() == 1, "the predicate must have one element, got {}",
                 predicate.describe());
  return ops::Dense<bool>(predicate.to_tensor())[0];
}

}  // namespace

Plan::Plan(Graph graph)
    : inputs_(std::move(graph.inputs)),
      steps_(graph.nodes.size()),
      outputs_(std::move(graph.outputs)),
      registers_(static_cast<size_t>(graph.register_count)) {
  // Going backwards, the first use of a register that is met is its last.
  std::vector<uint8_t> is_needed(registers_.size());
  outputs_.for_each_register([&](const Source& source) { is_needed[source.from] = 1; });
  for (size_t at = steps_.size(); at-- > 0;) {
    Node& node = graph.nodes[at];
    Step& step = steps_[at];
    std::optional<Call> call = Call::resolve(node);
    TORCHLET_CHECK(call, "{} is not supported with these arguments", node.target);
    step.op = node.op;
    step.call = std::move(*call);
    for (const Register output : node.outputs) {
      step.outputs.push_back(output != kNoRegister && is_needed[output] != 0 ? output : kNoRegister);
    }
    node.for_each_register([&](const Source& source) {
      if (std::exchange(is_needed[source.from], 1) == 0) step.last_uses.push_back(source.from);
    });
    for (Graph& branch : node.branches) step.branches.emplace_back(std::move(branch));
  }
}

Value Plan::read(const Source& source) const {
  if (source.from != kNoRegister) return registers_[source.from];
  if (source.items.empty()) return source.value;
  Values items;
  items.reserve(source.items.size());
  for (const Source& item : source.items) items.push_back(read(item));
  return Value(std::move(items));
}

void Plan::store(const Value& result, std::span<const Register>& outputs) {
  if (result.is_list()) {
    for (const Value& item : result.items()) store(item, outputs);
    return;
  }
  if (outputs.empty()) return;
  if (outputs[0] != kNoRegister) registers_[outputs[0]] = result;
  outputs = outputs.subspan(1);
}

void Plan::run_step(Step& step) {
  const ErrorSubject subject(step.op.c_str());
  const Profiler::Timer timer(step.op.c_str());
  Values& slots = step.call.slots;
  for (const auto& [slot, source, argument] : step.call.patches) {
    if (source.from != kNoRegister) {
      slots[slot] = registers_[source.from];
    } else {
      slots[slot] = read(source);
    }
    // A damaged file could make a register hold something other than the op was chosen for.
    if (source.value.is_tensor() && !slots[slot].is_tensor()) io::fail_damaged("a node's input is not a tensor");
    if (argument != nullptr) slots[slot] = argument->convert(slots[slot]);
  }
  // Now the slots alone hold these, which lets an op see that it may reuse one.
  for (const Register last : step.last_uses) registers_[last] = {};

  Value result =
      step.branches.empty() ? step.call.run() : Value(step.branches[is_true(slots[0]) ? 0 : 1].run(slots[1].items()));
  for (const Call::Patch& patch : step.call.patches) slots[patch.slot] = {};

  if (result.is_tensor() && step.outputs.size() == 1 && step.outputs[0] != kNoRegister) [[likely]] {
    registers_[step.outputs[0]] = std::move(result);
    return;
  }
  std::span<const Register> outputs = step.outputs;
  store(result, outputs);
  TORCHLET_CHECK(outputs.empty(), "gave {} results fewer than it did at export", outputs.size());
}

void Plan::clear() {
  for (Value& value : registers_) value = {};
  for (Step& step : steps_) {
    for (const Call::Patch& patch : step.call.patches) step.call.slots[patch.slot] = {};
  }
}

Values Plan::run(ValueList inputs) {
  io::check_intact(inputs.size() == inputs_.size(), "a graph is given the wrong number of inputs");
  try {
    for (size_t at = 0; at < inputs.size(); ++at) {
      if (inputs_[at] != kNoRegister) registers_[inputs_[at]] = inputs[at];
    }
    for (Step& step : steps_) run_step(step);

    Values outputs;
    outputs.reserve(outputs_.items.size());
    for (const Source& output : outputs_.items) outputs.push_back(read(output));
    outputs_.for_each_register([&](const Source& source) { registers_[source.from] = {}; });
    for (const Register input : inputs_) {
      if (input != kNoRegister) registers_[input] = {};
    }
    return outputs;
  } catch (...) {
    clear();
    throw;
  }
}

std::vector<std::string> Plan::ops() const {
  std::vector<std::string> names;
  for (const Step& step : steps_) names.push_back(step.op);
  return names;
}

}  // namespace torchlet::graph
