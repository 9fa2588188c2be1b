#include "ops/common.h"

namespace shoal {
namespace {

/// One thread folds a line, so a long one is cut into blocks. Each then gains the total of those
/// before it. Rounding grows with the length of a block only.
Array running_total(const Array& x, int axis, Op op) {
  constexpr std::int64_t block = 4096;
  const std::int64_t length = x.shape(axis);
  if (length <= block) return Node::make(primitive::Scan{axis, op}, x.dtype(), x.shape(), {x});

  const Array last = swapaxes(x, axis, -1);
  const std::int64_t lines = x.size() / length;
  const Array padded =
      pad_along(reshape(last, {lines, length}), 1, 0, round_up(length, block) - length);
  const Array within = running_total(reshape(padded, {lines, -1, block}), 2, op);
  const Array totals = running_total(slice(slice(within, 2, -1, {}), 1, 0, -1), 1, op);
  const Array before = pad_along(totals, 1, 1, 0, PadMode::constant, op == Op::multiply);
  const Array whole = reshape(op == Op::add ? within + before : within * before, {lines, -1});
  return swapaxes(reshape(slice(whole, 1, 0, length), last.shape()), axis, -1);
}

Array scan(std::string_view function, const Array& x, int axis, Op op) {
  axis = normalize_axis(function, axis, x.ndim());
  const DType dtype = total_type(x.dtype());
  if (x.size() == 0) return astype(x, dtype);
  const DType wide = op == Op::add ? accumulator_type(x.dtype(), x.shape(axis)) : wide_type(dtype);
  return promoted(running_total(promoted(x, wide), axis, op), dtype);
}

}  // namespace

Array cumsum(const Array& x, int axis) {
  if (is_complex(x.dtype())) return complex(cumsum(real(x), axis), cumsum(imag(x), axis));
  return scan("cumsum", x, axis, Op::add);
}

Array cumprod(const Array& x, int axis) {
  if (!is_complex(x.dtype())) return scan("cumprod", x, axis, Op::multiply);
  // Each round doubles the number of factors that an element has taken in.
  axis = normalize_axis("cumprod", axis, x.ndim());
  Array result = x;
  for (std::int64_t reach = 1; reach < x.shape(axis); reach *= 2) {
    result = concatenate({slice(result, axis, 0, reach),
                          slice(result, axis, reach, {}) * slice(result, axis, 0, -reach)},
                         axis);
  }
  return result;
}

}  // namespace shoal
