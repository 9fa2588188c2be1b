// Depthwise convolution and pooling, with vectors across channels. Sums stay in registers
// throughout.

#include "backend/cpu/simd/windows.h"

#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/windows.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/math-inl.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

enum class Fold : std::uint8_t { weighted, largest, average };

/// `pixels` neighbours, from `first`, through all the channels, so many `vectors` at a time. Last
/// vectors that would be partial step back and compute some channels again.
template <Fold fold, int pixels, int vectors, class D, class T>
HWY_INLINE void fold_pixels(D d, const WindowRun<T>& run, std::int64_t first) {
  constexpr std::int64_t lanes = hn::MaxLanes(D());
  const std::int64_t pixel_step = run.pixel_step;
  for (std::int64_t next = 0; next < run.channels; next += vectors * lanes) {
    const std::int64_t channel = HWY_MIN(next, run.channels - vectors * lanes);
    hn::Vec<D> sums[pixels][vectors];
    SHOAL_EACH(p, pixels) SHOAL_EACH(v, vectors) {
      // Unsigned integers have 0 for their infinity.
      sums[p][v] = hn::Set(d, fold == Fold::largest ? -std::numeric_limits<T>::infinity() : 0);
    }
    for (std::int64_t y = 0; y < run.taps_y; ++y) {
      std::int64_t input = first * pixel_step + y * run.input_step_y + channel;
      std::int64_t weight = y * run.weight_step_y + channel;
      for (std::int64_t x = 0; x < run.taps_x; ++x) {
        SHOAL_EACH(p, pixels) SHOAL_EACH(v, vectors) {
          const auto value = hn::LoadU(d, run.input + input + p * pixel_step + v * lanes);
          auto& sum = sums[p][v];
          if constexpr (fold == Fold::weighted) {
            sum = hn::MulAdd(value, hn::LoadU(d, run.weights + weight + v * lanes), sum);
          } else if constexpr (std::is_integral_v<T>) {
            sum = hn::Max(sum, value);
          } else {
            sum = fold == Fold::largest ? maximum(sum, value) : hn::Add(sum, value);
          }
        }
        input += run.input_step_x;
        weight += run.weight_step_x;
      }
    }
    SHOAL_EACH(p, pixels) SHOAL_EACH(v, vectors) {
      if constexpr (fold == Fold::average) {
        sums[p][v] = hn::Div(sums[p][v], hn::Set(d, static_cast<T>(run.taps_y * run.taps_x)));
      }
      hn::StoreU(sums[p][v], d, run.output + (first + p) * run.channels + channel + v * lanes);
    }
  }
}

/// The same weighted sums, where a pixel's next tap is its neighbour's pixel. Each is loaded once.
template <int taps, int pixels, class D, class T>
HWY_INLINE void slide_pixels(D d, const WindowRun<T>& run, std::int64_t first) {
  constexpr std::int64_t lanes = hn::MaxLanes(D());
  for (std::int64_t next = 0; next < run.channels; next += lanes) {
    const std::int64_t channel = HWY_MIN(next, run.channels - lanes);
    hn::Vec<D> sums[pixels];
    SHOAL_EACH(p, pixels) sums[p] = hn::Zero(d);
    for (std::int64_t y = 0; y < run.taps_y; ++y) {
      const T* const input = run.input + first * run.pixel_step + y * run.input_step_y + channel;
      const T* const weight = run.weights + y * run.weight_step_y + channel;
      hn::Vec<D> weights[taps];
      SHOAL_EACH(x, taps) weights[x] = hn::LoadU(d, weight + x * run.weight_step_x);
#pragma GCC unroll 16
      for (int at = 0; at < pixels + taps - 1; ++at) {
        const auto value = hn::LoadU(d, input + at * run.pixel_step);
        SHOAL_EACH(x, taps) {
          if (at >= x && at - x < pixels)
            sums[at - x] = hn::MulAdd(value, weights[x], sums[at - x]);
        }
      }
    }
    SHOAL_EACH(p, pixels) hn::StoreU(sums[p], d, run.output + (first + p) * run.channels + channel);
  }
}

template <Fold fold, int pixels, class D, class T>
HWY_INLINE void fold_neighbours(D d, const WindowRun<T>& run, std::int64_t first) {
  if constexpr (fold == Fold::weighted && std::is_same_v<T, float>) {
    if (run.pixel_step == run.input_step_x) {
      if (run.taps_x == 3) return slide_pixels<3, pixels>(d, run, first);
      if (run.taps_x == 5) return slide_pixels<5, pixels>(d, run, first);
      if (run.taps_x == 7) return slide_pixels<7, pixels>(d, run, first);
    }
  }
  fold_pixels<fold, pixels, 1>(d, run, first);
}

template <Fold fold, class T, class D = hn::ScalableTag<T>>
void fold_windows(const WindowRun<T>& given) {
  constexpr int together = 8;
  const WindowRun<T> run = given;  // a copy that no store can alias
  const D d;
  if (run.channels < static_cast<std::int64_t>(hn::Lanes(d))) {
    for (std::int64_t first = 0; first < run.pixels; ++first) {
      fold_pixels<fold, 1, 1>(hn::CappedTag<T, 1>(), run, first);
    }
    return;
  }
  std::int64_t first = 0;
  // A pixel alone keeps a core busy only if it has several vectors. If not, redoing a few is
  // cheaper.
  constexpr int vectors = 6;
  const bool is_wide = run.channels >= static_cast<std::int64_t>(vectors * hn::Lanes(d));
  const std::int64_t most_alone = is_wide ? 4 : 2;
  for (; run.pixels >= together && first + most_alone < run.pixels; first += together) {
    fold_neighbours<fold, together>(d, run, HWY_MIN(first, run.pixels - together));
  }
  for (; is_wide && first < run.pixels; ++first) fold_pixels<fold, 1, vectors>(d, run, first);
  for (; first < run.pixels; ++first) fold_pixels<fold, 1, 1>(d, run, first);
}

/// An image often has fewer channels than a whole vector has bytes.
void pool_bytes(const WindowRun<std::uint8_t>& run) {
  fold_windows<Fold::largest, std::uint8_t, hn::CappedTag<std::uint8_t, 16>>(run);
}

/// Each lane takes in the other channels of its group, one at a time, by a shuffle.
template <int size, int pixels>
HWY_INLINE void mix_pixels(const WindowRun<float>& run, std::int64_t first) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> integers;
  const auto group_starts = hn::And(hn::Iota(integers, 0), hn::Set(integers, -size));
  for (std::int64_t channel = 0; channel < run.channels; channel += hn::Lanes(d)) {
    hn::Vec<decltype(d)> sums[pixels];
    SHOAL_EACH(p, pixels) sums[p] = hn::Zero(d);
    for (std::int64_t y = 0; y < run.taps_y; ++y) {
      for (std::int64_t x = 0; x < run.taps_x; ++x) {
        const float* const input = run.input + first * run.pixel_step + y * run.input_step_y +
                                   x * run.input_step_x + channel;
        const float* const weight =
            run.weights + y * run.weight_step_y + x * run.weight_step_x + channel;
        SHOAL_EACH(k, size) {
          const auto from = hn::IndicesFromVec(d, hn::Add(group_starts, hn::Set(integers, k)));
          const auto weights = hn::LoadU(d, weight + k * run.channels);
          SHOAL_EACH(p, pixels) {
            const auto values =
                hn::TableLookupLanes(hn::LoadU(d, input + p * run.pixel_step), from);
            sums[p] = hn::MulAdd(values, weights, sums[p]);
          }
        }
      }
    }
    SHOAL_EACH(p, pixels) hn::StoreU(sums[p], d, run.output + (first + p) * run.channels + channel);
  }
}

template <int size>
void mix_groups(const WindowRun<float>& given) {
  constexpr int together = 6;
  const WindowRun<float> run = given;  // a copy that no store can alias
  std::int64_t first = 0;
  for (; run.pixels >= together && first + 1 < run.pixels; first += together) {
    mix_pixels<size, together>(run, HWY_MIN(first, run.pixels - together));
  }
  for (; first < run.pixels; ++first) mix_pixels<size, 1>(run, first);
}

template <int size = 2>
WindowKernel<float> mixer_of(std::int64_t wanted) {
  if constexpr (size < hn::MaxLanes(hn::ScalableTag<float>())) {
    return wanted == size ? mix_groups<size> : mixer_of<2 * size>(wanted);
  }
  return nullptr;
}

WindowKernel<float> find_mixer(std::int64_t size, std::int64_t channels) {
  return channels % hn::MaxLanes(hn::ScalableTag<float>()) == 0 ? mixer_of(size) : nullptr;
}

template <class T>
WindowKernels<T> folds_of() {
  return {fold_windows<Fold::weighted, T>, fold_windows<Fold::largest, T>,
          fold_windows<Fold::average, T>};
}

WindowKernels<float> single_folds() { return folds_of<float>(); }
WindowKernels<double> double_folds() { return folds_of<double>(); }

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(single_folds);
HWY_EXPORT(double_folds);
HWY_EXPORT(pool_bytes);
HWY_EXPORT(find_mixer);

template <>
WindowKernels<float> window_kernels() {
  return HWY_DYNAMIC_DISPATCH(single_folds)();
}

template <>
WindowKernels<double> window_kernels() {
  return HWY_DYNAMIC_DISPATCH(double_folds)();
}

void max_pool_bytes(const WindowRun<std::uint8_t>& run) { HWY_DYNAMIC_DISPATCH(pool_bytes)(run); }

WindowKernel<float> narrow_groups_kernel(std::int64_t size, std::int64_t channels) {
  return HWY_DYNAMIC_DISPATCH(find_mixer)(size, channels);
}

}  // namespace shoal::cpu
#endif
