// `Module`'s loading and saving.
#include "nn/loading.h"

#include "io/checkpoint.h"
#include "io/elements.h"
#include "nn/key_matching.h"
#include "nn/layer.h"

namespace torchlet::nn {
namespace {

using ops::QuantizedWeight;

Value to_dict(const Named<Tensor>& tensors) {
  Entries entries;
  for (const auto& [key, tensor] : tensors) entries.emplace_back(key, tensor);
  return Value(std::move(entries));
}

// Of tied tensors only the last is loaded, since in PyTorch it overwrites the others. The result is in reverse order.
Vector<Assignment> without_overwritten(const Vector<Assignment>& assignments) {
  Vector<Assignment> kept;
  io::NameIndex replaced;
  for (size_t at = assignments.size(); at-- > 0;) {
    const Assignment& assignment = assignments[at];
    const std::string storage = io::name_of_address(&assignment.target.storage());
    if (replaced.has(storage)) continue;
    if (assignment.target.covers_storage()) replaced.set(storage, 0);
    kept.push_back({assignment.target, assignment.owner, assignment.source});
  }
  return kept;
}

bool is_saved_as_int8(const Assignment& assignment, const SavedWeights& saved) {
  return saved[assignment.source].recipe == SavedWeight::Recipe::kQuantized &&
         assignment.target.dtype() == DType::kFloat32;
}

void check_quantized(const Module& module) {
  for (const auto& [path, owner] : module.named_modules()) {
    for (const Slot& slot : owner->slots()) {
      if (slot.tensor.defined() && QuantizedWeight::of(slot.tensor) != nullptr) return;
    }
  }
  fail(
      "the checkpoint has int8 weights and {} has none, so nothing was loaded: quantize it first, with "
      "torch.quantize_dynamic(model)",
      module.name());
}

Tensor read_elements(const Assignment& assignment, const SavedWeights& saved) {
  const Tensor& target = assignment.target;
  for (int dim = 0; dim < target.dim() && !target.is_contiguous(); ++dim) {
    TORCHLET_CHECK(target.stride(dim) != 0 || target.size(dim) <= 1,
                   "'{}' cannot be written, since it is an expanded view in the model", saved[assignment.source].key);
  }
  // By the layer's kind, since a subclass has a name of its own.
  const auto* layer = assignment.owner->as<Layer>();
  const bool is_transposed = layer != nullptr && std::string_view(layer->kind().name).starts_with("ConvTranspose");
  return saved.read(assignment.source, target.dtype(), is_transposed)
      .restrided(target.shape(), contiguous_strides(target.shape()), 0);
}

// A quantized checkpoint decides which weights are int8. Of a float one, those are rounded that are int8 now.
void read_into(WeightUpdate& update, const Assignment& assignment, const SavedWeights& saved,
               bool is_checkpoint_quantized) {
  const Tensor& target = assignment.target;
  const SavedWeight& source = saved[assignment.source];
  if (is_saved_as_int8(assignment, saved)) {
    update.add(target, QuantizedWeight::from_parts(io::read_copy(saved.part(source, 0), DType::kInt8),
                                                   io::read_copy(saved.part(source, 1), DType::kFloat32), source.key));
    return;
  }

  const std::optional<int> channel_dim = QuantizedWeight::channel_dim_of(target);
  TORCHLET_CHECK(!channel_dim || source.value.to_tensor().dtype() != DType::kInt8,
                 "'{}' is int8, but the checkpoint has no '{}{}' that fits it", source.key, source.key, kScaleEnding);
  const Tensor elements = read_elements(assignment, saved);
  if (channel_dim && !is_checkpoint_quantized) {
    update.add(target, QuantizedWeight::from_floats(elements, *channel_dim, source.key));
  } else {
    update.add(target, elements);
  }
}

}  // namespace

IncompatibleKeys prepare_load(const Module& module, const Value& state_dict, const LoadOptions& options,
                              WeightUpdate& update) {
  const ErrorSubject subject(ErrorSubject::current() != nullptr ? ErrorSubject::current() : "load_state_dict");
  if (!state_dict.is_dict() && !state_dict.is_list()) {
    fail<ErrorKind::kType>("a module loads a dict of tensors, but the checkpoint is {}", state_dict.describe());
  }
  const SavedWeights saved(state_dict);
  Matching matching = match_keys(module, saved, options);
  const Vector<Assignment> assignments = without_overwritten(matching.assignments);

  int64_t bytes = 0;
  bool is_checkpoint_quantized = false;
  for (const Assignment& assignment : assignments) {
    const Tensor& target = assignment.target;
    bytes += QuantizedWeight::of(target) != nullptr ? target.numel() : target.nbytes();
    is_checkpoint_quantized |= is_saved_as_int8(assignment, saved);
  }
  if (is_checkpoint_quantized) check_quantized(module);
  io::expect_to_read(bytes);
  for (size_t at = assignments.size(); at-- > 0;) read_into(update, assignments[at], saved, is_checkpoint_quantized);
  return std::move(matching.incompatible);
}

IncompatibleKeys Module::load_state_dict(const Value& state_dict, const LoadOptions& options) {
  WeightUpdate update;
  IncompatibleKeys keys = prepare_load(*this, state_dict, options, update);
  update.commit();
  return keys;
}

IncompatibleKeys Module::load_state_dict(const Named<Tensor>& state_dict, const LoadOptions& options) {
  return load_state_dict(to_dict(state_dict), options);
}

IncompatibleKeys Module::load(std::span<const std::byte> bytes, const LoadOptions& options) {
  const ErrorSubject subject("load");
  return load_state_dict(io::open_checkpoint(bytes), options);
}

IncompatibleKeys Module::load(const std::string& path, const LoadOptions& options) {
  const ErrorSubject subject("load");
  return load_state_dict(io::open_checkpoint(path), options);
}

std::vector<std::byte> Module::save() const { return torchlet::save(to_dict(state_dict())); }

}  // namespace torchlet::nn
