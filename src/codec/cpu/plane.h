#pragma once

// A band's cells on the CPU, and what each of its rows can see of earlier ones.

#include "codec/buffer.h"
#include "codec/format/record.h"

namespace shoal::codec {

/// Absent cells lie between the rows, so that a tap needs no test at either end.
class Plane {
 public:
  Plane() = default;
  explicit Plane(const Extent& extent);
  /// One for each of the recipe's first `count` bands.
  static std::vector<Plane> for_bands(const Recipe& recipe, const Extent& brick, std::size_t count);

  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] std::int64_t width() const { return extent_[last_axis]; }

  /// Quantised values, or `absent`.
  [[nodiscard]] std::int32_t* values(std::int64_t row) const { return &values_[start_of(row)]; }
  /// How far each value lay from its linear prediction, in 16ths.
  [[nodiscard]] std::int32_t* residuals(std::int64_t row) const {
    return &residuals_[start_of(row)];
  }

  /// Whether it is all zeros, which are not coded. Its cells are then not read.
  bool empty = false;

 private:
  Plane(const Extent& extent, Buffer<std::int32_t> cells, Buffer<std::int32_t> errors);

  [[nodiscard]] std::int64_t start_of(std::int64_t row) const {
    return tap_reach + row * (width() + tap_reach);
  }

  Extent extent_{};
  Buffer<std::int32_t> values_;
  Buffer<std::int32_t> residuals_;
};

/// A row, and for each tap and then each link a row that lines up with it.
struct Row {
  std::int64_t width = 0;
  std::int32_t* values = nullptr;
  std::int32_t* residuals = nullptr;
  std::array<const std::int32_t*, most_terms> term_values{};
  std::array<const std::int32_t*, most_terms> term_residuals{};
};

class Neighbours {
 public:
  /// Whether the links' residuals are wanted.
  enum Wanted : std::uint8_t { with_residuals, values_only };

  /// `planes` has the bands up to `band`.
  Neighbours(const Recipe& recipe, std::span<const Plane> planes, int band,
             Wanted wanted = with_residuals);

  /// The row that starts at `at`. It lasts until the next call.
  const Row& row(const Extent& at);

 private:
  /// A linked band's row, stretched or thinned to this band's width.
  struct Resampled {
    std::vector<std::int32_t> sources;
    std::int64_t source_row = -1;
    std::vector<std::int32_t> values;
    std::vector<std::int32_t> residuals;
  };

  void find_link(int link, const Extent& at);

  const Recipe& recipe_;
  std::span<const Plane> planes_;
  int band_;
  Wanted wanted_;
  std::vector<std::int32_t> absent_row_;
  std::vector<std::int32_t> zero_row_;
  /// For each tap, how many rows away it is. For each axis and place on it, the taps that are
  /// outside.
  std::array<std::int64_t, most_taps> row_offsets_{};
  std::array<std::vector<std::uint32_t>, last_axis> outside_;
  std::array<Resampled, link_count> resampled_;
  Row row_;
};

}  // namespace shoal::codec
