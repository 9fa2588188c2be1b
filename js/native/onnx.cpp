// The calls of shoal/onnx.

#include <shoal/onnx.h>

#include "models.h"

namespace shoal::web {
namespace {

val describe(const onnx::Port& port) {
  const auto length = [](const onnx::Dim& dim) {
    return dim.length ? val(static_cast<double>(*dim.length)) : val(dim.name);
  };
  return object_of("name", port.name, "elementType", port.element_type, "dtype",
                   std::string(name_of(port.dtype)), "isTensor",
                   !port.is_sequence && !port.is_optional, "shape",
                   to_list(port.dims.value_or(std::vector<onnx::Dim>()), length));
}

val load(const val& request) {
  const Precision precision = precision_of(request, Precision::f32);
  const auto model = onnx::Model::load(locate_model(request, onnx::download), {}, precision);
  objects()[get<int>(request, "id")] = model;
  return object_of("inputs", to_list(model.inputs(), describe), "outputs",
                   to_list(model.outputs(), describe));
}

val run(const val& request) {
  std::map<std::string, Array> inputs;
  for (const val& input : request["inputs"]) {
    inputs.emplace(get<std::string>(input, "name"), array_from(input));
  }
  const auto outputs = object<onnx::Model>(request["id"]).run_named(inputs);
  const auto packed = [&](const std::string& name) { return to_packed(outputs.at(name)); };
  return object_of("outputs", to_list(get<std::vector<std::string>>(request, "outputs"), packed),
                   "spent", request["inputs"]);
}

}  // namespace

std::map<std::string, Handler> module_calls() { return {{"load", load}, {"run", run}}; }

}  // namespace shoal::web
