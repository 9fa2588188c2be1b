#pragma once

// The fields of a request's JSON body. A null counts as absent, and a mistake gives status 400.

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace shoal::cli::server {

// Not the ordered kind, which copies values as it grows, by a recursion as deep as the input.
using Fields = nlohmann::json;

/// Always an object.
Fields parse_fields(const std::string& body);

[[noreturn]] void refuse(const std::string& field, const std::string& message);

bool is_given(const Fields& fields, const char* name);
std::string text_field(const Fields& fields, const char* name, const char* absent = "");
bool flag_field(const Fields& fields, const char* name);
std::optional<double> number_field(const Fields& fields, const char* name, double low, double high);
std::optional<int> integer_field(const Fields& fields, const char* name, int low, int high);

/// A server-sent event.
std::string event(const Fields& fields);

}  // namespace shoal::cli::server
