// Winograd's F(2 × 2, 3 × 3). The transforms of the input and the output only add and subtract.

#include "backend/cpu/simd/winograd.h"

#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/winograd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

/// Term `index` of the transform of four neighbours.
HWY_INLINE Vector input_term(int index, Vector a, Vector b, Vector c, Vector d) {
  if (index == 0) return hn::Sub(a, c);
  if (index == 1) return hn::Add(b, c);
  return index == 2 ? hn::Sub(c, b) : hn::Sub(b, d);
}

HWY_INLINE Vector output_term(int index, Vector a, Vector b, Vector c, Vector d) {
  return index == 0 ? hn::Add(a, hn::Add(b, c)) : hn::Sub(hn::Sub(b, c), d);
}

void to_planes(const WinogradKernels::Patch& patch, std::int64_t first, std::int64_t channels,
               float* planes, std::int64_t stride) {
  const Tag d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  for (std::int64_t next = 0; next < channels; next += lanes) {
    // A last vector that would be partial steps back.
    const std::int64_t at = HWY_MIN(next, channels - lanes);
    Vector lines[4][4];
    SHOAL_EACH(y, 4) {
      Vector pixels[4];
      SHOAL_EACH(x, 4) pixels[x] = hn::LoadU(d, patch[4 * y + x] + first + at);
      SHOAL_EACH(x, 4) lines[y][x] = input_term(x, pixels[0], pixels[1], pixels[2], pixels[3]);
    }
    SHOAL_EACH(x, 4) SHOAL_EACH(y, 4) {
      hn::StoreU(input_term(y, lines[0][x], lines[1][x], lines[2][x], lines[3][x]), d,
                 planes + (4 * y + x) * stride + at);
    }
  }
}

bool to_pixels(const float* planes, std::int64_t stride, std::int64_t tiles, std::int64_t width,
               float* upper, float* lower) {
  const Tag d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  Vector zeros = hn::Zero(d);  // unless they meet an infinity or a NaN
  for (std::int64_t tile = 0; tile < tiles; ++tile) {
    for (std::int64_t at = 0; at < width; at += lanes) {
      Vector lines[2][4];
      SHOAL_EACH(x, 4) {
        Vector sums[4];
        SHOAL_EACH(y, 4) sums[y] = hn::LoadU(d, planes + (4 * y + x) * stride + tile * width + at);
        SHOAL_EACH(y, 2) lines[y][x] = output_term(y, sums[0], sums[1], sums[2], sums[3]);
      }
      Vector total = hn::Zero(d);
      SHOAL_EACH(y, 2) SHOAL_EACH(x, 2) {
        const Vector pixel = output_term(x, lines[y][0], lines[y][1], lines[y][2], lines[y][3]);
        hn::StoreU(pixel, d, (y == 0 ? upper : lower) + (2 * tile + x) * width + at);
        total = hn::Add(total, pixel);
      }
      zeros = hn::MulAdd(total, hn::Zero(d), zeros);
    }
  }
  return hn::AllFalse(d, hn::IsNaN(zeros));
}

WinogradKernels find_winograd() { return {to_planes, to_pixels}; }

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_winograd);

WinogradKernels winograd_kernels() { return HWY_DYNAMIC_DISPATCH(find_winograd)(); }

}  // namespace shoal::cpu
#endif
