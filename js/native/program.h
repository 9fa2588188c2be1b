#pragma once

// The page records array functions as a program, which is run here: see js/src/arrays/program.ts.

#include <shoal/transforms.h>

#include <functional>

#include "entry.h"

namespace shoal::web {

/// The arguments of one step, in which an array is a reference to an earlier result.
class Arguments {
 public:
  Arguments(val given, const std::vector<Arrays>& results)
      : given_(std::move(given)), results_(results) {}

  [[nodiscard]] val operator[](int place) const { return given_[place]; }
  /// From a reference, or from a number.
  [[nodiscard]] Array array(const val& value) const;
  [[nodiscard]] Arrays arrays(const val& list) const;

 private:
  val given_;
  const std::vector<Arrays>& results_;
};

using Function = std::function<Arrays(const Arguments&)>;

/// By their names in TypeScript.
const std::map<std::string, Function>& functions();

/// Records the program's steps. Only its outputs are held afterwards, so the rest may be fused.
Arrays run_program(const val& program, Arrays inputs = {});

}  // namespace shoal::web
