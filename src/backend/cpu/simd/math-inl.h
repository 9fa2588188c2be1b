// f32 functions on vectors, to within a few units in the last place. Compiled once per target.

#if defined(SHOAL_SIMD_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_SIMD_MATH_INL_H
#undef SHOAL_SIMD_MATH_INL_H
#else
#define SHOAL_SIMD_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "backend/cpu/simd/targets.h"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Without an instruction for it, Highway's conversion leaves out infinities and NaN.
constexpr bool converts_halves = HWY_TARGET <= HWY_AVX2 || HWY_ARCH_ARM_A64;

/// Calls `body(tag, index)` over `[0, count)`: whole vectors, then single lanes, so that nothing
/// is touched past the end.
template <class T, class Body>
HWY_INLINE void for_vectors(std::size_t count, Body body) {
  const hn::ScalableTag<T> d;
  constexpr std::size_t lanes = hn::MaxLanes(d);
  std::size_t index = 0;
#pragma GCC unroll 2
  for (; index + lanes <= count; index += lanes) body(d, index);
  for (; index < count; ++index) body(hn::CappedTag<T, 1>(), index);
}

/// Coefficients come highest power first.
template <class D, class... Rest>
HWY_INLINE hn::Vec<D> polynomial(D d, hn::Vec<D> x, float first, Rest... rest) {
  auto value = hn::Set(d, first);
  ((value = hn::MulAdd(value, x, hn::Set(d, rest))), ...);
  return value;
}

// Each keeps NaN, which the instructions of the same name do not promise.
template <class V>
HWY_INLINE V maximum(V a, V b) {
  return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
}

template <class V>
HWY_INLINE V minimum(V a, V b) {
  return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), a, b);
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

/// A polynomial is one long chain of steps. So many vectors at once keep a core busy.
constexpr int interleaved = HWY_TARGET <= HWY_AVX3 ? 8 : 4;

template <class D, int count, class... Rest>
HWY_INLINE void polynomials(D d, const hn::Vec<D> (&x)[count], hn::Vec<D> (&values)[count],
                            float first, Rest... rest) {
  SHOAL_EACH(v, count) values[v] = hn::Set(d, first);
  const auto step = [&](float coefficient) HWY_ATTR {
    SHOAL_EACH(v, count) values[v] = hn::MulAdd(values[v], x[v], hn::Set(d, coefficient));
  };
  (step(rest), ...);
}

/// In place, for `x` up to 0, or NaN. Results that would be near denormal, and slow, are 0.
template <class D, int count>
HWY_INLINE void powers_of_two(D d, hn::Vec<D> (&x)[count]) {
  const auto shifter = hn::Set(d, 12582912.0F + 127);  // as in `exponentials`
  hn::Vec<D> fractions[count];
  hn::Vec<D> scales[count];
  SHOAL_EACH(v, count) {
    const auto power = hn::IfThenElse(hn::Lt(x[v], hn::Set(d, -125.0F)), hn::Set(d, -127.0F), x[v]);
    const auto shifted = hn::Add(power, shifter);
    fractions[v] = hn::Sub(power, hn::Sub(shifted, shifter));
    scales[v] = hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToSigned<D>(), shifted)));
  }
  // A minimax fit, within 1e-7.
  polynomials(d, fractions, x, 1.32647272e-03F, 9.67151281e-03F, 5.55073374e-02F, 0.240222421F,
              0.693146978F, 1.0F);
  SHOAL_EACH(v, count) x[v] = hn::Mul(x[v], scales[v]);
}

/// In place, for `x` up to 88, or NaN. Results that would be denormal, and slow, are 0.
template <class D, int count>
HWY_INLINE void exponentials(D d, hn::Vec<D> (&x)[count]) {
  const hn::RebindToSigned<D> integers;
  // Adding 1.5 * 2^23 rounds to an integer, which lands in the low bits with its exponent bias.
  const auto shifter = hn::Set(d, 12582912.0F + 127);
  hn::Vec<D> shifted[count];
  hn::Vec<D> rests[count];
  hn::Vec<D> series[count];
  SHOAL_EACH(v, count) {
    shifted[v] = hn::MulAdd(x[v], hn::Set(d, std::numbers::log2e_v<float>), shifter);
    const auto n = hn::Sub(shifted[v], shifter);
    // ln 2 in two parts, the first short enough for an exact product.
    rests[v] = hn::NegMulAdd(n, hn::Set(d, -2.12194440e-4F),
                             hn::NegMulAdd(n, hn::Set(d, 0.693359375F), x[v]));
  }
  polynomials(d, rests, series, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F,
              1.0F, 1.0F);
  SHOAL_EACH(v, count) {
    const auto scale = hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(integers, shifted[v])));
    x[v] = hn::IfThenZeroElse(hn::Lt(x[v], hn::Set(d, -87.3F)), hn::Mul(series[v], scale));
  }
}

template <class D>
HWY_INLINE hn::Vec<D> exp_bounded(D d, hn::Vec<D> x) {
  hn::Vec<D> values[] = {x};
  exponentials(d, values);
  return values[0];
}

template <class D, int count>
HWY_INLINE void sigmoids(D d, hn::Vec<D> (&x)[count]) {
  const auto one = hn::Set(d, 1.0F);
  hn::Vec<D> small[count];
  SHOAL_EACH(v, count) small[v] = hn::Neg(hn::Abs(x[v]));
  exponentials(d, small);
  SHOAL_EACH(v, count) {
    x[v] =
        hn::Div(hn::IfThenElse(hn::Lt(x[v], hn::Zero(d)), small[v], one), hn::Add(one, small[v]));
  }
}

template <class D>
HWY_INLINE hn::Vec<D> sigmoid(D d, hn::Vec<D> x) {
  hn::Vec<D> values[] = {x};
  sigmoids(d, values);
  return values[0];
}

// NOLINTEND(modernize-avoid-c-arrays)

template <class D>
HWY_INLINE hn::Vec<D> exp(D d, hn::Vec<D> x) {
  const auto large = hn::Gt(x, hn::Set(d, 88.0F));
  const auto lowered = hn::Sub(hn::Min(x, hn::Set(d, 89.0F)), hn::Set(d, 1.0F));
  const auto value = exp_bounded(d, hn::IfThenElse(large, lowered, x));
  return hn::IfThenElse(large, hn::Mul(value, hn::Set(d, std::numbers::e_v<float>)), value);
}

/// For arguments that the vector forms leave out.
template <class D>
HWY_NOINLINE hn::Vec<D> lane_by_lane(D d, hn::Vec<D> x, float (*function)(float)) {
  std::array<float, hn::MaxLanes(D())> lanes{};
  hn::StoreU(x, d, lanes.data());
  for (float& lane : lanes) lane = function(lane);
  return hn::LoadU(d, lanes.data());
}

template <class D>
HWY_INLINE hn::Vec<D> log(D d, hn::Vec<D> x) {
  using Limits = std::numeric_limits<float>;
  if (!hn::AllTrue(
          d, hn::And(hn::Ge(x, hn::Set(d, Limits::min())), hn::Le(x, hn::Set(d, Limits::max()))))) {
    return lane_by_lane(d, x, ::logf);
  }
  // x is m * 2^n, with m within a factor of the root of 2 from 1.
  const hn::RebindToSigned<D> integers;
  const auto bits = hn::BitCast(integers, x);
  const auto n = hn::ShiftRight<23>(hn::Sub(bits, hn::Set(integers, 0x3f3504f3)));
  const auto m = hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<23>(n)));
  const auto one = hn::Set(d, 1.0F);
  const auto s = hn::Div(hn::Sub(m, one), hn::Add(m, one));
  const auto series = polynomial(d, hn::Mul(s, s), 2.0F / 9, 2.0F / 7, 0.4F, 2.0F / 3, 2.0F);
  return hn::MulAdd(hn::ConvertTo(d, n), hn::Set(d, std::numbers::ln2_v<float>),
                    hn::Mul(s, series));
}

template <class D>
HWY_INLINE hn::Vec<D> expm1(D d, hn::Vec<D> x) {
  const auto series =
      polynomial(d, x, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), hn::Set(d, 0.35F)), hn::Mul(x, series),
                        hn::Sub(exp(d, x), hn::Set(d, 1.0F)));
}

template <class D>
HWY_INLINE hn::Vec<D> log1p(D d, hn::Vec<D> x) {
  const auto s = hn::Div(x, hn::Add(x, hn::Set(d, 2.0F)));
  const auto series = polynomial(d, hn::Mul(s, s), 2.0F / 9, 2.0F / 7, 0.4F, 2.0F / 3, 2.0F);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), hn::Set(d, 0.3F)), hn::Mul(s, series),
                        log(d, hn::Add(x, hn::Set(d, 1.0F))));
}

/// The sine, or the cosine, as plus or minus the sine of an angle within a quarter turn of zero.
template <bool cosine, class D>
HWY_INLINE hn::Vec<D> sine(D d, hn::Vec<D> x) {
  // The parts of π below are short enough that even products without a fused multiply-add are
  // exact this far. With one, the limit is that the estimate of the half turns stays close.
  constexpr float limit = HWY_NATIVE_FMA ? 1e6F : 12000;
  if (!hn::AllTrue(d, hn::Le(hn::Abs(x), hn::Set(d, limit)))) {
    return lane_by_lane(d, x, cosine ? ::cosf : ::sinf);
  }
  const auto shifter = hn::Set(d, 12582912.0F);
  const auto half = hn::Set(d, cosine ? 0.5F : 0.0F);
  const auto shifted =
      hn::Add(hn::MulAdd(x, hn::Set(d, std::numbers::inv_pi_v<float>), half), shifter);
  const auto turns = hn::Sub(hn::Sub(shifted, shifter), half);
  constexpr double first = 0x1.92p1;
  constexpr double second = 0x1.fb4p-11;
  constexpr double third = 0x1.444p-23;
  auto r = hn::NegMulAdd(turns, hn::Set(d, first), x);
  r = hn::NegMulAdd(turns, hn::Set(d, second), r);
  r = hn::NegMulAdd(turns, hn::Set(d, third), r);
  r = hn::NegMulAdd(turns,
                    hn::Set(d, static_cast<float>(std::numbers::pi - first - second - third)), r);
  const auto t = hn::Mul(r, r);
  const auto series = polynomial(d, t, 1.0F / 6227020800.0F, -1.0F / 39916800, 1.0F / 362880,
                                 -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1.0F);
  const auto odd = hn::ShiftLeft<31>(hn::BitCast(hn::RebindToSigned<D>(), shifted));
  return hn::Xor(hn::Mul(r, series), hn::BitCast(d, odd));
}

/// Turned back by an eighth or a quarter of a turn, the angle is small enough for its series.
template <class D>
HWY_INLINE hn::Vec<D> arctan(D d, hn::Vec<D> x) {
  constexpr float pi = std::numbers::pi_v<float>;
  const auto one = hn::Set(d, 1.0F);
  const auto a = hn::Abs(x);
  const auto middle = hn::Gt(a, hn::Set(d, std::numbers::sqrt2_v<float> - 1));
  const auto steep = hn::Gt(a, hn::Set(d, std::numbers::sqrt2_v<float> + 1));
  const auto rise = hn::IfThenElse(steep, hn::Neg(one), hn::IfThenElse(middle, hn::Sub(a, one), a));
  const auto run = hn::IfThenElse(steep, a, hn::IfThenElse(middle, hn::Add(a, one), one));
  const auto reflected =
      hn::IfThenElse(steep, hn::Set(d, pi / 2), hn::IfThenElseZero(middle, hn::Set(d, pi / 4)));
  const auto s = hn::Div(rise, run);
  const auto series = polynomial(d, hn::Mul(s, s), -1.0F / 15, 1.0F / 13, -1.0F / 11, 1.0F / 9,
                                 -1.0F / 7, 0.2F, -1.0F / 3, 1.0F);
  return hn::CopySign(hn::MulAdd(s, series, reflected), x);
}

template <class D>
HWY_INLINE hn::Vec<D> tanh(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1.0F);
  const auto small = exp_bounded(d, hn::Mul(hn::Abs(x), hn::Set(d, -2.0F)));
  const auto far = hn::CopySign(hn::Div(hn::Sub(one, small), hn::Add(one, small)), x);
  const auto near = hn::Mul(
      x, polynomial(d, hn::Mul(x, x), 62.0F / 2835, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1.0F));
  return hn::IfThenElse(hn::Lt(hn::Abs(x), hn::Set(d, 0.25F)), near, far);
}

/// erfc for `t` of 0 or more, within 1e-7: a minimax fit of its logarithm, which goes on falling.
template <class D>
HWY_INLINE hn::Vec<D> erfc_positive(D d, hn::Vec<D> t) {
  return exp_bounded(d, hn::Mul(t, polynomial(d, t, -1.14750294e-05F, 1.41000204e-04F,
                                              -4.87582545e-04F, -1.41068282e-03F, 2.03170653e-02F,
                                              -0.10323225F, -0.636537797F, -1.12838393F)));
}

template <class D>
HWY_INLINE hn::Vec<D> erf(D d, hn::Vec<D> x) {
  const auto far = hn::CopySign(hn::Sub(hn::Set(d, 1.0F), erfc_positive(d, hn::Abs(x))), x);
  const auto series =
      polynomial(d, hn::Mul(x, x), -1.0F / 1320, 1.0F / 216, -1.0F / 42, 0.1F, -1.0F / 3, 1.0F);
  const auto near = hn::Mul(hn::Mul(x, hn::Set(d, 2 * std::numbers::inv_sqrtpi_v<float>)), series);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), hn::Set(d, 0.5F)), near, far);
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
