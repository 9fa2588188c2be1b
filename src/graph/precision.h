#pragma once

#include <shoal/array.h>
#include <shoal/precision.h>

#include <optional>

namespace shoal {

/// While it lives, this thread records a model of that precision.
class PrecisionScope {
 public:
  explicit PrecisionScope(Precision precision);
  ~PrecisionScope();
  PrecisionScope(const PrecisionScope&) = delete;
  PrecisionScope& operator=(const PrecisionScope&) = delete;

 private:
  Precision outer_;
};

/// `weight` as an f16 constant, if it should be kept so for its use with `activation`.
std::optional<Array> half_weight(const Array& weight, const Array& activation);

}  // namespace shoal
