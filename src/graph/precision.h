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

/// Whether `node` is a pending cast from f16 to f32. Needs the planning lock.
bool widens_f16(const detail::Node& node);

/// `weight` as an f16 constant, if it should be kept so for its use with `activation`: when it is
/// stored as f16, or the model's precision is f16.
std::optional<Array> half_weight(const Array& weight, const Array& activation);

}  // namespace shoal
