// Short real Fourier transforms as sums of sines and cosines. Their two symmetries leave a quarter
// of the products, which at these lengths is as good as an FFT.

#include "backend/cpu/simd/spectral.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/spectral.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// Arrays of vectors live in registers only if every loop over them is unrolled.
#define SHOAL_FROM_TO(index, first, last) \
  _Pragma("GCC unroll 16") for (int index = (first); (index) <= (last); ++(index))

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

template <int length>
struct Tile {
  static constexpr int half = length / 2;
  using Cosines = std::array<float, length>;

  static const Cosines& cosines() {
    static const Cosines table = [] {
      Cosines values{};
      for (int at = 0; at < length; ++at) {
        values[at] = static_cast<float>(std::cos(2 * std::numbers::pi * at / length));
      }
      return values;
    }();
    return table;
  }

  /// `sums[f]` is the sum over n of `terms[n]` times the cosine, or sine, of `f * n` steps.
  template <bool sine>
  static HWY_INLINE void project(const Cosines& table, const Vector* terms, Vector* sums) {
    const Tag d;
    constexpr int first = sine ? 1 : 0;
    SHOAL_FROM_TO(f, first, half / 2) {
      Vector parts[2] = {hn::Zero(d), hn::Zero(d)};
      SHOAL_FROM_TO(n, first, half - first) {
        const int step = (f * n + (sine ? 3 * length / 4 : 0)) % length;
        if (step % half == half / 2) continue;
        parts[n % 2] = hn::MulAdd(terms[n], hn::Set(d, table[step]), parts[n % 2]);
      }
      sums[half - f] = sine ? hn::Sub(parts[1], parts[0]) : hn::Sub(parts[0], parts[1]);
      sums[f] = hn::Add(parts[0], parts[1]);
    }
  }

  static Energies measure(const float* const* rows, std::int64_t channels,
                          const float* mean_weights, const float* least_weights) {
    constexpr int together = 4;
    const Tag d;
    Vector total = hn::Zero(d);
    Vector least = hn::Set(d, std::numeric_limits<float>::max());
    for (int first = 0; first < length; first += together) {
      Vector sums[together] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (std::int64_t at = 0; at < channels; at += hn::Lanes(d)) {
        const Vector weights = hn::LoadU(d, least_weights + at);
        Vector squares[together];
        SHOAL_FROM_TO(n, 0, together - 1) {
          const Vector x = hn::LoadU(d, rows[first + n] + at);
          squares[n] = hn::Mul(x, x);
          sums[n] = hn::MulAdd(squares[n], weights, sums[n]);
        }
        const Vector all =
            hn::Add(hn::Add(squares[0], squares[1]), hn::Add(squares[2], squares[3]));
        total = hn::MulAdd(all, hn::LoadU(d, mean_weights + at), total);
      }
      SHOAL_FROM_TO(n, 0, together - 1) least = hn::Min(least, hn::SumOfLanes(d, sums[n]));
    }
    return {hn::GetLane(hn::SumOfLanes(d, total)) / length, hn::GetLane(least)};
  }

  static void analyse(const float* const* rows, std::int64_t channels, float* planes,
                      std::int64_t stride) {
    const Tag d;
    const Cosines& table = cosines();
    for (std::int64_t at = 0; at < channels; at += hn::Lanes(d)) {
      Vector even[half + 1];
      Vector odd[half + 1];
      even[0] = hn::LoadU(d, rows[0] + at);
      even[half] = hn::LoadU(d, rows[half] + at);
      SHOAL_FROM_TO(n, 1, half - 1) {
        const Vector early = hn::LoadU(d, rows[n] + at);
        const Vector late = hn::LoadU(d, rows[length - n] + at);
        even[n] = hn::Add(early, late);
        odd[n] = hn::Sub(early, late);
      }
      Vector a[half + 1];
      Vector b[half + 1];
      project<false>(table, even, a);
      project<true>(table, odd, b);
      hn::Store(a[0], d, planes + at);
      SHOAL_FROM_TO(f, 1, half - 1) {
        hn::Store(hn::Sub(a[f], b[f]), d, planes + (3 * f - 2) * stride + at);
        hn::Store(a[f], d, planes + (3 * f - 1) * stride + at);
        hn::Store(b[f], d, planes + 3 * f * stride + at);
      }
      hn::Store(a[half], d, planes + (3 * half - 2) * stride + at);
    }
  }

  static void synthesise(const float* planes, std::int64_t stride, std::int64_t channels,
                         float* rows, std::int64_t row_stride, std::int64_t count) {
    const Tag d;
    const Cosines& table = cosines();
    for (std::int64_t at = 0; at < channels; at += hn::Lanes(d)) {
      Vector real[half + 1];
      Vector imaginary[half + 1];
      real[0] = hn::Load(d, planes + at);
      SHOAL_FROM_TO(f, 1, half - 1) {
        const Vector shared = hn::Load(d, planes + (3 * f - 2) * stride + at);
        imaginary[f] = hn::Add(shared, hn::Load(d, planes + (3 * f - 1) * stride + at));
        real[f] = hn::Add(shared, hn::Load(d, planes + 3 * f * stride + at));
      }
      real[half] = hn::Load(d, planes + (3 * half - 2) * stride + at);
      Vector even[half + 1];
      Vector odd[half + 1];
      project<false>(table, real, even);
      project<true>(table, imaginary, odd);
      odd[0] = odd[half] = hn::Zero(d);
      SHOAL_FROM_TO(n, 0, half) {
        if (n < count) hn::Store(hn::Sub(even[n], odd[n]), d, rows + n * row_stride + at);
        if (length - n < count) {
          hn::Store(hn::Add(even[n], odd[n]), d, rows + (length - n) * row_stride + at);
        }
      }
    }
  }

  static SpectralKernels kernels() { return {measure, analyse, synthesise}; }
};

SpectralKernels find_spectral(std::int64_t length) {
  return length == 8    ? Tile<8>::kernels()
         : length == 12 ? Tile<12>::kernels()
         : length == 16 ? Tile<16>::kernels()
                        : Tile<24>::kernels();
}

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_spectral);

SpectralKernels spectral_kernels(std::int64_t length) {
  return HWY_DYNAMIC_DISPATCH(find_spectral)(length);
}

}  // namespace shoal::cpu
#endif
