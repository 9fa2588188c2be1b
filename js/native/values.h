#pragma once

// JavaScript's values as Shoal's, and back. The TypeScript side has their types.

#include <shoal/array.h>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "platform/web/host.h"

namespace shoal::web {

inline bool is_absent(const val& value) { return value.isUndefined() || value.isNull(); }

[[noreturn]] void refuse(const val& value, std::string_view wanted);

/// Each `read` refuses a value of another type, which embind would answer with a JavaScript error.
void read(const val& value, bool& result);
void read(const val& value, double& result);
void read(const val& value, std::string& result);
void read(const val& value, DType& result);

template <std::integral T>
void read(const val& value, T& result) {
  constexpr double largest_exact = 0x1p53;
  const double number = value.isNumber() ? value.as<double>() : NAN;
  if (!(std::abs(number) <= largest_exact) || number != std::trunc(number) ||
      !std::in_range<T>(static_cast<std::int64_t>(number))) {
    refuse(value, std::is_signed_v<T> ? "an integer" : "an integer from 0");
  }
  result = static_cast<T>(number);
}

template <class T>
void read(const val& value, std::vector<T>& result) {
  if (!value.isArray()) refuse(value, "a list");
  result.clear();
  for (const val& item : value) read(item, result.emplace_back());
}

template <class T>
void read(const val& value, std::optional<T>& result) {
  is_absent(value) ? result.reset() : read(value, result.emplace());
}

/// Leaves `result` as it is where `object` has no such property.
template <class T>
void read_option(const val& object, const char* name, T& result) try {
  if (const val value = object[name]; !is_absent(value)) read(value, result);
} catch (const Error& error) {
  fail("{}: {}", name, error.what());
}

template <class T>
T get(const val& object, const char* name) {
  if (is_absent(object[name])) fail("{} is missing", name);
  T result{};
  read_option(object, name, result);
  return result;
}

/// The enumerator whose place among `names` the string `value` has.
template <class Enum>
Enum choose(const val& value, std::initializer_list<std::string_view> names) {
  std::string choices;
  for (int place = 0; const std::string_view name : names) {
    if (value.isString() && value.as<std::string>() == name) return static_cast<Enum>(place);
    choices += fmt::format("{}\"{}\"", place++ == 0 ? "" : ", ", name);
  }
  refuse(value, "one of " + choices);
}

/// Copies between a Uint8Array and the module's memory.
std::vector<std::byte> bytes_from(const val& bytes);
val to_bytes(std::span<const std::byte> bytes);

/// An array crosses as {dtype, shape, bytes}.
Array array_from(const val& packed);
val to_packed(const Array& array);

val to_list(const Shape& shape);

template <class Range, class Convert>
val to_list(const Range& items, const Convert& convert) {
  val list = val::array();
  for (const auto& item : items) list.call<void>("push", convert(item));
  return list;
}

/// `object_of("width", 3, "name", text)`. Numbers of 64 bits cross as doubles, and an empty
/// optional is left out.
inline val object_of() { return val::object(); }

template <class Value, class... Rest>
val object_of(const char* name, const Value& value, const Rest&... rest) {
  val object = object_of(rest...);
  if constexpr (std::is_same_v<Value, std::int64_t>) {
    object.set(name, static_cast<double>(value));
  } else if constexpr (requires { value.has_value(); }) {
    if (value) object.set(name, static_cast<double>(*value));
  } else {
    object.set(name, value);
  }
  return object;
}

}  // namespace shoal::web
