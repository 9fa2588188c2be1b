// The parts of the model's API that the command line does not reach.

#include <gtest/gtest.h>
#include <shoal/onnx.h>
#include <shoal/shoal.h>

#include <future>

#include "graph/compiled.h"
#include "onnx_bytes.h"

namespace shoal {
namespace {

/// difference = a - b, where each is f32 [rows, 2].
onnx::Model subtraction() {
  const std::string shape = text(1, text(2, "rows")) + text(1, varint(1, 2));
  const std::string type = text(2, text(1, varint(1, 1) + text(2, shape)));
  const std::string node = text(1, "a") + text(1, "b") + text(2, "difference") + text(4, "Sub");
  const std::string graph = text(1, node) + text(11, text(1, "a") + type) +
                            text(11, text(1, "b") + type) + text(12, text(1, "difference") + type);
  return load_model(text(7, graph) + text(8, varint(2, 13)) +
                    text(14, text(1, "author") + text(2, "nobody")));
}

Array rows_of(float value, std::int64_t rows) { return {std::vector(2 * rows, value), {rows, 2}}; }

TEST(OnnxModel, DescribesItself) {
  const onnx::Model model = subtraction();
  ASSERT_EQ(model.inputs().size(), 2);
  const onnx::Port& second = model.inputs()[1];
  EXPECT_EQ(second.name, "b");
  EXPECT_EQ(second.dtype, DType::f32);
  EXPECT_EQ(second.element_type, "float");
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

TEST(OnnxModel, KeepsAPlanForEachFormOfAnOptionalSequence) {
  const std::string sequence = text(4, text(1, text(1, varint(1, 5))));
  const std::string type = text(2, text(9, text(1, sequence)));
  const std::string node = text(1, "x") + text(2, "y") + text(4, "Identity");
  const onnx::Model model = load_model(
      text(7, text(1, node) + text(11, text(1, "x") + type) + text(12, text(1, "y") + type)) +
      text(8, varint(2, 18)));
  const onnx::Port& port = model.outputs().at(0);
  EXPECT_TRUE(port.is_sequence && port.is_optional);
  EXPECT_EQ(port.element_type, "int16");
  EXPECT_EQ(port.dtype, DType::i16);

  for (const int count : {2, 0, 1, 2, 0}) {
    const onnx::Sequence given(count, full({3}, count, DType::i16));
    const auto items = std::get<onnx::Sequence>(model.run_values({{"x", given}}).at("y"));
    ASSERT_EQ(items.size(), count);
    for (const Array& item : items) EXPECT_EQ(item.to_vector<int>(), std::vector(3, count));
    EXPECT_TRUE(std::holds_alternative<std::monostate>(model.run_values({}).at("y")));
  }
  EXPECT_THROW(std::ignore = model.run_named({}), Error);
  EXPECT_THROW(std::ignore = model.run({zeros({3}, DType::i16)}), Error);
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

/// y = -x, expanded to a shape that the model reads.
onnx::Model expansion() {
  const auto input = [](const std::string& name, int type) {
    return text(11, text(1, name) + text(2, text(1, varint(1, type))));
  };
  const std::string negate = text(1, "x") + text(2, "n") + text(4, "Neg");
  const std::string expand = text(1, "n") + text(1, "shape") + text(2, "y") + text(4, "Expand");
  const std::string graph = text(1, negate) + text(1, expand) + input("x", 1) + input("shape", 7) +
                            text(12, text(1, "y"));
  return load_model(text(7, graph) + text(8, varint(2, 13)));
}

TEST(OnnxModel, SegmentsAreSharedByThreadsAndRecordedIntoAnOuterTrace) {
  const onnx::Model model = expansion();
  const auto work = [&](float own) {
    for (int run = 0; run < 50; ++run) {
      const Array shape(Shape{1 + run % 5, 2}, {2});
      const ArrayFunction direct = [&](const Arrays& in) { return model.run({in[0], shape}); };
      const ArrayFunction function = run % 3 == 2 ? compile(direct) : direct;
      EXPECT_EQ(function({rows_of(own, 1)})[0].to_vector<float>(),
                std::vector(2 * (1 + run % 5), -own));
    }
  };
  auto other = std::async(std::launch::async, work, 1.0F);
  work(2);
  other.get();
}

}  // namespace
}  // namespace shoal
