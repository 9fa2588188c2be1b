#include "report.h"

#include <nlohmann/json.hpp>

#include "platform/files.h"

namespace shoal::cli {

std::string to_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report::Report(bool wanted) : wanted_(wanted), fields_(std::make_unique<Json>(Json::object())) {}
Report::~Report() = default;

void Report::set(const std::string& key, double value) { set_json(key, value); }
void Report::set(const std::string& key, std::int64_t value) { set_json(key, value); }
void Report::set(const std::string& key, std::string_view value) { set_json(key, value); }
void Report::set_json(const std::string& key, const Json& value) { (*fields_)[key] = value; }

void Report::print() const {
  if (wanted_) write_file("-", to_line(*fields_));
}

}  // namespace shoal::cli
