#pragma once

// Which weights a network has, how they start, and LoRA's adapters. Names and layouts are those of
// Hugging Face's GPT-2: matrices are [in, out], and attn.c_attn gives the queries, keys and values
// side by side. Other models add lm_head, attn.q_norm, attn.k_norm and mlp.c_gate.

#include <shoal/transforms.h>

#include "lm/models/architecture.h"

namespace shoal::gpt {

using Shapes = std::map<std::string, Shape>;

/// The layers' matrices, without the ".weight" of their names.
Shapes layer_matrices(const Architecture& architecture);
/// The table that scores the next token, also without it.
inline std::string head_name(const Architecture& architecture) {
  return architecture.tied ? "wte" : "lm_head";
}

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
