#pragma once

#include <shoal/precision.h>

#include "command.h"

namespace shoal::cli {

class PrecisionOption {
 public:
  explicit PrecisionOption(std::string fallback = "f32") : name_(std::move(fallback)) {}

  void declare(Arguments& arguments) {
    arguments.add("--precision", name_, "auto is f16 on a GPU with matrix units, and otherwise f32")
        .one_of({"auto", "f32", "f16"});
  }

  [[nodiscard]] Precision value() const {
    return name_ == "auto"  ? Precision::automatic
           : name_ == "f16" ? Precision::f16
                            : Precision::f32;
  }

 private:
  std::string name_;
};

}  // namespace shoal::cli
