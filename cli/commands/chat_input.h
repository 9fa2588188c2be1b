#pragma once

#include <optional>
#include <string>

#include "text/encoding.h"

namespace shoal::cli {

/// Standard input line by line, as soon as each is typed, in any encoding and with any line ends.
class InputLines {
 public:
  /// Without its line end. Nothing after the last.
  std::optional<std::string> next();

 private:
  void read_more();

  TextDecoder decoder_;
  std::string held_;
  bool at_start_ = true;
  bool after_return_ = false;
  bool ended_ = false;
};

}  // namespace shoal::cli
