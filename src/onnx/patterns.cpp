#include "onnx/patterns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/dtype.h"
#include "onnx/operators.h"

namespace shoal::onnx {
namespace {

/// The two inputs of a binary step.
struct Operands {
  Slot left;
  Slot right;

  [[nodiscard]] std::array<Operands, 2> both_ways() const { return {*this, {right, left}}; }
};

struct Mean {
  Slot of;
  Shape axes;
};

/// (x - mean) / sqrt(variance + epsilon)
struct Standardized {
  Slot x;
  Shape axes;
  double epsilon;
};

/// Looks backwards from a step. It only enters values that nothing outside the pattern reads.
class Matcher {
 public:
  Matcher(Draft& draft, Importer& importer)
      : draft_(draft),
        importer_(importer),
        producers_(draft.constants.size(), none),
        readers_(draft.constants.size()) {
    for (std::size_t i = 0; i < draft.steps.size(); ++i) {
      const Step& step = draft.steps[i];
      if (!step.outputs.empty() && step.outputs[0] != omitted) producers_[step.outputs[0]] = i;
      for (const Slot slot : step.inputs) {
        if (slot != omitted) ++readers_[slot];
      }
    }
    for (const Slot slot : draft.outputs) ++readers_[slot];
  }

  void fuse(std::size_t index) {
    Step& step = draft_.steps[index];
    const std::string_view type = draft_.nodes[index]->op_type;
    if (step.outputs.empty() || step.outputs[0] == omitted) return;
    if (type == "Mul" && fuse_gelu(step)) return;
    if (type == "Add" || type == "Mul" || type == "Div") fuse_layer_norm(step);
  }

 private:
  static constexpr std::size_t none = any_number;
  static constexpr int any_readers = -1;

  /// The step of this type that makes `slot`, if the value has exactly so many readers.
  [[nodiscard]] std::size_t producer(Slot slot, std::string_view type, int readers = 1) const {
    const std::size_t index = producers_[slot];
    const bool fits = index != none && draft_.nodes[index]->op_type == type &&
                      (readers == any_readers || readers_[slot] == readers);
    return fits ? index : none;
  }

  [[nodiscard]] std::optional<Slot> unary(Slot slot, std::string_view type) const {
    const std::size_t index = producer(slot, type);
    if (index == none) return std::nullopt;
    return draft_.steps[index].inputs[0];
  }

  [[nodiscard]] std::optional<Operands> binary(Slot slot, std::string_view type,
                                               int readers = 1) const {
    const std::size_t index = producer(slot, type, readers);
    if (index == none) return std::nullopt;
    return Operands{draft_.steps[index].inputs[0], draft_.steps[index].inputs[1]};
  }

  /// A constant with more axes could add some to the result by broadcasting.
  [[nodiscard]] std::optional<double> scalar(Slot slot) const {
    const std::optional<Array>& value = draft_.constants[slot];
    if (!value || value->size() != 1 || value->ndim() > 1 || !is_float(value->dtype())) return {};
    return value->item<double>();
  }

  /// Whether `slot` is `expected`, give or take its rounding to f32.
  [[nodiscard]] bool equals(Slot slot, double expected) const {
    const std::optional<double> value = scalar(slot);
    return value && std::abs(*value - expected) <= 2e-7 * expected;
  }

  /// The input and the constant of a commutative step that has a constant.
  [[nodiscard]] std::optional<Operands> with_constant(Slot slot, std::string_view type,
                                                      int readers = 1) const {
    const std::optional<Operands> operands = binary(slot, type, readers);
    if (!operands) return std::nullopt;
    for (const Operands& order : operands->both_ways()) {
      if (draft_.constants[order.right]) return order;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Mean> mean(Slot slot) const {
    const std::size_t index = producer(slot, "ReduceMean");
    if (index == none) return std::nullopt;
    const Step& step = draft_.steps[index];
    Node node(*draft_.nodes[index], Inputs(draft_.constants, step.inputs), importer_);
    const std::optional<Shape> axes = node.list("axes", 1).fixed();
    if (!axes || axes->empty() || !node.flag("keepdims", true)) return std::nullopt;
    return Mean{step.inputs[0], *axes};
  }

  [[nodiscard]] std::optional<Standardized> standardized(Slot slot, int readers) const {
    const auto quotient = binary(slot, "Div", readers);
    const auto root = quotient ? unary(quotient->right, "Sqrt") : std::nullopt;
    const auto padded = root ? with_constant(*root, "Add") : std::nullopt;
    if (!padded) return std::nullopt;
    const auto epsilon = scalar(padded->right);
    const auto variance = mean(padded->left);
    if (!epsilon || !variance) return std::nullopt;

    const Slot centred = quotient->left;
    const auto power = binary(variance->of, "Pow");
    const auto product = binary(variance->of, "Mul");
    const bool by_power = power && power->left == centred && equals(power->right, 2);
    const bool by_product = product && product->left == centred && product->right == centred;
    if (!by_power && !by_product) return std::nullopt;

    const auto difference = binary(centred, "Sub", by_power ? 2 : 3);
    const auto centre = difference ? mean(difference->right) : std::nullopt;
    if (!centre || centre->of != difference->left || centre->axes != variance->axes) return {};
    return Standardized{centre->of, centre->axes, *epsilon};
  }

  /// The standardising, then perhaps a constant scale, then perhaps a constant shift.
  void fuse_layer_norm(Step& step) const {
    Slot slot = step.outputs[0];
    int readers = any_readers;
    const auto peel = [&](std::string_view type) {
      const std::optional<Operands> operands = with_constant(slot, type, readers);
      if (!operands) return omitted;
      slot = operands->left;
      readers = 1;
      return operands->right;
    };
    const Slot shift = peel("Add");
    const Slot scale = peel("Mul");
    const std::optional<Standardized> found = standardized(slot, readers);
    if (!found) return;
    step.inputs = {found->x, scale, shift};
    step.kernel = [axes = found->axes, epsilon = found->epsilon](const Inputs& in) -> Outputs {
      return {normalize(in[0], axes_of(axes, in[0].ndim()), in.find(1), in.find(2), epsilon)};
    };
  }

  /// The constants of `1 + erf(x / sqrt(2))`, if `slot` is that.
  [[nodiscard]] std::optional<Operands> erf_term(Slot slot, Slot x) const {
    const auto sum = with_constant(slot, "Add");
    const auto argument = sum && equals(sum->right, 1) ? unary(sum->left, "Erf") : std::nullopt;
    if (!argument) return std::nullopt;
    const auto quotient = binary(*argument, "Div");
    const auto scaled = quotient ? quotient : with_constant(*argument, "Mul");
    const double factor = quotient ? std::numbers::sqrt2 : 1 / std::numbers::sqrt2;
    if (!scaled || scaled->left != x || !equals(scaled->right, factor)) return std::nullopt;
    return Operands{sum->right, scaled->right};
  }

  /// The product of x, a half and the erf term, in any order.
  bool fuse_gelu(Step& step) const {
    for (const Operands& outer : Operands{step.inputs[0], step.inputs[1]}.both_ways()) {
      const std::optional<Operands> inner = binary(outer.left, "Mul");
      if (!inner) continue;
      std::array factors = {inner->left, inner->right, outer.right};
      std::ranges::sort(factors);
      do {
        const auto [x, half, term] = factors;
        const auto constants = equals(half, 0.5) ? erf_term(term, x) : std::nullopt;
        if (!constants) continue;
        const bool adds_axis =
            std::ranges::any_of(std::array{half, constants->left, constants->right},
                                [&](Slot slot) { return draft_.constants[slot]->ndim() == 1; });
        step.inputs = {x};
        step.kernel = [adds_axis](const Inputs& in) -> Outputs {
          return {gelu(adds_axis && in[0].ndim() == 0 ? reshape(in[0], {1}) : in[0])};
        };
        return true;
      } while (std::ranges::next_permutation(factors).found);
    }
    return false;
  }

  Draft& draft_;
  Importer& importer_;
  std::vector<std::size_t> producers_;
  std::vector<int> readers_;
};

}  // namespace

void fuse_patterns(Draft& draft, Importer& importer) {
  Matcher matcher(draft, importer);
  // Backwards, so that the longest form is found first and no match meets a rewritten step.
  for (std::size_t i = draft.steps.size(); i-- > 0;) matcher.fuse(i);
}

}  // namespace shoal::onnx
