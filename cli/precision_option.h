#pragma once

#include <shoal/precision.h>

#include "command.h"

namespace shoal::cli {

class PrecisionOption {
 public:
  void declare(Arguments& arguments) {
    arguments.add("--precision", name_, "Of the weights; f16 takes half the memory")
        .one_of({"f32", "f16"});
  }

  [[nodiscard]] Precision value() const { return name_ == "f16" ? Precision::f16 : Precision::f32; }

 private:
  std::string name_ = "f32";
};

}  // namespace shoal::cli
