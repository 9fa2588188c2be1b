#include "backend/gpu/fft/radices.h"

#include <algorithm>
#include <limits>

#include "runtime/fourier.h"

namespace shoal::gpu {
namespace {

/// Every list of `count` falling radices for `length`, of which none is larger than `most`.
std::vector<Shape> splits_of(std::int64_t length, std::size_t count, std::int64_t largest_composite,
                             std::int64_t most = largest_radix) {
  if (count == 0) return std::vector<Shape>(length == 1 ? 1 : 0);
  std::vector<Shape> all;
  for (std::int64_t radix = 2; radix <= most; ++radix) {
    if (length % radix != 0) continue;
    if (radix > largest_composite && prime_factors(radix).size() > 1) continue;
    for (Shape& radices : splits_of(length / radix, count - 1, largest_composite, radix)) {
      radices.insert(radices.begin(), radix);
      all.push_back(std::move(radices));
    }
  }
  return all;
}

std::vector<Shape> shortest_splits(std::int64_t length, std::int64_t largest_composite) {
  std::vector<Shape> all;
  for (std::size_t count = 1; all.empty(); ++count)
    all = splits_of(length, count, largest_composite);
  return all;
}

/// The most values that a thread holds at once.
std::int64_t held_in(const Staging& staging, std::int64_t length) {
  std::int64_t held = 0;
  for (const std::int64_t radix : staging.radices) {
    held = std::max(held, ceil_div(length / radix, staging.lanes) * radix);
  }
  return held;
}

/// With larger radices, the compiler's use of registers cannot be foreseen.
bool leaves_half_the_registers(const Staging& staging, std::int64_t length) {
  return staging.lanes <= 256 && held_in(staging, length) <= 32 && staging.radices.size() >= 4 &&
         prime_factors(length).back() <= largest_radix_prime;
}

/// How far the registers that a thread wants exceed those that it gets, as a share of the latter.
double register_shortage(const Staging& staging, std::int64_t length, std::int64_t threads) {
  constexpr std::int64_t core_registers = 65536;
  constexpr std::int64_t thread_registers = 255;
  const std::int64_t prime = prime_factors(length).back();
  // The butterfly of a large prime does not work in place.
  const std::int64_t scratch =
      std::ranges::max(staging.radices) + (prime > largest_radix_prime ? prime : 0);
  const std::int64_t wanted =
      std::min(2 * held_in(staging, length) + scratch + 32, thread_registers);
  const std::int64_t given = core_registers / threads / (staging.pairs_up ? 2 : 1);
  return std::max(static_cast<double>(wanted) / static_cast<double>(given) - 1, 0.0);
}

/// In stages with no idle thread. The terms were fitted to the times of stagings on Hopper GPUs.
std::optional<double> cost_of(const Staging& staging, std::int64_t length) {
  constexpr std::int64_t most_held = 56;
  const std::int64_t threads = round_up(staging.lanes, 32);
  // A core deals registers and time to four subgroups at once.
  const std::int64_t dealt = round_up(staging.lanes, 128);
  const double shortage = register_shortage(staging, length, dealt);
  if (held_in(staging, length) > std::max(most_held, prime_factors(length).back()) ||
      shortage > 0.1) {
    return std::nullopt;
  }

  std::int64_t values = 0;
  for (const std::int64_t radix : staging.radices) {
    values += ceil_div(length / radix, staging.lanes) * radix;
  }
  const double stages =
      static_cast<double>(values * (threads + dealt)) / 2 / static_cast<double>(length);
  const std::int64_t first = staging.radices.front();
  const double padding = first % 2 == 0 ? 0.25 : 0;
  const double small_radices =
      3 / static_cast<double>(first) + (std::ranges::min(staging.radices) == 2 ? 0.75 : 0);
  // Alone on a core, few threads cannot hide their waits. A pair hides each other's.
  const double waits =
      staging.pairs_up ? -1.5 : std::max(2.7 - static_cast<double>(threads) / 142, 0.0);
  return stages + padding + small_radices + waits + 14 * shortage;
}

}  // namespace

Shape choose_radices(std::int64_t length) {
  // In a short transform, a stage of 32 is slower than the two that it saves.
  constexpr std::int64_t largest_composite = 20;
  if (length == 1) return {1};
  return std::ranges::max(shortest_splits(length, largest_composite), {},
                          [](const Shape& radices) { return radices.back(); });
}

int cost_in_stages(std::int64_t length) {
  // With small radices alone, a thread has few reads in flight.
  const Shape radices = choose_radices(length);
  return static_cast<int>(radices.size()) + (radices.front() < 10 ? 1 : 0);
}

std::optional<Staging> stage_long_transform(std::int64_t length, std::int64_t most_threads,
                                            bool may_pair_up) {
  constexpr std::int64_t largest_composite = 32;
  constexpr std::int64_t most_butterflies = 4;
  std::vector<Shape> splits = shortest_splits(length, largest_composite);
  for (Shape& radices : splits_of(length, splits[0].size() + 1, largest_composite)) {
    splits.push_back(std::move(radices));
  }
  std::optional<Staging> best;
  double least = std::numeric_limits<double>::infinity();
  for (Shape& radices : splits) {
    // An odd first radix needs no padding, and a large last one few twiddles from memory.
    std::ranges::reverse(radices);
    const auto odd = std::ranges::find_if(radices, [](auto radix) { return radix % 2 == 1; });
    if (odd != radices.end()) std::rotate(radices.begin(), odd, odd + 1);
    for (const std::int64_t radix : radices) {
      for (std::int64_t each = 1; each <= most_butterflies; ++each) {
        Staging staging{radices, ceil_div(length / radix, each)};
        staging.pairs_up = may_pair_up && leaves_half_the_registers(staging, length);
        if (staging.lanes > most_threads) continue;
        const std::optional<double> cost = cost_of(staging, length);
        if (!cost || *cost >= least) continue;
        least = *cost;
        best = staging;
      }
    }
  }
  return best;
}

}  // namespace shoal::gpu
