#include "formats/safetensors/safetensors.h"

#include <shoal/ops.h>
#include <unistd.h>

#include "platform/files.h"
#include "suites.h"

namespace shoal::test {
namespace {

using namespace std::string_literals;

class Safetensors : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path_); }

  std::map<std::string, Array> load(const std::string& contents) {
    write_file(path_, contents);
    return load_safetensors(path_);
  }

  static std::string file_of(const std::string& header, const std::string& data) {
    const std::uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
  }

  Array load_one(const std::string& type, const std::string& shape, const std::string& data) {
    const std::string header = R"({"__metadata__":{"a":"b"},"x":{"dtype":")" + type +
                               R"(","shape":)" + shape + R"(,"data_offsets":[0,)" +
                               std::to_string(data.size()) + "]}}";
    return load(file_of(header, data)).at("x");
  }

 private:
  const DeviceScope scope_{Device::open("cpu")};
  std::filesystem::path path_ = testing::TempDir() + "safetensors-" + std::to_string(getpid());
};

TEST_F(Safetensors, WidensSixteenBitTypes) {
  const std::string bytes = "\x80\x3f\x00\xc0"s;
  EXPECT_EQ(load_one("BF16", "[2]", bytes).to_vector<float>(), (std::vector{1.0F, -2.0F}));
  EXPECT_EQ(load_one("F16", "[2]", bytes).to_vector<float>(), (std::vector{1.875F, -2.0F}));
  EXPECT_EQ(load_one("F16", "[2]", bytes).dtype(), DType::f32);
  EXPECT_EQ(load_one("I16", "[2]", bytes).to_vector<int>(), (std::vector{0x3f80, -0x4000}));
  EXPECT_EQ(load_one("U16", "[2]", bytes).to_vector<int>(), (std::vector{0x3f80, 0xc000}));
}

TEST_F(Safetensors, WritesViewsAndEmptyArraysAligned) {
  const Array bytes(std::vector<std::uint8_t>{1, 2, 3, 4}, {2, 2});
  std::string written;
  write_safetensors(
      {{"a", transpose(bytes)}, {"b", Array(std::vector{1.0F}, {})}, {"c", zeros({0, 2})}},
      [&](std::span<const std::byte> part) {
        for (const std::byte byte : part) written += static_cast<char>(byte);
      });
  const std::string data = "\0\0\x80\x3f\1\3\2\4"s;
  EXPECT_TRUE(written.ends_with(data));
  EXPECT_EQ((written.size() - data.size()) % 8, 0);
  const auto arrays = load(written);
  EXPECT_EQ(arrays.at("a").to_vector<int>(), (std::vector{1, 3, 2, 4}));
  EXPECT_EQ(arrays.at("b").shape(), Shape{});
  EXPECT_EQ(arrays.at("c").shape(), (Shape{0, 2}));
}

TEST_F(Safetensors, RefusesHeadersThatLie) {
  EXPECT_ERROR(load("abc"), "too short");
  EXPECT_ERROR(load("version https://git-lfs"), "not a safetensors file", "claims");
  EXPECT_ERROR(load(file_of("[]", "")), "not a JSON object");
  EXPECT_ERROR(load(file_of(std::string(1'000'000, '['), "")), "nested more than 64 deep");
  EXPECT_ERROR(load(file_of(R"({"x":3})", "")), "damaged");
  EXPECT_ERROR(load(file_of("{}", "more")), "4 bytes of data, not 0");
  EXPECT_ERROR(load_one("F32", "[2]", "1234"), "needs 8");
  EXPECT_ERROR(load_one("F32", "[-1]", "1234"), "counts");
  EXPECT_ERROR(load_one("F32", "[4294967296,4294967296]", ""), "damaged");
  EXPECT_ERROR(load_one("BOOL", "[1]", "x"), "neither 0 nor 1");
  EXPECT_THROW(load_one("F8_E4M3", "[1]", "x"), Unsupported);

  const std::string entry = R"({"dtype":"U8","shape":[4],"data_offsets":[0,4]})";
  EXPECT_ERROR(load(file_of(R"({"x":)" + entry + "}", "12")), "2 bytes of data, not 4");
  EXPECT_ERROR(load(file_of(R"({"x":)" + entry + R"(,"y":)" + entry + "}", "1234")), "start");
}

}  // namespace
}  // namespace shoal::test
