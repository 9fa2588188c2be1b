// tests/python checks linear algebra and vmap against NumPy. These cases bring them under the
// sanitizers, and their shaders under Dawn.

#include <shoal/linalg.h>

#include "gradient_check.h"

namespace shoal::test {
namespace {

void expect_rebuilt(const Array& rebuilt, const Array& original) {
  EXPECT_LT(distance(read(rebuilt), read(original)), 1e-5);
}

Array turned(const Array& x) { return swapaxes(x, -1, -2); }

TEST_P(EachDevice, FactorsRebuildTheirMatrix) {
  const Array a = sample({2, 40, 35}).array;
  const auto [p, l, u] = linalg::lu(a);
  expect_rebuilt(matmul(p, matmul(l, u)), a);
  const auto [q, r] = linalg::qr(a);
  expect_rebuilt(matmul(q, r), a);
  const Array gram = matmul(turned(a), a);
  const Array root = linalg::cholesky(gram);
  expect_rebuilt(matmul(root, turned(root)), gram);
  expect_rebuilt(matmul(gram, linalg::solve(gram, gram * 2)), gram * 2);
  EXPECT_ERROR(linalg::cholesky(-gram), "cholesky", "not positive definite");
}

TEST(Linalg, DecompositionsRebuildTheirMatrix) {
  const DeviceScope on_cpu(Device::open("cpu"));
  const Array a = sample({2, 20, 18}).array;
  const auto [u, s, vh] = linalg::svd(a, false);
  expect_rebuilt(matmul(u * expand_dims(s, {-2}), vh), a);
  const Array gram = matmul(turned(a), a);
  expect_rebuilt(flip(linalg::eigvalsh(gram), Axes{-1}), square(s));
  expect_rebuilt(sort(real(linalg::eigvals(gram))), linalg::eigh(gram).eigenvalues);
}

TEST_P(EachDevice, GradientsPassThroughAMappedSolver) {
  const ArrayFunction fit = vmap([](const Arrays& each) {
    return Arrays{relu(linalg::solve(each[0] + eye(3) * 9, each[1]))};
  });
  EXPECT_GRADIENTS(fit(x)[0], sample({4, 3, 3}), sample({4, 3}));
}

}  // namespace
}  // namespace shoal::test
