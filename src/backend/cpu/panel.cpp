// Linear algebra on narrow matrices. A task takes whole matrices, and walks them row by row.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>

#include "backend/cpu/kernels.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

template <class T>
using RealOf = decltype(std::real(T()));

template <class T>
T conjugated(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return std::conj(value);
  }
}

/// A row-major matrix whose rows lie `pitch` apart.
template <class T>
struct PanelView {
  T* values;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t pitch = columns;

  T* operator[](std::int64_t row) const { return values + row * pitch; }
};

/// Four at a time, all read before any is written, which the compiler turns into vectors.
template <class T>
[[gnu::always_inline]] inline void subtract_multiple(T* target, T factor, const T* source,
                                                     std::int64_t first, std::int64_t end) {
  for (; first + 4 <= end; first += 4) {
    std::array<T, 4> values;
    for (int at = 0; at < 4; ++at) values[at] = target[first + at] - factor * source[first + at];
    std::ranges::copy(values, target + first);
  }
  for (; first < end; ++first) target[first] -= factor * source[first];
}

template <class T>
void factor_lu(PanelView<T> a) {
  const auto size = [](T value) { return std::abs(std::real(value)) + std::abs(std::imag(value)); };
  for (std::int64_t row = 0; row < a.rows; ++row) a[row][a.columns] = static_cast<RealOf<T>>(row);
  for (std::int64_t step = 0; step < std::min(a.rows, a.columns); ++step) {
    std::int64_t best = step;
    for (std::int64_t row = step + 1; row < a.rows; ++row) {
      if (size(a[row][step]) > size(a[best][step])) best = row;
    }
    if (best != step) std::swap_ranges(a[step], a[step + 1], a[best]);
    const T pivot = a[step][step] == T() ? T(1) : a[step][step];
    for (std::int64_t row = step + 1; row < a.rows; ++row) {
      a[row][step] /= pivot;
      subtract_multiple(a[row], a[row][step], a[step], step + 1, a.columns);
    }
  }
}

template <class T>
void factor_cholesky(PanelView<T> a) {
  for (std::int64_t row = 0; row < a.rows; ++row) {
    for (std::int64_t column = 0; column <= row; ++column) {
      T rest = a[row][column];
      for (std::int64_t at = 0; at < column; ++at) rest -= a[row][at] * conjugated(a[column][at]);
      a[row][column] = column < row          ? rest / std::real(a[column][column])
                       : std::real(rest) > 0 ? T(std::sqrt(std::real(rest)))
                                             : T(std::numeric_limits<RealOf<T>>::quiet_NaN());
    }
    std::fill(a[row] + row + 1, a[row + 1], T());
  }
}

/// Minus the products of column `step` with itself and each later one, below the diagonal.
template <class T>
std::array<T, work::Panel::most_columns> negated_products(PanelView<T> a, std::int64_t step) {
  constexpr std::int64_t run = 64;  // rounding grows with the length of a running sum
  std::array<T, work::Panel::most_columns> totals{};
  for (std::int64_t first = step + 1; first < a.rows; first += run) {
    std::array<T, work::Panel::most_columns> sums{};
    for (std::int64_t row = first; row < std::min(first + run, a.rows); ++row) {
      subtract_multiple(sums.data(), conjugated(a[row][step]), a[row], step, a.columns);
    }
    subtract_multiple(totals.data(), T(-1), sums.data(), step, a.columns);
  }
  return totals;
}

template <class T>
void factor_qr(PanelView<T> a) {
  using Real = RealOf<T>;
  // Below this, squares have lost their digits. The caller has scaled the columns far above it.
  constexpr Real least = std::numeric_limits<Real>::min() / std::numeric_limits<Real>::epsilon();
  std::fill(a[a.rows], a[a.rows + 1], T());
  for (std::int64_t step = 0; step < std::min(a.rows, a.columns); ++step) {
    auto weights = negated_products(a, step);
    const T head = a[step][step];
    const Real tail = -std::real(weights[step]);
    const Real total = std::norm(head) + tail;
    if (total < least || (tail == 0 && std::imag(head) == 0)) continue;
    const Real length = std::real(head) < 0 ? std::sqrt(total) : -std::sqrt(total);
    const T factor = a[a.rows][step] = (length - head) / length;
    const T scale = Real(1) / (head - length);
    a[step][step] = length;
    for (std::int64_t column = step + 1; column < a.columns; ++column) {
      weights[column] =
          conjugated(factor) * (a[step][column] - conjugated(scale) * weights[column]);
      a[step][column] -= weights[column];
    }
    for (std::int64_t row = step + 1; row < a.rows; ++row) {
      a[row][step] *= scale;
      subtract_multiple(a[row], a[row][step], weights.data(), step + 1, a.columns);
    }
  }
}

template <class T>
void substitute(const work::Panel& work, PanelView<const T> a, PanelView<T> x) {
  const auto nth = [&](std::int64_t step) {
    return work.kind == work::Panel::Kind::solve_lower ? step : a.rows - 1 - step;
  };
  for (std::int64_t step = 0; step < a.rows; ++step) {
    const std::int64_t row = nth(step);
    for (std::int64_t known = 0; known < step; ++known) {
      subtract_multiple(x[row], a[row][nth(known)], x[nth(known)], 0, x.columns);
    }
    if (work.unit_diagonal) continue;
    for (std::int64_t column = 0; column < x.columns; ++column) x[row][column] /= a[row][row];
  }
}

std::int64_t matrix_size(const Layout& layout) {
  return layout.shape.end()[-2] * layout.shape.back();
}

/// Calls `task` with the position of each matrix of `matrices`.
template <class Task>
void for_each_matrix(const Layout& matrices, const Task& task) {
  const std::int64_t size = matrix_size(matrices);
  parallel_ranges(matrices.size() / size, ceil_div(task_elements / 8, size),
                  [&](std::int64_t from, std::int64_t to) {
                    for (std::int64_t at = from; at < to; ++at) task(at);
                  });
}

template <class T>
Routine prepare_panel(const work::Panel& work, const Launch& launch) {
  // The last input is copied to the output, and worked on there.
  return [work, first = launch.inputs.front().layout, last = launch.inputs.back().layout,
          result = launch.output()](Inputs inputs, std::byte* output) {
    const T* const matrices = first_element<T>(inputs.front(), first);
    const T* const sources = first_element<T>(inputs.back(), last);
    const std::int64_t rows = last.shape.end()[-2];
    const std::int64_t columns = last.shape.back();
    for_each_matrix(last, [&](std::int64_t at) {
      const PanelView<T> a{reinterpret_cast<T*>(output) + at * matrix_size(result), rows, columns,
                           result.shape.back()};
      for (std::int64_t row = 0; row < rows; ++row) {
        std::copy_n(sources + (at * rows + row) * columns, columns, a[row]);
      }
      switch (work.kind) {
        case work::Panel::Kind::lu:
          return factor_lu(a);
        case work::Panel::Kind::cholesky:
          return factor_cholesky(a);
        case work::Panel::Kind::qr:
          return factor_qr(a);
        default:
          return substitute<T>(work, {matrices + at * rows * rows, rows, rows}, a);
      }
    });
  };
}

}  // namespace

Routine prepare(const work::Panel& work, const Launch& launch) {
  const DType dtype = launch.output().dtype;
  return dtype == DType::f32         ? prepare_panel<float>(work, launch)
         : dtype == DType::f64       ? prepare_panel<double>(work, launch)
         : dtype == DType::complex64 ? prepare_panel<std::complex<float>>(work, launch)
                                     : prepare_panel<std::complex<double>>(work, launch);
}

Routine prepare(const work::HostFunction& work, const Launch& launch) {
  const Layout& input = launch.inputs[0].layout;
  const std::size_t count = input.size() / matrix_size(input);
  return [work, input, input_bytes = input.bytes() / count,
          output_bytes = launch.output().bytes() / count](Inputs inputs, std::byte* output) {
    const std::byte* const first = first_element(inputs[0], input);
    for_each_matrix(input, [&](std::int64_t at) {
      work.function(
          {input.dtype, input.shape.end()[-2], input.shape.back(), first + at * input_bytes},
          output + at * output_bytes);
    });
  };
}

}  // namespace shoal::cpu
