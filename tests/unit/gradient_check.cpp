#include "gradient_check.h"

#include <cmath>
#include <numeric>

namespace shoal::test {
namespace {

Array as_reals(const Array& x) {
  const bool is_complex = x.dtype() == DType::complex64 || x.dtype() == DType::complex128;
  return is_complex ? shoal::concatenate({real(x), imag(x)}) : x;
}

Arrays arrays_of(const std::vector<Twin>& twins, DType dtype) {
  Arrays arrays;
  for (const Twin& twin : twins) arrays.push_back(array_of(twin.values, twin.shape, dtype));
  return arrays;
}

/// Along a random direction, which a wrong entry anywhere would tilt.
void expect_slope(const Differentiable& loss, std::vector<Twin> inputs, std::size_t moved,
                  const std::vector<double>& gradient) {
  constexpr double step = 1e-6;
  const std::vector<double> direction = sample(inputs[moved].shape, DType::f64).values;
  const auto loss_after = [&](double move) {
    for (std::size_t at = 0; at < direction.size(); ++at)
      inputs[moved].values[at] += move * direction[at];
    return loss(arrays_of(inputs, DType::f64)).item<double>();
  };
  const double ahead = loss_after(step);
  const double behind = loss_after(-2 * step);
  const double size =
      std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
  EXPECT_NEAR(std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0),
              (ahead - behind) / (2 * step), 1e-6 * size + 1e-8 * (std::abs(ahead) + 1));
}

}  // namespace

double distance(const std::vector<double>& actual, const std::vector<double>& expected) {
  if (actual.size() != expected.size()) return HUGE_VAL;
  double off = 0;
  double size = 0;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    off += std::pow(actual[at] - expected[at], 2);
    size += std::pow(expected[at], 2);
  }
  return off == 0 ? 0 : std::sqrt(off / size);
}

void expect_gradients(const Differentiable& function, const std::vector<Twin>& inputs,
                      std::source_location place) {
  const testing::ScopedTrace trace(place.file_name(), static_cast<int>(place.line()), "gradient");
  const Twin weights = sample(as_reals(function(arrays_of(inputs, DType::f64))).shape());
  const auto loss = [&](const Arrays& x) {
    return sum(as_reals(function(x)) * array_of(weights.values, weights.shape, x[0].dtype()));
  };
  std::vector<std::vector<double>> exact;
  {
    const DeviceScope scope(Device::open("cpu"));
    for (const Array& gradient : grad(loss)(arrays_of(inputs, DType::f64))) {
      exact.push_back(read(gradient));
      expect_slope(loss, inputs, exact.size() - 1, exact.back());
    }
  }
  const std::int64_t fallbacks = counters().cpu_fallbacks;
  const Arrays gradients = grad(loss)(arrays_of(inputs, DType::f32));
  eval(gradients);
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    EXPECT_EQ(gradients[at].shape(), inputs[at].shape);
    EXPECT_EQ(gradients[at].dtype(), DType::f32);
    // A hundred times f32's epsilon.
    EXPECT_LE(distance(read(gradients[at]), exact[at]), 1.2e-5) << "input " << at;
  }
  EXPECT_EQ(counters().cpu_fallbacks, fallbacks);
}

}  // namespace shoal::test
