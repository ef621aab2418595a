#include "nn/layer.h"

#include <algorithm>
#include <cmath>

#include "nn/saved_weights.h"
#include "ops/copy.gen.h"
#include "ops/profiler.h"

namespace torchlet::nn {
namespace {

std::string describe_shapes(const Module& module) {
  std::string text = "shapes";
  for (const auto& [name, tensor] : module.state_dict()) {
    if (!name.ends_with(kScaleEnding)) text += format(" {}{}", name, tensor.shape());
  }
  return text;
}

// Building a layer checks its options and costs little, since its weights are drawn only when read.
std::string shapes_built_from(const LayerKind& kind, const Options& options) {
  const ops::GeneratorCheckpoint unchanged;
  return describe_shapes(*Layer::create(kind, options));
}

// A child that came as an option cannot be built again, so it counts as the user's, which `reset` keeps.
bool holds(const Options& options, const ModulePtr& module) {
  for (size_t index = 0; index < options.kind().field_count; ++index) {
    if (options.at(index).kind() == Value::Kind::kModule && to_module(options.at(index)) == module) return true;
  }
  return false;
}

}  // namespace

ModulePtr Layer::create(const LayerKind& kind, const Options& options) { return ModulePtr(kind.create(options)); }

void Layer::construct() {
  const ErrorSubject subject(kind_->name);
  if (const Value* dtype = fields().find("dtype"); dtype != nullptr && !dtype->is_none()) to(dtype->to_dtype());
  build();
  for (const Slot& slot : slots_) {
    if (!slot.module || !holds(fields(), slot.module)) built_names_.push_back(slot.name);
  }
  fields().release_objects();
}

void Layer::reset() {
  check_usable();
  const auto fresh = std::static_pointer_cast<Layer>(create(*kind_, fields()));
  fresh->train(is_training());

  // What the user added stays.
  for (const Slot& slot : slots_) {
    if (!is_built(slot.name)) fresh->slots_.set(slot);
  }
  slots_ = std::move(fresh->slots_);
  built_names_ = std::move(fresh->built_names_);
  built_shapes_ = wanted_shapes_ = {};
}

void Layer::reset_parameters() {
  const ErrorSubject subject = enter();
  const ModulePtr fresh = create(*kind_, fields());
  for (const bool is_rehearsal : {true, false}) {
    for (const Slot& drawn : fresh->slots()) {
      if (!drawn.tensor.defined() || !tensor(drawn.name).defined()) continue;
      check_shape(tensor(drawn.name), drawn.tensor.shape(), drawn.name.c_str());
      if (!is_rehearsal) ops::assign(tensor(drawn.name), drawn.tensor);
    }
  }
}

bool Layer::is_built(std::string_view name) const {
  return std::ranges::find(built_names_, name) != built_names_.end();
}

Options& Layer::options_named(std::string_view accessor) {
  TORCHLET_CHECK(accessor == "options", "{} has no {}()", name(), accessor);
  fields().watch(this);
  return fields();
}

void Layer::options_changed(const Options& changed, const Options& previous) {
  for (const auto& [name, value] : changed.entries()) {
    TORCHLET_CHECK(!value.is_tensor() && value.kind() != Value::Kind::kModule,
                   "'{}' is taken only by the constructor; assign to the parameter or child instead", name);
  }
  wanted_shapes_ = shapes_built_from(*kind_, changed);
  if (built_shapes_.empty()) built_shapes_ = shapes_built_from(*kind_, previous);
}

ErrorSubject Layer::enter() {
  check_usable();
  // Whoever changed the options may have put in weights of the new shapes, which is as good as `reset`.
  if (wanted_shapes_ != built_shapes_) [[unlikely]] {
    const ErrorSubject subject(name().c_str());
    TORCHLET_CHECK(describe_shapes(*this) == wanted_shapes_,
                   "the options have changed the parameters' shapes; call reset() to rebuild them");
    built_shapes_ = wanted_shapes_;
  }
  return ErrorSubject(name().c_str());
}

Value Layer::invoke(size_t method, ValueList arguments) {
  const ErrorSubject subject = enter();
  const Profiler::Timer timer(kind_->name);
  return torchlet::call(kind_->methods[method], arguments, this);
}

std::string Layer::extra_repr() const {
  std::string pattern;
  for (const Argument& field : kind_->options->signature()) {
    const std::string_view name = field.name;
    if (name != "device" && name != "dtype") append_item(pattern, format(name == "inplace" ? "?{}" : "={}", name), " ");
  }
  return describe(pattern);
}

Tensor Layer::maybe_in_place(const Tensor& input, Tensor result) const {
  return option("inplace").to_bool() ? ops::assign(input, std::move(result)) : std::move(result);
}

void Layer::add_parameter(std::string name, const Dims& shape, ops::Distribution distribution, bool wanted) {
  register_parameter(std::move(name), wanted ? ops::draw_lazily(shape, distribution) : Tensor());
}

int64_t Layer::option_at_least(std::string_view name, int64_t least) const {
  const int64_t value = option(name).to_int();
  TORCHLET_CHECK(value >= least && value <= INT32_MAX, "{} must be from {} to {}, got {}", name, least, INT32_MAX,
                 value);
  return value;
}

ModulePtr Layer::clone_class() const {
  const auto copy = std::static_pointer_cast<Layer>(create(*kind_, fields()));
  copy->built_names_ = built_names_;
  copy->built_shapes_ = built_shapes_;
  copy->wanted_shapes_ = wanted_shapes_;
  return copy;
}

ops::Distribution fan_in_uniform(int64_t fan_in) {
  const double bound = fan_in > 0 ? 1 / std::sqrt(static_cast<double>(fan_in)) : 0;
  return ops::Distribution::uniform(-bound, bound);
}

}  // namespace torchlet::nn
