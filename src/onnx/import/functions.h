#pragma once

#include "onnx/proto/proto.h"

namespace shoal::onnx {

/// Replaces each call of a function that the model defines by that function's nodes, so that
/// constants fold and patterns are found across calls.
void inline_functions(ModelProto& model);

}  // namespace shoal::onnx
