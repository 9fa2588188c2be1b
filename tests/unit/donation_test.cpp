// Updates in place, which no array's owner may notice.

#include <shoal/indexing.h>

#include "graph/compiled.h"
#include "graph/evaluate.h"
#include "graph/trace.h"
#include "suites.h"

namespace shoal::test {
namespace {

using Floats = std::vector<float>;

Array index_of(int index) { return {std::vector{index}, {1}}; }

TEST_P(EachDevice, AChainOfUpdatesCopiesOnce) {
  const Array start(Floats(6, 1), {3, 2});
  const auto chain = [&] {
    Array x = start;
    for (int row : {0, -1, 0})
      x = scatter(x, index_of(row), Array(Floats{5.0F + static_cast<float>(row), 7}, {1, 2}), 0);
    return x;
  }();
  const std::int64_t before = counters().launches;
  EXPECT_EQ(chain.to_vector<float>(), (Floats{5, 7, 1, 1, 4, 7}));
  EXPECT_EQ(counters().launches - before, 4);
  EXPECT_EQ(start.to_vector<float>(), Floats(6, 1));
}

TEST_P(EachDevice, WhatIsStillReadIsNotOverwritten) {
  const Array start(Floats{1, 2, 3}, {3});
  const Array held = scatter(start, index_of(0), 10, 0);
  const Array later = scatter(held, index_of(1), 20, 0);
  const auto both = [&] {
    const Array shared = start * 2;
    const Array from_itself = scatter(shared, index_of(2), slice(shared, 0, 0, 1), 0);
    return shoal::concatenate(
        {scatter(shoal::flip(from_itself), index_of(1), 0, 0), from_itself, shared});
  }();
  eval({later, both});
  EXPECT_EQ(held.to_vector<float>(), (Floats{10, 2, 3}));
  EXPECT_EQ(later.to_vector<float>(), (Floats{10, 20, 3}));
  EXPECT_EQ(both.to_vector<float>(), (Floats{2, 0, 2, 2, 4, 2, 2, 4, 6}));
}

TEST_P(EachDevice, AnInputIsDonatedOnlyIfItsOwnerLetsGo) {
  const CompiledFunction step(
      [](const Arrays& in) { return Arrays{scatter(in[0], in[1], 1, 0, Combine::add)}; });
  const auto launches_of = [&](Array& x, int index) {
    Arrays inputs;
    inputs.push_back(std::move(x));
    inputs.push_back(index_of(index));
    const std::int64_t before = counters().launches;
    x = step(std::move(inputs))[0];
    return counters().launches - before;
  };
  Array counts(Floats(3), {3});
  launches_of(counts, 0);
  const std::int64_t in_place = launches_of(counts, 1);
  const Array kept = counts;
  EXPECT_EQ(launches_of(counts, 1), in_place + 1);
  const Array view = slice(counts, 0, 1, 2);
  eval({view});
  EXPECT_EQ(launches_of(counts, 1), in_place + 1);
  EXPECT_EQ(counts.to_vector<float>(), (Floats{1, 3, 0}));
  EXPECT_EQ(kept.to_vector<float>(), (Floats{1, 1, 0}));
  EXPECT_EQ(view.item<float>(), 2);
}

TEST_P(EachDevice, AFunctionThatConsumesItsInputsUpdatesThemOnItsFirstRun) {
  const auto launches_of = [](bool consumes, const std::optional<Array>& held) {
    const CompiledFunction step([=](const Arrays& in) {
      Trace::current()->consumes_inputs = consumes;
      return Arrays{scatter(in[0], in[1], 7, 0)};
    });
    Arrays inputs = {held.value_or(scatter(Array(Floats(3), {3}), index_of(0), 1, 0)), index_of(1)};
    eval(inputs);
    const std::int64_t before = counters().launches;
    EXPECT_EQ(step(std::move(inputs))[0].to_vector<float>(), (Floats{1, 7, 0}));
    return counters().launches - before;
  };
  EXPECT_EQ(launches_of(true, {}) + 1, launches_of(false, {}));
  const Array held(Floats{1, 0, 0}, {3});
  launches_of(true, held);
  EXPECT_EQ(held.to_vector<float>(), (Floats{1, 0, 0}));
}

TEST_P(EachDevice, ALoopThatNeverReadsKeepsFewNodes) {
  Array x(Floats(4), {4});
  for (int round = 0; round < 6000; ++round)
    x = scatter(x, index_of(round % 4), 1, 0, Combine::add);
  EXPECT_LT(Node::of(x).depth, 3000);
  EXPECT_EQ(x.to_vector<float>(), Floats(4, 1500));
}

}  // namespace
}  // namespace shoal::test
