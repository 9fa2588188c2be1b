#include "codec/fit/regression.h"

#include <cmath>

namespace shoal::codec {

Regression::Regression(int inputs, int band, std::vector<Spot> spots)
    : inputs_(inputs),
      spots_(std::move(spots)),
      part_spots_(std::clamp<std::int64_t>(ceil_div(std::ssize(spots_), 16), 48, 96)) {
  std::vector<std::int64_t> counts;
  for (std::int64_t part = 0; part * part_spots_ < std::ssize(spots_); ++part) {
    counts.push_back(cells_at(spots_of(part), band) * (inputs_ + 1));
  }
  for (Buffer<double>& rows : buffers_of<double>(counts))
    parts_.emplace_back().rows = std::move(rows);
}

std::span<const Spot> Regression::spots_of(std::int64_t part) const {
  const std::span rest = std::span(spots_).subspan(part * part_spots_);
  return rest.first(std::min<std::int64_t>(part_spots_, std::ssize(rest)));
}

std::int64_t Regression::count() const {
  std::int64_t rows = 0;
  for (const Part& part : parts_) rows += part.count;
  return rows;
}

void Regression::set_equations(double ridge) {
  normal_.assign(inputs_, std::vector<double>(inputs_ + 1));
  for (const Part& part : parts_) {
    for (int a = 0; a < inputs_; ++a) {
      for (int b = a; b <= inputs_; ++b) normal_[a][b] += part.sums[a * pitch() + b];
    }
  }
  for (int a = 0; a < inputs_; ++a) {
    normal_[a][a] += normal_[a][a] * 1e-12 + ridge;
    for (int b = 0; b < a; ++b) normal_[a][b] = normal_[b][a];
  }
}

void Regression::exclude(int input) {
  std::ranges::fill(normal_[input], 0);
  normal_[input][input] = 1;
}

std::vector<double> Regression::solve() const {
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

}  // namespace shoal::codec
