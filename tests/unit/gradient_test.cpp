#include <cmath>

#include "gradient_check.h"
#include "onnx_bytes.h"
#include "ops/layers/layers.h"

namespace shoal::test {
namespace {

using enum DType;

Array indices(const std::vector<std::int64_t>& values, Shape shape) {
  return {values, std::move(shape)};
}

TEST_P(EachDevice, GradientsOfElementwiseFunctions) {
  for (const UnaryFunction& function : unary_functions()) {
    if (function.result == Result::boolean) continue;
    SCOPED_TRACE(function.name);
    // The slope of `tan` is steep near a quarter turn, and so is its rounding.
    const double reach = function.name == "tan" ? 1.3 : 2;
    EXPECT_GRADIENTS(function.engine(x[0]),
                     sample({3, 5}, f32, std::max(function.low, -reach) + 0.1,
                            std::min(function.high - 0.1, reach)));
  }
  for (const BinaryFunction& function : binary_functions()) {
    if (function.result == Result::boolean) continue;
    SCOPED_TRACE(function.name);
    EXPECT_GRADIENTS(function.engine(x[0], x[1]), sample({4, 1, 5}, f32, 0.3, 3),
                     sample({3, 1}, f32, 0.3, 3));
  }
  EXPECT_GRADIENTS(nn::gelu_tanh(x[0]), sample({40}, f32, -4, 4));
  // These are smooth at 0, though their parts are not.
  EXPECT_GRADIENTS(nn::softplus(x[0]) + nn::elu(x[0]) + arcsinh(x[0]) + sinh(x[0]),
                   twin_of({0, 1}));
  EXPECT_GRADIENTS(where(less(x[0], 0), x[0] * x[1], x[1]), sample({3, 5}), sample({}));
  EXPECT_GRADIENTS(power(x[0], 4) + power(0, x[1]), twin_of({0, -1.5, 2}), twin_of({2}));
}

TEST_P(EachDevice, GradientsOfViews) {
  const Twin cube = sample({3, 4, 7});
  EXPECT_GRADIENTS(reshape(transpose(x[0], {2, 0, 1}), {7, -1}), cube);
  EXPECT_GRADIENTS(broadcast_to(x[0], {2, 3, 4, 7}), sample({4, 1}));
  for (const std::int64_t step : {1, 2, 5, -1, -3}) {
    EXPECT_GRADIENTS(slice(x[0], 2, step > 0 ? 1 : 5, {}, step), cube);
  }
  // Side by side with a gap, overlapping, and along another axis.
  EXPECT_GRADIENTS(slice(x[0], 2, 0, 2) * slice(x[0], 2, 4, 6) + slice(x[0], 2, 1, 3) +
                       sum(slice(x[0], 1, 1, 2)) + sum(slice(x[0], 0, 0, 0)),
                   cube);
  EXPECT_GRADIENTS(shoal::concatenate({x[0], x[1], x[0]}, 1), cube, sample({3, 2, 7}));
  for (const PadMode mode : {PadMode::constant, PadMode::edge, PadMode::reflect, PadMode::wrap}) {
    EXPECT_GRADIENTS(pad(x[0], {0, 5, 1}, {0, 0, 2}, mode), cube);
  }
}

TEST_P(EachDevice, GradientsOfGatherAndScatter) {
  const Array picks = indices({3, -1, 0, 3, 3, 1}, {2, 3});
  EXPECT_GRADIENTS(take(x[0], picks, 1), sample({3, 5, 150}));
  EXPECT_GRADIENTS(take(x[0], picks, 0), sample({4}));
  EXPECT_GRADIENTS(add_at(x[0], picks, x[1], 1), sample({2, 5, 4}), sample({2, 3, 4}));
  const Array crowd = sample({20, 30}, i32, -5, 4).array;
  EXPECT_GRADIENTS(nn::embedding(crowd, x[0]), sample({5, 8}));
  EXPECT_GRADIENTS(nn::embedding(crowd, x[0]), sample({5, 2}));
}

TEST_P(EachDevice, AddAt) {
  EXPECT_EQ(read(add_at(ones({4}), indices({1, -1, 1}, {3}), twin_of({1, 2, 4}).array, 0)),
            (std::vector<double>{1, 6, 1, 3}));
  EXPECT_ERROR(read(add_at(sample({4}).array, indices({4, 0}, {2}), sample({2}).array, 0)), "4");
}

TEST_P(EachDevice, GradientsOfReductions) {
  const Twin cube = sample({3, 4, 5});
  for (const auto reduction : {sum, mean, max, min, prod}) {
    EXPECT_GRADIENTS(reduction(x[0], Axes{0, 2}, false), cube);
  }
  EXPECT_GRADIENTS(prod(x[0], Axes{1}), twin_of({2, 0, 3, 0, 0, 5, 1, 2, 3}, {3, 3}));
  EXPECT_GRADIENTS(cumsum(x[0], 1), cube);
  EXPECT_GRADIENTS(softmax(x[0], 1), cube);
}

TEST_P(EachDevice, GradientsOfMatmul) {
  for (const auto& shapes : std::vector<std::pair<Shape, Shape>>{{{5}, {5}},
                                                                 {{5}, {2, 5, 3}},
                                                                 {{2, 3, 5}, {5}},
                                                                 {{2, 3, 5}, {5, 7}},
                                                                 {{2, 1, 6, 5}, {3, 5, 7}}}) {
    EXPECT_GRADIENTS(matmul(x[0], x[1]), sample(shapes.first), sample(shapes.second));
  }
}

TEST_P(EachDevice, ADeepProductOfATransposedMatrix) {
  // As for a weight's gradient: a GPU reads it along its rows, and splits the depth.
  EXPECT_AGREES(matmul(transpose(sample({33'001, 132}), {1, 0}), sample({33'001, 12})));
}

TEST_P(EachDevice, GradientsOfConvolutions) {
  const Window uneven{{2, 3}, {2, 1}, {1, 0}, {2, 1}};
  EXPECT_GRADIENTS(conv(x[0], x[1]), sample({2, 3, 9}), sample({4, 3, 3}));
  EXPECT_GRADIENTS(conv(x[0], x[1], uneven, 2), sample({3, 4, 9, 11}), sample({6, 2, 3, 2}));
  EXPECT_GRADIENTS(conv(x[0], x[1], uneven, 4), sample({1, 4, 9, 11}), sample({4, 1, 3, 2}));
  EXPECT_GRADIENTS(conv(x[0], x[1], {{3}}), sample({2, 3, 8}), sample({4, 3, 1}));
  EXPECT_GRADIENTS(conv_transpose(x[0], x[1], uneven, 2), sample({3, 4, 5, 4}),
                   sample({4, 3, 3, 2}));
  EXPECT_GRADIENTS(conv_transpose(x[0], x[1], {{2}, {}, {-1}, {-3}}), sample({2, 3, 5}),
                   sample({3, 4, 3}));
  EXPECT_GRADIENTS(nn::convolution(x[0], x[1], x[2]), sample({2, 3, 4, 4}), sample({5, 3, 1, 1}),
                   sample({5}));
}

TEST_P(EachDevice, GradientsOfPools) {
  for (const auto pool : {shoal::max_pool, shoal::average_pool}) {
    EXPECT_GRADIENTS(pool(x[0], {3, 2}, {{2, 1}, {1, 2}, {1, 0}, {1, 1}}), sample({2, 3, 8, 7}));
    EXPECT_GRADIENTS(pool(x[0], {2}, {{3}}), sample({2, 3, 9}));
  }
}

TEST_P(EachDevice, GradientsOfNorms) {
  for (const std::int64_t length : {3, 70, 1100}) {
    const Twin rows = sample({2, 3, length});
    EXPECT_GRADIENTS(layer_norm(x[0], x[1], x[2]), rows, sample({length}), sample({length}));
    EXPECT_GRADIENTS(nn::rms_norm(x[0], x[1]), rows, sample({length}));
  }
  EXPECT_GRADIENTS(layer_norm(swapaxes(x[0], 0, 2), x[1], 0), sample({6, 3, 4}), sample({}));
}

TEST_P(EachDevice, GradientsOfAttention) {
  for (const auto& [queries, keys] :
       std::vector<std::pair<int, int>>{{1, 9}, {37, 70}, {260, 260}}) {
    for (const bool causal : {false, true}) {
      EXPECT_GRADIENTS(nn::attention(x[0], x[1], x[2], {.causal = causal}),
                       sample({2, 2, queries, 8}, f32, -2, 2), sample({2, 2, keys, 8}, f32, -2, 2),
                       sample({2, 2, keys, 20}));
    }
  }
  for (std::int64_t keys = 51; keys < 58; ++keys) {
    EXPECT_GRADIENTS(nn::attention(x[0], x[1], x[2], {.causal = true}), sample({51, 8}),
                     sample({keys, 8}), sample({keys, 20}));
  }
  // Enough rows for a GPU to stage the others: a few threads to a row, and then one.
  for (const std::int64_t batch : {70, 1000}) {
    EXPECT_GRADIENTS(nn::attention(x[0], x[1], x[2], {.causal = true}), sample({batch, 70, 4}),
                     sample({batch, 75, 4}), sample({batch, 75, 8}));
  }
  const Twin heads = sample({2, 3, 9, 4});
  const Array mask = sample({2, 1, 1, 9}).array;
  EXPECT_GRADIENTS(nn::attention(x[0], x[0], x[1], {.causal = true, .mask = mask}), heads, heads);
  EXPECT_GRADIENTS(nn::attention(x[0], x[0], x[0], {.mask = x[1]}), heads, sample({9, 9}));
}

TEST_P(EachDevice, GradientsOfLosses) {
  const Array targets = sample({4, 6}, i32, 0, 10).array;
  const Array mask = sample({4, 6}, i32, 0, 2).array;
  EXPECT_GRADIENTS(nn::cross_entropy(x[0], targets), sample({4, 6, 11}, f32, -5, 5));
  EXPECT_GRADIENTS(nn::cross_entropy(x[0], targets, {mask, 0.2}), sample({4, 6, 11}, f32, -5, 5));
  EXPECT_GRADIENTS(nn::rope(x[0], arange(3, 8)), sample({2, 5, 6}));
}

TEST_P(EachDevice, GradientsOfFourierTransforms) {
  const std::vector parts{sample({3, 6}), sample({3, 6})};
  for (const std::int64_t n : {5, 6, 14}) {
    for (const auto transform : {fft::fft, fft::ifft, fft::irfft}) {
      EXPECT_GRADIENTS(transform(complex(x[0], x[1]), n, -1, fft::Norm::backward), parts[0],
                       parts[1]);
    }
    EXPECT_GRADIENTS(fft::rfft(x[0], n, 0, fft::Norm::ortho), sample({6, 3}));
  }
  EXPECT_GRADIENTS(abs(fft::fft(x[0]) * exp(complex(x[1], x[0]))), parts[0], parts[1]);
  EXPECT_GRADIENTS(fft::stft(x[0], x[1], {.hop = 2}), sample({2, 20}), sample({6}));
}

TEST_P(EachDevice, GradientsOfLayersWhoseKernelsKeepNothing) {
  EXPECT_GRADIENTS(instance_norm(x[0], {2}, x[1], x[2], 1e-5), sample({2, 3, 9}), sample({3, 1}),
                   sample({}));
  EXPECT_GRADIENTS(lstm(x[0], x[1], x[2], x[2]).outputs, sample({2, 1, 2, 8}), sample({2, 2, 8}),
                   sample({1, 2, 2}));
}

/// A model that resizes `x`, of a float type, to `sizes`.
onnx::Model resizing(const std::string& mode, DType dtype) {
  const auto input = [](const std::string& name, int type) {
    return text(11, text(1, name) + text(2, text(1, varint(1, type))));
  };
  const std::string node = text(1, "x") + text(1, "") + text(1, "") + text(1, "sizes") +
                           text(2, "y") + text(4, "Resize") +
                           text(5, text(1, "mode") + text(4, mode) + varint(20, 3));
  const std::string graph = text(1, node) + input("x", dtype == f64 ? 11 : 1) + input("sizes", 7) +
                            text(12, text(1, "y"));
  return load_model(text(7, graph) + text(8, varint(2, 13)));
}

TEST_P(EachDevice, GradientsOfResamplingInAModel) {
  for (const std::string mode : {"nearest", "linear", "cubic"}) {
    EXPECT_GRADIENTS(resizing(mode, x[0].dtype()).run({x[0], indices({2, 9, 3}, {3})})[0],
                     sample({2, 4, 7}));
  }
}

TEST_P(EachDevice, GradientsNest) {
  const auto slope = grad([](const Array& x) { return sum(sin(x) * matmul(x, x)); });
  EXPECT_GRADIENTS(slope(x[0]), sample({3, 3}));
}

TEST_P(EachDevice, AGradientSurvivesReadingAndConstants) {
  const auto reads = [](const Array& x) {
    const Array squared = x * x;
    return squared.item<float>() > 1 ? power(2, squared) : squared;
  };
  EXPECT_NEAR(grad(reads)(Array(2.0)).item<double>(), 64 * std::log(2), 1e-4);
}

TEST_P(EachDevice, StopGradientAndUnusedWeights) {
  const Weights weights{{"used", twin_of({2, 3}).array}, {"idle", sample({2, 2}).array}};
  const auto [value, gradients] = value_and_grad([](const Weights& each) {
    return sum(each.at("used") * stop_gradient(each.at("used")));
  })(weights);
  EXPECT_EQ(value.item<float>(), 13);
  EXPECT_EQ(read(gradients.at("used")), (std::vector<double>{2, 3}));
  EXPECT_EQ(read(gradients.at("idle")), std::vector<double>(4));
}

TEST_P(EachDevice, ACheckpointComputesAgainAndGivesTheSameGradient) {
  const Arrays given{sample({6, 8}).array, sample({8, 8}).array};
  std::vector<std::int64_t> launches;
  const auto gradient = [&](const std::function<Array(const std::function<Array()>&)>& part) {
    random::seed(5);
    const Arrays gradients = grad([&](const Arrays& in) {
      Array x = in[0];
      for (int layer = 0; layer < 2; ++layer) {
        x = part(
            [&] { return tanh(matmul(part([&] { return nn::dropout(sin(x), 0.3); }), in[1])); });
      }
      return sum(x);
    })(given);
    const std::int64_t before = counters().launches;
    eval(gradients);
    launches.push_back(counters().launches - before);
    return read(gradients[1]);
  };
  const std::vector<double> plain = gradient([](const auto& part) { return part(); });
  EXPECT_LE(distance(gradient(checkpoint), plain), 1e-6);
  EXPECT_GT(launches[1], launches[0]);
}

TEST_P(EachDevice, GradientMistakesAreNamed) {
  EXPECT_ERROR(grad([](const Array& x) { return x; })(zeros({2})), "one real number", "[2]");
  EXPECT_ERROR(grad([](const Array& x) { return sum(x); })(arange(0, 3)), "i64");
  // The failed calls left no tape behind.
  const Array x = zeros({2});
  EXPECT_EQ(read(grad([](const Array& y) { return sum(y); })(x)), (std::vector<double>{1, 1}));
}

}  // namespace
}  // namespace shoal::test
