// Making, reading and comparing twins.

#include "twin.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <utility>

#include "graph/compiled.h"

namespace shoal::test {
namespace {

struct CaseState {
  std::mt19937_64 random;
  std::int64_t fallbacks = counters().cpu_fallbacks;
  bool used_f64 = false;
};

CaseState& state() {
  thread_local CaseState current;
  return current;
}

std::pair<double, double> range_of(DType dtype) {
  if (is_floating(dtype)) return {-inf, inf};
  if (dtype == DType::boolean) return {0, 1};
  const double count = std::ldexp(1, 8 * static_cast<int>(size_of(dtype)));
  const bool is_signed = dtype != DType::u8 && dtype != DType::u16 && dtype != DType::u32;
  return is_signed ? std::pair(-count / 2, count / 2 - 1) : std::pair(0.0, count - 1);
}

/// Devices may flush anything smaller to zero.
double smallest_normal(DType dtype) {
  return dtype == DType::f16 ? 0x1p-14 : dtype == DType::f64 ? 0x1p-1022 : 0x1p-126;
}

/// The power of two that is the last place of `value` as an f16.
int half_place(double value) { return std::max(std::ilogb(value), -14) - 10; }

double nearest_half(double value) {
  if (!std::isfinite(value)) return value;
  const int place = half_place(value);
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -place)), place);
  return std::abs(rounded) > 65504 ? std::copysign(inf, value) : rounded;
}

double nearest_bfloat(double value) {
  if (!std::isfinite(value)) return value;
  const int place = std::max(std::ilogb(value), -126) - 7;
  return static_cast<float>(std::ldexp(std::nearbyint(std::ldexp(value, -place)), place));
}

std::uint16_t half_bits(double value) {
  int bits = std::isnan(value) ? 0x7e00 : 0x7c00;
  if (std::isfinite(value)) {
    const int place = half_place(value);
    bits = (place + 24) * 1024 + static_cast<int>(std::ldexp(std::abs(value), -place));
  }
  return static_cast<std::uint16_t>(bits + (std::signbit(value) ? 0x8000 : 0));
}

double half_value(int bits) {
  const int exponent = bits / 1024 % 32;
  const int fraction = bits % 1024;
  double magnitude = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction == 0 ? inf : std::nan("");
  return bits >= 0x8000 ? -magnitude : magnitude;
}

void encode(double value, DType dtype, std::byte* target) {
  const auto store = [&](auto element) { std::memcpy(target, &element, size_of(dtype)); };
  if (dtype == DType::f16) return store(half_bits(value));
  if (dtype == DType::bf16)
    return store(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16U);
  if (dtype == DType::f32) return store(static_cast<float>(value));
  if (dtype == DType::f64) return store(value);
  store(static_cast<std::int64_t>(value));  // the low bytes come first
}

double decode(const std::byte* source, DType dtype) {
  const auto load = [&](auto element) {
    std::memcpy(&element, source, size_of(dtype));
    return static_cast<double>(element);
  };
  if (dtype == DType::f16) return half_value(static_cast<int>(load(std::uint16_t{})));
  if (dtype == DType::bf16)
    return std::bit_cast<float>(static_cast<std::uint32_t>(load(std::uint16_t{})) << 16U);
  if (dtype == DType::f32) return load(float{});
  if (dtype == DType::f64) return load(double{});
  if (dtype == DType::i8) return load(std::int8_t{});
  if (dtype == DType::i16) return load(std::int16_t{});
  return dtype == DType::i32 ? load(std::int32_t{}) : load(std::int64_t{});
}

}  // namespace

bool is_floating(DType dtype) {
  return dtype == DType::f16 || dtype == DType::bf16 || dtype == DType::f32 || dtype == DType::f64;
}

DType floating(DType dtype) {
  if (is_floating(dtype)) return dtype;
  state().used_f64 |= size_of(dtype) > 2;
  return size_of(dtype) > 2 ? DType::f64 : DType::f32;
}

double epsilon(DType dtype) {
  return !is_floating(dtype) ? 0 : dtype == DType::f64 ? 0x1p-52 : 0x1p-23;
}

double converted(double value, DType dtype) {
  if (dtype == DType::f64) return value;
  if (dtype == DType::f32) return static_cast<float>(value);
  if (dtype == DType::f16) return nearest_half(value);
  if (dtype == DType::bf16) return nearest_bfloat(static_cast<float>(value));
  if (dtype == DType::boolean) return value != 0 ? 1 : 0;
  const auto [low, high] = range_of(dtype);
  // No integer is a negative zero.
  return std::isnan(value) || std::abs(value) < 1 ? 0 : std::clamp(std::trunc(value), low, high);
}

void Twin::push(double value, double error) {
  state().used_f64 |= dtype == DType::f64;
  if (is_floating(dtype)) {
    const double stored = converted(value, dtype);
    const double spacing = dtype == DType::f16    ? 0x1p-10
                           : dtype == DType::bf16 ? 0x1p-7
                                                  : epsilon(dtype);
    if (error != 0 || stored != value) error += spacing * std::abs(value) + smallest_normal(dtype);
    value = stored;
  } else if (!std::isfinite(value)) {
    value = 0;  // it was divided by zero
  } else if (dtype == DType::boolean) {
    value = converted(value, dtype);
  } else if (const auto [low, high] = range_of(dtype); value < low || value > high) {
    value -= std::floor((value - low) / (high - low + 1)) * (high - low + 1);
  }
  values.push_back(value);
  errors.push_back(is_floating(dtype) && std::isfinite(value) ? error : 0);
}

std::int64_t count_of(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) count *= length;
  return count;
}

std::string text_of(const Shape& shape) {
  std::string text;
  for (const std::int64_t length : shape) text += fmt::format(", {}", length);
  return "[" + text.erase(0, 2) + "]";
}

void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit) {
  Shape index(shape.size(), 0);
  for (std::int64_t left = count_of(shape); left > 0; --left) {
    visit(index);
    for (auto axis = std::ssize(shape) - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) {
      index[axis] = 0;
    }
  }
}

std::int64_t offset_of(const Shape& index, const Shape& shape) {
  std::int64_t offset = 0;
  auto position = index.end() - std::ssize(shape);
  for (const std::int64_t length : shape) {
    offset = offset * length + (length == 1 ? 0 : *position);
    ++position;
  }
  return offset;
}

Shape broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Shape shape = a;
  for (std::ptrdiff_t back = 1; back <= std::ssize(b); ++back) {
    if (shape.end()[-back] == 1) shape.end()[-back] = b.end()[-back];
  }
  return shape;
}

Twin twin_of(std::vector<double> values, const Shape& shape, DType dtype) {
  state().used_f64 |= dtype == DType::f64;
  std::vector<std::byte> bytes(values.size() * size_of(dtype));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = converted(values[i], dtype);
    encode(values[i], dtype, &bytes[i * size_of(dtype)]);
  }
  std::vector<double> errors(values.size());
  return {Array::from_bytes(bytes, shape, dtype), shape, dtype, std::move(values),
          std::move(errors)};
}

Twin twin_of(const std::vector<double>& values, DType dtype) {
  return twin_of(values, {std::ssize(values)}, dtype);
}

Twin sample(const Shape& shape, DType dtype, double low, double high) {
  const bool whole = !is_floating(dtype);
  const auto [least, most] = range_of(dtype);
  std::uniform_real_distribution<double> uniform(std::max(low, least), std::min(high, most));
  std::vector<double> values(count_of(shape));
  for (double& value : values) {
    value = uniform(state().random);
    if (whole || std::abs(value) < smallest_normal(dtype)) value = std::round(value);
  }
  return twin_of(std::move(values), shape, dtype);
}

Twin sample(const Shape& shape, DType dtype) {
  const double reach = is_floating(dtype) ? 1 : 1e5;
  return sample(shape, dtype, -reach, reach);
}

Twin number(double value, DType dtype) {
  Twin result = twin_of({value}, {}, dtype);
  if (is_floating(dtype)) {
    result.array = value;
  } else {
    result.array = static_cast<std::int64_t>(value);
  }
  return result;
}

Twin constant(Twin x) {
  x.array = shoal::constant(x.array);
  return x;
}

void begin_case() { state() = {}; }

std::vector<double> read(const Array& array) {
  const std::byte* bytes = array.bytes().data();
  const DType dtype = array.dtype();
  std::vector<double> values(array.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = decode(bytes + i * size_of(dtype), dtype);
  }
  return values;
}

std::string disagreement(const Twin& twin) {
  const std::string expected = fmt::format("{} {}", name_of(twin.dtype), text_of(twin.shape));
  if (twin.array.shape() != twin.shape || twin.array.dtype() != twin.dtype) {
    return fmt::format("it is {} {}, not {}", name_of(twin.array.dtype()),
                       text_of(twin.array.shape()), expected);
  }
  const std::vector<double> actual = read(twin.array);
  std::string examples;
  int wrong = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double value = twin.values.at(i);
    const bool agrees = actual[i] == value || std::abs(actual[i] - value) <= twin.errors[i] ||
                        (std::isnan(value) && std::isnan(actual[i]));
    if (agrees || ++wrong > 5) continue;
    examples += fmt::format("\n  [{}] is {}, not {} ± {:.2g}", i, actual[i], value, twin.errors[i]);
  }
  if (wrong > 0) return fmt::format("{} values of {} are wrong{}", wrong, expected, examples);

  const std::int64_t before = std::exchange(state().fallbacks, counters().cpu_fallbacks);
  return state().fallbacks == before || state().used_f64 ? "" : "it fell back to the CPU";
}

}  // namespace shoal::test
