// Seeded graphs of mixed types, with broadcasts, views and shared inputs. Each runs fused, and with
// every step stored, and both must give the reference's answer.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>

#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

class Graph {
 public:
  explicit Graph(unsigned seed) : random_(seed) {
    constexpr std::size_t steps = 40;
    begin_case();
    nodes_.push_back(leaf({length(), length(), length()}));
    while (nodes_.size() < steps) {
      exact_ = true;
      std::optional<Twin> made = step();
      if (made && keep(*made)) nodes_.push_back(std::move(*made));
    }
  }

  /// Lets go of all but the last few steps and one from the middle, so that the rest can fuse.
  std::vector<Twin> outputs() && {
    std::vector<Twin> kept(nodes_.end() - 4, nodes_.end());
    kept.push_back(nodes_[nodes_.size() / 2]);
    nodes_.clear();
    return kept;
  }

  [[nodiscard]] const std::vector<Twin>& steps() const { return nodes_; }

 private:
  int below(std::size_t count) { return static_cast<int>(random_() % count); }

  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

  std::int64_t length() { return one_of({1, 2, 3, 4, 5, 8}); }
  DType type() { return one_of({f32, f32, f32, f16, i32, i64, i8, u8, u32, boolean}); }

  static bool is_exact(const Twin& x) {
    return std::ranges::all_of(x.errors, [](double error) { return error == 0; });
  }

  /// Small multiples of 1/8 add and multiply without rounding, even in f16. Only they may go on to
  /// a comparison or a cast, where one rounding would change the answer.
  [[nodiscard]] bool keep(Twin& x) const {
    const auto is_small = [](double value) { return std::abs(value) <= 128; };
    const auto on_grid = [](double value) { return value * 8 == std::round(value * 8); };
    if (x.values.size() > 2000 || x.shape.empty() || x.shape.size() > 5 ||
        !std::ranges::all_of(x.values, is_small)) {
      return false;
    }
    if (exact_ && std::ranges::all_of(x.values, on_grid)) std::ranges::fill(x.errors, 0);
    return true;
  }

  Twin leaf(const Shape& shape) {
    std::vector<double> values(count_of(shape));
    for (double& value : values) value = (below(17) - 6) / 2.0;
    const Twin x = twin_of(values, shape, type());
    return below(4) == 0 ? constant(x) : x;
  }

  Twin use(const Twin& x) {
    exact_ = exact_ && is_exact(x);
    return x;
  }

  /// An earlier step or a new input, which broadcasts against `shape`.
  Twin partner(Shape shape) {
    for (int tries = 0; tries < 6; ++tries) {
      const Twin& x = nodes_[below(nodes_.size())];
      const auto fits = [](auto a, auto b) { return a == b || a == 1 || b == 1; };
      const auto [left, right] =
          std::mismatch(shape.rbegin(), shape.rend(), x.shape.rbegin(), x.shape.rend(), fits);
      if (left == shape.rend() || right == x.shape.rend()) return use(x);
    }
    for (std::int64_t& each : shape) each = below(3) == 0 ? 1 : each;
    shape.erase(shape.begin(), shape.begin() + below(shape.size() + 1));
    return leaf(shape);
  }

  std::optional<Twin> step() {
    const std::size_t back = below(5) == 0 ? below(nodes_.size()) : 0;
    const Twin x = use(nodes_[nodes_.size() - 1 - back]);
    const int kind = below(10);
    return kind < 6 ? elementwise(x) : kind < 9 ? rearranged(x) : summed(x);
  }

  std::optional<Twin> elementwise(const Twin& x) {
    const Twin other = partner(x.shape);
    switch (below(9)) {
      case 0:
        if (!exact_) return {};
        return call(one_of({"less", "equal", "logical_xor"}), x, other);
      case 1:
        if (!exact_) return {};
        return astype(x, type());
      case 2: {
        const Twin condition = partner(broadcast(x.shape, other.shape));
        if (!is_exact(condition) || x.dtype != other.dtype) return {};
        return where(condition, x, other);
      }
      case 3:
        return call(one_of({"abs", "relu"}), x);
      case 4:
        if (below(3) > 0) return {};
        exact_ = false;
        return call(one_of({"tanh", "sigmoid", "sin"}), is_floating(x.dtype) ? x : astype(x, f32));
      default:
        if (x.dtype == boolean && other.dtype == boolean) return x + other;
        return call(one_of({"add", "subtract", "multiply", "maximum", "minimum"}), x, other);
    }
  }

  std::optional<Twin> rearranged(const Twin& x) {
    const int axis = below(x.shape.size());
    const std::int64_t count = x.shape[axis];
    Shape shape = x.shape;
    switch (below(6)) {
      case 0: {
        Axes order(shape.size());
        std::iota(order.begin(), order.end(), 0);
        std::swap(order[axis], order[below(order.size())]);
        return transpose(x, order);
      }
      case 1:
        return below(2) == 0 ? stride(x, axis, count - 1, count, -1)
                             : stride(x, axis, (count - 1) % 2, (count + 1) / 2, 2);
      case 2:
        shape[axis] = 1;
        shape[below(shape.size())] *= count;
        return reshape(x, shape);
      case 3:
        shape.insert(shape.begin(), length());
        return broadcast_to(x, shape);
      case 4:
        shape[axis] = length();
        return concatenate({x, leaf(shape)}, axis);
      default:
        const auto reach = static_cast<double>(count);
        return take(x, sample({length()}, i32, -reach, reach - 1), axis);
    }
  }

  std::optional<Twin> summed(const Twin& x) {
    const int axis = below(x.shape.size());
    if (below(2) == 0) return reduce(one_of({"sum", "max"}), x, {axis}, below(2) == 0);
    if (!is_floating(x.dtype)) return cumsum(x, axis);
    const Twin weights = leaf({x.shape.back(), length()});
    return matmul(x, weights);
  }

  std::mt19937 random_;
  std::vector<Twin> nodes_;
  /// Whether the step that is being made has only exact operands and functions.
  bool exact_ = true;
};

TEST_P(EachDevice, RandomGraphsAgreeFusedAndUnfused) {
  // Nearly every launch here is a new pipeline.
  const bool full = std::getenv("SHOAL_FULL_SWEEP") != nullptr;
  const unsigned graphs = GetParam().device == "cpu" ? (full ? 20'000 : 400) : (full ? 60 : 3);
  std::int64_t stepwise_launches = 0;
  std::int64_t fused_launches = 0;
  for (unsigned seed = 0; seed < graphs; ++seed) {
    const std::string label = "seed " + std::to_string(seed);
    const std::int64_t before = counters().launches;
    const Graph stepwise(seed);
    for (const Twin& each : stepwise.steps()) EXPECT_AGREES(each, label);
    const std::int64_t between = counters().launches;
    const std::vector<Twin> outputs = Graph(seed).outputs();
    Arrays arrays;
    for (const Twin& each : outputs) arrays.push_back(each.array);
    eval(arrays);
    for (const Twin& each : outputs) EXPECT_AGREES(each, label + ", fused");
    stepwise_launches += between - before;
    fused_launches += counters().launches - between;
  }
  EXPECT_LT(fused_launches, stepwise_launches / 2);
}

}  // namespace
}  // namespace shoal::test
