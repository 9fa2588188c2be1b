// 8-bit integers on vectors: rounding to them, and their dot products. Compiled once per target.

#if defined(SHOAL_SIMD_BYTES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_SIMD_BYTES_INL_H
#undef SHOAL_SIMD_BYTES_INL_H
#else
#define SHOAL_SIMD_BYTES_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `round(x) + zero` as i32, saturated to `T`, and 0 for NaN.
template <class T, class D>
HWY_INLINE auto nearest_code(D d, hn::Vec<D> x, int zero) {
  const hn::RebindToSigned<D> di;
  const auto limit = [&](int code) HWY_ATTR { return hn::Set(d, static_cast<float>(code - zero)); };
  const auto within = hn::Min(hn::Max(x, limit(std::numeric_limits<T>::min())),
                              limit(std::numeric_limits<T>::max()));
  // Adding 1.5 * 2^23 rounds to even, and leaves the integer in the low bits.
  constexpr std::int32_t magic = 0x4B400000;
  const auto shifted = hn::BitCast(di, hn::Add(within, hn::BitCast(d, hn::Set(di, magic))));
  const auto code = hn::Sub(shifted, hn::Set(di, magic - zero));
  // On x86, the maximum has made NaN the lowest code.
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4 && std::is_unsigned_v<T>) return code;
  return hn::IfThenElseZero(hn::RebindMask(di, hn::Eq(x, x)), code);
}

/// The low byte of each lane.
template <class D, class V>
HWY_INLINE void store_bytes(D /*d*/, V codes, void* target) {
  const hn::Rebind<std::uint8_t, D> narrow;
  hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(hn::RebindToUnsigned<D>(), codes)), narrow,
             static_cast<std::uint8_t*>(target));
}

/// Lanes of four bytes each, or of their sums.
using WordTag = hn::ScalableTag<std::int32_t>;
using Words = hn::Vec<WordTag>;

inline constexpr int word_lanes = static_cast<int>(hn::MaxLanes(WordTag()));
inline constexpr bool has_32_registers = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64;
/// The tile of quantised products.
inline constexpr int tile_rows = HWY_TARGET <= HWY_AVX3 ? 6 : 4;
inline constexpr int tile_vectors = has_32_registers ? 4 : 2;
inline constexpr int tile_columns = tile_vectors * word_lanes;

HWY_INLINE Words load_words(const void* bytes) {
#if HWY_TARGET == HWY_SCALAR
  std::int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return hn::Set(WordTag(), word);
#else
  const hn::Repartition<std::uint8_t, WordTag> d;
  return hn::BitCast(WordTag(), hn::LoadU(d, static_cast<const std::uint8_t*>(bytes)));
#endif
}

HWY_INLINE Words repeat_word(const void* bytes) {
  std::int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return hn::Set(WordTag(), word);
}

// A dot adds to each lane the four products of its unsigned and its signed bytes. Each operand is
// first put in the dot's own form, since a tile uses it several times.

struct PlainOperands {
  using Operand = Words;
  static HWY_INLINE Words of_unsigned(Words bytes) { return bytes; }
  static HWY_INLINE Words of_signed(Words bytes) { return bytes; }
};

#if HWY_TARGET == HWY_SCALAR
struct WideDot : PlainOperands {
  static HWY_INLINE Words add(Words sums, Words u, Words s) {
    for (int shift = 0; shift < 32; shift += 8) {
      sums.raw += (u.raw >> shift & 255) * static_cast<std::int8_t>(s.raw >> shift);
    }
    return sums;
  }
};
#else
/// In 16 bits, and so exact for any bytes.
struct WideDot {
  using Tag = hn::Repartition<std::int16_t, WordTag>;
  struct Operand {
    hn::Vec<Tag> even;
    hn::Vec<Tag> odd;
  };

  static HWY_INLINE Operand of_unsigned(Words bytes) {
    const hn::RebindToUnsigned<Tag> d;
    const auto pairs = hn::BitCast(d, bytes);
    return {hn::BitCast(Tag(), hn::And(pairs, hn::Set(d, 255))),
            hn::BitCast(Tag(), hn::ShiftRight<8>(pairs))};
  }

  static HWY_INLINE Operand of_signed(Words bytes) {
    const auto pairs = hn::BitCast(Tag(), bytes);
    return {hn::ShiftRight<8>(hn::ShiftLeft<8>(pairs)), hn::ShiftRight<8>(pairs)};
  }

  static HWY_INLINE Words add(Words sums, const Operand& u, const Operand& s) {
    const WordTag d;
    Words upper = hn::Zero(d);
    Words lower = hn::ReorderWidenMulAccumulate(d, u.even, s.even, hn::Zero(d), upper);
    lower = hn::ReorderWidenMulAccumulate(d, u.odd, s.odd, lower, upper);
    return hn::Add(sums, hn::RearrangeToOddPlusEven(lower, upper));
  }
};
#endif

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
#if HWY_TARGET <= HWY_AVX3
HWY_INLINE Words pair_products(Words u, Words s) { return {_mm512_maddubs_epi16(u.raw, s.raw)}; }
HWY_INLINE Words add_pairs(Words x) { return {_mm512_madd_epi16(x.raw, _mm512_set1_epi16(1))}; }
#elif HWY_TARGET == HWY_AVX2
HWY_INLINE Words pair_products(Words u, Words s) { return {_mm256_maddubs_epi16(u.raw, s.raw)}; }
HWY_INLINE Words add_pairs(Words x) { return {_mm256_madd_epi16(x.raw, _mm256_set1_epi16(1))}; }
#else
HWY_INLINE Words pair_products(Words u, Words s) { return {_mm_maddubs_epi16(u.raw, s.raw)}; }
HWY_INLINE Words add_pairs(Words x) { return {_mm_madd_epi16(x.raw, _mm_set1_epi16(1))}; }
#endif

/// Faster, but `pmaddubsw` saturates: two products must add up within 16 bits.
struct NarrowDot : PlainOperands {
  static HWY_INLINE Words add(Words sums, Words u, Words s) {
    return hn::Add(sums, add_pairs(pair_products(u, s)));
  }
};
#else
using NarrowDot = WideDot;
#endif

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
/// In assembly, because Highway 1.0 has no target with AVX-512's VNNI.
struct NativeDot : PlainOperands {
  static HWY_INLINE Words add(Words sums, Words u, Words s) {
    auto raw = sums.raw;
    asm("vpdpbusd %2, %1, %0" : "+v"(raw) : "v"(u.raw), "v"(s.raw));
    return Words{raw};
  }
};
inline constexpr bool may_have_native_dot = true;
#elif HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128
/// Armv8.2's `sdot`, which Highway 1.0 lacks too. It takes two signed operands, so the unsigned one
/// loses 128, and the other's `lost` puts that back.
struct NativeDot {
  struct Operand {
    Words bytes;
    Words lost;
  };

  static HWY_INLINE Words signed_dot(Words sums, Words a, Words b) {
    auto raw = sums.raw;
    asm(".arch armv8.2-a+crypto+dotprod\n\tsdot %0.4s, %1.16b, %2.16b"
        : "+w"(raw)
        : "w"(a.raw), "w"(b.raw));
    return Words{raw};
  }
  static HWY_INLINE Words signs() {
    return hn::Set(WordTag(), static_cast<std::int32_t>(0x80808080U));
  }

  static HWY_INLINE Operand of_unsigned(Words bytes) { return {hn::Xor(bytes, signs()), bytes}; }
  static HWY_INLINE Operand of_signed(Words bytes) {
    return {bytes, signed_dot(hn::Zero(WordTag()), bytes, signs())};
  }
  static HWY_INLINE Words add(Words sums, const Operand& u, const Operand& s) {
    return signed_dot(hn::Sub(sums, s.lost), u.bytes, s.bytes);
  }
};
inline constexpr bool may_have_native_dot = true;
#else
using NativeDot = WideDot;
inline constexpr bool may_have_native_dot = false;
#endif

/// Calls `tile(constant count, first row)` down `rows` rows.
template <class Tile>
HWY_INLINE void for_tiles(std::int64_t rows, Tile tile) {
  std::int64_t row = 0;
  for (; row + tile_rows <= rows; row += tile_rows) {
    tile(std::integral_constant<int, tile_rows>(), row);
  }
  for (; row + 2 <= rows; row += 2) tile(std::integral_constant<int, 2>(), row);
  if (row < rows) tile(std::integral_constant<int, 1>(), row);
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
