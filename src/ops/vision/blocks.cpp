// Moving blocks of pixels to the channels or the batch, and back.

#include <shoal/vision.h>

#include <algorithm>

#include "ops/common.h"

namespace shoal::vision {
namespace {

constexpr std::int64_t largest_block = 1 << 20;

void check_block(std::string_view function, const Array& x, std::int64_t block, bool to_space) {
  if (x.ndim() != 4 || block < 1 || block > largest_block ||
      (to_space ? x.shape(1) % (block * block) : x.shape(2) % block + x.shape(3) % block) != 0) {
    fail("{}: {} is not an image in blocks of {}", function, to_string(x.shape()), block);
  }
}

/// With an entry for every axis of `x`.
Shape margins_of(std::string_view function, const Array& x, const Shape& block,
                 const Shape& given) {
  if (std::ssize(block) != x.ndim() - 2 || x.ndim() == max_rank || element_count(block) == 0 ||
      (!given.empty() && given.size() != block.size()) ||
      std::ranges::any_of(
          given, [](std::int64_t length) { return length < 0 || length > max_elements; })) {
    fail("{}: the block {} and the margins {} do not suit {}", function, to_string(block),
         to_string(given), to_string(x.shape()));
  }
  return given.empty() ? Shape(x.ndim()) : joined({0, 0}, given);
}

}  // namespace

Array depth_to_space(const Array& x, std::int64_t block) {
  check_block("depth_to_space", x, block, true);
  const std::int64_t channels = x.shape(1) / (block * block);
  const Array cells = reshape(x, {x.shape(0), block, block, channels, x.shape(2), x.shape(3)});
  return reshape(transpose(cells, {0, 3, 4, 1, 5, 2}),
                 {x.shape(0), channels, x.shape(2) * block, x.shape(3) * block});
}

Array space_to_depth(const Array& x, std::int64_t block) {
  check_block("space_to_depth", x, block, false);
  const std::int64_t height = x.shape(2) / block;
  const std::int64_t width = x.shape(3) / block;
  const Array cells = reshape(x, {x.shape(0), x.shape(1), height, block, width, block});
  return reshape(transpose(cells, {0, 3, 5, 1, 2, 4}),
                 {x.shape(0), x.shape(1) * block * block, height, width});
}

Array space_to_batch(const Array& x, const Shape& block, const Shape& before, const Shape& after) {
  const Shape first = margins_of("space_to_batch", x, block, before);
  Array result = pad(x, first, margins_of("space_to_batch", x, block, after));
  for (int axis = x.ndim() - 1; axis >= 2; --axis) {
    const std::int64_t side = block[axis - 2];
    Shape shape = result.shape();
    if (shape[axis] % side != 0) {
      fail("space_to_batch: a padded length of {} is no multiple of {}", shape[axis], side);
    }
    shape[axis] /= side;
    Shape cells = shape;
    cells.insert(cells.begin() + axis + 1, side);
    shape[0] *= side;
    result = reshape(move_axis(reshape(result, cells), axis + 1, 0), shape);
  }
  return result;
}

Array batch_to_space(const Array& x, const Shape& block, const Shape& before, const Shape& after) {
  const Shape first = margins_of("batch_to_space", x, block, before);
  const Shape last = margins_of("batch_to_space", x, block, after);
  Array result = x;
  for (int axis = 2; axis < x.ndim(); ++axis) {
    const std::int64_t side = block[axis - 2];
    Shape shape = result.shape();
    if (shape[0] % side != 0 || first[axis] + last[axis] > element_count({shape[axis], side})) {
      fail("batch_to_space: the block {} and the margins do not suit {}", to_string(block),
           to_string(x.shape()));
    }
    shape[0] /= side;
    const Array cells = move_axis(reshape(result, joined({side}, shape)), 0, axis + 1);
    shape[axis] *= side;
    result = slice(reshape(cells, shape), axis, first[axis], shape[axis] - last[axis]);
  }
  return result;
}

}  // namespace shoal::vision
