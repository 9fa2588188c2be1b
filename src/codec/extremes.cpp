#include "codec/extremes.h"

#include <cmath>
#include <set>

namespace shoal::codec {
namespace {

/// On each side. A file may have several marks, such as `_FillValue` and `missing_value`.
constexpr int most_far_values = 3;
/// A value is far if its gap to the rest is more than this share of their range.
constexpr double far_share = 0.25;

/// Surveys those bricks again that have cells outside `valid`.
void narrow(Source& source, const Valid& valid, std::span<Survey> surveys) {
  std::vector<std::int64_t> indices;
  for (std::int64_t index = 0; index < std::ssize(surveys); ++index) {
    if (surveys[index].low < valid.least || surveys[index].high > valid.greatest) {
      indices.push_back(index);
    }
  }
  if (indices.empty()) return;
  const std::vector<Survey> narrowed = source.survey(indices, valid);
  for (std::size_t at = 0; at < indices.size(); ++at) surveys[indices[at]] = narrowed[at];
}

double next_towards(DType dtype, double value, double target) {
  if (dtype == DType::f64) return std::nextafter(value, target);
  return std::nextafter(static_cast<float>(value), static_cast<float>(target));
}

/// The `count` least and the `count` greatest distinct values, in order.
std::vector<double> outer_values(Source& source, double fill, std::vector<Survey> surveys,
                                 int count) {
  std::set<double> values;
  while (true) {
    Survey all;
    for (const Survey& survey : surveys) all.add(survey);
    if (all.low > all.high) break;
    values.insert({all.low, all.high});
    if (--count == 0 || all.low == all.high) break;
    narrow(source,
           {fill, next_towards(source.dtype, all.low, all.high),
            next_towards(source.dtype, all.high, all.low)},
           surveys);
  }
  return {values.begin(), values.end()};
}

/// The places of the first and the last of `values` that are not far.
std::pair<std::size_t, std::size_t> near_values(const std::vector<double>& values) {
  // Halves, whose difference cannot overflow.
  const auto gap = [&](std::size_t from, std::size_t to) {
    return values[to] / 2 - values[from] / 2;
  };
  std::size_t closest = 0;
  for (std::size_t at = 1; at + 1 < values.size(); ++at) {
    if (gap(at, at + 1) < gap(closest, closest + 1)) closest = at;
  }
  // An array of few values has no bulk to start from, and its own spacing is not far.
  const bool has_bulk = values.size() == 2 * (most_far_values + 2);
  std::size_t first = has_bulk ? most_far_values : closest;
  std::size_t last = has_bulk ? values.size() - 1 - most_far_values : closest + 1;
  while (true) {
    const double reach = std::max(far_share * gap(first, last), 2 * gap(closest, closest + 1));
    if (first > 0 && gap(first - 1, first) <= reach) {
      --first;
    } else if (last + 1 < values.size() && gap(last, last + 1) <= reach) {
      ++last;
    } else {
      return {first, last};
    }
  }
}

}  // namespace

Tolerance find_extremes(Source& source, double fill, std::span<Survey> surveys) {
  const std::vector<double> values =
      outer_values(source, fill, {surveys.begin(), surveys.end()}, most_far_values + 2);
  if (values.empty()) return {.valid = {fill}};
  if (values.size() == 1) return {0, {fill, values[0], values[0]}, values[0], values[0]};
  const auto [first, last] = near_values(values);
  const Tolerance tolerance{
      0, {fill, values[first], values[last]}, values[first + 1], values[last - 1]};
  narrow(source, tolerance.valid, surveys);
  return tolerance;
}

}  // namespace shoal::codec
