#pragma once

#include <memory>
#include <span>

#include "graph/optimiser.h"
#include "io/file.h"
#include "nn/module.h"

namespace torchlet::graph {

struct Program;

/// A module that runs what `torch.export.save` wrote. Its tensors have the names that they had in Python.
class ExportedProgram final : public nn::Module {
 public:
  static constexpr bool kIsBuiltIn = true;

  /// Throws, listing them all, if the program uses ops that we lack.
  static std::shared_ptr<ExportedProgram> load(const Ref<io::File>& file, const Passes& passes = {});
  static std::shared_ptr<ExportedProgram> load(std::span<const std::byte> bytes, const Passes& passes = {}) {
    return load(io::File::borrowing(bytes), passes);
  }
  /// What a file takes, gives and uses, as `ProgramDescription` in `web/export.ts` has it.
  static Value describe(const Ref<io::File>& file);

  ~ExportedProgram() override;

  /// Takes and returns what the exported `forward` did. Keyword arguments go in a trailing dict.
  Value forward(ValueList arguments) { return invoke(0, arguments); }
  Value invoke(size_t method, ValueList arguments) override;

  /// The ops that run, once optimised.
  std::vector<std::string> planned_ops();

  /// Adds the weights of the products and embeddings, as [channels, depth] views, and drops the plan.
  void collect_operands(Tensors& operands);

  nn::Slots dispose() override;

 private:
  struct Compiled;

  ExportedProgram(std::shared_ptr<const Program> program, const Passes& passes);
  nn::ModulePtr clone_class() const override;

  Tensors find_state() const;
  /// Optimises a copy of the graph for `state`, and gives the tensors that it assumes unchanged.
  Tensors specialise(Graph& graph, const Tensors& state, const Passes& passes) const;
  /// Compiles again if a tensor has been replaced, or one that was folded has been written to.
  Compiled& compiled();

  std::shared_ptr<const Program> program_;
  Passes passes_;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace torchlet::graph
