#include "kernels/gather.h"

#include <cstring>

namespace torchlet::kernels {

void move_blocks(Direction direction, const Dims& shape, const Array& indexed, std::span<const int32_t> offsets,
                 const Array& listed, int64_t listed_stride) {
  const size_t size = element_size(indexed.dtype);
  const size_t bytes = static_cast<size_t>(shape.product()) * size;
  if (bytes == 0) return;
  const bool is_dense = is_contiguous(shape, indexed.strides) && is_contiguous(shape, listed.strides);

  Array at_offset = indexed;
  Array in_list = listed;
  const Array& source = direction == Direction::kGather ? at_offset : in_list;
  const Array& destination = direction == Direction::kGather ? in_list : at_offset;
  for (const int32_t offset : offsets) {
    at_offset.data = indexed.data + (offset * size);
    if (bytes == sizeof(float) && is_dense) {
      std::memcpy(destination.data, source.data, sizeof(float));
    } else if (is_dense) {
      std::memcpy(destination.data, source.data, bytes);
    } else {
      copy(shape, source, destination);
    }
    in_list.data += listed_stride * size;
  }
}

}  // namespace torchlet::kernels
