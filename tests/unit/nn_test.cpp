// The values of layers and optimisers, against plain loops in double precision.

#include <algorithm>
#include <cmath>

#include "gradient_check.h"

namespace shoal::test {
namespace {

using enum DType;

constexpr double close = 2e-6;

TEST_P(EachDevice, RmsNorm) {
  const Twin x = sample({4, 70}, f32, 0, 3);
  const Twin weight = sample({70});
  const Twin power = reduce("mean", call("square", x), {1}, true) + number(0.01);
  const Twin expected = call("divide", x, call("sqrt", power)) * weight;
  EXPECT_LE(distance(read(nn::rms_norm(x.array, weight.array, 0.01)), expected.values), close);
}

TEST_P(EachDevice, GeluByTanh) {
  const Twin x = twin_of({-1e20, -30, -3, -0.5, 0, 0.1, 2, 30});
  std::vector<double> expected;
  for (const double a : x.values) {
    expected.push_back(a / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (a + 0.044715 * a * a * a))));
  }
  EXPECT_LE(distance(read(nn::gelu_tanh(x.array)), expected), 1e-7);
}

TEST_P(EachDevice, Rope) {
  const Twin x = sample({2, 5, 6});
  std::vector<double> expected;
  for_each_index(x.shape, [&](const Shape& at) {
    const double angle =
        static_cast<double>(at[1] + 3) * std::pow(100, -static_cast<double>(at[2] % 3) / 3);
    const double partner = x.values[offset_of({at[0], at[1], (at[2] + 3) % 6}, x.shape)];
    expected.push_back(x.values[offset_of(at, x.shape)] * std::cos(angle) +
                       (at[2] < 3 ? -partner : partner) * std::sin(angle));
  });
  EXPECT_LE(distance(read(nn::rope(x.array, arange(3, 8), 100)), expected), close);
}

TEST_P(EachDevice, CrossEntropy) {
  constexpr std::int64_t classes = 1301;
  const Twin logits = sample({3, classes}, f32, 500, 520);
  const std::vector<double> targets{7, -100, 1300};
  const std::vector<double> mask{1, 0, 3};
  const Twin chances = softmax(logits, 1);
  double expected = 0;
  for_each_index(logits.shape, [&](const Shape& at) {
    const double aim = 0.1 / classes + (targets[at[0]] == static_cast<double>(at[1]) ? 0.9 : 0);
    expected -= mask[at[0]] / 4 * aim * std::log(chances.values[offset_of(at, logits.shape)]);
  });
  const Array ids = twin_of(targets, i64).array;
  EXPECT_NEAR(nn::cross_entropy(logits.array, ids, {twin_of(mask).array, 0.1}).item<double>(),
              expected, close * expected);
  EXPECT_EQ(nn::cross_entropy(logits.array, ids, {zeros({3})}).item<double>(), 0);
  EXPECT_ERROR(nn::cross_entropy(logits.array, ids).item<double>(), "out of range");
  EXPECT_ERROR(nn::cross_entropy(logits.array, zeros({4}, i64)), "[3, 1301]", "[4]");
}

TEST_P(EachDevice, Dropout) {
  const std::vector<double> values = read(nn::dropout(ones({100'000}), 0.2));
  const auto dropped = std::ranges::count(values, 0);
  EXPECT_NEAR(static_cast<double>(dropped), 20'000, 500);
  EXPECT_EQ(std::ranges::count(values, 1.25), 100'000 - dropped);
  EXPECT_ERROR(nn::dropout(ones({2}), 1), "rate");
}

TEST_P(EachDevice, CausalAttentionSeesNoLaterKey) {
  // Enough queries for a GPU thread to have each to itself.
  for (const auto& [batch, queries, keys] :
       std::vector<std::array<int, 3>>{{2, 30, 50}, {512, 130, 130}}) {
    const Arrays x{sample({batch, queries, 4}).array, sample({batch, keys, 4}).array};
    std::vector<double> mask;
    for (int at = 0; at < queries * keys; ++at) {
      mask.push_back(at % keys > at / keys + keys - queries ? -1e30 : 0);
    }
    const Array scores =
        matmul(x[0], swapaxes(x[1], 1, 2)) * 0.5 + twin_of(mask, {queries, keys}).array;
    const Array fused = nn::attention(x[0], x[1], x[1], {.causal = true});
    const std::vector<double> actual = read(fused);
    const DeviceScope scope(Device::open("cpu"));
    EXPECT_LE(distance(actual, read(matmul(softmax(scores), x[1]))), close);
  }
}

TEST_P(EachDevice, AttentionDropsTheSameWeightsInItsGradient) {
  constexpr std::int64_t length = 40;
  const auto dropped = [](const Arrays& x) {
    random::seed(9);
    return nn::attention(x[0], x[1], x[2], {.scale = 1, .dropout = 0.25});
  };
  // With equal scores and the identity as values, the result is the mask.
  const Array identity = astype(equal(arange(0, length), expand_dims(arange(0, length), {1})), f32);
  const Array flat = zeros({3, length, 8});
  const Array kept = dropped({flat, flat, broadcast_to(identity, {3, length, length})}) * length;
  EXPECT_NEAR(mean(equal(kept, 0)).item<double>(), 0.25, 0.025);
  EXPECT_NEAR(max(kept).item<double>(), 4.0 / 3, close);

  const Arrays x{sample({3, length, 8}).array, sample({3, length, 8}).array,
                 sample({3, length, length}).array};
  const Array weights = sample({3, length, length}).array;
  const Arrays actual = grad([&](const Arrays& in) { return sum(dropped(in) * weights); })(x);
  const Arrays expected = grad([&](const Arrays& in) {
    return sum(matmul(softmax(matmul(in[0], swapaxes(in[1], 1, 2))) * kept, in[2]) * weights);
  })(x);
  for (int at = 0; at < 3; ++at) EXPECT_LE(distance(read(actual[at]), read(expected[at])), close);
}

TEST(Schedule, RisesAndFalls) {
  const nn::Schedule cosine{.peak = 1, .last = 0.1, .warm_up = 9, .steps = 109};
  EXPECT_DOUBLE_EQ(cosine(0), 0.1);
  EXPECT_DOUBLE_EQ(cosine(9), 1);
  EXPECT_DOUBLE_EQ(cosine(34), 0.1 + 0.45 * (1 + std::sqrt(0.5)));
  EXPECT_DOUBLE_EQ(cosine(500), 0.1);
  EXPECT_DOUBLE_EQ((nn::Schedule{.peak = 1, .steps = 4, .fall = nn::Schedule::Fall::linear})(1),
                   0.75);
}

/// The gradient of each weight is its distance from the batch's one number.
Array pull_towards(const Weights& weights, const Arrays& batch) {
  return (sum(square(weights.at("matrix") - batch[0])) +
          sum(square(weights.at("vector") - batch[0]))) /
         2;
}

/// Three steps on two batches each. `move` gives the change of one weight from its gradient, its
/// decay, its two moments and the step's number.
template <class Move>
void expect_steps(const nn::Optimizer& optimizer, double clip, Move move) {
  const Twin matrix = sample({5, 7});
  const Twin vector = sample({3});
  nn::Trainer trainer(pull_towards, {{{"matrix", matrix.array}, {"vector", vector.array}}},
                      optimizer, clip);
  std::vector<double> expected = matrix.values;
  expected.insert(expected.end(), vector.values.begin(), vector.values.end());
  std::vector<std::array<double, 2>> moments(expected.size());
  for (int step = 1; step <= 3; ++step) {
    double squares = 0;
    for (const double weight : expected) squares += std::pow(weight - step, 2);
    const Array loss = trainer.step({{step - 0.5}, {step + 0.5}}, 0.1);
    EXPECT_NEAR(loss.item<double>(), (squares + 38 * 0.25) / 2, close * squares);
    const double scale = std::min(clip / std::sqrt(squares), 1.0);
    for (std::size_t at = 0; at < expected.size(); ++at) {
      const double decay = at < matrix.values.size() ? 0.2 * expected[at] : 0;
      expected[at] -= 0.1 * move((expected[at] - step) * scale, decay, moments[at], step);
    }
    // A trainer that starts from the state goes on alike.
    if (step == 2) trainer = nn::Trainer(pull_towards, trainer.state(), optimizer, clip);
  }
  const Weights& weights = trainer.state().weights;
  EXPECT_LE(
      distance(
          read(shoal::concatenate({reshape(weights.at("matrix"), {-1}), weights.at("vector")})),
          expected),
      close);
  EXPECT_EQ(trainer.state().steps, 3);
}

TEST_P(EachDevice, SgdWithClippingAndAccumulation) {
  expect_steps(nn::Sgd{0.9, 0.2}, 10, [](double gradient, double decay, auto& moments, int) {
    return moments[0] = 0.9 * moments[0] + gradient + decay;
  });
}

TEST_P(EachDevice, AdamWWithClippingAndAccumulation) {
  expect_steps(nn::AdamW{0.8, 0.99, 1e-3, 0.2}, 10,
               [](double gradient, double decay, auto& moments, int step) {
                 moments = {0.8 * moments[0] + 0.2 * gradient,
                            0.99 * moments[1] + 0.01 * gradient * gradient};
                 return moments[0] / (1 - std::pow(0.8, step)) /
                            (std::sqrt(moments[1] / (1 - std::pow(0.99, step))) + 1e-3) +
                        decay;
               });
}

TEST_P(EachDevice, AWarmStepIsReplayedWithFreshDropout) {
  int traces = 0;
  nn::Trainer trainer(
      [&](const Weights& weights, const Arrays&) {
        ++traces;
        return sum(nn::dropout(weights.at("w"), 0.5));
      },
      {{{"w", sample({200}).array}}}, nn::Sgd{});
  std::vector<float> losses;
  for (int step = 0; step < 4; ++step) {
    random::seed(step % 2);
    losses.push_back(trainer.step({{}}, 0).item<float>());
  }
  EXPECT_EQ(traces, 1);
  EXPECT_NE(losses[0], losses[1]);
  EXPECT_EQ(losses[1], losses[3]);
}

TEST(Trainer, NamesItsMistakes) {
  const Weights weights{{"w", zeros({2})}};
  EXPECT_ERROR(nn::Trainer(pull_towards, {{{"w", zeros({2}, f64)}}}, nn::Sgd{}), "'w'", "f64");
  EXPECT_ERROR(nn::Trainer(pull_towards, {weights, {{"w.mean", zeros({3})}}}, nn::AdamW{}),
               "w.mean", "[3]");
  EXPECT_ERROR(nn::Trainer(pull_towards, {weights}, nn::AdamW{.beta2 = 1}), "beta2");
  EXPECT_ERROR(nn::Trainer(pull_towards, {weights}, nn::Sgd{}).step({}, 1), "batch");
}

}  // namespace
}  // namespace shoal::test
