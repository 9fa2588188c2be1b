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
  Regression(int inputs, std::vector<Spot> spots)
      : inputs_(inputs),
        spots_(std::move(spots)),
        parts_(ceil_div(std::ssize(spots_), part_spots)) {}

  /// Fills one for each band, and does their first `accumulate`. `describe(band, row, x, terms)`
  /// gives a cell's inputs and its target, and `weigh` takes the band too.
  template <class Describe, class Weigh>
  static void gather(const Recipe& recipe, std::span<Regression> bands, const Describe& describe,
                     const Weigh& weigh) {
    std::vector<std::pair<int, std::int64_t>> tasks;
    for (int band = 0; band < std::ssize(bands); ++band) {
      for (std::int64_t at = 0; at < std::ssize(bands[band].parts_); ++at)
        tasks.emplace_back(band, at);
    }
    parallel_for(std::ssize(tasks), [&](std::int64_t task) {
      const int band = tasks[task].first;
      Regression& own = bands[band];
      const std::span<const Spot> rest =
          std::span(own.spots_).subspan(tasks[task].second * part_spots);
      std::vector<double> rows;
      rows.reserve(part_spots * 7 * (own.inputs_ + 1));
      observe(recipe, rest.first(std::min<std::int64_t>(part_spots, std::ssize(rest))), band,
              [&](const Layer&, const Row& row, std::int64_t x) {
                rows.resize(rows.size() + own.inputs_ + 1);
                describe(band, row, x, std::span(rows).last(own.inputs_ + 1));
              });
      Part& part = own.parts_[tasks[task].second];
      part.rows = std::move(rows);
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
  static constexpr std::int64_t part_spots = 48;

  struct Part {
    std::vector<double> rows;
    /// The upper triangle of its share of the equations.
    std::vector<double> sums;
  };

  template <class Visit>
  void for_each_row(const Part& part, const Visit& visit) const {
    for (std::span rest(part.rows); !rest.empty(); rest = rest.subspan(inputs_ + 1)) {
      visit(rest.first(inputs_ + 1));
    }
  }

  template <class Weigh>
  void accumulate(Part& part, const Weigh& weigh) const {
    const std::int64_t width = inputs_ + 1;
    part.sums.assign(inputs_ * width, 0);
    for_each_row(part, [&](std::span<const double> terms) {
      const double weight = weigh(terms);
      for (int a = 0; a < inputs_; ++a) {
        const double scaled = weight * terms[a];
        if (scaled == 0) continue;
        double* const __restrict sums = &part.sums[a * width];
        for (int b = a; b <= inputs_; ++b) sums[b] += scaled * terms[b];
      }
    });
  }

  int inputs_ = 0;
  std::vector<Spot> spots_;
  std::vector<Part> parts_;
  std::vector<std::vector<double>> normal_;
};

}  // namespace shoal::codec
