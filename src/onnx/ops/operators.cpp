#include "onnx/ops/operators.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/error.h"
#include "base/shape.h"
#include "graph/tape.h"
#include "onnx/proto/element_type.h"

namespace shoal::onnx {

namespace {

const std::vector<const Operator*>& all_operators() {
  static const auto rows = [] {
    std::vector<const Operator*> all;
    const auto add = [&](std::span<const Operator> family) {
      for (const Operator& row : family) all.push_back(&row);
    };
    add(attention_operators());
    add(cast_operators());
    add(control_operators());
    add(elementwise_operators());
    add(exponential_operators());
    add(fourier_operators());
    add(fused_attention_operators());
    add(fused_operators());
    add(index_operators());
    add(norm_operators());
    add(packed_operators());
    add(pool_operators());
    add(product_operators());
    add(quantized_operators());
    add(random_operators());
    add(recurrent_operators());
    add(reduce_operators());
    add(requantized_operators());
    add(resize_operators());
    add(sequence_operators());
    add(shape_operators());
    add(source_operators());
    add(training_operators());
    add(vision_operators());
    return all;
  }();
  return rows;
}

}  // namespace

const Operator* find_operator(std::string_view name) {
  static const auto table = [] {
    std::unordered_map<std::string_view, const Operator*> rows;
    for (const Operator* row : all_operators()) rows.emplace(row->name, row);
    return rows;
  }();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

std::int64_t oldest_opset(std::string_view name) {
  // Other old forms differ only in attributes, and the importer refuses those that are not read.
  static const std::unordered_map<std::string_view, std::int64_t> changed = {
      {"BatchNormalization", 7},
      {"Cast", 6},
      {"Concat", 4},
      {"Dropout", 7},
      {"GRU", 7},
      {"GlobalLpPool", 2},
      {"LSTM", 7},
      {"LpPool", 2},
      {"PRelu", 7},
      {"Pad", 2},
      {"RNN", 7},
      {"Reshape", 5},
      {"Scan", 9},
      {"Selu", 6},
      {"Split", 2},
      {"Tile", 6},
      {"Upsample", 9}};
  const auto found = changed.find(name);
  return found == changed.end() ? 1 : found->second;
}

Array on_host_if_small(const Array& x) {
  constexpr std::int64_t small = 1 << 16;
  return x.size() > small || Tape::watches(x) ? x : constant(x);
}

int axis_of(const Array& x, std::int64_t axis) { return normalize_axis("axis", axis, x.ndim()); }

Axes axes_of(const Shape& axes, std::int64_t rank) {
  if (rank > max_rank) unsupported("arrays have at most {} axes, not {}", max_rank, rank);
  Axes result;
  for (const std::int64_t axis : axes) {
    const int position = normalize_axis("axes", axis, static_cast<int>(rank));
    if (std::ranges::count(result, position) > 0) fail("axes {} repeat one", to_string(axes));
    result.push_back(position);
  }
  return result;
}

Axes axes_from(const Array& x, int first) {
  Axes axes(std::max(x.ndim() - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

void require_rank(const Array& x, int least) {
  if (x.ndim() < least) fail("needs at least {} axes, not {}", least, to_string(x.shape()));
}

void limit_rounds(std::string_view work, std::int64_t rounds) {
  constexpr std::int64_t most_rounds = 100'000;
  if (rounds > most_rounds) unsupported("{} has at most {} rounds", work, most_rounds);
}

void require_count(std::string_view name, std::size_t actual, std::size_t count) {
  if (actual != count) fail("'{}' needs {} entries, not {}", name, count, actual);
}

std::int64_t bounded(std::string_view name, std::int64_t value, std::int64_t least) {
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  if (value < least || value > limit) fail("'{}' cannot be {}", name, value);
  return value;
}

const ElementType* find_type(Node& node, std::string_view name) {
  const std::int64_t code = node.integer(name, 0);
  return code != 0 ? &element_type(code) : nullptr;
}

void require_f32_stash(Node& node) {
  if (const std::int64_t code = node.integer("stash_type", f32_code); code != f32_code) {
    unsupported("stash_type {} is not supported", code);
  }
}

Array as_matrix(const Array& x, int axis) {
  return reshape(x, {span_size(x, 0, axis), span_size(x, axis, x.ndim())});
}

Array per_channel(const Array& vector, const Array& x) {
  require_rank(x, 2);
  if (vector.size() != x.shape(1)) {
    fail("{} has {} channels, but there are weights for {}", to_string(x.shape()), x.shape(1),
         vector.size());
  }
  return along_axis(vector, 1, x.ndim());
}

std::vector<Array> split_along(const Array& x, int axis, const Shape& lengths) {
  std::vector<Array> pieces;
  std::int64_t start = 0;
  for (const std::int64_t length : lengths) {
    pieces.push_back(slice(x, axis, start, start + bounded("split", length, 0)));
    start += length;
  }
  if (start != x.shape(axis)) {
    fail("the parts {} do not add up to {}", to_string(lengths), x.shape(axis));
  }
  return pieces;
}

Array never_from_end(const Array& indices) {
  return where(less(indices, 0), std::numeric_limits<std::int32_t>::max(), indices);
}

Array checked_below(const Array& indices, std::int64_t limit) {
  return take(arange(0, limit, 1, DType::i32), never_from_end(indices), 0);
}

Array at_least_f32(const Array& x) { return x.dtype() == DType::f16 ? astype(x, DType::f32) : x; }

}  // namespace shoal::onnx
