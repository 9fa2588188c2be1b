#pragma once

// The operator cases are written in twins. Each function of twins calls Shoal's function, and works
// out the answer separately: in double precision, by the definition, with none of the engine's
// code.

#include <shoal/shoal.h>

#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace shoal::test {

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// An array, and what it should hold.
struct Twin {
  Array array;
  Shape shape;
  DType dtype;
  std::vector<double> values = {};
  /// How far rounding may move each value: the norm of its terms times epsilon, carried through
  /// every later function. Zero demands the exact value.
  std::vector<double> errors = {};

  /// Appends a result as `dtype` stores it, and allows for that rounding.
  void push(double value, double error);
};

/// Made on the host, so that no device is asked for f64.
inline Array array_of(const std::vector<double>& values, const Shape& shape, DType dtype) {
  if (dtype == DType::f64) return {values, shape};
  return {std::vector<float>(values.begin(), values.end()), shape};
}

bool is_floating(DType dtype);
/// The type of a fraction of `dtype`.
DType floating(DType dtype);
/// The spacing of the type that arithmetic on `dtype` is done in.
double epsilon(DType dtype);
/// What `astype` gives.
double converted(double value, DType dtype);
std::int64_t count_of(const Shape& shape);
std::string text_of(const Shape& shape);

/// Calls `visit` with each index of `shape`, in row-major order.
void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit);
/// Where `index` lies in a row-major array of `shape`, by the rules of broadcasting.
std::int64_t offset_of(const Shape& index, const Shape& shape);
Shape broadcast(const Shape& a, const Shape& b);

Twin twin_of(std::vector<double> values, const Shape& shape, DType dtype = DType::f32);
Twin twin_of(const std::vector<double>& values, DType dtype = DType::f32);
/// Uniform in [low, high], as far as `dtype` reaches. Every test draws the same sequence.
Twin sample(const Shape& shape, DType dtype, double low, double high);
/// Floats in [-1, 1], all 8-bit values, or other integers up to 100,000.
Twin sample(const Shape& shape, DType dtype = DType::f32);
/// A plain number, beside an array of `dtype`.
Twin number(double value, DType dtype = DType::f32);
Twin constant(Twin x);

/// Starts a test: restarts the samples, and the count of fallbacks.
void begin_case();
/// The values of an array, decoded from its bytes.
std::vector<double> read(const Array& array);
/// How `twin.array` departs from its reference, or "". Leaving the chosen GPU is a departure too,
/// until the test has used f64.
std::string disagreement(const Twin& twin);

// Views and indexing

Twin reshape(const Twin& x, const Shape& shape);
Twin transpose(const Twin& x, const Axes& axes);
Twin broadcast_to(const Twin& x, const Shape& shape);
/// `count` elements, `step` apart.
Twin stride(const Twin& x, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);
Twin concatenate(const std::vector<Twin>& parts, int axis);
Twin take(const Twin& x, const Twin& indices, int axis);
Twin pad(const Twin& x, const Shape& before, const Shape& after, PadMode mode, double value = 0);

/// Samples of one shape as dense, transposed, reversed, offset and strided, and broadcast views.
std::vector<Twin> sample_views(const Shape& shape, DType dtype = DType::f32);

// Elementwise

enum class Result : std::uint8_t { same, floating, boolean };

struct UnaryFunction {
  std::string name;
  Array (*engine)(const Array&);
  double (*reference)(double);
  Result result;
  double low;  ///< with `high`, the arguments worth sampling
  double high;
  double (*norm)(double x, double y);  ///< what its rounding error scales with; null if exact
};

struct BinaryFunction {
  std::string name;
  Array (*engine)(const Array&, const Array&);
  double (*reference)(double, double);
  Result result;
  double (*norm)(double a, double b, double y);
};

const std::vector<UnaryFunction>& unary_functions();
const std::vector<BinaryFunction>& binary_functions();
DType promoted(DType a, DType b);

Twin call(const std::string& name, const Twin& x);
Twin call(const std::string& name, const Twin& a, const Twin& b);
Twin astype(const Twin& x, DType dtype);
Twin where(const Twin& condition, const Twin& a, const Twin& b);
Twin clip(const Twin& x, const Twin& low, const Twin& high);

inline Twin operator+(const Twin& a, const Twin& b) { return call("add", a, b); }
inline Twin operator-(const Twin& a, const Twin& b) { return call("subtract", a, b); }
inline Twin operator*(const Twin& a, const Twin& b) { return call("multiply", a, b); }

// Reductions, products and windows

/// `name` is sum, prod, mean, max or min; or argmax or argmin, with one axis.
Twin reduce(const std::string& name, const Twin& x, const Axes& axes, bool keepdims = false);
Twin cumsum(const Twin& x, int axis);
Twin softmax(const Twin& x, int axis);
Twin layer_norm(const Twin& x, const Twin& weight, const Twin& bias, double offset = 1e-5);
Twin matmul(const Twin& a, const Twin& b);
Twin conv(const Twin& x, const Twin& weight, const Window& window = {}, std::int64_t groups = 1);
Twin conv_transpose(const Twin& x, const Twin& weight, const Window& window = {},
                    std::int64_t groups = 1);
Twin max_pool(const Twin& x, const Shape& kernel, const Window& window = {});
Twin average_pool(const Twin& x, const Shape& kernel, const Window& window = {});

}  // namespace shoal::test
