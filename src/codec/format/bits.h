#pragma once

// The bit fields of the directory and of a brick's header, least significant bit first.

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"

namespace shoal::codec {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::byte>;

[[noreturn]] inline void damaged(std::string_view cause) {
  fail("the stream is damaged: {}", cause);
}

inline void append(Bytes& bytes, std::span<const std::byte> more) {
  bytes.insert(bytes.end(), more.data(), more.data() + more.size());
}

class BitWriter {
 public:
  void bits(std::uint64_t value, int count) {
    if (count < 64) value &= (std::uint64_t{1} << count) - 1;
    pending_ |= value << used_;
    used_ += count;
    if (used_ < 64) return;
    append(bytes_, std::as_bytes(std::span(&pending_, 1)));
    used_ -= 64;
    pending_ = used_ == 0 ? 0 : value >> (count - used_);
  }
  void flag(bool value) { bits(value ? 1 : 0, 1); }
  void real(double value) { bits(std::bit_cast<std::uint64_t>(value), 64); }

  /// An exponential Golomb code, in which numbers below 2^order are equally short.
  void natural(std::uint64_t value, int order = 0) {
    const std::uint64_t raised = value + (std::uint64_t{1} << order);
    const int length = static_cast<int>(std::bit_width(raised)) - 1;
    bits(0, length - order);
    flag(true);
    bits(raised, length);
  }
  void integer(std::int64_t value, int order = 0) {
    natural(value > 0 ? 2 * value - 1 : -2 * value, order);
  }

  /// Padded with zeros to a whole byte.
  Bytes take() {
    append(bytes_, std::as_bytes(std::span(&pending_, 1)).first((used_ + 7) / 8));
    return std::exchange(*this, {}).bytes_;
  }

 private:
  Bytes bytes_;
  /// The bits that do not make a whole word yet, and how many they are.
  std::uint64_t pending_ = 0;
  int used_ = 0;
};

class BitReader {
 public:
  explicit BitReader(std::span<const std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::int64_t bits_left() const { return 8 * std::ssize(bytes_) - position_; }
  /// What follows the next byte boundary.
  [[nodiscard]] std::span<const std::byte> rest() const {
    return bytes_.subspan((position_ + 7) / 8);
  }

  std::uint64_t bits(int count) {
    if (count > bits_left()) damaged("a field runs past its end");
    std::uint64_t value = 0;
    for (int done = 0; done < count;) {
      const int used = static_cast<int>(position_ % 8);
      const int taken = std::min(count - done, 8 - used);
      const auto byte = static_cast<std::uint64_t>(bytes_[position_ / 8]);
      value |= ((byte >> used) & ((1U << taken) - 1)) << done;
      done += taken;
      position_ += taken;
    }
    return value;
  }
  bool flag() { return bits(1) != 0; }
  double real() { return std::bit_cast<double>(bits(64)); }

  /// These refuse a number outside `[least, most]`, naming it as `what`.
  template <class T>
  T natural(std::string_view what, T least, T most, int order = 0) {
    return within(what, golomb(order), least, most);
  }
  template <class T>
  T integer(std::string_view what, T least, T most, int order = 0) {
    const std::int64_t folded = golomb(order);
    return within(what, folded % 2 == 1 ? folded / 2 + 1 : -(folded / 2), least, most);
  }

 private:
  std::int64_t golomb(int order) {
    int length = order;
    while (!flag()) {
      if (++length > 62) damaged("a number is too long");
    }
    return static_cast<std::int64_t>((std::uint64_t{1} << length) + bits(length) - (1U << order));
  }

  template <class T>
  static T within(std::string_view what, std::int64_t value, T least, T most) {
    if (value < least || value > most) {
      damaged(fmt::format("{} is out of range: {} is not from {} to {}", what, value, least, most));
    }
    return static_cast<T>(value);
  }

  std::span<const std::byte> bytes_;
  std::int64_t position_ = 0;
};

}  // namespace shoal::codec
