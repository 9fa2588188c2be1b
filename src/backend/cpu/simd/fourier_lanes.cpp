// Moves lines of an array into the lanes of blocks, and back. Rows, whose elements are neighbours,
// are transposed in registers. Columns, which neighbour each other, need only their parts split,
// and fill several blocks at once so that each visit to memory takes a few cache lines. Whatever
// fills no vector goes one number at a time, so nothing past a line's end is touched.

#include "backend/cpu/simd/fourier.h"
#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/fourier_lanes.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/butterflies-inl.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

/// Lanes in 128 bits, within which shuffles are cheap.
template <class T>
constexpr int piece = HWY_MIN(Cell<T>::lanes, 16 / static_cast<int>(sizeof(T)));

/// Processors do not foresee steps as long as those down a column.
constexpr std::int64_t rows_ahead = 8;

/// A piece from each of the rows that are `step` apart.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_pieces(D d, const T* at, [[maybe_unused]] std::int64_t step) {
  constexpr int pieces = hn::MaxLanes(D()) / piece<T>;
  if constexpr (pieces == 1) {
    return hn::LoadU(d, at);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<D> half;
    return hn::Combine(d, load_pieces(half, at + pieces / 2 * step, step),
                       load_pieces(half, at, step));
#endif
  }
}

template <class D, class T>
HWY_INLINE void store_pieces(D d, hn::Vec<D> vector, T* at, [[maybe_unused]] std::int64_t step) {
  constexpr int pieces = hn::MaxLanes(D()) / piece<T>;
  if constexpr (pieces == 1) {
    hn::StoreU(vector, d, at);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<D> half;
    store_pieces(half, hn::LowerHalf(half, vector), at, step);
    store_pieces(half, hn::UpperHalf(half, vector), at + pieces / 2 * step, step);
#endif
  }
}

/// Transposes each square of pieces.
template <class D>
HWY_INLINE void transpose([[maybe_unused]] D d, [[maybe_unused]] hn::Vec<D>* vectors) {
#if HWY_TARGET != HWY_SCALAR
  constexpr int side = piece<hn::TFromD<D>>;
  SHOAL_UNROLLED(round, 0, side / 2) {
    hn::Vec<D> mixed[side];
    SHOAL_UNROLLED(i, 0, side / 2) {
      mixed[2 * i] = hn::InterleaveLower(d, vectors[i], vectors[i + side / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(d, vectors[i], vectors[i + side / 2]);
    }
    SHOAL_UNROLLED(i, 0, side) vectors[i] = mixed[i];
  }
#endif
}

/// One direction of the move. A line's real numbers are counted through both parts of its elements.
template <class T, bool gathering, bool paired>
struct Mover {
  using Array = std::conditional_t<gathering, const T*, T*>;
  using D = hn::ScalableTag<T>;
  static constexpr std::int64_t lanes = Cell<T>::lanes;

  Lines lines;
  Slots slots;
  std::complex<T> scales;

  /// Where real number `index` of a block's first line belongs.
  [[nodiscard]] HWY_INLINE std::int64_t place(std::int64_t index) const {
    const std::int64_t element = paired ? index >> 1 : index;
    const std::int64_t cell = gathering && slots != nullptr ? slots[element] : element;
    return cell * Cell<T>::size + (paired ? index & 1 : 0) * lanes;
  }

  [[nodiscard]] HWY_INLINE T scale(std::int64_t index) const {
    return paired && (index & 1) != 0 ? scales.imag() : scales.real();
  }

  HWY_INLINE void singly(Array array, T* block, std::int64_t count, std::int64_t from) const {
    const std::int64_t parts = lines.width() - 1;
    for (std::int64_t index = from; index < lines.length << parts; ++index) {
      const Array at = array + (index >> parts) * lines.step + (index & parts);
      T* const vector = block + place(index);
      const T factor = scale(index);
      SHOAL_UNROLLED(lane, 0, lanes) {
        if (lane == count) break;
        if constexpr (gathering) {
          vector[lane] = at[lane * lines.line_step] * factor;
        } else {
          at[lane * lines.line_step] = vector[lane] * factor;
        }
      }
    }
  }

  HWY_INLINE void rows(Array array, T* block) const {
    constexpr int side = piece<T>;
    const D d;
    const std::int64_t step = lines.line_step;
    const std::int64_t squares = lines.length * lines.width() / side;
    // Rows that share a page defeat the processor's foresight, so the next block's are asked for.
    const bool short_rows = step * sizeof(T) < 4096;
    for (std::int64_t square = 0; square < squares; ++square) {
      const std::int64_t first = square * side;
      if (short_rows) {
        SHOAL_UNROLLED(i, 0, lanes / 4) {
          __builtin_prefetch(array + lanes * (step + first) + i * 4 * side);
        }
      }
      hn::Vec<D> vectors[side];
      if constexpr (gathering) {
        SHOAL_UNROLLED(i, 0, side) {
          vectors[i] = load_pieces(d, array + i * step + first, side * step);
        }
        transpose(d, vectors);
        SHOAL_UNROLLED(i, 0, side) {
          hn::Store(hn::Mul(vectors[i], hn::Set(d, scale(first + i))), d, block + place(first + i));
        }
      } else {
        SHOAL_UNROLLED(i, 0, side) {
          vectors[i] = hn::Mul(hn::Load(d, block + place(first + i)), hn::Set(d, scale(first + i)));
        }
        transpose(d, vectors);
        SHOAL_UNROLLED(i, 0, side) {
          store_pieces(d, vectors[i], array + i * step + first, side * step);
        }
      }
    }
    singly(array, block, lanes, squares * side);
  }

  template <int width>
  HWY_INLINE void columns(Array array, const Blocks<T>& blocks) const {
    const D d;
    const std::int64_t count = blocks.lines / lanes;
    for (std::int64_t row = 0; row < lines.length; ++row) {
      Array at = array + row * lines.step;
      T* cell = blocks.data + place(row * width);
      const std::int64_t ahead = row + rows_ahead < lines.length ? rows_ahead * lines.step : 0;
      for (std::int64_t left = count; left > 0; --left, at += width * lanes, cell += blocks.step) {
        SHOAL_UNROLLED(part, 0, width) __builtin_prefetch(at + ahead + part * lanes);
        if constexpr (width == 1 && gathering) {
          hn::Store(hn::Mul(hn::LoadU(d, at), hn::Set(d, scale(row))), d, cell);
        } else if constexpr (width == 1) {
          hn::StoreU(hn::Mul(hn::Load(d, cell), hn::Set(d, scale(row))), d, at);
        } else if constexpr (gathering) {
          const auto* const source = reinterpret_cast<const std::complex<T>*>(at);
          Cell<T>::load(source).scaled(scales.real(), scales.imag()).store(cell);
        } else {
          auto* const target = reinterpret_cast<std::complex<T>*>(at);
          Cell<T>::load(cell).scaled(scales.real(), scales.imag()).store(target);
        }
      }
    }
  }

  HWY_INLINE void move(Array array, const Blocks<T> blocks) const {
    std::int64_t line = 0;
    if (lines.line_step == lines.width() && blocks.lines >= lanes) {
      if (paired && lines.width() == 2) {
        columns<2>(array, blocks);
      } else {
        columns<1>(array, blocks);
      }
      line = blocks.lines / lanes * lanes;
    }
    for (; line < blocks.lines; line += lanes) {
      T* const block = blocks.data + line / lanes * blocks.step;
      const std::int64_t count = HWY_MIN(lanes, blocks.lines - line);
      if (lines.step == lines.width() && count == lanes) {
        rows(array + line * lines.line_step, block);
      } else {
        singly(array + line * lines.line_step, block, count, 0);
      }
    }
  }
};

template <class T>
void gather(const T* source, Lines lines, T sign, Slots slots, Blocks<T> blocks) {
  if (lines.packing == Packing::real) {
    Mover<T, true, false>{lines, slots, {1, sign}}.move(source, blocks);
  } else {
    Mover<T, true, true>{lines, slots, {1, sign}}.move(source, blocks);
  }
}

template <class T>
void scatter(Blocks<T> blocks, std::complex<T> scales, Lines lines, T* target) {
  if (lines.packing == Packing::real) {
    Mover<T, false, false>{lines, nullptr, scales}.move(target, blocks);
  } else {
    Mover<T, false, true>{lines, nullptr, scales}.move(target, blocks);
  }
}

LaneKernels<float> single_movers() { return {gather<float>, scatter<float>}; }
LaneKernels<double> double_movers() { return {gather<double>, scatter<double>}; }

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(single_movers);
HWY_EXPORT(double_movers);

template <>
const LaneKernels<float>& lane_kernels() {
  static const auto kernels = HWY_DYNAMIC_DISPATCH(single_movers)();
  return kernels;
}

template <>
const LaneKernels<double>& lane_kernels() {
  static const auto kernels = HWY_DYNAMIC_DISPATCH(double_movers)();
  return kernels;
}

}  // namespace shoal::cpu
#endif
