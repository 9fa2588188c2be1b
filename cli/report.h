#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace shoal::cli {

/// Include <nlohmann/json.hpp> to build one. Plain values need only this header.
using Json = nlohmann::ordered_json;

/// One line of JSON. Bytes that are not UTF-8, as a file's name may have, become U+FFFD.
std::string to_line(const Json& value);

/// The object that --json prints when the command ends.
class Report {
 public:
  explicit Report(bool wanted);
  ~Report();
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  [[nodiscard]] bool wanted() const { return wanted_; }

  void set(const std::string& key, double value);
  void set(const std::string& key, std::int64_t value);
  void set(const std::string& key, std::string_view value);
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  void set(const std::string& key, T value) {
    set(key, static_cast<std::int64_t>(value));
  }
  void set_json(const std::string& key, const Json& value);

  /// Writes the report to standard output, if it is wanted.
  void print() const;

 private:
  bool wanted_;
  std::unique_ptr<Json> fields_;
};

}  // namespace shoal::cli
