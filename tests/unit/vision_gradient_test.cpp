// The values of these functions are checked against SciPy and ONNX Runtime, by pytest.

#include "gradient_check.h"

namespace shoal::test {
namespace {

using namespace vision;

TEST_P(EachDevice, GradientsOfVolumes) {
  const Window window{{2, 1, 1}, {1, 1, 2}, {1, 0, 1}, {0, 1, 0}};
  const Twin volume = sample({2, 2, 4, 3, 4});
  EXPECT_GRADIENTS(conv(x[0], x[1], window), volume, sample({3, 2, 2, 2, 2}));
  EXPECT_GRADIENTS(conv_transpose(x[0], x[1], window), volume, sample({2, 3, 2, 2, 2}));
  EXPECT_GRADIENTS(max_pool(x[0], {2, 2, 2}, window) + average_pool(x[0], {2, 2, 2}, window),
                   volume);
}

TEST_P(EachDevice, GradientsOfImages) {
  const Twin image = sample({2, 3, 4, 5});
  EXPECT_GRADIENTS(dilate(x[0], x[1], {.pad_before = {1, 0}}), image, sample({3, 2, 2}));
  EXPECT_GRADIENTS(nn::local_response_norm(x[0], 3, 0.5), image);
  for (const Filter filter : {Filter::nearest, Filter::linear}) {
    EXPECT_GRADIENTS(resize(x[0], {7, 3}, {filter}), image);
  }
  const Array images = twin_of({1, 0, 1}, DType::i32).array;
  EXPECT_GRADIENTS(crop_and_resize(x[0], x[1], images, {2, 3}), image,
                   sample({3, 4}, DType::f32, 0, 1));
  EXPECT_GRADIENTS(warp(x[0], x[1]), image,
                   twin_of({0.93, 0.21, 0.13, -0.17, 1.09, 0.31, 0.02, 0.01, 1}, {3, 3}));
}

}  // namespace
}  // namespace shoal::test
