// Operators that pick elements by position.

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/shape.h"
#include "onnx/operators.h"

namespace shoal::onnx {
namespace {

std::int64_t stride_of(const Array& x, int axis) { return span_size(x, axis + 1, x.ndim()); }

/// `indices` into an axis of `length`, times `stride`. Looking them up in a table leaves negative
/// and out-of-range indices to `take`.
Array offsets_of(const Array& indices, std::int64_t length, std::int64_t stride) {
  return take(arange(0, length) * stride, indices, 0);
}

Kernel build_gather(Node& node) {
  return [axis = node.integer("axis", 0)](const Inputs& in) -> Outputs {
    return {take(in[0], in[1], axis_of(in[0], axis))};
  };
}

Kernel build_gather_elements(Node& node) {
  return [axis = node.integer("axis", 0)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array& indices = in[1];
    const int along = axis_of(x, axis);
    Array offsets = offsets_of(indices, x.shape(along), stride_of(x, along));
    for (int other = 0; other < x.ndim(); ++other) {
      if (indices.ndim() != x.ndim() || (other != along && indices.shape(other) > x.shape(other))) {
        fail("indices {} do not fit data {}", to_string(indices.shape()), to_string(x.shape()));
      }
      if (other != along) offsets = offsets + positions(indices, other) * stride_of(x, other);
    }
    return {take(reshape(x, {x.size()}), offsets, 0)};
  };
}

Kernel build_gather_nd(Node& node) {
  const auto batch = static_cast<int>(bounded("batch_dims", node.integer("batch_dims", 0), 0));
  return [batch](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array& indices = in[1];
    if (batch >= indices.ndim() || indices.shape(-1) < 1 || batch + indices.shape(-1) > x.ndim() ||
        !std::equal(x.shape().begin(), x.shape().begin() + batch, indices.shape().begin())) {
      fail("indices {} do not fit data {}", to_string(indices.shape()), to_string(x.shape()));
    }
    // The batch axes and the indexed ones become a single axis of rows.
    const int indexed = batch + static_cast<int>(indices.shape(-1));
    Array rows = 0;
    for (int axis = 0; axis < indexed; ++axis) {
      const std::int64_t stride = span_size(x, axis + 1, indexed);
      rows = rows + (axis < batch ? positions(indices, axis) * stride
                                  : offsets_of(slice(indices, -1, axis - batch, axis - batch + 1),
                                               x.shape(axis), stride));
    }
    Shape shape = {span_size(x, 0, indexed)};
    shape.insert(shape.end(), x.shape().begin() + indexed, x.shape().end());
    return {take(reshape(x, std::move(shape)), squeeze(rows, {-1}), 0)};
  };
}

/// The result's shape depends on the data, so this waits for it and works on the host.
Kernel build_non_zero(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array truth = astype(constant(x), DType::boolean);
    Shape found;
    const std::span<const bool> flags = truth.values<bool>();
    for (std::int64_t at = 0; at < x.size(); ++at) {
      if (flags[at]) found.push_back(at);
    }
    Shape coordinates;
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const std::int64_t stride = stride_of(x, axis);
      for (const std::int64_t at : found) coordinates.push_back(at / stride % x.shape(axis));
    }
    return {constant(Array(coordinates, {x.ndim(), std::ssize(found)}))};
  };
}

/// The indices are read on the host, and turned into the source of each row of the result.
Kernel build_scatter_nd(Node& node) {
  node.choice<int>("reduction", {"none"});
  return [](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Array& indices = in[1];
    const auto depth = static_cast<int>(std::min<std::int64_t>(indices.shape(-1), max_rank + 1));
    Shape expected(indices.shape().begin(), indices.shape().end() - 1);
    if (depth <= x.ndim())
      expected.insert(expected.end(), x.shape().begin() + depth, x.shape().end());
    if (depth > x.ndim() || in[2].size() != element_count(expected)) {
      fail("indices {} and updates {} do not fit data {}", to_string(indices.shape()),
           to_string(in[2].shape()), to_string(x.shape()));
    }
    const std::int64_t rows = span_size(x, 0, depth);
    const std::int64_t updates = span_size(indices, 0, indices.ndim() - 1);
    std::vector<std::int32_t> sources(bounded("rows", rows + updates) - updates);
    std::iota(sources.begin(), sources.end(), 0);
    const Shape given = indices.to_vector<std::int64_t>();
    for (std::int64_t update = 0; update < updates; ++update) {
      std::int64_t row = 0;
      for (int axis = 0; axis < depth; ++axis) {
        const std::int64_t index = given[update * depth + axis];
        check_index(index, x.shape(axis));
        row = row * x.shape(axis) + (index < 0 ? index + x.shape(axis) : index);
      }
      sources[row] = static_cast<std::int32_t>(rows + update);
    }
    const Array old_rows = as_matrix(x, depth);
    const Array all = concatenate({old_rows, reshape(in[2], {updates, old_rows.shape(1)})});
    return {reshape(take(all, constant_vector(sources), 0), x.shape())};
  };
}

Kernel build_one_hot(Node& node) {
  return [axis = node.integer("axis", -1)](const Inputs& in) -> Outputs {
    const std::int64_t depth = bounded("depth", in[1].item<std::int64_t>(), 1);
    const int along = normalize_axis("axis", axis, in[0].ndim() + 1);
    const Array indices = expand_dims(astype(in[0], DType::i64), {along});
    const Array classes = along_axis(arange(0, depth), along, indices.ndim());
    const Array hot = logical_or(equal(indices, classes), equal(indices + depth, classes));
    const Array off_and_on = reshape(in[2], {2});
    return {where(hot, slice(off_and_on, 0, 1, 2), slice(off_and_on, 0, 0, 1))};
  };
}

Kernel build_trilu(Node& node) {
  return [upper = node.flag("upper", true)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    require_rank(x, 2);
    const Array diagonal = positions(x, x.ndim() - 1) - positions(x, x.ndim() - 2);
    const Array first = in.find(1) != nullptr ? reshape(in[1], {}) : Array(0);
    const Array kept = upper ? greater_equal(diagonal, first) : less_equal(diagonal, first);
    return {where(kept, x, zeros({}, x.dtype()))};
  };
}

constexpr Operator operators[] = {
    {"Gather", build_gather, 2},      {"GatherElements", build_gather_elements, 2},
    {"GatherND", build_gather_nd, 2}, {"OneHot", build_one_hot, 3},
    {"NonZero", build_non_zero},      {"ScatterND", build_scatter_nd, 3},
    {"Trilu", build_trilu, 1, 2},
};

}  // namespace

std::span<const Operator> index_operators() { return operators; }

}  // namespace shoal::onnx
