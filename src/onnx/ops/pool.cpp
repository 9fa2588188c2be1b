// Pools, and the operators that undo a window.

#include <shoal/indexing.h>

#include <utility>

#include "onnx/ops/placement.h"
#include "ops/autodiff/custom.h"
#include "ops/indexing/scatter.h"
#include "ops/windows.h"

namespace shoal::onnx {
namespace {

class Pooling {
 public:
  explicit Pooling(Node& node) : placement_(node), ceil_mode_(node.flag("ceil_mode")) {
    if (kernel().empty()) fail("attribute 'kernel_shape' is missing");
  }

  [[nodiscard]] const Shape& kernel() const { return placement_.kernel(); }
  [[nodiscard]] Window declared(const Array& x) const { return placement_.over(x, kernel()); }

  /// The declared window, with the further padding that `ceil_mode` implies.
  [[nodiscard]] Window whole(const Array& x) const {
    Window window = declared(x);
    for (int axis = 0; ceil_mode_ && axis < std::ssize(kernel()); ++axis) {
      const std::int64_t data_end = window.pad_before[axis] + x.shape(axis + 2);
      const std::int64_t room =
          data_end + window.pad_after[axis] - Placement::reach(kernel(), window, axis);
      const std::int64_t last_start = round_up(room, window.stride[axis]);
      // A window that would start past the data is left out.
      const bool dropped = last_start >= data_end;
      const std::int64_t growth = last_start - room - (dropped ? window.stride[axis] : 0);
      window.pad_after[axis] = std::max<std::int64_t>(window.pad_after[axis] + growth, 0);
    }
    return window;
  }

  /// An average that counts the padding of `zeroed` as zeros.
  [[nodiscard]] Array average_with_zeros(const Array& x, const Window& zeroed) const {
    Window window = whole(x);
    Shape before(x.ndim());
    Shape after(x.ndim());
    bool padded = false;
    for (std::size_t axis = 0; axis < kernel().size(); ++axis) {
      before[axis + 2] = std::exchange(window.pad_before[axis], 0);
      after[axis + 2] = std::min(zeroed.pad_after[axis], window.pad_after[axis]);
      window.pad_after[axis] -= after[axis + 2];
      padded = padded || before[axis + 2] > 0 || after[axis + 2] > 0;
    }
    return average_pool(padded ? pad(x, before, after) : x, kernel(), window);
  }

 private:
  Placement placement_;
  bool ceil_mode_;
};

/// Row-major `places` among the spatial axes of `x`, as column-major ones.
Array by_columns(const Array& places, const Array& x) {
  Array transposed = 0;
  for (int axis = 2; axis < x.ndim(); ++axis) {
    const Array along =
        remainder(floor_divide(places, span_size(x, axis + 1, x.ndim())), x.shape(axis));
    transposed = transposed + along * span_size(x, 2, axis);
  }
  return transposed;
}

Kernel build_max_pool(Node& node) {
  return [pool = Pooling(node), with_indices = node.has_output(1),
          column_major = node.flag("storage_order")](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (!with_indices) return {max_pool(x, pool.kernel(), pool.whole(x)), Array(0)};
    const auto [y, places] = max_pool_with_indices(x, pool.kernel(), pool.whole(x));
    const Array channels = positions(y, 0) * x.shape(1) + positions(y, 1);
    return {y,
            channels * span_size(x, 2, x.ndim()) + (column_major ? by_columns(places, x) : places)};
  };
}

Kernel build_average_pool(Node& node) {
  return [pool = Pooling(node),
          counts_padding = node.flag("count_include_pad")](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (counts_padding) return {pool.average_with_zeros(x, pool.declared(x))};
    return {average_pool(x, pool.kernel(), pool.whole(x))};
  };
}

Kernel build_lp_pool(Node& node) {
  const auto p = static_cast<double>(bounded("p", node.integer("p", 2), 1));
  return [p, pool = Pooling(node)](const Inputs& in) -> Outputs {
    const Array average = pool.average_with_zeros(power(abs(in[0]), p), pool.whole(in[0]));
    return {norm_root(average * element_count(pool.kernel()), p)};
  };
}

Kernel build_max_unpool(Node& node) {
  return [placement = Placement(node)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Window window = placement.declared(x, placement.kernel());
    Shape shape = x.shape();
    for (int axis = 0; axis + 2 < x.ndim(); ++axis) {
      shape[axis + 2] = (shape[axis + 2] - 1) * window.stride[axis] + placement.kernel()[axis] -
                        window.pad_before[axis] - window.pad_after[axis];
    }
    // ONNX's own test counts the indices in the implied shape, and ONNX Runtime in the given one.
    if (in.find(2) != nullptr && in[2].to_vector<std::int64_t>() != shape) {
      unsupported("an 'output_shape' other than the implied {} is not supported", to_string(shape));
    }
    return {reshape(scatter(zeros({element_count(shape)}, x.dtype()), in[1], x, 0), shape)};
  };
}

Kernel build_col_to_image(Node& node) {
  return [placement = Placement(node)](const Inputs& in) -> Outputs {
    const Array& columns = in[0];
    const Shape kernel = in[2].to_vector<std::int64_t>();
    const Array image = zeros(joined({1, 1}, in[1].to_vector<std::int64_t>()));
    const Window window = placement.declared(image, kernel);
    const Array pooled = max_pool(image, kernel, window);  // for its shape
    const std::int64_t taps = element_count(kernel);
    if (columns.ndim() != 3 || columns.shape(1) % taps != 0 || columns.shape(2) != pooled.size()) {
      fail("{} does not hold {} blocks of {}", to_string(columns.shape()), pooled.size(),
           to_string(kernel));
    }
    const Shape planes{columns.shape(0), columns.shape(1) / taps};
    const auto [places, inside] = taps_of(image, pooled, kernel, window);
    const Array terms = where(inside, reshape(columns, joined(planes, places.shape())), false);
    const Array sums = astype(scatter_sum(terms, places, 2, image.size()), columns.dtype());
    return {reshape(sums, joined(planes, shape_from(image, 2)))};
  };
}

constexpr Operator pool_rows[] = {
    {"AveragePool", build_average_pool},
    {"Col2Im", build_col_to_image, 3},
    {"LpPool", build_lp_pool},
    {"MaxPool", build_max_pool, 1, 1, 2},
    {"MaxUnpool", build_max_unpool, 2, 3},
};

}  // namespace

std::span<const Operator> pool_operators() { return pool_rows; }

}  // namespace shoal::onnx
