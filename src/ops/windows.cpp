// Convolution and pooling.

#include "ops/windows.h"

#include <shoal/indexing.h>
#include <shoal/vision.h>

#include <algorithm>
#include <limits>

#include "graph/precision.h"
#include "ops/autodiff/custom.h"
#include "ops/common.h"

namespace shoal {
namespace {

/// Bounds every figure of a window, so that positions fit in a GPU's 32 bits.
constexpr std::int64_t largest_window_figure = 1 << 24;

void check_image(std::string_view function, const Array& x) {
  if (x.ndim() < 3) {
    fail("{}: the input must be [batch, channels, spatial...], not {}", function,
         to_string(x.shape()));
  }
}

void check_figures(std::string_view function, std::string_view name, const Shape& figures,
                   const Array& x, std::int64_t least) {
  const auto in_range = [&](std::int64_t figure) {
    return figure >= least && figure <= largest_window_figure;
  };
  if (std::ssize(figures) != x.ndim() - 2 || !std::ranges::all_of(figures, in_range)) {
    fail("{}: the {} {} needs a value from {} to {} for each spatial axis of {}", function, name,
         to_string(figures), least, largest_window_figure, to_string(x.shape()));
  }
}

/// `window` with its defaults filled in, and checked along with the kernel.
Window complete(std::string_view function, Window window, const Shape& kernel, const Array& x,
                std::int64_t least_padding = 0) {
  const auto fill = [&](std::string_view name, Shape& figures, std::int64_t usual,
                        std::int64_t least) {
    if (figures.empty()) figures.assign(x.ndim() - 2, usual);
    check_figures(function, name, figures, x, least);
  };
  check_figures(function, "kernel", kernel, x, 1);
  fill("stride", window.stride, 1, 1);
  fill("dilation", window.dilation, 1, 1);
  fill("padding", window.pad_before, 0, least_padding);
  fill("padding", window.pad_after, 0, least_padding);
  return window;
}

Shape output_shape(std::string_view function, const Array& x, std::int64_t channels,
                   const Shape& kernel, const Window& window, bool transposed = false) {
  Shape shape{x.shape(0), channels};
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    const std::int64_t length = x.shape()[2 + axis];
    const std::int64_t reach = (kernel[axis] - 1) * window.dilation[axis] + 1;
    const std::int64_t padding = window.pad_before[axis] + window.pad_after[axis];
    const std::int64_t span = transposed ? (length - 1) * window.stride[axis] + reach - padding
                                         : length + padding - reach;
    if (span < 0) {
      fail("{}: the kernel {} does not fit in the input {} with its padding", function,
           to_string(kernel), to_string(x.shape()));
    }
    shape.push_back(transposed ? span : span / window.stride[axis] + 1);
  }
  return shape;
}

Array convolve(std::string_view function, const Array& x, const Array& weight, const Window& given,
               std::int64_t groups, bool transposed) {
  check_image(function, x);
  if (weight.ndim() != x.ndim() || groups < 1 || groups > largest_window_figure ||
      weight.shape(0) % groups != 0 || x.shape(1) % groups != 0 ||
      (transposed ? weight.shape(0) != x.shape(1) : weight.shape(1) != x.shape(1) / groups)) {
    fail("{}: the input {} does not match the weight {} in {} group(s)", function,
         to_string(x.shape()), to_string(weight.shape()), groups);
  }
  const Shape kernel(weight.shape().begin() + 2, weight.shape().end());
  Window window = complete(function, given, kernel, x, transposed ? -largest_window_figure : 0);
  const std::int64_t channels = transposed ? weight.shape(1) * groups : weight.shape(0);
  Shape shape = output_shape(function, x, channels, kernel, window, transposed);

  const DType dtype = float_type(common_float_type({x, weight}));
  if (x.size() == 0 || element_count(shape) == 0) return zeros(shape, dtype);
  const DType wide = real_type(dtype);
  if (x.ndim() > 4) {
    const auto by_planes = transposed ? conv_transpose_by_planes : conv_by_planes;
    return astype(by_planes(astype(x, wide), astype(weight, wide), window, groups, shape), dtype);
  }
  const std::optional<Array> half = groups == 1 ? half_weight(weight, x) : std::nullopt;
  return astype(
      Node::make(primitive::Conv{std::move(window), groups, transposed}, wide, std::move(shape),
                 {astype(x, wide), half ? *half : astype(weight, wide)}),
      dtype);
}

Array byte_max_pool(const Array& x, const primitive::Pool& pool, const Shape& shape) {
  const auto in_floats = [=](const std::vector<Array>& inputs, const Capabilities&) {
    return astype(Node::make(pool, DType::f32, shape, {astype(inputs[0], DType::f32)}), DType::u8);
  };
  return with_composition(Node::make(pool, DType::u8, shape, {x}),
                          {&Capabilities::byte_kernels, in_floats});
}

Array pool(std::string_view function, const Array& x, const Shape& kernel, const Window& given,
           bool average) {
  check_image(function, x);
  Window window = complete(function, given, kernel, x);
  Shape shape = output_shape(function, x, x.shape(1), kernel, window);
  if (x.size() == 0 && element_count(shape) > 0) {
    fail("{}: a spatial axis of {} is empty", function, to_string(x.shape()));
  }
  const DType dtype = average ? float_type(common_float_type({x})) : x.dtype();
  if (is_64_bit_integer(dtype)) unsupported("{}: {} is not supported", function, name_of(dtype));
  // The narrowest float that holds every value.
  const DType wide = is_integer(dtype) && size_of(dtype) == 4 ? DType::f64 : real_type(dtype);
  if (x.size() == 0) return zeros(shape, dtype);
  if (x.ndim() > 4)
    return astype(pool_by_planes(astype(x, wide), kernel, window, average, shape), dtype);
  if (dtype == DType::u8) return byte_max_pool(x, {std::move(window), kernel, false}, shape);
  return astype(Node::make(primitive::Pool{std::move(window), kernel, average}, wide,
                           std::move(shape), {astype(x, wide)}),
                dtype);
}

}  // namespace

Array conv(const Array& x, const Array& weight, const Window& window, std::int64_t groups) {
  return convolve("conv", x, weight, window, groups, false);
}

Array conv_transpose(const Array& x, const Array& weight, const Window& window,
                     std::int64_t groups) {
  return convolve("conv_transpose", x, weight, window, groups, true);
}

Array max_pool(const Array& x, const Shape& kernel, const Window& window) {
  return pool("max_pool", x, kernel, window, false);
}

Array average_pool(const Array& x, const Shape& kernel, const Window& window) {
  return pool("average_pool", x, kernel, window, true);
}

Taps taps_of(const Array& x, const Array& result, const Shape& kernel, const Window& window) {
  Taps taps{zeros({1, 1}, counting_type(span_size(x, 2, x.ndim()))), ones({1, 1}, DType::boolean)};
  for (int axis = 0; axis < std::ssize(kernel); ++axis) {
    const std::int64_t length = x.shape(axis + 2);
    // As [earlier taps, tap, earlier windows, window].
    const Array along =
        along_axis(arange(0, kernel[axis]) * window.dilation[axis], 1, 4) +
        (arange(0, result.shape(axis + 2)) * window.stride[axis] - window.pad_before[axis]);
    const Array nearest = clip(along, 0, length - 1);
    const Shape grown{taps.places.shape(0) * kernel[axis], taps.places.shape(1) * along.shape(-1)};
    taps = {
        reshape(expand_dims(taps.places, {1, 3}) * length + astype(nearest, taps.places.dtype()),
                grown),
        reshape(logical_and(expand_dims(taps.inside, {1, 3}), equal(along, nearest)), grown)};
  }
  return taps;
}

std::pair<Array, Array> max_pool_with_indices(const Array& x, const Shape& kernel,
                                              const Window& window) {
  const Array y = max_pool(x, kernel, window);
  if (y.size() == 0) return {y, zeros(y.shape(), DType::i64)};
  const auto [places, inside] = taps_of(x, y, kernel, complete("max_pool", window, kernel, x));
  const Array seen = take(reshape(x, {x.shape(0), x.shape(1), -1}), places, 2);
  const Array found =
      logical_or(equal(seen, reshape(y, {x.shape(0), x.shape(1), 1, -1})), isnan(seen));
  const Array first =
      min(where(logical_and(inside, found), places, span_size(x, 2, x.ndim()) - 1), Axes{2});
  return {y, astype(reshape(first, y.shape()), DType::i64)};
}

/// A shifted view for each tap, so that nothing larger than the image is stored.
Array vision::dilate(const Array& x, const Array& filter, const Window& given) {
  check_image("dilate", x);
  if (filter.ndim() != x.ndim() - 1 || filter.shape(0) != x.shape(1)) {
    fail("dilate: the input {} does not match the filter {}", to_string(x.shape()),
         to_string(filter.shape()));
  }
  const Shape kernel = shape_from(filter, 1);
  const Window window = complete("dilate", given, kernel, x);
  const Shape shape = output_shape("dilate", x, x.shape(1), kernel, window);
  const Array padded = pad(astype(x, float_type(common_float_type({x, filter}))),
                           joined({0, 0}, window.pad_before), joined({0, 0}, window.pad_after),
                           PadMode::constant, -std::numeric_limits<double>::infinity());
  const Array heights = reshape(filter, {x.shape(1), element_count(kernel)});
  std::optional<Array> result;
  for (std::int64_t tap = 0; tap < heights.shape(1); ++tap) {
    Array shifted = padded;
    for (int axis = 0; axis < std::ssize(kernel); ++axis) {
      const std::int64_t step = tap / span_size(filter, axis + 2, filter.ndim()) % kernel[axis];
      shifted = slice(shifted, axis + 2, step * window.dilation[axis], {}, window.stride[axis]);
      shifted = slice(shifted, axis + 2, 0, shape[axis + 2]);
    }
    const Array raised = shifted + along_axis(nth(heights, 1, tap), 1, x.ndim());
    result = result ? maximum(raised, *result, Tie::second) : raised;
  }
  return result.value();
}

}  // namespace shoal
