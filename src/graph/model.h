#pragma once

// What a model needs beyond array functions: constants, and plans that are made once.

#include <shoal/array.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace shoal {

/// The same values, marked as fixed for a model's life; `x` is computed now if it is pending.
/// Functions of constants alone are constants, unless they expand their input a lot. Constants are
/// computed on the CPU, so reading one never waits for a GPU, and are packed for kernels only once.
Array constant(const Array& x);

/// A constant whose row-major bytes `load` writes when they are needed. That can be more than
/// once, since the host's copy is dropped after packing or upload.
Array deferred_constant(Shape shape, DType dtype, std::function<void(void*)> load);

/// The same for a function of other constants, such as weights that are stored in another form.
Array transient_constant(std::function<Array()> compute);

bool is_constant(const Array& x);

/// Makes the compiled function that is being traced, if any, trace again on its next call.
void forbid_replay();

/// A constant cut along the axis that is outermost in memory.
struct Pieces {
  int axis = 0;
  /// Each piece's length along the axis; the last may be shorter.
  std::int64_t length = 0;
};

/// How to cut `x`, if it is a constant too large for one of WebGPU's default bindings.
std::optional<Pieces> pieces_of(const Array& x);

/// A pure function of arrays, traced and planned once for each device and set of input shapes, and
/// replayed from then on. A function that reads values computed from its inputs, or draws random
/// ones, is traced on every call. The first call also compiles the pipelines that other sizes need.
/// Threads may share it.
///
/// Only arrays that the function no longer holds can be fused away or have their memory reused.
class CompiledFunction {
 public:
  using Function = std::function<std::vector<Array>(const std::vector<Array>&)>;

  explicit CompiledFunction(Function function);
  ~CompiledFunction();
  CompiledFunction(const CompiledFunction&) = delete;
  CompiledFunction& operator=(const CompiledFunction&) = delete;

  /// Starts the work on the current device. Inside another compiled function, it is traced into
  /// that one's plan instead.
  std::vector<Array> operator()(const std::vector<Array>& inputs) const;

 private:
  struct Plans;
  Function function_;
  std::unique_ptr<Plans> plans_;
};

}  // namespace shoal
