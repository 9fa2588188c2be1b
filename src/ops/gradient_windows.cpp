// Gradients of convolution and pooling.

#include <limits>

#include "ops/common.h"
#include "ops/gradient_rules.h"

namespace shoal {
namespace {

Shape spatial(const Array& x) { return {x.shape().begin() + 2, x.shape().end()}; }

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
  const auto with_spatial = [&](Shape head) {
    head.insert(head.end(), image.shape().begin() + 2, image.shape().end());
    return head;
  };
  const std::int64_t batch = image.shape(0);
  const std::int64_t depth = image.shape(1) / groups;
  const Array grouped = reshape(image, with_spatial({batch, groups, depth}));
  const Array turned = reshape(swapaxes(grouped, 0, 2), with_spatial({depth, groups * batch}));
  Array sums = conv(turned, swapaxes(g, 0, 1),
                    {window.dilation, window.stride, window.pad_before, window.pad_after}, groups);
  for (int axis = 0; axis < std::ssize(kernel); ++axis)
    sums = slice(sums, axis + 2, 0, kernel[axis]);
  return swapaxes(sums, 0, 1);
}

/// Where each tap of each window lies along one axis, as [tap, position].
Array tap_places(const primitive::Pool& pool, std::size_t axis, std::int64_t count) {
  const Window& window = pool.window;
  return expand_dims(arange(0, pool.kernel[axis]) * window.dilation[axis], {1}) +
         (arange(0, count) * window.stride[axis] - window.pad_before[axis]);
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

/// Each window's gradient is shared evenly among its taps, or among its largest.
Array pool_gradient(const primitive::Pool& pool, const Backward& step) {
  const Array& x = step.inputs[0];
  const Array& y = step.result;
  // As [tap y, tap x, y, x], or [tap, x].
  Array places = 0;
  Array inside = true;
  const int axes = x.ndim() - 2;
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t length = x.shape(axis + 2);
    Array along = tap_places(pool, axis, y.shape(axis + 2));
    if (axes == 2) along = expand_dims(along, {1 - axis, 3 - axis});
    inside = logical_and(inside, logical_and(greater_equal(along, 0), less(along, length)));
    places = places * length + clip(along, 0, length - 1);
  }
  const Shape taps{element_count(pool.kernel), element_count(spatial(y))};
  places = reshape(places, taps);
  Array counted = reshape(inside, taps);

  const Shape lines{x.shape(0), x.shape(1), 1, taps[1]};
  const Array flat = reshape(x, {x.shape(0), x.shape(1), -1});
  if (!pool.average)
    counted = logical_and(counted, equal(take(flat, places, 2), reshape(y, lines)));
  const Array sharers = sum(astype(counted, x.dtype()), Axes{-2}, true);
  const Array shares = where(counted, reshape(step.cotangent, lines) / maximum(sharers, 1), 0);
  return reshape(scatter_sum(shares, places, 2, flat.shape(2)), x.shape());
}

}  // namespace shoal
