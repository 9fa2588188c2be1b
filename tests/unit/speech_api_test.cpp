// The parts of the speech API that the command line does not reach.

#include <gtest/gtest.h>
#include <shoal/shoal.h>
#include <shoal/speech.h>

#include <cmath>
#include <future>
#include <random>

#include "onnx_bytes.h"
#include "platform/files.h"
#include "speech/silence.h"

namespace shoal::speech {
namespace {

namespace fs = std::filesystem;

/// A Piper voice that makes one sample of each token: its id.
std::string echo_network() {
  const auto input = [](const std::string& name, int type) {
    return text(11, text(1, name) + text(2, text(1, varint(1, type))));
  };
  const std::string to_f32 = text(5, text(1, "to") + varint(3, 1) + varint(20, 2));
  const std::string graph = text(1, text(1, "input") + text(2, "ids") + text(4, "Cast") + to_f32) +
                            input("input", 7) + input("input_lengths", 7) + input("scales", 1) +
                            text(12, text(1, "ids"));
  return text(7, graph) + text(8, varint(2, 13));
}

class Speech : public testing::Test {
 protected:
  static Model write_and_load(const fs::path& folder) {
    fs::create_directories(folder);
    write_file(folder / "echo.onnx", echo_network());
    write_file(folder / "echo.onnx.json",
               R"({"audio": {"sample_rate": 8000}, "espeak": {"voice": "en-us"}, "phoneme_id_map":
                   {"^": [1], "_": [2], "$": [3], "t": [4], "n": [5], "f": [6], "s": [7]}})");
    return Model::load(folder);
  }
  void TearDown() override { fs::remove_all(folder); }

  const DeviceScope cpu{Device::open("cpu")};
  const fs::path folder =
      fs::temp_directory_path() / ("shoal-test-" + std::to_string(std::random_device()()));
  const Model model = write_and_load(folder);
};

TEST_F(Speech, TextMayBeCutAnywhere) {
  const std::string words = "“Café” costs €5.50.\r\n\r\nDr. Who — 語";
  std::vector<float> samples;
  Stream stream(model, {}, [&](const Chunk& chunk) {
    samples.insert(samples.end(), chunk.samples.begin(), chunk.samples.end());
    return true;
  });
  for (const char& byte : words) EXPECT_TRUE(stream.write({&byte, 1}));
  EXPECT_TRUE(stream.finish());
  const Chunk whole = model.say(words);
  EXPECT_EQ(samples, whole.samples);
  EXPECT_EQ(whole.reached.byte, words.size());
  EXPECT_EQ(whole.reached.character, 34);
}

TEST_F(Speech, AListenerCanStopIt) {
  const Chunk before = model.say("Seventeen.");
  {
    int calls = 0;
    Stream stream(model, {}, [&](const Chunk&) { return ++calls < 2; });
    EXPECT_FALSE(stream.write("One. Two. Three. Four. "));
    EXPECT_FALSE(stream.write("Five. "));
    EXPECT_FALSE(stream.finish());
    EXPECT_EQ(calls, 2);
  }
  // The same espeak-ng serves the next call, with nothing left over.
  EXPECT_EQ(model.say("Seventeen.").samples, before.samples);
}

TEST_F(Speech, ThreadsShareAModel) {
  const auto say = [&](int count) {
    const DeviceScope scope(Device::open("cpu"));
    return model.say("First " + std::to_string(count) + ". Then the rest.").samples;
  };
  std::map<int, std::future<std::vector<float>>> results;
  for (int count = 10; count < 16; ++count) {
    results[count] = std::async(std::launch::async, say, count);
  }
  for (auto& [count, result] : results) EXPECT_EQ(result.get(), say(count));
  EXPECT_NE(say(10), say(15));
}

TEST_F(Speech, RefusesWhatItCannotDo) {
  Options options;
  options.speed = std::nan("");
  EXPECT_THROW(std::ignore = model.say("Hi", options), Error);
  options = {};
  options.time_words = true;  // this network has no durations
  EXPECT_THROW(std::ignore = model.say("Hi", options), Unsupported);
}

TEST(SpeechSilence, AFaintEndingIsKept) {
  constexpr int rate = 1000;
  std::vector<float> samples(3 * rate, 1e-4F);
  std::fill(&samples[1000], &samples[1500], 1.0F);
  std::fill(&samples[1700], &samples[1800], 0.01F);  // a consonant after a stop, at -40 dB
  EXPECT_EQ(trim_silence(samples, rate), 950);
  EXPECT_EQ(samples.size(), 950);
  EXPECT_EQ(std::ranges::count(samples, 1.0F), 500);
  EXPECT_EQ(std::ranges::count(samples, 0.01F), 100);
  EXPECT_EQ(samples.front(), 0);
  EXPECT_EQ(samples.back(), 0);
}

}  // namespace
}  // namespace shoal::speech
