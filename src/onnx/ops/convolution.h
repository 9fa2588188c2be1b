#pragma once

#include "onnx/ops/placement.h"

namespace shoal::onnx {

/// A convolution of an image with filters, placed by a node's attributes.
class Convolution {
 public:
  explicit Convolution(Node& node)
      : groups_(bounded("group", node.integer("group", 1), 1)), placement_(node) {}

  [[nodiscard]] Window window(const Array& x, const Array& weight) const {
    return placement_.over(x, placement_.kernel_of(weight));
  }

  Array operator()(const Array& x, const Array& weight) const {
    return conv(x, weight, window(x, weight), groups_);
  }

 private:
  std::int64_t groups_;
  Placement placement_;
};

}  // namespace shoal::onnx
