#pragma once

// A model's inputs and outputs: what they declare, and how their values pass as plain arrays.

#include <shoal/onnx.h>

#include "onnx/import/node.h"
#include "onnx/proto/proto.h"

namespace shoal::onnx {

Port input_port(const ValueInfoProto& info);
Port output_port(const ValueInfoProto& info);

/// Throws unless `value` is what the input declares.
void check_input(const Port& port, const PortValue& value);

/// A compiled function takes and returns arrays, and tells its plans apart by their shapes. So a
/// sequence or an optional becomes an empty array whose shape counts the arrays that follow it.
std::vector<Array> flatten(const std::vector<Port>& ports, const std::vector<PortValue>& values);
std::vector<PortValue> unflatten(const std::vector<Port>& ports, const std::vector<Array>& arrays);

Value to_value(const PortValue& value, const ElementType& type);
/// Throws unless `value` is of the kind that the output declares.
PortValue to_port_value(const Port& port, const Value& value);

}  // namespace shoal::onnx
