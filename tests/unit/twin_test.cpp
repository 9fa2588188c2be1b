// The operator cases are worth only as much as the comparison behind them.

#include "suites.h"

namespace shoal::test {
namespace {

TEST_P(EachDevice, ComparisonNoticesFaults) {
  const Twin a = sample({5, 1000});
  const Twin b = sample({1000, 7});
  Twin product = matmul(a, b);
  const Array right = product.array;
  EXPECT_EQ(disagreement(product), "");
  for (const Array& wrong : {matmul(slice(a.array, 1, 1, {}), slice(b.array, 0, 1, {})),
                             matmul(astype(a.array, DType::f16), b.array), right / 0 * 0,
                             reshape(right, {7, 5}), astype(right, DType::f64)}) {
    product.array = wrong;
    EXPECT_NE(disagreement(product), "");
  }
}

}  // namespace
}  // namespace shoal::test
