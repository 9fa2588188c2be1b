// The functions of <shoal/linalg.h>. Several results come as a list.

#include <shoal/linalg.h>
#include <shoal/transforms.h>

#include "casters.h"
#include "table.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace linalg;

void define_decompositions(nb::module_& module) {
  const auto define = [&](const char* name, auto function) { module.def(name, function, working); };
  const auto listed = [](const Eig& parts) {
    return Arrays{parts.eigenvalues, parts.eigenvectors};
  };
  define("eig", [=](const Array& x) { return listed(eig(x)); });
  define("eigh", [=](const Array& x) { return listed(eigh(x)); });
  define("lu", [](const Array& x) {
    const auto [p, l, u] = lu(x);
    return Arrays{p, l, u};
  });
  define("qr", [](const Array& x, bool complete) {
    const auto [q, r] = qr(x, complete);
    return Arrays{q, r};
  });
  define("slogdet", [](const Array& x) {
    const auto [sign, logarithm] = slogdet(x);
    return Arrays{sign, logarithm};
  });
  define("svd", [](const Array& x, bool full) {
    const auto [u, s, vh] = svd(x, full);
    return Arrays{u, s, vh};
  });
}

Arrays fitted(const Array& a, const Array& b, std::optional<double> rcond) {
  const auto [solution, residuals, rank, values] = lstsq(a, b, rcond);
  return {solution, residuals, rank, values};
}

}  // namespace

void bind_linalg(nb::module_& module) {
  using namespace nb::literals;
  for (const auto& [name, function] :
       Table<Unary>{ROW(inv), ROW(det), ROW(eigvals), ROW(eigvalsh), ROW(svdvals)}) {
    module.def(name, function, "x"_a, working);
  }
  for (const auto& [name, function] : Table<decltype(&pinv)>{ROW(pinv), ROW(matrix_rank)}) {
    module.def(name, function, "x"_a, "rtol"_a.none(), working);
  }
  module.def("cholesky", cholesky, "x"_a, "upper"_a, working)
      .def("solve", solve, "x1"_a, "x2"_a, working)
      .def("solve_triangular", solve_triangular, "a"_a, "b"_a, "lower"_a, "unit_diagonal"_a,
           working)
      .def("matrix_power", matrix_power, "x"_a, "n"_a, working)
      .def("cross", cross, "x1"_a, "x2"_a, "axis"_a, working)
      .def("vector_norm", vector_norm, "x"_a, "ord"_a, "axis"_a.none(), "keepdims"_a, working)
      .def("matrix_norm", matrix_norm, "x"_a, "ord"_a.none(), "keepdims"_a, working)
      .def("lstsq", fitted, "a"_a, "b"_a, "rcond"_a.none(), working);
  define_decompositions(module);
}

}  // namespace shoal::python
