#include "codec/fit/fitting.h"

#include <shoal/device.h>

#include <atomic>
#include <cmath>
#include <memory>
#include <ranges>
#include <utility>

#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// Until they are fitted: the nearest taps count double.
void set_even_gains(Recipe& recipe) {
  for (Band& band : recipe.bands) {
    for (int term = 0; term < recipe.term_count(); ++term) {
      band.gains[term] = (term < 3 ? 128 : 64) / (recipe.term_count() + 3);
    }
  }
}

/// A guess at a context's counts, for bricks unlike any in the sample.
Counts guessed_counts(int context) {
  constexpr double weight = 400;
  const int coarse = context < 39 ? context / 3 : context - 26;
  const double mean = context < band_contexts        ? std::exp2(coarse / 2.0) / 32
                      : context < correction_context ? std::exp2(context - band_contexts + 3)
                                                     : 1;
  const double decay = std::log1p(1 / mean);
  Counts counts{};
  double first = 0;
  for (std::uint32_t token = 0; token < token_count; ++token) {
    const double next = first + std::exp2(raw_bits_of(token));
    counts[token] = weight * (std::exp(-decay * first) - std::exp(-decay * next));
    first = next;
  }
  return counts;
}

const Counts& prior(int context) {
  static const auto all = [] {
    std::array<Counts, context_count> counts{};
    for (int each = 0; each < context_count; ++each) counts[each] = guessed_counts(each);
    return counts;
  }();
  return all[context];
}

/// Roughly a band's bits, and those that its outer cells add by being outer.
std::pair<double, double> edge_cost(const Plane& plane) {
  if (plane.empty) return {};
  const Extent& extent = plane.extent();
  const auto is_outer = [&](int axis, std::int64_t at) {
    return extent[axis] > 2 && (at == 0 || at == extent[axis] - 1);
  };
  std::array<std::int64_t, 2> bits{};
  std::array<std::int64_t, 2> cells{};
  for_each_row(extent, [&](const Extent& at, std::int64_t row) {
    const bool outer_row = is_outer(0, at[0]) || is_outer(1, at[1]) || is_outer(2, at[2]);
    const std::int32_t* const values = plane.values(row);
    const auto bits_at = [&](std::int64_t x) {
      return std::bit_width(2 * fold(values[x]) + 1) - 1;
    };
    const std::int64_t ends = is_outer(last_axis, 0) ? 1 : 0;
    std::int64_t inner_bits = 0;
    for (std::int64_t x = ends; x < plane.width() - ends; ++x) inner_bits += bits_at(x);
    bits[outer_row ? 1 : 0] += inner_bits;
    cells[outer_row ? 1 : 0] += plane.width() - 2 * ends;
    bits[1] += ends * (bits_at(0) + bits_at(plane.width() - 1));
    cells[1] += 2 * ends;
  });
  return {static_cast<double>(bits[0] + bits[1]),
          bits[1] - static_cast<double>(bits[0] * cells[1]) / cells[0]};
}

}  // namespace

Fitting::Fitting(Recipe start, Role role, Effort effort, const Bricklist& bricks, double share,
                 std::vector<Layer> layers)
    : recipe(std::move(start)), role_(role), effort_(effort), layers_(std::move(layers)) {
  set_even_gains(recipe);
  add(bricks, share);
}

void Fitting::add(const Bricklist& bricks, double share) {
  const std::int64_t known = std::ssize(layers_);
  bricks_ = bricks;
  share_ = share;
  layers_.resize(bricks.size());
  parallel_for(std::ssize(bricks) - known, [&](std::int64_t index) {
    const Integers& brick = *bricks[known + index];
    layers_[known + index] =
        role_ == mask_role ? Layer::of_mask(brick) : Layer::of_values(brick, recipe);
  });
  has_weights_ = has_residuals_ = false;
}

void Fitting::find_weights() {
  if (!std::exchange(has_weights_, true)) fit_weights(recipe, layers_, share_, effort_);
}

std::vector<Fitting::Piece> Fitting::pieces(std::int64_t stride) const {
  constexpr std::int64_t piece_cells = 16384;
  std::vector<Piece> all;
  // The last bands are the largest.
  for (int band = static_cast<int>(recipe.bands.size()); band-- > 0;) {
    for (const Layer& layer : layers_) {
      const Plane& plane = layer.planes[band];
      if (plane.empty) continue;
      const std::int64_t rows = rows_of(plane.extent());
      const std::int64_t step = ceil_div(piece_cells, plane.width()) * stride;
      for (std::int64_t first = stride / 2; first < rows; first += step) {
        all.push_back({{recipe, layer.planes, band, layer.limits},
                       {first, std::min(first + step, rows), stride}});
      }
    }
  }
  return all;
}

void Fitting::find_residuals() {
  find_weights();
  if (std::exchange(has_residuals_, true)) return;
  const std::vector<Piece> all = pieces(1);
  parallel_for(std::ssize(all),
               [&](std::int64_t at) { simd::find_residuals(all[at].task, all[at].rows); });
}

void Fitting::count(std::int64_t stride) {
  const std::vector<Piece> all = pieces(stride);
  const std::int64_t tasks = std::ssize(all);
  std::vector<std::unique_ptr<simd::TokenCounts>> parts(
      std::min<std::int64_t>(thread_count(), tasks));
  std::atomic<std::int64_t> next = 0;
  parallel_for(std::ssize(parts), [&](std::int64_t part) {
    simd::TokenCounts& counts = *(parts[part] = std::make_unique<simd::TokenCounts>());
    for (std::int64_t task = next++; task < tasks; task = next++) {
      simd::count_tokens(all[task].task, all[task].rows, counts);
    }
  });
  const auto weight = static_cast<double>(stride);
  parallel_ranges(band_contexts, 5, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t context = first; context < end; ++context) {
      histogram_[context] = {};
      for (const auto& part : parts) {
        for (std::uint32_t token = 0; token < token_count; ++token) {
          histogram_[context][token] += weight * (*part)[context][token];
        }
      }
    }
  });
}

void Fitting::count_corrections() {
  const std::int64_t first = std::exchange(corrected_, std::ssize(layers_));
  std::vector<std::array<Counts, context_count - band_contexts>> parts(corrected_ - first);
  parallel_for(std::ssize(parts), [&](std::int64_t at) {
    const auto segments = layers_[first + at].corrections(*bricks_[first + at], recipe);
    for (const Symbol& symbol : std::views::join(segments)) {
      ++parts[at][symbol.context - band_contexts][token_of(symbol.number)];
    }
  });
  for (const auto& part : parts) {
    for (int context = band_contexts; context < context_count; ++context) {
      Counts& counts = histogram_[context];
      std::ranges::transform(counts, part[context - band_contexts], counts.begin(), std::plus{});
    }
  }
}

void Fitting::measure(std::int64_t stride) {
  const auto count_bands = [&] {
    find_residuals();
    if (std::exchange(counted_stride_, stride) != stride) count(stride);
  };
  if (!recipe.is_wavelet() || corrected_ == std::ssize(layers_)) return count_bands();
  // A brick's corrections are one long task, and need no weights.
  side_by_side(count_bands, [&] { count_corrections(); });
}

double Fitting::bits() const {
  double total = 0;
  for (const Counts& counts : histogram_) total += cost_of(counts);
  return total;
}

double Fitting::edge_share() const {
  const std::int64_t details = std::ssize(recipe.bands) - 1;
  std::vector<std::pair<double, double>> costs(layers_.size() * details);
  parallel_for(std::ssize(costs), [&](std::int64_t at) {
    costs[at] =
        edge_cost(layers_[at % std::ssize(layers_)].planes[details - at / std::ssize(layers_)]);
  });
  double all = 1;
  double edges = 0;
  for (const auto& [bits, added] : costs) {
    all += bits;
    edges += added;
  }
  return edges / all;
}

void Fitting::refine(const Bricklist& bricks, double share) {
  find_residuals();
  fit_gains(recipe, layers_, effort_);
  share_ = share;
  if (bricks.size() > layers_.size()) add(bricks, share);
  find_weights();
  counted_stride_ = 0;
}

void Fitting::try_network() {
  const double before = bits();
  recipe.network = fit_network(recipe, layers_);
  BitWriter weights;
  write_network(weights, *recipe.network);
  const Histogram linear = histogram_;
  count(1);
  if ((before - bits()) * share_ > 8.0 * static_cast<double>(weights.take().size())) return;
  recipe.network.reset();
  histogram_ = linear;
}

Recipe Fitting::finish() {
  const int used = recipe.is_wavelet() ? context_count : role_ == mask_role ? 48 : band_contexts;
  std::vector<Roots> roots(context_count);
  parallel_ranges(context_count, 8, [&](std::int64_t first, std::int64_t end) {
    for (int context = static_cast<int>(first); context < end; ++context) {
      Counts& counts = histogram_[context];
      if (share_ > 1 && context < used) {
        std::ranges::transform(counts, prior(context), counts.begin(), std::plus{});
      }
      roots[context] = roots_of(counts);
    }
  });
  recipe.set_roots(std::move(roots));
  return std::move(recipe);
}

}  // namespace shoal::codec
