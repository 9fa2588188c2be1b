// Trains the network in floating point, by Adam on the likelihood of each cell's interval under a
// logistic distribution. The tables then learn the true shape.

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "codec/cpu/forecast.h"
#include "codec/fit/fit.h"
#include "codec/fit/observations.h"

namespace shoal::codec {
namespace {

constexpr std::int64_t most_examples = 600'000;
constexpr std::int64_t most_batches = 20'000;
constexpr std::int64_t most_epochs = 12;
constexpr std::int64_t batch_size = 128;

struct Example {
  NetworkInputs inputs;
  /// In the network's units: the value less the linear prediction, and half a step.
  float residual;
  float half_step;
};

std::vector<Example> examples_of(const Recipe& recipe, std::span<const Layer> layers) {
  std::int64_t cells = 1;
  for (int band = 0; band < std::ssize(recipe.bands); ++band) cells += cells_in(layers, band);
  std::vector<Example> examples;
  for (int index = 0; index < std::ssize(recipe.bands); ++index) {
    const Band& band = recipe.bands[index];
    const auto add = [&](const Layer& layer, const Row& row, std::int64_t x) {
      Terms sizes{};
      size_terms(row, x, recipe.tap_count(), sizes);
      const std::uint32_t error =
          std::inner_product(sizes.begin(), sizes.end(), band.gains.begin(), 16 * band.bias);
      const std::int32_t guess = 16 * row.values[x] - row.residuals[x];
      const auto unit = static_cast<float>(unit_of(error));
      examples.push_back({inputs_of(row, x, recipe.tap_count(), guess, error, layer.limits),
                          static_cast<float>(row.residuals[x]) / unit, 8 / unit});
    };
    observe(recipe, spots_in(layers, index, ceil_div(cells, most_examples)), index,
            Neighbours::with_residuals, add);
  }
  return examples;
}

/// The loss's slopes by the shift and by the scale's octaves.
std::array<float, 2> slopes_at(const Example& example, float shift, float octaves) {
  const float inverse = std::exp2(1 - std::clamp(octaves, -6.0F, 6.0F));
  const float side = example.residual < shift ? -1 : 1;
  const float distance = std::abs(example.residual - shift) * inverse;
  const float half = std::max(example.half_step * inverse, 0.01F);
  const float near = std::min(distance, 12.0F) - half;
  const float far = near + 2 * half;
  const float beyond_near = 1 / (1 + std::exp(near));
  const float beyond_far = 1 / (1 + std::exp(std::min(far, 60.0F)));
  const float chance = beyond_near - beyond_far + 1e-12F;
  const float at_near = beyond_near * (1 - beyond_near) / chance;
  const float at_far = beyond_far * (1 - beyond_far) / chance;
  return {std::clamp(side * inverse * (at_far - at_near), -8.0F, 8.0F),
          std::numbers::ln2_v<float> * (far * at_far - near * at_near)};
}

class Trainer {
 public:
  explicit Trainer(std::minstd_rand& random) {
    for (int at = 0; at < hidden_bias; ++at) {
      weights_[at] = static_cast<float>(random() % 1001) / 2500 - 0.2F;
    }
  }

  void learn(const Example& example) {
    std::array<float, network_units> active{};
    std::copy_n(&weights_[hidden_bias], network_units, active.begin());
    for (int input = 0; input < network_inputs; ++input) {
      const float value = static_cast<float>(example.inputs[input]) / 16;
      for (int unit = 0; unit < network_units; ++unit) {
        active[unit] += value * weights_[input * network_units + unit];
      }
    }
    std::array<float, 2> results{weights_[output_bias], weights_[output_bias + 1]};
    for (int unit = 0; unit < network_units; ++unit) {
      active[unit] = std::max(active[unit], 0.0F);
      results[0] += active[unit] * weights_[output + unit];
      results[1] += active[unit] * weights_[output + network_units + unit];
    }

    const std::array<float, 2> slopes = slopes_at(example, results[0], results[1]);
    std::array<float, network_units> back{};
    for (int which = 0; which < network_outputs; ++which) {
      slopes_[output_bias + which] += slopes[which];
      for (int unit = 0; unit < network_units; ++unit) {
        const int at = output + which * network_units + unit;
        slopes_[at] += slopes[which] * active[unit];
        back[unit] += active[unit] > 0 ? slopes[which] * weights_[at] : 0;
      }
    }
    // The hidden biases follow the weights, as if for one more input.
    for (int input = 0; input <= network_inputs; ++input) {
      const float value =
          input < network_inputs ? static_cast<float>(example.inputs[input]) / 16 : 1;
      for (int unit = 0; unit < network_units; ++unit) {
        slopes_[input * network_units + unit] += value * back[unit];
      }
    }
  }

  void step(float rate) {
    for (int at = 0; at < count; ++at) {
      const float slope = std::exchange(slopes_[at], 0.0F) + 1e-9F;
      mean_[at] += 0.1F * (slope - mean_[at]);
      square_[at] += 0.01F * (slope * slope - square_[at]);
      weights_[at] -= rate * (mean_[at] / (std::sqrt(square_[at]) + 1e-3F) + 0.01F * weights_[at]);
    }
  }

  [[nodiscard]] Network rounded() const {
    const auto fixed = [&](int at, float scale) {
      constexpr float largest = largest_network_weight;
      return static_cast<std::int16_t>(
          std::lround(std::clamp(weights_[at] * scale, -largest, largest)));
    };
    Network network;
    for (int unit = 0; unit < network_units; ++unit) {
      for (int input = 0; input < network_inputs; ++input) {
        network.hidden[unit][input] = fixed(input * network_units + unit, 32);
      }
      network.hidden_bias[unit] = fixed(hidden_bias + unit, 32);
      network.output[0][unit] = fixed(output + unit, 128);
      network.output[1][unit] = fixed(output + network_units + unit, 128);
    }
    network.output_bias = {fixed(output_bias, 128), fixed(output_bias + 1, 128)};
    return network;
  }

 private:
  static constexpr int hidden_bias = network_inputs * network_units;
  static constexpr int output = hidden_bias + network_units;
  static constexpr int output_bias = output + network_outputs * network_units;
  static constexpr int count = output_bias + network_outputs;

  std::array<float, count> weights_{};
  std::array<float, count> slopes_{};
  std::array<float, count> mean_{};
  std::array<float, count> square_{};
};

}  // namespace

Network fit_network(const Recipe& recipe, std::span<const Layer> layers) {
  const std::vector<Example> examples = examples_of(recipe, layers);
  std::minstd_rand random;
  Trainer trainer(random);
  const std::int64_t batches =
      std::min(most_batches, most_epochs * std::ssize(examples) / batch_size);
  for (std::int64_t batch = 0; batch < batches; ++batch) {
    for (int drawn = 0; drawn < batch_size; ++drawn) {
      trainer.learn(examples[random() % examples.size()]);
    }
    trainer.step(0.006F * static_cast<float>(batches - batch) / static_cast<float>(batches));
  }
  return trainer.rounded();
}

}  // namespace shoal::codec
