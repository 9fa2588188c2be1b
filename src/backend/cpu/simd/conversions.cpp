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

template <class T, Conversion conversion>
void to_codes(void* output, const Argument* arguments, std::size_t count) {
  const Argument a = arguments[0];
  const Argument b = arguments[1];
  const auto zero = static_cast<int>(*static_cast<const float*>(arguments[2].data));
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    auto x = load_as_floats(d, a, at);
    if constexpr (conversion == Conversion::multiply_quantize) {
      x = hn::Mul(x, load_as_floats(d, b, at));
    } else if constexpr (conversion == Conversion::divide_quantize) {
      x = hn::Div(x, load_as_floats(d, b, at));
    }
    store_bytes(d, nearest_code<T>(d, x, zero), static_cast<T*>(output) + at);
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
