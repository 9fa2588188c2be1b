#include "linalg/blocked.h"

#include "ops/complex.h"

namespace shoal::linalg {
namespace {

using Kind = primitive::Panel::Kind;
constexpr std::int64_t panel_columns = primitive::Panel::most_columns;

std::int64_t panel_width(std::int64_t height) {
  std::int64_t width = panel_columns;
  while (width > 1 && !primitive::Panel::suits_a_gpu(height, width)) width /= 2;
  return width;
}

/// Where to cut the columns of `x`, or 0 if it is a panel.
std::int64_t cut_of(const Array& x) {
  const std::int64_t width = panel_width(x.shape(-2));
  if (x.shape(-1) <= width) return 0;
  return std::min(x.shape(-2), round_up(ceil_div(x.shape(-1), 2), width));
}

Array panel(Kind kind, const Array& x, std::int64_t more_rows, std::int64_t more_columns) {
  return Node::make(primitive::Panel{kind}, x.dtype(),
                    with_batch_of(x, {x.shape(-2) + more_rows, x.shape(-1) + more_columns}), {x});
}

/// As `take` along the first axis, for indices that are known to be in range.
Array picked(const Array& table, const Array& indices) {
  if (is_complex(table.dtype())) return from_pairs(picked(as_pairs(table), indices));
  return Node::make(primitive::Take{.axis = 0, .in_range = true}, table.dtype(),
                    joined(indices.shape(), shape_from(table, 1)), {table, indices});
}

PackedQr reflect(const Array& x) {
  const std::int64_t height = x.shape(-2);
  const std::int64_t cut = cut_of(x);
  if (cut == 0) {
    const Array both = panel(Kind::qr, x, 1, 0);
    return {rows(both, 0, height), slice(nth(both, -2, height), -1, 0, height)};
  }
  const PackedQr left = reflect(columns(x, 0, cut));
  const Array right = left.apply(columns(x, cut), true);
  if (cut == height) return {beside(left.factors, right), left.scales};
  const PackedQr rest = reflect(rows(right, cut));
  return {beside(left.factors, above(rows(right, 0, cut), rest.factors)),
          beside(left.scales, rest.scales)};
}

/// Divisors for the columns of `x`, which are 1 unless their squares could overflow or vanish.
Array column_scales(const Array& x) {
  const Array parts = is_complex(x.dtype()) ? maximum(abs(real(x)), abs(imag(x))) : abs(x);
  const Array size = max(parts, Axes{-2}, true);
  const double limit = is_double(x.dtype()) ? 0x1p300 : 0x1p20;
  const Array is_small = logical_and(less(size, 1 / limit), greater(size, 0));
  return where(logical_or(is_small, greater(size, limit)), size, 1);
}

/// `triangular_factor`, of columns that need no scaling.
Array stacked_factor(const Array& x) {
  const std::int64_t height = x.shape(-2);
  const std::int64_t width = x.shape(-1);
  const std::int64_t parts = ceil_div(height, std::max<std::int64_t>(512, 8 * width));
  if (parts < 2) return triu(rows(reflect(x).factors, 0, width));
  const std::int64_t length = ceil_div(height, parts);
  const Array padded = pad_along(x, x.ndim() - 2, 0, parts * length - height);
  const Array factors = stacked_factor(reshape(padded, {-1, length, width}));
  return stacked_factor(reshape(factors, with_batch_of(x, {parts * width, width})));
}

}  // namespace

Array substitute(const Array& a, const Array& b, Triangle triangle) {
  if (b.size() == 0) return b;
  const bool lower = triangle == Triangle::lower || triangle == Triangle::unit_lower;
  const std::int64_t side = a.shape(-1);
  if (side <= panel_columns) {
    const primitive::Panel step{
        lower ? Kind::solve_lower : Kind::solve_upper,
        triangle == Triangle::unit_lower || triangle == Triangle::unit_upper};
    return Node::make(step, b.dtype(), b.shape(),
                      {broadcast_to(a, with_batch_of(b, {side, side})), b});
  }
  // The half that is solved first is the top one of a lower triangle.
  const std::int64_t cut = round_up(side / 2, panel_columns);
  const auto half = [&](const Array& x, int axis, bool first) {
    return first == lower ? slice(x, axis, 0, cut) : slice(x, axis, cut, {});
  };
  const Array first = substitute(half(half(a, -2, true), -1, true), half(b, -2, true), triangle);
  const Array later = half(a, -2, false);
  const Array second = substitute(
      half(later, -1, false), half(b, -2, false) - matmul(half(later, -1, true), first), triangle);
  return lower ? above(first, second) : above(second, first);
}

Array factor_cholesky(const Array& x) {
  if (x.size() == 0) return x;
  const std::int64_t cut = cut_of(x);
  if (cut == 0) return panel(Kind::cholesky, x, 0, 0);
  const Array corner = factor_cholesky(columns(rows(x, 0, cut), 0, cut));
  const Array side = substitute(corner, adjoint(columns(rows(x, cut), 0, cut)), Triangle::lower);
  const Array below = adjoint(side);
  const Array rest = factor_cholesky(columns(rows(x, cut), cut) - matmul(below, side));
  return above(beside(corner, zeros_like(side)), beside(below, rest));
}

Array reordered(const Array& x, const Array& order) {
  if (x.size() == 0) return x;
  const std::int64_t count = x.size() / x.shape(-1);
  const Array starts =
      reshape(arange(0, count, x.shape(-2), counting_type(count)), with_batch_of(x, {1}));
  return picked(reshape(x, {count, x.shape(-1)}), order + starts);
}

PackedLu factor_lu(const Array& x) {
  const std::int64_t height = x.shape(-2);
  if (x.size() == 0) {
    return {x, broadcast_to(arange(0, height, 1, DType::i32), with_batch_of(x, {height}))};
  }
  // The panel counts its rows in floats.
  if (height > 1 << 24) unsupported("lu: {} rows are past the limit of 2^24", height);
  const std::int64_t cut = cut_of(x);
  if (cut == 0) {
    const Array both = panel(Kind::lu, x, 0, 1);
    return {columns(both, 0, -1), astype(real(nth(both, -1, x.shape(-1))), DType::i32)};
  }
  const PackedLu left = factor_lu(columns(x, 0, cut));
  const Array right = reordered(columns(x, cut), left.order);
  const Array corner = rows(left.factors, 0, cut);
  const Array side = substitute(corner, rows(right, 0, cut), Triangle::unit_lower);
  if (cut == height) return {beside(corner, side), left.order};
  const Array below = rows(left.factors, cut);
  const PackedLu rest = factor_lu(rows(right, cut) - matmul(below, side));
  const Array later = reordered(as_column(columns(left.order, cut)), rest.order);
  return {above(beside(corner, side), beside(reordered(below, rest.order), rest.factors)),
          beside(columns(left.order, 0, cut), squeeze(later, {-1}))};
}

/// The reflections together are I - V T V*, where T = (I + D S)^-1 D for their factors D, and S is
/// the part of V* V above the diagonal.
Array PackedQr::apply(const Array& x, bool inverse) const {
  const Array vectors = unit_tril(columns(factors, 0, scales.shape(-1)));
  const Array weighted = adjoint(vectors) * as_column(inverse ? conj(scales) : scales);
  return x - matmul(vectors, substitute(matmul(weighted, vectors), matmul(weighted, x),
                                        inverse ? Triangle::unit_lower : Triangle::unit_upper));
}

PackedQr factor_qr(const Array& x) {
  const Array scales = column_scales(x);
  const PackedQr packed = reflect(x / scales);
  return {where(less(heights(x), 0), packed.factors, packed.factors * scales), packed.scales};
}

Array triangular_factor(const Array& x) {
  const Array scales = column_scales(x);
  return stacked_factor(x / scales) * scales;
}

}  // namespace shoal::linalg
