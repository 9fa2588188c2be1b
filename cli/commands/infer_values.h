#pragma once

// A model's inputs and outputs as the entries of an .npz file. A sequence is NAME[0], NAME[1] and
// so on, or NAME[] if it is empty. An empty optional has no entry.

#include <shoal/onnx.h>

#include <map>
#include <string>
#include <vector>

#include "formats/npy/npy.h"

namespace shoal::cli {

using NamedArrays = std::map<std::string, Array>;
using NamedValues = std::map<std::string, onnx::PortValue>;
using StoredArrays = std::map<std::string, NpyContents>;

std::string item_name(const std::string& sequence, std::size_t index);

/// Those of `entries` that belong to `ports`, in order.
std::vector<std::string> entry_names(const std::vector<onnx::Port>& ports,
                                     const NamedArrays& entries);

/// An entry that belongs to no port keeps its name, for the model to refuse.
NamedValues from_entries(const std::vector<onnx::Port>& ports, NamedArrays entries);
NamedArrays to_entries(const NamedValues& values);

/// The engine holds some integers in wider types. Throws for a value that the declared type lacks.
void check_ranges(const std::vector<onnx::Port>& ports, const NamedArrays& entries);
StoredArrays to_stored(const NamedArrays& entries);

}  // namespace shoal::cli
