// The array functions that a program may name. Their arguments are converted by their C++ types.

#include <shoal/fft.h>
#include <shoal/indexing.h>
#include <shoal/linalg.h>
#include <shoal/nn.h>
#include <shoal/random.h>
#include <shoal/statistics.h>

#include <tuple>

#include "program.h"

namespace shoal::web {
namespace {

template <class T>
T convert(const Arguments& arguments, const val& value) {
  if constexpr (std::is_same_v<T, Array>) {
    return arguments.array(value);
  } else if constexpr (std::is_same_v<T, Arrays>) {
    return arguments.arrays(value);
  } else if constexpr (std::is_same_v<T, std::optional<Array>>) {
    return is_absent(value) ? T() : arguments.array(value);
  } else if constexpr (std::is_same_v<T, fft::Norm>) {
    return choose<T>(value, {"backward", "ortho", "forward"});
  } else if constexpr (std::is_same_v<T, GridIndexing>) {
    return choose<T>(value, {"xy", "ij"});
  } else if constexpr (std::is_same_v<T, Window>) {
    Window window;
    read_option(value, "stride", window.stride);
    read_option(value, "dilation", window.dilation);
    read_option(value, "padding", window.pad_before);
    window.pad_after = window.pad_before;
    return window;
  } else if constexpr (std::is_same_v<T, fft::StftOptions>) {
    fft::StftOptions options;
    read_option(value, "n", options.n);
    read_option(value, "hop", options.hop);
    read_option(value, "center", options.center);
    return options;
  } else {
    T result{};
    read(value, result);
    return result;
  }
}

template <class Result, class... Parameters>
Function bind(Result (*function)(Parameters...)) {
  return [function](const Arguments& arguments) -> Arrays {
    int place = 0;
    // Braces convert the arguments in order.
    const std::tuple<std::decay_t<Parameters>...> converted{
        convert<std::decay_t<Parameters>>(arguments, arguments[place++])...};
    if constexpr (std::is_same_v<Result, Array>) {
      return {std::apply(function, converted)};
    } else if constexpr (std::is_same_v<Result, Arrays>) {
      return std::apply(function, converted);
    } else if constexpr (std::is_same_v<Result, linalg::Lu>) {
      const auto [p, l, u] = std::apply(function, converted);
      return {p, l, u};
    } else {
      const auto [first, second] = std::apply(function, converted);
      return {first, second};
    }
  };
}

/// Its arguments are a program, the arrays to differentiate by, and the others that it reads.
Arrays differentiate(const Arguments& arguments) {
  const Arrays captured = arguments.arrays(arguments[2]);
  const std::function<Array(const Arrays&)> function = [&](Arrays inputs) {
    inputs.insert(inputs.end(), captured.begin(), captured.end());
    return run_program(arguments[0], std::move(inputs)).front();
  };
  auto [value, results] = value_and_grad(function, arguments.arrays(arguments[1]));
  results.insert(results.begin(), value);
  return results;
}

Array integer_range(std::int64_t start, std::int64_t stop, std::int64_t step, DType dtype) {
  return arange(start, stop, step, dtype);
}
Array rounded(const Array& x, int decimals) { return round(x, decimals); }
Array with_slice(const Array& x, const Array& values, const Shape& starts) {
  if (std::ssize(starts) != x.ndim() || values.ndim() != x.ndim()) {
    fail("updateSlice: the values and the starts must each have all the array's axes");
  }
  std::vector<Slice> slices;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (starts[axis] < 0 || starts[axis] > x.shape(axis) - values.shape(axis)) {
      fail("updateSlice: the values do not fit at {} along axis {}", starts[axis], axis);
    }
    slices.push_back({starts[axis], starts[axis] + values.shape(axis)});
  }
  return update_slice(x, slices, values);
}
Array hann(std::int64_t n) { return fft::hann(n); }
Array einsum_of(const std::string& equation, const Arrays& arrays) {
  return einsum(equation, arrays);
}
Array attention(const Array& query, const Array& key, const Array& value, bool causal) {
  return nn::attention(query, key, value, {.causal = causal});
}
Array cross_entropy(const Array& logits, const Array& targets) {
  return nn::cross_entropy(logits, targets);
}

}  // namespace

const std::map<std::string, Function>& functions() {
  // clang-format off
  static const std::map<std::string, Function> all = {
      {"array", [](const Arguments& given) { return Arrays{array_from(given[0])}; }},
      {"stored", [](const Arguments& given) { return Arrays{object<Array>(given[0])}; }},
      {"valueAndGrad", differentiate}, {"stopGradient", bind(stop_gradient)},

      {"full", bind(full)}, {"arange", bind(integer_range)},
      {"floatRange", bind(arange<double>)}, {"linspace", bind(linspace)}, {"eye", bind(eye)},
      {"diag", bind(diag)}, {"tril", bind(tril)}, {"triu", bind(triu)},
      {"meshgrid", bind(meshgrid)},
      {"uniform", bind(random::uniform)}, {"normal", bind(random::normal)},

      {"reshape", bind(reshape)}, {"transpose", bind(transpose)}, {"expandDims", bind(expand_dims)},
      {"squeeze", bind(squeeze)}, {"broadcastTo", bind(broadcast_to)}, {"slice", bind(slice)},
      {"concatenate", bind(concatenate)}, {"stack", bind(stack)}, {"take", bind(take)},
      {"astype", bind(astype)}, {"oneHot", bind(one_hot)}, {"sort", bind(sort)},
      {"argsort", bind(argsort)}, {"topK", bind(top_k)}, {"roll", bind(roll)},
      {"repeat", bind(repeat)}, {"updateSlice", bind(with_slice)}, {"bincount", bind(bincount)},

      {"negative", bind(negative)}, {"abs", bind(abs)}, {"sign", bind(sign)},
      {"square", bind(square)}, {"floor", bind(floor)}, {"ceil", bind(ceil)},
      {"round", bind(rounded)}, {"sqrt", bind(sqrt)}, {"exp", bind(exp)}, {"log", bind(log)},
      {"sin", bind(sin)}, {"cos", bind(cos)}, {"tanh", bind(tanh)}, {"erf", bind(erf)},
      {"sigmoid", bind(sigmoid)}, {"relu", bind(relu)}, {"gelu", bind(gelu)},
      {"real", bind(real)}, {"imag", bind(imag)}, {"conj", bind(conj)}, {"angle", bind(angle)},

      {"add", bind(add)}, {"subtract", bind(subtract)}, {"multiply", bind(multiply)},
      {"divide", bind(divide)}, {"power", bind(power)}, {"maximum", bind(maximum)},
      {"minimum", bind(minimum)}, {"equal", bind(equal)}, {"less", bind(less)},
      {"greater", bind(greater)}, {"complex", bind(complex)}, {"where", bind(where)},
      {"clip", bind(clip)},

      {"sum", bind(sum)}, {"prod", bind(prod)}, {"mean", bind(mean)}, {"max", bind(max)},
      {"min", bind(min)}, {"argmax", bind(argmax)}, {"argmin", bind(argmin)},
      {"cumsum", bind(cumsum)}, {"softmax", bind(softmax)}, {"variance", bind(var)},
      {"std", bind(stddev)}, {"median", bind(median)}, {"diff", bind(diff)},
      {"interp", bind(interp)}, {"dot", bind(dot)},
      {"matmul", bind(matmul)}, {"einsum", bind(einsum_of)},

      {"cholesky", bind(linalg::cholesky)}, {"lu", bind(linalg::lu)}, {"qr", bind(linalg::qr)},
      {"solve", bind(linalg::solve)}, {"solveTriangular", bind(linalg::solve_triangular)},
      {"inv", bind(linalg::inv)}, {"det", bind(linalg::det)}, {"slogdet", bind(linalg::slogdet)},

      {"conv", bind(conv)}, {"maxPool", bind(max_pool)}, {"averagePool", bind(average_pool)},
      {"layerNorm", bind(layer_norm)}, {"dropout", bind(nn::dropout)},
      {"attention", bind(attention)}, {"crossEntropy", bind(cross_entropy)},

      {"fft", bind(fft::fft)}, {"ifft", bind(fft::ifft)}, {"rfft", bind(fft::rfft)},
      {"irfft", bind(fft::irfft)}, {"fftn", bind(fft::fftn)}, {"ifftn", bind(fft::ifftn)},
      {"hann", bind(hann)}, {"stft", bind(fft::stft)}, {"istft", bind(fft::istft)},
  };
  // clang-format on
  return all;
}

}  // namespace shoal::web
