#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "graph/node.h"

namespace shoal {

/// The pending nodes behind some roots, in an order that can run, divided into launches.
struct Schedule {
  struct Entry {
    Node* node = nullptr;
    /// One of its owners.
    const Array* array = nullptr;
    /// Positions of the entries that read this one, once for each use.
    std::vector<int> readers = {};
    /// A root, or held by an array outside this graph: its value must be stored and kept.
    bool kept = false;
    /// The position of the entry whose launch computes this one; its own, unless it is fused.
    int launch = 0;
    /// Whether the device lacks its kernel, and runs its composed form.
    bool is_composed = false;
    /// Whether it is an f32 that is stored as f16; see graph/half_storage.h.
    bool is_half = false;
  };

  std::vector<Entry> entries;
  std::unordered_map<const Node*, int> positions;

  /// Whether `node` is computed inside the launch of the entry at `launch`.
  [[nodiscard]] bool fused_into(const Node& node, int launch) const;
};

/// The pending constants that the other pending nodes behind `roots` read, and constant roots.
std::vector<Array> pending_constants(std::span<const Array> roots);

/// Asked only if there is a launch, so that views alone open no GPU.
using CapabilitiesOfDevice = std::function<const Capabilities&()>;

Schedule make_schedule(std::span<const Array> roots, const CapabilitiesOfDevice& capabilities);

bool is_product(const Node& node);

/// Whether an expression takes `node` as a parameter, rather than reading it from memory.
bool is_scalar(const Node& node);

}  // namespace shoal
