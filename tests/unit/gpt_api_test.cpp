// What <shoal/gpt.h> offers beyond the commands.

#include <shoal/gpt.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "lm/generate/sampler.h"
#include "platform/files.h"
#include "suites.h"
#include "text/utf8.h"

namespace shoal::test {
namespace {

namespace fs = std::filesystem;

class Gpt : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(scratch);
    std::string text;
    for (int line = 0; line < 100; ++line) text += "één, twee, drie\n";
    write_file(scratch / "text", text);
  }
  void TearDown() override { fs::remove_all(scratch); }

  gpt::Progress train(const char* name, gpt::Recipe recipe, std::int64_t stop_at = -1) {
    recipe.layers = 1;
    recipe.block = 8;
    return gpt::train({scratch / "text"}, scratch / name, recipe, /*resume=*/true,
                      [&](const gpt::Progress& progress) { return progress.step != stop_at; });
  }

  const DeviceScope scope{Device::open("cpu")};
  const fs::path scratch = testing::TempDir() + "gpt-" + std::to_string(getpid());
};

TEST_F(Gpt, StoppedTrainingGoesOnToTheSameEnd) {
  train("base", {.width = 16, .steps = 5});
  const gpt::Recipe lora{.from = scratch / "base", .lora = 2, .steps = 20, .dropout = 0.1};
  const gpt::Progress unbroken = train("unbroken", lora);
  EXPECT_EQ(train("stopped", lora, 7).step, 7);
  EXPECT_EQ(gpt::Recipe::of_run(scratch / "stopped").value().lora, 2);
  EXPECT_EQ(train("stopped", lora).best_val_loss, unbroken.best_val_loss.value());
  EXPECT_EQ(read_file(scratch / "stopped/weights-000020.safetensors"),
            read_file(scratch / "unbroken/weights-000020.safetensors"));
}

TEST_F(Gpt, GeneratesInThreadsAndStopsWhenAsked) {
  train("run", {.width = 16, .steps = 200, .learning_rate = 0.02});
  const gpt::Model model = gpt::Model::load(scratch / "run");
  const auto write = [&](std::string_view prompt) {
    const DeviceScope own(Device::open("cpu"));
    std::string text;
    const gpt::Generation result =
        model.generate(model.encode(prompt), {.temperature = 0}, [&](std::string_view piece) {
          text += piece;
          return piece != "\n";
        });
    EXPECT_EQ(model.decode(result.tokens), text);
    return text;
  };
  auto other = std::async(std::launch::async, write, "één, tw");
  EXPECT_EQ(write("drie\n"), "één, twee, drie\n");
  EXPECT_EQ(other.get(), "ee, drie\n");

  EXPECT_ERROR(model.logits(gpt::Tokens(9)), "from 1 to 8");
  EXPECT_ERROR(model.generate(gpt::Tokens{99}), "outside the vocabulary");
  EXPECT_ERROR(model.encode("\xff"), "not UTF-8");
}

/// A model that has learnt nothing, and so writes any token.
class UntrainedGpt : public Gpt {
 protected:
  gpt::Model model(int context) {
    std::string text;
    for (int at = 0; at < 3000; ++at) text += to_utf8(std::u32string(1, U'一' + at * 7 % 300));
    write_file(scratch / "text", text);
    gpt::train(
        {scratch / "text"}, scratch / "run",
        {.form = "modern", .layers = 2, .width = 32, .block = context, .batch = 1, .steps = 1});
    return gpt::Model::load(scratch / "run");
  }

  static gpt::Tokens prompt_of(int length, int step = 1) {
    gpt::Tokens prompt;
    for (int at = 0; at < length; ++at) prompt.push_back(at * step % 300);
    return prompt;
  }
};

TEST_F(UntrainedGpt, EachOfManyChatsGetsWhatItWouldAlone) {
  const gpt::Model shared = model(400);
  const auto write = [](const gpt::Model& model, int chat) {
    const DeviceScope own(Device::open("cpu"));
    const gpt::GenerateOptions options{.tokens = 120, .seed = static_cast<std::uint64_t>(chat)};
    return model.generate(prompt_of(1 + 9 * chat, 1 + chat % 3), options).tokens;
  };
  // More than run at once, more than the cache keeps, and some past the context.
  std::vector<std::future<gpt::Tokens>> together;
  together.reserve(40);
  for (int chat = 0; chat < 40; ++chat) {
    together.push_back(std::async(std::launch::async, write, shared, chat));
  }
  for (int chat = 0; auto& result : together) {
    EXPECT_EQ(result.get(), write(gpt::Model::load(scratch / "run"), chat)) << chat;
    ++chat;
  }
}

TEST_F(UntrainedGpt, ReadsOnlyWhatIsNewInAPrompt) {
  const gpt::Model chat = model(200);
  gpt::Tokens history = prompt_of(40);
  const gpt::Generation first = chat.generate(history, {.tokens = 30});
  EXPECT_EQ(first.cached_tokens, 0);
  history.insert(history.end(), first.tokens.begin(), first.tokens.end());
  history.insert(history.end(), {1, 2, 3});
  const gpt::Generation second = chat.generate(history, {.tokens = 30});
  EXPECT_EQ(second.cached_tokens, 64);
  EXPECT_EQ(second.tokens,
            gpt::Model::load(scratch / "run").generate(history, {.tokens = 30}).tokens);
  history[20] = 0;
  EXPECT_EQ(chat.generate(history, {.tokens = 1}).cached_tokens, 16);
}

TEST_F(UntrainedGpt, AGpuDrawsTheSameTokens) {
  const gpt::Model chat = model(200);
  const auto write = [&](const char* device, const gpt::GenerateOptions& options) {
    const DeviceScope own(Device::open(device));
    return chat.generate(prompt_of(150), options).tokens;
  };
  // With the last, the few tokens that the GPU picks are often not enough.
  for (const gpt::GenerateOptions& options : std::vector<gpt::GenerateOptions>{
           {.tokens = 12, .temperature = 0},
           {.tokens = 12, .top_k = 20, .top_p = 0.9, .min_p = 0.5},
           {.tokens = 12, .top_k = 30, .repetition_penalty = 1.05, .frequency_penalty = 1},
           {.tokens = 12, .top_k = 30, .repetition_penalty = 90}}) {
    EXPECT_EQ(write("gpu", options), write("cpu", options));
  }
}

TEST_F(UntrainedGpt, EndsBeforeAStopStringThatSpansTokens) {
  const gpt::Model chat = model(64);
  const std::string whole = chat.generate({}, {.tokens = 20}).text;
  // Each token has three bytes. The first string starts to match, but never does.
  const std::vector<std::string> stop = {whole.substr(6, 6) + "x", whole.substr(30, 9)};
  std::string streamed;
  const gpt::Generation cut =
      chat.generate({}, {.tokens = 20, .stop = stop}, [&](std::string_view piece) {
        streamed += piece;
        return true;
      });
  EXPECT_TRUE(cut.reached_stop);
  EXPECT_EQ(cut.text, whole.substr(0, 30));
  EXPECT_EQ(streamed, cut.text);
  EXPECT_EQ(chat.generate({}, {.tokens = 12, .stop = stop}).text, whole.substr(0, 36));
  EXPECT_ERROR(chat.generate({}, {.stop = {""}}), "must not be empty");
}

TEST(Sampler, PenaltiesAndMinP) {
  const std::vector<float> logits = {4, 3, -1, -1.5};
  const auto draws = [&](const gpt::GenerateOptions& options, const gpt::Tokens& prompt,
                         int count) {
    gpt::Sampler sampler(options, prompt);
    gpt::Tokens tokens(count);
    for (gpt::Token& token : tokens) token = sampler.draw(logits);
    return tokens;
  };
  EXPECT_EQ(draws({.temperature = 0, .repetition_penalty = 2}, {0}, 2), (gpt::Tokens{1, 0}));
  EXPECT_EQ(draws({.temperature = 0, .presence_penalty = 9}, {0}, 5), (gpt::Tokens{0, 1, 2, 3, 0}));
  EXPECT_EQ(draws({.temperature = 0, .frequency_penalty = 0.7}, {}, 4), (gpt::Tokens{0, 0, 1, 0}));
  // The second has 0.37 of the first's probability, and the third 0.007.
  EXPECT_EQ(std::ranges::max(draws({.temperature = 1, .min_p = 0.4}, {}, 1000)), 0);
  EXPECT_EQ(std::ranges::max(draws({.temperature = 1, .min_p = 0.01}, {}, 1000)), 1);
}

}  // namespace
}  // namespace shoal::test
