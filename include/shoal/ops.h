#pragma once

// Array functions, with NumPy's names and rules: shapes broadcast, types promote, and a negative
// axis counts from the end. A mistake throws `Error` at the call.
//
// A float whose type nobody chose is weak: it takes the precision of the array that it meets. On
// its own it is f32, or f64 if it comes from integers of 32 or 64 bits. See docs/arrays.md.

#include <shoal/array.h>

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal {

using Axes = std::vector<int>;

// Creation

Array full(const Shape& shape, const Array& value, DType dtype = DType::f32);
Array zeros(const Shape& shape, DType dtype = DType::f32);
Array ones(const Shape& shape, DType dtype = DType::f32);
Array arange(std::int64_t start, std::int64_t stop, std::int64_t step = 1,
             DType dtype = DType::i64);
namespace detail {
Array float_range(double start, double stop, double step, DType dtype);
}
/// With a step that is a float. The values are computed in double precision, and then converted.
template <std::floating_point Step>
Array arange(double start, double stop, Step step, DType dtype = DType::f32) {
  return detail::float_range(start, stop, step, dtype);
}
/// `count` evenly spaced values from `start`. The last is `stop`, or one step short of it.
Array linspace(double start, double stop, std::int64_t count, DType dtype = DType::f32,
               bool endpoint = true);
Array zeros_like(const Array& x);
Array ones_like(const Array& x);
/// The same values in memory of their own, so that a small view lets go of a large array.
Array copy(const Array& x);

// A diagonal `k` lies above the main one, or below it if negative.

Array eye(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t k = 0,
          DType dtype = DType::f32);
/// A matrix with this vector on a diagonal, or that diagonal of a matrix.
Array diag(const Array& x, std::int64_t k = 0);
/// The matrices in the last two axes, with zeros above a diagonal, or below it.
Array tril(const Array& x, std::int64_t k = 0);
Array triu(const Array& x, std::int64_t k = 0);

/// With `xy`, the first vector runs along axis 1 and the second along axis 0, as in a plot.
enum class GridIndexing : std::uint8_t { xy, ij };
/// Each vector along an axis of its own, broadcast against the others.
std::vector<Array> meshgrid(const std::vector<Array>& vectors,
                            GridIndexing indexing = GridIndexing::xy);

// Views

/// One length may be -1.
Array reshape(const Array& x, Shape shape);
/// With no axes, reverses them.
Array transpose(const Array& x, const Axes& axes = {});
Array swapaxes(const Array& x, int first, int second);
/// The other axes keep their order.
Array moveaxis(const Array& x, const Axes& source, const Axes& destination);
/// Each of `axes` is a position in the result.
Array expand_dims(const Array& x, const Axes& axes);
Array squeeze(const Array& x, const Axes& axes);
Array broadcast_to(const Array& x, const Shape& shape);
std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
/// Python's `start:stop:step` along one axis.
Array slice(const Array& x, int axis, std::optional<std::int64_t> start,
            std::optional<std::int64_t> stop, std::int64_t step = 1);
/// Without `axes`, along all of them.
Array flip(const Array& x, const std::optional<Axes>& axes = {});
/// The elements whose second position is the first plus `offset`, along a new last axis.
Array diagonal(const Array& x, int first = 0, int second = 1, std::int64_t offset = 0);
/// The pieces between the positions `cuts`.
std::vector<Array> split(const Array& x, const Shape& cuts, int axis = 0);
std::vector<Array> unstack(const Array& x, int axis = 0);
Shape broadcast_shapes(const Shape& a, const Shape& b);

// Joining and indexing. <shoal/indexing.h> has more.

Array concatenate(const std::vector<Array>& arrays, int axis = 0);
Array stack(const std::vector<Array>& arrays, int axis = 0);
Array tile(const Array& x, const Shape& repeats);
/// Each element along an axis, as often as `counts` says: one integer, or one for each. It waits
/// for their values.
Array repeat(const Array& x, const Array& counts, int axis);
/// What leaves an axis at one end comes back at the other. There is a shift for each axis, or one
/// for all. Without `axes`, the elements move in row-major order.
Array roll(const Array& x, const Shape& shifts, const std::optional<Axes>& axes = {});
/// A negative index counts from the end. One out of range throws when the result is computed or
/// read.
Array take(const Array& x, const Array& indices, int axis);
/// `x` with `updates` added where `take` would pick them, as by `numpy.add.at`.
Array add_at(const Array& x, const Array& indices, const Array& updates, int axis);

enum class PadMode : std::uint8_t { constant, edge, reflect, wrap, symmetric };
/// `before` and `after` have a length for each axis.
Array pad(const Array& x, const Shape& before, const Shape& after, PadMode mode = PadMode::constant,
          const Array& value = 0);

// Elementwise

/// Floats become integers by truncation; NaN gives 0, and the rest saturates.
Array astype(const Array& x, DType dtype);

Array negative(const Array& x);
Array abs(const Array& x);
Array sign(const Array& x);
Array square(const Array& x);
Array floor(const Array& x);
Array ceil(const Array& x);
Array trunc(const Array& x);
/// Halves go to the even neighbour.
Array round(const Array& x);
/// To so many digits after the point, or before it if negative.
Array round(const Array& x, int decimals);
Array reciprocal(const Array& x);
Array sqrt(const Array& x);
/// One over the root.
Array rsqrt(const Array& x);
Array exp(const Array& x);
Array expm1(const Array& x);
Array log(const Array& x);
Array log2(const Array& x);
Array log10(const Array& x);
Array log1p(const Array& x);
Array sin(const Array& x);
Array cos(const Array& x);
Array tan(const Array& x);
Array arcsin(const Array& x);
Array arccos(const Array& x);
Array arctan(const Array& x);
Array sinh(const Array& x);
Array cosh(const Array& x);
Array tanh(const Array& x);
Array arcsinh(const Array& x);
Array arccosh(const Array& x);
Array arctanh(const Array& x);
Array erf(const Array& x);
Array sigmoid(const Array& x);
Array relu(const Array& x);
/// The exact form, by `erf`.
Array gelu(const Array& x);
Array isnan(const Array& x);
Array isinf(const Array& x);
Array isfinite(const Array& x);
/// Also true of -0.
Array signbit(const Array& x);
Array logical_not(const Array& x);
Array bitwise_not(const Array& x);

Array add(const Array& a, const Array& b);
Array subtract(const Array& a, const Array& b);
Array multiply(const Array& a, const Array& b);
/// True division: integers give a weak float.
Array divide(const Array& a, const Array& b);
/// For this and the next two, an integer divided by zero gives 0.
Array floor_divide(const Array& a, const Array& b);
/// Takes the sign of `b`.
Array remainder(const Array& a, const Array& b);
/// Takes the sign of `a`.
Array fmod(const Array& a, const Array& b);
/// Integers refuse a negative exponent, and so wait for the values of a signed `b`.
Array power(const Array& a, const Array& b);
Array arctan2(const Array& a, const Array& b);
/// `sqrt(a * a + b * b)` and `log(exp(a) + exp(b))`, with no overflow on the way.
Array hypot(const Array& a, const Array& b);
Array logaddexp(const Array& a, const Array& b);
/// The size of `a` with the sign of `b`.
Array copysign(const Array& a, const Array& b);
/// The float next to `a` in the direction of `b`.
Array nextafter(const Array& a, const Array& b);
Array squared_difference(const Array& a, const Array& b);
/// 0 where `a` is negative, `b` where it is zero, and 1 where it is positive.
Array heaviside(const Array& a, const Array& b);
Array maximum(const Array& a, const Array& b);
Array minimum(const Array& a, const Array& b);
Array equal(const Array& a, const Array& b);
Array not_equal(const Array& a, const Array& b);
Array less(const Array& a, const Array& b);
Array less_equal(const Array& a, const Array& b);
Array greater(const Array& a, const Array& b);
Array greater_equal(const Array& a, const Array& b);
Array logical_and(const Array& a, const Array& b);
Array logical_or(const Array& a, const Array& b);
Array logical_xor(const Array& a, const Array& b);
Array bitwise_and(const Array& a, const Array& b);
Array bitwise_or(const Array& a, const Array& b);
Array bitwise_xor(const Array& a, const Array& b);
Array left_shift(const Array& a, const Array& b);
Array right_shift(const Array& a, const Array& b);

/// The sum of one or more arrays.
Array add_n(const std::vector<Array>& arrays);
Array where(const Array& condition, const Array& a, const Array& b);
Array clip(const Array& x, const std::optional<Array>& low, const std::optional<Array>& high);

inline Array operator-(const Array& x) { return negative(x); }
inline Array operator+(const Array& a, const Array& b) { return add(a, b); }
inline Array operator-(const Array& a, const Array& b) { return subtract(a, b); }
inline Array operator*(const Array& a, const Array& b) { return multiply(a, b); }
inline Array operator/(const Array& a, const Array& b) { return divide(a, b); }

// Complex numbers. Beyond these, they work with every function that needs no order among them,
// except `erf`, the activations and the windows. Branch cuts and infinities follow C.

Array complex(const Array& real, const Array& imag);
Array real(const Array& x);
Array imag(const Array& x);
Array conj(const Array& x);
/// In radians, from -pi to pi.
Array angle(const Array& x);

// Reductions. Without `axes` they cover every axis; an empty list covers none. Sums and products
// of bool and integers are i64, or u64 for that type. <shoal/statistics.h> has more.

Array sum(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);
Array prod(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);
Array mean(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);
Array max(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);
Array min(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);
Array all(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);
Array any(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);
/// The first position of the extreme, as i64.
Array argmax(const Array& x, int axis, bool keepdims = false);
Array argmin(const Array& x, int axis, bool keepdims = false);
/// The running sum along an axis, or the running product.
Array cumsum(const Array& x, int axis);
Array cumprod(const Array& x, int axis);

Array softmax(const Array& x, int axis = -1);
/// Normalises the last axis. `weight` and `bias` have its length.
Array layer_norm(const Array& x, const Array& weight, const Array& bias, double epsilon = 1e-5);

// Products and windows. Images are [batch, channels, spatial...], with 1 to 5 spatial axes.

Array matmul(const Array& a, const Array& b);
/// The sums of products over the last axis of `a`, and the last but one or the only axis of `b`.
/// A single number multiplies the other.
Array dot(const Array& a, const Array& b);
/// The same over pairs of axes. The others of `a` come first, and then those of `b`.
Array tensordot(const Array& a, const Array& b, const Axes& a_axes, const Axes& b_axes);
/// The same along one axis, with `a` conjugated. The other axes broadcast.
Array vecdot(const Array& a, const Array& b, int axis = -1);
/// As in NumPy: "bij,bjk->bik". The operands are multiplied in pairs, the smallest result first.
Array einsum(std::string_view equation, const std::vector<Array>& operands);

/// Each list has an entry for every spatial axis, or is empty for the default.
struct Window {
  Shape stride = {};
  Shape dilation = {};
  Shape pad_before = {};
  Shape pad_after = {};
};

/// Cross-correlation. `weight` is [out channels, in channels / groups, kernel...].
Array conv(const Array& x, const Array& weight, const Window& window = {}, std::int64_t groups = 1);

/// `weight` is [in channels, out channels / groups, kernel...]. Padding trims the result, and
/// negative padding extends it.
Array conv_transpose(const Array& x, const Array& weight, const Window& window = {},
                     std::int64_t groups = 1);

/// Padding is left out of the maximum, and out of the average's count.
Array max_pool(const Array& x, const Shape& kernel, const Window& window = {});
Array average_pool(const Array& x, const Shape& kernel, const Window& window = {});
/// Also where each maximum first lies, as an i64 position among its channel's row-major elements.
std::pair<Array, Array> max_pool_with_indices(const Array& x, const Shape& kernel,
                                              const Window& window = {});

}  // namespace shoal
#pragma GCC visibility pop
