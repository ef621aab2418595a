#include "kernels/strided.h"

#include <algorithm>
#include <array>

#include "kernels/block_copy.h"

namespace torchlet::kernels {
namespace {

constexpr size_t kMaxArrays = kMaxInputs + 1;

// The loops that walk some arrays together, innermost first. Array 0 is the output, and sets their order.
// There are always two at least: the columns and the rows of a plane.
class LoopNest {
 public:
  LoopNest(const Dims& shape, std::span<const Array> inputs, const Array& output) : count_(inputs.size() + 1) {
    for (size_t index = 0; index < count_; ++index) arrays_[index] = index == 0 ? &output : &inputs[index - 1];
    add_loops_by_output_step(shape);
    merge_adjacent_loops();
    while (rank_ < 2) loops_[rank_++] = {.size = 1, .steps = {}};
    choose_rows();
  }

  size_t columns() const { return loops_[0].size; }
  size_t rows() const { return loops_[1].size; }
  /// True if some input runs down the rows.
  bool transposes() const { return transposes_; }

  // Calls `visit` with each array's block, for every plane.
  template <class Visit>
  void for_each_plane(Visit visit) const {
    std::array<Block, kMaxArrays> blocks;
    for (size_t index = 0; index < count_; ++index) {
      blocks[index] = {arrays_[index]->data, arrays_[index]->dtype, loops_[1].steps[index], loops_[0].steps[index]};
    }

    std::array<size_t, kMaxDims> position{};
    for (;;) {
      visit(blocks);
      int level = 2;
      for (; level < rank_; ++level) {
        const Level& loop = loops_[level];
        const bool wraps = ++position[level] == loop.size;
        for (size_t index = 0; index < count_; ++index) {
          blocks[index].data += static_cast<ptrdiff_t>(loop.steps[index] * (wraps ? 1 - loop.size : 1));
        }
        if (!wraps) break;
        position[level] = 0;
      }
      if (level >= rank_) return;
    }
  }

 private:
  struct Level {
    size_t size;
    std::array<size_t, kMaxArrays> steps;  // In bytes.
  };

  void add_loops_by_output_step(const Dims& shape) {
    for (int dim = shape.size() - 1; dim >= 0; --dim) {
      if (shape[dim] == 1) continue;
      int level = rank_++;
      loops_[level].size = static_cast<size_t>(shape[dim]);
      for (size_t index = 0; index < count_; ++index) {
        const Array& array = *arrays_[index];
        loops_[level].steps[index] = static_cast<size_t>(array.strides[dim]) * element_size(array.dtype);
      }
      for (; level > 0 && loops_[level].steps[0] < loops_[level - 1].steps[0]; --level) {
        std::swap(loops_[level], loops_[level - 1]);
      }
    }
  }

  void merge_adjacent_loops() {
    int last = 0;
    for (int level = 1; level < rank_; ++level) {
      bool continues = true;
      for (size_t index = 0; index < count_; ++index) {
        continues &= loops_[level].steps[index] == loops_[last].steps[index] * loops_[last].size;
      }
      if (continues) {
        loops_[last].size *= loops_[level].size;
      } else {
        loops_[++last] = loops_[level];
      }
    }
    rank_ = std::min(rank_, last + 1);
  }

  // An input that is scattered along the columns is read best with its own dense loop as the rows.
  void choose_rows() {
    for (size_t index = 1; index < count_; ++index) {
      const size_t size = element_size(arrays_[index]->dtype);
      if (loops_[0].steps[index] <= size) continue;
      for (int level = 1; level < rank_; ++level) {
        if (loops_[level].steps[index] != size) continue;
        std::swap(loops_[1], loops_[level]);
        transposes_ = true;
        return;
      }
    }
  }

  size_t count_;
  std::array<const Array*, kMaxArrays> arrays_;
  int rank_ = 0;
  std::array<Level, kMaxDims> loops_;
  bool transposes_ = false;
};

// Elements in one tile: with five arrays of floats, well within the first-level cache.
constexpr size_t kTileElements = 1024;

// Where an array's tile is gathered when the loop cannot use it in place.
struct Staging {
  alignas(16) std::array<std::byte, (kTileElements * sizeof(int64_t)) + 16> bytes;
  // What it holds, so that a broadcast input is gathered only once.
  const std::byte* source = nullptr;
  size_t rows = 0;
  size_t columns = 0;
};

bool is_dense(const Block& block, DType dtype, size_t rows, size_t columns) {
  const size_t size = element_size(dtype);
  return block.dtype == dtype && (columns == 1 || block.column_step == size) &&
         (rows == 1 || block.row_step == columns * size);
}

Block dense_block(Staging& staging, DType dtype, size_t columns) {
  const size_t size = element_size(dtype);
  return {staging.bytes.data(), dtype, columns * size, size};
}

}  // namespace

void map(const Dims& shape, std::span<const Array> inputs, const Array& output, const Elementwise& function) {
  if (shape.product() == 0) return;
  const LoopNest nest(shape, inputs, output);

  // Short rows are gathered several to a tile; long ones go one at a time, and so mostly in place.
  constexpr size_t kLongRow = 64;
  const size_t tile_columns = std::min(nest.columns(), nest.transposes() ? kLongRow : kTileElements);
  const size_t tile_rows = tile_columns < kLongRow || nest.transposes() ? kTileElements / tile_columns : 1;
  std::array<Staging, kMaxArrays> staging;

  nest.for_each_plane([&](const std::array<Block, kMaxArrays>& planes) {
    for (size_t row = 0; row < nest.rows(); row += tile_rows) {
      const size_t rows = std::min(tile_rows, nest.rows() - row);
      for (size_t column = 0; column < nest.columns(); column += tile_columns) {
        const size_t columns = std::min(tile_columns, nest.columns() - column);
        const auto tile_of = [&](size_t index) {
          Block tile = planes[index];
          tile.data += (row * tile.row_step) + (column * tile.column_step);
          return tile;
        };

        std::array<const void*, kMaxInputs> pointers;
        for (size_t input = 0; input < inputs.size(); ++input) {
          const Block tile = tile_of(input + 1);
          const DType dtype = function.dtype_of_input(input);
          pointers[input] = tile.data;
          if (is_dense(tile, dtype, rows, columns)) continue;

          Staging& stage = staging[input + 1];
          pointers[input] = stage.bytes.data();
          if (stage.source == tile.data && stage.rows == rows && stage.columns == columns) continue;
          copy_block(rows, columns, tile, dense_block(stage, dtype, columns));
          stage.source = tile.data;
          stage.rows = rows;
          stage.columns = columns;
        }

        const Block tile = tile_of(0);
        const bool in_place = is_dense(tile, function.output_dtype, rows, columns);
        function.loop(rows * columns, pointers.data(), in_place ? tile.data : staging[0].bytes.data(),
                      function.parameters);
        if (!in_place) copy_block(rows, columns, dense_block(staging[0], function.output_dtype, columns), tile);
      }
    }
  });
}

void copy(const Dims& shape, const Array& source, const Array& destination) {
  if (shape.product() == 0) return;
  const LoopNest nest(shape, {&source, 1}, destination);
  nest.for_each_plane([&](const std::array<Block, kMaxArrays>& planes) {
    copy_block(nest.rows(), nest.columns(), planes[1], planes[0]);
  });
}

}  // namespace torchlet::kernels
