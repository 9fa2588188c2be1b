#pragma once

// What a model needs beyond array functions: constants, and plans that are made once.

#include <shoal/transforms.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "graph/node.h"

namespace shoal {

// Functions of constants alone are constants, unless they expand their input a lot. They are
// computed on the CPU, so reading one never waits for a GPU.

/// A constant whose row-major bytes `load` writes when they are needed. That can be more than
/// once, since the host's copy is dropped after packing or upload.
Array deferred_constant(const Shape& shape, DType dtype, std::function<void(void*)> load);

/// The same for a function of other constants, such as weights that are stored in another form.
Array transient_constant(std::function<Array()> compute);

bool is_constant(const Array& x);

/// A constant cut along the axis that is outermost in memory.
struct Pieces {
  int axis = 0;
  /// Each piece's length along the axis; the last may be shorter.
  std::int64_t length = 0;
};

/// How to cut `x`, if it is a constant too large for a device.
std::optional<Pieces> pieces_of(const Array& x, const Capabilities& capabilities);

/// The composed form of a function whose `weights` may be too large for a device.
Composition in_pieces(const Array& weights,
                      std::function<Array(const std::vector<Array>&, Pieces)> compose);

/// What `compile` makes. If `sizes_vary`, the first call also compiles the pipelines that other
/// sizes need, and kernels are chosen to suit any of them.
///
/// Only arrays that the function no longer holds can be fused away or have their memory reused.
class CompiledFunction {
 public:
  explicit CompiledFunction(ArrayFunction function, bool sizes_vary = true);
  ~CompiledFunction();
  CompiledFunction(const CompiledFunction&) = delete;
  CompiledFunction& operator=(const CompiledFunction&) = delete;

  /// Starts the work on the current device. Inside another compiled function, or one that is being
  /// differentiated, it is only recorded. An input that the caller has let go of may be updated in
  /// place.
  std::vector<Array> operator()(std::vector<Array> inputs) const;

 private:
  class Plans;
  ArrayFunction function_;
  bool sizes_vary_;
  std::unique_ptr<Plans> plans_;
};

}  // namespace shoal
