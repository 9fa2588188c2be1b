// shoal_lm_bench DEVICE THREADS MODEL PROMPT TOKENS CHATS ROUNDS
//
// Times a language model as llama-bench does, on random tokens, and writes JSON. With no TOKENS, a
// round reads a new prompt, and gives the milliseconds for each of its tokens. Otherwise CHATS
// threads each add TOKENS to a prompt that is in the cache, and a round gives the milliseconds for
// each token of them all. A first round warms up.

#include <shoal/device.h>
#include <shoal/gpt.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <iostream>
#include <random>

#include "platform/os.h"

namespace shoal::gpt {
namespace {

Tokens random_prompt(int length, int seed) {
  std::mt19937 random(seed);
  Tokens prompt(std::max(length, 1));
  for (Token& token : prompt) token = static_cast<Token>(random() % 64);
  return prompt;
}

double time_prompt(const Model& model, int length, int round) {
  const auto start = std::chrono::steady_clock::now();
  model.generate(random_prompt(length, round), {.tokens = 1});
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / length;
}

double time_chats(const Model& model, int length, int tokens, int chats) {
  std::vector<std::future<Generation>> results;
  results.reserve(chats);
  for (int chat = 0; chat < chats; ++chat) {
    results.push_back(std::async(std::launch::async, [&, chat, device = current_device()] {
      const DeviceScope scope(device);
      return model.generate(random_prompt(length, chat), {.tokens = tokens, .ignore_end = true});
    }));
  }
  double rate = 0;
  for (auto& result : results) rate += result.get().tokens_per_second.value();
  return 1e3 / rate;
}

}  // namespace
}  // namespace shoal::gpt

int main(int argc, char** argv) try {
  using namespace shoal;
  if (argc != 8) {
    throw std::invalid_argument(
        "usage: shoal_lm_bench DEVICE THREADS MODEL PROMPT TOKENS CHATS ROUNDS");
  }
  const auto number = [&](int at) { return std::stoi(argv[at]); };
  const DeviceScope scope(Device::open(argv[1]));
  set_thread_count(number(2));
  const gpt::Model model = gpt::Model::load(argv[3]);
  std::vector<double> times;
  std::int64_t peak = 0;
  for (int round = 0; round <= number(7); ++round) {
    times.push_back(number(5) == 0 ? gpt::time_prompt(model, number(4), round)
                                   : gpt::time_chats(model, number(4), number(5), number(6)));
    // Later prompts are kept beside the first, which llama-bench forgets.
    if (round == 0) peak = peak_resident_bytes();
  }
  fmt::print(R"({{"token_ms": [{}], "peak_bytes": {}}})"
             "\n",
             fmt::join(std::span(times).subspan(1), ", "), peak);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
