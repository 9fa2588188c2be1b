#include "onnx/ports.h"

#include <fmt/format.h>
#include <shoal/ops.h>

#include <algorithm>

#include <shoal/ops.h>

#include "base/context.h"
#include "base/error.h"
#include "base/shape.h"

namespace shoal::onnx {
namespace {

Port port_of(const ValueInfoProto& info, std::string_view role) {
  return in_context(fmt::format("{} '{}'", role, info.name), [&] {
    if (!info.is_tensor) {
      unsupported("only tensors, sequences of tensors and optionals of those are supported");
    }
    const ElementType& type = element_type(info.elem_type);
    return Port{std::string(info.name), type.dtype,       info.dims,
                std::string(type.name), info.is_sequence, info.is_optional};
  });
}

std::string describe(const std::vector<Dim>& dims) {
  std::vector<std::string> axes(dims.size());
  std::ranges::transform(dims, axes.begin(), [](const Dim& dim) {
    if (dim.length) return std::to_string(*dim.length);
    return dim.name.empty() ? "?" : dim.name;
  });
  return fmt::format("[{}]", fmt::join(axes, ", "));
}

void check_type(const Port& port, const Array& array) {
  if (array.dtype() != port.dtype) {
    fail("input '{}' must have type {}, not {}", port.name, name_of(port.dtype),
         name_of(array.dtype()));
  }
}

void check_shape(const Port& port, const Array& array) {
  // Axes that share a name are not compared: exporters reuse names for unrelated lengths.
  const auto fits = [](const Dim& dim, std::int64_t length) {
    return dim.length.value_or(length) == length;
  };
  if (port.dims && !std::ranges::equal(*port.dims, array.shape(), fits)) {
    fail("input '{}' must have shape {}, not {}", port.name, describe(*port.dims),
         to_string(array.shape()));
  }
}

bool is_counted(const Port& port) { return port.is_sequence || port.is_optional; }

}  // namespace

Port input_port(const ValueInfoProto& info) { return port_of(info, "input"); }

Port output_port(const ValueInfoProto& info) {
  // People expose an inner value by adding just its name to the outputs.
  if (info.has_type && !(info.is_tensor && info.elem_type == 0)) return port_of(info, "output");
  return {std::string(info.name), DType::f32, info.dims, "", info.is_sequence, info.is_optional};
}

void check_input(const Port& port, const PortValue& value) {
  if (const auto* array = std::get_if<Array>(&value)) {
    if (port.is_sequence) fail("input '{}' must be a sequence, not an array", port.name);
    check_type(port, *array);
    check_shape(port, *array);
  } else if (const auto* items = std::get_if<Sequence>(&value)) {
    if (!port.is_sequence) fail("input '{}' must be an array, not a sequence", port.name);
    // Their shapes are left free, since ONNX's own cases depart from those that they declare.
    for (const Array& item : *items) check_type(port, item);
  } else if (!port.is_optional) {
    fail("input '{}' is missing", port.name);
  }
}

std::vector<Array> flatten(const std::vector<Port>& ports, const std::vector<PortValue>& values) {
  std::vector<Array> arrays;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const auto* array = std::get_if<Array>(&values[i]);
    const auto* items = std::get_if<Sequence>(&values[i]);
    if (is_counted(ports[i])) {
      const std::int64_t count = items != nullptr ? std::ssize(*items) : array != nullptr ? 1 : -1;
      arrays.push_back(zeros({0, count + 1}));
    }
    if (array != nullptr) arrays.push_back(*array);
    if (items != nullptr) arrays.insert(arrays.end(), items->begin(), items->end());
  }
  return arrays;
}

std::vector<PortValue> unflatten(const std::vector<Port>& ports, const std::vector<Array>& arrays) {
  std::vector<PortValue> values;
  auto next = arrays.begin();
  for (const Port& port : ports) {
    const std::int64_t count = is_counted(port) ? (next++)->shape(1) - 1 : 1;
    PortValue& value = values.emplace_back();
    if (count < 0) continue;
    value = port.is_sequence ? PortValue(Sequence(next, next + count)) : PortValue(*next);
    next += count;
  }
  return values;
}

Value to_value(const PortValue& value, const ElementType& type) {
  if (const auto* array = std::get_if<Array>(&value)) return {*array, type};
  if (const auto* items = std::get_if<Sequence>(&value)) return Value::of_sequence(*items, &type);
  return Value::empty_optional();
}

PortValue to_port_value(const Port& port, const Value& value) {
  if (port.is_optional && value.is_empty_optional()) return {};
  const ElementType* const type = value.stated_type();
  const auto rounded = [&](const Array& x) {
    return type != nullptr && type->dtype == DType::f16 ? astype(x, DType::f16) : x;
  };
  return in_context(fmt::format("output '{}'", port.name), [&] {
    if (!port.is_sequence) return PortValue(rounded(value.array()));
    Sequence items;
    for (const Array& item : value.sequence()) items.push_back(rounded(item));
    return PortValue(std::move(items));
  });
}

}  // namespace shoal::onnx
