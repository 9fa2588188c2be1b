// Prediction within a band. What earlier rows add to a row's predictions is summed in vectors,
// which leaves a decoder only the three cells before each to wait for.

#include "backend/cpu/simd/targets.h"
#include "codec/cpu/forecast.h"
#include "codec/cpu/simd/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/cpu/simd/bands.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shoal::codec::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// What a cell's value and the size of its residual are to the cells after it.
struct Seen {
  std::int32_t value;
  std::int32_t size;
};

/// A band's weights, and for each cell of a row the sums over its far taps and links. An absent tap
/// stands in for the reference, which is the cell before or else the first far tap that is present.
class Predictor {
 public:
  explicit Predictor(const BandTask& task)
      : band_(task.recipe.bands[task.band]),
        taps_(task.recipe.tap_count()),
        limits_(task.limits),
        centred_(task.band == 0 ? -1 : 0),
        pitch_(task.planes[task.band].width() + slack),
        sums_(sum_count * pitch_) {}

  /// The sums that are not asked for are not computed.
  template <bool for_guesses = true, bool for_errors = true>
  void sum_far(const Row& row) const {
    const hn::ScalableTag<std::int32_t> d;
    const int far_end = taps_ - 2;
    const auto missing = hn::Set(d, absent);
    // Until all guesses are made, other threads are still writing the residuals.
    const auto sizes_at = [&](int term, std::int64_t x) HWY_ATTR {
      return for_errors ? hn::Abs(hn::LoadU(d, row.term_residuals[term] + x)) : hn::Zero(d);
    };
    std::int32_t all_weights = 0;
    for (int tap = 1; tap < taps_; ++tap) all_weights += band_.weights[tap];

    for (std::int64_t x = 0; x < row.width; x += static_cast<std::int64_t>(hn::Lanes(d))) {
      auto total = hn::Set(d, (1 << band_.precision) >> 5);
      auto error = hn::Set(d, 16 * band_.bias);
      auto slope = hn::Set(d, -all_weights);
      auto error_slope = hn::Set(d, band_.gains[0]);
      auto first_value = hn::Zero(d);
      auto first_size = hn::Zero(d);
      for (int tap = far_end - 1; tap > 0; --tap) {
        const auto value = hn::LoadU(d, row.term_values[tap] + x);
        const auto size = sizes_at(tap, x);
        const auto weight = hn::Set(d, band_.weights[tap]);
        const auto gain = hn::Set(d, band_.gains[tap]);
        const auto is_absent = hn::Eq(value, missing);
        total = hn::Add(total, hn::Mul(hn::IfThenZeroElse(is_absent, value), weight));
        error = hn::Add(error, hn::Mul(hn::IfThenZeroElse(is_absent, size), gain));
        slope = hn::Add(slope, hn::IfThenElseZero(is_absent, weight));
        error_slope = hn::Add(error_slope, hn::IfThenElseZero(is_absent, gain));
        first_value = hn::IfThenElse(is_absent, first_value, value);
        first_size = hn::IfThenElse(is_absent, first_size, size);
      }
      for (int term = taps_; term < taps_ + link_count; ++term) {
        const auto value = hn::LoadU(d, row.term_values[term] + x);
        const auto size = sizes_at(term, x);
        total = hn::Add(total, hn::Mul(value, hn::Set(d, band_.weights[term])));
        error = hn::Add(error, hn::Mul(size, hn::Set(d, band_.gains[term])));
      }
      if constexpr (for_guesses) {
        hn::StoreU(total, d, sum(totals) + x);
        hn::StoreU(centred_ != 0 ? slope : hn::Set(d, band_.weights[0]), d, sum(slopes) + x);
        hn::StoreU(hn::And(first_value, hn::Set(d, centred_)), d, sum(first_values) + x);
      }
      if constexpr (for_errors) {
        hn::StoreU(error, d, sum(errors) + x);
        hn::StoreU(error_slope, d, sum(error_slopes) + x);
        hn::StoreU(first_size, d, sum(first_sizes) + x);
      }
    }
  }

  /// A copy of what a cell needs, which no store can alias.
  struct Near {
    const std::int32_t* sums;
    std::int64_t pitch;
    std::int32_t weight2, weight3, gain2, gain3, centred, shift;
    Limits limits;

    [[nodiscard]] HWY_INLINE std::int32_t at(int kind, std::int64_t x) const {
      return sums[kind * pitch + x];
    }

    /// `complete` promises that the three cells before are present.
    template <bool complete>
    [[nodiscard]] HWY_INLINE std::int32_t guess(std::int64_t x, std::int32_t one, std::int32_t two,
                                                std::int32_t three) const {
      if constexpr (!complete) {
        const std::int32_t first = at(first_values, x);
        one = one == absent ? first : one;
        two = two == absent ? one & centred : two;
        three = three == absent ? one & centred : three;
      }
      const std::int32_t total =
          at(totals, x) + weight3 * three + weight2 * two + at(slopes, x) * one;
      return std::min(std::max(16 * (one & centred) + (total >> shift), limits.low), limits.high);
    }

    template <bool complete>
    [[nodiscard]] HWY_INLINE std::uint32_t error(std::int64_t x, Seen one, Seen two,
                                                 Seen three) const {
      if constexpr (!complete) {
        const std::int32_t first = at(first_sizes, x);
        one.size = one.value == absent ? first : one.size;
        two.size = two.value == absent ? one.size : two.size;
        three.size = three.value == absent ? one.size : three.size;
      }
      return at(errors, x) + gain3 * three.size + gain2 * two.size + at(error_slopes, x) * one.size;
    }
  };

  [[nodiscard]] Near near() const {
    return {sums_.data(),
            pitch_,
            band_.weights[taps_ - 2],
            band_.weights[taps_ - 1],
            band_.gains[taps_ - 2],
            band_.gains[taps_ - 1],
            centred_,
            band_.precision - 4,
            limits_};
  }

 private:
  enum Sum : std::uint8_t {
    totals,
    slopes,
    first_values,
    errors,
    error_slopes,
    first_sizes,
    sum_count
  };

  [[nodiscard]] std::int32_t* sum(Sum kind) const { return &sums_[kind * pitch_]; }

  const Band& band_;
  int taps_;
  Limits limits_;
  /// All ones for the lowest band, which is predicted relative to the reference.
  std::int32_t centred_;
  std::int64_t pitch_;
  Buffer<std::int32_t> sums_;
};

HWY_INLINE Forecast forecast_with_network(const BandTask& task, const Row& row, std::int64_t x,
                                          std::int32_t guess, std::uint32_t error) {
  return refined(*task.recipe.network,
                 inputs_of(row, x, task.recipe.tap_count(), guess, error, task.limits), guess,
                 error, task.limits);
}

/// Loops over whole blocks have no scalar tail, which would be most of a short row.
constexpr std::int64_t block = HWY_LANES(std::int32_t);

std::int64_t in_blocks(std::int64_t width) { return (width + block - 1) & -block; }

/// It writes whole blocks.
void guess_row(const Row& row, const Predictor::Near near, std::int32_t* HWY_RESTRICT guesses,
               std::int32_t* residuals) {
  const std::int32_t* const values = row.values;
  const std::int64_t width = in_blocks(row.width);
#pragma GCC ivdep
  for (std::int64_t x = 0; x < width; ++x) {
    guesses[x] = near.guess<false>(x, values[x - 1], values[x - 2], values[x - 3]);
    residuals[x] = residual_of(values[x], guesses[x]);
  }
}

template <bool has_network>
void model_row(const BandTask& task, const Row& row, const Predictor::Near near,
               const std::int32_t* HWY_RESTRICT guesses, std::uint32_t* HWY_RESTRICT numbers,
               std::int32_t* HWY_RESTRICT contexts) {
  const std::int32_t* const values = row.values;
  const std::int32_t* const residuals = row.residuals;
  const std::int64_t count = has_network ? row.width : in_blocks(row.width);
#pragma GCC ivdep
  for (std::int64_t x = 0; x < count; ++x) {
    const std::uint32_t error = near.error<false>(x, {values[x - 1], std::abs(residuals[x - 1])},
                                                  {values[x - 2], std::abs(residuals[x - 2])},
                                                  {values[x - 3], std::abs(residuals[x - 3])});
    Forecast forecast{guesses[x], level_of(error)};
    if constexpr (has_network) forecast = forecast_with_network(task, row, x, guesses[x], error);
    numbers[x] = forecast.number(values[x]);
    contexts[x] = forecast.context() | (values[x] == absent ? skipped : 0);
  }
}

void model_band(const BandTask& task, std::uint32_t* numbers, std::uint8_t* contexts) {
  const Plane& plane = task.planes[task.band];
  const std::int64_t width = plane.width();
  const Predictor predictor(task);
  Neighbours neighbours(task.recipe, task.planes, task.band);
  const Buffer<std::int32_t> guesses(width);
  const Buffer<std::int32_t> wide_contexts(width);
  const hn::ScalableTag<std::int32_t> d;
  const hn::Rebind<std::uint8_t, decltype(d)> narrow;
  const auto model = task.recipe.network ? model_row<true> : model_row<false>;
  for_each_row(plane.extent(), [&](const Extent& at, std::int64_t number) HWY_ATTR {
    const Row& row = neighbours.row(at);
    predictor.sum_far(row);
    guess_row(row, predictor.near(), guesses.data(), row.residuals);
    model(task, row, predictor.near(), guesses.data(), numbers + number * width,
          wide_contexts.data());
    for (std::int64_t x = 0; x < width; x += block) {
      hn::StoreU(hn::DemoteTo(narrow, hn::LoadU(d, &wide_contexts[x])), narrow,
                 contexts + number * width + x);
    }
  });
}

void find_residuals(const BandTask& task, const Rows& rows) {
  const Plane& plane = task.planes[task.band];
  const Predictor predictor(task);
  Neighbours neighbours(task.recipe, task.planes, task.band, Neighbours::values_only);
  const Buffer<std::int32_t> guesses(plane.width());
  // Whole blocks would reach into the next row, which may be another thread's.
  const Buffer<std::int32_t> residuals(plane.width());
  for_each_row(plane.extent(), rows, [&](const Extent& at, std::int64_t) HWY_ATTR {
    const Row& row = neighbours.row(at);
    predictor.sum_far<true, false>(row);
    guess_row(row, predictor.near(), guesses.data(), residuals.data());
    std::copy_n(residuals.data(), row.width, row.residuals);
  });
}

void count_tokens(const BandTask& task, const Rows& rows, TokenCounts& counts) {
  const Plane& plane = task.planes[task.band];
  const std::int64_t width = plane.width();
  const Predictor predictor(task);
  Neighbours neighbours(task.recipe, task.planes, task.band);
  const Buffer<std::int32_t> guesses(width);
  const Buffer<std::uint32_t> numbers(width);
  const Buffer<std::int32_t> contexts(width);
  const auto model = task.recipe.network ? model_row<true> : model_row<false>;
  for_each_row(plane.extent(), rows, [&](const Extent& at, std::int64_t) HWY_ATTR {
    const Row& row = neighbours.row(at);
    std::int32_t* const guess = guesses.data();
    std::uint32_t* HWY_RESTRICT const tokens = numbers.data();
    const std::int32_t* const context = contexts.data();
    // A residual gives its guess back, unless it was clamped.
    std::int32_t largest = 0;
    for (std::int64_t x = 0; x < width; ++x) {
      guess[x] = 16 * row.values[x] - row.residuals[x];
      largest = std::max(largest, row.values[x] == absent ? 0 : std::abs(row.residuals[x]));
    }
    if (largest < largest_residual) {
      predictor.sum_far<false, true>(row);
    } else {
      predictor.sum_far(row);
      guess_row(row, predictor.near(), guess, contexts.data());
    }
    model(task, row, predictor.near(), guess, tokens, contexts.data());
    // `token_of`, from a float's exponent and first two bits. It is near enough past 2^24.
    for (std::int64_t x = 0; x < in_blocks(width); ++x) {
      const auto number = static_cast<float>(static_cast<std::int32_t>(tokens[x] & 0x7fffffffU));
      const std::uint32_t token = (std::bit_cast<std::uint32_t>(number) >> 21U) - 127 * 4;
      tokens[x] = tokens[x] < plain_tokens ? tokens[x] : token % token_count;
    }
    for (std::int64_t x = 0; x < width; ++x) {
      if (context[x] != skipped) ++counts[context[x]][tokens[x]];
    }
  });
}

void resample(const std::int32_t* cells, const std::int32_t* sources, bool thins,
              std::int64_t width, std::int32_t* target) {
  if (thins) {
    std::transform(sources, sources + width, target, [=](auto at) HWY_ATTR { return cells[at]; });
    return;
  }
  const hn::ScalableTag<std::int32_t> d;
  for (std::int64_t x = 0; x < width; x += block) {
    const auto places = hn::Sub(hn::LoadU(d, sources + x), hn::Set(d, sources[x]));
    const auto near = hn::LoadU(d, cells + sources[x]);
    hn::StoreU(hn::TableLookupLanes(near, hn::IndicesFromVec(d, places)), d, target + x);
  }
}

/// Eight vectors of sums at a time stay in registers.
void sum_products(const double* rows, std::span<const double> weights, std::int64_t width,
                  std::int64_t pitch, double* sums) {
  const hn::CappedTag<double, 8> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  for (std::int64_t a = 0; a < width; a += lanes) {
    for (std::int64_t b = 0; b < std::min(a + lanes, width); b += 8) {
      std::array<hn::Vec<decltype(d)>, 8> tile;
      SHOAL_EACH(at, 8) tile[at] = hn::Zero(d);
      const double* row = rows;
      for (const double weight : weights) {
        const auto scaled = hn::Mul(hn::Set(d, weight), hn::LoadU(d, row + a));
        SHOAL_EACH(at, 8) tile[at] = hn::Add(tile[at], hn::Mul(scaled, hn::Set(d, row[b + at])));
        row += width;
      }
      SHOAL_EACH(at, 8) hn::StoreU(tile[at], d, sums + (b + at) * pitch + a);
    }
  }
}

/// A lookup, because the branch in `Forecast::context` cannot be predicted.
class TableFinder {
 public:
  explicit TableFinder(const Recipe& recipe) {
    for (std::int32_t coarse = 0; coarse < std::ssize(tables_[0]); ++coarse) {
      for (const std::int32_t guess : {0, 3, 6}) {
        const Forecast forecast{guess, std::min(4 * coarse, highest_level)};
        tables_[forecast.nearness()][coarse] = &recipe.tables[forecast.context()];
      }
    }
  }

  HWY_INLINE const Table& operator()(const Forecast& forecast) const {
    return *tables_[forecast.nearness()][forecast.level >> 2];
  }

  /// The same for the level of `error`, which a bit count finds sooner than `level_of` does.
  HWY_INLINE const Table& operator()(const Forecast& forecast, std::uint32_t error) const {
    const std::uint32_t doubled = 2 * (error >> 4U) + 2;
    const std::uint32_t octave = 30 - hwy::Num0BitsAboveMS1Bit_Nonzero32(doubled);
    return *tables_[forecast.nearness()][2 * octave - 2 + (doubled >> octave)];
  }

 private:
  std::array<std::array<const Table*, 64>, 3> tables_{};
};

template <bool has_network, bool has_mask>
void decode_row(const BandTask& task, const Row& row, const Predictor::Near near,
                const TableFinder& table_for, const std::uint8_t* mask, LaneReader& shared_lane) {
  LaneReader lane = shared_lane;
  std::int32_t* const values = row.values;
  std::int32_t* const residuals = row.residuals;
  const std::int64_t width = row.width;
  Seen one{absent, 0};
  Seen two = one;
  Seen three = one;
  std::int64_t complete_from = tap_reach;
  for (std::int64_t x = 0; x < width; ++x) {
    Seen now{absent, 0};
    if (!has_mask || mask[x] == 0) [[likely]] {
      std::int32_t guess = 0;
      std::uint32_t error = 0;
      if (x >= complete_from) [[likely]] {
        guess = near.guess<true>(x, one.value, two.value, three.value);
        error = near.error<true>(x, one, two, three);
      } else {
        guess = near.guess<false>(x, one.value, two.value, three.value);
        error = near.error<false>(x, one, two, three);
      }
      Forecast forecast{guess, level_of(error)};
      if constexpr (has_network) forecast = forecast_with_network(task, row, x, guess, error);
      now.value =
          forecast.value(lane.get(has_network ? table_for(forecast) : table_for(forecast, error)));
      // The next cell waits for this, so the rare clamp is a branch.
      std::int32_t residual = 16 * now.value - guess;
      if (static_cast<std::uint32_t>(residual + largest_residual) > 2 * largest_residual)
          [[unlikely]] {
        residual = residual_of(now.value, guess);
      }
      residuals[x] = residual;
      now.size = std::abs(residual);
    }
    if (now.value == absent) [[unlikely]] {
      complete_from = x + 1 + tap_reach;
    }
    values[x] = now.value;
    three = two;
    two = one;
    one = now;
  }
  shared_lane = lane;
}

void decode_band(const BandTask& task, const std::uint8_t* mask, std::span<LaneReader> lanes) {
  const Plane& plane = task.planes[task.band];
  const Predictor predictor(task);
  Neighbours neighbours(task.recipe, task.planes, task.band);
  const TableFinder table_for(task.recipe);
  const auto decode = task.recipe.network
                          ? (mask != nullptr ? decode_row<true, true> : decode_row<true, false>)
                          : (mask != nullptr ? decode_row<false, true> : decode_row<false, false>);
  for_each_row(plane.extent(), [&](const Extent& at, std::int64_t number) HWY_ATTR {
    const Row& row = neighbours.row(at);
    predictor.sum_far(row);
    decode(task, row, predictor.near(), table_for,
           mask == nullptr ? nullptr : mask + number * row.width, lanes[number % most_lanes]);
  });
}

}  // namespace
}  // namespace shoal::codec::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::codec::simd {

HWY_EXPORT(model_band);
HWY_EXPORT(find_residuals);
HWY_EXPORT(count_tokens);
HWY_EXPORT(resample);
HWY_EXPORT(sum_products);
HWY_EXPORT(decode_band);

void model_band(const BandTask& task, std::uint32_t* numbers, std::uint8_t* contexts) {
  HWY_DYNAMIC_DISPATCH(model_band)(task, numbers, contexts);
}

void find_residuals(const BandTask& task, const Rows& rows) {
  HWY_DYNAMIC_DISPATCH(find_residuals)(task, rows);
}

void count_tokens(const BandTask& task, const Rows& rows, TokenCounts& counts) {
  HWY_DYNAMIC_DISPATCH(count_tokens)(task, rows, counts);
}

void resample(const std::int32_t* cells, const std::int32_t* sources, bool thins,
              std::int64_t width, std::int32_t* target) {
  HWY_DYNAMIC_DISPATCH(resample)(cells, sources, thins, width, target);
}

void sum_products(const double* rows, std::span<const double> weights, std::int64_t width,
                  std::int64_t pitch, double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_products)(rows, weights, width, pitch, sums);
}

void decode_band(const BandTask& task, const std::uint8_t* mask, std::span<LaneReader> lanes) {
  HWY_DYNAMIC_DISPATCH(decode_band)(task, mask, lanes);
}

}  // namespace shoal::codec::simd
#endif
