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

  /// For a command that runs language models.
  void declare_with_quantized(Arguments& arguments) {
    arguments.add("--precision", name_, "q8 and q4 quantise a language model as it is loaded")
        .one_of({"auto", "f32", "f16", "q8", "q4"});
  }

  [[nodiscard]] bool is_quantized() const { return name_ == "q8" || name_ == "q4"; }

  [[nodiscard]] Precision value() const {
    if (is_quantized()) return name_ == "q8" ? Precision::q8 : Precision::q4;
    return name_ == "auto"  ? Precision::automatic
           : name_ == "f16" ? Precision::f16
                            : Precision::f32;
  }

 private:
  std::string name_;
};

}  // namespace shoal::cli
