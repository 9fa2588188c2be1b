#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shoal::gpt {

/// Passes on text that comes in pieces, up to the first of some strings.
class StopStrings {
 public:
  /// Holds on to them. Throws for an empty one.
  explicit StopStrings(const std::vector<std::string>& stops);

  /// Holds back what may yet turn out to start one.
  std::string write(std::string_view text);
  std::string finish();
  [[nodiscard]] bool has_stopped() const { return has_stopped_; }

 private:
  const std::vector<std::string>& stops_;
  std::string held_;
  bool has_stopped_ = false;
};

}  // namespace shoal::gpt
