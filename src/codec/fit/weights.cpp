// Each band's linear prediction and expected error, by weighted least squares.

#include <cmath>
#include <numeric>

#include "codec/fit/fit.h"
#include "codec/fit/observations.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// A smaller band cannot pay for weights of its own.
constexpr std::int64_t least_cells = 200;

/// Rows of inputs, each followed by its target.
class Regression {
 public:
  explicit Regression(int inputs) : inputs_(inputs) {}

  [[nodiscard]] std::int64_t count() const { return std::ssize(rows_) / (inputs_ + 1); }
  [[nodiscard]] std::span<const double> row(std::int64_t index) const {
    return std::span(rows_).subspan(index * (inputs_ + 1), inputs_ + 1);
  }

  void add(std::span<const std::int32_t> terms, std::initializer_list<double> rest) {
    rows_.insert(rows_.end(), terms.begin(), terms.end());
    rows_.insert(rows_.end(), rest);
  }

  /// `weigh(row)` is a row's importance. `ridge` pulls the solution toward zero.
  template <class Weigh>
  void accumulate(const Weigh& weigh, double ridge) {
    normal_.assign(inputs_, std::vector<double>(inputs_ + 1));
    for (std::int64_t index = 0; index < count(); ++index) {
      const std::span<const double> terms = row(index);
      const double weight = weigh(terms);
      for (int a = 0; a < inputs_; ++a) {
        const double scaled = weight * terms[a];
        if (scaled == 0) continue;
        double* const __restrict sums = normal_[a].data();
        for (int b = a; b <= inputs_; ++b) sums[b] += scaled * terms[b];
      }
    }
    for (int a = 0; a < inputs_; ++a) {
      normal_[a][a] += normal_[a][a] * 1e-12 + ridge;
      for (int b = 0; b < a; ++b) normal_[a][b] = normal_[b][a];
    }
  }

  /// Holds an input's coefficient at zero.
  void exclude(int input) {
    std::ranges::fill(normal_[input], 0);
    normal_[input][input] = 1;
  }

  [[nodiscard]] std::vector<double> solve() const {
    std::vector<std::vector<double>> system = normal_;
    for (int pivot = 0; pivot < inputs_; ++pivot) {
      for (int other = 0; other < inputs_; ++other) {
        const double factor = other == pivot ? 0 : system[other][pivot] / system[pivot][pivot];
        for (int at = pivot; at <= inputs_; ++at) system[other][at] -= factor * system[pivot][at];
      }
    }
    std::vector<double> solution(inputs_);
    for (int input = 0; input < inputs_; ++input) {
      const double value = system[input][inputs_] / system[input][input];
      solution[input] = std::isfinite(value) ? value : 0;
    }
    return solution;
  }

 private:
  int inputs_;
  std::vector<double> rows_;
  std::vector<std::vector<double>> normal_;
};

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
  double leverage = 0;
  double largest = 1;
  for (std::int64_t index = 0; index < data.count(); ++index) {
    const std::span<const double> row = data.row(index);
    const double guess = dot(weights, row);
    leverage += mean_size(row) / (std::abs(row.back() - guess) + 0.7 + mean_size(row) / 4096);
    largest = std::max(largest, std::abs(guess));
  }
  leverage /= static_cast<double>(data.count());
  const double useful = std::log2(1 + leverage * std::sqrt(cells) / 4);
  return static_cast<int>(std::clamp(std::min(useful, 30 - std::log2(largest)), 4.0, 14.0));
}

void fit_band_weights(Recipe& recipe, std::span<const Layer> layers, int index, double share,
                      Effort effort) {
  const std::int64_t cells = cells_in(layers, index);
  if (cells < least_cells) return;
  Band& band = recipe.bands[index];
  const int taps = recipe.tap_count();
  Regression data(recipe.term_count());
  observe(recipe, layers, index, spacing_for(cells, 6000, effort),
          [&](const Layer&, const Row& row, std::int64_t x) {
            Terms terms;
            const double reference = value_terms(row, x, taps, index, terms);
            // The lowest band's values are far from zero, and say nothing of a detail's.
            for (int link = 0; link < link_count; ++link) {
              if (band.links[link] == 0) terms[taps + link] = 0;
            }
            data.add(std::span(terms).first(recipe.term_count()), {row.values[x] - reference});
          });
  if (data.count() == 0) return;

  // Bits grow with the logarithm of an error, so the rough cells must not outweigh the smooth.
  data.accumulate([](auto row) { return 1 / (1 + mean_size(row)); }, index == 0 ? 0.1 : 4);
  std::vector<double> weights = data.solve();
  for (int round = (index == 0 ? 1 : 0) + (effort == Effort::max ? 2 : 0); round > 0; --round) {
    data.accumulate([&](auto row) { return 1 / (std::abs(row.back() - dot(weights, row)) + 0.7); },
                    1);
    weights = data.solve();
  }
  band.precision = precision_for(data, weights, share * static_cast<double>(cells));
  std::ranges::transform(weights, band.weights.begin(), [&](double weight) {
    return std::lround(std::ldexp(std::clamp(weight, -60.0, 60.0), band.precision));
  });
}

void fit_band_gains(Recipe& recipe, std::span<const Layer> layers, int index, Effort effort) {
  const std::int64_t cells = cells_in(layers, index);
  if (cells < 2 * least_cells) return;
  Band& band = recipe.bands[index];
  const int count = recipe.term_count();
  Regression data(count + 1);
  observe(recipe, layers, index, spacing_for(cells, 4000, effort),
          [&](const Layer&, const Row& row, std::int64_t x) {
            Terms terms;
            size_terms(row, x, recipe.tap_count(), terms);
            data.add(std::span(terms).first(count), {16, std::abs(1.0 * row.residuals[x])});
          });
  if (data.count() < least_cells) return;

  std::vector<double> gains(count + 1);
  for (int term = 0; term < count; ++term) gains[term] = band.gains[term] / 64.0;
  for (int round = effort == Effort::max ? 3 : 1; round > 0; --round) {
    data.accumulate([&](auto row) { return 1 / std::pow(1 + dot(gains, row), 2); }, 1);
    for (gains = data.solve(); std::ranges::min(gains) < -1e-9; gains = data.solve()) {
      data.exclude(static_cast<int>(std::ranges::min_element(gains) - gains.begin()));
    }
  }
  const auto in_64ths = [](double gain) { return std::lround(64 * std::min(gain, 16000.0)); };
  std::transform(gains.begin(), gains.end() - 1, band.gains.begin(), in_64ths);
  band.bias = static_cast<std::int32_t>(in_64ths(gains.back()));
}

}  // namespace

void fit_weights(Recipe& recipe, std::span<const Layer> layers, double share, Effort effort) {
  parallel_for(std::ssize(recipe.bands), [&](std::int64_t band) {
    fit_band_weights(recipe, layers, static_cast<int>(band), share, effort);
  });
}

void fit_gains(Recipe& recipe, std::span<const Layer> layers, Effort effort) {
  parallel_for(std::ssize(recipe.bands), [&](std::int64_t band) {
    fit_band_gains(recipe, layers, static_cast<int>(band), effort);
  });
}

}  // namespace shoal::codec
