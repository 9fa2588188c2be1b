#include "backend/gpu/shader.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <sstream>

namespace shoal::gpu {

namespace {

constexpr std::size_t usual_text = 960;

}  // namespace

Parameters::Parameters() {
  fields_.reserve(usual_text);
  words_.reserve(usual_text / sizeof(std::uint32_t));
  add("first_group", 0);
}

Parameters& Parameters::add(std::string_view name, std::int64_t value) {
  fields_.append(name).append(": u32, ");
  words_.push_back(static_cast<std::uint32_t>(value));
  return *this;
}

Parameters& Parameters::add_float(std::string_view name, double value) {
  fields_.append(name).append(": f32, ");
  words_.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  return *this;
}

Parameters& Parameters::add_block(std::string_view name, std::string_view type,
                                  const std::vector<std::uint32_t>& words) {
  fields_.append("@align(16) ").append(name).append(": ").append(type).append(", ");
  words_.resize(round_up(std::ssize(words_), 4));
  words_.insert(words_.end(), words.begin(), words.end());
  return *this;
}

Parameters& Parameters::add_sweep(std::string_view name, const Sweep& sweep) {
  std::vector<std::uint32_t> words;
  for (const std::int64_t field :
       {sweep.count, sweep.taps, sweep.input_first, sweep.input_step, sweep.input_tap_step,
        sweep.kernel_first, sweep.kernel_step, sweep.output_first, sweep.output_step}) {
    words.push_back(static_cast<std::uint32_t>(field));
  }
  words.resize(12);
  return add_block(name, "Sweep", words);
}

Shader& Shader::set(std::string_view name, std::string_view value) {
  if (settings.empty()) settings.reserve(usual_text);
  settings.append(name) += '\0';
  settings.append(value) += '\0';
  return *this;
}

Shader& Shader::set(std::string_view name, std::int64_t value) {
  const fmt::format_int digits(value);
  return set(name, {digits.data(), digits.size()});
}

Variables Shader::variables() const {
  Variables result;
  std::istringstream text(settings);
  for (std::string name; std::getline(text, name, '\0');) std::getline(text, result[name], '\0');
  return result;
}

Binding activation(std::string name, DType stored, Access access) {
  Binding binding{std::move(name), stored, access};
  if (stored == DType::f16)
    binding.halves = binding.is_written() ? Halves::checked : Halves::native;
  return binding;
}

bool Shader::checks_overflow() const {
  return std::ranges::count(libraries, "narrowing") > 0 ||
         std::ranges::count(bindings, Halves::checked, &Binding::halves) > 0;
}

std::string Shader::key(const Parameters& parameters) const {
  std::string text = fmt::format("{} {}{}", kernel, parameters.fields(), settings);
  for (const Binding& binding : bindings) {
    text.append(name_of(binding.dtype)).append(binding.element) +=
        static_cast<char>('a' + static_cast<int>(binding.access));
    text += static_cast<char>('0' + static_cast<int>(binding.halves));
  }
  return text;
}

std::string Shader::source(const Parameters& parameters) const {
  std::string text =
      fmt::format("struct Parameters {{ {} }}\n@group(0) @binding(0) var<uniform> p: Parameters;\n",
                  parameters.fields());
  const Variables variables = this->variables();
  // naga wants this, and browsers, which have no f64, never see such a shader.
  if (const auto real = variables.find("Real");
      (real != variables.end() && real->second == "f64") ||
      std::ranges::count(bindings, DType::f64, &Binding::dtype) > 0 ||
      std::ranges::count(libraries, "math_f64") > 0) {
    text.insert(0, "enable wgpu_f64;\n");
  }
  // naga's analysis takes any condition on a variable for one that a subgroup disagrees on.
  const bool has_matrices = variables.contains("side");
  if (has_matrices) {
    text.insert(0, "enable wgpu_cooperative_matrix;\ndiagnostic(off, derivative_uniformity);\n");
  }
  if (has_matrices ||
      std::ranges::count(bindings, Halves::as_bits, &Binding::halves) < std::ssize(bindings)) {
    text.insert(0, "enable f16;\n");
  }
  std::string includes = "#include types\n";
  if (checks_overflow()) {
    text += fmt::format("@group(0) @binding({}) var<storage, read_write> overflow: atomic<u32>;\n",
                        bindings.size() + 1);
    includes += "#include narrowing\n";
  }
  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const Binding& binding = bindings[index];
    if (!binding.element.empty()) {
      text +=
          fmt::format("@group(0) @binding({}) var<storage, {}> {}: array<{}>;\n", index + 1,
                      binding.is_written() ? "read_write" : "read", binding.name, binding.element);
      continue;
    }
    Shader array;
    array.set("name", binding.name)
        .set("T", computed_type(binding.dtype))
        .set("binding", static_cast<std::int64_t>(index) + 1)
        .set("read", binding.access == Access::read)
        .set("quads", binding.access == Access::write_quads)
        .set("flag", binding.access == Access::flag)
        .set("byte", size_of(binding.dtype) == 1)
        .set("two_bytes", size_of(binding.dtype) == 2)
        .set("word", size_of(binding.dtype) == 4 || binding.dtype == DType::f64)
        .set("integers", is_integer(binding.dtype))
        .set("format", binding.dtype == DType::bf16 ? "bfloat" : "half")
        .set("narrow", binding.halves == Halves::checked ? "narrowed" : "vec4h");
    const bool as_bits = binding.halves == Halves::as_bits;
    text += expand(as_bits ? "#include array" : "#include half_array", array.variables());
    if (as_bits && is_16_bit_float(binding.dtype)) includes += "#include math_f16\n";
  }
  for (const std::string& library : libraries) includes += "#include " + library + '\n';
  return text + expand(includes + "#include " + kernel, variables, own_files);
}

std::string_view computed_type(DType dtype) {
  if (is_float(dtype)) return dtype == DType::f64 ? "f64" : "f32";
  if (is_64_bit_integer(dtype)) return "long";
  return is_signed_integer(dtype) ? "i32" : "u32";
}

DType same_size_type(DType dtype) {
  const std::size_t size = size_of(dtype);
  return size == 1 ? DType::u8 : size == 2 ? DType::u16 : size == 4 ? DType::u32 : DType::i64;
}

}  // namespace shoal::gpu
