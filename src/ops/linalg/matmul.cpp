#include <numeric>

#include "graph/compiled.h"
#include "graph/precision.h"
#include "ops/common.h"

namespace shoal {
namespace {

/// Integers have no product kernel, and a float one would round them.
Array integer_matmul(const Array& a, const Array& b, const Shape& shape) {
  const Array left = expand_dims(a.ndim() == 1 ? expand_dims(a, {0}) : a, {-1});
  const Array right = expand_dims(b.ndim() == 1 ? expand_dims(b, {1}) : b, {-3});
  return reshape(wrapping_sum(left * right, {-2}), shape);
}

Array matmul_in_pieces(const Array& a, const Array& b, Pieces pieces) {
  std::vector<Array> results;
  for (std::int64_t first = 0; first < b.shape(pieces.axis); first += pieces.length) {
    const Array weights = slice(b, pieces.axis, first, first + pieces.length);
    const Array rows = pieces.axis == 0 ? slice(a, -1, first, first + pieces.length) : a;
    Shape shape = a.shape();
    shape.back() = weights.shape(1);
    results.push_back(
        Node::make(primitive::MatMul{}, a.dtype(), std::move(shape), {rows, weights}));
  }
  if (pieces.axis == 1) return concatenate(results, -1);
  return std::accumulate(results.begin() + 1, results.end(), results.front());
}

/// From real products, which have tuned kernels.
Array complex_matmul(const Array& a, const Array& b) {
  if (!is_complex(a.dtype())) return complex(matmul(a, real(b)), matmul(a, imag(b)));
  if (!is_complex(b.dtype())) return complex(matmul(real(a), b), matmul(imag(a), b));
  return complex(matmul(real(a), real(b)) - matmul(imag(a), imag(b)),
                 matmul(real(a), imag(b)) + matmul(imag(a), real(b)));
}

Shape batch_of(const Array& x) {
  return {x.shape().begin(), x.shape().end() - std::min(x.ndim(), 2)};
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) {
    fail("matmul: both arrays need a dimension: {} and {}", to_string(a.shape()),
         to_string(b.shape()));
  }
  const std::int64_t depth = a.shape(-1);
  if (depth != b.shape(b.ndim() == 1 ? 0 : -2)) {
    fail("matmul: inner sizes differ: {} and {}", to_string(a.shape()), to_string(b.shape()));
  }
  Shape shape = broadcast_shapes("matmul", batch_of(a), batch_of(b));
  if (a.ndim() > 1) shape.push_back(a.shape(-2));
  if (b.ndim() > 1) shape.push_back(b.shape(-1));

  const DType dtype = common_type({a, b});
  if (depth == 0) return zeros(shape, dtype);
  if (is_complex(dtype)) {
    const auto precise = [&](const Array& x) {
      return promoted(x, is_complex(x.dtype()) ? dtype : real_type(dtype));
    };
    return complex_matmul(precise(a), precise(b));
  }
  if (!is_float(dtype)) return integer_matmul(astype(a, dtype), astype(b, dtype), shape);
  const std::optional<Array> half = half_weight(b, a);
  const DType wide = real_type(dtype);
  const Array weights = half ? *half : promoted(b, wide);
  Array product =
      Node::make(primitive::MatMul{}, wide, std::move(shape), {promoted(a, wide), weights});
  if (b.ndim() == 2 && pieces_of(weights, portable_capabilities)) {
    product = with_composition(product, in_pieces(weights, [](const Arrays& inputs, Pieces pieces) {
                                 return matmul_in_pieces(inputs[0], inputs[1], pieces);
                               }));
  }
  return promoted(product, dtype);
}

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return b.ndim() <= 2 ? matmul(a, b) : tensordot(a, b, {-1}, {-2});
}

Array tensordot(const Array& a, const Array& b, const Axes& a_axes, const Axes& b_axes) {
  const auto summed_first = [](const Array& x, const Axes& axes) {
    const Axes summed = normalize_axes("tensordot", axes, x.ndim());
    return moveaxis(x, summed, row_major_order(static_cast<int>(summed.size())));
  };
  const Array left = summed_first(a, a_axes);
  const Array right = summed_first(b, b_axes);
  const auto count = static_cast<int>(a_axes.size());
  if (b_axes.size() != a_axes.size() || shape_before(left, count) != shape_before(right, count)) {
    fail("tensordot: the summed axes of {} and {} differ", to_string(a.shape()),
         to_string(b.shape()));
  }
  const auto as_matrix = [&](const Array& x) {
    return reshape(x, {span_size(x, 0, count), span_size(x, count, x.ndim())});
  };
  return reshape(matmul(transpose(as_matrix(left)), as_matrix(right)),
                 joined(shape_from(left, count), shape_from(right, count)));
}

Array vecdot(const Array& a, const Array& b, int axis) {
  const Array left = move_axis(a, normalize_axis("vecdot", axis, a.ndim()), -1);
  const Array right = move_axis(b, normalize_axis("vecdot", axis, b.ndim()), -1);
  if (left.shape(-1) != right.shape(-1)) {
    fail("vecdot: axis {} of {} and {} differs", axis, to_string(a.shape()), to_string(b.shape()));
  }
  const DType dtype = common_type({a, b});
  const DType wide = is_inexact(dtype) ? wide_type(dtype) : dtype;
  return promoted(wrapping_sum(conj(promoted(left, wide)) * promoted(right, wide), {-1}), dtype);
}

}  // namespace shoal
