#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;
using Values = std::vector<double>;

TEST_P(EachType, Creation) {
  const auto expect = [&](const Array& array, const Shape& shape, const Values& values) {
    Twin expected = twin_of(values, shape, dtype);
    expected.array = array;
    EXPECT_AGREES(expected);
    EXPECT_AGREES(expected + sample(shape, dtype));
  };
  expect(zeros({3}, dtype), {3}, {0, 0, 0});
  expect(ones({}, dtype), {}, {1});
  expect(ones({2, 0}, dtype), {2, 0}, {});
  expect(full({2, 1}, 7, dtype), {2, 1}, {7, 7});
  expect(full({2, 2}, twin_of({0, 5}).array, dtype), {2, 2}, {0, 5, 0, 5});
  expect(arange(0, 7, 3, dtype), {3}, {0, 3, 6});
  expect(arange(5, 0, -2, dtype), {3}, {5, 3, 1});
  expect(arange(5, 5, 1, dtype), {0}, {});
}

TEST_P(EachType, ViewsAreReadInRowMajorOrder) {
  for (const Twin& view : sample_views({3, 5, 7}, dtype)) {
    EXPECT_AGREES(reshape(view, {15, 7}));
    EXPECT_AGREES(reshape(view, {7, 1, 15}));
    EXPECT_AGREES(transpose(view, {1, 2, 0}));
    EXPECT_AGREES(stride(view, 1, 4, 2, -3));
    EXPECT_AGREES(view);
  }
  EXPECT_AGREES(transpose(sample({131, 259}, dtype), {1, 0}));
  EXPECT_AGREES(transpose(stride(sample({3, 70, 17}, dtype), 1, 69, 35, -2), {0, 2, 1}));
  EXPECT_AGREES(transpose(sample({2, 3, 2, 3, 2, 3, 2, 3}, dtype), {7, 0, 6, 1, 5, 2, 4, 3}));
  EXPECT_AGREES(transpose(sample({4, 0, 3}, dtype), {2, 0, 1}));
}

TEST_P(EachDevice, ViewsLaunchNothing) {
  const Array x = sample({4, 6}).array;
  const std::int64_t before = counters().launches;
  eval({broadcast_to(slice(transpose(reshape(x, {2, 12})), 0, {}, {}, -2), {5, 6, 2})});
  EXPECT_EQ(counters().launches, before);
}

TEST_P(EachDevice, SlicesFollowPython) {
  const Array x = twin_of({0, 1, 2, 3, 4}).array;
  EXPECT_EQ(read(slice(x, 0, -2, {})), (Values{3, 4}));
  EXPECT_EQ(read(slice(x, -1, -99, 99, 2)), (Values{0, 2, 4}));
  EXPECT_EQ(read(slice(x, 0, {}, {}, -2)), (Values{4, 2, 0}));
  EXPECT_EQ(read(slice(x, 0, 99, -4, -1)), (Values{4, 3, 2}));
  EXPECT_EQ(read(slice(x, 0, 1, INT64_MIN, -1)), (Values{1, 0}));
  EXPECT_EQ(read(slice(x, 0, 1, INT64_MAX, INT64_MAX)), (Values{1}));
  EXPECT_EQ(read(slice(x, 0, {}, {}, INT64_MIN)), (Values{4}));
  EXPECT_EQ(read(slice(x, 0, 3, 1)), Values{});
  EXPECT_EQ(read(slice(x, 0, -99, {}, -1)), Values{});
}

TEST_P(EachDevice, AxesCountFromEitherEnd) {
  const Twin x = sample({2, 1, 3});
  EXPECT_EQ(reshape(x.array, {-1, 2}).shape(), (Shape{3, 2}));
  EXPECT_EQ(expand_dims(x.array, {-1, 1}).shape(), (Shape{2, 1, 1, 3, 1}));
  EXPECT_EQ(squeeze(x.array, {-2}).shape(), (Shape{2, 3}));
  EXPECT_EQ(shoal::concatenate({x.array, x.array}, -2).shape(), (Shape{2, 2, 3}));
  EXPECT_EQ(read(swapaxes(x.array, 0, -1)), transpose(x, {2, 1, 0}).values);
  EXPECT_EQ(read(transpose(x.array)), transpose(x, {2, 1, 0}).values);
  EXPECT_EQ(read(max(x.array, Axes{-1})), reduce("max", x, {2}).values);
  EXPECT_EQ(read(min(x.array)), reduce("min", x, {0, 1, 2}).values);
}

TEST_P(EachType, Concatenate) {
  for (const int axis : {0, 1, 2}) {
    std::vector<Twin> parts;
    for (const std::int64_t length : {1, 0, 6, 3}) {
      Shape shape = {3, 5, 7};
      shape[axis] = length;
      parts.push_back(sample(shape, dtype));
    }
    EXPECT_AGREES(concatenate(parts, axis));
    EXPECT_AGREES(concatenate(sample_views({3, 5, 7}, dtype), axis));
  }
  EXPECT_AGREES(concatenate({sample({0, 2}, dtype), sample({0, 3}, dtype)}, 1));
  EXPECT_AGREES(concatenate({sample({67, 64}, dtype), sample({67, 128}, dtype)}, 1));
  EXPECT_AGREES(concatenate({sample({5}, dtype), sample({2}, u8)}, 0));
  for (const std::int64_t width : {3, 8}) {
    const Twin same = broadcast_to(stride(sample({5}, dtype), 0, 3, 1), {67, width});
    EXPECT_AGREES(concatenate({same, sample({67, 64}, dtype), same}, 1));
  }
}

TEST_P(EachType, Take) {
  for (const int axis : {0, 1, 2}) {
    for (const Shape& shape : std::vector<Shape>{{}, {0}, {11}, {2, 3}}) {
      EXPECT_AGREES(take(sample({5, 6, 7}, dtype), sample(shape, i64, -5, 4), axis));
    }
  }
  for (const Twin& view : sample_views({5, 6, 7}, dtype)) {
    EXPECT_AGREES(take(view, transpose(sample({2, 3}, i32, -6, 5), {1, 0}), 1));
  }
  EXPECT_AGREES(take(sample({5, 7}, dtype), constant(twin_of({-1}, i64)), 1));
}

TEST_P(EachInteger, TakeWithAnyIndexType) {
  EXPECT_AGREES(take(sample({100, 64}), sample({301}, dtype, -100, 99), 0));
}

TEST_P(EachDevice, TakeRefusesAnIndexOutOfRange) {
  const Twin x = sample({5, 3});
  for (const double index : {5.0, -6.0, 0x1p32, -0x1p32 + 1}) {
    EXPECT_ERROR(read(take(x.array, twin_of({0, index}, i64).array, 0)), "take", "out of range");
    EXPECT_ERROR(read(take(x.array, twin_of({0, index}, i64).array * 1, 0) + 1), "out of range");
  }
  EXPECT_AGREES(take(x, twin_of({4, -5}, i64), 0));
}

TEST_P(EachType, Pad) {
  for (const PadMode mode :
       {PadMode::constant, PadMode::edge, PadMode::reflect, PadMode::wrap, PadMode::symmetric}) {
    EXPECT_AGREES(pad(sample({3, 1, 5}, dtype), {1, 2, 0}, {0, 1, 2}, mode, 1));
    EXPECT_AGREES(pad(transpose(sample({3, 2}, dtype), {1, 0}), {5, 7}, {4, 8}, mode));
  }
  EXPECT_AGREES(pad(sample({0, 2}, dtype), {1, 0}, {2, 1}, PadMode::constant, 1));
}

}  // namespace
}  // namespace shoal::test
