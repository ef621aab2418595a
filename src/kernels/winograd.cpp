// Tiles go in blocks. A block's input is transformed once; then each panel of eight output channels takes 16 input
// channels at a time, transforms their filters, and adds one product for each of the 36 points. Transformed filters are
// four times the size of packed ones, so making them afresh in cache is nearly as fast as reading them from memory.
#include "kernels/winograd.h"

#include <algorithm>
#include <cmath>

#include "kernels/convolution_tile.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"
#include "kernels/winograd_transforms.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;
using winograd::kPoints;
using winograd::kResults;
using winograd::kTaps;
using winograd::Points;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
constexpr size_t kTilePoints = kPoints * kPoints;
// The input channels that are summed in registers. Short sums keep the rounding error near that of a direct one.
constexpr size_t kChunk = 16;
// In floats. One lies between the points' arrays, which would otherwise compete for a few of the cache's sets.
constexpr size_t kCacheLine = 16;
constexpr size_t kFilterPointFloats = (kChunk * kPanelColumns) + kCacheLine;
constexpr size_t kFilterFloats = kTilePoints * kFilterPointFloats;
constexpr size_t kTileProductFloats = kTilePoints * kPanelColumns;

// A result must be within kAbsolute + kRelative × |result| of PyTorch's.
constexpr float kAbsolute = 2e-5F;
constexpr float kRelative = 1e-4F;
// Five standard deviations of the error in a tile's corner, over the norm of the tile's products.
constexpr float kErrorByNorm = 4.5e-7F;
// The same for a direct sum, over the root of its length and the size of a tile's smallest pixel.
constexpr float kDirectError = 1.5e-7F;

// With dilation, a tile takes every so many pixels, and that many tiles interleave.
size_t count_tiles(const WindowAxis& axis) {
  const uint64_t span = uint64_t{kResults} * axis.dilation;
  return (axis.output / span * axis.dilation) + std::min<uint64_t>(axis.output % span, axis.dilation);
}

size_t count_tiles(const Convolution& convolution) {
  const auto& [depth, height, width] = convolution.axes;
  return convolution.batch * depth.output * count_tiles(height) * count_tiles(width);
}

// Few enough for the transformed input to stay in the second-level cache, but enough to pay for the filters' transform.
size_t most_block_tiles(size_t channels) {
  constexpr size_t kBlockChannels = 4096;
  constexpr size_t kLeast = 16;
  constexpr size_t kMost = 56;
  return std::clamp(kBlockChannels / channels / kTilePixels * kTilePixels, kLeast, kMost);
}

struct Tile {
  // Of the first result: its plane among the batch's, its row and its column.
  size_t plane;
  int32_t y;
  int32_t x;
  // Where it is in the output, and how many results are inside that.
  size_t output;
  size_t rows;
  size_t columns;
};

// Some tiles, for one group of channels.
struct Block {
  std::span<const Tile> tiles;
  size_t group;
  // [chunk, point, tile, kChunk].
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

// By half of the panel, then by pixel.
using TileResults = std::array<std::array<Float4, kResults * kResults>, 2>;

// Makes four channels of a tile's results, and gives a bound on their rounding error.
[[gnu::noinline]] Float4 transform_products(const float* products, Float4* results) {
  const winograd::OutputTransform transform;
  std::array<Points, kResults> rows;
  Float4 squares{};
#pragma nounroll
  for (size_t x = 0; x < kPoints; ++x) {
    Points column;
    Float4 own{};
#pragma unroll
    for (size_t y = 0; y < kPoints; ++y) {
      column[y] = load(products + (((y * kPoints) + x) * kPanelColumns));
      own = simd::multiply_add(column[y], column[y], own);
    }
    squares += own;
    const auto values = transform(column);
#pragma unroll
    for (size_t y = 0; y < kResults; ++y) rows[y][x] = values[y];
  }
#pragma nounroll
  for (size_t y = 0; y < kResults; ++y) {
    const auto values = transform(rows[y]);
#pragma unroll
    for (size_t x = 0; x < kResults; ++x) results[(y * kResults) + x] = values[x];
  }
  return simd::sqrt(squares) * simd::constant<kErrorByNorm>();
}

class Winograd {
 public:
  Winograd(const Convolution& convolution, std::span<const PackedMatrix> groups)
      : convolution_(convolution),
        groups_(groups),
        channels_(convolution.input_channels / groups.size()),
        planes_(convolution.axes[0].kernel),
        chunks_(divide_up(channels_, kChunk)),
        direct_error_(kDirectError * std::sqrt(static_cast<float>(groups[0].depth()))),
        tiles_(count_tiles(convolution)),
        zeros_(channels_ + kLanes) {
    list_tiles();
  }

  // Threads take whole blocks if there are enough, which keeps a block in one core's cache. Otherwise they share each.
  [[clang::minsize]] void run() {
    const size_t threads = thread_count();
    const size_t quartets = divide_up(tiles_.size(), kTilePixels);
    size_t blocks = divide_up(tiles_.size(), most_block_tiles(planes_ * channels_));
    const bool by_block = blocks * groups_.size() >= threads;
    if (by_block && groups_.size() == 1) blocks = std::min(divide_up(blocks, threads) * threads, quartets);

    const size_t most_tiles = divide_up(quartets, blocks) * kTilePixels;
    input_point_floats_ = (most_tiles * kChunk) + kCacheLine;
    const int64_t input_floats = static_cast<int64_t>(planes_ * chunks_) * kTilePoints * input_point_floats_;
    const Buffer inputs = Buffer::of<float>(input_floats * (by_block ? threads : 1));
    room_floats_ =
        (2 * kFilterFloats) + (most_tiles * kTileProductFloats) + (kTilePixels * groups_[0].depth()) + kCacheLine;
    rooms_ = Buffer::of<float>(static_cast<int64_t>(threads) * room_floats_);

    const uint64_t block_cost = uint64_t{kTilePoints} * most_tiles * channels_ * groups_[0].columns();
    parallel_for(blocks * groups_.size(), by_block ? block_cost : 0, [&](size_t item, size_t end, size_t thread) {
      for (; item < end; ++item) {
        const auto start = [&](uint64_t block) {
          return tiles_.data() + std::min<size_t>(block * quartets / blocks * kTilePixels, tiles_.size());
        };
        const size_t block = item / groups_.size();
        run_block(
            {{start(block), start(block + 1)}, item % groups_.size(), inputs.data<float>() + (thread * input_floats)},
            thread);
      }
    });
  }

 private:
  [[clang::minsize]] void list_tiles() {
    const auto& [depth, height, width] = convolution_.axes;
    const auto place = [](const WindowAxis& axis, size_t index) {
      const size_t first = (index / axis.dilation * axis.dilation * kResults) + (index % axis.dilation);
      return std::pair(static_cast<int32_t>(first), std::min(kResults, divide_up(axis.output - first, axis.dilation)));
    };
    const size_t across = count_tiles(width);
    const size_t down = count_tiles(height);
    for (size_t index = 0; index < tiles_.size(); ++index) {
      const auto [x, columns] = place(width, index % across);
      const auto [y, rows] = place(height, index / across % down);
      const size_t plane = index / across / down;
      const size_t pixel = (((plane * height.output) + y) * width.output) + x;
      tiles_[index] = {plane, y, x, pixel * convolution_.output_channels, rows, columns};
    }
  }

  // Only one of the two loops, this or the one over blocks, is shared; the other's thread is always 0.
  void run_block(const Block& block, size_t block_thread) const {
    constexpr uint64_t kTransformCost = 8;
    const uint64_t tile_cost = uint64_t{kTilePoints} * planes_ * channels_;
    const size_t tiles = divide_up(block.tiles.size(), kTilePixels) * kTilePixels;
    parallel_for(tiles, kTransformCost * tile_cost, [&](size_t tile, size_t end, size_t /*thread*/) {
      for (; tile < end; ++tile) transform_input(block, tile);
    });
    parallel_for(divide_up(groups_[0].columns(), kPanelColumns), tiles * tile_cost * kPanelColumns,
                 [&](size_t panel, size_t end, size_t thread) {
                   float* room = rooms_.data<float>() + ((block_thread + thread) * room_floats_);
                   for (; panel < end; ++panel) run_panel(block, panel * kPanelColumns, room);
                 });
  }

  // Points at a group's channels in each pixel under a tile, or at zeros. `tap` is along the depth.
  [[gnu::noinline]] void find_pixels(const Tile& tile, size_t group, size_t tap, const float** pixels) const {
    const auto& [depth, height, width] = convolution_.axes;
    // A position before the data wraps around, to be past it.
    const size_t z = (tile.plane % depth.output * depth.stride) + (tap * depth.dilation) - depth.padding;
    const size_t plane = (tile.plane / depth.output * depth.input) + z;
    for (uint64_t row = 0; row < kPoints; ++row) {
      const uint64_t y = (row * height.dilation) + tile.y - height.padding;
      for (uint64_t column = 0; column < kPoints; ++column) {
        const uint64_t x = (column * width.dilation) + tile.x - width.padding;
        const size_t pixel = (((plane * height.input) + y) * width.input) + x;
        *pixels++ = z < depth.input && y < height.input && x < width.input
                        ? convolution_.input + (pixel * convolution_.input_channels) + (group * channels_)
                        : zeros_.data();
      }
    }
  }

  // The last tile is repeated to make a multiple of four.
  [[gnu::noinline]] void transform_input(const Block& block, size_t index) const {
    const winograd::InputTransform transform;
    const size_t channels = channels_;
    const size_t point_floats = input_point_floats_;
    for (size_t tap = 0; tap < planes_; ++tap) {
      std::array<const float*, kTilePoints> pixels;
      find_pixels(block.tiles[std::min(index, block.tiles.size() - 1)], block.group, tap, pixels.data());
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

  // Computes results directly, four at a time, for one panel.
  class Repairs {
   public:
    Repairs(const Winograd& owner, const float* panel, size_t columns, float* room)
        : owner_(owner), panel_(panel), columns_(columns), room_(room) {}

    [[gnu::noinline, clang::minsize]] void add(const Tile& tile, size_t group, size_t y, size_t x, size_t output) {
      float* window = room_ + (count_ * tile_.run_length);
      std::fill(tile_.windows.begin() + count_, tile_.windows.end(), window);
      std::fill(tile_.outputs.begin() + count_, tile_.outputs.end(), output);
      for (size_t plane = 0; plane < owner_.planes_; ++plane) {
        std::array<const float*, kTilePoints> pixels;
        owner_.find_pixels(tile, group, plane, pixels.data());
        for (size_t tap = 0; tap < kTaps * kTaps; ++tap) {
          window = std::copy_n(pixels[((y + (tap / kTaps)) * kPoints) + x + (tap % kTaps)], owner_.channels_, window);
        }
      }
      if (++count_ == kTilePixels) flush();
    }

    void flush() {
      if (std::exchange(count_, 0) > 0) convolve_tile(owner_.convolution_, tile_, panel_, columns_);
    }

   private:
    static constexpr std::array<size_t, 1> kOneRun = {0};

    const Winograd& owner_;
    const float* panel_;
    size_t columns_;
    float* room_;
    size_t count_ = 0;
    ConvolutionTile tile_{.run_offsets = kOneRun, .run_length = owner_.groups_[0].depth()};
  };

  [[gnu::noinline]] void run_panel(const Block& block, size_t column, float* room) const {
    const PackedMatrix& matrix = groups_[block.group];
    const float* panel = matrix.panel(column);
    const size_t product_floats = divide_up(block.tiles.size(), kTilePixels) * kTilePixels * kTileProductFloats;
    float* products = room + (2 * kFilterFloats);
    std::fill_n(products, product_floats, 0);

    const size_t tap_floats = channels_ * kPanelColumns;
    Chunk chunk;
    for (size_t index = 0; index <= planes_ * chunks_; ++index) {
      const size_t channel = index % chunks_ * kChunk;
      const size_t step = (index / chunks_ * kTaps * kTaps * channels_) + channel;
      const Chunk next = {.depth = std::min({kChunk, channels_ - channel, matrix.depth() - step}),
                          .weights = panel + ((step + 1) * kPanelColumns),
                          .inputs = block.inputs + (index * kTilePoints * input_point_floats_),
                          .filters = room + (index % 2 * kFilterFloats)};
      add_chunk(chunk, next, tap_floats, input_point_floats_, index > 0 ? block.tiles.size() : 0, products);
      chunk = next;
    }

    const size_t columns = std::min(kPanelColumns, matrix.columns() - column);
    Repairs repairs(*this, panel, columns, products + product_floats);
    for (const Tile& tile : block.tiles) {
      store_tile(tile, block.group, products, panel, (block.group * matrix.columns()) + column, columns, repairs);
      products += kTileProductFloats;
    }
    repairs.flush();
  }

  // True if a tile's results are all so large that direct sums would miss the tolerance too, and by about as much.
  bool rounds_as_badly_directly(const Tile& tile, const TileResults& results, float errors, size_t columns) const {
    // Where every window shares a pixel, that alone may be large, and a direct sum then has little to round.
    if (tile.rows <= kTaps && tile.columns <= kTaps) return false;
    float least = simd::kInfinity;
    for (size_t pixel = 0; pixel < tile.rows * kResults; ++pixel) {
      const float sum = simd::sum_lanes(simd::abs(results[0][pixel]) + simd::abs(results[1][pixel]));
      if (pixel % kResults < tile.columns) least = std::min(least, sum);
    }
    const float direct_errors = least * direct_error_;
    return direct_errors > kAbsolute * columns && errors < 2 * direct_errors;
  }

  [[gnu::noinline]] void store_tile(const Tile& tile, size_t group, const float* products, const float* bias,
                                    size_t channel, size_t columns, Repairs& repairs) const {
    TileResults results;
    const Float4 lower_error = transform_products(products, results[0].data());
    const Float4 upper_error = transform_products(products + kLanes, results[1].data());
    const float errors = simd::sum_lanes(lower_error + upper_error);
    // A result is in doubt if it is too small for its tolerance to cover the error.
    const auto least_size = [](Float4 error) {
      return (error - simd::constant<kAbsolute>()) * simd::constant<1 / kRelative>();
    };
    const Float4 lower_least = least_size(lower_error);
    const Float4 upper_least = least_size(upper_error);
    const bool is_finite = errors < simd::kInfinity;

    const auto& [residual, activation] = convolution_.epilogue;
    const auto& [depth, height, width] = convolution_.axes;
    const size_t column_step = width.dilation * convolution_.output_channels;
    const size_t row_step = height.dilation * width.output * convolution_.output_channels;
    float* const output = convolution_.output;
    std::array<size_t, kResults * kResults> doubtful;
    size_t doubts = 0;
    for (size_t y = 0; y < tile.rows; ++y) {
      size_t at = tile.output + channel + (y * row_step);
      for (size_t pixel = y * kResults, end = pixel + tile.columns; pixel < end; ++pixel, at += column_step) {
        Float4 lower = results[0][pixel] + load(bias);
        Float4 upper = results[1][pixel] + load(bias + kLanes);
        if (residual != nullptr) {
          lower += load(residual + at);
          if (columns > kLanes) upper += load(residual + at + kLanes);
        }
        simd::store(output + at, activation(lower), columns);
        if (columns > kLanes) simd::store(output + at + kLanes, activation(upper), columns - kLanes);

        if (!is_finite || simd::any_lane((simd::abs(lower) < lower_least) | (simd::abs(upper) < upper_least))) {
          doubtful[doubts++] = pixel;
        }
      }
    }

    if (doubts == 0 || (is_finite && rounds_as_badly_directly(tile, results, errors, columns))) return;
    for (const size_t pixel : std::span(doubtful).first(doubts)) {
      const size_t y = pixel / kResults;
      const size_t x = pixel % kResults;
      repairs.add(tile, group, y, x, tile.output + channel + (y * row_step) + (x * column_step));
    }
  }

  const Convolution& convolution_;
  std::span<const PackedMatrix> groups_;
  // Of one group.
  size_t channels_;
  // A volume's filter is several of 3 × 3, whose planes of input count as further channels.
  size_t planes_;
  size_t chunks_;
  float direct_error_;
  Vector<Tile> tiles_;
  Vector<float> zeros_;
  size_t input_point_floats_ = 0;
  // For each thread: two chunks' filters, a panel's products, and the windows of results to repair.
  Buffer rooms_;
  size_t room_floats_ = 0;
};

}  // namespace

bool suits_winograd(const Convolution& convolution, size_t groups) {
  const auto& [depth, height, width] = convolution.axes;
  if (height.kernel != kTaps || width.kernel != kTaps || height.stride != 1 || width.stride != 1) return false;

  // Each in multiply-adds that take as long, for one channel.
  constexpr double kInputCost = 220;
  constexpr double kOutputCost = 350;
  constexpr double kFilterCost = 70;
  const size_t inputs = convolution.input_channels / groups * depth.kernel;
  const auto outputs =
      static_cast<double>(divide_up(convolution.output_channels / groups, kPanelColumns) * kPanelColumns);
  const size_t tiles = divide_up(count_tiles(convolution), kTilePixels) * kTilePixels;
  const double by_tile = (inputs * ((kTilePoints * outputs) + kInputCost)) + (kOutputCost * outputs);
  const double by_block = kFilterCost * inputs * outputs;
  return (tiles * by_tile) + (divide_up(tiles, most_block_tiles(inputs)) * by_block) <
         outputs * inputs * kTaps * kTaps * convolution.pixels();
}

void convolve_by_winograd(const Convolution& convolution, std::span<const PackedMatrix> groups) {
  Winograd(convolution, groups).run();
}

}  // namespace torchlet::kernels
