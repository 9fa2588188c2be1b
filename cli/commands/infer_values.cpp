#include "commands/infer_values.h"

#include <fmt/format.h>
#include <shoal/ops.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace shoal::cli {
namespace {

std::string empty_name(const std::string& sequence) { return sequence + "[]"; }

struct IntegerRange {
  std::string_view type;
  std::int64_t lowest;
  std::int64_t highest;
};

constexpr auto widened_integers = std::to_array<IntegerRange>({
    {"int2", -2, 1},
    {"uint2", 0, 3},
    {"int4", -8, 7},
    {"uint4", 0, 15},
});

}  // namespace

std::string item_name(const std::string& sequence, std::size_t index) {
  return fmt::format("{}[{}]", sequence, index);
}

std::vector<std::string> entry_names(const std::vector<onnx::Port>& ports,
                                     const NamedArrays& entries) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (entries.contains(name)) names.push_back(name);
    return entries.contains(name);
  };
  for (const onnx::Port& port : ports) {
    if (add(port.is_sequence ? empty_name(port.name) : port.name) || !port.is_sequence) continue;
    for (std::size_t index = 0; add(item_name(port.name, index));) ++index;
  }
  return names;
}

NamedValues from_entries(const std::vector<onnx::Port>& ports, NamedArrays entries) {
  NamedValues values;
  for (const onnx::Port& port : ports) {
    if (!port.is_sequence) continue;
    if (entries.contains(port.name)) {
      fail("input '{0}' is a sequence: give {0}[0], {0}[1] and so on", port.name);
    }
    const std::vector<std::string> names = entry_names({port}, entries);
    onnx::Sequence items;
    for (const std::string& name : names) {
      if (name != empty_name(port.name)) items.push_back(entries.at(name));
      entries.erase(name);
    }
    if (!names.empty()) values.emplace(port.name, std::move(items));
  }
  values.insert(entries.begin(), entries.end());
  return values;
}

NamedArrays to_entries(const NamedValues& values) {
  NamedArrays entries;
  const auto add = [&](const std::string& name, const Array& array) {
    if (!entries.emplace(name, array).second) fail("two outputs would be stored as '{}'", name);
  };
  for (const auto& [name, value] : values) {
    if (const auto* array = std::get_if<Array>(&value)) add(name, *array);
    if (const auto* items = std::get_if<onnx::Sequence>(&value)) {
      if (items->empty()) add(empty_name(name), zeros({0}));
      for (std::size_t at = 0; at < items->size(); ++at) add(item_name(name, at), (*items)[at]);
    }
  }
  return entries;
}

void check_ranges(const std::vector<onnx::Port>& ports, const NamedArrays& entries) {
  for (const onnx::Port& port : ports) {
    const auto* range = std::ranges::find(widened_integers, port.element_type, &IntegerRange::type);
    if (range == widened_integers.end()) continue;
    for (const std::string& name : entry_names({port}, entries)) {
      const Array& array = entries.at(name);
      if (array.dtype() != port.dtype) continue;  // the model refuses it
      for (const std::int64_t value : array.to_vector<std::int64_t>()) {
        if (value >= range->lowest && value <= range->highest) continue;
        fail("input '{}' must have type {}, which cannot hold {}", name, range->type, value);
      }
    }
  }
}

StoredArrays to_stored(const NamedArrays& entries) {
  StoredArrays stored;
  for (const auto& [name, array] : entries) stored.emplace(name, NpyContents(array));
  return stored;
}

}  // namespace shoal::cli
