#include <algorithm>
#include <cmath>

#include "gradient_check.h"

namespace shoal::test {
namespace {

using enum DType;

constexpr std::array combines{Combine::replace, Combine::add, Combine::multiply, Combine::maximum,
                              Combine::minimum};

/// `x` is [outer, length, inner], and `indices` a vector. The values must combine exactly.
Twin scattered(const Twin& x, const Twin& indices, const Twin& updates, Combine combine) {
  std::vector<double> values = x.values;
  for_each_index(updates.shape, [&](Shape index) {
    const double update = updates.values[offset_of(index, updates.shape)];
    index[1] = (static_cast<std::int64_t>(indices.values[index[1]]) + x.shape[1]) % x.shape[1];
    double& value = values[offset_of(index, x.shape)];
    const std::array results{update, value + update, value * update, std::max(value, update),
                             std::min(value, update)};
    value = results.at(static_cast<std::size_t>(combine));
  });
  Twin result{scatter(x.array, indices.array, updates.array, 1, combine), x.shape, x.dtype};
  for (const double value : values) result.push(value, 0);
  return result;
}

Twin whole_numbers(const Shape& shape, DType dtype, double reach) {
  return twin_of(sample(shape, i64, -reach, reach).values, shape, dtype);
}

TEST_P(EachType, Scatters) {
  const Twin indices = twin_of({4, 0, -1, 2, 4, 0}, i64);
  for (const Combine combine : combines) {
    const Twin result = scattered(whole_numbers({2, 5, 3}, dtype, 5), indices,
                                  whole_numbers({2, 6, 3}, dtype, 5), combine);
    if (dtype == i64 && combine > Combine::add) {  // on the CPU, with a notice
      EXPECT_EQ(read(result.array), result.values);
      begin_case();
    } else {
      EXPECT_AGREES(result, std::to_string(static_cast<int>(combine)));
    }
  }
}

TEST_P(EachDevice, ScattersACrowd) {
  constexpr std::int64_t crowd = 30'011;
  const Twin indices = sample({crowd}, i32, 0, 2);
  for (const Combine combine : {Combine::replace, Combine::add, Combine::maximum}) {
    EXPECT_AGREES(scattered(whole_numbers({1, 4, 1}, f32, 9), indices,
                            whole_numbers({1, crowd, 1}, f32, 99), combine));
  }
  // Carries into the upper half.
  EXPECT_AGREES(scattered(sample({1, 4, 1}, i64), indices, sample({1, crowd, 1}, i64, -1e11, 1e11),
                          Combine::add));
}

TEST_P(EachDevice, ScatterRefusesAnIndexOutOfRange) {
  const Array far = twin_of({0, 3}, i64).array;
  EXPECT_ERROR(read(scatter(zeros({3}), far, 1, 0)), "out of range");
  EXPECT_ERROR(read(put_along_axis(zeros({2, 3}), reshape(flip(far), {2, 1}), 1, 1)),
               "out of range");
  EXPECT_ERROR(read(scatter_nd(zeros({2, 3}), far * 1, 1)), "out of range");
  EXPECT_ERROR(scatter(zeros({3}), far, zeros({3}), 0), "scatter", "[3]", "[2]");
}

TEST(TakeAlongAxis, ChecksShapesBeforeItSpendsMemory) {
  const Array empty = zeros({0, std::int64_t{1} << 36});
  EXPECT_ERROR(take_along_axis(empty, zeros({2, 2}, DType::i32), 1), "do not fit");
}

TEST_P(EachDevice, GradientsOfScattersSortsAndProducts) {
  const Array picks = twin_of({3, -1, 0, 3, 1}, i32).array;
  for (const Combine combine : combines) {
    EXPECT_GRADIENTS(scatter(x[0], picks, x[1], 1, combine), sample({2, 6}), sample({2, 5}));
  }
  EXPECT_GRADIENTS(scatter(x[0], picks, x[1], 0, Combine::multiply), sample({6}),
                   twin_of({0, 2, 0, 3, 4}));
  EXPECT_GRADIENTS(cumprod(x[0], 1), twin_of({2, 3, 4, 5, 2, 0, 3, 4, 2, 0, 3, 0}, {3, 4}));
  EXPECT_GRADIENTS(top_k(x[0], 3, 0).first, sample({7, 2}));
  EXPECT_GRADIENTS(segment_mean(x[0], picks, 4), sample({5, 2}));
  EXPECT_GRADIENTS(bincount(picks, x[0], 4), sample({5}));
  EXPECT_GRADIENTS(einsum("iij,jk->ki", {x[0], x[1]}), sample({3, 3, 4}), sample({4, 2}));
}

}  // namespace
}  // namespace shoal::test
