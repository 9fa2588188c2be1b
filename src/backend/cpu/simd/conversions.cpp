#include "backend/cpu/simd/conversions.h"
#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/conversions.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/bytes-inl.h"
#include "backend/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

template <class T = float, class D>
HWY_INLINE hn::Vec<D> load_as_floats(D d, Argument argument, std::size_t index) {
  const auto given =
      hn::LoadU(hn::Rebind<T, D>(), static_cast<const T*>(argument.data) + (index & argument.mask));
  if constexpr (std::is_same_v<T, float>) {
    return given;
  } else if constexpr (sizeof(T) == 1) {
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), given));
  } else {
    return hn::ConvertTo(d, given);
  }
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
/// `nearest_code` for u8 in two thirds of the instructions, since packing saturates by itself. NaN
/// converts to the lowest integer, and so ends as 0.
template <class V>
HWY_INLINE void store_64_codes(V a, V b, V c, V d, int zero, void* target) {
  const hn::ScalableTag<float> tag;
  const auto whole = [&](V x) HWY_ATTR {
    return _mm512_maskz_cvtps_epi32(0xFFFF, hn::Min(hn::Set(tag, 255), x).raw);
  };
  const auto shifted = [&](V x, V y) HWY_ATTR {
    return _mm512_adds_epi16(_mm512_packs_epi32(whole(x), whole(y)),
                             _mm512_set1_epi16(static_cast<std::int16_t>(zero)));
  };
  const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  const __m512i codes = _mm512_packus_epi16(shifted(a, b), shifted(c, d));
  _mm512_storeu_si512(target, _mm512_maskz_permutexvar_epi32(0xFFFF, order, codes));
}
#endif

template <class T, Conversion conversion>
void to_codes(void* output, const Argument* arguments, std::size_t count) {
  const Argument a = arguments[0];
  const Argument b = arguments[1];
  const auto zero = static_cast<int>(*static_cast<const float*>(arguments[2].data));
  const auto scaled = [=](auto d, std::size_t at) HWY_ATTR {
    auto x = load_as_floats(d, a, at);
    if constexpr (conversion == Conversion::multiply_quantize) {
      x = hn::Mul(x, load_as_floats(d, b, at));
    } else if constexpr (conversion == Conversion::divide_quantize) {
      x = hn::Div(x, load_as_floats(d, b, at));
    }
    return x;
  };
  std::size_t done = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  for (; std::is_unsigned_v<T> && done + 64 <= count; done += 64) {
    const hn::ScalableTag<float> d;
    store_64_codes(scaled(d, done), scaled(d, done + 16), scaled(d, done + 32),
                   scaled(d, done + 48), zero, static_cast<T*>(output) + done);
  }
#endif
  for_vectors<float>(count - done, [=](auto d, std::size_t at) HWY_ATTR {
    store_bytes(d, nearest_code<T>(d, scaled(d, done + at), zero),
                static_cast<T*>(output) + done + at);
  });
}

template <class T, Conversion conversion>
void from_codes(void* output, const Argument* arguments, std::size_t count) {
  const Argument a = arguments[0];
  const Argument b = arguments[1];
  const Argument c = arguments[2];
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    const auto x = load_as_floats<T>(d, a, at);
    const auto y = load_as_floats(d, b, at);
    const auto z = load_as_floats(d, c, at);
    hn::StoreU(
        conversion == Conversion::dequantize ? hn::Mul(hn::Sub(x, y), z) : hn::MulAdd(x, y, z), d,
        static_cast<float*>(output) + at);
  });
}

template <class From, class To>
void cast(void* output, const Argument* arguments, std::size_t count) {
  const Argument a = arguments[0];
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    const auto x = load_as_floats<From>(d, a, at);
    if constexpr (std::is_same_v<To, float>) {
      hn::StoreU(x, d, static_cast<To*>(output) + at);
    } else {
      store_bytes(d, nearest_code<To>(d, hn::Trunc(x), 0), static_cast<To*>(output) + at);
    }
  });
}

template <class T>
Function conversion_of(Conversion conversion) {
  using enum Conversion;
  if constexpr (sizeof(T) == 1) {
    if (conversion == quantize) return to_codes<T, quantize>;
    if (conversion == multiply_quantize) return to_codes<T, multiply_quantize>;
    if (conversion == divide_quantize) return to_codes<T, divide_quantize>;
  }
  if (conversion == dequantize) return from_codes<T, dequantize>;
  if (conversion == widen_multiply_add) return from_codes<T, widen_multiply_add>;
  return nullptr;
}

Function find_conversion(Conversion conversion, DType integers) {
  if (integers == DType::u8) return conversion_of<std::uint8_t>(conversion);
  if (integers == DType::i8) return conversion_of<std::int8_t>(conversion);
  return integers == DType::i32 ? conversion_of<std::int32_t>(conversion) : nullptr;
}

Function find_cast(DType from, DType to) {
  if (from == DType::f32 && to == DType::u8) return cast<float, std::uint8_t>;
  if (from == DType::f32 && to == DType::i8) return cast<float, std::int8_t>;
  if (to != DType::f32) return nullptr;
  if (from == DType::u8) return cast<std::uint8_t, float>;
  if (from == DType::i8) return cast<std::int8_t, float>;
  return from == DType::i32 ? cast<std::int32_t, float> : nullptr;
}

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_conversion);
HWY_EXPORT(find_cast);

Function vector_function(Conversion conversion, DType integers) {
  return HWY_DYNAMIC_DISPATCH(find_conversion)(conversion, integers);
}

Function vector_cast(DType from, DType to) { return HWY_DYNAMIC_DISPATCH(find_cast)(from, to); }

}  // namespace shoal::cpu
#endif
