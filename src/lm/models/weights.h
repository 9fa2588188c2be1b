#pragma once

// Which weights a network has, how they start, and LoRA's adapters.

#include "lm/models/network.h"

namespace shoal::gpt {

inline constexpr int longest_context = 1 << 20;
inline constexpr int largest_vocabulary = 1 << 21;

using Shapes = std::map<std::string, Shape>;

/// Throws for a form or sizes that make no network.
void check(const Architecture& architecture);

Shapes weight_shapes(const Architecture& architecture);
/// Two thin matrices for each of the layers' matrices, whose product adds to it.
Shapes adapter_shapes(const Architecture& architecture, int rank);

std::int64_t count_parameters(const Shapes& shapes);

/// Throws, naming `source`, unless `weights` are f32 arrays of just those names and shapes.
void require_shapes(const Weights& weights, const Shapes& shapes, const std::string& source);

/// Draws the weights or adapters that `shapes` names. Adapters start by adding nothing.
Weights initial_weights(const Shapes& shapes, int layers);

Weights merge_adapters(Weights weights, const Weights& adapters);

Weights as_constants(Weights weights);

}  // namespace shoal::gpt
