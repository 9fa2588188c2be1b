#include "backend/gpu/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>

#include "base/convert.h"

namespace shoal::gpu {
namespace {

void use_library(Shader& shader, DType dtype) {
  const std::string name = is_16_bit_float(dtype)     ? "math_f16"
                           : dtype == DType::f64      ? "math_f64"
                           : dtype == DType::f32      ? "math_f32"
                           : is_64_bit_integer(dtype) ? "math_i64"
                                                      : "math_i32";
  if (std::ranges::find(shader.libraries, name) == shader.libraries.end()) {
    shader.libraries.push_back(name);
  }
}

/// Brings a value of the computed type back into the range of `dtype`.
std::string narrowed(const std::string& value, DType dtype) {
  switch (dtype) {
    case DType::boolean:
      return fmt::format("u32(({}) != 0u)", value);
    case DType::u8:
      return fmt::format("({}) & 0xffu", value);
    case DType::i8:
      return fmt::format("extractBits({}, 0u, 8u)", value);
    case DType::u16:
      return fmt::format("({}) & 0xffffu", value);
    case DType::i16:
      return fmt::format("extractBits({}, 0u, 16u)", value);
    case DType::f16:
      return fmt::format("from_half(to_half({}))", value);
    case DType::bf16:
      return fmt::format("from_bfloat(to_bfloat({}))", value);
    default:
      return value;
  }
}

/// A cast between f64 and an integer or bool.
std::string double_cast(DType from, DType to) {
  const DType integer = from == DType::f64 ? to : from;
  const bool is_signed = is_signed_integer(integer);
  if (size_of(integer) == 8) {
    const char* const type = is_signed ? "long" : "ulong";
    return from == integer ? fmt::format("{}_to_f64(a)", type) : fmt::format("f64_to_{}(a)", type);
  }
  if (from == integer) return "f64(a)";
  if (to == DType::boolean) return "u32(!is_zero_f64(a))";
  const std::int64_t values = std::int64_t{1} << (8 * size_of(to));
  const std::int64_t least = is_signed ? -values / 2 : 0;
  return fmt::format("{}(truncated_between(a, {}, {}))", computed_type(to), least,
                     least + values - 1);
}

/// An f32 form of the table, for f64. Vulkan has no `exp` for that, and lavapipe no sound `round`.
std::string for_doubles(std::string text) {
  const std::size_t open = text.find('(');
  if (text.starts_with("exp(") || text.starts_with("round(") || text.starts_with("with_sign_of("))
    return text.insert(open, "_f64");
  if (const std::size_t at = text.find("_f32("); at != std::string::npos)
    text.replace(at, 4, "_f64");
  return text;
}

std::string cast(DType from, DType to) {
  if ((from == DType::f64 || to == DType::f64) && is_float(from) != is_float(to))
    return double_cast(from, to);
  const std::string_view source = computed_type(from);
  const std::string_view target = computed_type(to);
  if (to == DType::boolean) {
    return is_float(from)
               ? "u32((bitcast<u32>(a) << 1u) != 0u)"
               : fmt::format("u32({}(a != {}()))", is_64_bit_integer(from) ? "any" : "", source);
  }
  if (is_float(from) && is_integer(to) && size_of(to) < 4) {
    const int values = 1 << (8 * size_of(to));
    return is_signed_integer(to)
               ? fmt::format("clamp(f32_to_i32(a), {}, {})", -values / 2, values / 2 - 1)
               : fmt::format("min(f32_to_u32(a), {}u)", values - 1);
  }
  if (is_float(from) && to == DType::u64) return "f32_to_ulong(a)";
  if (from == DType::u64 && is_float(to)) return narrowed("ulong_to_f32(a)", to);
  const bool built_in = size_of(from) < 8 && size_of(to) < 8 && (!is_float(from) || is_float(to));
  return narrowed(source == target ? "a"
                  : built_in       ? fmt::format("{}(a)", target)
                                   : fmt::format("{}_to_{}(a)", source, target),
                  to);
}

/// The other functions of integers give the same bits with a sign and without.
bool minds_sign(Op op) {
  constexpr std::array ops{Op::abs,       Op::sign,         Op::less,        Op::less_equal,
                           Op::maximum,   Op::minimum,      Op::right_shift, Op::fmod,
                           Op::remainder, Op::floor_divide, Op::power};
  return std::ranges::count(ops, op) > 0;
}

/// A statement that defines `sN`, the value of step N.
std::string statement(const Expression& expression, std::size_t index, std::size_t first_input,
                      Shader& shader) {
  const Expression::Step& step = expression.steps[index];
  const auto [first, second, third] = step.arguments;
  const std::string_view type = computed_type(step.dtype);
  switch (step.op) {
    case Op::product:
      return fmt::format("let s{} = product;\n", index);
    case Op::input:
      return fmt::format("let s{} = x{};\n", index, first - first_input);
    case Op::scalar:
      if (step.dtype == DType::f64) {
        use_library(shader, step.dtype);
        return fmt::format("let s{0} = from_words(p.scalars[{1}].x, p.scalars[{1}].y);\n", index,
                           first);
      }
      return is_64_bit_integer(step.dtype)
                 ? fmt::format("let s{} = p.scalars[{}].xy;\n", index, first)
                 : fmt::format("let s{} = bitcast<{}>(p.scalars[{}].x);\n", index, type, first);
    case Op::where:
      return fmt::format("let s{} = select(s{}, s{}, s{} != 0u);\n", index, third, second, first);
    default:
      break;
  }
  const DType from = expression.steps[first].dtype;
  use_library(shader, from);
  use_library(shader, step.dtype);
  std::string b = fmt::format("s{}", info_of(step.op).arity == 2 ? second : first);
  if (is_float(from) && first == second && (step.op == Op::subtract || step.op == Op::divide)) {
    b = fmt::format("opaque{}({})", from == DType::f64 ? "_f64" : "", b);
  }
  return fmt::format("var s{0}: {1}; {{ let a = s{2}; let b = {3}; s{0} = {4}; }}\n", index, type,
                     first, b,
                     step.op == Op::cast ? cast(from, step.dtype) : wgsl_of(step.op, from, shader));
}

/// A scalar's bytes as those of its computed type.
std::uint64_t computed_bits(std::uint64_t bytes, DType dtype) {
  if (dtype == DType::f64) return bytes;
  return visit_dtype(dtype, [&]<class T>(T value) -> std::uint64_t {
    std::memcpy(static_cast<void*>(&value), &bytes, sizeof(T));
    if (is_float(dtype)) return std::bit_cast<std::uint32_t>(convert<float>(value));
    return convert<std::int64_t>(value);
  });
}

/// Whether every row of the output reads the same run of a collapsed view, as it does of a bias.
bool is_by_column(const Layout& view, std::int64_t row_length) {
  return view.rank() == 2 && view.strides[0] == 0 && view.shape[1] == row_length;
}

/// A View, as shaders/expression.wgsl declares it.
void append_view(std::vector<std::uint32_t>& words, const Layout& layout, bool aligned,
                 std::int64_t row_length) {
  Layout view = layout.collapsed();
  const bool by_column = is_by_column(view, row_length);
  const bool quads = (aligned || by_column) && view.strides.back() == 1 &&
                     whole_quads(view.offset) &&
                     (view.rank() == 1 || by_column || whole_quads(view.shape.back())) &&
                     std::all_of(view.strides.begin(), view.strides.end() - 1, whole_quads);

  const auto append = [&](std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) words.push_back(static_cast<std::uint32_t>(value));
  };
  const bool shared = aligned && view.strides.back() == 0 && whole_quads(view.shape.back());
  append({view.offset, view.rank() - 1, quads ? 1 : shared ? 2 : 0, quads && by_column});
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    append({view.shape[axis], view.strides[axis], 0, 0});
  }
  words.resize(words.size() + std::size_t{4} * (max_rank - view.rank()));
}

}  // namespace

std::string wgsl_of(Op op, DType dtype, Shader& shader) {
  use_library(shader, dtype);
  const OpInfo& info = info_of(op);
  std::string text = is_64_bit_integer(dtype)
                         ? fmt::format("{}_{}({})", info.name,
                                       dtype == DType::u64 && minds_sign(op) ? "ulong" : "long",
                                       info.arity == 2 ? "a, b" : "a")
                         : std::string(info.wgsl);
  if (const std::size_t at = text.find("$T"); at != std::string::npos) {
    text.replace(at, 2, computed_type(dtype));
  }
  if (dtype == DType::f64) text = for_doubles(text);
  return info.result == OpResult::boolean ? fmt::format("u32({})", text) : narrowed(text, dtype);
}

namespace {

/// Of the product that the expression may start from.
DType sum_type(const Launch& launch) {
  const bool is_product = std::holds_alternative<work::Product>(launch.work);
  return is_product ? real_type(launch.inputs[0].layout.dtype) : DType::f32;
}

Shader write_expression(const Launch& launch, std::size_t first_input) {
  Shader shader;
  const Expression& expression = launch.expression;
  const bool copies = is_copy(launch);
  const auto stored = [&](DType dtype) { return copies ? same_size_type(dtype) : dtype; };

  std::string body;
  for (std::size_t index = 0; index < expression.steps.size(); ++index) {
    body += statement(expression, index, first_input, shader);
  }
  // A product's store rounds to f16 by itself.
  const Expression::Step& last = expression.steps.back();
  const bool store_rounds = std::holds_alternative<work::Product>(launch.work) &&
                            last.op == Op::cast && last.dtype == DType::f16 &&
                            expression.steps[last.arguments[0]].dtype == DType::f32;
  const auto result = store_rounds ? last.arguments[0] : std::ssize(expression.steps) - 1;
  shader.set("statements", body + fmt::format("return s{};", result));
  shader.set("Result", computed_type(stored(launch.output().dtype)));
  shader.set("Sum", computed_type(sum_type(launch)));
  shader.set("plain_views", false);
  shader.set("inputs", static_cast<std::int64_t>(launch.inputs.size() - first_input));
  for (std::size_t index = first_input; index < launch.inputs.size(); ++index) {
    const DType dtype = stored(launch.inputs[index].layout.dtype);
    const Expression::Step as_f32{Op::input, DType::f32, {static_cast<int>(index)}};
    std::string name = fmt::format("input{}", index - first_input);
    shader.set(fmt::format("is_bias{}", index - first_input), false);
    shader.set(fmt::format("Input{}", index - first_input), computed_type(dtype));
    shader.bindings.push_back(std::ranges::count(expression.steps, as_f32) > 0
                                  ? activation(std::move(name), dtype)
                                  : Binding{std::move(name), dtype});
  }
  return shader;
}

}  // namespace

void add_expression(Shader& shader, const Launch& launch, std::size_t first_input) {
  // A model that is traced on each run comes with the same few again and again. The key has all
  // that they are written from, and the planning lock guards them.
  static auto* const written = new std::unordered_map<std::string, Shader>;
  std::string key{static_cast<char>(launch.work.index()), static_cast<char>(first_input),
                  static_cast<char>(launch.output().dtype),
                  static_cast<char>(launch.inputs.size())};
  for (const Operand& input : launch.inputs) key += static_cast<char>(input.layout.dtype);
  for (const auto& [op, dtype, arguments] : launch.expression.steps) {
    key += {static_cast<char>(op), static_cast<char>(dtype)};
    key.append(reinterpret_cast<const char*>(arguments.data()), sizeof arguments);
  }
  auto known = written->find(key);
  if (known == written->end())
    known = written->emplace(key, write_expression(launch, first_input)).first;

  const Shader& part = known->second;
  shader.settings += part.settings;
  shader.bindings.insert(shader.bindings.end(), part.bindings.begin(), part.bindings.end());
  shader.libraries.insert(shader.libraries.end(), part.libraries.begin(), part.libraries.end());
}

bool is_copy(const Launch& launch) {
  const std::vector<Expression::Step>& steps = launch.expression.steps;
  return steps.size() == 1 && steps[0].op == Op::input && steps[0].dtype == launch.output().dtype;
}

Binding output_binding(const Launch& launch, Access access) {
  const DType dtype = launch.output().dtype;
  if (is_copy(launch)) return {"output", same_size_type(dtype), access};
  if (launch.expression.steps.back().dtype == DType::f32)
    return activation("output", dtype, access);
  const bool rounds = dtype == DType::f16 && std::holds_alternative<work::Product>(launch.work);
  return {"output", dtype, access, {}, rounds ? Halves::native : Halves::as_bits};
}

void add_expression(Parameters& parameters, const Launch& launch, std::size_t first_input,
                    bool aligned, std::int64_t row_length) {
  const Expression& expression = launch.expression;
  parameters.add("count", launch.output().size());
  if (!expression.scalars.empty()) {
    std::vector<std::uint32_t> words(4 * expression.scalars.size());
    for (const Expression::Step& step : expression.steps) {
      if (step.op != Op::scalar) continue;
      const std::size_t index = step.arguments[0];
      const std::uint64_t bits = computed_bits(expression.scalars[index], step.dtype);
      std::memcpy(&words[4 * index], &bits, sizeof bits);
    }
    parameters.add_block("scalars", fmt::format("array<vec4u, {}>", expression.scalars.size()),
                         words);
  }
  if (launch.inputs.size() > first_input) {
    std::vector<std::uint32_t> words;
    for (std::size_t index = first_input; index < launch.inputs.size(); ++index) {
      append_view(words, launch.inputs[index].layout, aligned, row_length);
    }
    parameters.add_block("views",
                         fmt::format("array<View, {}>", launch.inputs.size() - first_input), words);
  }
}

bool has_plain_views(const Launch& launch, std::size_t first_input, std::int64_t row_length) {
  return std::ranges::all_of(std::span(launch.inputs).subspan(first_input),
                             [&](const Operand& input) {
                               const Layout view = input.layout.collapsed();
                               return view.strides.back() == 1 && whole_quads(view.offset) &&
                                      (view.rank() == 1 || is_by_column(view, row_length));
                             });
}

Dispatch plan_map(Gpu& gpu, const Launch& launch, std::size_t first_input, std::int64_t parts) {
  Shader shader{"map"};
  shader.set("sums_parts", parts > 0);
  if (parts > 0) shader.bindings.push_back({"partial", sum_type(launch)});
  add_expression(shader, launch, first_input);
  shader.bindings.push_back(output_binding(launch, Access::write_quads));
  shader.set("rounds", shader.checks_overflow());

  Parameters parameters;
  // One division then places every input that depends on the column alone.
  const Dims& shape = launch.output().shape;
  const std::int64_t row_length = !shape.empty() && whole_quads(shape.back()) ? shape.back() : 0;
  parameters.add("parts", parts).add("row_length", std::max<std::int64_t>(row_length, 1));
  add_expression(parameters, launch, first_input, true, row_length);
  const std::int64_t count = launch.output().size();
  return gpu.plan(shader, parameters, ceil_div(count, 4 * group_threads),
                  moving_cost(count * (parts + 1)));
}

}  // namespace shoal::gpu
