#include <fmt/format.h>
#include <shoal/onnx.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <ranges>
#include <unordered_set>

#include "base/context.h"
#include "base/error.h"
#include "graph/compiled.h"
#include "graph/evaluate.h"
#include "graph/precision.h"
#include "graph/read_ahead.h"
#include "graph/replay.h"
#include "graph/trace.h"
#include "onnx/edited_model.h"
#include "onnx/import/functions.h"
#include "onnx/import/importer.h"
#include "onnx/ports.h"
#include "onnx/segmented_program.h"
#include "onnx/shape_memo.h"

namespace shoal::onnx {
namespace {

std::string names_of(const std::vector<Port>& ports) {
  std::vector<std::string_view> names(ports.size());
  std::ranges::copy(ports | std::views::transform(&Port::name), names.begin());
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

bool has_fixed_shape(const Port& port) {
  return !port.is_sequence && port.dims &&
         std::ranges::all_of(*port.dims, [](const Dim& dim) { return dim.length.has_value(); });
}

}  // namespace

struct Model::Loaded {
  struct Segmented {
    std::once_flag made;
    std::optional<SegmentedProgram> program;
  };

  Loaded(WeightReader& weights, const std::vector<std::string>& extra_outputs, Precision precision,
         const EditedModel::Edit& edit = {})
      : precision(precision) {
    ModelProto proto = parse_model(weights.model_bytes());
    inline_functions(proto);
    if (edit) edit(proto.graph);
    require_operators(proto.graph, proto.opset);
    if (proto.graph.outputs.empty()) fail("the graph has no outputs");
    for (const std::string& name : extra_outputs) proto.graph.outputs.emplace_back().name = name;

    for (const ValueInfoProto* input : runtime_inputs(proto.graph)) {
      inputs.push_back(input_port(*input));
      input_types.push_back(&element_type(input->elem_type));
    }
    for (const ValueInfoProto& output : proto.graph.outputs) outputs.push_back(output_port(output));
    metadata = std::move(proto.metadata);
    const DeferredWeights::Collector collector(deferred_weights);
    program = Importer(proto.opset, weights).import(proto.graph);
    function.emplace([this](const std::vector<Array>& arrays) { return trace(arrays); },
                     !std::ranges::all_of(inputs, has_fixed_shape));
  }

  /// Passes flattened values through `body`.
  template <class Body>
  [[nodiscard]] std::vector<Array> through(const std::vector<Array>& arrays,
                                           const Body& body) const {
    Values given;
    for (const PortValue& value : unflatten(inputs, arrays)) {
      given.push_back(to_value(value, *input_types[given.size()]));
    }
    std::vector<PortValue> results;
    for (const Value& value : body(given)) {
      results.push_back(to_port_value(outputs[results.size()], value));
    }
    return flatten(outputs, results);
  }

  /// The first trace shows which steps read a value. It also compiles the pipelines, which is
  /// quickest in few, large batches.
  [[nodiscard]] std::vector<Array> trace(const std::vector<Array>& arrays) const {
    ShapeMemo memo;
    std::vector<bool> reads;
    std::vector<Array> results =
        through(arrays, [&](const Values& given) { return program->trace(given, memo, &reads); });
    if (std::ranges::count(reads, true) > 0) {
      std::call_once(first_read, [&] { reading_steps = std::move(reads); });
      reads_values = true;
    }
    return results;
  }

  [[nodiscard]] const SegmentedProgram& segments() const {
    const bool on_gpu = !Backend::of(current_device()).is_host();
    Segmented& segmented = on_gpu ? for_gpu : for_cpu;
    std::call_once(segmented.made, [&] {
      std::vector<bool> is_fixed;
      for (const Port& port : inputs) is_fixed.push_back(has_fixed_shape(port));
      segmented.program.emplace(*program, reading_steps, is_fixed, on_gpu);
    });
    return *segmented.program;
  }

  [[nodiscard]] std::vector<Array> run_flattened(std::vector<Array> arrays) const {
    if (!may_replay(arrays)) return (*function)(std::move(arrays));
    if (!reads_values) {
      const RandomPlace start = random_place();
      std::vector<Array> results = (*function)(arrays);
      // What passes between segments stays f32, and the first run must round as later ones do.
      if (!reads_values || !Narrowing::current().activations) return results;
      rewind_to(start);
    }
    const AtWork at_work;
    eval(arrays);
    // A constant would have a plan for each of its values.
    for (Array& array : arrays) array = detail::Node::leaf(tensor_of(array));
    arrays = through(arrays, [&](const Values& given) { return segments().run(given); });
    for (Array& array : arrays) array = row_major(array);
    eval(arrays);
    for (Array& array : arrays) array = detail::Node::leaf(tensor_of(array));
    return arrays;
  }

  /// `given` in the order of the inputs.
  template <class Given>
  [[nodiscard]] std::vector<PortValue> ordered(const std::map<std::string, Given>& given) const {
    std::unordered_set<std::string_view> known;
    for (const Port& port : inputs) known.insert(port.name);
    for (const auto& [name, value] : given) {
      if (!known.contains(name)) {
        fail("the model has no input '{}'; its inputs are: {}", name, names_of(inputs));
      }
    }
    std::vector<PortValue> values;
    for (const Port& port : inputs) {
      const auto found = given.find(port.name);
      if (found == given.end() && !port.is_optional) {
        fail("input '{}' is missing; the model's inputs are: {}", port.name, names_of(inputs));
      }
      values.push_back(found != given.end() ? PortValue(found->second) : PortValue());
    }
    return values;
  }

  [[nodiscard]] std::vector<PortValue> run(const std::vector<PortValue>& values) const {
    if (values.size() != inputs.size()) {
      fail("the model takes {} inputs ({}), not {}", inputs.size(), names_of(inputs),
           values.size());
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) check_input(inputs[i], values[i]);
    const std::vector<Array> arrays = flatten(inputs, values);
    return unflatten(outputs, precision.run([&] { return run_flattened(arrays); }));
  }

  [[nodiscard]] std::vector<Array> run_to_arrays(const std::vector<PortValue>& values) const {
    std::vector<Array> arrays;
    for (const PortValue& value : run(values)) {
      if (!std::holds_alternative<Array>(value)) {
        fail("output '{}' is not an array, so the model needs run_values",
             outputs[arrays.size()].name);
      }
      arrays.push_back(std::get<Array>(value));
    }
    return arrays;
  }

  template <class Result>
  [[nodiscard]] std::map<std::string, Result> named(std::vector<Result> results) const {
    std::map<std::string, Result> by_name;
    for (std::size_t i = 0; i < results.size(); ++i) {
      by_name.emplace(outputs[i].name, std::move(results[i]));
    }
    return by_name;
  }

  std::vector<Port> inputs;
  std::vector<const ElementType*> input_types;
  std::vector<Port> outputs;
  std::map<std::string, std::string> metadata;
  std::optional<Program> program;
  DeferredWeights deferred_weights;
  ModelPrecision precision;
  std::optional<CompiledFunction> function;
  /// Once the model has read a value that it computed, segments take the place of `function`.
  mutable std::atomic<bool> reads_values = false;
  mutable std::once_flag first_read;
  mutable std::vector<bool> reading_steps;
  mutable Segmented for_cpu;
  mutable Segmented for_gpu;
};

Model EditedModel::load(const std::filesystem::path& path,
                        const std::vector<std::string>& extra_outputs, Precision precision,
                        const Edit& edit) {
  WeightReader weights(path);
  return in_context(path.string(), [&] {
    return Model(std::make_shared<Model::Loaded>(weights, extra_outputs, precision, edit));
  });
}

std::vector<Memory> EditedModel::read_ahead(const Model& model) {
  return model.loaded_->deferred_weights.read_ahead(model.loaded_->precision.asked());
}

Model Model::load(const std::filesystem::path& path, const std::vector<std::string>& extra_outputs,
                  Precision precision) {
  return EditedModel::load(path, extra_outputs, precision, {});
}

Model Model::from_bytes(std::span<const std::byte> bytes,
                        const std::vector<std::string>& extra_outputs, Precision precision) {
  WeightReader weights(bytes);
  return Model(std::make_shared<Loaded>(weights, extra_outputs, precision));
}

const std::vector<Port>& Model::inputs() const { return loaded_->inputs; }
const std::vector<Port>& Model::outputs() const { return loaded_->outputs; }
const std::map<std::string, std::string>& Model::metadata() const { return loaded_->metadata; }

std::vector<Array> Model::run(const std::vector<Array>& inputs) const {
  return loaded_->run_to_arrays({inputs.begin(), inputs.end()});
}

std::map<std::string, Array> Model::run_named(const std::map<std::string, Array>& inputs) const {
  return loaded_->named(loaded_->run_to_arrays(loaded_->ordered(inputs)));
}

std::map<std::string, PortValue> Model::run_values(
    const std::map<std::string, PortValue>& inputs) const {
  return loaded_->named(loaded_->run(loaded_->ordered(inputs)));
}

}  // namespace shoal::onnx
