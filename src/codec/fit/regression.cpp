#include "codec/fit/regression.h"

#include <cmath>

namespace shoal::codec {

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
