#include "onnx/patterns/patterns.h"

#include "onnx/patterns/matcher.h"

namespace shoal::onnx {

void fuse_patterns(Draft& draft, Importer& importer) {
  Matcher match(draft, importer);
  make_activations_unsigned(match, draft);
  // Backwards, so that the longest form is found first and no match meets a rewritten step.
  for (std::size_t i = draft.steps.size(); i-- > 0;) {
    Step& step = draft.steps[i];
    if (step.outputs.empty() || step.outputs[0] == omitted) continue;
    const std::string_view type = draft.nodes[i]->op_type;
    const bool is_fused =
        (type == "Mul" && (fuse_gelu(match, step) || fuse_quantized_product(match, step))) ||
        ((type == "Add" || type == "Mul" || type == "Div") && fuse_norm(match, step)) ||
        ((type == "Mul" || type == "Div") && fuse_rms_norm(match, step)) ||
        (type == "MatMul" && fuse_attention(match, step)) ||
        ((type == "Conv" || type == "Gemm" || type == "MatMul") &&
         fuse_dequantized_product(match, step, type)) ||
        (type == "QuantizeLinear" && fuse_requantization(match, step)) ||
        (type == "Where" && fuse_angle(match, step));
    if (is_fused) step.signature.clear();
  }
}

}  // namespace shoal::onnx
