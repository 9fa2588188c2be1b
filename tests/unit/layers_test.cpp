// The fused layers, against their composed forms in twins.

#include "ops/layers/layers.h"

#include <algorithm>
#include <limits>

#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

/// What `reference` expects, of `array`.
Twin standing_for(const Array& array, Twin reference) {
  reference.array = array;
  return reference;
}

Twin instance_norm(const Twin& x, const Axes& axes) {
  Shape each = x.shape;
  for (const int axis : axes) each[axis] = 1;
  const Twin scale = sample(each, x.dtype);
  const Twin shift = sample({each.back()}, x.dtype);
  const Twin centre = reduce("mean", x, axes, true);
  const Twin variance = reduce("mean", call("square", x - centre), axes, true);
  const Twin factor = call("divide", scale, call("sqrt", variance + number(1e-5, x.dtype)));
  return standing_for(shoal::instance_norm(x.array, axes, scale.array, shift.array, 1e-5),
                      (x - centre) * factor + shift);
}

TEST_P(EachDevice, InstanceNorm) {
  for (const Shape& shape : std::vector<Shape>{
           {1, 1, 1}, {2, 5, 3}, {1, 9001, 1}, {300, 7, 1}, {2, 2500, 37}, {1, 40, 300}}) {
    EXPECT_AGREES(instance_norm(sample(shape), {1}), text_of(shape));
  }
  for (const Twin& view : sample_views({2, 6, 5, 9})) EXPECT_AGREES(instance_norm(view, {2, 3}));
  EXPECT_AGREES(instance_norm(sample({2, 30, 4}, f64), {1}));
}

TEST_P(EachDevice, InstanceNormOfALargeMean) {
  // A variance taken as E[x²] - E[x]² would lose every digit here.
  for (const Shape& shape : std::vector<Shape>{{3000, 1}, {3000, 24}}) {
    const Array unit = shoal::instance_norm(sample(shape, f32, 1000, 1002).array, {0}, 1, 0, 0);
    for (const double power : read(mean(square(unit), Axes{0}))) EXPECT_NEAR(power, 1, 1e-3);
  }
}

Twin attention(const Twin& query, const Twin& key, const Twin& value,
               const std::optional<Twin>& mask = {}) {
  const int last = static_cast<int>(key.shape.size()) - 1;
  Axes turned = last == 3 ? Axes{0, 1, 3, 2} : Axes{1, 0};
  Twin scores = matmul(query, transpose(key, turned)) * number(0.75);
  if (mask) scores = scores + *mask;
  return standing_for(shoal::attention(query.array, key.array, value.array, {0.75},
                                       mask ? std::optional(mask->array) : std::nullopt),
                      matmul(softmax(scores, last), value));
}

TEST_P(EachDevice, Attention) {
  for (const auto& [queries, keys] :
       std::vector<std::pair<int, int>>{{1, 1}, {1, 301}, {37, 5}, {70, 70}, {700, 9}}) {
    EXPECT_AGREES(attention(sample({2, 3, queries, 8}), sample({2, 3, keys, 8}, f32, -4, 4),
                            sample({2, 3, keys, 20})),
                  text_of({queries, keys}));
  }
  for (const Twin& view : sample_views({2, 3, 5, 8})) {
    EXPECT_AGREES(attention(view, view, sample({2, 3, 5, 20})));
  }
  // No kernel takes these features, or a shared key.
  EXPECT_AGREES(attention(sample({5, 7}), sample({6, 7}), sample({6, 3})));
  EXPECT_AGREES(attention(sample({2, 3, 5, 8}), sample({1, 3, 6, 8}), sample({2, 3, 6, 4})));
}

TEST_P(EachDevice, MaskedAttention) {
  const auto masked = [](const Twin& mask) {
    return attention(sample({2, 3, 40, 8}), sample({2, 3, 40, 8}), sample({2, 3, 40, 4}), mask);
  };
  EXPECT_AGREES(masked(sample({2, 1, 1, 40})));
  EXPECT_AGREES(masked(sample({3, 40, 1})));
  EXPECT_AGREES(attention(sample({2, 3, 1, 8}), sample({2, 3, 600, 8}), sample({2, 3, 600, 12}),
                          sample({2, 1, 1, 600})));
  std::vector<double> causal;
  for (int at = 0; at < 40 * 40; ++at) {
    causal.push_back(at % 40 > at / 40 ? -std::numeric_limits<double>::infinity() : 0);
  }
  EXPECT_AGREES(masked(twin_of(causal, {40, 40})));
  EXPECT_AGREES(masked(transpose(twin_of(causal, {40, 40}), {1, 0})));
}

// The softmax takes these keys in parts, and some parts are hidden from some queries altogether.
TEST(ColumnAttention, AgreesOverManyMaskedKeys) {
  const DeviceScope scope(Device::open("cpu"));
  begin_case();
  constexpr int keys = 230;
  for (const int queries : {2, 70, 300}) {
    std::vector<double> band;
    for (int at = 0; at < queries * keys; ++at) {
      const int first = (at / keys * 97 + 200) % keys;
      const bool is_seen = at % keys >= first && at % keys < first + 110;
      band.push_back(is_seen ? at % keys / 16.0 : -std::numeric_limits<double>::infinity());
    }
    const std::vector<double> first_row(band.begin(), band.begin() + keys);
    for (const Twin& mask : {twin_of(band, {queries, keys}), twin_of(first_row, {keys})}) {
      EXPECT_AGREES(attention(sample({1, 2, queries, 8}), sample({1, 2, keys, 8}, f32, -4, 4),
                              sample({1, 2, keys, 12}), mask),
                    text_of(mask.shape));
    }
  }
}

/// One direction's outputs, then its last cell state.
Twin lstm_pass(const Twin& gates, const Twin& weights, Twin hidden, Twin cell, bool backwards) {
  const std::int64_t units = weights.shape[0];
  const std::int64_t steps = gates.shape[0];
  std::vector<Twin> rows;
  for (std::int64_t step = 0; step < steps; ++step) {
    const Twin sums =
        stride(gates, 0, backwards ? steps - 1 - step : step, 1) + matmul(hidden, weights);
    const auto gate = [&](const char* name, int at) {
      return call(name, stride(sums, 3, at * units, units));
    };
    cell = gate("sigmoid", 2) * cell + gate("sigmoid", 0) * gate("tanh", 3);
    hidden = gate("sigmoid", 1) * call("tanh", cell);
    rows.push_back(hidden);
  }
  if (backwards) std::ranges::reverse(rows);
  rows.push_back(cell);
  return concatenate(rows, 0);
}

Twin lstm(std::int64_t steps, std::int64_t batch, std::int64_t directions, std::int64_t units,
          DType dtype = f32) {
  // Weights this small make a step shrink the errors that it inherits, so the bounds stay tight.
  const double most = 1 / static_cast<double>(units);
  const Twin gates = sample({steps, batch, directions, 4 * units}, dtype);
  const Twin weights = sample({directions, units, 4 * units}, dtype, -most, most);
  const Twin hidden = sample({batch, directions, units}, dtype);
  const Twin cell = sample({batch, directions, units}, dtype);
  std::vector<Twin> passes;
  for (std::int64_t way = 0; way < directions; ++way) {
    passes.push_back(lstm_pass(stride(gates, 2, way, 1),
                               reshape(stride(weights, 0, way, 1), {units, 4 * units}),
                               stride(hidden, 1, way, 1), stride(cell, 1, way, 1), way == 1));
  }
  const LstmResult result = shoal::lstm(gates.array, weights.array, hidden.array, cell.array);
  return standing_for(shoal::concatenate({result.outputs, expand_dims(result.cell, {0})}),
                      concatenate(passes, 2));
}

TEST_P(EachDevice, Lstm) {
  EXPECT_AGREES(lstm(1, 1, 1, 3));
  EXPECT_AGREES(lstm(7, 5, 2, 3));
  EXPECT_AGREES(lstm(4, 2, 2, 264));
  // On a large GPU, a team of workgroups for each sequence, which stalls on a software driver.
  EXPECT_AGREES(lstm(20, 2, 2, 256));
  EXPECT_AGREES(lstm(3, 1, 1, 272));
  EXPECT_AGREES(lstm(2100, 2, 2, 16));  // a team of one, which never waits
  EXPECT_AGREES(lstm(3, 5, 2, 256));    // too many for that: a dispatch for each step
  // More steps than a GPU takes in one dispatch.
  EXPECT_AGREES(lstm(3000, 1, 2, 3));
  EXPECT_AGREES(lstm(3, 2, 2, 5, f64));
}

TEST_P(EachDevice, LstmRoundsAlikeWhetherOrNotItStalls) {
  // On a software driver, a team stalls after the first step, which waits for nothing.
  for (const std::int64_t units : {48, 256}) {
    const Twin gates = sample({6, 1, 1, 4 * units});
    const Array weights = sample({1, units, 4 * units}, f32, -0.1, 0.1).array;
    const Array state = sample({1, 1, units}).array;
    const auto first_of = [&](std::int64_t steps) {
      const Array given = stride(gates, 0, 0, steps).array;
      std::vector<double> outputs = read(shoal::lstm(given, weights, state, state).outputs);
      outputs.resize(units);
      return outputs;
    };
    EXPECT_EQ(first_of(6), first_of(1)) << units;
  }
}

TEST_P(EachDevice, LstmNamesShapesThatDoNotMatch) {
  const Array state = zeros({1, 1, 4});
  EXPECT_ERROR(shoal::lstm(zeros({5, 1, 1, 12}), zeros({1, 4, 16}), state, state), "[5, 1, 1, 12]");
}

}  // namespace
}  // namespace shoal::test
