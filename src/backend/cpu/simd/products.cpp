// The inner loops of matmul and convolution. Sums stay in registers throughout.

#include <array>

#include "backend/cpu/prefetch.h"
#include "backend/cpu/simd/simd.h"
#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/products.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/math-inl.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

template <class D, class Weight>
HWY_INLINE hn::Vec<D> load_weights(D d, const Weight* weights) {
  if constexpr (std::is_same_v<Weight, Half>) {
    const hn::Rebind<hwy::float16_t, D> narrow;
    return hn::PromoteTo(d, hn::LoadU(narrow, reinterpret_cast<const hwy::float16_t*>(weights)));
  } else {
    return hn::Load(d, weights);
  }
}

template <class D, int rows, int vectors>
HWY_INLINE void take_step(D d, const TileStep& step, const float* operand,
                          hn::Vec<D> (&sums)[rows][vectors]) {
  constexpr std::int64_t lanes = hn::MaxLanes(D());
  const std::int64_t stride = step.row_stride;
#define SHOAL_STEP(expression)                                     \
  SHOAL_EACH(r, rows) SHOAL_EACH(v, vectors) {                     \
    const auto a = sums[r][v];                                     \
    const auto b = hn::LoadU(d, operand + r * stride + v * lanes); \
    sums[r][v] = expression;                                       \
  }
  if (step.op == Op::add) {
    SHOAL_STEP(hn::Add(a, b))
  } else if (step.op == Op::multiply) {
    SHOAL_STEP(hn::Mul(a, b))
  } else if (step.op == Op::maximum) {
    SHOAL_STEP(hn::IfThenElse(hn::Le(a, b), b, a))
  } else {
    SHOAL_STEP(hn::IfThenElse(hn::Ge(a, b), b, a))
  }
#undef SHOAL_STEP
}

template <class T, int rows, int vectors, class Weight = T>
void tile(const TileArguments<T>& given) {
  const hn::ScalableTag<T> d;
  using Vector = hn::Vec<decltype(d)>;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  const std::int64_t stride = given.a_depth_stride;
  const std::int64_t ahead_step = given.ahead_step;
  const std::byte* ahead = given.ahead;

  Vector sums[rows][vectors];
  SHOAL_EACH(r, rows) SHOAL_EACH(v, vectors) sums[r][v] = hn::Zero(d);
  for (std::int64_t tap = 0; tap < given.taps; ++tap) {
    const T* a[rows];
    SHOAL_EACH(r, rows) a[r] = given.a[tap * given.a_tap_step + r];
    const Weight* b = static_cast<const Weight*>(given.b) + given.b_taps[tap];
    const Weight* const end = b + given.depth * vectors * lanes;
    std::int64_t at = given.a_offset;
    do {
      Vector weights[vectors];
      SHOAL_EACH(v, vectors) weights[v] = load_weights(d, b + v * lanes);
      SHOAL_EACH(r, rows) {
        const Vector value = hn::Set(d, a[r][at]);
        SHOAL_EACH(v, vectors) sums[r][v] = hn::MulAdd(value, weights[v], sums[r][v]);
      }
      prefetch(ahead);
      ahead += ahead_step;
      at += stride;
#if HWY_ARCH_X86_64
      asm("" : "+r"(at));  // or GCC would step a pointer for each row, in place of this one index
#endif
      b += vectors * lanes;
    } while (b != end);
  }

  T* target = given.sums;
  std::int64_t row_step = given.sums_stride;
  if (given.accumulate) {
    SHOAL_EACH(r, rows) SHOAL_EACH(v, vectors) {
      sums[r][v] = hn::Add(sums[r][v], hn::LoadU(d, target + r * row_step + v * lanes));
    }
  }
  if constexpr (std::is_same_v<T, float>) {
    if (const TileFinish* const finish = given.finish) {
      for (const TileStep& step : finish->steps) {
        take_step(d, step,
                  step.operand + given.row * step.row_stride + given.column * step.column_stride,
                  sums);
      }
      if (finish->output != nullptr) {
        row_step = finish->output_stride;
        target = finish->output + given.row * row_step + given.column;
      }
    }
  }
  SHOAL_EACH(r, rows) SHOAL_EACH(v, vectors) {
    hn::StoreU(sums[r][v], d, target + r * row_step + v * lanes);
  }
}

template <class T, int vectors, int... index>
constexpr auto tiles_of_rows(std::integer_sequence<int, index...> /*rows*/) {
  return decltype(TileKernel<T>::of_rows){tile<T, index + 1, vectors>...};
}

template <class T, int rows, int vectors>
TileKernel<T> tile_kernel() {
  TileKernel<T> kernel{rows, vectors * static_cast<int>(hn::MaxLanes(hn::ScalableTag<T>())),
                       tiles_of_rows<T, vectors>(std::make_integer_sequence<int, rows>()), nullptr};
  if constexpr (converts_halves && std::is_same_v<T, float>) {
    kernel.one_row_of_halves = tile<T, 1, vectors, Half>;
  }
  return kernel;
}

template <class T>
T dot(const T* a, const T* b, std::int64_t count) {
  const hn::ScalableTag<T> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  constexpr int chains = 4;
  hn::Vec<decltype(d)> sums[chains];
  SHOAL_EACH(v, chains) sums[v] = hn::Zero(d);
  std::int64_t at = 0;
  for (; at + chains * lanes <= count; at += chains * lanes) {
    SHOAL_EACH(v, chains) {
      sums[v] =
          hn::MulAdd(hn::LoadU(d, a + at + v * lanes), hn::LoadU(d, b + at + v * lanes), sums[v]);
    }
  }
  const auto folded = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  T total = hn::GetLane(hn::SumOfLanes(d, folded));
  for (; at < count; ++at) total += a[at] * b[at];
  return total;
}

template <class T, int rows, class D>
HWY_INLINE hn::Vec<D> weighted_sum(D d, const std::array<T, rows>& factors, const T* b,
                                   std::int64_t b_stride) {
  auto sum = hn::Zero(d);
  SHOAL_EACH(r, rows) sum = hn::MulAdd(hn::Set(d, factors[r]), hn::LoadU(d, b + r * b_stride), sum);
  return sum;
}

template <class T, int rows>
HWY_INLINE void add_some_rows(const T* a, std::int64_t a_stride, const T* b, std::int64_t b_stride,
                              std::int64_t columns, T* sums) {
  std::array<T, rows> factors{};
  SHOAL_EACH(r, rows) factors[r] = a[r * a_stride];
  for_vectors<T>(columns, [=](auto d, std::size_t at) HWY_ATTR {
    const auto sum = weighted_sum<T, rows>(d, factors, b + at, b_stride);
    hn::StoreU(hn::Add(sum, hn::LoadU(d, sums + at)), d, sums + at);
  });
}

template <class T>
void add_rows(const T* a, std::int64_t a_stride, const T* b, std::int64_t b_stride,
              std::int64_t depth, std::int64_t columns, T* sums) {
  constexpr int together = 8;
  std::int64_t k = 0;
  for (; k + together <= depth; k += together) {
    add_some_rows<T, together>(a + k * a_stride, a_stride, b + k * b_stride, b_stride, columns,
                               sums);
  }
  for (; k < depth; ++k) {
    add_some_rows<T, 1>(a + k * a_stride, a_stride, b + k * b_stride, b_stride, columns, sums);
  }
}

template <class T>
ProductKernels<T> kernels_of() {
  std::vector<TileKernel<T>> tiles{tile_kernel<T, 6, 2>()};
  if constexpr (std::is_same_v<T, float>) {
    if constexpr (HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64) {  // 32 registers
      tiles = {tile_kernel<T, 6, 4>(), tile_kernel<T, 8, 3>(), tile_kernel<T, 8, 2>()};
    } else {
      tiles.push_back(tile_kernel<T, 4, 3>());
    }
    tiles.push_back(tile_kernel<T, 8, 1>());
  }
  return {tiles, dot<T>, add_rows<T>};
}

void widen_halves(const Half* halves, std::int64_t count, float* values) {
  std::int64_t at = 0;
  if constexpr (converts_halves) {
    const hn::ScalableTag<float> d;
    for (constexpr std::int64_t lanes = hn::MaxLanes(d); at + lanes <= count; at += lanes) {
      hn::StoreU(load_weights(d, halves + at), d, values + at);
    }
  }
  for (; at < count; ++at) values[at] = static_cast<float>(halves[at]);
}

ProductKernels<float> single_kernels() { return kernels_of<float>(); }
ProductKernels<double> double_kernels() { return kernels_of<double>(); }

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(single_kernels);
HWY_EXPORT(double_kernels);
HWY_EXPORT(widen_halves);

void widen(const Half* halves, std::int64_t count, float* values) {
  HWY_DYNAMIC_DISPATCH(widen_halves)(halves, count, values);
}

template <>
const ProductKernels<float>& product_kernels() {
  static const ProductKernels<float> kernels = HWY_DYNAMIC_DISPATCH(single_kernels)();
  return kernels;
}

template <>
const ProductKernels<double>& product_kernels() {
  static const ProductKernels<double> kernels = HWY_DYNAMIC_DISPATCH(double_kernels)();
  return kernels;
}

}  // namespace shoal::cpu
#endif
