#pragma once

#include <shoal/array.h>
#include <shoal/ops.h>

#include <atomic>
#include <variant>

#include "runtime/backend.h"

namespace shoal {

/// What a node does. The array functions have checked the arguments, and no input of a node that
/// computes is empty unless its result is.
namespace primitive {

struct Leaf {};
/// Inputs broadcast, and already have the types that `op` takes.
struct Elementwise {
  Op op;
};

struct Reshape {};
struct StopGradient {};
struct Broadcast {};
struct Transpose {
  AxisOrder axes;
};
struct Slice {
  int axis;
  std::int64_t start;
  std::int64_t step;
};
/// The last axis as overlapping frames, along one more axis.
struct Frames {
  std::int64_t hop;
};
/// The same values, row-major.
struct Contiguous {};

/// Complex elements as pairs of reals along a last axis, and back. Every function of complex arrays
/// but the views and the Fourier transform is composed through these.
struct AsPairs {};
struct FromPairs {};

/// This and `Conv` may have the quantised operands of `work::Product`.
struct MatMul {
  std::optional<work::Product::Blocks> blocks = {};
  std::optional<work::Product::Norm> norm = {};
};
/// The window's lists are filled in.
struct Conv {
  Window window;
  std::int64_t groups;
  bool transposed;
};
struct Pool {
  Window window;
  Shape kernel;
  bool average;
};
/// Reduced axes keep a length of 1.
struct Reduce {
  Op op;
  Axes axes;
  bool mean;
};
struct Softmax {
  int axis;
};
using LayerNorm = work::LayerNorm;
using LayerNormGradient = work::LayerNormGradient;
/// Inputs: x, then a weight and a bias shaped like a reduction of x. The result is two of those.
struct NormFactors {
  Axes axes;
  double epsilon;
};
struct Scan {
  int axis;
  Op op;
};
using Sort = work::Sort;
using Random = work::Random;
using Attention = work::Attention;
using AttentionGradient = work::AttentionGradient;
using CacheWrite = work::CacheWrite;
using CacheAttention = work::CacheAttention;
using CrossEntropy = work::CrossEntropy;
using AdamStep = work::AdamStep;
using Panel = work::Panel;
using HostFunction = work::HostFunction;
/// Stands for each position along its input's first axis, inside `vmap`. It has no values.
struct Example {};
/// Inside `vmap`, a function of batches of matrices that must read their values. It is called once
/// the whole batch is known.
struct Postponed {
  std::shared_ptr<const std::function<Array(const std::vector<Array>&)>> function;
};
struct Lstm {};
struct Scatter {
  int axis;
  Op op;
};
/// Inputs: x, what replaces some positions along the axis, and a vector of those. Where a position
/// comes twice, so must its values.
struct Update {
  int axis;
};
/// One result of a node that has several. That node is never stored itself.
struct Output {
  int index;
};
struct Take {
  int axis;
  bool in_range = false;
};
struct Concatenate {
  int axis;
};

/// `transform.input` is left to the planner.
struct Fourier {
  int axis;
  work::Fourier transform;
};

}  // namespace primitive

using Primitive =
    std::variant<primitive::Leaf, primitive::Elementwise, primitive::Reshape, primitive::Broadcast,
                 primitive::Transpose, primitive::Slice, primitive::Contiguous, primitive::MatMul,
                 primitive::Conv, primitive::Pool, primitive::Reduce, primitive::Softmax,
                 primitive::LayerNorm, primitive::Take, primitive::Concatenate, primitive::AsPairs,
                 primitive::FromPairs, primitive::Fourier, primitive::Frames,
                 primitive::NormFactors, primitive::Scan, primitive::Random, primitive::Attention,
                 primitive::Lstm, primitive::StopGradient, primitive::LayerNormGradient,
                 primitive::AttentionGradient, primitive::CrossEntropy, primitive::AdamStep,
                 primitive::Scatter, primitive::Sort, primitive::Update, primitive::Output,
                 primitive::CacheWrite, primitive::CacheAttention, primitive::Panel,
                 primitive::HostFunction, primitive::Example, primitive::Postponed>;

template <class... Kinds>
bool is_any_of(const Primitive& primitive) {
  return (std::holds_alternative<Kinds>(primitive) || ...);
}

using Number = std::variant<bool, std::int64_t, double>;

struct Tensor {
  Layout layout;
  std::shared_ptr<Storage> storage;
};

/// How a weak f32 or complex64 array is computed in double precision, should that be wanted.
struct DoubleForm {
  Array values;
  /// The longest chain of functions behind `values`, and the large arrays that it keeps alive.
  int depth = 0;
  std::vector<const detail::Node*> sources = {};
};

/// How a node is computed from other primitives, on a device whose kernel cannot take it.
struct Composition {
  std::function<bool(const Capabilities&)> has_kernel;
  std::function<Array(const std::vector<Array>& inputs, const Capabilities&)> compose;
};

/// What an `Array` points to: a recipe until it is evaluated, and a tensor from then on.
struct detail::Node {
  // Fixed once the array is handed out, so any thread may read them.
  DType dtype = DType::f32;
  Shape shape;
  std::int64_t size = 0;
  Primitive primitive;
  bool constant = false;
  /// A constant that has one value throughout, and so costs nothing at any size.
  bool uniform = false;
  /// The C++ number that this was made from. It takes the type of what it is combined with.
  std::optional<Number> number;
  /// A float whose precision nobody chose: see graph/weak.h.
  bool weak = false;
  /// Set if this is weak and in single precision, unless it is a number.
  std::unique_ptr<const DoubleForm> double_form;
  /// Depends on an input of a compiled function that is being traced.
  bool traced = false;
  /// Depends on a `primitive::Example`, and so cannot be computed.
  bool mapped = false;
  /// A constant that was joined or padded during a trace, and so may have another size in the next.
  bool resized = false;
  /// Rises with each node that is made.
  std::uint64_t serial = 0;
  bool in_gradient = false;
  /// Whether it may be stored as f16, and may round the operands of its products to that.
  bool half = false;
  std::unique_ptr<const Composition> composition;

  /// At most how long the chain of pending nodes is that ends here.
  std::atomic<int> depth = 0;

  // Guarded by the planning lock.
  std::vector<Array> inputs;
  Tensor tensor;
  /// A constant's dense copy, once one has been read. Any other node's replaces its `tensor`.
  std::unique_ptr<const Tensor> dense;

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  [[nodiscard]] bool pending() const { return !tensor.storage; }

  /// If so, its tensor never changes, and may be read without the planning lock.
  [[nodiscard]] bool is_final() const { return constant && depth == 0; }

  /// Stores its value, and returns the inputs that it no longer needs.
  std::vector<Array> settle(Tensor value) {
    tensor = std::move(value);
    depth = 0;
    return std::move(inputs);
  }

  /// While it lives, the nodes that this thread makes are `in_gradient`.
  class RecordingGradient {
   public:
    RecordingGradient();
    ~RecordingGradient();
    RecordingGradient(const RecordingGradient&) = delete;
    RecordingGradient& operator=(const RecordingGradient&) = delete;
  };

  static Node& of(const Array& array) { return *array.node_; }
  static long owners(const Array& array) { return array.node_.use_count(); }

  static Array make(Primitive primitive, DType dtype, Shape shape, std::vector<Array> inputs);
  /// For a primitive with `count` f32 results of one shape.
  static std::vector<Array> make_several(Primitive primitive, int count, const Shape& shape,
                                         std::vector<Array> inputs);
  static Array leaf(Tensor tensor);
  static Array constant_leaf(Tensor tensor);
};

using detail::Node;

inline bool has_several_outputs(const Node& node) {
  return is_any_of<primitive::AdamStep, primitive::CacheAttention>(node.primitive);
}

/// Gives a node that has just been made its composed form.
Array with_composition(Array fresh, Composition composition);

/// `number` as a constant of one element.
Array scalar_constant(Number number, DType dtype);

}  // namespace shoal
