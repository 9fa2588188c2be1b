#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "backend/cpu/kernels.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

template <class T>
using Key = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// Bits that rise with the value.
template <class T>
Key<T> key_of(T value) {
  constexpr Key<T> sign = Key<T>{1} << (8 * sizeof(T) - 1);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return std::numeric_limits<Key<T>>::max();
    const auto bits = std::bit_cast<Key<T>>(value + 0);  // -0 becomes 0
    return bits >= sign ? ~bits : bits | sign;
  } else {
    return static_cast<Key<T>>(value) ^ (std::is_signed_v<T> ? sign : 0);
  }
}

template <class K>
struct Entry {
  K key;
  std::int32_t position;

  auto operator<=>(const Entry&) const = default;
};

/// A byte at a time, from the lowest. Returns whichever of the two arrays holds the result.
template <class K>
std::span<Entry<K>> radix_sort(std::span<Entry<K>> entries, std::span<Entry<K>> spare) {
  const auto digit = [](K key, std::size_t place) { return (key >> (8 * place)) & 0xffU; };
  std::array<std::array<std::uint32_t, 256>, sizeof(K)> counts{};
  for (const Entry<K>& entry : entries) {
    for (std::size_t place = 0; place < sizeof(K); ++place)
      ++counts[place][digit(entry.key, place)];
  }
  for (std::size_t place = 0; place < sizeof(K); ++place) {
    auto& next = counts[place];
    if (next[digit(entries[0].key, place)] == entries.size()) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Entry<K>& entry : entries) spare[next[digit(entry.key, place)]++] = entry;
    std::swap(entries, spare);
  }
  return entries;
}

template <class T>
void sort_row(std::span<const T> row, bool descending, std::span<std::int32_t> found) {
  constexpr std::size_t least_for_radix = 64;
  // A heap of so few turns nearly every element away with one comparison.
  constexpr std::size_t heap_share = 128;
  using Item = Entry<Key<T>>;
  Item* const memory = scratch<Item, Item>(2 * row.size());
  std::span entries(memory, row.size());
  const Key<T> flip = descending ? std::numeric_limits<Key<T>>::max() : 0;
  for (std::size_t at = 0; at < row.size(); ++at) {
    entries[at] = {key_of(row[at]) ^ flip, static_cast<std::int32_t>(at)};
  }
  if (found.size() <= 1 + row.size() / heap_share) {
    std::partial_sort(entries.begin(), entries.begin() + found.size(), entries.end());
  } else if (row.size() < least_for_radix) {
    std::sort(entries.begin(), entries.end());
  } else {
    entries = radix_sort(entries, {memory + row.size(), row.size()});
  }
  std::ranges::transform(entries.first(found.size()), found.begin(), &Item::position);
}

template <class T>
Routine sort_rows(const work::Sort& work, const Launch& launch) {
  return [work, input = launch.inputs[0].layout, wanted = launch.output().shape.back()](
             Inputs inputs, std::byte* output) {
    const std::int64_t length = input.shape.back();
    const T* const source = first_element<T>(inputs[0], input);
    parallel_ranges(
        input.size() / length, ceil_div(task_elements / 8, length), [&](auto from, auto to) {
          for (std::int64_t row = from; row < to; ++row) {
            sort_row(std::span(source + row * length, length), work.descending,
                     std::span(reinterpret_cast<std::int32_t*>(output) + row * wanted, wanted));
          }
        });
  };
}

}  // namespace

Routine prepare(const work::Sort& work, const Launch& launch) {
  const DType dtype = launch.inputs[0].layout.dtype;
  return (dtype == DType::f32   ? sort_rows<float>
          : dtype == DType::f64 ? sort_rows<double>
          : dtype == DType::i64 ? sort_rows<std::int64_t>
          : dtype == DType::u64 ? sort_rows<std::uint64_t>
          : dtype == DType::i32 ? sort_rows<std::int32_t>
                                : sort_rows<std::uint32_t>)(work, launch);
}

}  // namespace shoal::cpu
