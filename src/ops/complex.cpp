#include "ops/complex.h"

#include "graph/compiled.h"
#include "graph/evaluate.h"
#include "ops/autodiff/custom.h"

namespace shoal {
namespace {

/// [first, second], which broadcasts along the last axis of pairs.
Array pair_of(std::int8_t first, std::int8_t second) {
  return constant(Array(std::vector{first, second}, {2}));
}

/// Joins parts whose last axis has length 1, in the launch that computes them.
Array interleaved(const Array& real_part, const Array& imag_part, DType dtype) {
  const DType part = real_type(dtype);
  return from_pairs(where(pair_of(1, 0), promoted(real_part, part), promoted(imag_part, part)));
}

/// A real array, lined up with pairs.
Array beside_pairs(const Array& x, DType dtype) {
  return expand_dims(promoted(x, real_type(dtype)), {-1});
}

struct Parts {
  Array pairs;
  Array real;
  Array imag;
};

Parts parts_of(const Array& x, DType dtype) {
  const Array pairs = as_pairs(promoted(x, dtype));
  return {pairs, slice(pairs, -1, 0, 1), slice(pairs, -1, 1, 2)};
}

/// i times the pairs.
Array times_i(const Array& pairs) { return slice(pairs, -1, {}, {}, -1) * pair_of(-1, 1); }

Array product(const Array& a, const Array& b, DType dtype) {
  if (!is_complex(a.dtype())) return product(b, a, dtype);
  const Array pairs = as_pairs(promoted(a, dtype));
  if (!is_complex(b.dtype())) return from_pairs(pairs * beside_pairs(b, dtype));
  const Parts factor = parts_of(b, dtype);
  return from_pairs(pairs * factor.real + times_i(pairs) * factor.imag);
}

Array quotient(const Array& a, const Array& b, DType dtype) {
  const Array pairs = as_pairs(promoted(a, dtype));
  if (!is_complex(b.dtype())) return from_pairs(pairs / beside_pairs(b, dtype));
  // Scaled first, so that the squares neither overflow nor vanish.
  const Parts divisor = parts_of(b, dtype);
  const Array size = maximum(abs(divisor.real), abs(divisor.imag));
  // Zero divides as the real number does.
  const Array c = where(equal(size, 0), 1, divisor.real / size);
  const Array d = where(equal(size, 0), 0, divisor.imag / size);
  return from_pairs((pairs * c - times_i(pairs) * d) / (divisor.real * c + divisor.imag * d));
}

Gradients quotient_gradients(const Backward& step) {
  const Array of_dividend = step.cotangent / conj(step.inputs[1]);
  return {of_dividend, -of_dividend * conj(step.result)};
}

/// The direction of the argument, and 0 at the origin, as for a real one.
Gradients magnitude_gradients(const Backward& step) {
  const Array at_origin = equal(step.result, 0);
  return {step.inputs[0] / where(at_origin, 1, step.result) * where(at_origin, 0, step.cotangent)};
}

}  // namespace

void refuse_complex(std::string_view function) {
  unsupported("{}: complex arrays are not supported: use real, imag or abs first", function);
}

Array as_pairs(const Array& x) {
  // Two views between them would keep one complex function from fusing with the next. A gradient
  // may have a rule of its own for `x`, and so must pass through it.
  if (const Node& node = Node::of(x);
      is_any_of<primitive::FromPairs>(node.primitive) && !Tape::watches(x)) {
    const auto lock = planning_lock();
    if (node.pending()) return node.inputs[0];
  }
  Shape shape = x.shape();
  shape.push_back(2);
  return Node::make(primitive::AsPairs{}, real_type(x.dtype()), std::move(shape), {x});
}

Array from_pairs(const Array& pairs) {
  return Node::make(primitive::FromPairs{}, complex_type(pairs.dtype()),
                    {pairs.shape().begin(), pairs.shape().end() - 1}, {pairs});
}

Array cast_complex(const Array& x, DType dtype, decltype(astype) cast) {
  if (dtype == DType::boolean) return logical_or(real(x), imag(x));
  if (!is_complex(dtype)) refuse_complex(fmt::format("conversion to {}", name_of(dtype)));
  if (!is_complex(x.dtype()))
    return interleaved(expand_dims(cast(x, real_type(dtype)), {-1}), 0, dtype);
  return from_pairs(cast(as_pairs(x), real_type(dtype)));
}

Array apply_complex(Op op, std::initializer_list<Array> arguments, DType dtype) {
  const Array& a = *arguments.begin();
  const Array& b = *std::rbegin(arguments);
  broadcast_shapes(info_of(op).name, a.shape(), b.shape());
  const auto pairs = [&](const Array& x) { return as_pairs(promoted(x, dtype)); };
  switch (op) {
    case Op::negative:
      return from_pairs(-pairs(a));
    case Op::add:
      return from_pairs(pairs(a) + pairs(b));
    case Op::subtract:
      return from_pairs(pairs(a) - pairs(b));
    case Op::multiply:
      return product(a, b, dtype);
    case Op::divide:
      return with_gradient(quotient(a, b, dtype), {a, b}, quotient_gradients);
    case Op::abs:
      return with_gradient(hypot(real(a), imag(a)), {a}, magnitude_gradients);
    case Op::round:
      return from_pairs(round(pairs(a)));
    case Op::equal:
      return logical_and(equal(real(a), real(b)), equal(imag(a), imag(b)));
    case Op::isnan:
      return logical_or(isnan(real(a)), isnan(imag(a)));
    case Op::isinf:
      return logical_or(isinf(real(a)), isinf(imag(a)));
    default:
      refuse_complex(info_of(op).name);
  }
}

Array complex(const Array& real, const Array& imag) {
  broadcast_shapes("complex", real.shape(), imag.shape());
  const DType dtype = complex_type(common_float_type({real, imag}));
  return interleaved(beside_pairs(real, dtype), beside_pairs(imag, dtype), dtype);
}

Array real(const Array& x) { return is_complex(x.dtype()) ? nth(as_pairs(x), -1, 0) : x; }

Array imag(const Array& x) {
  return is_complex(x.dtype()) ? nth(as_pairs(x), -1, 1) : zeros(x.shape(), x.dtype());
}

Array angle(const Array& x) { return arctan2(imag(x), real(x)); }

Array conj(const Array& x) {
  return is_complex(x.dtype()) ? from_pairs(as_pairs(x) * pair_of(1, -1)) : x;
}

}  // namespace shoal
