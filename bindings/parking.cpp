// Moves tensors out to JavaScript's memory and back. `web/parking.ts` decides when.
#include <emscripten/bind.h>

#include <array>

#include "bindings/wire.h"

namespace torchlet::bindings {
namespace {

// A small storage with one tensor travels inside that tensor's parcel.
constexpr size_t kLargestEnclosed = 4096;
constexpr uint32_t kNotEnclosed = UINT32_MAX;

// All that is needed to make a tensor again. The shape, the strides and any enclosed bytes follow it.
struct Parcel {
  uint32_t enclosed_bytes;
  DType dtype;
  uint8_t rank;
  int64_t offset;

  int64_t* shape() { return reinterpret_cast<int64_t*>(this + 1); }
  int64_t* strides() { return shape() + rank; }
  std::byte* enclosed() { return reinterpret_cast<std::byte*>(strides() + rank); }
};

Storage* storage_at(uintptr_t address) { return reinterpret_cast<Storage*>(address); }

// Points the exchange at the tensor's parcel, with `detail` its storage unless that is enclosed.
// Gives 0, and does nothing, if C++ has the tensor too.
TORCHLET_DIRECT_EXPORT int32_t make_parcel(int32_t handle) {
  alignas(Parcel) static std::array<std::byte, sizeof(Parcel) + (2 * kMaxDims * sizeof(int64_t)) + kLargestEnclosed>
      bytes;
  return guarded([=] {
    const Tensor& tensor = tensor_at(handle);
    if (tensor.use_count() > 1) return 0;

    Storage& storage = tensor.storage();
    const bool encloses = storage.references() == 1 && storage.size() <= kLargestEnclosed;
    auto* parcel = new (bytes.data()) Parcel{encloses ? storage.size() : kNotEnclosed, tensor.dtype(),
                                             static_cast<uint8_t>(tensor.dim()), tensor.offset()};
    for (int dim = 0; dim < tensor.dim(); ++dim) {
      parcel->shape()[dim] = tensor.shape()[dim];
      parcel->strides()[dim] = tensor.strides()[dim];
    }
    if (encloses) std::memcpy(parcel->enclosed(), storage.data(), storage.size());

    exchange.address = parcel;
    exchange.length = (parcel->enclosed() - bytes.data() + (encloses ? storage.size() : 0) + 7) / 8 * 8;
    exchange.detail = encloses ? 0 : static_cast<int32_t>(reinterpret_cast<uintptr_t>(&storage));
    return 1;
  });
}

// Gives a handle for the parcel at a word of the request.
int32_t open_parcel(uint32_t start, uintptr_t storage_address) {
  return guarded([=] {
    auto* parcel = reinterpret_cast<Parcel*>(exchange.request + start);
    Ref<Storage> storage(storage_at(storage_address));
    if (parcel->enclosed_bytes != kNotEnclosed) {
      storage = make_ref<Storage>(parcel->enclosed_bytes);
      std::memcpy(storage->mutable_data(), parcel->enclosed(), parcel->enclosed_bytes);
    }
    return export_tensor(Tensor::over(std::move(storage), parcel->dtype, Dims(std::span(parcel->shape(), parcel->rank)),
                                      Dims(std::span(parcel->strides(), parcel->rank)), parcel->offset),
                         Identity::kFresh);
  });
}

void retain_storage(uintptr_t address) { Shared::retain(storage_at(address)); }

void release_storage(uintptr_t address) { Shared::release(storage_at(address)); }

// Points the exchange at the storage's bytes and gives 1, if only JavaScript refers to it.
int32_t expose_if_unshared(uintptr_t address) {
  return guarded([=] {
    Storage& storage = *storage_at(address);
    if (storage.references() > 1) return 0;
    exchange.address = storage.data();
    exchange.length = storage.size();
    return 1;
  });
}

// Points the exchange at a new, retained storage's bytes, with `detail` the storage.
int32_t allocate_storage(uint32_t size) {
  return guarded([=] {
    auto* storage = new Storage(size);
    Shared::retain(storage);
    exchange.address = storage->mutable_data();
    exchange.detail = static_cast<int32_t>(reinterpret_cast<uintptr_t>(storage));
    return 1;
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(parking) {
  emscripten::function("open_parcel", open_parcel);
  emscripten::function("retain_storage", retain_storage);
  emscripten::function("release_storage", release_storage);
  emscripten::function("expose_if_unshared", expose_if_unshared);
  emscripten::function("allocate_storage", allocate_storage);
}

}  // namespace torchlet::bindings
