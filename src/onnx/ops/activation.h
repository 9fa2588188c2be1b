#pragma once

// Activations that an attribute names, as those of recurrent layers and fused products do.

#include <shoal/array.h>

#include <deque>
#include <functional>
#include <string_view>

namespace shoal::onnx {

using Activation = std::function<Array(const Array&)>;

/// An activation takes an alpha and a beta from the front of these only if it has them.
struct ActivationParameters {
  std::deque<double> alphas;
  std::deque<double> betas;
};

Activation activation_named(std::string_view name, ActivationParameters& parameters);

}  // namespace shoal::onnx
