#include "linalg/matrices.h"

#include <limits>

#include "base/error_kinds.h"

namespace shoal::linalg {

DType working_type(std::initializer_list<Array> arrays) {
  const DType dtype = common_float_type(arrays);
  return is_complex(dtype) ? dtype : real_type(dtype);
}

double epsilon_of(DType dtype) {
  return is_double(dtype) ? std::numeric_limits<double>::epsilon()
                          : std::numeric_limits<float>::epsilon();
}

Array as_matrix(std::string_view function, const Array& x) {
  if (x.ndim() < 2)
    fail_as<LinAlgError>("{}: needs a matrix, not {}", function, to_string(x.shape()));
  return astype(x, working_type({x}));
}

Array as_square(std::string_view function, const Array& x) {
  if (x.ndim() < 2 || x.shape(-1) != x.shape(-2))
    fail_as<LinAlgError>("{}: needs a square matrix, not {}", function, to_string(x.shape()));
  return as_matrix(function, x);
}

System::System(std::string_view function, const Array& matrix, const Array& sides)
    : is_vector(sides.ndim() == 1),
      a(as_matrix(function, astype(matrix, working_type({matrix, sides})))),
      b(astype(is_vector ? as_column(sides) : sides, a.dtype())) {
  if (b.ndim() == 0 || b.shape(-2) != a.shape(-2)) {
    fail_as<LinAlgError>("{}: the numbers of rows differ: {} and {}", function,
                         to_string(a.shape()), to_string(sides.shape()));
  }
  const Shape batch = broadcast_shapes(function, batch_shape(a), batch_shape(b));
  b = broadcast_to(b, joined(batch, {b.shape(-2), b.shape(-1)}));
}

Array heights(const Array& x) {
  return arange(0, x.shape(-1), 1, DType::i32) - as_column(arange(0, x.shape(-2), 1, DType::i32));
}

Array unit_tril(const Array& x) { return where(less(heights(x), 0), x, identity_like(x)); }

Array identity_like(const Array& x) { return eye(x.shape(-2), x.shape(-1), 0, x.dtype()); }

Array diagonal_matrix(const Array& vectors) {
  return where(eye(vectors.shape(-1), {}, 0, DType::boolean), as_row(vectors), 0);
}

Array squared_magnitude(const Array& x) {
  return is_complex(x.dtype()) ? square(real(x)) + square(imag(x)) : square(x);
}

Array gradient_of_leading(const Array& basis, const Array& gradient, std::int64_t count) {
  if (basis.shape(-1) == count) return gradient;
  return columns(gradient, 0, count) -
         matmul(columns(basis, count),
                matmul(adjoint(columns(gradient, count)), columns(basis, 0, count)));
}

}  // namespace shoal::linalg
