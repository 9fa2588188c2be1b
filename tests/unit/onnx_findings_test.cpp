// Models that fuzzing found a fault with, and others of their kinds.

#include "onnx_node_model.h"
#include "suites.h"

namespace shoal::test::node_model {
namespace {

constexpr std::int64_t vast = std::int64_t{1} << 34;

class OnnxFindings : public testing::Test {
  const DeviceScope scope_{Device::open("cpu")};
};

TEST_F(OnnxFindings, WhatIsUnrolledHasALimit) {
  const Tensor no_tokens = f32({0, vast, 2});
  const std::string heads = integer("q_num_heads", 1) + integer("kv_num_heads", 1);
  for (const std::string& bytes : {
           model("GRU", {f32({vast, 0, 2}), f32({1, 3, 2}), f32({1, 3, 1})}),
           model("RNN", {f32({vast, 0, 2}), f32({1, 1, 2}), f32({1, 1, 1})}),
           model("LinearAttention", {no_tokens, no_tokens, no_tokens},
                 heads + word("update_rule", "linear")),
           model("SplitToSequence", {f32({vast, 0})}),
           model("MatMulInteger", {u8({0, vast}), u8({vast, 0})}),
           model("Det", {f32({0, 500'000, 500'000})}),
       }) {
    SCOPED_TRACE(first_operator(bytes));
    EXPECT_ERROR(run_model(bytes, 0), "at most 100000 rounds");
  }
}

TEST_F(OnnxFindings, ALongCountedLoopIsRefusedBeforeItsFirstRound) {
  const std::string body_that_fails = relay("body", "ij", "");
  EXPECT_ERROR(run_model(model("Loop", {count(3), {}}, body_that_fails), 0), "too few outputs");
  EXPECT_ERROR(run_model(model("Loop", {count(vast), {}}, body_that_fails), 0), "100000 rounds");
}

TEST_F(OnnxFindings, UniqueDoesNotSortEmptyRows) {
  const std::vector<Array> results =
      load_model(model("Unique", {f32({0, vast})}, integer("axis", 1), 2)).run({});
  EXPECT_EQ(results.at(0).shape(), (Shape{0, 1}));
  EXPECT_EQ(results.at(1).to_vector<std::int64_t>(), Shape{0});
}

}  // namespace
}  // namespace shoal::test::node_model
