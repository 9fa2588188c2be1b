#include "ops/common.h"

namespace shoal {
namespace {

/// One thread sums a line, so a long one is cut into blocks. Each then gains the total of those
/// before it. Rounding grows with the length of a block only.
Array running_sum(const Array& x, int axis) {
  constexpr std::int64_t block = 4096;
  const std::int64_t length = x.shape(axis);
  if (length <= block) return Node::make(primitive::Scan{axis}, x.dtype(), x.shape(), {x});

  const Array last = swapaxes(x, axis, -1);
  const std::int64_t lines = x.size() / length;
  const std::int64_t padding = round_up(length, block) - length;
  const Array padded = pad(reshape(last, {lines, length}), {0, 0}, {0, padding});
  const Array within = running_sum(reshape(padded, {lines, -1, block}), 2);
  const Array totals = running_sum(slice(slice(within, 2, -1, {}), 1, 0, -1), 1);
  const Array sums = reshape(within + pad(totals, {0, 1, 0}, {0, 0, 0}), {lines, -1});
  return swapaxes(reshape(slice(sums, 1, 0, length), last.shape()), axis, -1);
}

}  // namespace

Array cumsum(const Array& x, int axis) {
  axis = normalize_axis("cumsum", axis, x.ndim());
  if (is_complex(x.dtype())) return complex(cumsum(real(x), axis), cumsum(imag(x), axis));
  const DType dtype = total_type(x.dtype());
  if (x.size() == 0) return astype(x, dtype);
  return astype(running_sum(astype(x, is_float(dtype) ? real_type(dtype) : dtype), axis), dtype);
}

}  // namespace shoal
