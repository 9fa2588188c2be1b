#pragma once

#include "onnx/import/importer.h"

namespace shoal::onnx {

/// Finds the functions that an exporter wrote out in small operators, and gives the last step of
/// each the engine's own form. The other steps are left with no reader.
void fuse_patterns(Draft& draft, Importer& importer);

}  // namespace shoal::onnx
