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

/// The scales and offsets at the start of a block of a panel.
class Header {
 public:
  explicit Header(const BlockFormat& format)
      : halves_(format.scale_type == DType::f16), bytes_(format.header_bytes() * tile_columns) {}

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  HWY_INLINE Floats scales(const std::byte* block, int vector) const {
    if constexpr (converts_halves) {
      const hn::Rebind<hwy::float16_t, FloatTag> narrow;
      const auto* const first = reinterpret_cast<const hwy::float16_t*>(block);
      if (halves_) return hn::PromoteTo(FloatTag(), hn::LoadU(narrow, first + vector * word_lanes));
    }
    return hn::BitCast(FloatTag(), load_words(block + vector * vector_bytes));
  }

  HWY_INLINE Floats offsets(const std::byte* block, int vector) const {
    return scales(block, tile_vectors + vector);
  }

 private:
  bool halves_;
  std::int64_t bytes_;
};

/// A few rows wait for memory, and the processor's own prefetching stops at each page.
HWY_INLINE void fetch_ahead(const std::byte* words) {
  constexpr std::int64_t distance = 4096;
  for (std::int64_t line = 0; line < word_row_bytes; line += 64) {
    __builtin_prefetch(words + distance + line, 0, 2);
  }
}

/// The codes for depth `k` of a row of words, from which `bias` takes 2^23 and the codes' bias.
template <int bits>
HWY_INLINE Floats codes_at(Words words, int k, Floats bias) {
  const WordTag d;
  const Words code = hn::ShiftRightSame(words, k % 4 * 8 + k / 4 * 4);
  const Words in_mantissa = hn::OrAnd(hn::Set(d, 0x4B000000), code, hn::Set(d, (1 << bits) - 1));
  return hn::Sub(hn::BitCast(FloatTag(), in_mantissa), bias);
}

HWY_INLINE Floats bias_of(const BlockFormat& format) {
  return hn::Set(FloatTag(), 0x1p23F + static_cast<float>(format.code_bias()));
}

/// Without this after their loop, GCC 12 keeps two copies of VNNI's sums, and spills them.
HWY_INLINE void keep_in_register([[maybe_unused]] Words& sums) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  asm volatile("" : "+v"(sums.raw));
#endif
}

/// A block's dot products stay in registers, and the f32 sums in the first-level cache.
template <class Dot, int bits, int rows>
HWY_NOINLINE void rounded_tile(const BlockTiles& given, std::int64_t first) {
  const FloatTag d;
  const Header header(given.format);
  const std::int64_t block_size = given.format.block;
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

  const std::byte* b = given.panel;
  for (std::int64_t at = 0; at < blocks * block_size; ++rounded) {
    const std::byte* const block = b;
    b += header.bytes();
    Words dots[rows][tile_vectors];
    SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) {
      dots[r][v] = hn::Set(WordTag(), rounded[r * blocks].correction);
    }
    const std::int64_t end = at + block_size;
    do {
      fetch_ahead(b);
      SHOAL_EACH(half, 8 / bits) {
        typename Dot::Operand weights[tile_vectors];
        SHOAL_EACH(v, tile_vectors) {
          Words codes = load_words(b + v * vector_bytes);
          if (half == 1) codes = hn::ShiftRight<4>(codes);
          if (bits == 4) codes = hn::And(codes, hn::Set(WordTag(), 0x0F0F0F0F));
          weights[v] = Dot::of_unsigned(codes);
        }
        SHOAL_EACH(r, rows) {
          const auto quad = Dot::of_signed(repeat_word(a[r] + at + 4 * half));
          SHOAL_EACH(v, tile_vectors) dots[r][v] = Dot::add(dots[r][v], weights[v], quad);
        }
      }
      b += word_row_bytes;
      at += 32 / bits;
    } while (at != end);
    SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) keep_in_register(dots[r][v]);

    SHOAL_EACH(v, tile_vectors) {
      const Floats scales = header.scales(block, v);
      SHOAL_EACH(r, rows) {
        float* const sum = sums + r * stride + v * word_lanes;
        hn::Store(hn::MulAdd(hn::Mul(hn::ConvertTo(d, dots[r][v]), scales),
                             hn::Set(d, rounded[r * blocks].scale), hn::Load(d, sum)),
                  d, sum);
      }
    }
    for (int v = 0; has_offset && v < tile_vectors; ++v) {
      const Floats offsets = header.offsets(block, v);
      SHOAL_EACH(r, rows) {
        float* const sum = sums + r * stride + v * word_lanes;
        hn::Store(hn::MulAdd(offsets, hn::Set(d, rounded[r * blocks].sum), hn::Load(d, sum)), d,
                  sum);
      }
    }
  }
}

template <class DotOf4, class DotOf8>
void multiply_rounded(const BlockTiles& given) {
  for_tiles(given.row_count, [&](auto rows, std::int64_t first) HWY_ATTR {
    (given.format.bits == 4 ? rounded_tile<DotOf4, 4, rows()>
                            : rounded_tile<DotOf8, 8, rows()>)(given, first);
  });
}

template <int bits, int rows>
HWY_NOINLINE void float_tile(const BlockTiles& given, std::int64_t first) {
  const FloatTag d;
  const Header header(given.format);
  const Floats bias = bias_of(given.format);
  const std::int64_t depth = given.blocks * given.format.block;
  const float* const a = static_cast<const float*>(given.rows) + first * depth;
  Floats sums[rows][tile_vectors];
  SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) sums[r][v] = hn::Zero(d);

  const std::byte* b = given.panel;
  for (std::int64_t start = 0; start < depth; start += given.format.block) {
    const std::byte* const block = b;
    const std::int64_t end = start + given.format.block;
    b += header.bytes();
    Floats dots[rows][tile_vectors];
    SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) dots[r][v] = hn::Zero(d);
    for (std::int64_t at = start; at < end; at += 32 / bits, b += word_row_bytes) {
      fetch_ahead(b);
      SHOAL_EACH(k, 32 / bits) SHOAL_EACH(v, tile_vectors) {
        const Floats codes = codes_at<bits>(load_words(b + v * vector_bytes), k, bias);
        SHOAL_EACH(r, rows) {
          dots[r][v] = hn::MulAdd(hn::Set(d, a[r * depth + at + k]), codes, dots[r][v]);
        }
      }
    }
    SHOAL_EACH(r, rows) {
      SHOAL_EACH(v, tile_vectors) {
        sums[r][v] = hn::MulAdd(dots[r][v], header.scales(block, v), sums[r][v]);
      }
      if (!given.format.has_offset) continue;
      Floats total = hn::Zero(d);
      for (std::int64_t at = start; at < end; at += word_lanes) {
        total = hn::Add(total, hn::LoadU(d, a + r * depth + at));
      }
      total = hn::SumOfLanes(d, total);
      SHOAL_EACH(v, tile_vectors) {
        sums[r][v] = hn::MulAdd(total, header.offsets(block, v), sums[r][v]);
      }
    }
  }
  SHOAL_EACH(r, rows) SHOAL_EACH(v, tile_vectors) {
    hn::StoreU(sums[r][v], d, given.sums + (first + r) * given.sums_stride + v * word_lanes);
  }
}

void multiply_floats(const BlockTiles& given) {
  const bool nibbles = given.format.bits == 4;
  std::int64_t row = 0;
  for (; row + 2 <= given.row_count; row += 2) {
    (nibbles ? float_tile<4, 2> : float_tile<8, 2>)(given, row);
  }
  if (row < given.row_count) (nibbles ? float_tile<4, 1> : float_tile<8, 1>)(given, row);
}

template <int bits>
void unpack_blocks(const BlockFormat& format, const std::byte* block, std::int64_t blocks,
                   float* weights) {
  const FloatTag d;
  const Header header(format);
  const Floats bias = bias_of(format);
  const std::int64_t block_bytes = format.block_bytes() * tile_columns;
  for (; blocks > 0; --blocks, block += block_bytes, weights += format.block * tile_columns) {
    for (int v = 0; v < tile_vectors; ++v) {
      const Floats scales = header.scales(block, v);
      const Floats offsets = format.has_offset ? header.offsets(block, v) : hn::Zero(d);
      const std::byte* b = block + header.bytes() + v * vector_bytes;
      for (std::int64_t at = 0; at < format.block; at += 32 / bits, b += word_row_bytes) {
        const Words words = load_words(b);
        SHOAL_EACH(k, 32 / bits) {
          hn::Store(hn::MulAdd(codes_at<bits>(words, k, bias), scales, offsets), d,
                    weights + (at + k) * tile_columns + v * word_lanes);
        }
      }
    }
  }
}

void unpack(const BlockFormat& format, const std::byte* panel, std::int64_t blocks,
            float* weights) {
  (format.bits == 4 ? unpack_blocks<4> : unpack_blocks<8>)(format, panel, blocks, weights);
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
  return {tile_rows, tile_columns, converts_halves, round_blocks,
          // NOLINTBEGIN(misc-redundant-expression): on some targets they are one type
          may_have_vnni && has_vnni() ? multiply_rounded<VnniDot, VnniDot>
                                      : multiply_rounded<NarrowDot, WideDot>,
          // NOLINTEND(misc-redundant-expression)
          multiply_floats, unpack};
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
