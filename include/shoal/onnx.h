#pragma once

#include <shoal/array.h>
#include <shoal/precision.h>

#include <shoal/hub.h>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal::onnx {

/// One declared axis: a fixed length, or a free one that may have a name such as "batch".
struct Dim {
  std::optional<std::int64_t> length;
  std::string name;
};

/// An input or output as the model declares it. For a sequence, it describes the arrays in it.
struct Port {
  std::string name;
  DType dtype = DType::f32;              ///< may be wider than `element_type`; f32 if that is empty
  std::optional<std::vector<Dim>> dims;  ///< absent when even the rank is free
  /// ONNX's name for it, such as "float" or "int16". Empty for an output that declares no type.
  std::string element_type;
  bool is_sequence = false;
  bool is_optional = false;
};

using Sequence = std::vector<Array>;
/// What a port carries: nothing, if it is an empty optional, or an array or a sequence.
using PortValue = std::variant<std::monostate, Array, Sequence>;

/// An ONNX model. Copies share their weights, and threads may share a model.
class Model {
 public:
  /// Throws `Error` for a damaged file, and `Unsupported` with every operator that Shoal lacks.
  /// Past 16 MiB, weights are read when needed, and a run throws if their file has changed by then.
  /// `extra_outputs` names values inside the graph, which follow the declared outputs.
  static Model load(const std::filesystem::path& path,
                    const std::vector<std::string>& extra_outputs = {},
                    Precision precision = Precision::f32);
  /// The same for a file's contents, which are copied. The model cannot have external data.
  static Model from_bytes(std::span<const std::byte> bytes,
                          const std::vector<std::string>& extra_outputs = {},
                          Precision precision = Precision::f32);

  /// The inputs that `run` needs. One that has an initialiser is a weight, and is not listed.
  [[nodiscard]] const std::vector<Port>& inputs() const;
  [[nodiscard]] const std::vector<Port>& outputs() const;
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const;

  /// Starts the model on the current device. Arrays are in the order of `inputs` and `outputs`.
  [[nodiscard]] std::vector<Array> run(const std::vector<Array>& inputs) const;
  [[nodiscard]] std::map<std::string, Array> run_named(
      const std::map<std::string, Array>& inputs) const;
  /// For a model with sequences or optionals. An optional input may be left out.
  [[nodiscard]] std::map<std::string, PortValue> run_values(
      const std::map<std::string, PortValue>& inputs) const;

 private:
  friend struct EditedModel;
  struct Loaded;
  explicit Model(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}
  std::shared_ptr<const Loaded> loaded_;
};

/// The path for `Model::load`, downloaded unless it is local or cached. A network with operators
/// that Shoal lacks is refused before its weights are fetched.
std::filesystem::path download(const std::string& model, const hub::Progress& progress = {});

}  // namespace shoal::onnx
#pragma GCC visibility pop
