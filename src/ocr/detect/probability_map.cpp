#include "ocr/detect/probability_map.h"

#include <shoal/ops.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "base/error.h"
#include "ocr/pixel_batch.h"

namespace shoal::ocr {
namespace {

constexpr int side_step = 32;  // the network halves its input five times
constexpr int margin = 8;      // it misses text that touches an edge
constexpr int context = 48;    // on each side of a seam
constexpr int least_side = 96;
// PP-OCRv6 small needs 48 bytes a pixel for its largest array, and the server networks up to twice
// that.
constexpr std::int64_t max_tile_pixels = array_byte_limit / 96;

/// Equal tiles along one axis, which cover the pixels from `begin` to `end` with a margin.
class Tiling {
 public:
  Tiling(int begin, int end, int count) : begin_(begin), end_(end), count_(count) {
    const int covered = end - begin + 2 * margin + (count - 1) * 2 * context;
    side_ = round_up(std::max((covered + count - 1) / count, least_side), side_step);
    origin_ = begin - (count * stride() + 2 * context - (end - begin)) / 2;
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] int start(int tile) const { return origin_ + tile * stride(); }
  /// Where the map passes from the tile before to this one.
  [[nodiscard]] int seam(int tile) const {
    if (tile == 0) return begin_;
    return tile == count_ ? end_ : std::clamp(start(tile) + context, begin_, end_);
  }

 private:
  [[nodiscard]] int stride() const { return side_ - 2 * context; }

  int begin_;
  int end_;
  int count_;
  int side_;
  int origin_;
};

/// The columns and rows that give the network the fewest pixels.
std::pair<Tiling, Tiling> plan_tiles(Region region) {
  constexpr int longest_side = 4096;
  const auto choices = [](int begin, int end) {
    std::vector<Tiling> tilings;
    for (int side = longest_side; side >= 512; side -= 128) {
      tilings.emplace_back(begin, end, (end - begin) / side + 1);
    }
    return tilings;
  };
  const std::vector<Tiling> columns = choices(region.left, region.right);
  const std::vector<Tiling> rows = choices(region.top, region.bottom);
  const auto cost = [](const Tiling& across, const Tiling& down) {
    return std::int64_t{across.side()} * across.count() * down.side() * down.count();
  };
  std::pair best(columns.back(), rows.back());
  for (const Tiling& across : columns) {
    for (const Tiling& down : rows) {
      if (std::int64_t{across.side()} * down.side() <= max_tile_pixels &&
          cost(across, down) < cost(best.first, best.second)) {
        best = {across, down};
      }
    }
  }
  return best;
}

using Colour = std::array<std::uint8_t, 3>;

/// The median colour of the image's edges, which is usually the paper's.
Colour edge_colour(const Image& image) {
  Colour colour{};
  for (int c = 0; c < 3; ++c) {
    std::vector<float> values;
    const auto add = [&](std::size_t x, std::size_t y) {
      values.push_back(image.pixels[(y * image.width + x) * 3 + c]);
    };
    const int step = std::max(image.width, image.height) / 256 + 1;
    for (int x = 0; x < image.width; x += step) {
      add(x, 0);
      add(x, image.height - 1);
    }
    for (int y = 0; y < image.height; y += step) {
      add(0, y);
      add(image.width - 1, y);
    }
    colour[c] = static_cast<std::uint8_t>(median(std::move(values)));
  }
  return colour;
}

void copy_tile(const Image& image, int left, int top, Colour outside,
               const image::PixelRows& tile) {
  std::vector<std::uint8_t> blank(tile.stride);
  for (std::size_t i = 0; i < blank.size(); ++i) blank[i] = outside[i % 3];
  const int first = std::max(left, 0);
  const int count = std::min(left + tile.width, image.width) - first;
  for (int y = top; y < top + tile.height; ++y) {
    std::uint8_t* out = tile.pixels + (y - top) * tile.stride;
    std::ranges::copy(blank, out);
    if (y < 0 || y >= image.height || count <= 0) continue;
    std::memcpy(out + std::size_t{3} * (first - left),
                &image.pixels[(std::size_t(y) * image.width + first) * 3], std::size_t{3} * count);
  }
}

}  // namespace

TextMapper::TextMapper(const ImageNetwork& network)
    : network_([network](const std::vector<Array>& inputs) {
        const Array map = network.run(inputs[0], 4);
        if (map.shape() != Shape{1, 1, inputs[0].shape(1), inputs[0].shape(2)}) {
          fail("{} does not give a map of its input's size", network.file.string());
        }
        return std::vector{astype(map * 255 + 0.5, DType::u8)};
      }) {}

Array TextMapper::run(const Array& tile) const {
  const auto known = plans_.find(tile.shape());
  const auto compiled = known ? *known : std::make_shared<CompiledFunction>(network_);
  if (!known) plans_.add(tile.shape(), compiled);
  return (*compiled)({tile}).front();
}

ProbabilityMap TextMapper::map(const Image& image, std::span<const Region> regions) const {
  ProbabilityMap map{image.width, image.height,
                     std::vector<std::uint8_t>(std::size_t(image.width) * image.height)};
  for (const Region region : regions) fill(map, image, region);
  return map;
}

void TextMapper::fill(ProbabilityMap& map, const Image& image, Region region) const {
  const std::pair<Tiling, Tiling> plan = plan_tiles(region);
  const Tiling& across = plan.first;
  const Tiling& down = plan.second;
  const Colour outside = edge_colour(image);

  struct Started {
    int column;
    int row;
    Array result;
  };
  std::deque<Started> started;
  const auto finish_oldest = [&] {
    const auto& [column, row, result] = started.front();
    const std::uint8_t* values = result.values<std::uint8_t>().data();
    const int left = across.seam(column);
    for (int y = down.seam(row); y < down.seam(row + 1); ++y) {
      std::copy_n(values + std::ptrdiff_t{y - down.start(row)} * across.side() + left -
                      across.start(column),
                  across.seam(column + 1) - left,
                  map.values.data() + std::size_t(y) * map.width + left);
    }
    started.pop_front();
  };
  for (int row = 0; row < down.count(); ++row) {
    for (int column = 0; column < across.count(); ++column) {
      PixelBatch tile(1, across.side(), down.side());
      copy_tile(image, across.start(column), down.start(row), outside, tile.canvas(0));
      started.push_back({column, row, run(tile.array())});
      if (started.size() > 2) finish_oldest();  // a GPU works while the next tiles are cut
    }
  }
  while (!started.empty()) finish_oldest();
}

}  // namespace shoal::ocr
