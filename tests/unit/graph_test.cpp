// Laziness, constants, compiled functions and threads.

#include <cstring>
#include <thread>

#include "graph/compiled.h"
#include "suites.h"

namespace shoal::test {
namespace {

using Arrays = std::vector<Array>;
using Values = std::vector<double>;

/// A little of everything that a model has, over images of any size.
struct Network {
  Twin operator()(const Twin& image) const {
    const Twin x = call("relu", conv(image, filters, same) + bias);
    const Twin y = conv(x, depthwise, same, 8) * reduce("mean", x, {2, 3}, true);
    const Twin tokens = transpose(reshape(y, {image.shape[0], 8, pixels(image.shape)}), {0, 2, 1});
    const Twin z = layer_norm(matmul(tokens, dense), scale, scale, 1);
    return matmul(softmax(matmul(z, transpose(z, {0, 2, 1})), 2), z);
  }

  Arrays operator()(const Arrays& inputs) const {
    const Array& image = inputs[0];
    const Array x = relu(conv(image, filters.array, same) + bias.array);
    const Array y = conv(x, depthwise.array, same, 8) * mean(x, Axes{2, 3}, true);
    const Array tokens = transpose(reshape(y, {image.shape(0), 8, -1}), {0, 2, 1});
    const Array z = layer_norm(matmul(tokens, dense.array), scale.array, scale.array, 1);
    return {matmul(softmax(matmul(z, swapaxes(z, 1, 2))), z)};
  }

  static std::int64_t pixels(const Shape& shape) { return shape[2] * shape[3]; }

  /// What `compiled` gives for a new image, with this network's reference.
  [[nodiscard]] Twin through(const CompiledFunction& compiled, const Shape& shape) const {
    const Twin image = sample(shape);
    Twin result = (*this)(image);
    result.array = compiled({image.array})[0];
    return result;
  }

  Window same = {{}, {}, {1, 1}, {1, 1}};
  Twin filters = constant(sample({8, 3, 3, 3}));
  Twin bias = constant(sample({8, 1, 1}));
  Twin depthwise = constant(sample({8, 1, 3, 3}));
  Twin dense = constant(sample({8, 12}));
  Twin scale = constant(sample({12}));
};

TEST_P(EachDevice, WorkIsDoneOnceAndOnlyWhenNeeded) {
  const std::int64_t before = counters().launches;
  const Twin y = call("exp", sample({9}));
  EXPECT_EQ(counters().launches, before);
  eval({y.array, y.array});
  current_device().synchronize();
  EXPECT_EQ(counters().launches, before + 1);
  EXPECT_AGREES(y);
  EXPECT_EQ(counters().launches, before + 1);
}

TEST_P(EachDevice, HeldArraysKeepTheirValues) {
  std::vector<Twin> steps = {sample({33, 33})};
  for (int i = 0; i < 6; ++i) steps.push_back(call("tanh", matmul(steps.back(), steps.front())));
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) EXPECT_AGREES(*step);
}

TEST_P(EachDevice, WrappedMemoryIsNeverWritten) {
  const auto data = std::make_shared<std::array<float, 3>>(std::array<float, 3>{1, 2, 3});
  const Array y = Array::wrap(data, {3}, DType::f32) * 2;
  EXPECT_EQ(read(y), (Values{2, 4, 6}));
  EXPECT_EQ(*data, (std::array<float, 3>{1, 2, 3}));
}

TEST_P(EachDevice, VeryDeepGraphs) {
  const auto counted = [](int steps) {
    Array x = twin_of({0, 1}).array;
    for (int i = 0; i < steps; ++i) x = x + 1;
    return x;
  };
  counted(300000);  // dropped unevaluated, which must not recurse either
  EXPECT_EQ(read(counted(100000)), (Values{100000, 100001}));

  const Array swap = twin_of({0, 1, 1, 0}, {2, 2}).array;
  Array x = twin_of({0, 1}, {1, 2}).array;
  for (int i = 0; i < 3001; ++i) x = matmul(x, swap) + 1;
  EXPECT_EQ(read(x), (Values{3002, 3001}));

  // Each step uses the last twice: 2^200 paths, if shared nodes were visited again.
  for (int i = 0; i < 200; ++i) x = (x + x) * 0.5;
  EXPECT_EQ(read(x), (Values{3002, 3001}));
}

TEST_P(GpuOnly, ArraysMoveBetweenDevices) {
  const Twin weight = constant(sample({9, 9}));
  Twin x = sample({5, 9});
  for (const char* id : {"gpu", "cpu", "gpu", "cpu"}) {
    const DeviceScope scope(Device::open(id));
    x = call("tanh", matmul(x, weight));
    eval({x.array});
  }
  EXPECT_EQ(current_device().info().id, Device::open("gpu").info().id);
  EXPECT_AGREES(x);
}

TEST_P(GpuOnly, OnlyReadingAComputedValueWaits) {
  const Counters before = counters();
  EXPECT_EQ(sum(constant(twin_of({1, 2}).array) * 2).item<int>(), 6);
  const Twin y = call("exp", matmul(sample({5, 9}), sample({9, 4})));
  eval({y.array});
  EXPECT_EQ(counters().readbacks, before.readbacks);
  EXPECT_AGREES(y);
  EXPECT_AGREES(y);
  EXPECT_EQ(counters().readbacks, before.readbacks + 1);
}

TEST_P(EachDevice, DeferredConstantsLoadWhenNeeded) {
  // Too large to be folded as its functions are recorded.
  Twin weight = sample({90, 70});
  const Array stored = weight.array;
  int loads = 0;
  weight.array = deferred_constant({90, 70}, DType::f32, [&](void* target) {
    ++loads;
    std::memcpy(target, stored.bytes().data(), stored.bytes().size());
  });
  EXPECT_TRUE(is_constant(weight.array * 2));
  EXPECT_FALSE(is_constant(weight.array * stored));
  EXPECT_EQ(loads, 0);
  EXPECT_AGREES(matmul(sample({5, 90}), weight));
  EXPECT_AGREES(matmul(sample({5, 70}), transpose(weight, {1, 0})));
  EXPECT_AGREES(weight);
}

TEST_P(EachType, SmallConstantsCostNoLaunch) {
  const Twin x = constant(sample({3, 5, 7}, dtype));
  const Twin row = constant(sample({7}, dtype));
  const Twin picks = constant(twin_of({4, -1, 0}, DType::i64));
  const Counters before = counters();
  const Twin turned = reshape(transpose(call("maximum", x, row), {2, 1, 0}), {35, 3});
  const Twin joined = concatenate({take(stride(turned, 0, 34, 7, -2), picks, 0), turned}, 0);
  EXPECT_AGREES(where(call("less", joined, constant(sample({3}, dtype))), joined,
                      broadcast_to(constant(sample({}, dtype)), {38, 3})));
  EXPECT_EQ(counters().launches, before.launches);
}

TEST_P(EachDevice, UniformArraysCostNothingAtAnySize) {
  const Counters before = counters();
  const Array vast = where(less(ones({1 << 18, 1 << 18}), 2), 5.0F, 0) * 2;
  EXPECT_EQ(slice(reshape(vast, {-1}), 0, -1, {}).item<float>(), 10);
  EXPECT_EQ(counters().launches, before.launches);
  const Twin halves = broadcast_to(constant(twin_of({0.5})), {300, 300});
  EXPECT_AGREES(sample({300}) * (halves + halves));
  EXPECT_AGREES(matmul(halves, sample({300, 2})));
}

TEST_P(EachDevice, CompiledFunctionsReplay) {
  const Network network;
  int traces = 0;
  const CompiledFunction compiled([&](const Arrays& inputs) {
    ++traces;
    return network(inputs);
  });
  // All are started before any is read, so a replay must not reuse an earlier result's memory.
  std::vector<Twin> results;
  results.reserve(6);
  for (int i = 0; i < 6; ++i) results.push_back(network.through(compiled, {1, 3, 5, 6 + i % 2}));
  for (const Twin& result : results) EXPECT_AGREES(result);
  EXPECT_EQ(traces, 2);
}

TEST_P(EachDevice, NewSizesCompileNothing) {
  const Network network;
  const CompiledFunction compiled(network);
  EXPECT_AGREES(network.through(compiled, {1, 3, 8, 12}));
  const std::int64_t warm = counters().compiles;
  for (const Shape& shape :
       std::vector<Shape>{{1, 3, 7, 9}, {3, 3, 4, 4}, {1, 3, 2, 3}, {2, 3, 31, 33}}) {
    EXPECT_AGREES(network.through(compiled, shape));
    EXPECT_EQ(counters().compiles, warm) << text_of(shape);
  }
}

TEST_P(EachDevice, CompiledFunctionsTakeAnyInput) {
  const CompiledFunction compiled(
      [](const Arrays& x) { return Arrays{x[0] - x[1], x[0], transpose(x[1]), ones({2})}; });
  const auto check = [&](const Twin& a, const Twin& b) {
    std::vector<Twin> expected = {a - b, a, transpose(b, {1, 0}), twin_of({1, 1})};
    const Arrays results = compiled({a.array, b.array});
    for (std::size_t i = 0; i < expected.size(); ++i) {
      expected[i].array = results.at(i);
      EXPECT_AGREES(expected[i], std::to_string(i));
    }
  };
  const Twin x = sample({4, 6});
  check(x, x);
  check(constant(sample({4, 6})), call("exp", x));
  for (const Twin& view : sample_views({4, 6})) check(view, x);
  check(sample({4, 6}, DType::i32), sample({4, 6}, DType::i32));
  check(sample({0, 6}), sample({1, 6}));
  check(twin_of({2}, {1, 1}), constant(twin_of({3}, {1, 1})));
  check(twin_of({2}, {1, 1}), constant(twin_of({4}, {1, 1})));
}

TEST_P(EachDevice, DataDependentFunctionsAreTracedAgain) {
  const CompiledFunction inner([](const Arrays& x) {
    return Arrays{slice(x[0] * 2, 0, 0, sum(greater(x[0], 0)).item<int>())};
  });
  const CompiledFunction outer([&](const Arrays& x) { return Arrays{inner({-x[0]})[0] + 1}; });
  EXPECT_EQ(read(inner({twin_of({1, -2, 3}).array})[0]), (Values{2, -4}));
  EXPECT_EQ(read(inner({twin_of({1, -2, -3}).array})[0]), (Values{2}));
  EXPECT_EQ(read(outer({twin_of({1, -2, 3}).array})[0]), (Values{-1}));
  EXPECT_EQ(read(outer({twin_of({1, -2, -3}).array})[0]), (Values{-1, 5}));
}

TEST_P(EachDevice, CompiledFunctionsSurviveErrors) {
  const Array table = constant(twin_of({10, 20, 30}).array);
  const CompiledFunction lookup([&](const Arrays& x) { return Arrays{take(table, x[0], 0)}; });
  const auto of = [&](const Values& indices) {
    return read(lookup({twin_of(indices, DType::i64).array})[0]);
  };
  EXPECT_ERROR(lookup({sample({2}).array}), "integers");
  EXPECT_EQ(of({2, 0}), (Values{30, 10}));
  EXPECT_ERROR(of({3, 0}), "out of range");
  EXPECT_EQ(of({1, 1}), (Values{20, 20}));
}

TEST_P(EachDevice, ThreadsShareModelsAndPendingArrays) {
  const Network network;
  const CompiledFunction compiled(network);
  const Twin pending = network(sample({1, 3, 5, 5}));
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i, device = current_device()] {
      const DeviceScope scope(device);
      EXPECT_AGREES(pending + number(i));
      for (int call = 0; call < 8; ++call) {
        EXPECT_AGREES(network.through(compiled, {1, 3, 4, 4 + (i + call) % 3}));
      }
    });
  }
}

TEST(Threads, AnyCountGivesTheRightResult) {
  const DeviceScope scope(Device::open("cpu"));
  const int usual = thread_count();
  for (const int count : {1, 3, 7, usual}) {
    set_thread_count(count);
    EXPECT_EQ(thread_count(), count);
    EXPECT_AGREES(Network()(sample({2, 3, 19, 21})));
    EXPECT_AGREES(matmul(sample({1, 2053}), sample({2053, 517})));
    EXPECT_AGREES(reduce("sum", sample({300007}), {0}));
  }
}

}  // namespace
}  // namespace shoal::test
