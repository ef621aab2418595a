#include "graph/exported_program.h"

#include <algorithm>

#include "graph/fields.h"
#include "graph/plan.h"
#include "graph/program.h"
#include "io/limits.h"
#include "io/name_index.h"

namespace torchlet::graph {
namespace {

// Follows a dotted path to the module that holds its last part, which is left in `path`.
nn::Module& holder_of(nn::Module& root, std::string_view& path, bool creates) {
  nn::Module* module = &root;
  for (int depth = 0; path.find('.') != std::string_view::npos; ++depth) {
    io::check_nesting(depth);
    const std::string name(path.substr(0, path.find('.')));
    path.remove_prefix(name.size() + 1);
    if (creates && module->slots().find(name) == nullptr)
      module->register_module(name, nn::ModulePtr(new nn::Module("Module")));
    module = module->child(name).get();
    TORCHLET_CHECK(module != nullptr, "the program needs the child '{}', got null", name);
  }
  return *module;
}

}  // namespace

struct ExportedProgram::Compiled {
  Tensors state;
  uint64_t generation;
  /// The tensors that the plan assumes unchanged, and their versions then.
  Tensors fixed;
  Vector<uint64_t> versions;
  Plan plan;
  pool::Recycler recycler;
};

ExportedProgram::ExportedProgram(std::shared_ptr<const Program> program, const Passes& passes)
    : Module("ExportedProgram"), program_(std::move(program)), passes_(passes) {}

ExportedProgram::~ExportedProgram() = default;

std::shared_ptr<ExportedProgram> ExportedProgram::load(const Ref<io::File>& file, const Passes& passes) {
  const Archive archive(file);
  std::shared_ptr<ExportedProgram> module(new ExportedProgram(std::make_shared<Program>(archive), passes));
  module->program_->check_runnable();

  const Entries tensors = archive.read_tensors();
  io::NameIndex positions;
  for (size_t at = 0; at < tensors.size(); ++at) positions.set(tensors[at].first, at);
  for (const Program::State& state : module->program_->state) {
    if (!positions.has(state.path)) io::fail_damaged(format("it has no data for '{}'", state.path));
    std::string_view name = state.path;
    nn::Module& holder = holder_of(*module, name, true);
    holder.set_slot({std::string(name), state.kind, tensors[positions.find(state.path)].second.to_tensor(), {}});
  }
  module->compiled();
  return module;
}

Value ExportedProgram::describe(const Ref<io::File>& file) {
  const Archive archive(file);
  const Program program(archive);
  Values obstacles(program.unsupported.begin(), program.unsupported.end());
  for (const std::string& op : program.in_training) obstacles.emplace_back(format("{} in training mode", op));

  Entries entries = program.interface->describe();
  entries.emplace_back("torch_version", field(archive.program(), "torch_version"));
  entries.emplace_back("schema", archive.schema());
  entries.emplace_back("ops", Value(program.op_counts));
  entries.emplace_back("unsupported", Value(std::move(obstacles)));
  return Value(std::move(entries));
}

Tensors ExportedProgram::find_state() const {
  Tensors tensors;
  for (const Program::State& state : program_->state) {
    std::string_view name = state.path;
    tensors.push_back(holder_of(const_cast<ExportedProgram&>(*this), name, false).tensor(name));
    TORCHLET_CHECK(tensors.back().defined(), "the program needs '{}', got null", state.path);
  }
  return tensors;
}

Tensors ExportedProgram::specialise(Graph& graph, const Tensors& state, const Passes& passes) const {
  graph = program_->graph;
  Values by_register(static_cast<size_t>(graph.register_count));
  for (size_t at = 0; at < state.size(); ++at) by_register[program_->state[at].holder] = state[at];
  return optimise(graph, by_register, passes);
}

void ExportedProgram::collect_operands(Tensors& operands) {
  compiled_ = nullptr;
  Graph graph;
  const Tensors fixed = specialise(graph, find_state(), {.fuse_products = false});
  const auto add = [&](const Value& value) {
    if (!value.is_tensor() || value.to_tensor().dim() != 2) return;
    const auto storage_of = [](const Tensor& tensor) { return &tensor.storage(); };
    if (std::ranges::count(fixed, storage_of(value.to_tensor()), storage_of) > 0) operands.push_back(value.to_tensor());
  };

  for (const Node& node : graph.nodes) {
    if (!node.is_one_of(" linear embedding lstm gru rnn_tanh rnn_relu lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell "))
      continue;
    for (const auto& [name, source] : node.arguments) {
      if (!source.is_constant() || !is_among(name, " weight params w_ih w_hh ")) continue;
      for (const Value& value : source.value.is_list() ? source.value.items() : std::span(&source.value, 1)) add(value);
    }
  }
}

ExportedProgram::Compiled& ExportedProgram::compiled() {
  if (compiled_ && compiled_->generation != nn::Slots::generation()) {
    const auto is_same = [](const Tensor& first, const Tensor& second) { return first.is_same(second); };
    const bool is_current = std::ranges::equal(compiled_->state, find_state(), is_same);
    compiled_->generation = nn::Slots::generation();
    if (!is_current) compiled_ = nullptr;
  }
  const auto version_of = [](const Tensor& tensor) { return tensor.storage().version(); };
  if (compiled_ && std::ranges::equal(compiled_->fixed, compiled_->versions, {}, version_of)) [[likely]]
    return *compiled_;

  compiled_ = nullptr;
  Graph graph;
  Tensors state = find_state();
  Tensors fixed = specialise(graph, state, passes_);

  Vector<uint64_t> versions(fixed.size());
  std::ranges::transform(fixed, versions.begin(), version_of);
  compiled_.reset(new Compiled{std::move(state), nn::Slots::generation(), std::move(fixed), std::move(versions),
                               Plan(std::move(graph))});
  return *compiled_;
}

Value ExportedProgram::invoke(size_t /*method*/, ValueList arguments) {
  check_usable();
  const ErrorSubject subject(name().c_str());
  TORCHLET_CHECK(!is_training(), "an exported program runs only as it was exported; call eval()");
  const Values inputs = program_->interface->flatten(arguments);
  Compiled& ready = compiled();
  const pool::Recycler::Use recycling(ready.recycler);
  return program_->interface->nest(ready.plan.run(inputs));
}

std::vector<std::string> ExportedProgram::planned_ops() { return compiled().plan.ops(); }

nn::Slots ExportedProgram::dispose() {
  compiled_ = nullptr;
  return Module::dispose();
}

nn::ModulePtr ExportedProgram::clone_class() const { return nn::ModulePtr(new ExportedProgram(program_, passes_)); }

}  // namespace torchlet::graph
