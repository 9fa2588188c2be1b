#include "base/layout.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "base/error_kinds.h"

namespace shoal {

AxisOrder row_major_order(int rank) {
  AxisOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

AxisOrder inverse(const AxisOrder& order) {
  AxisOrder result(order.size());
  for (int position = 0; position < std::ssize(order); ++position) {
    result[order[position]] = position;
  }
  return result;
}

Dims permuted(const Dims& shape, const AxisOrder& order) {
  Dims result(order.size());
  std::ranges::transform(order, result.begin(), [&](int axis) { return shape[axis]; });
  return result;
}

std::size_t Layout::bytes() const {
  const std::int64_t count = size() * static_cast<std::int64_t>(size_of(dtype));
  if (!std::in_range<std::ptrdiff_t>(count)) {
    fail_as<OutOfMemory>("an array of {} bytes is past WebAssembly's limit of 2 GiB", count);
  }
  return count;
}

Layout Layout::dense(DType dtype, const Dims& shape) {
  Layout result{dtype, shape, Dims(shape.size())};
  std::int64_t stride = 1;
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    result.strides[axis] = stride;
    stride *= shape[axis];
  }
  return result;
}

std::int64_t Layout::size() const {
  return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

bool Layout::is_dense() const {
  std::int64_t expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != expected) return size() == 0;
    expected *= shape[axis];
  }
  return true;
}

bool Layout::is_uniform() const {
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1 && strides[axis] != 0) return false;
  }
  return true;
}

bool Layout::lies_in_quads() const {
  const auto whole = [](std::int64_t count) { return count % 4 == 0; };
  return strides.back() == 1 && whole(shape.back()) && whole(offset) &&
         std::all_of(strides.begin(), strides.end() - 1, whole);
}

AxisOrder Layout::memory_order() const {
  const auto moves = [&](int axis) { return shape[axis] > 1 && strides[axis] != 0; };
  AxisOrder order = row_major_order(rank());
  const auto is_outer = [&](int a, int b) { return std::abs(strides[a]) > std::abs(strides[b]); };
  AxisOrder moving;
  for (const int axis : order) {
    if (moves(axis)) moving.insert(std::ranges::upper_bound(moving, axis, is_outer), axis);
  }
  const int* next = moving.begin();
  for (int& axis : order) {
    if (moves(axis)) axis = *next++;
  }
  return order;
}

Layout Layout::permuted(const AxisOrder& order) const {
  return {dtype, shoal::permuted(shape, order), shoal::permuted(strides, order), offset};
}

Layout Layout::broadcast(const Dims& target) const {
  Layout result{dtype, target, Dims(target.size()), offset};
  const int added = result.rank() - rank();
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1) result.strides[added + axis] = strides[axis];
  }
  return result;
}

Layout Layout::with_unit_axis(int axis) const {
  Layout result = *this;
  result.shape.insert(result.shape.begin() + axis, 1);
  result.strides.insert(result.strides.begin() + axis, 0);
  return result;
}

Layout Layout::as_pairs() const {
  Layout result{real_type(dtype), shape, strides, 2 * offset};
  for (std::int64_t& stride : result.strides) stride *= 2;
  result.shape.push_back(2);
  result.strides.push_back(1);
  return result;
}

Layout Layout::collapsed() const {
  Layout result{dtype, {}, {}, offset};
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] == 1) continue;
    if (!result.shape.empty() && result.strides.back() == strides[axis] * shape[axis]) {
      result.shape.back() *= shape[axis];
      result.strides.back() = strides[axis];
    } else {
      result.shape.push_back(shape[axis]);
      result.strides.push_back(strides[axis]);
    }
  }
  return result.shape.empty() ? Layout{dtype, {1}, {0}, offset} : result;
}

std::optional<Layout> Layout::reshaped(const Dims& target) const {
  if (size() == 0) return dense(dtype, target);
  // Each new axis must be carved out of one run of evenly spaced elements.
  Layout runs = collapsed();
  Layout result{dtype, target, Dims(target.size()), offset};
  int run = runs.rank() - 1;
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    if (target[axis] == 1) continue;
    if (runs.shape[run] == 1) --run;
    if (runs.shape[run] % target[axis] != 0) return std::nullopt;
    result.strides[axis] = runs.strides[run];
    runs.shape[run] /= target[axis];
    runs.strides[run] *= target[axis];
  }
  return result;
}

}  // namespace shoal
