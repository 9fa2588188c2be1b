#pragma once

// A model's weights as they lie in a file, read a few rows at a time when they are needed.

#include <shoal/array.h>

#include <functional>
#include <map>
#include <optional>

#include "platform/byte_source.h"
#include "runtime/blocks.h"

namespace shoal {

/// Plain elements of `dtype`, or blocks, whose `dtype` is u8.
struct Encoding {
  DType dtype = DType::f32;
  std::optional<BlockFormat> blocks = {};

  static constexpr Encoding in_blocks(const BlockFormat& format) { return {DType::u8, format}; }

  [[nodiscard]] std::int64_t row_bytes(std::int64_t length) const;
  /// Whether `read_floats` can read it.
  [[nodiscard]] bool holds_weights() const;

  bool operator==(const Encoding&) const = default;
};

/// Its rows lie along the last axis. Threads may share it.
struct StoredTensor {
  Shape shape;
  Encoding encoding;
  /// Fills `bytes` with whole rows.
  std::function<void(std::int64_t first_row, std::span<std::byte> bytes)> read;

  static StoredTensor in_file(std::shared_ptr<const ByteSource> file, std::uint64_t offset,
                              Shape shape, Encoding encoding);
  static StoredTensor in_memory(const Array& array);

  [[nodiscard]] std::int64_t length() const { return shape.empty() ? 1 : shape.back(); }
  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t row_bytes() const { return encoding.row_bytes(length()); }

  /// Fills `values` with whole rows.
  void read_floats(std::int64_t first_row, std::span<float> values) const;
  /// It reads every row. NaN if there is one.
  [[nodiscard]] float largest_magnitude() const;

  /// A constant that reads it when needed. Blocks are u8 of [row, byte].
  [[nodiscard]] Array deferred() const;
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// A small file is copied, so that no later change to it matters.
std::shared_ptr<const ByteSource> open_weights_file(const std::filesystem::path& path);

/// `tensor` as f32, f16, `q8_0` or `q4_0`.
StoredTensor converted(StoredTensor tensor, Encoding encoding);
/// The rows of two tensors that are encoded alike.
StoredTensor stacked(StoredTensor top, StoredTensor bottom);

}  // namespace shoal
