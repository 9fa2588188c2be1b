// Each band's linear prediction and expected error, by weighted least squares.

#include <cmath>
#include <numeric>

#include "codec/fit/fit.h"
#include "codec/fit/regression.h"

namespace shoal::codec {
namespace {

/// A smaller band cannot pay for weights of its own.
constexpr std::int64_t least_cells = 200;

double dot(const std::vector<double>& weights, std::span<const double> row) {
  return std::inner_product(weights.begin(), weights.end(), row.begin(), 0.0);
}

double mean_size(std::span<const double> row) {
  double sum = 0;
  for (const double term : row.first(row.size() - 1)) sum += std::abs(term);
  return sum / static_cast<double>(row.size() - 1);
}

std::int64_t spacing_for(std::int64_t cells, std::int64_t most, Effort effort) {
  const std::int64_t wanted = std::clamp<std::int64_t>(cells / 24, 600, most);
  return ceil_div(cells, effort == Effort::max ? 12 * wanted : wanted);
}

/// Enough bits that rounding the weights costs no more than storing them, yet no overflow.
int precision_for(const Regression& data, const std::vector<double>& weights, double cells) {
  const auto add = [&](std::pair<double, double>& total, std::span<const double> row) {
    const double guess = dot(weights, row);
    const double size = mean_size(row);
    total = {total.first + size / (std::abs(row.back() - guess) + 0.7 + size / 4096),
             std::max(total.second, std::abs(guess))};
  };
  double leverage = 0;
  double largest = 1;
  for (const auto& [sum, guess] : data.totals(std::pair(0.0, 0.0), add)) {
    leverage += sum;
    largest = std::max(largest, guess);
  }
  leverage /= static_cast<double>(data.count());
  const double useful = std::log2(1 + leverage * std::sqrt(cells) / 4);
  return static_cast<int>(std::clamp(std::min(useful, 30 - std::log2(largest)), 4.0, 14.0));
}

void solve_weights(Band& band, Regression& data, bool is_lowest, double cells, Effort effort) {
  data.set_equations(is_lowest ? 0.1 : 4);
  std::vector<double> weights = data.solve();
  for (int round = (is_lowest ? 1 : 0) + (effort == Effort::max ? 2 : 0); round > 0; --round) {
    data.accumulate([&](auto row) { return 1 / (std::abs(row.back() - dot(weights, row)) + 0.7); });
    data.set_equations(1);
    weights = data.solve();
  }
  band.precision = precision_for(data, weights, cells);
  std::ranges::transform(weights, band.weights.begin(), [&](double weight) {
    return std::lround(std::ldexp(std::clamp(weight, -60.0, 60.0), band.precision));
  });
}

double weight_for_gains(const std::vector<double>& gains, std::span<const double> row) {
  return 1 / std::pow(1 + dot(gains, row), 2);
}

void solve_gains(Band& band, Regression& data, Effort effort) {
  std::vector<double> gains;
  for (int round = 0; round < (effort == Effort::max ? 3 : 1); ++round) {
    if (round > 0) data.accumulate([&](auto row) { return weight_for_gains(gains, row); });
    data.set_equations(1);
    for (gains = data.solve(); std::ranges::min(gains) < -1e-9; gains = data.solve()) {
      data.exclude(static_cast<int>(std::ranges::min_element(gains) - gains.begin()));
    }
  }
  const auto in_64ths = [](double gain) { return std::lround(64 * std::min(gain, 16000.0)); };
  std::transform(gains.begin(), gains.end() - 1, band.gains.begin(), in_64ths);
  band.bias = static_cast<std::int32_t>(in_64ths(gains.back()));
}

/// One for each band, with up to about `most` of its cells, and none unless it has `least`.
std::vector<Regression> regressions(const Recipe& recipe, std::span<const Layer> layers, int inputs,
                                    std::int64_t least, std::int64_t most, Effort effort) {
  std::vector<Regression> all(recipe.bands.size());
  parallel_for(std::ssize(all), [&](std::int64_t at) {
    const auto band = static_cast<int>(at);
    const std::int64_t cells = cells_in(layers, band);
    if (cells >= least)
      all[band] = {inputs, band, spots_in(layers, band, spacing_for(cells, most, effort))};
  });
  return all;
}

}  // namespace

void fit_weights(Recipe& recipe, std::span<const Layer> layers, double share, Effort effort) {
  const int taps = recipe.tap_count();
  const auto describe = [&](int band, const Row& row, std::int64_t x, std::span<double> inputs) {
    Terms terms;
    const double reference = value_terms(row, x, taps, band, terms);
    // The lowest band's values are far from zero, and say nothing of a detail's.
    for (int link = 0; link < link_count; ++link) {
      if (recipe.bands[band].links[link] == 0) terms[taps + link] = 0;
    }
    std::copy_n(terms.begin(), taps + link_count, inputs.begin());
    inputs.back() = row.values[x] - reference;
  };
  auto all = regressions(recipe, layers, recipe.term_count(), least_cells, 6000, effort);
  // Bits grow with the logarithm of an error, so the rough cells must not outweigh the smooth.
  Regression::gather(recipe, all, Neighbours::values_only, describe,
                     [](int, auto row) { return 1 / (1 + mean_size(row)); });
  parallel_for(std::ssize(all), [&](std::int64_t band) {
    Regression data = std::move(all[band]);
    if (data.count() == 0) return;
    const double cells = share * static_cast<double>(cells_in(layers, static_cast<int>(band)));
    solve_weights(recipe.bands[band], data, band == 0, cells, effort);
  });
}

void fit_gains(Recipe& recipe, std::span<const Layer> layers, Effort effort) {
  const int count = recipe.term_count();
  const auto describe = [&](int, const Row& row, std::int64_t x, std::span<double> inputs) {
    Terms terms;
    size_terms(row, x, recipe.tap_count(), terms);
    std::copy_n(terms.begin(), count, inputs.begin());
    inputs[count] = 16;
    inputs.back() = std::abs(1.0 * row.residuals[x]);
  };
  std::vector<std::vector<double>> starts;
  for (const Band& band : recipe.bands) {
    std::vector<double>& gains = starts.emplace_back(count + 1);
    for (int term = 0; term < count; ++term) gains[term] = band.gains[term] / 64.0;
  }
  auto all = regressions(recipe, layers, count + 1, 2 * least_cells, 4000, effort);
  Regression::gather(recipe, all, Neighbours::with_residuals, describe,
                     [&](int band, auto row) { return weight_for_gains(starts[band], row); });
  parallel_for(std::ssize(all), [&](std::int64_t band) {
    Regression data = std::move(all[band]);
    if (data.count() >= least_cells) solve_gains(recipe.bands[band], data, effort);
  });
}

}  // namespace shoal::codec
