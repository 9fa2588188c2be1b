// Gradients of convolution and pooling.

#include <limits>

#include "ops/autodiff/rules.h"
#include "ops/common.h"
#include "ops/windows.h"

namespace shoal {
namespace {

Shape spatial(const Array& x) { return shape_from(x, 2); }

/// A plain convolution of an image of `shape`, run backwards from `g`.
Array spread_back(const Array& g, const Array& weight, Window window, std::int64_t groups,
                  const Shape& shape) {
  // The last window need not reach the image's end.
  for (std::size_t axis = 0; axis < window.stride.size(); ++axis) {
    const std::int64_t reach = (g.shape()[axis + 2] - 1) * window.stride[axis] +
                               (weight.shape()[axis + 2] - 1) * window.dilation[axis] + 1;
    window.pad_after[axis] = reach - window.pad_before[axis] - shape[axis + 2];
  }
  return conv_transpose(g, weight, window, groups);
}

/// For the filters of a plain convolution. It is a convolution too, whose channels are the batch
/// and whose filters are `g`.
Array filter_gradient(const Array& image, const Array& g, const Window& window, std::int64_t groups,
                      const Shape& kernel) {
  const std::int64_t batch = image.shape(0);
  const std::int64_t depth = image.shape(1) / groups;
  const Array grouped = reshape(image, joined({batch, groups, depth}, spatial(image)));
  const Array transposed =
      reshape(swapaxes(grouped, 0, 2), joined({depth, groups * batch}, spatial(image)));
  Array sums = conv(transposed, swapaxes(g, 0, 1),
                    {window.dilation, window.stride, window.pad_before, window.pad_after}, groups);
  for (int axis = 0; axis < std::ssize(kernel); ++axis)
    sums = slice(sums, axis + 2, 0, kernel[axis]);
  return swapaxes(sums, 0, 1);
}

}  // namespace

Gradients conv_gradients(const primitive::Conv& conv, const Backward& step) {
  const Array& x = step.inputs[0];
  const Array& weight = step.inputs[1];
  Array g = step.cotangent;
  Window window = conv.window;
  if (!conv.transposed) {
    return {spread_back(g, weight, window, conv.groups, x.shape()),
            filter_gradient(x, g, window, conv.groups, spatial(weight))};
  }
  // What negative padding added to the result depends on nothing.
  for (int axis = 0; axis < std::ssize(window.stride); ++axis) {
    const std::int64_t before = std::min<std::int64_t>(window.pad_before[axis], 0);
    const std::int64_t after = std::min<std::int64_t>(window.pad_after[axis], 0);
    g = slice(g, axis + 2, -before, std::max<std::int64_t>(g.shape(axis + 2) + after, 0));
    window.pad_before[axis] -= before;
    window.pad_after[axis] -= after;
  }
  if (g.size() == 0) return {std::nullopt, std::nullopt};
  return {shoal::conv(g, weight, window, conv.groups),
          filter_gradient(g, x, window, conv.groups, spatial(weight))};
}

/// Each window's gradient is shared evenly among its taps, or goes to the first of its largest.
Array pool_gradient(const primitive::Pool& pool, const Backward& step) {
  const Array& x = step.inputs[0];
  const Array& y = step.result;
  auto [places, counted] = taps_of(x, y, pool.kernel, pool.window);
  const Shape lines{x.shape(0), x.shape(1), 1, places.shape(1)};
  const Array flat = reshape(x, {x.shape(0), x.shape(1), -1});
  Array share = reshape(step.cotangent, lines);
  if (pool.average) {
    share = share / maximum(sum(astype(counted, x.dtype()), Axes{-2}, true), 1);
  } else {
    const Array seen = take(flat, places, 2);
    const Array largest =
        logical_and(counted, logical_or(equal(seen, reshape(y, lines)), isnan(seen)));
    // f32 has vector kernels on every device.
    const Array taps = along_axis(arange(0, places.shape(0), 1, x.dtype()), 2, 4);
    counted = equal(taps, min(where(largest, taps, places.shape(0)), Axes{-2}, true));
  }
  const Array shares = where(counted, share, 0);
  return reshape(scatter_sum(shares, places, 2, flat.shape(2)), x.shape());
}

}  // namespace shoal
