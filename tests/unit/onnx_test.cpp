// The parts of the model's API that the command line does not reach.

#include <gtest/gtest.h>
#include <shoal/onnx.h>
#include <shoal/shoal.h>

#include <future>

#include "graph/model.h"
#include "onnx_bytes.h"

namespace shoal {
namespace {

/// difference = a - b, where each is f32 [rows, 2].
onnx::Model subtraction() {
  const std::string shape = text(1, text(2, "rows")) + text(1, number(1, 2));
  const std::string type = text(2, text(1, number(1, 1) + text(2, shape)));
  const std::string node = text(1, "a") + text(1, "b") + text(2, "difference") + text(4, "Sub");
  const std::string graph = text(1, node) + text(11, text(1, "a") + type) +
                            text(11, text(1, "b") + type) + text(12, text(1, "difference") + type);
  return load_model(text(7, graph) + text(8, number(2, 13)) +
                    text(14, text(1, "author") + text(2, "nobody")));
}

Array rows_of(float value, std::int64_t rows) { return {std::vector(2 * rows, value), {rows, 2}}; }

TEST(OnnxModel, DescribesItself) {
  const onnx::Model model = subtraction();
  ASSERT_EQ(model.inputs().size(), 2);
  const onnx::Port& second = model.inputs()[1];
  EXPECT_EQ(second.name, "b");
  EXPECT_EQ(second.dtype, DType::f32);
  EXPECT_EQ(second.dims.value().at(0).name, "rows");
  EXPECT_EQ(second.dims.value().at(0).length, std::nullopt);
  EXPECT_EQ(second.dims.value().at(1).length, 2);
  EXPECT_EQ(model.outputs().at(0).name, "difference");
  EXPECT_EQ(model.metadata().at("author"), "nobody");
}

TEST(OnnxModel, RunsByPositionAndByName) {
  const onnx::Model model = subtraction();
  const Array five = rows_of(5, 1);
  const Array two = rows_of(2, 1);
  EXPECT_EQ(model.run({five, two}).at(0).to_vector<float>(), std::vector(2, 3.0F));
  EXPECT_EQ(model.run_named({{"b", five}, {"a", two}}).at("difference").to_vector<float>(),
            std::vector(2, -3.0F));
  EXPECT_THROW(std::ignore = model.run({five}), Error);
}

TEST(OnnxModel, RunsInsideACompiledFunction) {
  const CompiledFunction twice([model = subtraction()](const std::vector<Array>& in) {
    return model.run({model.run(in)[0], in[1]});
  });
  for (const float value : {1.0F, 4.0F}) {
    EXPECT_EQ(twice({rows_of(9, 3), rows_of(value, 3)})[0].to_vector<float>(),
              std::vector(6, 9 - 2 * value));
  }
}

TEST(OnnxModel, IsSharedByThreads) {
  const onnx::Model model = subtraction();
  const auto work = [&](float own) {
    for (int run = 0; run < 100; ++run) {
      const int rows = 1 + run % 7;
      EXPECT_EQ(model.run({rows_of(own, rows), rows_of(1, rows)})[0].to_vector<float>(),
                std::vector(2 * rows, own - 1));
    }
  };
  std::vector<std::future<void>> threads;
  for (const float own : {1.0F, 2.0F, 3.0F, 4.0F}) {
    threads.push_back(std::async(std::launch::async, work, own));
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace
}  // namespace shoal
