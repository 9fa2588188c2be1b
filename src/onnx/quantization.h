#pragma once

#include <shoal/array.h>

namespace shoal::onnx {

/// `(x - zero) * scale`, in the scale's type. `zero` may be null.
Array dequantize(const Array& x, const Array& scale, const Array* zero);

/// The same for a product's weights. If they are constants, they are expanded only to be packed.
Array dequantized_weights(const Array& weights, const Array& scale, const Array* zero);

}  // namespace shoal::onnx
