#pragma once

// The table of operators. Each family lists its rows at the end of its own ops_*.cpp.

#include <shoal/ops.h>

#include <limits>
#include <span>
#include <string_view>

#include "graph/compiled.h"
#include "onnx/import/node.h"
#include "ops/axes.h"

namespace shoal::onnx {

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Operator {
  std::string_view name;  ///< "Conv", or with its domain, "com.microsoft.FastGelu"
  Kernel (*build)(Node&);
  std::size_t required_inputs = 1;
  std::size_t max_inputs = required_inputs;
  std::size_t max_outputs = 1;
};

/// Null for an operator that Shoal lacks.
const Operator* find_operator(std::string_view name);

/// The first opset in which one of ONNX's own operators has a form that Shoal handles.
std::int64_t oldest_opset(std::string_view name);

std::span<const Operator> attention_operators();
std::span<const Operator> cast_operators();
std::span<const Operator> control_operators();
std::span<const Operator> elementwise_operators();
std::span<const Operator> exponential_operators();
std::span<const Operator> fourier_operators();
std::span<const Operator> fused_attention_operators();
std::span<const Operator> fused_operators();
std::span<const Operator> index_operators();
std::span<const Operator> norm_operators();
std::span<const Operator> packed_operators();
std::span<const Operator> pool_operators();
std::span<const Operator> product_operators();
std::span<const Operator> quantized_operators();
std::span<const Operator> random_operators();
std::span<const Operator> recurrent_operators();
std::span<const Operator> reduce_operators();
std::span<const Operator> requantized_operators();
std::span<const Operator> resize_operators();
std::span<const Operator> sequence_operators();
std::span<const Operator> shape_operators();
std::span<const Operator> source_operators();
std::span<const Operator> training_operators();
std::span<const Operator> vision_operators();

// What the families share.

inline constexpr double default_norm_epsilon = 1e-5;

template <class T>
Array constant_vector(const std::vector<T>& values) {
  return constant(Array(values, {std::ssize(values)}));
}

template <class T>
Array constant_scalar(T value) {
  return constant(Array(std::vector{value}, {}));
}

inline const Array* address_of(const std::optional<Array>& array) {
  return array ? &*array : nullptr;
}
inline std::optional<Array> copy_of(const Array* array) {
  return array ? std::optional(*array) : std::nullopt;
}

/// A small `x` as a constant, which waits for it. What follows from it is computed on the host.
Array on_host_if_small(const Array& x);

/// The position of `axis` in `x`, where a negative axis counts from the end.
int axis_of(const Array& x, std::int64_t axis);
/// The positions of distinct `axes` among `rank`.
Axes axes_of(const Shape& axes, std::int64_t rank);
/// `first`, `first + 1` and so on, up to the last axis of `x`.
Axes axes_from(const Array& x, int first);

void require_rank(const Array& x, int least);
/// Refuses work that is traced once for each of too many rounds. An empty or a broadcast array can
/// claim any length, at no cost to its file.
void limit_rounds(std::string_view work, std::int64_t rounds);
/// Checks that the list `name` has `count` entries.
void require_count(std::string_view name, std::size_t actual, std::size_t count);
/// Checks a length, step or offset, so that sums and products of a few of them cannot overflow.
std::int64_t bounded(std::string_view name, std::int64_t value,
                     std::int64_t least = std::numeric_limits<std::int32_t>::min());
/// The type that an attribute names. Null if it is missing or 0.
const ElementType* find_type(Node& node, std::string_view name);
/// Statistics are computed in f32 or wider, so another `stash_type` is refused.
void require_f32_stash(Node& node);

/// The axes before `axis` as rows, and the rest as columns.
Array as_matrix(const Array& x, int axis);
/// A vector with an entry for each channel of `x`, shaped to broadcast against it.
Array per_channel(const Array& vector, const Array& x);
/// Consecutive pieces, whose `lengths` must add up to the axis.
std::vector<Array> split_along(const Array& x, int axis, const Shape& lengths);
/// Indices for which `take` throws if they are negative.
Array never_from_end(const Array& indices);
/// The same values as i32. One outside [0, limit) throws when the result is computed or read.
Array checked_below(const Array& indices, std::int64_t limit);
/// `x`, plus `term` unless that is null.
inline Array plus(const Array& x, const Array* term) { return term != nullptr ? x + *term : x; }
/// f16 as f32, and any other type as it is.
Array at_least_f32(const Array& x);

/// What another operator would make of the node's attributes.
inline Kernel kernel_like(std::string_view name, Node& node) {
  return find_operator(name)->build(node);
}

/// Zero mean and unit variance over `axes`, then `scale` and `shift`, which may be null. It is the
/// engine's `instance_norm` or `layer_norm`, whichever takes in more of those.
Array normalize(const Array& x, const Axes& axes, const Array* scale, const Array* shift,
                double epsilon);

}  // namespace shoal::onnx
