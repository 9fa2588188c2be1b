// Comparisons. They are exact even where neither side's type holds the other's values.

#include <cmath>

#include "ops/common.h"
#include "ops/elementwise.h"

namespace shoal {
namespace {

/// `op` between integers and a number, which is the second argument unless `number_first`.
Array compare_with_number(Op op, const Array& integers, const Array& number, bool number_first) {
  const auto everywhere = [&](bool truth) { return full(integers.shape(), truth, DType::boolean); };
  if (const int side = side_of_range(number, integers.dtype()); side != 0) {
    return everywhere(op != Op::equal && (side < 0) == number_first);
  }
  Array bound = number;
  if (const auto* value = std::get_if<double>(&Node::of(number).number.value())) {
    if (std::isnan(*value) || (op == Op::equal && *value != std::floor(*value))) {
      return everywhere(false);
    }
    const bool rounds_up = (op == Op::less) != number_first;
    const double whole = rounds_up ? std::ceil(*value) : std::floor(*value);
    bound = whole < 0 ? Array(static_cast<std::int64_t>(whole))
                      : Array(static_cast<std::uint64_t>(whole));
  }
  return number_first ? apply(op, {bound, integers}) : apply(op, {integers, bound});
}

/// Rounding keeps the order, so only where it makes the sides equal do the integers decide.
Array compare_past_rounding(Op op, const Array& a, const Array& b) {
  const Array left = astype(a, DType::f32);
  const Array right = astype(b, DType::f32);
  const Array rounded = apply(op, {left, right});
  const DType exact = a.dtype() == DType::u64 || b.dtype() == DType::u64 ? DType::u64 : DType::i64;
  return where(apply(Op::equal, {left, right}), apply(op, {astype(a, exact), astype(b, exact)}),
               rounded);
}

/// `op` between u64 and signed integers, whose common type would round both.
Array compare_across_signs(Op op, const Array& a, const Array& b) {
  const bool signed_first = is_signed_integer(a.dtype());
  return where(apply(Op::less, {signed_first ? a : b, 0}), signed_first && op != Op::equal,
               apply(op, {astype(a, DType::u64), astype(b, DType::u64)}));
}

Array compare(Op op, const Array& a, const Array& b) {
  if (is_integer(a.dtype()) && Node::of(b).number) return compare_with_number(op, a, b, false);
  if (is_integer(b.dtype()) && Node::of(a).number) return compare_with_number(op, b, a, true);
  if (is_integer(a.dtype()) && is_integer(b.dtype()) && is_float(promote(a.dtype(), b.dtype()))) {
    return compare_across_signs(op, a, b);
  }
  const auto outgrows = [](const Array& x, const Array& other) {
    return is_integer(x.dtype()) && size_of(x.dtype()) >= 4 && !Node::of(x).number &&
           is_typed_float(other) && is_float(other.dtype()) && other.dtype() != DType::f64;
  };
  return outgrows(a, b) || outgrows(b, a) ? compare_past_rounding(op, a, b) : apply(op, {a, b});
}

}  // namespace

Array equal(const Array& a, const Array& b) { return compare(Op::equal, a, b); }
Array not_equal(const Array& a, const Array& b) { return logical_not(equal(a, b)); }
Array less(const Array& a, const Array& b) { return compare(Op::less, a, b); }
Array less_equal(const Array& a, const Array& b) { return compare(Op::less_equal, a, b); }
Array greater(const Array& a, const Array& b) { return less(b, a); }
Array greater_equal(const Array& a, const Array& b) { return less_equal(b, a); }

}  // namespace shoal
