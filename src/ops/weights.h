#pragma once

#include <shoal/transforms.h>

#include <span>

namespace shoal {

/// In the order of their names.
inline Arrays arrays_of(const Weights& weights) {
  Arrays arrays;
  for (const auto& [name, array] : weights) arrays.push_back(array);
  return arrays;
}

/// The first of `arrays`, under the names of `model`.
inline Weights named_like(const Weights& model, std::span<const Array> arrays) {
  Weights named;
  for (const auto& [name, array] : model)
    named.emplace_hint(named.end(), name, arrays[named.size()]);
  return named;
}

}  // namespace shoal
