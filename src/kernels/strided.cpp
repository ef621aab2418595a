#include "kernels/strided.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/block_copy.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

constexpr size_t kMaxArrays = kMaxInputs + 1;

// What one element is worth to `parallel_for`, for each array that has it.
constexpr size_t kCostPerArray = 4;

// A rectangle of positions, and where each array has it.
struct Patch {
  size_t rows;
  size_t columns;
  std::array<Block, kMaxArrays> blocks;
};

// The loops that walk some arrays together, innermost first. Array 0 is the output, and sets their order.
// The innermost and one other are cut into the columns and the rows of patches, which follow in that same order, so
// that neighbouring patches find in the cache what they share.
class LoopNest {
 public:
  LoopNest(const Dims& shape, std::span<const Array> inputs, const Array& output) : count_(inputs.size() + 1) {
    for (size_t index = 0; index < count_; ++index) arrays_[index] = index == 0 ? &output : &inputs[index - 1];
    add_loops_by_output_step(shape);
    merge_adjacent_loops();
    while (rank_ < 2) loops_[rank_++] = {.size = 1, .steps = {}};
    choose_rows();
    cut_into_patches();
  }

  /// True if some input runs across the columns.
  bool transposes() const { return transposes_; }
  size_t patch_count() const { return patch_count_; }
  uint64_t patch_cost() const { return uint64_t{patch_rows_} * patch_columns_ * count_ * kCostPerArray; }

  [[gnu::noinline]] void find_patch(size_t number, Patch& patch) const {
    patch.rows = patch_rows_;
    patch.columns = patch_columns_;
    for (size_t index = 0; index < count_; ++index) {
      const Array& array = *arrays_[index];
      patch.blocks[index] = {array.data, array.dtype, loops_[row_level_].steps[index], loops_[0].steps[index]};
    }

    for (int level = 0; number > 0; number /= loops_[level++].pieces) {
      const Level& loop = loops_[level];
      size_t first = number % loop.pieces;
      if (level == 0 || level == row_level_) {
        size_t& extent = level == 0 ? patch.columns : patch.rows;
        first *= extent;
        extent = std::min(extent, loop.size - first);
      }
      for (size_t index = 0; index < count_; ++index) {
        patch.blocks[index].data += static_cast<ptrdiff_t>(first * loop.steps[index]);
      }
    }
  }

 private:
  struct Level {
    size_t size;
    std::array<size_t, kMaxArrays> steps;  // In bytes.
    size_t pieces;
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

  void choose_rows() {
    // An input that is scattered along the columns is read best with its own dense loop as the rows.
    for (size_t index = 1; index < count_ && !transposes_; ++index) {
      const size_t size = element_size(arrays_[index]->dtype);
      for (int level = 1; level < rank_ && loops_[0].steps[index] > size; ++level) {
        if (loops_[level].steps[index] != size) continue;
        row_level_ = level;
        transposes_ = true;
      }
    }

    // But setting up a small patch costs more than its elements do.
    constexpr size_t kSmallPatch = 96;
    if (loops_[0].size * loops_[row_level_].size >= kSmallPatch) return;
    for (int level = 1; level < rank_; ++level) {
      if (loops_[level].size > loops_[row_level_].size) row_level_ = level;
    }
  }

  void cut_into_patches() {
    constexpr size_t kPatchElements = 16384;
    constexpr size_t kMostRows = 512;
    constexpr size_t kTransposedRows = 64;
    for (int level = 0; level < rank_; ++level) loops_[level].pieces = loops_[level].size;
    const size_t columns = patch_columns_ = std::exchange(loops_[0].pieces, 1);
    const size_t rows = patch_rows_ = std::exchange(loops_[row_level_].pieces, 1);
    if (rows > kMostRows || rows * columns > kPatchElements) {
      patch_columns_ = std::min(columns, kPatchElements / (transposes_ ? std::min(rows, kTransposedRows) : 1));
      patch_rows_ = std::min(rows, std::min(kMostRows, kPatchElements / patch_columns_));
      loops_[0].pieces = divide_up(columns, patch_columns_);
      loops_[row_level_].pieces = divide_up(rows, patch_rows_);
    }
    for (int level = 0; level < rank_; ++level) patch_count_ *= loops_[level].pieces;
  }

  size_t count_;
  std::array<const Array*, kMaxArrays> arrays_;
  int rank_ = 0;
  std::array<Level, kMaxDims> loops_;
  int row_level_ = 1;
  bool transposes_ = false;
  size_t patch_rows_ = 0;
  size_t patch_columns_ = 0;
  size_t patch_count_ = 1;
};

// Elements in one tile: with five arrays of floats, well within the first-level cache.
constexpr size_t kTileElements = 1024;

// Where an array's tile is gathered when the loop cannot use it in place.
struct Staging {
  alignas(simd::kVectorBytes) std::array<std::byte, (kTileElements * sizeof(int64_t)) + simd::kVectorBytes> bytes;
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

void map_patch(const Patch& patch, bool transposes, size_t inputs, const Elementwise& function,
               std::array<Staging, kMaxArrays>& staging) {
  // Short rows are gathered several to a tile; long ones go one at a time, and so mostly in place.
  constexpr size_t kLongRow = 64;
  const size_t least_rows = transposes ? std::min(patch.rows, kTileElements / kLongRow) : 1;
  const size_t tile_columns = std::min(patch.columns, kTileElements / least_rows);
  const size_t tile_rows = tile_columns < kLongRow || transposes ? kTileElements / tile_columns : 1;

  bool needs_no_staging = tile_rows == 1 && is_dense(patch.blocks[0], function.output_dtype, 1, patch.columns);
  for (size_t input = 0; input < inputs && needs_no_staging; ++input) {
    needs_no_staging = is_dense(patch.blocks[input + 1], function.dtype_of_input(input), 1, patch.columns);
  }
  if (needs_no_staging) {
    for (size_t row = 0; row < patch.rows; ++row) {
      std::array<const void*, kMaxInputs> pointers;
      for (size_t input = 0; input < inputs; ++input) pointers[input] = patch.blocks[input + 1].at(row, 0);
      function.loop(patch.columns, pointers.data(), patch.blocks[0].at(row, 0), function.parameters);
    }
    return;
  }

  for (size_t row = 0; row < patch.rows; row += tile_rows) {
    const size_t rows = std::min(tile_rows, patch.rows - row);
    for (size_t column = 0; column < patch.columns; column += tile_columns) {
      const size_t columns = std::min(tile_columns, patch.columns - column);
      const auto tile_of = [&](size_t index) {
        Block tile = patch.blocks[index];
        tile.data = tile.at(row, column);
        return tile;
      };

      std::array<const void*, kMaxInputs> pointers;
      for (size_t input = 0; input < inputs; ++input) {
        const Block tile = tile_of(input + 1);
        const DType dtype = function.dtype_of_input(input);
        pointers[input] = tile.data;
        if (is_dense(tile, dtype, rows, columns)) continue;

        Staging& stage = staging[input + 1];
        pointers[input] = stage.bytes.data();
        if (stage.source == tile.data && stage.rows >= rows && stage.columns == columns) continue;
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
}

}  // namespace

void map(const Dims& shape, std::span<const Array> inputs, const Array& output, const Elementwise& function) {
  if (shape.product() == 0) return;
  const LoopNest nest(shape, inputs, output);
  parallel_for(nest.patch_count(), function.may_throw ? 0 : nest.patch_cost(), [&](size_t begin, size_t end, size_t) {
    std::array<Staging, kMaxArrays> staging;
    for (Patch patch; begin < end; ++begin) {
      nest.find_patch(begin, patch);
      map_patch(patch, nest.transposes(), inputs.size(), function, staging);
    }
  });
}

void copy(const Dims& shape, const Array& source, const Array& destination) {
  if (shape.product() == 0) return;
  const LoopNest nest(shape, {&source, 1}, destination);
  parallel_for(nest.patch_count(), nest.patch_cost(), [&](size_t begin, size_t end, size_t) {
    for (Patch patch; begin < end; ++begin) {
      nest.find_patch(begin, patch);
      copy_block(patch.rows, patch.columns, patch.blocks[1], patch.blocks[0]);
    }
  });
}

}  // namespace torchlet::kernels
