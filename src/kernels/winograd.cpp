// Tiles go in blocks. A block's input is transformed once; then each panel of eight output channels takes 16 input
// channels at a time, transforms their filters, and adds one product for each of the 36 points. Transformed filters are
// four times the size of packed ones, so making them afresh in cache is nearly as fast as reading them from memory.
#include "kernels/winograd.h"

#include <algorithm>

#include "kernels/convolution_tile.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"
#include "kernels/winograd_repair.h"
#include "kernels/winograd_results.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kCacheLineFloats;
using simd::kLanes;
using simd::load;
using winograd::kPoints;
using winograd::kTaps;
using winograd::kTilePoints;
using winograd::kTileProductFloats;
using winograd::Points;
using winograd::Tile;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
// The input channels that are summed in registers. Short sums keep the rounding error near that of a direct one.
constexpr size_t kChunk = 16;
// A cache line lies between the points' arrays, which would otherwise compete for a few of the cache's sets.
constexpr size_t kFilterPointFloats = (kChunk * kPanelColumns) + kCacheLineFloats;
constexpr size_t kFilterFloats = kTilePoints * kFilterPointFloats;
constexpr size_t kMostBlockTiles = 56;
constexpr size_t kPeakFloats = round_up(kMostBlockTiles, kCacheLineFloats);

// Few enough for the transformed input to stay in the second-level cache, but enough to pay for the filters' transform.
size_t most_block_tiles(size_t channels) {
  constexpr size_t kBlockChannels = 4096;
  constexpr size_t kLeast = 16;
  return std::clamp(kBlockChannels / channels / kTilePixels * kTilePixels, kLeast, kMostBlockTiles);
}

// Some tiles, for one group of channels.
struct Block {
  std::span<const Tile> tiles;
  size_t group;
  // One for each tile, and [chunk, point, tile, kChunk].
  float* peaks;
  float* inputs;
};

// Transforms four channels' filters, whose taps are `tap_floats` apart, into their place at each point.
TORCHLET_INLINE void transform_filters(const float* weights, size_t tap_floats, float* filters) {
  const winograd::FilterTransform transform;
  std::array<Points, kTaps> columns;
#pragma unroll
  for (size_t x = 0; x < kTaps; ++x) {
    const auto tap = [&](size_t y) { return load(weights + (((y * kTaps) + x) * tap_floats)); };
    columns[x] = transform(tap(0), tap(1), tap(2));
  }
#pragma unroll
  for (size_t y = 0; y < kPoints; ++y) {
    const Points row = transform(columns[0][y], columns[1][y], columns[2][y]);
#pragma unroll
    for (size_t x = 0; x < kPoints; ++x) simd::store(filters + (((y * kPoints) + x) * kFilterPointFloats), row[x]);
  }
}

// Up to `kChunk` input channels of one panel.
struct Chunk {
  size_t depth = 0;
  const float* weights = nullptr;
  // Both transformed: [point, tile, kChunk] and [point, channel, kPanelColumns].
  const float* inputs = nullptr;
  float* filters = nullptr;
};

// Adds a chunk's share to `products`, which is [tile, point, kPanelColumns], and transforms the next one's filters.
// That is mostly waiting for memory and storing, so a little at each point hides behind the multiplications.
[[gnu::noinline]] void add_chunk(Chunk chunk, Chunk next, size_t tap_floats, size_t input_point_floats, size_t tiles,
                                 float* products) {
  static_assert(kChunk * kPanelColumns <= kTilePoints * kLanes);
  for (size_t point = 0; point < kTilePoints; ++point) {
    const size_t step = point * kLanes;
    if (step < next.depth * kPanelColumns) transform_filters(next.weights + step, tap_floats, next.filters + step);

    for (size_t tile = 0; tile < tiles; tile += kTilePixels) {
      const float* rows = chunk.inputs + (point * input_point_floats) + (tile * kChunk);
      TileSums sums{};
      add_products({rows, rows + kChunk, rows + (2 * kChunk), rows + (3 * kChunk)},
                   chunk.filters + (point * kFilterPointFloats), chunk.depth, sums);

      float* totals = products + (tile * kTileProductFloats) + (point * kPanelColumns);
#pragma unroll
      for (size_t at = 0; at < 2 * kTilePixels; ++at) {
        float* total = totals + (at / 2 * kTileProductFloats) + (at % 2 * kLanes);
        simd::store(total, load(total) + sums[at / 2][at % 2]);
      }
    }
  }
}

class Winograd {
 public:
  Winograd(const Convolution& convolution, std::span<const PackedMatrix> groups)
      : tiling_(convolution, groups.size()), groups_(groups), chunks_(divide_up(tiling_.channels(), kChunk)) {}

  // Threads take whole blocks if there are enough, which keeps a block in one core's cache. Otherwise they share each.
  [[clang::minsize]] void run() {
    for (const PackedMatrix& matrix : groups_) matrix.find_column_squares();

    const std::span<const Tile> tiles = tiling_.tiles();
    const size_t threads = thread_count();
    const size_t quartets = divide_up(tiles.size(), kTilePixels);
    size_t blocks = divide_up(tiles.size(), most_block_tiles(tiling_.planes() * tiling_.channels()));
    const bool by_block = blocks * groups_.size() >= threads;
    if (by_block && groups_.size() == 1) blocks = std::min(round_up(blocks, threads), quartets);

    const size_t most_tiles = divide_up(quartets, blocks) * kTilePixels;
    input_point_floats_ = (most_tiles * kChunk) + kCacheLineFloats;
    const int64_t block_floats =
        kPeakFloats + (static_cast<int64_t>(tiling_.planes() * chunks_) * kTilePoints * input_point_floats_);
    const Buffer block_rooms = Buffer::of<float>(block_floats * (by_block ? threads : 1));
    room_floats_ = (2 * kFilterFloats) + (most_tiles * kTileProductFloats) +
                   winograd::Repairer::room_floats(groups_[0]) + kCacheLineFloats;
    rooms_ = Buffer::of<float>(static_cast<int64_t>(threads) * room_floats_);

    const uint64_t block_cost = uint64_t{kTilePoints} * most_tiles * tiling_.channels() * groups_[0].columns();
    parallel_for(blocks * groups_.size(), by_block ? block_cost : 0, [&](size_t item, size_t end, size_t thread) {
      const auto start = [&](uint64_t block) {
        return tiles.data() + std::min<size_t>(block * quartets / blocks * kTilePixels, tiles.size());
      };
      float* peaks = block_rooms.data<float>() + (thread * block_floats);
      for (; item < end; ++item) {
        const size_t block = item / groups_.size();
        run_block({{start(block), start(block + 1)}, item % groups_.size(), peaks, peaks + kPeakFloats}, thread);
      }
    });
  }

 private:
  // Only one of the two loops, this or the one over blocks, is shared; the other's thread is always 0.
  void run_block(const Block& block, size_t block_thread) const {
    constexpr uint64_t kTransformCost = 8;
    const uint64_t tile_cost = uint64_t{kTilePoints} * tiling_.planes() * tiling_.channels();
    const size_t tiles = round_up(block.tiles.size(), kTilePixels);
    parallel_for(tiles, kTransformCost * tile_cost, [&](size_t tile, size_t end, size_t /*thread*/) {
      for (; tile < end; ++tile) transform_input(block, tile);
    });
    parallel_for(divide_up(groups_[0].columns(), kPanelColumns), tiles * tile_cost * kPanelColumns,
                 [&](size_t panel, size_t end, size_t thread) {
                   float* room = rooms_.data<float>() + ((block_thread + thread) * room_floats_);
                   for (; panel < end; ++panel) run_panel(block, panel * kPanelColumns, room);
                 });
  }

  // The last tile is repeated to make a multiple of four.
  [[gnu::noinline]] void transform_input(const Block& block, size_t index) const {
    const winograd::InputTransform transform;
    const size_t channels = tiling_.channels();
    const size_t point_floats = input_point_floats_;
    const Tile& tile = block.tiles[std::min(index, block.tiles.size() - 1)];
    block.peaks[index] = 0;
    for (size_t tap = 0; tap < tiling_.planes(); ++tap) {
      winograd::TilePixels pixels;
      tiling_.find_pixels(tile, block.group, tap, kPoints, pixels.data());
      block.peaks[index] += winograd::find_peak(pixels, channels);
      float* first = block.inputs + (tap * chunks_ * kTilePoints * point_floats) + (index * kChunk);

      for (size_t channel = 0; channel < channels; channel += kLanes) {
        std::array<Points, kPoints> rows;
#pragma nounroll
        for (size_t x = 0; x < kPoints; ++x) {
          Points column;
#pragma unroll
          for (size_t y = 0; y < kPoints; ++y) column[y] = load(pixels[(y * kPoints) + x] + channel);
          column = transform(column);
#pragma unroll
          for (size_t y = 0; y < kPoints; ++y) rows[y][x] = column[y];
        }

        float* to = first + (channel / kChunk * kTilePoints * point_floats) + (channel % kChunk);
#pragma nounroll
        for (const Points& row : rows) {
          const Points values = transform(row);
#pragma unroll
          for (size_t x = 0; x < kPoints; ++x, to += point_floats) simd::store(to, values[x]);
        }
      }
    }
  }

  [[gnu::noinline]] void run_panel(const Block& block, size_t column, float* room) const {
    const PackedMatrix& matrix = groups_[block.group];
    const float* panel = matrix.panel(column);
    const size_t product_floats = round_up(block.tiles.size(), kTilePixels) * kTileProductFloats;
    float* products = room + (2 * kFilterFloats);
    std::fill_n(products, product_floats, 0);

    const size_t channels = tiling_.channels();
    const size_t tap_floats = channels * kPanelColumns;
    Chunk chunk;
    for (size_t index = 0; index <= tiling_.planes() * chunks_; ++index) {
      const size_t channel = index % chunks_ * kChunk;
      const size_t step = (index / chunks_ * kTaps * kTaps * channels) + channel;
      const Chunk next = {.depth = std::min({kChunk, channels - channel, matrix.depth() - step}),
                          .weights = panel + ((step + 1) * kPanelColumns),
                          .inputs = block.inputs + (index * kTilePoints * input_point_floats_),
                          .filters = room + (index % 2 * kFilterFloats)};
      add_chunk(chunk, next, tap_floats, input_point_floats_, index > 0 ? block.tiles.size() : 0, products);
      chunk = next;
    }

    winograd::store_results(tiling_, {matrix, block.group, column}, block.tiles, products, block.peaks,
                            products + product_floats);
  }

  winograd::Tiling tiling_;
  std::span<const PackedMatrix> groups_;
  size_t chunks_;
  size_t input_point_floats_ = 0;
  // For each thread: two chunks' filters, a panel's products, and room for its repairs.
  Buffer rooms_;
  size_t room_floats_ = 0;
};

}  // namespace

[[clang::minsize]] bool suits_winograd(const Convolution& convolution, size_t groups) {
  const auto& [depth, height, width] = convolution.axes;
  if (height.kernel != kTaps || width.kernel != kTaps || height.stride != 1 || width.stride != 1) return false;

  // Each in multiply-adds that take as long, for one channel.
  constexpr double kInputCost = 220;
  constexpr double kOutputCost = 350;
  constexpr double kFilterCost = 70;
  const size_t inputs = convolution.input_channels / groups * depth.kernel;
  const auto outputs = static_cast<double>(round_up(convolution.output_channels / groups, kPanelColumns));
  const size_t tiles = round_up(winograd::count_tiles(convolution), kTilePixels);
  const double by_tile = (inputs * ((kTilePoints * outputs) + kInputCost)) + (kOutputCost * outputs);
  const double by_block = kFilterCost * inputs * outputs;
  return (tiles * by_tile) + (divide_up(tiles, most_block_tiles(inputs)) * by_block) <
         outputs * inputs * kTaps * kTaps * convolution.pixels();
}

void convolve_by_winograd(const Convolution& convolution, std::span<const PackedMatrix> groups) {
  Winograd(convolution, groups).run();
}

}  // namespace torchlet::kernels
