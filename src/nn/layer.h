// What a file of layers needs. A layer is a class whose whole state is its Options and its slots:
//
//   /// The sentence that TypeScript shows on hover.
//   class Hardshrink : public Layer {
//     TORCHLET_LAYER(Hardshrink, "float lambd:lambda=0.5");
//
//    public:
//     TORCHLET_METHOD("forward(Tensor input) -> Tensor")
//     Tensor compute(const Tensor& input) { return ops::hardshrink(input, options_.lambda()); }
//   };
//
// `scripts/generate` reads the markers and writes the Options class (in `nn/NAME.gen.h`), the constructors, `options`,
// `forward`, the tables and the TypeScript class. `CONTRIBUTING.md` has the details.
#pragma once

#include "nn/module.h"
#include "nn/options.h"
#include "ops/generator.h"
#include "ops/op.h"

#define TORCHLET_LAYER(Name, ...) TORCHLET_MEMBERS_OF_##Name
#define TORCHLET_METHOD(...)
#define TORCHLET_OPTIONS(...)

namespace torchlet::nn {

class Layer;

struct LayerKind {
  const char* name;
  const OptionsKind* options;
  Layer* (*create)(const Options&);
  const Function* methods;
  /// The digit in a name such as `Conv2d`, or 0.
  int spatial_dims;
};

/// A built-in module.
class Layer : public Module, protected Options::Watcher {
 public:
  static constexpr bool kIsBuiltIn = true;

  static ModulePtr create(const LayerKind& kind, const Options& options);

  const LayerKind& kind() const { return *kind_; }

  /// Rebuilds the parameters, buffers and children from the options, and initialises them.
  virtual void reset();
  /// Initialises this layer's own tensors again, in place.
  void reset_parameters();

  /// Options by reference, for callers that do not know the class: `options`, or another set that the layer has.
  virtual Options& options_named(std::string_view accessor);

  /// By default, every option as `name=value`, but `inplace` only if it is set.
  std::string extra_repr() const override;
  Value invoke(size_t method, ValueList arguments) override;

 protected:
  explicit Layer(const LayerKind& kind) : Module(kind.name), kind_(&kind) {}

  /// Checks the options and registers tensors and children. An option that holds a tensor or a module does so only
  /// until this returns, and is `None` in every later build: the slots alone own such things.
  virtual void build() {}
  /// The generated constructor's body.
  void construct();
  /// Starts a call: errors will name this layer, which must be fit to run.
  [[nodiscard]] ErrorSubject enter();

  virtual Options& fields() = 0;
  const Options& fields() const { return const_cast<Layer*>(this)->fields(); }
  /// An option by its Python name, for a base class that several layers share.
  const Value& option(std::string_view name) const { return fields()[name]; }
  int spatial_dims() const { return kind_->spatial_dims; }
  /// The slots that `build` registered, in order.
  const std::vector<std::string>& built_names() const { return built_names_; }
  /// True if `build` registered a slot of this name, which `reset` therefore replaces.
  bool is_built(std::string_view name) const;
  std::string describe(std::string_view pattern) const { return fields().describe(pattern); }
  /// `result`, written into `input` if the option `inplace` is set.
  Tensor maybe_in_place(const Tensor& input, Tensor result) const;

  /// Registers a parameter, or `None` if it is not `wanted`.
  void add_parameter(std::string name, const Dims& shape, ops::Distribution distribution, bool wanted = true);
  /// Throws unless the integer option is at least `least`, and gives it.
  int64_t option_at_least(std::string_view name, int64_t least) const;

  void options_changed(const Options& changed, const Options& previous) override;
  ModulePtr clone_class() const override;

 private:
  const LayerKind* kind_;
  std::vector<std::string> built_names_;
  /// The names and shapes that `build` made, and that it would make now; both empty until the options change.
  std::string built_shapes_;
  std::string wanted_shapes_;
};

/// Every layer, and every Options class, in the order that the TypeScript package knows them by.
std::span<const LayerKind* const> layer_kinds();
std::span<const OptionsKind* const> options_kinds();

/// PyTorch's default for weights and biases: uniform within ±1 / √fan_in.
ops::Distribution fan_in_uniform(int64_t fan_in);

}  // namespace torchlet::nn
