#include "commands/infer_inputs.h"

#include <fmt/format.h>
#include <shoal/random.h>

#include <algorithm>
#include <charconv>
#include <random>
#include <set>

#include "base/dtype.h"
#include "base/shape.h"
#include "formats/npy/npy.h"

namespace shoal::cli {
namespace {

template <class... Args>
[[noreturn]] void misused(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

/// "NAME=2,3". The name may have an equals sign of its own.
std::pair<std::string, Shape> parse_lengths(const std::string& word, std::string_view form) {
  const std::size_t equals = word.rfind('=');
  if (equals == std::string::npos) misused("\"{}\" does not fit {}", word, form);
  Shape lengths;
  const char* end = word.data() + word.size();
  for (const char* next = word.data() + equals + 1; next != end;) {
    const auto [stop, error] = std::from_chars(next, end, lengths.emplace_back());
    if (error != std::errc() || lengths.back() < 0 || (stop != end && *stop != ',')) {
      misused("\"{}\" does not fit {}", word, form);
    }
    next = stop == end ? end : stop + 1;
  }
  return {word.substr(0, equals), lengths};
}

/// Whether the word after -i is FILE.npz, and not NAME=FILE.npy.
bool is_archive(const std::string& word) {
  return extension_of(word) == ".npz" &&
         (word.find('=') == std::string::npos || std::filesystem::exists(word));
}

NamedArrays read_input(const std::string& word) {
  if (is_archive(word)) return load_npz(word);
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) misused("-i takes NAME=FILE.npy or FILE.npz, not \"{}\"", word);
  return {{word.substr(0, equals), load_npy(word.substr(equals + 1))}};
}

/// The generator's bits are used directly, because the standard's distributions differ between
/// libraries.
Array random_array(const Shape& shape, DType dtype, std::mt19937& generator) {
  return visit_dtype(dtype, [&]<class T>(T) {
    const std::int64_t count = element_count(shape);
    const std::shared_ptr<T[]> values(new T[count]);
    std::generate_n(values.get(), count, [&] {
      if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(generator() >> 31);
      } else {
        return static_cast<T>(static_cast<float>(generator() >> 8) * 0x1p-23F - 1);
      }
    });
    return Array::wrap({values, values.get()}, shape, dtype);
  });
}

/// Takes the lengths of the port's named axes from `shape`, unless they are already known.
void learn_dims(const onnx::Port& port, const Shape& shape,
                std::map<std::string, std::int64_t>& dims) {
  if (!port.dims || port.dims->size() != shape.size()) return;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (const std::string& name = (*port.dims)[axis].name; !name.empty()) {
      dims.emplace(name, shape[axis]);
    }
  }
}

Shape shape_from_dims(const onnx::Port& port, const std::map<std::string, std::int64_t>& dims) {
  const auto unnamed = [](const onnx::Dim& dim) { return !dim.length && dim.name.empty(); };
  if (!port.dims || std::ranges::any_of(*port.dims, unnamed)) {
    misused("input '{0}' has a free shape: add --shape {0}=N,N,...", port.name);
  }
  Shape shape;
  std::set<std::string> unknown;
  for (const onnx::Dim& dim : *port.dims) {
    if (dim.length || dims.contains(dim.name)) {
      shape.push_back(dim.length ? *dim.length : dims.at(dim.name));
    } else {
      unknown.insert("--dim " + dim.name + "=N");
    }
  }
  if (!unknown.empty()) {
    misused("input '{0}' has free axes: add {1}, or --shape {0}=N,N,...", port.name,
            fmt::join(unknown, " "));
  }
  return shape;
}

}  // namespace

void InferInputs::declare(Arguments& arguments) {
  arguments.add("-i,--input", files_, "An input; or FILE.npz, with several by name")
      .shown_as("NAME=FILE.npy");
  arguments.add("--random", random_,
                "Make up the inputs that -i does not give: floats in [-1, 1), integers 0 or 1");
  arguments.add("--dim", dim_options_, "The length of a named axis, for --random")
      .shown_as("NAME=N");
  arguments.add("--shape", shape_options_, "The shape of an input, for --random")
      .shown_as("INPUT=N,N,...");
  arguments.add("--seed", seed_, "The seed for --random and the model's random operators")
      .shown_as("N");
}

void InferInputs::list_files(FileGuard& files) const {
  for (const std::string& word : files_) {
    files.input(is_archive(word) ? word : word.substr(word.find('=') + 1));
  }
}

NamedArrays InferInputs::read_files() {
  random::seed(seed_);
  if (!random_ && !(dim_options_.empty() && shape_options_.empty())) {
    misused("--dim and --shape need --random");
  }
  for (const std::string& word : dim_options_) {
    const auto [name, lengths] = parse_lengths(word, "--dim NAME=N");
    if (lengths.size() != 1) misused("\"{}\" does not fit --dim NAME=N", word);
    dims_[name] = lengths[0];
  }
  for (const std::string& word : shape_options_) {
    const auto [name, lengths] = parse_lengths(word, "--shape INPUT=N,N,...");
    shapes_[name] = lengths;
  }

  NamedArrays arrays;
  for (const std::string& word : files_) {
    for (const auto& [name, array] : read_input(word)) {
      if (shapes_.contains(name) || !arrays.emplace(name, array).second) {
        misused("input '{}' is given twice", name);
      }
    }
  }
  return arrays;
}

void InferInputs::add_random(const std::vector<onnx::Port>& ports, NamedArrays& arrays) const {
  const auto needed = std::ranges::find(ports, false, &onnx::Port::is_optional);
  if (!random_ && files_.empty() && needed != ports.end()) {
    throw Error(
        fmt::format("input '{0}' is missing: give -i {0}=FILE.npy, or --random", needed->name));
  }
  if (!random_) return;
  std::vector<std::string> input_names;
  std::set<std::string> axis_names;
  std::map<std::string, std::int64_t> dims = dims_;
  for (const onnx::Port& port : ports) {
    input_names.push_back(port.name);
    for (const onnx::Dim& dim : port.dims.value_or(std::vector<onnx::Dim>())) {
      if (!dim.name.empty()) axis_names.insert(dim.name);
    }
    if (arrays.contains(port.name)) learn_dims(port, arrays.at(port.name).shape(), dims);
    if (shapes_.contains(port.name)) learn_dims(port, shapes_.at(port.name), dims);
  }
  for (const auto& [name, length] : dims_) {
    if (axis_names.contains(name)) continue;
    throw Error(fmt::format("the model has no axis '{}'; it names [{}]", name,
                            fmt::join(axis_names, ", ")));
  }
  for (const auto& [name, shape] : shapes_) {
    if (std::ranges::count(input_names, name) > 0) continue;
    throw Error(fmt::format("the model has no input '{}'; its inputs are: {}", name,
                            fmt::join(input_names, ", ")));
  }

  std::mt19937 generator(seed_);
  for (const onnx::Port& port : ports) {
    if (!entry_names({port}, arrays).empty()) continue;
    const Shape shape =
        shapes_.contains(port.name) ? shapes_.at(port.name) : shape_from_dims(port, dims);
    arrays.emplace(port.is_sequence ? item_name(port.name, 0) : port.name,
                   random_array(shape, port.dtype, generator));
  }
}

}  // namespace shoal::cli
