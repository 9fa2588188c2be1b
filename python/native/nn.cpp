// The layers of <shoal/nn.h>.

#include <shoal/nn.h>

#include "table.h"
#include "windows.h"

namespace shoal::python {
namespace {

using namespace nb::literals;
using namespace nn;

Array attended(const Array& query, const Array& key, const Array& value,
               std::optional<double> scale, bool causal, const std::optional<Array>& mask,
               double rate) {
  return attention(query, key, value, {scale, causal, mask, rate});
}

Array loss(const Array& logits, const Array& targets, const std::optional<Array>& mask,
           double label_smoothing) {
  return cross_entropy(logits, targets, {mask, label_smoothing});
}

Array convolved(const Array& x, const Array& weight, const Window& window,
                const std::optional<Array>& bias, std::int64_t groups) {
  return convolution(x, weight, bias, window, groups);
}

}  // namespace

void bind_nn(nb::module_& module) {
  for (const auto& [name, function] :
       Table<Unary>{ROW(relu6), ROW(selu), ROW(softplus), ROW(gelu_tanh)}) {
    module.def(name, function, "x"_a, working);
  }
  module.def("leaky_relu", leaky_relu, "x"_a, "slope"_a = 0.01, working);
  module.def("prelu", prelu, "x"_a, "slope"_a, working);
  module.def("elu", elu, "x"_a, "alpha"_a = 1, working);
  module.def("dropout", dropout, "x"_a, "rate"_a, working);

  const auto bias = "bias"_a = nb::none();
  const auto mask = "mask"_a = nb::none();
  module.def("linear", linear, "x"_a, "weight"_a, bias, working, "weight is [in, out].");
  define_windowed(module, "convolution", convolved, "weight", bias, "groups"_a = 1);
  module.def("embedding", embedding, "ids"_a, "table"_a, working);
  module.def("rms_norm", rms_norm, "x"_a, "weight"_a, "epsilon"_a = 1e-6, working);
  module.def("batch_norm", batch_norm, "x"_a, "mean"_a, "variance"_a, "weight"_a, "bias"_a,
             "epsilon"_a = 1e-5, working);
  module.def("local_response_norm", local_response_norm, "x"_a, "size"_a, "alpha"_a = 1e-4,
             "beta"_a = 0.75, "bias"_a = 1, working);
  module.def("attention", attended, "query"_a, "key"_a, "value"_a, nb::kw_only(),
             "scale"_a = nb::none(), "causal"_a = false, mask, "dropout"_a = 0, working,
             "Of arrays [batch, head, position, feature]. The mask is added to the scores.");
  module.def("rope", rope, "x"_a, "positions"_a, "base"_a = 10'000, working);
  module.def("cross_entropy", loss, "logits"_a, "targets"_a, nb::kw_only(), mask,
             "label_smoothing"_a = 0, working,
             "The mean loss of logits, [..., class], against integer targets.");
}

}  // namespace shoal::python
