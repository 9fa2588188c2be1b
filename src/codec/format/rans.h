#pragma once

// The entropy coder: rANS with a 32-bit state, 16-bit words and fixed tables. A number is a token,
// coded with its context's table, and then raw bits.

#include <array>
#include <bit>
#include <cstring>

#include "codec/format/bits.h"

namespace shoal::codec {

inline constexpr int table_bits = 12;
inline constexpr std::uint32_t table_slots = 1U << table_bits;

inline constexpr std::uint32_t plain_tokens = 16;
inline constexpr int token_bits = 7;
inline constexpr std::uint32_t token_count = 1U << token_bits;
/// Stands for any token that a table lacks, which then follows raw.
inline constexpr std::uint32_t escape = token_count;

/// Past the plain ones, a token gives a number's length and its two bits after the first.
inline std::uint32_t token_of(std::uint32_t number) {
  if (number < plain_tokens) return number;
  const std::uint32_t raw = std::bit_width(number) - 3;
  return 4 * raw + 4 + (number >> raw);
}
inline int raw_bits_of(std::uint32_t token) {
  return token < plain_tokens ? 0 : static_cast<int>(token / 4) - 2;
}

/// Keeps small numbers of either sign small: 0, 1, -1, 2, -2 and so on.
inline std::uint32_t fold(std::int32_t value) { return (-value << 1) ^ (-value >> 31); }
inline std::int32_t unfold(std::uint32_t number) {
  return -static_cast<std::int32_t>((number >> 1U) ^ -(number & 1U));
}

/// How often each token occurs in one context.
using Counts = std::array<double, token_count>;

/// What the stream keeps of a context's counts: their scaled square roots.
using Roots = std::vector<int>;
inline constexpr int largest_root = 255;

Roots roots_of(const Counts& counts);

/// About the bits that these tokens, their raw bits and their table take.
double cost_of(const Counts& counts);

struct Table {
  explicit Table(const Roots& roots);

  struct Entry {
    std::uint16_t start;
    /// 0 for a token that needs the escape.
    std::uint16_t frequency;
  };

  std::array<Entry, token_count + 1> entries{};
  std::array<std::uint8_t, table_slots> token_at{};
};

using Words = std::vector<std::uint16_t>;

/// Takes numbers in the reverse of the order in which they are read.
class LaneWriter {
 public:
  explicit LaneWriter(std::uint32_t state = 0) : state_(state) {}

  void put(const Table& table, std::uint32_t number) {
    const std::uint32_t token = token_of(number);
    const int raw = raw_bits_of(token);
    if (raw > 16) put_bits(number >> 16U, raw - 16);
    if (raw > 0) put_bits(number, std::min(raw, 16));
    Table::Entry entry = table.entries[token];
    if (entry.frequency == 0) {
      put_bits(token, token_bits);
      entry = table.entries[escape];
    }
    if (state_ >> (32 - table_bits) >= entry.frequency) spill();
    state_ = (state_ / entry.frequency << table_bits) + state_ % entry.frequency + entry.start;
  }

  Words finish() {
    while (state_ != 0) spill();
    return std::move(words_);
  }

 private:
  void put_bits(std::uint32_t value, int count) {
    if (state_ >> (32 - count) != 0) spill();
    state_ = state_ << count | (value & ((1U << count) - 1));
  }

  void spill() {
    words_.push_back(static_cast<std::uint16_t>(state_));
    state_ >>= 16U;
  }

  std::uint32_t state_;
  Words words_;
};

/// Reads a lane's words from last to first. Any words give some numbers, so it cannot fail.
class LaneReader {
 public:
  explicit LaneReader(std::span<const std::byte> lane)
      : first_(lane.data()), next_(lane.data() + lane.size()) {
    refill();
    refill();
  }

  [[gnu::always_inline]] std::uint32_t get(const Table& table) {
    const std::uint32_t slot = state_ % table_slots;
    std::uint32_t token = table.token_at[slot];
    const Table::Entry entry = table.entries[token];
    state_ = entry.frequency * (state_ >> table_bits) + slot - entry.start;
    refill();
    if (token == escape) [[unlikely]] {
      token = get_bits(token_bits);
    }
    if (token < plain_tokens) return token;
    const int raw = raw_bits_of(token);
    const std::uint32_t number = (4 + token % 4) << raw | get_bits(std::min(raw, 16));
    return raw > 16 ? number | get_bits(raw - 16) << 16U : number;
  }

 private:
  [[gnu::always_inline]] std::uint32_t get_bits(int count) {
    const std::uint32_t value = state_ & ((1U << count) - 1);
    state_ >>= count;
    refill();
    return value;
  }

  /// It does not branch, since that could not be predicted. A header always precedes a lane, so
  /// there is a word to load even when none is left.
  [[gnu::always_inline]] void refill() {
    std::uint16_t word = 0;
    std::memcpy(&word, next_ - 2, 2);
    const auto wanted = static_cast<std::uint32_t>(state_ < 0x10000U) & (next_ != first_ ? 1U : 0U);
    state_ = state_ << (16 * wanted) | (word & -wanted);
    next_ -= 2 * wanted;
  }

  const std::byte* first_;
  const std::byte* next_;
  std::uint32_t state_ = 0;
};

}  // namespace shoal::codec
