#include "codec/format/rans.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace shoal::codec {

Roots roots_of(const Counts& counts) {
  // A count's root varies by a half by chance alone, and a table resolves only 64² slots.
  const double scale = std::min(0.5, 90 / std::sqrt(std::ranges::max(counts) + 1));
  Roots roots;
  for (const double count : counts) {
    roots.push_back(static_cast<int>(std::lround(std::sqrt(count) * scale)));
  }
  while (!roots.empty() && roots.back() == 0) roots.pop_back();
  return roots;
}

double cost_of(const Counts& counts) {
  constexpr double bits_in_table = 4;
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  double bits = 0;
  for (std::uint32_t token = 0; token < token_count; ++token) {
    if (counts[token] == 0) continue;
    bits += counts[token] * (std::log2(total / counts[token]) + raw_bits_of(token)) + bits_in_table;
  }
  return bits;
}

Table::Table(const Roots& roots) {
  const int total = std::inner_product(roots.begin(), roots.end(), roots.begin(), 0);
  const int shared = static_cast<int>(table_slots - 1 - roots.size());
  entries[escape].frequency = 1;
  int left = shared;
  for (std::size_t token = 0; token < roots.size(); ++token) {
    const int share = roots[token] * roots[token] * shared / std::max(total, 1);
    entries[token].frequency = 1 + share;
    left -= share;
  }
  entries[roots.empty() ? escape : std::ranges::max_element(roots) - roots.begin()].frequency +=
      left;

  std::uint16_t start = 0;
  for (std::size_t token = 0; token < entries.size(); ++token) {
    entries[token].start = start;
    std::fill_n(token_at.begin() + start, entries[token].frequency, token);
    start += entries[token].frequency;
  }
}

}  // namespace shoal::codec
