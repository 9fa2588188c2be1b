#include "fuzz.h"

#include <gtest/gtest.h>
#include <shoal/device.h>
#include <shoal/error.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "platform/os.h"

namespace shoal::test {
namespace {

constexpr std::uint64_t spare_bytes = std::uint64_t{1} << 30;

/// What RLIMIT_DATA counts.
std::uint64_t data_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmData:";) {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

/// Returns the cap that it replaces.
std::uint64_t cap_data(std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  const std::uint64_t former = std::exchange(limit.rlim_cur, std::min(bytes, limit.rlim_max));
  EXPECT_EQ(setrlimit(RLIMIT_DATA, &limit), 0);
  return former;
}

void replace_number(std::string& text, std::size_t from, Random& random) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t start = text.find_first_of(digits, from);
  if (start == std::string::npos) return;
  text.replace(start, text.find_first_not_of(digits, start) - start,
               std::to_string(awkward_integer(random)));
}

}  // namespace

int rounds(int usual) {
  const double factor = std::stod(environment("SHOAL_FUZZ_ROUNDS").value_or("1"));
  return static_cast<int>(std::ceil(usual * factor));
}

std::int64_t awkward_integer(Random& random) {
  if (random() % 3 != 0) return static_cast<std::int64_t>(random() % 13) - 3;
  constexpr int powers[] = {31, 31, 32, 40, 62, 63, 63};
  const std::uint64_t edge = (std::uint64_t{1} << any_of(powers, random)) - random() % 2;
  return static_cast<std::int64_t>(random() % 3 == 0 ? -edge : edge);
}

void spoil(std::span<std::byte> bytes, Random& random) {
  for (std::uint64_t changes = 1 + random() % 3; changes > 0; --changes) {
    // Most of what a parser checks lies near the start.
    const std::size_t reach =
        random() % 2 == 0 ? bytes.size() : std::min<std::size_t>(bytes.size(), 40);
    std::byte& byte = bytes[random() % reach];
    byte ^= static_cast<std::byte>(random() % 2 == 0 ? 1U << random() % 8 : random());
  }
}

std::string edited(std::string text, Random& random, std::span<const std::string_view> words) {
  for (std::uint64_t edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const std::size_t length = 1 + random() % 12;
    const std::uint64_t choice = random() % (words.empty() ? 5 : 9);
    if (choice == 0) {
      spoil(std::as_writable_bytes(std::span(text)), random);
    } else if (choice == 1) {
      text.erase(at, random() % 8 == 0 ? std::string::npos : length);
    } else if (choice == 2) {
      const std::string piece = text.substr(at, length);
      for (int left = random() % 8 == 0 ? 100 : 1; left > 0; --left) text.insert(at, piece);
    } else if (choice < 5) {
      replace_number(text, at, random);
    } else {
      text.replace(at, choice == 5 ? length : 0, any_of(words, random));
    }
  }
  return text;
}

Trials::Trials()
    : path_(testing::TempDir() + "shoal-fuzz-" + std::to_string(getpid())),
      former_cap_(cap_data(data_bytes() + spare_bytes)) {}

Trials::~Trials() {
  cap_data(former_cap_);
  std::filesystem::remove(path_);
}

void Trials::run(std::string_view input,
                 const std::function<void(const std::filesystem::path&)>& parse) {
  // Some file systems flush a file that is overwritten.
  std::filesystem::remove(path_);
  std::ofstream(path_, std::ios::binary) << input;
  const DeviceScope cpu(Device::open("cpu"));
  try {
    parse(path_);
    ++accepted_;
  } catch (const Error&) {
    ++refused_;
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what() << ", for "
                  << testing::PrintToString(std::string(input.substr(0, 500)));
  }
}

void Trials::expect_both_outcomes() const {
  testing::Test::RecordProperty("accepted", accepted_);
  testing::Test::RecordProperty("refused", refused_);
  EXPECT_GT(std::min(accepted_, refused_), (accepted_ + refused_) / 100);
}

}  // namespace shoal::test
