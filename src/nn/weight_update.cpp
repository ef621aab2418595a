#include "nn/weight_update.h"

#include "ops/copy.gen.h"

namespace torchlet::nn {
namespace {

// The view that `tensor` is, but of another storage.
Tensor same_view_of(Storage& storage, const Tensor& tensor) {
  return Tensor::over(Ref(&storage), tensor.dtype(), tensor.shape(), tensor.strides(), tensor.offset());
}

}  // namespace

void WeightUpdate::add(const Tensor& target, const Tensor& elements) {
  if (target.is_contiguous() && target.covers_storage()) return replace_storage(target, elements);

  Storage& storage = target.storage();
  const std::string key = io::name_of_address(&storage);
  if (!latest_.has(key)) {
    replace_storage(target, Tensor::from_bytes({storage.data(), storage.size()}, {storage.size()}, DType::kUInt8));
  }
  ops::copy_(same_view_of(changes_[latest_.find(key)].replacement.storage(), target), elements);
}

void WeightUpdate::add(const Tensor& target, const Ref<ops::QuantizedWeight>& weight) {
  const Tensor own = Tensor::deferred(target.shape(), DType::kFloat32, weight);
  if (target.covers_storage()) {
    weight->store_in(same_view_of(own.storage(), target));
    replace_storage(target, own);
  } else {
    weight->store_in(own);
    changes_.push_back({target, own, true});
  }
}

void WeightUpdate::replace_storage(const Tensor& target, const Tensor& replacement) {
  changes_.push_back({target, replacement, false});
  latest_.set(io::name_of_address(&target.storage()), changes_.size() - 1);
}

void WeightUpdate::commit() const noexcept {
  for (const auto& [target, replacement, moves] : changes_) {
    if (moves) {
      target.become(replacement);
    } else {
      target.storage().swap_contents(replacement.storage());
    }
  }
}

}  // namespace torchlet::nn
