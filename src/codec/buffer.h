#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/storage.h"

namespace shoal::codec {

/// Vector loops may read and write this many elements past the end of a row or a buffer.
inline constexpr std::int64_t slack = 32;

/// Pooled memory that starts with no particular values.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::int64_t count)
      : memory_(allocate_pooled((count + slack) * sizeof(T), Reuse::any)) {}

  /// Shares the memory of `whole`, from its element `first`.
  Buffer(const Buffer& whole, std::int64_t first) : memory_(whole.memory_, whole.data() + first) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  T& operator[](std::int64_t index) const { return data()[index]; }
  explicit operator bool() const { return memory_ != nullptr; }

 private:
  Memory memory_;
};

/// Buffers with these counts, cut from one. Small ones would each come from the heap, which gives
/// their pages back between calls.
template <class T>
std::vector<Buffer<T>> buffers_of(std::span<const std::int64_t> counts) {
  std::vector<std::int64_t> starts{0};
  for (const std::int64_t count : counts)
    starts.push_back(starts.back() + round_up(count + slack, slack));
  const Buffer<T> whole(starts.back());
  std::vector<Buffer<T>> parts;
  for (std::size_t at = 0; at < counts.size(); ++at) parts.emplace_back(whole, starts[at]);
  return parts;
}

}  // namespace shoal::codec
