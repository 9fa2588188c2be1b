#pragma once

// The bytes of one brick.

#include <shoal/dtype.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "codec/buffer.h"
#include "codec/format/recipe.h"

namespace shoal::codec {

enum class Kind : std::uint8_t { stored, constant, packed, coded };

/// Rows take turns among the lanes, which a GPU decodes side by side.
inline constexpr std::int64_t most_lanes = 32;
/// A wavelet's corrections have a lane for each run of this many cells.
inline constexpr std::int64_t segment_cells = 16384;
inline constexpr int most_specials = 15;

inline constexpr std::int32_t largest_integer = 1 << 26;
/// No integer has this value.
inline constexpr std::int32_t absent = std::numeric_limits<std::int32_t>::min();

inline std::int64_t lanes_of(const Extent& brick) { return std::min(rows_of(brick), most_lanes); }
inline std::int64_t segments_of(const Extent& brick, const Recipe& recipe) {
  return recipe.is_wavelet() ? ceil_div(cells_of(brick), segment_cells) : 0;
}

/// An exact grid predicts this many leading bits, and stores the rest as they are.
inline constexpr int predicted_bits = 24;
/// In units: where a lattice puts the cells that must not become 0.
inline constexpr double zero_offset = 0x1p-10;

/// The least or the greatest value of an array. It has the outermost step of a grid to itself.
struct Extreme {
  double value;
  /// No other cell goes further out than this.
  double limit;
};

/// How a brick's integers stand for its cells. With w = base + (integer << low_bits) + the cell's
/// low bits, a cell is w × 2^exponent; or, if `ordinal`, the (w << exponent)-th float from zero.
struct Grid {
  bool ordinal = false;
  int exponent = 0;
  /// Unless it is 0, this replaces 2^exponent, and the grid is a lattice.
  double unit = 0;
  bool avoids_zero = false;
  std::int64_t base = 0;
  int low_bits = 0;
  /// Decoded integers are clamped to these.
  std::int32_t low = 0;
  std::int32_t high = 0;
  /// Odd: an integer may be off by half of one less.
  std::int32_t step = 1;
  /// It would be taken for the fill value, so it becomes the next integer.
  std::int32_t avoided = absent;
  std::optional<Extreme> least = {};
  std::optional<Extreme> greatest = {};

  [[nodiscard]] double lattice_cell(double whole) const {
    return (avoids_zero && whole == 0 ? zero_offset : whole) * unit;
  }
  /// Takes in w from `first` to `first + range`, with as few low bits as that allows.
  void span_from(std::int64_t first, std::uint64_t range) {
    base = first;
    low_bits = std::max(static_cast<int>(std::bit_width(range)) - predicted_bits, 0);
    high = static_cast<std::int32_t>(range >> low_bits);
  }
  /// What the wavelet transforms is the distance from here.
  [[nodiscard]] std::int32_t centre() const { return std::clamp(0, low, high); }
};

/// The bounds of a prediction, in 16ths.
struct Limits {
  std::int32_t low = std::numeric_limits<std::int32_t>::min();
  std::int32_t high = std::numeric_limits<std::int32_t>::max();
};

Limits limits_of(const Grid& grid, const Recipe& recipe);
inline Limits mask_limits(std::size_t specials) {
  return {0, 16 * static_cast<std::int32_t>(specials)};
}

/// What a coded brick says before its lanes.
struct Header {
  Role role = predictive_role;
  Grid grid;
  /// The bits of the values that bypass the grid, such as NaN. A mask picks among them.
  std::vector<std::uint64_t> specials = {};
  /// For each band: whether all its coefficients are zero, and so left out.
  std::vector<bool> empty = {};
};

using Lanes = std::vector<std::span<const std::byte>>;

struct Record {
  Kind kind = Kind::stored;
  Header header;
  /// The rows' lanes and then the corrections', end to end.
  Lanes lanes;
  /// The cells, the constant, the Zstandard frame or the low bits.
  std::span<const std::byte> payload;
};

/// What a stream's directory needs to know of a record.
struct RecordSummary {
  std::uint32_t checksum = 0;
  /// Of a coded record.
  std::optional<Role> role = {};
  bool has_mask = false;
};

/// A record as it is written. Its memory is pooled, since fresh pages would take longer than a GPU
/// takes to encode.
class RecordBytes {
 public:
  RecordBytes() = default;
  explicit RecordBytes(std::size_t size) : buffer_(static_cast<std::int64_t>(size)), size_(size) {}
  /// A part of `buffer`, which it shares.
  RecordBytes(const Buffer<std::byte>& buffer, std::int64_t start, std::size_t size)
      : buffer_(buffer, start), size_(size) {}

  [[nodiscard]] std::byte* begin() const { return buffer_.data(); }
  [[nodiscard]] std::byte* end() const { return begin() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// If it was found while the bytes were still in the cache.
  std::optional<RecordSummary> summary;

 private:
  Buffer<std::byte> buffer_;
  std::size_t size_ = 0;
};

/// What comes before the lanes of a coded record, given each one's length in words.
Bytes coded_fields(const Header& header, std::span<const std::int64_t> lane_words, DType dtype);

RecordBytes write_record(const Record& record, DType dtype);

/// Checks all that a decoder relies on. The record points into `bytes`.
Record read_record(std::span<const std::byte> bytes, DType dtype, const Extent& brick,
                   const Model& model, int version);

}  // namespace shoal::codec
