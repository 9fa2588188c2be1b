#pragma once

// The tables of roots that Fourier plans hold.

#include <complex>
#include <span>
#include <vector>

#include "runtime/fourier.h"
#include "runtime/parallel.h"

namespace shoal::cpu {

template <class T>
using Table = std::vector<std::complex<T>>;

/// `entry(0)` to `entry(count - 1)`, each rounded once from double precision.
template <class T, class Entry>
Table<T> tabulate(std::int64_t count, const Entry& entry) {
  constexpr std::int64_t grain = 4096;
  Table<T> table(count);
  parallel_ranges(count, grain, [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t i = from; i < to; ++i) table[i] = std::complex<T>(entry(i));
  });
  return table;
}

/// -i times the first quarter of the roots of order `length`, which is even.
template <class T>
Table<T> untangling_factors(std::int64_t length) {
  return tabulate<T>(length / 4 + 1,
                     [=](std::int64_t k) { return unit_root(4 * k + length, 4 * length); });
}

/// What Bluestein's method convolves with: the conjugate of `chirps`, wrapped around `padded`.
template <class T>
Table<T> chirp_filter(const Table<T>& chirps, std::int64_t padded) {
  Table<T> filter(padded);
  for (std::int64_t k = 0; k < std::ssize(chirps); ++k) {
    filter[k] = filter[k == 0 ? 0 : padded - k] = std::conj(chirps[k]);
  }
  return filter;
}

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (std::span(vectors).size_bytes() + ...);
}

}  // namespace shoal::cpu
