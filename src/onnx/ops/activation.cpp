#include "onnx/ops/activation.h"

#include <shoal/nn.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "onnx/ops/operators.h"
#include "ops/autodiff/custom.h"

namespace shoal::onnx {
namespace {

double next(std::deque<double>& values, std::optional<double> fallback = {}) {
  if (values.empty() && !fallback) fail("an activation lacks its alpha or beta");
  if (values.empty()) return *fallback;
  const double value = values.front();
  values.pop_front();
  return value;
}

}  // namespace

Activation activation_named(std::string_view name, ActivationParameters& parameters) {
  // ONNX Runtime ignores the case, and exporters rely on that.
  const auto is = [&](std::string_view known) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return std::ranges::equal(name, known, {}, lower, lower);
  };
  auto& [alphas, betas] = parameters;
  if (is("Relu")) return [](const Array& x) { return relu(x); };
  if (is("Sigmoid")) return [](const Array& x) { return sigmoid(x); };
  if (is("Tanh")) return [](const Array& x) { return tanh(x); };
  if (is("Softsign")) return [](const Array& x) { return x / (1.0 + abs(x)); };
  if (is("Softplus")) return nn::softplus;
  if (is("LeakyRelu")) {
    return [a = next(alphas, 0.01)](const Array& x) { return nn::leaky_relu(x, a); };
  }
  if (is("ThresholdedRelu")) {
    return [a = next(alphas, 1)](const Array& x) { return where(greater(x, a), x, 0); };
  }
  if (is("Elu")) {
    return [a = next(alphas, 1)](const Array& x) { return nn::elu(x, a); };
  }
  if (is("HardSigmoid")) {
    return [a = next(alphas, 0.2), b = next(betas, 0.5)](const Array& x) {
      return clip(x * a + b, 0, 1, Tie::second);
    };
  }
  if (is("Affine"))
    return [a = next(alphas), b = next(betas)](const Array& x) { return x * a + b; };
  if (is("ScaledTanh")) {
    return [a = next(alphas), b = next(betas)](const Array& x) { return tanh(x * b) * a; };
  }
  if (is("Clip"))
    return [a = next(alphas), b = next(betas)](const Array& x) { return clip(x, a, b); };
  unsupported("the activation '{}' is not supported", name);
}

}  // namespace shoal::onnx
