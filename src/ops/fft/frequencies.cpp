// Which frequency each output of a transform has, and putting them in rising order.

#include <shoal/fft.h>

#include "ops/common.h"
#include "ops/tabulate.h"

namespace shoal::fft {
namespace {

Array rotated(std::string_view function, Array x, const std::optional<Axes>& axes, bool back) {
  for (const int axis :
       axes ? normalize_axes(function, *axes, x.ndim()) : Axes(row_major_order(x.ndim()))) {
    const std::int64_t cut = (x.shape(axis) + (back ? 0 : 1)) / 2;
    x = concatenate({slice(x, axis, cut, {}), slice(x, axis, 0, cut)}, axis);
  }
  return x;
}

/// `count` frequencies, of which those from `first_negative` on lie below zero.
Array frequencies(std::string_view function, std::int64_t n, double spacing, DType dtype,
                  std::int64_t count, std::int64_t first_negative) {
  if (spacing == 0) fail("{}: the spacing is zero", function);
  const double duration = static_cast<double>(n) * spacing;
  return tabulate(function, count, dtype, [=](std::int64_t k) {
    return static_cast<double>(k < first_negative ? k : k - n) / duration;
  });
}

}  // namespace

Array fftshift(const Array& x, const std::optional<Axes>& axes) {
  return rotated("fftshift", x, axes, false);
}

Array ifftshift(const Array& x, const std::optional<Axes>& axes) {
  return rotated("ifftshift", x, axes, true);
}

Array fftfreq(std::int64_t n, double spacing, DType dtype) {
  return frequencies("fftfreq", n, spacing, dtype, n, n - n / 2);
}

Array rfftfreq(std::int64_t n, double spacing, DType dtype) {
  const std::int64_t count = n < 1 ? n : n / 2 + 1;
  return frequencies("rfftfreq", n, spacing, dtype, count, count);
}

}  // namespace shoal::fft
