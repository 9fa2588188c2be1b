#include "server/fields.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "server/http.h"
#include "text/encoding.h"

namespace shoal::cli::server {
namespace {

Fields parse_body(const std::string& body) try {
  return Fields::parse(decode_text(body), nullptr, false);
} catch (const Error&) {
  return nullptr;
}

}  // namespace

Fields parse_fields(const std::string& body) {
  Fields fields = parse_body(body);
  if (fields.is_object()) return fields;
  throw HttpError(400, "invalid_json", "the body must be a JSON object, in UTF-8");
}

void refuse(const std::string& field, const std::string& message) {
  throw HttpError(400, "invalid_value", message, field);
}

bool is_given(const Fields& fields, const char* name) {
  return fields.contains(name) && !fields[name].is_null();
}

std::string text_field(const Fields& fields, const char* name, const char* absent) {
  if (!is_given(fields, name)) return absent;
  if (!fields[name].is_string()) refuse(name, fmt::format("{} must be a string", name));
  return fields[name];
}

bool flag_field(const Fields& fields, const char* name) {
  if (!is_given(fields, name)) return false;
  if (!fields[name].is_boolean()) refuse(name, fmt::format("{} must be true or false", name));
  return fields[name];
}

std::optional<double> number_field(const Fields& fields, const char* name, double low,
                                   double high) {
  if (!is_given(fields, name)) return std::nullopt;
  const double value = fields[name].is_number() ? fields[name].get<double>() : NAN;
  if (value >= low && value <= high) return value;
  refuse(name, fmt::format("{} must be a number from {} to {}", name, low, high));
}

std::optional<int> integer_field(const Fields& fields, const char* name, int low, int high) {
  const std::optional<double> value = number_field(fields, name, low, high);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value)) refuse(name, fmt::format("{} must be a whole number", name));
  return static_cast<int>(*value);
}

std::string event(const Fields& fields) { return "data: " + fields.dump() + "\n\n"; }

}  // namespace shoal::cli::server
