// A mistake throws at the call, and names the function and the shapes.

#include "suites.h"

namespace shoal::test {
namespace {

TEST(Errors, Arrays) {
  EXPECT_ERROR(Array(std::vector<float>{1, 2, 3}, {2, 2}), "[2, 2]");
  EXPECT_ERROR(zeros({2, -3}), "[2, -3]");
  EXPECT_ERROR(zeros({1LL << 32, 1LL << 32}), "limit");
  EXPECT_THROW(zeros(Shape(9, 1)), Unsupported);
  EXPECT_ERROR(zeros({2}).item<float>(), "item", "[2]");
  EXPECT_ERROR(zeros({2}).values<double>(), "f32", "f64");
  EXPECT_ERROR(zeros({2}).shape(1), "axis 1");
  EXPECT_ERROR(arange(0, 5, 0), "arange", "zero");
}

TEST(Errors, ViewsAndIndexing) {
  const Array x = zeros({2, 3});
  EXPECT_ERROR(reshape(x, {4, -1}), "reshape", "[2, 3]", "[4, -1]");
  EXPECT_ERROR(reshape(x, {-1, -1}), "reshape", "-1");
  EXPECT_ERROR(reshape(zeros({0}), {0, -1}), "reshape", "-1");
  EXPECT_ERROR(transpose(x, {0}), "transpose", "[2, 3]");
  EXPECT_ERROR(transpose(x, {1, -1}), "transpose", "twice");
  EXPECT_ERROR(swapaxes(x, 0, 2), "swapaxes", "axis 2");
  EXPECT_ERROR(expand_dims(x, {3}), "expand_dims", "axis 3");
  EXPECT_ERROR(squeeze(x, {0}), "squeeze", "[2, 3]");
  EXPECT_ERROR(broadcast_to(x, {3}), "broadcast_to", "[2, 3]", "[3]");
  EXPECT_ERROR(slice(x, 0, {}, {}, 0), "slice", "zero");
  EXPECT_ERROR(shoal::concatenate({x, zeros({2, 4})}), "concatenate", "[2, 3]", "[2, 4]");
  EXPECT_ERROR(shoal::concatenate({x, zeros({2})}), "concatenate", "[2]");
  EXPECT_ERROR(concatenate(std::vector<Array>{}), "concatenate");
  EXPECT_ERROR(take(x, x, 0), "take", "f32");
  EXPECT_ERROR(take(zeros({0}), arange(0, 2), 0), "take", "empty");
  EXPECT_ERROR(pad(x, {1}, {1}), "pad", "[2, 3]");
  EXPECT_ERROR(pad(x, {0, -1}, {0, 0}), "pad", "[0, -1]");
  EXPECT_ERROR(pad(zeros({0}), {1}, {1}, PadMode::edge), "pad", "empty");
}

TEST(Errors, ElementwiseAndReductions) {
  const Array x = zeros({2, 3});
  EXPECT_ERROR(x + zeros({2}), "add", "[2, 3]", "[2]");
  EXPECT_ERROR(where(x, x, zeros({4})), "where", "[4]");
  EXPECT_ERROR(zeros({2}, DType::u8) + 300, "300", "u8");
  EXPECT_ERROR(zeros({2}, DType::i32) * (1LL << 40), "i32");
  EXPECT_ERROR(-zeros({2}, DType::boolean), "negative", "bool");
  EXPECT_ERROR(sum(x, Axes{2}), "sum", "axis 2");
  EXPECT_ERROR(mean(x, Axes{0, -2}), "mean", "twice");
  EXPECT_ERROR(max(zeros({0})), "max", "empty");
  EXPECT_ERROR(argmin(zeros({2, 0}), 1), "argmin", "empty");
  EXPECT_ERROR(softmax(x, 5), "softmax", "axis 5");
  EXPECT_ERROR(layer_norm(x, zeros({2}), zeros({3})), "layer_norm", "[2, 3]", "[2]");
}

TEST(Errors, ProductsAndWindows) {
  EXPECT_ERROR(matmul(zeros({32, 768}), zeros({512, 10})),
               "matmul: inner sizes differ: [32, 768] and [512, 10]");
  EXPECT_ERROR(matmul(zeros({}), zeros({2})), "matmul", "[]");
  EXPECT_ERROR(matmul(zeros({2, 4, 4}), zeros({3, 4, 4})), "matmul", "broadcast");
  const Array image = zeros({1, 4, 5, 5});
  const Array weight = zeros({6, 4, 3, 3});
  EXPECT_ERROR(conv(image, zeros({6, 3, 3, 3})), "conv", "[1, 4, 5, 5]", "[6, 3, 3, 3]");
  EXPECT_ERROR(conv(image, weight, {}, 0), "conv", "group");
  EXPECT_ERROR(conv(image, zeros({6, 1, 3, 3}), {}, 4), "conv", "group");
  EXPECT_ERROR(conv(image, weight, {.stride = {1, 0}}), "conv", "stride");
  EXPECT_ERROR(conv(image, weight, {.dilation = {2}}), "conv", "dilation");
  EXPECT_ERROR(conv(image, weight, {.dilation = {3, 3}}), "conv", "does not fit");
  EXPECT_ERROR(conv_transpose(image, weight), "conv_transpose", "[6, 4, 3, 3]");
  EXPECT_ERROR(max_pool(image, {2}), "max_pool", "kernel");
  EXPECT_ERROR(average_pool(zeros({4, 4}), {2}), "average_pool", "[4, 4]");
}

TEST(Errors, Devices) {
  EXPECT_ERROR(Device::open("tpu"), "tpu", "gpu:N");
  EXPECT_ERROR(Device::open("gpu:99"), "gpu:99");
  EXPECT_FALSE(Device::open("auto").info().software);
}

}  // namespace
}  // namespace shoal::test
