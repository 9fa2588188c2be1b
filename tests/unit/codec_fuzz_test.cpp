// Damaged streams.

#include <filesystem>

#include "codec/cpu/integers.h"
#include "codec/format/directory.h"
#include "codec_fields.h"
#include "fuzz.h"
#include "platform/files.h"
#include "suites.h"

namespace shoal::test {
namespace {

Stream golden(const std::string& name) {
  const std::string text = read_file(std::filesystem::path(SHOAL_GOLDEN) / (name + ".shz"));
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

/// Gives a recipe weights that no encoder would, so that sums overflow.
void distort(codec::Recipe& recipe, std::mt19937_64& random) {
  const auto any = [&] { return static_cast<std::int32_t>(random() % (1U << random() % 21)); };
  codec::Band& band = recipe.bands[random() % recipe.bands.size()];
  band.weights[random() % recipe.term_count()] = any() * (random() % 2 == 0 ? 1 : -1);
  band.gains[random() % recipe.term_count()] = any();
  if (recipe.is_wavelet()) band.step = any();
  recipe.roots[random() % recipe.roots.size()].assign(random() % 129, random() % 256);
}

/// Damages a record, a recipe or the directory's bytes, and puts the checksums right.
Stream mutated(Stream stream, std::mt19937_64& random, bool spoils_directory) {
  codec::Directory directory = codec::read_directory(stream);
  stream.resize(directory.entries.back().offset + directory.entries.back().bytes);
  const std::uint64_t choice = random() % (spoils_directory ? 3 : 2);
  if (choice == 0) {
    codec::Entry& entry = directory.entries[random() % directory.entries.size()];
    const std::span record = std::span(stream).subspan(entry.offset, entry.bytes);
    spoil(record, random);
    entry.checksum = codec::checksum_of(record);
  }
  for (auto& recipe : directory.model) {
    if (recipe && choice == 1) distort(*recipe, random);
  }
  Stream end = codec::stream_end(directory);
  if (choice == 2) {
    const std::span fields = std::span(end).first(end.size() - 12);
    spoil(fields, random);
    const std::uint32_t checksum = codec::checksum_of(fields) + directory.info.version - 1;
    std::memcpy(&end[end.size() - 8], &checksum, sizeof checksum);
  }
  codec::append(stream, end);
  return stream;
}

/// Nothing, if the stream is refused.
std::optional<Stream> outcome(const std::string& device, const Stream& stream, int level = 0) {
  try {
    return decode_on(device, stream, {{}, level});
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("the stream is damaged"))
        << error.what();
    return {};
  }
}

TEST(CodecDamage, EveryCutAndEveryChangedByteIsRefused) {
  const DeviceScope cpu(Device::open("cpu"));
  Stream stream = golden("masked_wavelet");
  for (std::size_t at = 0; at < stream.size(); ++at) {
    EXPECT_ERROR(codec::decompress(std::span(stream).first(at)),
                 at == 0 ? "not a .shz" : "cut off");
    stream[at] ^= std::byte{0x10};
    EXPECT_ERROR(codec::decompress(stream), "stream");
    stream[at] ^= std::byte{0x10};
  }
}

TEST(CodecDamage, AFalseShapeIsRefusedBeforeItIsAllocated) {
  const DeviceScope cpu(Device::open("cpu"));
  Stream stream = golden("wavelet");
  codec::Directory directory = codec::read_directory(stream);
  stream.resize(directory.entries.back().offset + directory.entries.back().bytes);
  directory.info.shape = {10'000, 10'000, 10'000};
  codec::append(stream, codec::stream_end(directory));
  EXPECT_ERROR(codec::decompress(stream), "damaged");
}

/// No encoder writes so narrow a grid, but every decoder must read it alike.
TEST(CodecDamage, IntegersAreClampedBeforeTheExtremesReturn) {
  const std::array<std::int32_t, 2> integers{-100, 100};
  const auto decoded = [&](const codec::Grid& grid) {
    const codec::Cells cells(DType::f32, {1, 1, 1, 2});
    codec::from_integers({.grid = grid}, integers.data(), nullptr, {}, cells);
    return std::vector(cells.as<float>().begin(), cells.as<float>().end());
  };
  EXPECT_EQ(decoded({.high = 2, .step = 9, .least = {{-5, -4}}}), std::vector({-5.0F, -5.0F}));
  EXPECT_EQ(decoded({.high = 2, .step = 9, .greatest = {{5, 4}}}), std::vector({5.0F, 5.0F}));
}

TEST(CodecDamage, TheCpuSurvivesRepairedChecksums) {
  std::mt19937_64 random(1);
  int decoded = 0;
  int refused = 0;
  for (const auto& file : std::filesystem::directory_iterator(SHOAL_GOLDEN)) {
    if (file.path().extension() != ".shz") continue;
    const Stream stream = golden(file.path().stem());
    random.seed(stream.size());
    for (int round = 0; round < rounds(200); ++round) {
      ++(outcome("cpu", mutated(stream, random, true), round % 4 == 0 ? 1 : 0) ? decoded : refused);
    }
  }
  EXPECT_GT(decoded, rounds(200));
  EXPECT_GT(refused, rounds(200));
}

/// Only a long run spoils the directory, since each new set of taps compiles a pipeline.
TEST_P(GpuOnly, CodecReadsDamagedStreamsAsTheCpuDoes) {
  std::mt19937_64 random(2);
  int decoded = 0;
  for (const char* name : {"wavelet", "masked_wavelet", "masked_predictive", "network", "marks"}) {
    const Stream stream = golden(name);
    for (int round = 0; round < rounds(20); ++round) {
      const Stream damaged = round == 0 ? stream : mutated(stream, random, rounds(1) > 1);
      const std::optional<Stream> expected = outcome("cpu", damaged);
      ASSERT_TRUE(outcome("gpu", damaged) == expected) << name << ", round " << round;
      decoded += expected ? 1 : 0;
    }
  }
  EXPECT_GT(decoded, rounds(40));
}

}  // namespace
}  // namespace shoal::test
