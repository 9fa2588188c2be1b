#pragma once

#include <shoal/dtype.h>

#include <span>

#include "codec/buffer.h"
#include "codec/format/bricks.h"

namespace shoal::codec {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// A brick's floating-point values, row-major.
struct Cells {
  Cells() = default;
  Cells(DType type, const Extent& shape)
      : dtype(type), extent(shape), buffer(count() * static_cast<std::int64_t>(size_of(type))) {}
  Cells(DType type, const Extent& shape, Buffer<std::byte> memory)
      : dtype(type), extent(shape), buffer(std::move(memory)) {}

  [[nodiscard]] std::int64_t count() const { return cells_of(extent); }
  [[nodiscard]] std::span<std::byte> bytes() const {
    return {buffer.data(), count() * size_of(dtype)};
  }

  /// Calls `work` with a span of floats or of doubles.
  template <class Work>
  auto visit(const Work& work) const {
    if (dtype == DType::f32) return work(as<float>());
    return work(as<double>());
  }

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(buffer.data()), static_cast<std::size_t>(count())};
  }

  DType dtype = DType::f32;
  Extent extent{};
  Buffer<std::byte> buffer;
};

}  // namespace shoal::codec
