#pragma once

// Weighted least squares over the cells drawn from a band.

#include "codec/fit/observations.h"
#include "runtime/parallel.h"

namespace shoal::codec {

/// Rows of inputs, each followed by its target. They lie in parts that threads work on, and whose
/// sums are added in order, so the result does not depend on the threads.
class Regression {
 public:
  Regression() = default;
  Regression(int inputs, int band, std::vector<Spot> spots);

  /// Fills one for each band, and does their first `accumulate`. `describe(band, row, x, terms)`
  /// gives a cell's inputs and its target, and `weigh` takes the band too.
  template <class Describe, class Weigh>
  static void gather(const Recipe& recipe, std::span<Regression> bands, Neighbours::Wanted wanted,
                     const Describe& describe, const Weigh& weigh) {
    std::vector<std::pair<int, std::int64_t>> tasks;
    for (int band = 0; band < std::ssize(bands); ++band) {
      for (std::int64_t at = 0; at < std::ssize(bands[band].parts_); ++at)
        tasks.emplace_back(band, at);
    }
    parallel_for(std::ssize(tasks), [&](std::int64_t task) {
      const int band = tasks[task].first;
      Regression& own = bands[band];
      const std::span<const Spot> spots = own.spots_of(tasks[task].second);
      const std::int64_t width = own.inputs_ + 1;
      Part& part = own.parts_[tasks[task].second];
      std::int64_t count = 0;
      observe(recipe, spots, band, wanted, [&](const Layer&, const Row& row, std::int64_t x) {
        describe(band, row, x, std::span(&part.rows[width * count++], width));
      });
      part.count = count;
      // Stray bits there could be subnormal, and slow.
      std::fill_n(&part.rows[width * count], slack, 0);
      own.accumulate(part, [&](std::span<const double> row) { return weigh(band, row); });
    });
  }

  [[nodiscard]] std::int64_t count() const;

  /// For each part, `zero` after `add(total, row)` of each of its rows.
  template <class Total, class Add>
  [[nodiscard]] std::vector<Total> totals(const Total& zero, const Add& add) const {
    std::vector<Total> all(parts_.size());
    parallel_for(std::ssize(parts_), [&](std::int64_t at) {
      Total total = zero;
      for_each_row(parts_[at], [&](std::span<const double> row) { add(total, row); });
      all[at] = total;
    });
    return all;
  }

  /// `weigh(row)` is a row's importance.
  template <class Weigh>
  void accumulate(const Weigh& weigh) {
    parallel_for(std::ssize(parts_), [&](std::int64_t at) { accumulate(parts_[at], weigh); });
  }

  /// Sets up the normal equations from what was accumulated. `ridge` pulls the solution toward
  /// zero.
  void set_equations(double ridge);
  /// Holds an input's coefficient at zero.
  void exclude(int input);
  [[nodiscard]] std::vector<double> solve() const;

 private:
  struct Part {
    Buffer<double> rows;
    std::int64_t count = 0;
    /// The upper triangle of its share of the equations.
    Buffer<double> sums;
  };

  [[nodiscard]] std::span<const Spot> spots_of(std::int64_t part) const;
  [[nodiscard]] std::int64_t pitch() const { return round_up(inputs_ + 1, 8); }

  template <class Visit>
  void for_each_row(const Part& part, const Visit& visit) const {
    for (std::int64_t at = 0; at < part.count; ++at) {
      visit(std::span<const double>(&part.rows[at * (inputs_ + 1)], inputs_ + 1));
    }
  }

  template <class Weigh>
  void accumulate(Part& part, const Weigh& weigh) const {
    std::vector<double> weights;
    weights.reserve(part.count);
    for_each_row(part, [&](std::span<const double> terms) { weights.push_back(weigh(terms)); });
    if (!part.sums) part.sums = Buffer<double>(pitch() * pitch());
    simd::sum_products(part.rows.data(), weights, inputs_ + 1, pitch(), part.sums.data());
  }

  int inputs_ = 0;
  std::vector<Spot> spots_;
  /// So that a large band has 16 parts, which divide evenly among the usual numbers of threads.
  std::int64_t part_spots_ = 0;
  std::vector<Part> parts_;
  std::vector<std::vector<double>> normal_;
};

}  // namespace shoal::codec
