// Damaged .npy, .npz and safetensors files.

#include <gtest/gtest.h>

#include "formats/npy/npy.h"
#include "formats/safetensors/safetensors.h"
#include "fuzz.h"

namespace shoal::test {
namespace {

using NamedArrays = std::map<std::string, Array>;

NamedArrays samples() {
  return {{"bytes", Array(std::vector<std::uint8_t>{0, 1, 1, 0, 1, 0, 0, 1}, {2, 1, 4})},
          {"empty", Array(std::vector<double>{}, {0, 3})},
          {"matrix", Array(std::vector<float>(12, -1.5F), {3, 4})},
          {"scalar", Array(std::vector<std::int64_t>{7}, {})}};
}

/// Copies the values, so that a sanitizer sees each of them read.
void read_values(const Array& array) {
  const std::span<const std::byte> bytes = array.bytes();
  EXPECT_EQ(std::vector(bytes.begin(), bytes.end()).size(), array.size() * size_of(array.dtype()));
}

void read_values(const NamedArrays& arrays) {
  for (const auto& [name, array] : arrays) read_values(array);
}

/// Puts one of `names` in place of another, if `header` has that.
std::string retyped(std::string header, std::span<const std::string_view> names, Random& random) {
  const std::string_view from = any_of(names, random);
  if (const std::size_t at = header.find(from); at != std::string::npos) {
    header.replace(at, from.size(), any_of(names, random));
  }
  return header;
}

/// `header` after its length, so that an edit need not keep that.
template <class Length>
std::string counted(const std::string& header) {
  const auto length = static_cast<Length>(header.size());
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header;
}

TEST(ArrayFileDamage, NpyGivesAnArrayOrAnError) {
  constexpr std::string_view types[] = {"|b1", "|i1", ">i2",  "<u2",  ">u4", "<u8", ">i8", "<f2",
                                        ">f8", ">c8", "<c16", "<f16", "|O",  "<U3", ""};
  constexpr std::string_view words[] = {
      "'", "(", ")", "[", "}", ",", "L", "-", "0, ", "1, 1, 1, 1, ", "'shape': (), "};
  Random random(1);
  Trials trials;
  for (int round = 0; round < rounds(4000); ++round) {
    std::string header = "{'descr': '" + std::string(any_of(types, random)) +
                         "', 'fortran_order': " + (round % 2 == 0 ? "True" : "False") +
                         ", 'shape': (2, 1, 3), }";
    const bool in_header = random() % 4 != 0;
    if (in_header) header = edited(header, random, words);
    std::string file = std::string("\x93NUMPY\1\0", 8) + counted<std::uint16_t>(header);
    file.append(200, static_cast<char>(random()));
    trials.run(in_header ? file : edited(file, random),
               [](const auto& path) { read_values(load_npy(path)); });
  }
  trials.expect_both_outcomes();
}

TEST(ArrayFileDamage, NpzGivesArraysOrAnError) {
  Random random(2);
  Trials trials;
  std::string archive;
  trials.run("", [&](const auto& path) {
    save_npz(path, samples());
    archive = read_file(path);
  });
  ASSERT_FALSE(archive.empty());
  for (int round = 0; round < rounds(1000); ++round) {
    std::string file = archive;
    // The directory is at the end, and any change of length only loses it.
    if (round % 2 == 0) spoil(std::as_writable_bytes(std::span(file)).last(240), random);
    trials.run(round % 2 == 0 ? file : edited(file, random),
               [](const auto& path) { read_values(load_npz(path)); });
  }
  trials.expect_both_outcomes();
}

TEST(ArrayFileDamage, SafetensorsGivesArraysOrAnError) {
  constexpr std::string_view types[] = {"U8",   "F32", "F64", "I64", "BOOL",
                                        "BF16", "F16", "I16", "C64"};
  constexpr std::string_view words[] = {
      "\"", "[",   "]",  "{",        "}",    ",",       "-",
      ".5", "e99", "0,", "1,1,1,1,", "null", "\\u0000", R"("__metadata__":[],)"};
  std::vector<std::string> parts;
  write_safetensors(samples(), [&](std::span<const std::byte> part) {
    parts.emplace_back(reinterpret_cast<const char*>(part.data()), part.size());
  });
  std::string data;
  for (const std::string& part : std::span(parts).subspan(2)) data += part;

  Random random(3);
  Trials trials;
  for (int round = 0; round < rounds(3000); ++round) {
    std::string header = retyped(parts[1], types, random);
    if (round % 4 > 1) header = edited(header, random, words);
    const std::string file = counted<std::uint64_t>(header) + data;
    trials.run(round % 4 == 0 ? edited(file, random) : file,
               [](const auto& path) { read_values(load_safetensors(path)); });
  }
  trials.expect_both_outcomes();
}

}  // namespace
}  // namespace shoal::test
