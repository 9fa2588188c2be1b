// Operators that pick elements by position.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"
#include "onnx/ops/regular_indices.h"
#include "ops/indexing/gather.h"

namespace shoal::onnx {
namespace {

Array flattened(const Array& x) { return reshape(x, {x.size()}); }

Kernel build_gather(Node& node) {
  return [axis = node.integer("axis", 0)](const Inputs& in) -> Outputs {
    return {take(in[0], in[1], axis_of(in[0], axis))};
  };
}

Kernel build_gather_elements(Node& node) {
  return [axis = node.integer("axis", 0)](const Inputs& in) -> Outputs {
    const Array places = places_along("gather", in[0], in[1], axis_of(in[0], axis), false);
    return {take(flattened(in[0]), places, 0)};
  };
}

Kernel build_gather_nd(Node& node) {
  const auto batch = static_cast<int>(bounded("batch_dims", node.integer("batch_dims", 0), 0));
  return [batch](const Inputs& in) -> Outputs {
    if (const auto view = batch == 0 ? gather_regular(in[0], in[1]) : std::nullopt) return {*view};
    return {gather_nd(in[0], in[1], batch)};
  };
}

Combine reduction_of(Node& node) {
  return node.choice<Combine>("reduction", {"none", "add", "mul", "max", "min"});
}

Kernel build_scatter_elements(Node& node) {
  return
      [axis = node.integer("axis", 0), combine = reduction_of(node)](const Inputs& in) -> Outputs {
        const Array places = places_along("scatter", in[0], in[1], axis_of(in[0], axis), false);
        return {reshape(scatter(flattened(in[0]), places, in[2], 0, combine), in[0].shape())};
      };
}

Kernel build_scatter_nd(Node& node) {
  return [combine = reduction_of(node)](const Inputs& in) -> Outputs {
    if (combine == Combine::replace) {
      if (const auto result = scatter_regular(in[0], in[1], in[2])) return {*result};
    }
    return {scatter_nd(in[0], in[1], in[2], combine)};
  };
}

Kernel build_top_k(Node& node) {
  node.allow("sorted");  // they always are
  const std::optional<std::int64_t> fixed =
      node.has("k") ? std::optional(node.integer("k")) : std::nullopt;
  return [fixed, axis = node.integer("axis", -1),
          largest = node.flag("largest", true)](const Inputs& in) -> Outputs {
    const std::int64_t count = fixed ? *fixed : in[1].item<std::int64_t>();
    const auto [values, places] = top_k(in[0], count, axis_of(in[0], axis), largest);
    return {values, places};
  };
}

// The shapes of the next three depend on the data, so they wait for it and work on the host.

Shape true_places(const Array& x) {
  const Array truth = astype(constant(x), DType::boolean);
  const std::span<const bool> flags = truth.values<bool>();
  Shape found;
  for (std::int64_t at = 0; at < x.size(); ++at) {
    if (flags[at]) found.push_back(at);
  }
  return found;
}

Kernel build_non_zero(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Shape found = true_places(x);
    Shape coordinates;
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const std::int64_t stride = span_size(x, axis + 1, x.ndim());
      for (const std::int64_t at : found) coordinates.push_back(at / stride % x.shape(axis));
    }
    return {constant(Array(coordinates, {x.ndim(), std::ssize(found)}))};
  };
}

/// An operator's data and its axis. Without the attribute, the data is flattened.
class OptionalAxis {
 public:
  explicit OptionalAxis(Node& node)
      : flattens_(!node.has("axis")), axis_(node.integer("axis", 0)) {}

  std::pair<Array, int> operator()(const Array& x) const {
    return flattens_ ? std::pair(flattened(x), 0) : std::pair(x, axis_of(x, axis_));
  }

 private:
  bool flattens_;
  std::int64_t axis_;
};

Kernel build_compress(Node& node) {
  return [along = OptionalAxis(node)](const Inputs& in) -> Outputs {
    const auto [x, axis] = along(in[0]);
    return {take(x, constant_vector(true_places(in[1])), axis)};
  };
}

/// The positions of equal rows, in groups that rise with the rows. All NaNs are equal, and last.
template <class T>
std::vector<Shape> equal_rows(const Array& matrix) {
  const std::vector<T> values = matrix.to_vector<T>();
  const auto row = [&](std::int64_t at) {
    return std::span(values).subspan(at * matrix.shape(1), matrix.shape(1));
  };
  const auto before = [&](std::int64_t a, std::int64_t b) {
    return std::ranges::lexicographical_compare(row(a), row(b), [](T left, T right) {
      return left < right || (std::isnan(right) && !std::isnan(left));
    });
  };
  Shape order(matrix.shape(0));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, before);
  std::vector<Shape> groups;
  for (const std::int64_t at : order) {
    if (groups.empty() || before(groups.back().front(), at)) groups.emplace_back();
    groups.back().push_back(at);
  }
  return groups;
}

Kernel build_unique(Node& node) {
  return [along = OptionalAxis(node),
          sorted = node.flag("sorted", true)](const Inputs& in) -> Outputs {
    const auto [x, axis] = along(in[0]);
    const Array rows = as_matrix(move_axis(constant(x), axis, 0), 1);
    // Empty rows are all equal, and there can be more of them than memory has room to sort.
    if (const std::int64_t count = rows.shape(0); count > 0 && rows.size() == 0) {
      return {slice(x, axis, 0, 1), zeros({1}, DType::i64), zeros({count}, DType::i64),
              constant_vector(Shape{count})};
    }
    std::vector<Shape> groups =
        is_float(x.dtype()) ? equal_rows<double>(rows) : equal_rows<std::int64_t>(rows);
    if (!sorted) std::ranges::sort(groups);
    Shape firsts;
    Shape counts;
    Shape group_of(rows.shape(0));
    for (const Shape& group : groups) {
      for (const std::int64_t at : group) group_of[at] = std::ssize(firsts);
      firsts.push_back(group.front());
      counts.push_back(std::ssize(group));
    }
    return {take(x, constant_vector(firsts), axis), constant_vector(firsts),
            constant_vector(group_of), constant_vector(counts)};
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
    return {
        {where(hot, slice(off_and_on, 0, 1, 2), slice(off_and_on, 0, 0, 1)), in.value(2).type()}};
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

constexpr Operator index_rows[] = {
    {"Gather", build_gather, 2},
    {"GatherElements", build_gather_elements, 2},
    {"GatherND", build_gather_nd, 2},
    {"OneHot", build_one_hot, 3},
    {"NonZero", build_non_zero},
    {"ScatterND", build_scatter_nd, 3},
    {"Compress", build_compress, 2},
    {"Scatter", build_scatter_elements, 3},
    {"ScatterElements", build_scatter_elements, 3},
    {"TopK", build_top_k, 1, 2, 2},
    {"Unique", build_unique, 1, 1, 4},
    {"Trilu", build_trilu, 1, 2},
};

}  // namespace

std::span<const Operator> index_operators() { return index_rows; }

}  // namespace shoal::onnx
