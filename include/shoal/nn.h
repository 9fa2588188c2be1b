#pragma once

// Layers and training. A layer is a function of its input and its weights, and a model is a
// function of `Weights`.

#include <shoal/ops.h>
#include <shoal/precision.h>
#include <shoal/transforms.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#pragma GCC visibility push(default)
namespace shoal::nn {

/// `weight` is [in, out].
Array linear(const Array& x, const Array& weight, const std::optional<Array>& bias = {});
/// `conv`, and a bias for each channel.
Array convolution(const Array& x, const Array& weight, const std::optional<Array>& bias = {},
                  const Window& window = {}, std::int64_t groups = 1);
/// The rows of `table` that `ids` name.
Array embedding(const Array& ids, const Array& table);

/// These normalise the last axis. A weight or a bias has its length, or is a number.
using shoal::layer_norm;
Array rms_norm(const Array& x, const Array& weight, double epsilon = 1e-6);

/// These normalise [batch, channels, ...]. Each of the four has a value for every channel.
Array batch_norm(const Array& x, const Array& mean, const Array& variance, const Array& weight,
                 const Array& bias, double epsilon = 1e-5);
/// `x / (bias + alpha * m)^beta`, where m is the mean square of `size` neighbouring channels. An
/// even size has one more after than before.
Array local_response_norm(const Array& x, std::int64_t size, double alpha = 1e-4,
                          double beta = 0.75, double bias = 1);

Array relu6(const Array& x);
Array leaky_relu(const Array& x, double slope = 0.01);
/// The same with slopes that broadcast, and can be learnt.
Array prelu(const Array& x, const Array& slope);
Array elu(const Array& x, double alpha = 1);
Array selu(const Array& x);
Array softplus(const Array& x);
/// GELU in the approximate form that GPT-2 was trained with.
Array gelu_tanh(const Array& x);

/// Zeroes a share `rate` of the elements at random, and scales up the rest to keep the mean.
Array dropout(const Array& x, double rate);

struct AttentionOptions {
  /// By default, one over the root of the number of features.
  std::optional<double> scale = {};
  /// Whether query `i` sees only the keys up to its own place, with the last query at the last key.
  bool causal = false;
  /// Added to the scores, [batch, head, query, key], by broadcasting.
  std::optional<Array> mask = {};
  /// Of the weights after the softmax.
  double dropout = 0;
};

/// `softmax(query @ key^T * scale) @ value`, of arrays [batch, head, position, feature]. In f32,
/// with features a multiple of 4, neither it nor its gradient stores the scores.
Array attention(const Array& query, const Array& key, const Array& value,
                const AttentionOptions& options = {});

/// Rotary position embedding of [..., position, feature], which pairs each feature of the first
/// half with one of the second. `positions` is a vector with an entry for each.
Array rope(const Array& x, const Array& positions, double base = 10'000);

struct CrossEntropyOptions {
  /// Shaped like the targets: how much each counts. Where it is 0, the target may be any integer.
  std::optional<Array> mask = {};
  /// The share of each target that is spread evenly over all classes.
  double label_smoothing = 0;
};

/// The mean loss of `logits`, [..., class], against integer `targets`, [...]. It is 0 if the mask
/// leaves nothing.
Array cross_entropy(const Array& logits, const Array& targets,
                    const CrossEntropyOptions& options = {});

struct Sgd {
  double momentum = 0;
  double weight_decay = 0;
};

/// Weight decay, for this and `Sgd`, leaves out vectors: biases and the weights of norms.
struct AdamW {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0.01;
};

using Optimizer = std::variant<Sgd, AdamW>;

/// A learning rate that rises in a line, falls to `last` by step `steps`, and stays there.
struct Schedule {
  enum class Fall : std::uint8_t { cosine, linear };

  double peak = 1e-3;
  double last = 0;
  std::int64_t warm_up = 0;
  std::int64_t steps = 1;
  Fall fall = Fall::cosine;

  /// `step` counts from 0.
  double operator()(std::int64_t step) const;
};

/// Improves f32 weights step by step. A step is compiled once for each shape of batch.
class Trainer {
 public:
  using Loss = std::function<Array(const Weights& weights, const Arrays& batch)>;

  /// All that training goes on from.
  struct State {
    Weights weights;
    /// The optimiser's own arrays, which start as zeros where they are missing.
    Weights moments = {};
    std::int64_t steps = 0;
  };

  /// With `clip`, the gradients are scaled down together until their norm is at most that.
  /// `precision` is that of the activations and their gradients. The weights stay f32.
  Trainer(Loss loss, State state, const Optimizer& optimizer, std::optional<double> clip = {},
          Precision precision = Precision::f32);

  /// Starts one update, by the mean gradient of `batches`, and returns their mean loss. They are
  /// computed one after another, so more of them take no more memory. If it throws, the state is
  /// as it was.
  Array step(const std::vector<Arrays>& batches, double learning_rate);

  [[nodiscard]] const State& state() const { return state_; }

 private:
  struct Steps;
  [[nodiscard]] Arrays run_step(const std::vector<Arrays>& batches, double learning_rate,
                                double loss_scale) const;
  Arrays run_scaled_step(const std::vector<Arrays>& batches, double learning_rate);

  std::shared_ptr<const Steps> steps_;
  State state_;
  Precision precision_;
  /// Multiplies the loss in f16, so that small gradients are not lost.
  double loss_scale_ = 65536;
  std::int64_t steps_at_scale_ = 0;
};

}  // namespace shoal::nn
#pragma GCC visibility pop
