// The arithmetic of Fourier transforms, on the blocks that fourier.h describes: passes of
// decimation in time, and the elementwise steps between transforms. Callers divide the work.

#include "backend/cpu/simd/fourier.h"

#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/fourier.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/butterflies-inl.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using OneLane = Cell<T, hn::CappedTag<T, 1>>;

template <int radix, class T>
HWY_NOINLINE void pass_of(const PassArguments<T> given, T* block) {
  const std::int64_t step = given.span * Cell<T>::size;
  for (std::int64_t group = 0; group < given.groups; ++group, block += radix * step) {
    Cell<T> x[radix];
    // The first butterfly's twiddles are all 1, and a real signal gives it real inputs.
    SHOAL_UNROLLED(j, 0, radix) x[j] = Cell<T>::load(block + j * step);
    if (radix % 2 == 1 && given.real) {
      if constexpr (radix % 2 == 1) odd_butterfly<radix, true>(x, given.roots, block, step);
    } else {
      butterfly<radix>(x, given.roots, block, step);
    }
    for (std::int64_t k = 1; k < given.butterflies(); ++k) {
      T* const at = block + k * Cell<T>::size;
      const std::complex<T>* const twiddles = given.twiddles + k * (radix - 1);
      x[0] = Cell<T>::load(at);
      SHOAL_UNROLLED(j, 1, radix) {
        x[j] = Cell<T>::load(at + j * step) * Cell<T>::all(twiddles[j - 1]);
      }
      butterfly<radix>(x, given.roots, at, step);
    }
  }
}

/// `odd_butterfly` with its twiddles, for a radix that is known only at run time.
template <class T>
void any_odd_butterfly(int radix, const std::complex<T>* roots, const std::complex<T>* twiddles,
                       T* at, std::int64_t step) {
  Cell<T> sums[largest_pass_radix / 2 + 1];
  Cell<T> differences[largest_pass_radix / 2 + 1];
  const int half = radix / 2;
  const Cell<T> first = Cell<T>::load(at);
  Cell<T> total = first;
  for (int j = 1; j <= half; ++j) {
    const auto a = Cell<T>::load(at + j * step) * Cell<T>::all(twiddles[j - 1]);
    const auto b = Cell<T>::load(at + (radix - j) * step) * Cell<T>::all(twiddles[radix - j - 1]);
    sums[j] = a + b;
    differences[j] = a - b;
    total = total + sums[j];
  }
  total.store(at);
  for (int k = 1; k <= half; ++k) {
    Cell<T> cosines = first;
    Cell<T> sines = Cell<T>::all(0);
    for (int j = 1, power = k; j <= half; ++j, power += power + k < radix ? k : k - radix) {
      cosines = cosines.plus_scaled(sums[j], roots[power].real());
      sines = sines.plus_scaled(differences[j], roots[power].imag());
    }
    cosines.plus_i(sines).store(at + k * step);
    cosines.minus_i(sines).store(at + (radix - k) * step);
  }
}

template <class T>
void any_odd_pass(const PassArguments<T>& given, T* block) {
  const std::int64_t step = given.span * Cell<T>::size;
  for (std::int64_t group = 0; group < given.groups; ++group, block += given.radix * step) {
    for (std::int64_t k = 0; k < given.butterflies(); ++k) {
      any_odd_butterfly(given.radix, given.roots, given.twiddles + k * (given.radix - 1),
                        block + k * Cell<T>::size, step);
    }
  }
}

/// Completes the first half of each real signal's transform from conjugates in the second half.
template <class T>
void mirror(const PassArguments<T> given, T* block) {
  const std::int64_t step = given.span * Cell<T>::size;
  const std::int64_t size = given.radix * step;
  const std::int64_t computed = given.butterflies() * Cell<T>::size;
  for (std::int64_t group = 0; group < given.groups; ++group, block += size) {
    for (std::int64_t part = (given.radix / 2 + 1) * step; part < size; part += step) {
      for (std::int64_t at = part + Cell<T>::size; at < part + computed; at += Cell<T>::size) {
        Cell<T>::load(block + at).conjugate().store(block + size - at);
      }
    }
  }
}

template <class T, int... unrolled>
void pass(const PassArguments<T>& given, T* block) {
  const bool done = ((given.radix == unrolled && (pass_of<unrolled>(given, block), true)) || ...);
  if (!done) any_odd_pass(given, block);
  if (given.real && given.span > 1) mirror(given, block);
}

template <class T>
HWY_INLINE T* cell_at(T* block, Slots slots, std::int64_t index) {
  return block + (slots != nullptr ? slots[index] : index) * Cell<T>::size;
}

template <class T>
void multiply(const T* block, const std::complex<T>* factors, std::int64_t count, Slots slots,
              T* target) {
  for (std::int64_t i = 0; i < count; ++i) {
    auto cell = Cell<T>::load(block + i * Cell<T>::size);
    if (factors != nullptr) cell = cell * Cell<T>::all(factors[i]);
    cell.store(cell_at(target, slots, i));
  }
}

template <class T>
void twist(T* block, const std::complex<T>* factors, const T* lane_factors, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t at = i * Cell<T>::size;
    const auto factor = Cell<T>::load(lane_factors + at) * Cell<T>::all(factors[i]);
    (Cell<T>::load(block + at) * factor).store(block + at);
  }
}

template <class C>
HWY_INLINE void untangle_pair(C& low, C& high, const C& factor) {
  const C even = low + high.conjugate();
  const C odd = (low - high.conjugate()) * factor;
  low = even + odd;
  high = (even - odd).conjugate();
}

template <class T>
void untangle(const T* block, const std::complex<T>* factors, std::int64_t half, Slots slots,
              T* target) {
  for (std::int64_t k = 0; k <= half / 2; ++k) {
    auto low = Cell<T>::load(block + k * Cell<T>::size);
    auto high = Cell<T>::load(block + (half - k) * Cell<T>::size);
    untangle_pair(low, high, Cell<T>::all(factors[k]));
    low.store(cell_at(target, slots, k));
    high.store(cell_at(target, slots, half - k));
  }
}

template <class T>
void to_hartley(const T* block, std::int64_t length, Slots slots, T* target) {
  const auto zero = hn::Zero(hn::ScalableTag<T>());
  Cell<T>{Cell<T>::load(block).re, zero}.store(cell_at(target, slots, 0));
  for (std::int64_t k = 1; k <= length / 2; ++k) {
    const auto cell = Cell<T>::load(block + k * Cell<T>::size);
    Cell<T>{hn::Sub(cell.re, cell.im), zero}.store(cell_at(target, slots, k));
    Cell<T>{hn::Add(cell.re, cell.im), zero}.store(cell_at(target, slots, length - k));
  }
}

template <class T, class C = Cell<T>>
void multiply_line(const std::complex<T>* line, T sign, const std::complex<T>* factors,
                   std::complex<T> scales, std::int64_t count, std::complex<T>* target) {
  std::int64_t i = 0;
  for (; i + C::lanes <= count; i += C::lanes) {
    const C product = C::load(line + i).scaled(1, sign) * C::load(factors + i);
    product.scaled(scales.real(), scales.imag()).store(target + i);
  }
  if constexpr (C::lanes > 1) {
    multiply_line<T, OneLane<T>>(line + i, sign, factors + i, scales, count - i, target + i);
  }
}

template <class T, class C = Cell<T>>
void untangle_line(std::complex<T>* line, const std::complex<T>* factors, std::int64_t half,
                   T scale, std::int64_t from, std::int64_t to) {
  for (; from + C::lanes <= to; from += C::lanes) {
    std::complex<T>* const opposite = line + half - from - (C::lanes - 1);
    C low = C::load(line + from);
    C high = C::load(opposite).reversed();
    untangle_pair(low, high, C::load(factors + from));
    low.scaled(scale, scale).store(line + from);
    high.scaled(scale, scale).reversed().store(opposite);
  }
  if constexpr (C::lanes > 1) untangle_line<T, OneLane<T>>(line, factors, half, scale, from, to);
}

template <class T>
FourierKernels<T> arithmetic_of() {
  return {Cell<T>::lanes,   pass<T, 2, 3, 4, 5, 7, 8, 11, 13, 16>,
          multiply<T>,      twist<T>,
          untangle<T>,      to_hartley<T>,
          multiply_line<T>, untangle_line<T>};
}

FourierKernels<float> single_arithmetic() { return arithmetic_of<float>(); }
FourierKernels<double> double_arithmetic() { return arithmetic_of<double>(); }

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(single_arithmetic);
HWY_EXPORT(double_arithmetic);

template <>
const FourierKernels<float>& fourier_kernels() {
  static const auto kernels = HWY_DYNAMIC_DISPATCH(single_arithmetic)();
  return kernels;
}

template <>
const FourierKernels<double>& fourier_kernels() {
  static const auto kernels = HWY_DYNAMIC_DISPATCH(double_arithmetic)();
  return kernels;
}

}  // namespace shoal::cpu
#endif
