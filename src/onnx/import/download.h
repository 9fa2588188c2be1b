#pragma once

#include "hub/hub.h"

namespace shoal::onnx {

/// A `hub::Check`: throws `Unsupported` if a network that is still to come has operators that Shoal
/// lacks. It reads their nodes, which precede the weights.
void check_download(const hub::Offers& files);

}  // namespace shoal::onnx
