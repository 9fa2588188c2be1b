// Trains a small convolutional network to tell which way the stripes of a noisy picture run.

#include <shoal/nn.h>
#include <shoal/shoal.h>

#include <cstdio>
#include <numbers>

using namespace shoal;

namespace {

constexpr int side = 16;
constexpr int directions = 4;

/// Pictures, [count, 1, side, side], and their classes.
Arrays make_batch(int count) {
  const Array classes = floor(random::uniform({count, 1, 1, 1}) * directions);
  const Array angle = classes * (std::numbers::pi / directions);
  const Array x = arange(0, side, 1, DType::f32);
  const Array across = x * cos(angle) + expand_dims(x, {1}) * sin(angle);
  const Array stripes = sin(across + random::uniform({count, 1, 1, 1}) * 7);
  return {stripes + random::normal(stripes.shape()), astype(reshape(classes, {count}), DType::i32)};
}

Array scores_of(const Weights& w, const Array& pictures) {
  Array x = relu(nn::convolution(pictures, w.at("first"), w.at("first bias")));
  x = max_pool(x, {2, 2}, {.stride = {2, 2}});
  x = relu(nn::convolution(x, w.at("second"), w.at("second bias")));
  return nn::linear(mean(x, Axes{2, 3}), w.at("head"));
}

}  // namespace

int main() {
  const Weights start{{"first", random::normal({8, 1, 3, 3}) * 0.3},
                      {"first bias", zeros({8})},
                      {"second", random::normal({16, 8, 3, 3}) * 0.1},
                      {"second bias", zeros({16})},
                      {"head", random::normal({16, directions}) * 0.2}};
  const auto loss_of = [](const Weights& w, const Arrays& batch) {
    return nn::cross_entropy(scores_of(w, batch[0]), batch[1]);
  };
  nn::Trainer trainer(loss_of, {start}, nn::AdamW{});
  const nn::Schedule rate{.peak = 0.02, .warm_up = 10, .steps = 200};
  for (int step = 0; step < rate.steps; ++step) {
    const Array loss = trainer.step({make_batch(32)}, rate(step));
    if (step % 50 == 0) std::printf("step %d: loss %.3f\n", step, loss.item<double>());
  }

  const Arrays unseen = make_batch(1000);
  const Array guesses = argmax(scores_of(trainer.state().weights, unseen[0]), 1);
  std::printf("accuracy %.3f\n", mean(equal(guesses, unseen[1])).item<double>());
}
