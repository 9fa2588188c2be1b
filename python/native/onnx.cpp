#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <shoal/onnx.h>

#include <protozero/pbf_reader.hpp>

#include "casters.h"
#include "onnx/proto/outline.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace onnx;

/// What a file says of itself. The engine has no use for it, and so does not keep it.
struct Labels {
  std::string producer_name;
  std::string domain;
  std::optional<std::int64_t> version;
  std::string description;
  std::string graph_name;
  std::string graph_description;
};

/// The field numbers are those of ModelProto and GraphProto.
Labels labels_of(std::span<const std::byte> file) {
  using protozero::tag_and_type;
  constexpr auto text = protozero::pbf_wire_type::length_delimited;
  Labels labels;
  protozero::pbf_reader model(reinterpret_cast<const char*>(file.data()), file.size());
  protozero::pbf_reader graph;
  while (model.next()) {
    switch (model.tag_and_type()) {
      case tag_and_type(2, text):
        labels.producer_name = model.get_string();
        break;
      case tag_and_type(4, text):
        labels.domain = model.get_string();
        break;
      case tag_and_type(5, protozero::pbf_wire_type::varint):
        labels.version = model.get_int64();
        break;
      case tag_and_type(6, text):
        labels.description = model.get_string();
        break;
      case tag_and_type(7, text):
        graph = model.get_message();
        break;
      default:
        model.skip();
    }
  }
  for (auto fields = graph; fields.next(2, text);) labels.graph_name = fields.get_string();
  for (auto fields = graph; fields.next(10, text);) labels.graph_description = fields.get_string();
  return labels;
}

struct Session {
  Model model;
  Labels labels;
};

/// Each axis has a length, a name or neither.
auto dims_of(const Port& port) {
  std::vector<std::variant<std::monostate, std::int64_t, std::string>> dims;
  for (const Dim& dim : port.dims.value_or(std::vector<Dim>())) {
    auto& entry = dims.emplace_back();
    if (!dim.name.empty()) entry = dim.name;
    if (dim.length) entry = *dim.length;
  }
  return dims;
}

/// Nothing, one array or a list of them.
PortValue to_port_value(nb::handle value) {
  if (value.is_none()) return {};
  if (!nb::isinstance<nb::list>(value)) return to_array(value);
  return nb::cast<Sequence>(value);
}

nb::dict run(const Session& session, const nb::dict& feeds) {
  std::map<std::string, PortValue> values;
  for (const auto [name, value] : feeds) {
    values.emplace(nb::cast<std::string>(name), to_port_value(value));
  }
  {
    const Working work;
    values = session.model.run_values(values);
  }
  return nb::cast<nb::dict>(nb::cast(std::move(values)));
}

}  // namespace

void bind_onnx(nb::module_& module) {
  nb::class_<Port>(module, "OnnxPort")
      .def_ro("name", &Port::name)
      .def_ro("dtype", &Port::dtype)
      .def_ro("element_type", &Port::element_type)
      .def_ro("is_sequence", &Port::is_sequence)
      .def_ro("is_optional", &Port::is_optional)
      .def_prop_ro("dims", dims_of);
  nb::class_<Labels>(module, "OnnxLabels")
      .def_ro("producer_name", &Labels::producer_name)
      .def_ro("domain", &Labels::domain)
      .def_ro("version", &Labels::version)
      .def_ro("description", &Labels::description)
      .def_ro("graph_name", &Labels::graph_name)
      .def_ro("graph_description", &Labels::graph_description);
  nb::class_<Session>(module, "OnnxModel")
      .def_static(
          "load",
          [](const std::filesystem::path& path, Precision precision) {
            const std::string outline = read_outline(ByteSource(path));
            return Session{Model::load(path, {}, precision),
                           labels_of(std::as_bytes(std::span(outline)))};
          },
          working)
      .def_static(
          "from_bytes",
          [](const Bytes& file, Precision precision) {
            return Session{Model::from_bytes(span_of(file), {}, precision),
                           labels_of(span_of(file))};
          },
          working)
      .def_ro("labels", &Session::labels)
      .def_prop_ro("inputs", [](const Session& session) { return session.model.inputs(); })
      .def_prop_ro("outputs", [](const Session& session) { return session.model.outputs(); })
      .def_prop_ro("metadata", [](const Session& session) { return session.model.metadata(); })
      .def("run", run);
}

}  // namespace shoal::python
