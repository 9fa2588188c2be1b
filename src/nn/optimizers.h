#pragma once

#include <shoal/nn.h>

#include <string_view>

namespace shoal::nn {

/// Throws for a setting out of range.
void check(const Optimizer& optimizer);

/// What the optimiser keeps for each weight.
std::vector<std::string_view> moment_names(const Optimizer& optimizer);

/// The figures of one step that change with its number, which counts from 1.
Array rates_of(const Optimizer& optimizer, double learning_rate, std::int64_t step);

/// The new weight, then its new moments. `factors` are the rates, then one for the gradient.
Arrays update(const Optimizer& optimizer, const Array& weight, const Array& gradient,
              const Arrays& moments, const Array& factors);

}  // namespace shoal::nn
