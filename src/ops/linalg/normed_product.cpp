#include "ops/linalg/normed_product.h"

#include "graph/compiled.h"

namespace shoal {

std::optional<Array> normed_product(const Array& rows, const RmsNorm& norm,
                                    const ProductWeights& weights,
                                    const std::optional<ProductWeights>& gate) {
  const Capabilities& device = Backend::of(current_device()).capabilities();
  const Array& values = weights.values;
  const std::int64_t columns = values.shape(weights.blocks ? 0 : 1);
  const bool gate_differs =
      gate && (gate->blocks != weights.blocks || gate->values.dtype() != values.dtype() ||
               gate->values.shape() != values.shape());
  if (rows.shape(0) > device.normed_rows || rows.shape(1) % 32 != 0 || columns <= 4 ||
      gate_differs || pieces_of(values, device)) {
    return std::nullopt;
  }
  primitive::MatMul product{.norm = work::Product::Norm{norm.epsilon, gate.has_value()}};
  if (weights.blocks) product.blocks = {*weights.blocks};
  Arrays inputs{rows, values, astype(norm.weight, DType::f32)};
  if (gate) inputs.push_back(gate->values);
  return Node::make(product, DType::f32, {rows.shape(0), columns}, std::move(inputs));
}

}  // namespace shoal
