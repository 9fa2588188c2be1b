// Complex arithmetic on vectors, and forward transforms small enough for registers. Compiled once
// per target.

#if defined(SHOAL_SIMD_BUTTERFLIES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_SIMD_BUTTERFLIES_INL_H
#undef SHOAL_SIMD_BUTTERFLIES_INL_H
#else
#define SHOAL_SIMD_BUTTERFLIES_INL_H
#endif

#include <hwy/highway.h>

#include <complex>

// Cells live in registers only if every loop over them is unrolled.
#define SHOAL_UNROLLED(index, from, to) \
  _Pragma("GCC unroll 16") for (int index = (from); (index) < (to); ++(index))

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A complex number in each lane.
template <class T, class D = hn::ScalableTag<T>>
struct Cell {
  static constexpr std::int64_t lanes = hn::MaxLanes(D());
  /// In real numbers.
  static constexpr std::int64_t size = 2 * lanes;

  hn::Vec<D> re;
  hn::Vec<D> im;

  static HWY_INLINE Cell all(const std::complex<T>& value) {
    return {hn::Set(D(), value.real()), hn::Set(D(), value.imag())};
  }
  static HWY_INLINE Cell load(const T* at) {
    return {hn::Load(D(), at), hn::Load(D(), at + lanes)};
  }
  static HWY_INLINE Cell load(const std::complex<T>* at) {
    if constexpr (lanes == 1) {
      // For Arm, GCC 12 never finishes compiling the other form of one f64 lane.
      return all(*at);
    } else {
      Cell cell;
      hn::LoadInterleaved2(D(), reinterpret_cast<const T*>(at), cell.re, cell.im);
      return cell;
    }
  }
  HWY_INLINE void store(T* at) const {
    hn::Store(re, D(), at);
    hn::Store(im, D(), at + lanes);
  }
  HWY_INLINE void store(std::complex<T>* at) const {
    if constexpr (lanes == 1) {
      *at = {hn::GetLane(re), hn::GetLane(im)};
    } else {
      hn::StoreInterleaved2(re, im, D(), reinterpret_cast<T*>(at));
    }
  }

  HWY_INLINE Cell operator+(const Cell& b) const { return {hn::Add(re, b.re), hn::Add(im, b.im)}; }
  HWY_INLINE Cell operator-(const Cell& b) const { return {hn::Sub(re, b.re), hn::Sub(im, b.im)}; }
  HWY_INLINE Cell operator*(const Cell& b) const {
    return {hn::NegMulAdd(im, b.im, hn::Mul(re, b.re)), hn::MulAdd(im, b.re, hn::Mul(re, b.im))};
  }
  [[nodiscard]] HWY_INLINE Cell plus_i(const Cell& b) const {
    return {hn::Sub(re, b.im), hn::Add(im, b.re)};
  }
  [[nodiscard]] HWY_INLINE Cell minus_i(const Cell& b) const {
    return {hn::Add(re, b.im), hn::Sub(im, b.re)};
  }
  [[nodiscard]] HWY_INLINE Cell plus_scaled(const Cell& b, T factor) const {
    const auto factors = hn::Set(D(), factor);
    return {hn::MulAdd(b.re, factors, re), hn::MulAdd(b.im, factors, im)};
  }
  [[nodiscard]] HWY_INLINE Cell scaled(T real, T imaginary) const {
    return {hn::Mul(re, hn::Set(D(), real)), hn::Mul(im, hn::Set(D(), imaginary))};
  }
  [[nodiscard]] HWY_INLINE Cell conjugate() const { return {re, hn::Neg(im)}; }
  [[nodiscard]] HWY_INLINE Cell reversed() const {
    if constexpr (lanes == 1) {
      return *this;
    } else {
      return {hn::Reverse(D(), re), hn::Reverse(D(), im)};
    }
  }
};

template <class C>
HWY_INLINE void butterfly_of_4(C& a, C& b, C& c, C& d) {
  const C even_sum = a + c;
  const C even_difference = a - c;
  const C odd_sum = b + d;
  const C odd_difference = b - d;
  a = even_sum + odd_sum;
  b = even_difference.minus_i(odd_difference);
  c = even_sum - odd_sum;
  d = even_difference.plus_i(odd_difference);
}

/// Outputs k and radix - k share their products: cosines of sums, and sines of differences.
/// `real` inputs need half of those, and give only the first half of the outputs.
template <int radix, bool real, class T>
HWY_INLINE void odd_butterfly(Cell<T>* x, const std::complex<T>* roots, T* target,
                              std::int64_t step) {
  constexpr int half = radix / 2;
  Cell<T> total = x[0];
  SHOAL_UNROLLED(j, 1, half + 1) {
    const Cell<T> sum = x[j] + x[radix - j];
    x[radix - j] = x[j] - x[radix - j];
    x[j] = sum;
    total = total + sum;
  }
  total.store(target);
  SHOAL_UNROLLED(k, 1, half + 1) {
    Cell<T> cosines = x[0].plus_scaled(x[1], roots[k].real());
    Cell<T> sines = x[radix - 1].scaled(roots[k].imag(), roots[k].imag());
    SHOAL_UNROLLED(j, 2, half + 1) {
      cosines = cosines.plus_scaled(x[j], roots[j * k % radix].real());
      sines = sines.plus_scaled(x[radix - j], roots[j * k % radix].imag());
    }
    if constexpr (real) {
      Cell<T>{cosines.re, sines.re}.store(target + k * step);
    } else {
      cosines.plus_i(sines).store(target + k * step);
      cosines.minus_i(sines).store(target + (radix - k) * step);
    }
  }
}

/// Stores the transform of `x`, which it overwrites, in cells `step` apart.
template <int radix, class T>
HWY_INLINE void butterfly(Cell<T>* x, const std::complex<T>* roots, T* target, std::int64_t step) {
  if constexpr (radix == 2) {
    (x[0] + x[1]).store(target);
    (x[0] - x[1]).store(target + step);
  } else if constexpr (radix == 4) {
    butterfly_of_4(x[0], x[1], x[2], x[3]);
    SHOAL_UNROLLED(k, 0, 4) x[k].store(target + k * step);
  } else if constexpr (radix == 8) {
    butterfly_of_4(x[0], x[2], x[4], x[6]);
    butterfly_of_4(x[1], x[3], x[5], x[7]);
    const T root_half = roots[1].real();
    const Cell<T> first = x[3].minus_i(x[3]);
    const Cell<T> third = x[7].plus_i(x[7]);
    (x[0] + x[1]).store(target);
    (x[0] - x[1]).store(target + 4 * step);
    x[2].plus_scaled(first, root_half).store(target + step);
    x[2].plus_scaled(first, -root_half).store(target + 5 * step);
    x[4].minus_i(x[5]).store(target + 2 * step);
    x[4].plus_i(x[5]).store(target + 6 * step);
    x[6].plus_scaled(third, -root_half).store(target + 3 * step);
    x[6].plus_scaled(third, root_half).store(target + 7 * step);
  } else if constexpr (radix == 16) {
    SHOAL_UNROLLED(j, 0, 4) butterfly_of_4(x[j], x[j + 4], x[j + 8], x[j + 12]);
    SHOAL_UNROLLED(k, 0, 4) {
      Cell<T>* const row = x + 4 * k;
      SHOAL_UNROLLED(j, 1, 4) {
        if (k > 0) row[j] = row[j] * Cell<T>::all(roots[j * k]);
      }
      butterfly<4>(row, roots, target + k * step, 4 * step);
    }
  } else {
    odd_butterfly<radix, false>(x, roots, target, step);
  }
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
