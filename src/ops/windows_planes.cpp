// Windows over volumes. The first spatial axis joins the batch, so the kernels for images do the
// work.

#include "ops/common.h"
#include "ops/indexing/scatter.h"
#include "ops/windows.h"

namespace shoal {
namespace {

Shape without_first(const Shape& figures) { return {figures.begin() + 1, figures.end()}; }

Window within_plane(const Window& window) {
  return {without_first(window.stride), without_first(window.dilation),
          without_first(window.pad_before), without_first(window.pad_after)};
}

/// From [batch, channels, planes, rest...] to [batch * planes, channels, rest...]. Where that takes
/// a copy, it is the channels-last one that the kernels need anyway.
Array planes_as_batch(const Array& x) {
  const Array last = move_axis(x, 1, -1);
  return move_axis(reshape(last, joined({x.shape(0) * x.shape(2)}, shape_from(last, 2))), -1, 1);
}

Array planes_from_batch(const Array& x, std::int64_t batch) {
  return swapaxes(reshape(x, joined({batch, x.shape(0) / batch}, shape_from(x, 1))), 1, 2);
}

}  // namespace

/// A convolution for each tap along the first axis, each fused with its addition to the others.
Array conv_by_planes(const Array& x, const Array& weight, const Window& window, std::int64_t groups,
                     const Shape& shape) {
  const Array last = move_axis(x, 1, -1);
  const Array dense = Node::make(primitive::Contiguous{}, x.dtype(), last.shape(), {last});
  const Array padded =
      move_axis(pad_along(dense, 1, window.pad_before[0], window.pad_after[0]), -1, 1);
  std::vector<Array> terms;
  for (std::int64_t tap = 0; tap < weight.shape(2); ++tap) {
    const Array planes =
        slice(slice(padded, 2, tap * window.dilation[0], {}, window.stride[0]), 2, 0, shape[2]);
    terms.push_back(
        conv(planes_as_batch(planes), nth(weight, 2, tap), within_plane(window), groups));
  }
  return planes_from_batch(add_n(terms), shape[0]);
}

/// Each tap along the first axis gets output channels of its own, which are then added in place.
Array conv_transpose_by_planes(const Array& x, const Array& weight, const Window& window,
                               std::int64_t groups, const Shape& shape) {
  const std::int64_t taps = weight.shape(2);
  const Array filters =
      reshape(weight, joined({weight.shape(0), weight.shape(1) * taps}, shape_from(weight, 3)));
  const Array spread = conv_transpose(planes_as_batch(x), filters, within_plane(window), groups);
  const Array parts = swapaxes(reshape(spread, {shape[0], x.shape(2), shape[1], taps, -1}), 1, 2);
  const Array places =
      positions(parts, 2) * window.stride[0] + positions(parts, 3) * window.dilation[0];
  // What the padding trims goes to a spare plane at either end.
  const Array kept = clip(squeeze(places, {-1}) + (1 - window.pad_before[0]), 0, shape[2] + 1);
  return reshape(slice(scatter_sum(parts, kept, 2, shape[2] + 2), 2, 1, -1), shape);
}

/// A maximum or an average over a box is one over its planes, and then one across them.
Array pool_by_planes(const Array& x, const Shape& kernel, const Window& window, bool average,
                     const Shape& shape) {
  const auto pool = average ? average_pool : max_pool;
  const Array planes = pool(planes_as_batch(x), without_first(kernel), within_plane(window));
  const Array lines =
      reshape(planes_from_batch(planes, shape[0]), {shape[0], shape[1], x.shape(2), -1});
  const Window across{{window.stride[0], 1},
                      {window.dilation[0], 1},
                      {window.pad_before[0], 0},
                      {window.pad_after[0], 0}};
  return reshape(pool(lines, {kernel[0], 1}, across), shape);
}

}  // namespace shoal
