#include "nn/key_matching.h"

#include <algorithm>
#include <array>

#include "nn/listing.h"

namespace torchlet::nn {
namespace {

constexpr size_t kAbsent = io::NameIndex::kAbsent;

// What DataParallel, torch.compile, activation checkpointing and FSDP put in front of a module's keys.
constexpr auto kWrappers =
    std::to_array<std::string_view>({"module.", "_orig_mod.", "_checkpoint_wrapped_module.", "_fsdp_wrapped_module."});

struct Target {
  enum class Need : uint8_t {
    kRequired,
    kOptional,  // Files from before PyTorch 0.4.1 lack it.
    kIgnored,   // A buffer that is not persistent, which TorchScript saves all the same.
  };

  std::string key;
  Tensor tensor;
  const Module* owner;
  Need need;
};

// How well the keys under one prefix suit the module's required ones.
struct Candidate {
  std::string_view prefix;
  size_t fitting = 0;
  size_t named = 0;
  /// The targets that have been counted, so that two spellings of one count once.
  io::NameIndex counted;

  auto score() const { return std::pair(fitting, named); }
  /// To supply at most half as many keys as the best is a coincidence.
  bool rivals(const Candidate& best) const { return 2 * named > best.named; }
};

// PyTorch 0.3 saved a scalar with one dimension.
bool fits(const Value& saved, const Tensor& target) {
  if (!saved.is_tensor()) return false;
  const Tensor tensor = saved.to_tensor();
  return tensor.shape() == target.shape() || (target.dim() == 0 && tensor.shape() == Dims{1});
}

std::string describe_saved(const Value& saved) {
  return saved.is_tensor() ? format("{}", saved.to_tensor().shape()) : format("({})", saved.describe());
}

class Matcher {
 public:
  Matcher(const Module& module, const SavedWeights& saved) : module_(module), saved_(saved) {
    for (const auto& [path, owner] : module.named_modules({}, true, false)) {
      paths_.set(path + '.', 0);
      for (const bool buffers : {false, true}) {
        for (const Slot& slot : owner->slots()) {
          if (slot.tensor.defined() && slot.is_buffer() == buffers) add_target(path, *owner, slot);
        }
      }
    }
  }

  Matching match(const LoadOptions& options) {
    const std::string prefix = options.prefix ? complete(*options.prefix) : std::string(choose_prefix(options.strict));
    const Vector<size_t> sources = find_sources(prefix);

    Matching matching;
    Listing missing;
    Listing misshapen;
    for (size_t at = 0; at < targets_.size(); ++at) {
      const auto& [key, tensor, owner, need] = targets_[at];
      if (need == Target::Need::kIgnored || (sources[at] == kAbsent && need == Target::Need::kOptional)) continue;
      if (sources[at] == kAbsent) {
        matching.incompatible.missing_keys.push_back(key);
        missing.add(format("'{}' {}", key, tensor.shape()));
      } else if (const Value& value = saved_[sources[at]].value; fits(value, tensor)) {
        matching.assignments.push_back({tensor, owner, sources[at]});
      } else {
        misshapen.add(
            format("'{}' is {} in the checkpoint and {} in the model", key, describe_saved(value), tensor.shape()));
      }
    }
    const Listing unexpected = find_unexpected(prefix, sources, matching.incompatible.unexpected_keys);

    const bool has_none = required_ > 0 && missing.count() == required_;
    if (misshapen.count() == 0 && !has_none && (!options.strict || missing.count() + unexpected.count() == 0)) {
      return matching;
    }
    fail("the checkpoint{} {} {}, so nothing was loaded:{}{}{}{}",
         prefix.empty() ? "" : format(" under the prefix '{}'", prefix),
         has_none ? "has none of the keys of" : "does not fit", module_.name(), missing.line("missing keys"),
         unexpected.line("unexpected keys"), misshapen.line("wrong shapes"),
         advice(prefix, misshapen.count() == 0 && !has_none));
  }

 private:
  void add_target(std::string_view path, const Module& owner, const Slot& slot) {
    Target::Need need = slot.name == "num_batches_tracked" ? Target::Need::kOptional : Target::Need::kRequired;
    if (slot.kind == Slot::Kind::kTransientBuffer) need = Target::Need::kIgnored;
    if (need == Target::Need::kRequired) ++required_;
    targets_.push_back({join_path(path, slot.name), slot.tensor, &owner, need});
    positions_.set(targets_.back().key, targets_.size() - 1);
  }

  // The target that a key names, passing over wrappers inside the name that the module does not have.
  size_t resolve(std::string_view key) const {
    std::string path;
    for (size_t dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.')) {
      const std::string_view word = key.substr(0, dot + 1);
      key.remove_prefix(word.size());
      path += word;
      if (paths_.has(path)) continue;
      if (path.size() == word.size() || std::ranges::find(kWrappers, word) == kWrappers.end()) return kAbsent;
      path.resize(path.size() - word.size());
    }
    path += key;
    return positions_.find(path);
  }

  // The target of a saved weight, whose key has a prefix of `start` characters. A module that has `w`, `w_v` and `w_g`
  // means three tensors, so it is given nothing that was derived from a tensor of its own.
  size_t target_of(const SavedWeight& weight, size_t start) const {
    const auto find = [&](std::string_view key) { return resolve(key.substr(std::min(start, key.size()))); };
    for (const size_t part : weight.parts) {
      if (saved_[part].key != weight.key && find(saved_[part].key) != kAbsent) return kAbsent;
    }
    return find(weight.key);
  }

  // Tries every key from each of its dots on, which finds all the prefixes that supply anything.
  Vector<Candidate> find_candidates() const {
    Vector<Candidate> candidates;
    io::NameIndex known;
    for (size_t at = 0; at < saved_.size(); ++at) {
      const std::string_view key = saved_[at].key;
      for (size_t start = 0, dot = 0; dot != std::string_view::npos; dot = key.find('.', start), start = dot + 1) {
        const size_t position = target_of(saved_[at], start);
        if (position == kAbsent || targets_[position].need != Target::Need::kRequired) continue;

        const std::string_view prefix = key.substr(0, start);
        if (!known.has(prefix)) {
          known.set(prefix, candidates.size());
          candidates.push_back({prefix});
        }
        count(candidates[known.find(prefix)], targets_[position], saved_[at].value);
      }
    }
    return candidates;
  }

  static void count(Candidate& candidate, const Target& target, const Value& value) {
    const size_t fitted = candidate.counted.find(target.key);
    if (fitted == kAbsent) ++candidate.named;
    if (fitted == 1) return;
    const size_t fitting = fits(value, target.tensor) ? 1 : 0;
    candidate.fitting += fitting;
    candidate.counted.set(target.key, fitting);
  }

  static const Candidate* best_of(const Vector<Candidate>& candidates) {
    const Candidate* best = nullptr;
    for (const Candidate& candidate : candidates) {
      if (best == nullptr || candidate.score() > best->score()) best = &candidate;
    }
    return best;
  }

  std::string_view choose_prefix(bool strict) const {
    const Vector<Candidate> candidates = find_candidates();
    const Candidate* best = best_of(candidates);
    if (best == nullptr) return {};

    Listing equals;
    for (const Candidate& candidate : candidates) {
      // PyTorch would load these keys as they stand, and list the better ones as unexpected.
      if (!strict && candidate.prefix.empty() && candidate.fitting == candidate.named && candidate.rivals(*best))
        return {};
      if (candidate.score() == best->score()) equals.add(format("'{}'", candidate.prefix));
    }
    const bool would_load = best->fitting == (strict ? required_ : best->named);
    TORCHLET_CHECK(
        equals.count() == 1 || !would_load,
        "several parts of the checkpoint fit {} equally well, so nothing was loaded. Choose one as the prefix: {}",
        module_.name(), equals.text());
    return best->prefix;
  }

  // A prefix may leave out its last dot.
  std::string complete(const std::string& prefix) const {
    std::string dotted = prefix + '.';
    for (size_t at = 0; at < saved_.size(); ++at) {
      if (saved_[at].key.starts_with(dotted)) return dotted;
    }
    return prefix;
  }

  // For each target, its position among the saved weights.
  Vector<size_t> find_sources(std::string_view prefix) const {
    Vector<size_t> sources(targets_.size(), kAbsent);
    for (size_t at = 0; at < saved_.size(); ++at) {
      if (!saved_[at].key.starts_with(prefix)) continue;
      const std::string_view key = std::string_view(saved_[at].key).substr(prefix.size());
      const size_t position = target_of(saved_[at], prefix.size());
      if (position == kAbsent) continue;
      // An exact name beats one with a wrapper in it, and a folded weight, which comes later, beats a stale copy.
      const size_t earlier = sources[position];
      if (earlier == kAbsent || key == targets_[position].key || saved_[earlier].key == saved_[at].key)
        sources[position] = at;
    }
    return sources;
  }

  Listing find_unexpected(std::string_view prefix, const Vector<size_t>& sources,
                          std::vector<std::string>& keys) const {
    io::NameIndex used;
    for (const size_t source : sources) {
      if (source == kAbsent) continue;
      used.set(saved_[source].key, 0);
      for (const size_t part : saved_[source].parts) used.set(saved_[part].key, 0);
    }

    Listing unexpected;
    for (size_t at = 0; at < saved_.size(); ++at) {
      const SavedWeight& weight = saved_[at];
      if (!weight.parts.empty() || !weight.key.starts_with(prefix) || used.has(weight.key)) continue;
      const std::string key = weight.key.substr(prefix.size());
      keys.push_back(key);
      unexpected.add(format("'{}' {}", key, describe_saved(weight.value)));
    }
    return unexpected;
  }

  std::string advice(std::string_view prefix, bool can_load_leniently) const {
    const Vector<Candidate> candidates = find_candidates();
    const Candidate* best = best_of(candidates);
    Listing others;
    for (const Candidate& candidate : candidates) {
      if (candidate.prefix == prefix || !candidate.rivals(*best)) continue;
      others.add(
          format("'{}' has {} of the {} keys at the right shape", candidate.prefix, candidate.fitting, required_));
    }

    std::string text = others.line("other prefixes");
    if (best == nullptr && !prefix.empty()) {
      Listing keys;
      for (size_t at = 0; at < saved_.size(); ++at) keys.add(format("'{}'", saved_[at].key));
      text += keys.line("all the checkpoint's keys");
    }
    return can_load_leniently ? text + "\n  With strict set to false, the keys that match are loaded." : text;
  }

  const Module& module_;
  const SavedWeights& saved_;
  Vector<Target> targets_;
  size_t required_ = 0;
  /// The targets' keys, and the modules' paths with a dot after each.
  io::NameIndex positions_;
  io::NameIndex paths_;
};

}  // namespace

Matching match_keys(const Module& module, const SavedWeights& saved, const LoadOptions& options) {
  return Matcher(module, saved).match(options);
}

}  // namespace torchlet::nn
