#pragma once

#include <shoal/onnx.h>

#include <functional>

#include "onnx/proto/proto.h"
#include "platform/memory.h"

namespace shoal::onnx {

struct EditedModel {
  using Edit = std::function<void(GraphProto&)>;

  /// As `Model::load`, with a change to the graph before it is imported.
  static Model load(const std::filesystem::path& path,
                    const std::vector<std::string>& extra_outputs, Precision precision,
                    const Edit& edit);

  /// See `DeferredWeights::read_ahead`.
  static std::vector<Memory> read_ahead(const Model& model);
};

}  // namespace shoal::onnx
