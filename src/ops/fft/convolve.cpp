// Linear convolution, as a product of padded spectra.

#include <shoal/fft.h>

#include <algorithm>

#include "ops/common.h"
#include "runtime/fourier.h"

namespace shoal::fft {
namespace {

/// The full convolution over `axes`, followed by zeros up to lengths that are quick to transform.
Array padded_convolution(const Array& a, const Array& b, const Axes& axes) {
  const DType dtype = common_float_type({a, b});
  const auto widened = [&](const Array& x) {
    return promoted(x, is_complex(x.dtype()) ? complex_type(dtype) : real_type(dtype));
  };
  if (axes.empty()) return widened(a) * widened(b);
  Shape lengths;
  for (const int axis : axes) {
    // A real transform is quickest at an even length.
    const std::int64_t unit = !is_complex(dtype) && axis == axes.back() ? 2 : 1;
    lengths.push_back(unit * convolution_length(ceil_div(a.shape(axis) + b.shape(axis) - 1, unit)));
  }
  if (is_complex(dtype)) {
    return ifftn(fftn(widened(a), lengths, axes) * fftn(widened(b), lengths, axes), lengths, axes);
  }
  return irfftn(rfftn(widened(a), lengths, axes) * rfftn(widened(b), lengths, axes), lengths, axes);
}

void check_shapes(const Array& a, const Array& b, ConvolveMode mode, const Axes& axes) {
  const auto refuse = [&](std::string_view cause) {
    fail("convolve: {}: {} and {}", cause, to_string(a.shape()), to_string(b.shape()));
  };
  if (a.ndim() != b.ndim()) refuse("the numbers of axes differ");
  bool a_longer = false;
  bool b_longer = false;
  for (int axis = 0; axis < a.ndim(); ++axis) {
    const std::int64_t m = a.shape(axis);
    const std::int64_t n = b.shape(axis);
    const bool convolved = std::ranges::count(axes, axis) > 0;
    if (convolved && std::min(m, n) == 0) refuse(fmt::format("axis {} has length 0", axis));
    if (m == n || m == 1 || n == 1) continue;
    if (!convolved) refuse(fmt::format("axis {} is not convolved, and does not broadcast", axis));
    (m > n ? a_longer : b_longer) = true;
  }
  if (mode == ConvolveMode::valid && a_longer && b_longer) {
    refuse("in the valid mode, one input must fit inside the other");
  }
}

}  // namespace

Array convolve(const Array& a, const Array& b, ConvolveMode mode, const std::optional<Axes>& axes) {
  Axes convolved =
      axes ? normalize_axes("convolve", *axes, a.ndim()) : Axes(row_major_order(a.ndim()));
  std::ranges::sort(convolved);
  check_shapes(a, b, mode, convolved);

  // Along an axis where an input has one value, convolving is multiplying.
  Axes transformed = convolved;
  std::erase_if(transformed, [&](int axis) { return a.shape(axis) == 1 || b.shape(axis) == 1; });
  Array result = padded_convolution(a, b, transformed);
  for (const int axis : convolved) {
    const std::int64_t m = a.shape(axis);
    const std::int64_t n = b.shape(axis);
    const std::int64_t whole = m + n - 1;
    const std::int64_t kept = mode == ConvolveMode::full   ? whole
                              : mode == ConvolveMode::same ? m
                                                           : std::abs(m - n) + 1;
    const std::int64_t start = (whole - kept) / 2;
    result = slice(result, axis, start, start + kept);
  }
  return result;
}

}  // namespace shoal::fft
