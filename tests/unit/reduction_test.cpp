
#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

TEST_P(EachType, Reductions) {
  for (const Axes& axes : std::vector<Axes>{{}, {0}, {1}, {2}, {0, 2}, {2, 1}, {0, 1, 2}}) {
    for (const char* name : {"sum", "mean", "max", "min"}) {
      EXPECT_AGREES(reduce(name, sample({3, 37, 67}, dtype), axes, axes.size() == 2), name);
    }
    EXPECT_AGREES(reduce("prod", sample({2, 3, 3}, dtype, -3, 3), axes));
  }
}

TEST_P(EachType, PositionsOfExtremes) {
  for (const char* name : {"argmax", "argmin"}) {
    EXPECT_AGREES(reduce(name, sample({5, 1031}, dtype), {1}), name);
    const Twin ties = astype(sample({37, 9}, i8, 0, 3), dtype);
    EXPECT_AGREES(reduce(name, ties, {0}, true), name);
  }
}

TEST_P(EachType, ReductionsOfNothing) {
  for (const char* name : {"sum", "prod", "mean"}) {
    EXPECT_AGREES(reduce(name, sample({3, 0}, dtype), {1}), name);
  }
  for (const char* name : {"sum", "max", "argmin"}) {
    EXPECT_AGREES(reduce(name, sample({3, 0}, dtype), {0}), name);
  }
  EXPECT_AGREES(reduce("sum", sample({}, dtype), {}));
}

TEST_P(EachDevice, ReductionsOfEveryProportion) {
  for (const Shape& shape : std::vector<Shape>{{1, 1, 1},
                                               {1, 300007, 1},
                                               {3, 70001, 3},
                                               {5003, 3, 1},
                                               {1, 2, 5003},
                                               {7, 1024, 1},
                                               {2, 3600, 96},
                                               {9, 257, 4}}) {
    for (const char* name : {"sum", "mean", "max", "argmin"}) {
      EXPECT_AGREES(reduce(name, sample(shape), {1}), name + text_of(shape));
    }
  }
  for (const Twin& view : sample_views({2, 6, 5, 9})) {
    EXPECT_AGREES(reduce("mean", view, {2, 3}, true));
    EXPECT_AGREES(reduce("min", view, {0, 2}));
  }
}

TEST_P(EachFloat, ReductionsOfSpecialValues) {
  std::vector<double> values = sample({4, 300}).values;
  values[170] = values[171] = nan;
  values[300 + 299] = inf;
  std::fill(values.begin() + 600, values.begin() + 900, -inf);
  const Twin x = twin_of(values, {4, 300}, dtype);
  for (const char* name : {"sum", "max", "min", "argmax", "argmin"}) {
    EXPECT_AGREES(reduce(name, x, {0}), name);
    EXPECT_AGREES(reduce(name, x, {1}), name);
  }
}

TEST_P(EachDevice, LongSumsOfOneSignKeepTheirPrecision) {
  EXPECT_AGREES(reduce("sum", sample({1000003}, f32, 0, 1), {0}));
  EXPECT_AGREES(reduce("mean", sample({200003, 5}, f32, 0, 1), {0}));
  EXPECT_AGREES(reduce("sum", sample({50021}, f16, 0, 1), {0}));
}

TEST_P(EachType, RunningSums) {
  for (const int axis : {0, 1, 2}) EXPECT_AGREES(cumsum(sample({3, 37, 9}, dtype), axis));
  EXPECT_AGREES(cumsum(sample({3, 0}, dtype), 1));
}

TEST_P(EachDevice, RunningSumsOfLongLinesAndViews) {
  for (const std::int64_t length : {4096, 4097, 12288}) {
    EXPECT_AGREES(cumsum(sample({2, length, 3}), 1));
  }
  EXPECT_AGREES(cumsum(sample({50021}, i8), 0));
  for (const Twin& view : sample_views({3, 5, 7})) EXPECT_AGREES(cumsum(view, 1));
}

TEST_P(EachFloat, Softmax) {
  for (const std::int64_t length : {0, 1, 3, 64, 129, 1031, 6625}) {
    EXPECT_AGREES(softmax(sample({5, length}, dtype, -8, 8), 1));
  }
  for (const Twin& view : sample_views({3, 5, 7}, dtype)) {
    for (const int axis : {0, 1, 2}) EXPECT_AGREES(softmax(view, axis));
  }
  EXPECT_AGREES(softmax(sample({3, 67}, dtype, 5000, 5020), 1));
  EXPECT_AGREES(softmax(sample({3, 67}, dtype, -5020, -5000), 1));
}

TEST_P(EachFloat, MaskedSoftmax) {
  std::vector<double> keep(300, 0);
  keep[200] = keep[299] = 1;
  const Twin mask = twin_of(keep, boolean);
  EXPECT_AGREES(softmax(where(mask, sample({3, 300}, dtype), number(-inf, dtype)), 1));
  EXPECT_AGREES(softmax(twin_of({-inf, -inf, 1, nan, 1, 2}, {3, 2}, dtype), 1));
}

TEST_P(EachFloat, LayerNorm) {
  const auto normalized = [&](const Twin& x, double offset = 1e-5) {
    return layer_norm(x, sample({x.shape.back()}, dtype), sample({x.shape.back()}, dtype), offset);
  };
  for (const std::int64_t length : {0, 1, 3, 120, 384, 1031, 5003}) {
    EXPECT_AGREES(normalized(sample({2, 3, length}, dtype)));
  }
  for (const Twin& view : sample_views({3, 5, 7}, dtype)) EXPECT_AGREES(normalized(view, 0.1));
  // A variance taken as E[x²] - E[x]² would lose every digit here.
  EXPECT_AGREES(normalized(sample({3, 384}, dtype, 1000, 1002)));
  EXPECT_AGREES(normalized(sample({3, 384}, dtype) + sample({3, 384}, dtype), 1e-12));
}

}  // namespace
}  // namespace shoal::test
