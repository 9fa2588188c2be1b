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

/// Halves, whose difference cannot overflow.
double gap_between(double low, double high) { return high / 2 - low / 2; }

/// Whether some values, with the least and the greatest, show that none is far. The others can only
/// fill their gaps.
bool has_none_far(std::vector<double> known) {
  std::array<double, most_far_values + 2> least{};
  std::array<double, most_far_values + 2> greatest{};
  for (std::size_t at = 0; at < least.size(); ++at) {
    if (known.empty()) return false;
    std::tie(least[at], greatest[at]) = std::pair(std::ranges::min(known), std::ranges::max(known));
    if (least[at] == greatest[at]) return false;
    std::erase_if(known, [&](double value) { return value == least[at] || value == greatest[at]; });
  }
  const double reach = far_share * gap_between(least[most_far_values], greatest[most_far_values]);
  for (int at = 0; at < most_far_values; ++at) {
    if (gap_between(least[at], least[at + 1]) > reach) return false;
    if (gap_between(greatest[at + 1], greatest[at]) > reach) return false;
  }
  return true;
}

struct OuterValues {
  /// The least and the greatest distinct ones, in order.
  std::vector<double> values;
  bool all_are_near = false;
};

/// Each pair takes another look at some bricks, so it stops at two if it knows that none is far.
OuterValues outer_values(Source& source, double fill, std::vector<Survey> surveys) {
  std::set<double> values;
  std::vector<double> known;
  bool all_are_near = false;
  for (int pairs = 1;; ++pairs) {
    Survey all;
    for (const Survey& survey : surveys) {
      all.add(survey);
      if (pairs <= 2 && survey.low <= survey.high)
        known.insert(known.end(), {survey.low, survey.high});
    }
    if (all.low > all.high) break;
    values.insert({all.low, all.high});
    all_are_near = pairs == 2 && has_none_far(known);
    if (all_are_near || pairs == most_far_values + 2 || all.low == all.high) break;
    narrow(source,
           {fill, next_towards(source.dtype, all.low, all.high),
            next_towards(source.dtype, all.high, all.low)},
           surveys);
  }
  return {{values.begin(), values.end()}, all_are_near};
}

/// The places of the first and the last of `values` that are not far.
std::pair<std::size_t, std::size_t> near_values(const std::vector<double>& values) {
  const auto gap = [&](std::size_t from, std::size_t to) {
    return gap_between(values[from], values[to]);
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
  const auto [values, all_are_near] = outer_values(source, fill, {surveys.begin(), surveys.end()});
  if (values.empty()) return {.valid = {fill}};
  if (values.size() == 1) return {0, {fill, values[0], values[0]}, values[0], values[0]};
  const auto [first, last] =
      all_are_near ? std::pair<std::size_t, std::size_t>(0, 3) : near_values(values);
  const Tolerance tolerance{
      0, {fill, values[first], values[last]}, values[first + 1], values[last - 1]};
  narrow(source, tolerance.valid, surveys);
  return tolerance;
}

}  // namespace shoal::codec
