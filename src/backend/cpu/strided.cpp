#include "backend/cpu/strided.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace shoal::cpu {
namespace {

template <std::int64_t size>
void copy_elements(std::byte* target, std::int64_t target_step, const std::byte* source,
                   std::int64_t source_step, std::int64_t source_stride, std::int64_t rows,
                   std::int64_t width) {
  // Complex arithmetic reads rows of two, for which the inner loop would cost more than the copy.
  if (width == 2) {
    for (std::int64_t row = 0; row < rows; ++row) {
      std::memcpy(target + row * target_step * size, source + row * source_step * size, size);
      std::memcpy(target + (row * target_step + 1) * size,
                  source + (row * source_step + source_stride) * size, size);
    }
    return;
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    std::byte* const to = target + row * target_step * size;
    const std::byte* const from = source + row * source_step * size;
    for (std::int64_t at = 0; at < width; ++at) {
      std::memcpy(to + at * size, from + at * source_stride * size, size);
    }
  }
}

/// For elements of 4 bytes, in whole squares of 4 × 4, where the source's rows are neighbours.
void transpose_words(std::byte* target, std::int64_t target_step, const std::byte* source,
                     std::int64_t source_stride, std::int64_t rows, std::int64_t width) {
  using Quad = std::uint32_t __attribute__((vector_size(16)));
  // A band of columns at a time, so that the source's cache lines are used up while they are held.
  constexpr std::int64_t band = 32;
  for (std::int64_t first = 0; first < width; first += band) {
    for (std::int64_t row = 0; row < rows; row += 4) {
      for (std::int64_t at = first; at < std::min(first + band, width); at += 4) {
        const auto load = [&](int line) {
          Quad quad;
          std::memcpy(&quad, source + ((at + line) * source_stride + row) * 4, sizeof quad);
          return quad;
        };
        const auto low = [](Quad a, Quad b) { return Quad{a[0], b[0], a[1], b[1]}; };
        const auto high = [](Quad a, Quad b) { return Quad{a[2], b[2], a[3], b[3]}; };
        const auto store = [&](int line, Quad quad) {
          std::memcpy(target + ((row + line) * target_step + at) * 4, &quad, sizeof quad);
        };
        const Quad a = load(0);
        const Quad b = load(1);
        const Quad c = load(2);
        const Quad d = load(3);
        store(0, low(low(a, c), low(b, d)));
        store(1, high(low(a, c), low(b, d)));
        store(2, low(high(a, c), high(b, d)));
        store(3, high(high(a, c), high(b, d)));
      }
    }
  }
}

}  // namespace

void copy_rows(std::byte* target, std::int64_t target_step, const std::byte* source,
               std::int64_t source_step, std::int64_t source_stride, std::int64_t rows,
               std::int64_t width, std::size_t size) {
  constexpr std::int64_t worth_a_call = 8;
  if (source_stride == 1 && width >= worth_a_call) {
    const auto bytes = static_cast<std::int64_t>(size);
    for (std::int64_t row = 0; row < rows; ++row) {
      std::memmove(target + row * target_step * bytes, source + row * source_step * bytes,
                   width * size);
    }
    return;
  }
  if (size == 4 && source_step == 1 && rows >= 4 && width >= 4) {
    const std::int64_t whole_rows = rows - rows % 4;
    const std::int64_t whole_width = width - width % 4;
    transpose_words(target, target_step, source, source_stride, whole_rows, whole_width);
    copy_elements<4>(target + whole_width * 4, target_step,
                     source + whole_width * source_stride * 4, 1, source_stride, whole_rows,
                     width - whole_width);
    copy_elements<4>(target + whole_rows * target_step * 4, target_step, source + whole_rows * 4, 1,
                     source_stride, rows - whole_rows, width);
    return;
  }
  const auto copy = size == 1   ? copy_elements<1>
                    : size == 2 ? copy_elements<2>
                    : size == 4 ? copy_elements<4>
                                : copy_elements<8>;
  copy(target, target_step, source, source_step, source_stride, rows, width);
}

void gather(const Layout& view, const std::byte* source, std::int64_t first, std::int64_t count,
            std::byte* target) {
  const auto size = static_cast<std::int64_t>(size_of(view.dtype));
  const int last = view.rank() - 1;
  const std::int64_t width = view.shape[last];
  while (count > 0) {
    std::array<std::int64_t, max_rank> position{};
    std::int64_t offset = 0;
    std::int64_t rest = first;
    for (int axis = last; axis >= 0; --axis) {
      position[axis] = axis == 0 ? rest : rest % view.shape[axis];
      rest = axis == 0 ? 0 : rest / view.shape[axis];
      offset += position[axis] * view.strides[axis];
    }
    // Either the rest of one row, or whole rows up to the end of their plane.
    const std::int64_t run = std::min(count, width - position[last]);
    const bool whole = last > 0 && run == width;
    const std::int64_t rows =
        whole ? std::min(count / width, view.shape[last - 1] - position[last - 1]) : 1;
    copy_rows(target, run, source + offset * size, whole ? view.strides[last - 1] : 0,
              view.strides[last], rows, run, size);
    target += rows * run * size;
    first += rows * run;
    count -= rows * run;
  }
}

}  // namespace shoal::cpu
