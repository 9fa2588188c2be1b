// The parts of <shoal/nn.h> that the ONNX importer shares.

#include <shoal/nn.h>

#include "ops/autodiff/custom.h"
#include "ops/common.h"

namespace shoal::nn {
namespace {

void require_channels(std::string_view function, const Array& x) {
  if (x.ndim() < 2) {
    fail("{}: the input must be [batch, channels, ...], not {}", function, to_string(x.shape()));
  }
}

}  // namespace

Array relu6(const Array& x) { return clip(x, 0, 6, Tie::second); }

Array leaky_relu(const Array& x, double slope) {
  // Every device has a vector form of `maximum`.
  if (!(slope > 0 && slope <= 1)) return prelu(x, slope);
  return with_gradient(maximum(x, x * slope), {x}, [slope](const Backward& step) -> Gradients {
    return {where(greater(step.inputs[0], 0), step.cotangent, step.cotangent * slope)};
  });
}

Array prelu(const Array& x, const Array& slope) { return where(greater(x, 0), x, x * slope); }

Array elu(const Array& x, double alpha) {
  return as_float(
      x, [&](const Array& a) { return relu(a) + expm1(minimum(0, a, Tie::second)) * alpha; });
}

Array selu(const Array& x) {
  return as_float(x,
                  [](const Array& a) { return elu(a, 1.6732632423543772) * 1.0507009873554805; });
}

Array softplus(const Array& x) {
  const auto formula = [](const Array& a) { return relu(a) + log1p(exp(minimum(-a, a))); };
  return with_slope(as_float(x, formula), x, sigmoid);
}

Array batch_norm(const Array& x, const Array& mean, const Array& variance, const Array& weight,
                 const Array& bias, double epsilon) {
  require_channels("batch_norm", x);
  return as_float(x, [&](const Array& a) {
    const auto by_channel = [&](const Array& values) {
      if (values.ndim() > 0 && values.shape() != Shape{x.shape(1)}) {
        fail("batch_norm: {} does not have a value for each channel of {}",
             to_string(values.shape()), to_string(x.shape()));
      }
      return along_axis(astype(values, a.dtype()), 1, x.ndim());
    };
    const Array scale = by_channel(weight) / sqrt(by_channel(variance) + epsilon);
    return (a - by_channel(mean)) * scale + by_channel(bias);
  });
}

Array local_response_norm(const Array& x, std::int64_t size, double alpha, double beta,
                          double bias) {
  require_channels("local_response_norm", x);
  if (size < 1) fail("local_response_norm: the size must be at least 1, not {}", size);
  return as_float(x, [&](const Array& a) {
    if (a.size() == 0) return a;
    // The channels become the rows of an image, so that pooling averages their neighbourhoods.
    const Array image = reshape(square(a), {a.shape(0), 1, a.shape(1), -1});
    const Array energy = average_pool(pad_along(image, 2, (size - 1) / 2, size / 2), {size, 1});
    return a / power(reshape(energy, a.shape()) * alpha + bias, beta);
  });
}

}  // namespace shoal::nn
