// References for reductions, products and windows.

#include <algorithm>
#include <cmath>
#include <limits>

#include "twin.h"

namespace shoal::test {
namespace {

struct Sum {
  double total = 0;
  double norm = 0;
  double inherited = 0;

  void add(double term, double error) {
    total += term;
    norm += std::abs(term);
    inherited += error;
  }

  void add_product(const Twin& a, std::int64_t i, const Twin& b, std::int64_t j) {
    add(a.values[i] * b.values[j],
        a.errors[i] * (std::abs(b.values[j]) + b.errors[j]) + b.errors[j] * std::abs(a.values[i]));
  }

  /// Holds in any order for terms of mixed sign, and for a tree of terms of one sign.
  [[nodiscard]] double error(DType dtype) const { return 4 * epsilon(dtype) * norm + inherited; }
};

/// The offsets of the elements that a result covers.
using Group = std::vector<std::int64_t>;

Sum sum_of(const Twin& x, const Group& group) {
  Sum sum;
  for (const std::int64_t i : group) sum.add(x.values[i], x.errors[i]);
  return sum;
}

/// The first place of the largest `sign` × value, where NaN beats all.
std::size_t place_of_extreme(const Twin& x, const Group& group, double sign) {
  std::size_t best = 0;
  for (std::size_t place = 0; place < group.size() && !std::isnan(x.values[group[best]]); ++place) {
    if (!(sign * x.values[group[place]] <= sign * x.values[group[best]])) best = place;
  }
  return best;
}

double largest_error(const Twin& x, const Group& group) {
  double error = 0;
  for (const std::int64_t i : group) error = std::max(error, x.errors[i]);
  return error;
}

void push_reduction(Twin& result, const std::string& name, const Twin& x, const Group& group) {
  const auto count = static_cast<double>(group.size());
  if (name == "sum" || name == "mean") {
    const Sum sum = sum_of(x, group);
    const double divisor = name == "mean" ? count : 1;
    return result.push(sum.total / divisor, sum.error(result.dtype) / divisor);
  }
  if (name == "prod") {
    double product = 1;
    for (const std::int64_t i : group) product *= x.values[i];
    return result.push(product, count * epsilon(result.dtype) * std::abs(product));
  }
  const std::size_t place = place_of_extreme(x, group, name.ends_with("max") ? 1 : -1);
  if (name.starts_with("arg")) return result.push(static_cast<double>(place), 0);
  result.push(x.values[group[place]], largest_error(x, group));
}

std::vector<Group> groups_along(const Shape& shape, const Axes& axes) {
  Shape kept = shape;
  for (const int axis : axes) kept[axis] = 1;
  std::vector<Group> groups(count_of(kept));
  std::int64_t offset = 0;
  for_each_index(shape,
                 [&](const Shape& index) { groups[offset_of(index, kept)].push_back(offset++); });
  return groups;
}

Twin with_values(Twin result, const std::vector<double>& values,
                 const std::vector<double>& errors) {
  for (std::size_t i = 0; i < values.size(); ++i) result.push(values[i], errors[i]);
  return result;
}

/// One spatial axis of a window. A 1-D image has a trivial one as its height.
struct Slide {
  std::int64_t input = 1, kernel = 1, stride = 1, dilation = 1, before = 0, output = 1;
  bool transposed = false;

  /// The input position that `tap` joins to an output position, or -1.
  [[nodiscard]] std::int64_t source(std::int64_t position, std::int64_t tap) const {
    std::int64_t at = position * stride - before + tap * dilation;
    if (transposed) {
      at = position + before - tap * dilation;
      at = at % stride == 0 ? at / stride : -1;
    }
    return at >= 0 && at < input ? at : -1;
  }
};

struct Geometry {
  Geometry(const Shape& image, const Shape& kernel, const Window& window, bool transposed)
      : shape(image) {
    for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
      const auto of = [&](const Shape& figures, std::int64_t usual) {
        return figures.empty() ? usual : figures[axis];
      };
      Slide& s = axis + 1 == kernel.size() ? x : y;
      s = {image[axis + 2],
           kernel[axis],
           of(window.stride, 1),
           of(window.dilation, 1),
           of(window.pad_before, 0),
           0,
           transposed};
      const std::int64_t excess = s.dilation * (s.kernel - 1) - s.before - of(window.pad_after, 0);
      s.output = transposed ? (s.input - 1) * s.stride + excess + 1
                            : (s.input - excess - 1) / s.stride + 1;
      shape[axis + 2] = s.output;
    }
  }

  /// For an index of the result: each offset in an input plane, with its offset in a kernel plane.
  [[nodiscard]] std::vector<std::pair<std::int64_t, std::int64_t>> taps(const Shape& index) const {
    std::vector<std::pair<std::int64_t, std::int64_t>> found;
    found.reserve(y.kernel * x.kernel);
    for (std::int64_t i = 0; i < y.kernel; ++i) {
      for (std::int64_t j = 0; j < x.kernel; ++j) {
        const std::int64_t row = y.source(index.size() == 4 ? index[2] : 0, i);
        const std::int64_t column = x.source(index.back(), j);
        if (row >= 0 && column >= 0) found.emplace_back(row * x.input + column, i * x.kernel + j);
      }
    }
    return found;
  }

  Slide y, x;
  Shape shape;
};

Twin convolve(const Array& array, const Twin& x, const Twin& weight, const Window& window,
              std::int64_t groups, bool transposed) {
  const Geometry g(x.shape, Shape(weight.shape.begin() + 2, weight.shape.end()), window,
                   transposed);
  const std::int64_t inputs = x.shape[1] / groups;
  const std::int64_t outputs = transposed ? weight.shape[1] : weight.shape[0] / groups;
  Twin result{array, g.shape, floating(promoted(x.dtype, weight.dtype))};
  result.shape[1] = outputs * groups;
  for_each_index(result.shape, [&](const Shape& index) {
    const auto taps = g.taps(index);
    Sum sum;
    for (std::int64_t c = 0; c < inputs; ++c) {
      const std::int64_t channel = index[1] / outputs * inputs + c;
      const std::int64_t plane = (index[0] * x.shape[1] + channel) * g.y.input * g.x.input;
      const std::int64_t filter =
          transposed ? channel * outputs + index[1] % outputs : index[1] * inputs + c;
      for (const auto& [pixel, tap] : taps) {
        sum.add_product(x, plane + pixel, weight, filter * g.y.kernel * g.x.kernel + tap);
      }
    }
    result.push(sum.total, sum.error(result.dtype));
  });
  return result;
}

Twin pool(const std::string& name, const Array& array, const Twin& x, const Shape& kernel,
          const Window& window) {
  const Geometry g(x.shape, kernel, window, false);
  Twin result{array, g.shape, name == "mean" ? floating(x.dtype) : x.dtype};
  for_each_index(result.shape, [&](const Shape& index) {
    const std::int64_t plane = (index[0] * x.shape[1] + index[1]) * g.y.input * g.x.input;
    Group group;
    for (const auto& [pixel, tap] : g.taps(index)) group.push_back(plane + pixel);
    push_reduction(result, name, x, group);
  });
  return result;
}

}  // namespace

Twin reduce(const std::string& name, const Twin& x, const Axes& axes, bool keepdims) {
  Twin result{x.array, {}, x.dtype};
  if (name.starts_with("arg")) {
    result.array = (name == "argmax" ? argmax : argmin)(x.array, axes.at(0), keepdims);
    result.dtype = DType::i64;
  } else if (name == "mean") {
    result.array = mean(x.array, axes, keepdims);
    result.dtype = floating(x.dtype);
  } else if (name == "sum" || name == "prod") {
    result.array = (name == "sum" ? sum : prod)(x.array, axes, keepdims);
    if (!is_floating(x.dtype)) result.dtype = DType::i64;
  } else {
    result.array = (name == "max" ? max : min)(x.array, axes, keepdims);
  }
  for (int axis = 0; axis < std::ssize(x.shape); ++axis) {
    const bool reduced = std::ranges::count(axes, axis) > 0;
    if (!reduced || keepdims) result.shape.push_back(reduced ? 1 : x.shape[axis]);
  }
  for (const Group& group : groups_along(x.shape, axes)) push_reduction(result, name, x, group);
  return result;
}

Twin cumsum(const Twin& x, int axis) {
  const Array array = shoal::cumsum(x.array, axis);
  const DType dtype = is_floating(x.dtype) ? x.dtype : DType::i64;
  std::vector<double> values(x.values.size());
  std::vector<double> errors(x.values.size());
  for (const Group& group : groups_along(x.shape, {axis})) {
    Sum sum;
    for (const std::int64_t i : group) {
      sum.add(x.values[i], x.errors[i]);
      values[i] = sum.total;
      errors[i] = sum.error(dtype);
    }
  }
  return with_values({array, x.shape, dtype}, values, errors);
}

Twin softmax(const Twin& x, int axis) {
  const Twin result{shoal::softmax(x.array, axis), x.shape, floating(x.dtype)};
  std::vector<double> values(x.values.size());
  std::vector<double> errors(x.values.size());
  for (const Group& group : groups_along(x.shape, {axis})) {
    if (group.empty()) continue;
    const double top = x.values[group[place_of_extreme(x, group, 1)]];
    const double inherited = 2 * largest_error(x, group);
    long double total = 0;
    for (const std::int64_t i : group) total += std::exp(x.values[i] - top);
    for (const std::int64_t i : group) {
      values[i] = static_cast<double>(std::exp(x.values[i] - top) / total);
      // An exponential, whose error grows with its argument, a sum of such, and a quotient.
      const double units = 12 + 2 * std::min(top - x.values[i], 1e3);
      errors[i] = values[i] * (units * epsilon(result.dtype) + inherited);
    }
  }
  return with_values(result, values, errors);
}

Twin layer_norm(const Twin& x, const Twin& weight, const Twin& bias, double offset) {
  Twin result{shoal::layer_norm(x.array, weight.array, bias.array, offset), x.shape,
              floating(x.dtype)};
  const auto count = static_cast<double>(x.shape.back());
  for (const Group& row : groups_along(x.shape, {static_cast<int>(x.shape.size()) - 1})) {
    const Sum sum = sum_of(x, row);
    const double centre = sum.total / count;
    long double squares = 0;
    for (const std::int64_t i : row) squares += std::pow(x.values[i] - centre, 2);
    const double deviation = std::sqrt(static_cast<double>(squares) / count + offset);
    const double drift = (sum.error(result.dtype) / count + largest_error(x, row)) / deviation;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const double z = (x.values[row[i]] - centre) / deviation;
      Sum terms;
      terms.add(z * weight.values[i], drift * (1 + std::abs(z)) * std::abs(weight.values[i]));
      terms.add(bias.values[i], 0);
      result.push(terms.total, terms.error(result.dtype));
    }
  }
  return result;
}

Twin matmul(const Twin& a, const Twin& b) {
  const auto batch_of = [](const Twin& x) {
    return Shape(x.shape.begin(), x.shape.end() - std::min<std::ptrdiff_t>(2, std::ssize(x.shape)));
  };
  const std::int64_t rows = a.shape.size() > 1 ? a.shape.end()[-2] : 1;
  const std::int64_t columns = b.shape.size() > 1 ? b.shape.back() : 1;
  const std::int64_t depth = a.shape.back();
  const Shape batch = broadcast(batch_of(a), batch_of(b));
  Twin result{shoal::matmul(a.array, b.array), batch, promoted(a.dtype, b.dtype)};
  if (a.shape.size() > 1) result.shape.push_back(rows);
  if (b.shape.size() > 1) result.shape.push_back(columns);

  for_each_index(batch, [&](const Shape& index) {
    const std::int64_t left = offset_of(index, batch_of(a)) * rows * depth;
    const std::int64_t right = offset_of(index, batch_of(b)) * depth * columns;
    for (std::int64_t i = 0; i < rows; ++i) {
      std::vector<Sum> row(columns);
      for (std::int64_t k = 0; k < depth; ++k) {
        for (std::int64_t j = 0; j < columns; ++j) {
          row[j].add_product(a, left + i * depth + k, b, right + k * columns + j);
        }
      }
      for (const Sum& sum : row) result.push(sum.total, sum.error(result.dtype));
    }
  });
  return result;
}

Twin conv(const Twin& x, const Twin& weight, const Window& window, std::int64_t groups) {
  return convolve(shoal::conv(x.array, weight.array, window, groups), x, weight, window, groups,
                  false);
}

Twin conv_transpose(const Twin& x, const Twin& weight, const Window& window, std::int64_t groups) {
  return convolve(shoal::conv_transpose(x.array, weight.array, window, groups), x, weight, window,
                  groups, true);
}

Twin max_pool(const Twin& x, const Shape& kernel, const Window& window) {
  return pool("max", shoal::max_pool(x.array, kernel, window), x, kernel, window);
}

Twin average_pool(const Twin& x, const Shape& kernel, const Window& window) {
  return pool("mean", shoal::average_pool(x.array, kernel, window), x, kernel, window);
}

}  // namespace shoal::test
