#include <fmt/format.h>
#include <shoal/onnx.h>

#include <algorithm>
#include <ranges>

#include "core/context.h"
#include "core/error.h"
#include "core/shape.h"
#include "graph/model.h"
#include "onnx/element_type.h"
#include "onnx/importer.h"

namespace shoal::onnx {
namespace {

constexpr std::int64_t oldest_opset = 9;

Port port_of(const ValueInfoProto& info, std::string_view role) {
  return in_context(fmt::format("{} '{}'", role, info.name), [&] {
    if (!info.is_tensor) unsupported("only tensors are supported");
    return Port{std::string(info.name), element_type(info.elem_type).dtype, info.dims};
  });
}

std::string names_of(const std::vector<Port>& ports) {
  std::vector<std::string_view> names(ports.size());
  std::ranges::copy(ports | std::views::transform(&Port::name), names.begin());
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

std::string describe(const std::vector<Dim>& dims) {
  std::vector<std::string> axes(dims.size());
  std::ranges::transform(dims, axes.begin(), [](const Dim& dim) {
    if (dim.length) return std::to_string(*dim.length);
    return dim.name.empty() ? "?" : dim.name;
  });
  return fmt::format("[{}]", fmt::join(axes, ", "));
}

void check_input(const Port& port, const Array& array) {
  if (array.dtype() != port.dtype) {
    fail("input '{}' must have type {}, not {}", port.name, name_of(port.dtype),
         name_of(array.dtype()));
  }
  // Axes that share a name are not compared: exporters reuse names for unrelated lengths.
  const auto fits = [](const Dim& dim, std::int64_t length) {
    return dim.length.value_or(length) == length;
  };
  if (port.dims && !std::ranges::equal(*port.dims, array.shape(), fits)) {
    fail("input '{}' must have shape {}, not {}", port.name, describe(*port.dims),
         to_string(array.shape()));
  }
}

}  // namespace

struct Model::Loaded {
  Loaded(ModelProto& proto, Weights& weights)
      : metadata(std::move(proto.metadata)),
        function([program = Importer(proto.opset, weights).import(proto.graph)](
                     const std::vector<Array>& arrays) {
          std::vector<Array> results;
          for (const Value& value : program.trace({arrays.begin(), arrays.end()})) {
            results.push_back(value.array());
          }
          return results;
        }) {}

  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, std::string> metadata;
  CompiledFunction function;
};

Model Model::load(const std::filesystem::path& path,
                  const std::vector<std::string>& extra_outputs) {
  Weights weights(path);
  return in_context(path.string(), [&] {
    ModelProto proto = parse_model(weights.model_bytes());
    require_operators(proto.graph);
    if (proto.opset < oldest_opset) {
      unsupported("opset {} is not supported; convert the model to opset {} or later", proto.opset,
                  oldest_opset);
    }
    if (proto.graph.outputs.empty()) fail("the graph has no outputs");
    for (const std::string& name : extra_outputs) proto.graph.outputs.emplace_back().name = name;

    std::vector<Port> inputs;
    std::vector<Port> outputs;
    for (const ValueInfoProto* input : runtime_inputs(proto.graph)) {
      inputs.push_back(port_of(*input, "input"));
    }
    for (const ValueInfoProto& output : proto.graph.outputs) {
      // People expose an inner value by adding just its name to the outputs.
      const bool untyped = !output.has_type || (output.is_tensor && output.elem_type == 0);
      outputs.push_back(untyped ? Port{std::string(output.name), DType::f32, output.dims}
                                : port_of(output, "output"));
    }
    auto loaded = std::make_shared<Loaded>(proto, weights);
    loaded->inputs = std::move(inputs);
    loaded->outputs = std::move(outputs);
    weights.release_pages();
    return Model(std::move(loaded));
  });
}

const std::vector<Port>& Model::inputs() const { return loaded_->inputs; }
const std::vector<Port>& Model::outputs() const { return loaded_->outputs; }
const std::map<std::string, std::string>& Model::metadata() const { return loaded_->metadata; }

std::vector<Array> Model::run(const std::vector<Array>& inputs) const {
  const std::vector<Port>& ports = loaded_->inputs;
  if (inputs.size() != ports.size()) {
    fail("the model takes {} inputs ({}), not {}", ports.size(), names_of(ports), inputs.size());
  }
  for (std::size_t i = 0; i < ports.size(); ++i) check_input(ports[i], inputs[i]);
  return loaded_->function(inputs);
}

std::map<std::string, Array> Model::run_named(const std::map<std::string, Array>& inputs) const {
  const std::vector<Port>& ports = loaded_->inputs;
  for (const auto& [name, array] : inputs) {
    if (std::ranges::count(ports, name, &Port::name) == 0) {
      fail("the model has no input '{}'; its inputs are: {}", name, names_of(ports));
    }
  }
  std::vector<Array> ordered;
  for (const Port& port : ports) {
    const auto found = inputs.find(port.name);
    if (found == inputs.end()) {
      fail("input '{}' is missing; the model's inputs are: {}", port.name, names_of(ports));
    }
    ordered.push_back(found->second);
  }

  std::vector<Array> results = run(ordered);
  std::map<std::string, Array> named;
  for (std::size_t i = 0; i < results.size(); ++i) {
    named.emplace(loaded_->outputs[i].name, std::move(results[i]));
  }
  return named;
}

}  // namespace shoal::onnx
