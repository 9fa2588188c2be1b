// What <shoal/gpt.h> offers beyond the commands.

#include <shoal/gpt.h>
#include <unistd.h>

#include <future>

#include "platform/files.h"
#include "suites.h"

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

}  // namespace
}  // namespace shoal::test
