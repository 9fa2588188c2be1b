#pragma once

// What the tests of damaged input share. SHOAL_FUZZ_ROUNDS multiplies their rounds.

#include <filesystem>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <string_view>

namespace shoal::test {

using Random = std::mt19937_64;

int rounds(int usual);

template <class Items>
auto& any_of(Items& items, Random& random) {
  return items[random() % std::size(items)];
}

/// Small, or at the edge of a type. None lies between, where a size is valid and merely slow.
std::int64_t awkward_integer(Random& random);

/// Changes a few bytes.
void spoil(std::span<std::byte> bytes, Random& random);

/// A few edits: bytes changed, cut or repeated, a number replaced, or one of `words` put in.
std::string edited(std::string text, Random& random, std::span<const std::string_view> words = {});

/// Feeds inputs to a parser on the CPU, under a cap on memory.
class Trials {
 public:
  Trials();
  ~Trials();
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;

  /// Fails the test if `parse` throws anything but an `Error`. It is given a file that holds
  /// `input`, which a crash leaves behind.
  void run(std::string_view input, const std::function<void(const std::filesystem::path&)>& parse);

  /// Damage that is always refused, or never, would test little.
  void expect_both_outcomes() const;

 private:
  std::filesystem::path path_;
  std::uint64_t former_cap_ = 0;
  int accepted_ = 0;
  int refused_ = 0;
};

}  // namespace shoal::test
