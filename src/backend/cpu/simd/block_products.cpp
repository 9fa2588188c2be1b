#include "backend/cpu/simd/block_products.h"
#include "backend/cpu/simd/limit.h"
#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/block_products.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/bytes-inl.h"
#include "backend/cpu/simd/math-inl.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;

constexpr std::int64_t vector_bytes = 4 * word_lanes;
constexpr std::int64_t word_row_bytes = 4 * tile_columns;

/// Walks down the blocks of a panel.
template <int bits>
class Blocks {
 public:
  /// What a word holds, with any high bits from another.
  static constexpr int word_codes = bits == 8 ? 4 : 8;

  Blocks(const BlockFormat& format, const std::byte* panel)
      : halves_(format.scale_type == DType::f16),
        has_multipliers_(bits != 8 && format.has_multipliers()),
        blocks_in_super_(format.blocks_in_super),
        header_bytes_(format.header_bytes() * tile_columns),
        multiplier_bytes_(format.has_offset ? 2 * tile_columns : tile_columns),
        words_(panel) {}

  /// Moves to the first word of the next block, from the end of the last.
  HWY_INLINE void enter() {
    if (!has_multipliers_ || left_-- == 0) {
      left_ = blocks_in_super_ - 1;
      header_ = words_;
      words_ += header_bytes_;
    }
    multipliers_ = words_;
    if (has_multipliers_) words_ += multiplier_bytes_;
    high_bits_ = words_;
    if (has_high_bits) words_ += word_row_bytes;
  }

  HWY_INLINE void next_word() {
    // A few rows wait for memory, and the processor's own prefetching stops at each page.
    constexpr std::int64_t distance = 4096;
    for (std::int64_t line = 0; line < word_row_bytes; line += 64) {
      __builtin_prefetch(words_ + distance + line, 0, 2);
    }
    words_ += word_row_bytes;
  }

  /// Unsigned codes as bytes: the first or the second four of the block's `word`th word.
  [[nodiscard]] HWY_INLINE Words quad(int word, int half, int vector) const {
    const WordTag d;
    Words codes = load_words(words_ + vector * vector_bytes);
    if (bits == 8) return codes;
    if (half == 1) codes = hn::ShiftRight<4>(codes);
    codes = hn::And(codes, hn::Set(d, 0x0F0F0F0F));
    if (!has_high_bits) return codes;
    const Words high = load_words(high_bits_ + vector * vector_bytes);
    const int shift = (2 * word + half) * (bits - 4) - 4;
    return hn::OrAnd(codes,
                     shift < 0 ? hn::ShiftLeftSame(high, -shift) : hn::ShiftRightSame(high, shift),
                     hn::Set(d, bits == 5 ? 0x10101010 : 0x30303030));
  }

  [[nodiscard]] HWY_INLINE Floats scales(int vector) const {
    const Floats figures = header_figures(vector);
    if (!has_multipliers_) return figures;
    const hn::Rebind<std::int8_t, WordTag> narrow;
    const auto* const first = reinterpret_cast<const std::int8_t*>(multipliers_);
    const Words wide = hn::PromoteTo(WordTag(), hn::LoadU(narrow, first + vector * word_lanes));
    return hn::Mul(figures, hn::ConvertTo(FloatTag(), wide));
  }

  [[nodiscard]] HWY_INLINE Floats offsets(int vector) const {
    return scales(tile_vectors + vector);
  }

 private:
  static constexpr bool has_high_bits = bits == 5 || bits == 6;

  [[nodiscard]] HWY_INLINE Floats header_figures(int vector) const {
    if constexpr (converts_halves) {
      const hn::Rebind<hwy::float16_t, FloatTag> narrow;
      const auto* const first = reinterpret_cast<const hwy::float16_t*>(header_);
      if (halves_) return hn::PromoteTo(FloatTag(), hn::LoadU(narrow, first + vector * word_lanes));
    }
    return hn::BitCast(FloatTag(), load_words(header_ + vector * vector_bytes));
  }

  bool halves_;
  bool has_multipliers_;
  std::int64_t blocks_in_super_;
  std::int64_t header_bytes_;
  std::int64_t multiplier_bytes_;
  /// Of the super-block, after this one.
  std::int64_t left_ = 0;
  const std::byte* header_ = nullptr;
  const std::byte* multipliers_ = nullptr;
  const std::byte* high_bits_ = nullptr;
  const std::byte* words_;
};

/// Byte `k` of each word, from which `bias` takes 2^23 and the codes' bias.
HWY_INLINE Floats codes_at(Words quad, int k, Floats bias) {
  const WordTag d;
  const Words in_mantissa =
      hn::OrAnd(hn::Set(d, 0x4B000000), hn::ShiftRightSame(quad, 8 * k), hn::Set(d, 255));
  return hn::Sub(hn::BitCast(FloatTag(), in_mantissa), bias);
}

/// Calls `run(constant bits)`.
template <class Run>
HWY_INLINE void with_bits(const BlockFormat& format, Run run) {
  if (format.bits == 4) return run(std::integral_constant<int, 4>());
  if (format.bits == 5) return run(std::integral_constant<int, 5>());
  if (format.bits == 6) return run(std::integral_constant<int, 6>());
  run(std::integral_constant<int, 8>());
}

HWY_INLINE Floats bias_of(const BlockFormat& format) {
  return hn::Set(FloatTag(), 0x1p23F + static_cast<float>(format.code_bias()));
}

/// Keeps GCC 12 from reordering or copying the sums, and then spilling them.
HWY_INLINE void keep_in_register([[maybe_unused]] Words& sums) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  asm volatile("" : "+v"(sums.raw));
#endif
}

/// A dot whose i32 sums take any number of products.
template <class Dot>
struct Summed : Dot {
  static HWY_INLINE Words total(Words sums, std::int32_t correction) {
    return hn::Add(sums, hn::Set(WordTag(), correction));
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
/// For 32 codes of 4 bits, whose products add up within two sums of 16 bits.
struct NibbleDot : PlainOperands {
  static HWY_INLINE Words add(Words sums, Words u, Words s) {
    const hn::Repartition<std::int16_t, WordTag> d;
    return hn::BitCast(WordTag(),
                       hn::Add(hn::BitCast(d, sums), hn::BitCast(d, pair_products(u, s))));
  }
  static HWY_INLINE Words total(Words sums, std::int32_t correction) {
    return hn::Add(add_pairs(sums), hn::Set(WordTag(), correction));
  }
};
#else
using NibbleDot = Summed<WideDot>;
#endif

#if HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 && HWY_TARGET <= HWY_SSE4
/// For codes of 8 bits. With their signs moved to the rows, two products fit in 16 bits.
struct SignDot {
  using Tag = hn::Repartition<std::int8_t, WordTag>;
  struct Operand {
    Words codes;
    Words magnitudes;
  };

  static HWY_INLINE Operand of_unsigned(Words bytes) {
    const auto codes = hn::Xor(hn::BitCast(Tag(), bytes), hn::Set(Tag(), -128));
    return {hn::BitCast(WordTag(), codes), hn::BitCast(WordTag(), hn::Abs(codes))};
  }
  static HWY_INLINE Words of_signed(Words bytes) { return bytes; }
  static HWY_INLINE Words add(Words sums, const Operand& u, Words s) {
#if HWY_TARGET == HWY_AVX2
    const Words flipped{_mm256_sign_epi8(s.raw, u.codes.raw)};
#else
    const Words flipped{_mm_sign_epi8(s.raw, u.codes.raw)};
#endif
    return NarrowDot::add(sums, u.magnitudes, flipped);
  }
  static HWY_INLINE Words total(Words sums, std::int32_t /*correction*/) { return sums; }
};
#else
using SignDot = Summed<WideDot>;
#endif

/// A block's dot products stay in registers, and the f32 sums in the first-level cache. With a
/// `fixed_size` of block, its loop is unrolled.
template <class Dot, int bits, int fixed_size, int rows>
HWY_NOINLINE void rounded_tile(const BlockTiles& given, std::int64_t first) {
  const FloatTag d;
  constexpr int word_codes = Blocks<bits>::word_codes;
  constexpr int run = fixed_size > 0 ? fixed_size : word_codes;
  const std::int64_t block_size = fixed_size > 0 ? fixed_size : given.format.block;
  const std::int64_t blocks = given.blocks;
  const bool has_offset = given.format.has_offset;
  const RoundedBlock* rounded = given.rounded + first * blocks;
  const std::int8_t* a[rows];
  const std::int64_t stride = given.sums_stride;
  float* const sums = given.sums + first * stride;
  SHOAL_EACH(r, rows) {
    SHOAL_EACH(v, tile_vectors) hn::Store(hn::Zero(d), d, sums + r * stride + v * word_lanes);
    a[r] = static_cast<const std::int8_t*>(given.rows) + (first + r) * blocks * block_size;
  }

  Blocks<bits> b(given.format, given.panel);
  for (std::int64_t at = 0; at < blocks * block_size; ++rounded) {
    b.enter();
    Words dots[rows][tile_vectors];
    SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) dots[r][v] = hn::Zero(WordTag());
    const std::int64_t end = at + block_size;
    do {
      SHOAL_EACH(word, run / word_codes) {
        SHOAL_EACH(half, word_codes / 4) {
          typename Dot::Operand weights[tile_vectors];
          SHOAL_EACH(v, tile_vectors) weights[v] = Dot::of_unsigned(b.quad(word, half, v));
          SHOAL_EACH(r, rows) {
            const auto quad = Dot::of_signed(repeat_word(a[r] + at + word * word_codes + 4 * half));
            SHOAL_EACH(v, tile_vectors) {
              dots[r][v] = Dot::add(dots[r][v], weights[v], quad);
              if (fixed_size > 0) keep_in_register(dots[r][v]);
            }
          }
        }
        b.next_word();
      }
      at += run;
    } while (at != end);
    SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) keep_in_register(dots[r][v]);

    Floats scales[tile_vectors];
    SHOAL_EACH(v, tile_vectors) scales[v] = b.scales(v);
    SHOAL_EACH(r, rows) {
      const RoundedBlock row = rounded[r * blocks];
      SHOAL_EACH(v, tile_vectors) {
        float* const sum = sums + r * stride + v * word_lanes;
        const Floats total = hn::ConvertTo(d, Dot::total(dots[r][v], row.correction));
        hn::Store(hn::MulAdd(hn::Mul(total, scales[v]), hn::Set(d, row.scale), hn::Load(d, sum)), d,
                  sum);
      }
    }
    for (int v = 0; has_offset && v < tile_vectors; ++v) {
      const Floats offsets = b.offsets(v);
      SHOAL_EACH(r, rows) {
        float* const sum = sums + r * stride + v * word_lanes;
        hn::Store(hn::MulAdd(offsets, hn::Set(d, rounded[r * blocks].sum), hn::Load(d, sum)), d,
                  sum);
      }
    }
  }
}

/// The dots are for 32 codes of 4 bits, for other codes of up to 6 bits, and for those of 8.
template <class Nibbles, class Narrow, class Bytes>
void multiply_rounded(const BlockTiles& given) {
  const int bits = given.format.bits;
  const bool is_usual = given.format.block == 32;
  for_tiles(given.row_count, [&](auto rows, std::int64_t first) HWY_ATTR {
    (bits == 4 && is_usual ? rounded_tile<Nibbles, 4, 32, rows()>
     : bits == 4           ? rounded_tile<Narrow, 4, 0, rows()>
     : bits == 5           ? rounded_tile<Narrow, 5, 32, rows()>
     : bits == 6           ? rounded_tile<Narrow, 6, 16, rows()>
                           : rounded_tile<Bytes, 8, 0, rows()>)(given, first);
  });
}

template <int bits, int rows>
HWY_NOINLINE void float_tile(const BlockTiles& given, std::int64_t first) {
  const FloatTag d;
  constexpr int word_codes = Blocks<bits>::word_codes;
  const Floats bias = bias_of(given.format);
  const std::int64_t depth = given.blocks * given.format.block;
  const float* const a = static_cast<const float*>(given.rows) + first * depth;
  Floats sums[rows][tile_vectors];
  SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) sums[r][v] = hn::Zero(d);

  Blocks<bits> b(given.format, given.panel);
  for (std::int64_t start = 0; start < depth; start += given.format.block) {
    const std::int64_t end = start + given.format.block;
    b.enter();
    Floats dots[rows][tile_vectors];
    SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) dots[r][v] = hn::Zero(d);
    int word = 0;
    for (std::int64_t at = start; at < end; at += word_codes, ++word, b.next_word()) {
      SHOAL_EACH(k, word_codes) SHOAL_EACH(v, tile_vectors) {
        const Floats codes = codes_at(b.quad(word, k / 4, v), k % 4, bias);
        SHOAL_EACH(r, rows) {
          dots[r][v] = hn::MulAdd(hn::Set(d, a[r * depth + at + k]), codes, dots[r][v]);
        }
      }
    }
    SHOAL_EACH(r, rows) {
      SHOAL_EACH(v, tile_vectors) sums[r][v] = hn::MulAdd(dots[r][v], b.scales(v), sums[r][v]);
      if (!given.format.has_offset) continue;
      Floats total = hn::Zero(d);
      for (std::int64_t at = start; at < end; at += word_lanes) {
        total = hn::Add(total, hn::LoadU(d, a + r * depth + at));
      }
      total = hn::SumOfLanes(d, total);
      SHOAL_EACH(v, tile_vectors) sums[r][v] = hn::MulAdd(total, b.offsets(v), sums[r][v]);
    }
  }
  SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) {
    hn::StoreU(sums[r][v], d, given.sums + (first + r) * given.sums_stride + v * word_lanes);
  }
}

void multiply_floats(const BlockTiles& given) {
  with_bits(given.format, [&](auto bits) HWY_ATTR {
    std::int64_t row = 0;
    for (; row + 2 <= given.row_count; row += 2) float_tile<bits(), 2>(given, row);
    if (row < given.row_count) float_tile<bits(), 1>(given, row);
  });
}

template <int bits>
void unpack_blocks(const BlockFormat& format, const std::byte* panel, std::int64_t blocks,
                   float* weights) {
  const FloatTag d;
  constexpr int word_codes = Blocks<bits>::word_codes;
  const Floats bias = bias_of(format);
  for (Blocks<bits> b(format, panel); blocks > 0; --blocks) {
    b.enter();
    Floats scales[tile_vectors];
    Floats offsets[tile_vectors];
    SHOAL_EACH(v, tile_vectors) {
      scales[v] = b.scales(v);
      offsets[v] = format.has_offset ? b.offsets(v) : hn::Zero(d);
    }
    for (int word = 0; word < format.block / word_codes; ++word, b.next_word()) {
      SHOAL_EACH(v, tile_vectors) SHOAL_EACH(half, word_codes / 4) {
        const Words quad = b.quad(word, half, v);
        SHOAL_EACH(k, 4) {
          hn::Store(hn::MulAdd(codes_at(quad, k, bias), scales[v], offsets[v]), d,
                    weights + (4 * half + k) * tile_columns + v * word_lanes);
        }
      }
      weights += word_codes * tile_columns;
    }
  }
}

void unpack(const BlockFormat& format, const std::byte* panel, std::int64_t blocks,
            float* weights) {
  with_bits(format,
            [&](auto bits) HWY_ATTR { unpack_blocks<bits()>(format, panel, blocks, weights); });
}

void round_blocks(const BlockFormat& format, const float* values, std::int64_t blocks,
                  std::int8_t* codes, RoundedBlock* rounded) {
  const FloatTag d;
  const std::int64_t size = format.block;
  const int bias = format.code_bias();
  for (std::int64_t block = 0; block < blocks; ++block, values += size, codes += size) {
    // As integers, the magnitudes of infinity and NaN are the largest.
    Words peaks = hn::Zero(WordTag());
    for (std::int64_t at = 0; at < size; at += word_lanes) {
      peaks = hn::Max(peaks, hn::BitCast(WordTag(), hn::Abs(hn::LoadU(d, values + at))));
    }
    const float peak = hn::GetLane(hn::BitCast(d, hn::MaxOfLanes(WordTag(), peaks)));
    const float scale = HWY_MAX(peak / 127, std::numeric_limits<float>::min());
    const Floats factor = hn::Set(d, 1 / scale);
    Words totals = hn::Zero(WordTag());
    for (std::int64_t at = 0; at < size; at += word_lanes) {
      const Words code =
          nearest_code<std::int8_t>(d, hn::Mul(hn::LoadU(d, values + at), factor), 0);
      store_bytes(d, code, codes + at);
      totals = hn::Add(totals, code);
    }
    const std::int32_t total = hn::GetLane(hn::SumOfLanes(WordTag(), totals));
    rounded[block] = {scale + peak * 0, scale * static_cast<float>(total), -bias * total};
  }
}

BlockKernels find_block_kernels() {
  auto* multiply = multiply_rounded<NibbleDot, Summed<NarrowDot>, SignDot>;
  if constexpr (may_have_native_dot) {
    using Native = Summed<NativeDot>;
    if (has_native_dot()) multiply = multiply_rounded<Native, Native, Native>;
  }
  return {tile_rows, tile_columns,    converts_halves, round_blocks,
          multiply,  multiply_floats, unpack};
}

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_block_kernels);

const BlockKernels& block_kernels() {
  static const BlockKernels kernels = HWY_DYNAMIC_DISPATCH(find_block_kernels)();
  return kernels;
}

}  // namespace shoal::cpu
#endif
