#pragma once

// Which of a model's arrays may be rounded to f16, and what happens if one does not fit.

#include <shoal/array.h>
#include <shoal/precision.h>

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

namespace shoal {

/// What the nodes that a thread records may round.
struct Narrowing {
  bool weights = false;
  bool activations = false;
  /// Whether the device can round activations, and a caller will run again if one overflows.
  bool is_guarded = false;

  static Narrowing current();
  bool operator==(const Narrowing&) const = default;
};

/// While it lives, this thread records so.
class PrecisionScope {
 public:
  explicit PrecisionScope(Narrowing narrowing);
  /// In f16 the weights are rounded, and so are the activations if that is guarded.
  explicit PrecisionScope(Precision precision);
  ~PrecisionScope();
  PrecisionScope(const PrecisionScope&) = delete;
  PrecisionScope& operator=(const PrecisionScope&) = delete;

 private:
  Narrowing outer_;
};

/// f32 or f16, on the current device.
Precision resolved(Precision precision);

/// Whether work that is started now can have f16 activations.
bool can_round_activations();

/// What `compute` gives with its rounding guarded, or nothing if an activation overflowed. It must
/// evaluate its results. If it did round an activation, this waits for the device.
std::optional<std::vector<Array>> unless_overflow(
    Precision precision, const std::function<std::vector<Array>()>& compute);

/// A model's precision, which becomes f32 once an activation has overflowed. Threads may share it.
class ModelPrecision {
 public:
  explicit ModelPrecision(Precision asked) : asked_(asked) {}

  [[nodiscard]] Precision asked() const { return asked_; }

  std::vector<Array> run(const std::function<std::vector<Array>()>& compute) const;

 private:
  Precision asked_;
  mutable std::atomic<bool> has_overflowed_ = false;
};

/// Whether `node` is a pending cast from f16 to f32. Needs the planning lock.
bool widens_f16(const detail::Node& node);

/// `weight` as an f16 constant, if it should be kept so for its use with `activation`: when it is
/// stored as f16, or the model's precision is f16.
std::optional<Array> half_weight(const Array& weight, const Array& activation);

}  // namespace shoal
