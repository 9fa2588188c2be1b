// Reverse-mode differentiation: a walk back along a tape.

#include <shoal/transforms.h>

#include <algorithm>
#include <unordered_map>

#include "graph/tape.h"
#include "ops/autodiff/rules.h"
#include "ops/common.h"
#include "ops/weights.h"

namespace shoal {
namespace {

/// The gradient of one array, as its readers' shares come in.
class Total {
 public:
  void add(const Array& share) { sum_ = sum_ ? *sum_ + share : share; }

  /// Slices that lie side by side, as a query, key and value do, are joined rather than each
  /// padded.
  bool add_slice(const primitive::Slice& cut, const Array& share) {
    const auto overlaps = [&](const std::pair<const std::int64_t, Array>& piece) {
      return piece.first < cut.start + share.shape(cut.axis) &&
             cut.start < piece.first + piece.second.shape(cut.axis);
    };
    if (cut.step != 1 || (!pieces_.empty() && cut.axis != axis_) ||
        (pieces_.size() >= most_pieces) || std::ranges::any_of(pieces_, overlaps)) {
      return false;
    }
    axis_ = cut.axis;
    pieces_.emplace(cut.start, share);
    return true;
  }

  Array finish(const Array& of) {
    std::vector<Array> parts;
    std::int64_t end = 0;
    const auto fill_to = [&](std::int64_t place) {
      Shape gap = of.shape();
      gap[axis_] = place - end;
      parts.push_back(zeros(gap, of.dtype()));
    };
    for (const auto& [start, piece] : pieces_) {
      fill_to(start);
      parts.push_back(piece);
      end = start + piece.shape(axis_);
    }
    if (!pieces_.empty()) {
      fill_to(of.shape(axis_));
      add(concatenate(parts, axis_));
    }
    return sum_ ? *sum_ : zeros(of.shape(), of.dtype());
  }

 private:
  static constexpr std::size_t most_pieces = 4096;

  std::optional<Array> sum_;
  int axis_ = 0;
  std::map<std::int64_t, Array> pieces_;
};

class Walk {
 public:
  Walk(Tape::Record record, const Array& value) : record_(std::move(record)) {
    const Node::RecordingGradient marked;
    totals_[&Node::of(value)].add(ones(value.shape(), value.dtype()));
    while (!record_.entries.empty()) {
      if (!record_.checkpoints.empty() &&
          record_.checkpoints.back().second == record_.entries.size()) {
        record_again(record_.checkpoints.back().first);
        record_.checkpoints.pop_back();
      }
      pass_back(record_.entries.back());
      record_.entries.pop_back();
    }
  }

  Array gradient_of(const Array& x) { return totals_[&Node::of(x)].finish(x); }

 private:
  [[nodiscard]] Array twin_of(const Array& x) const {
    const auto found = twins_.find(&Node::of(x));
    return found == twins_.end() ? x : found->second;
  }

  [[nodiscard]] Arrays twins_of(const Arrays& arrays) const {
    Arrays twins;
    for (const Array& x : arrays) twins.push_back(twin_of(x));
    return twins;
  }

  /// Gives the remaining entries from `first` on new nodes, for the rules to read instead.
  void record_again(std::size_t first) {
    for (const auto& [result, inputs, custom] : std::span(record_.entries).subspan(first)) {
      const Node& node = Node::of(result);
      const Array twin = Node::make(node.primitive, node.dtype, node.shape, twins_of(inputs));
      if (custom) Tape::customize(twin, {twins_of(custom->arguments), custom->rule});
      twins_.emplace(&node, twin);
    }
  }

  void pass_back(const Tape::Entry& entry) {
    const Node& node = Node::of(entry.result);
    const Array result = twin_of(entry.result);
    twins_.erase(&node);
    auto total = totals_.extract(&node);
    if (!total || node.size == 0) return;
    const Arrays& sources = entry.custom ? entry.custom->arguments : entry.inputs;
    const Arrays inputs = twins_of(sources);
    Backward step{inputs, result, total.mapped().finish(result), {}};
    for (const Array& x : sources) step.wanted.push_back(record_.watched.contains(&Node::of(x)));
    const auto* cut = entry.custom ? nullptr : std::get_if<primitive::Slice>(&node.primitive);
    if (cut != nullptr && totals_[&Node::of(sources[0])].add_slice(*cut, step.cotangent)) return;

    const Gradients gradients = entry.custom ? entry.custom->rule(step) : gradients_of(step);
    for (std::size_t at = 0; at < gradients.size(); ++at) {
      if (!step.wanted[at] || !gradients[at]) continue;
      totals_[&Node::of(sources[at])].add(fitted_to(*gradients[at], inputs[at]));
    }
  }

  Tape::Record record_;
  std::unordered_map<const Node*, Total> totals_;
  std::unordered_map<const Node*, Array> twins_;
};

/// The same values in a node of their own, which no function takes for a constant.
Array variable(const Array& x) {
  if (!is_float(x.dtype()) && !is_complex(x.dtype())) {
    fail("grad: only floats and complex numbers have gradients, not {}", name_of(x.dtype()));
  }
  Array alias = Node::make(primitive::Reshape{}, x.dtype(), x.shape(), {x});
  Node& node = Node::of(alias);
  // A double form would bypass the tape.
  node.constant = node.uniform = node.weak = false;
  node.double_form.reset();
  return alias;
}

}  // namespace

Array fitted_to(const Array& gradient, const Array& x) {
  const Shape& shape = x.shape();
  const int added = gradient.ndim() - static_cast<int>(shape.size());
  Axes axes;
  for (int axis = 0; axis < gradient.ndim(); ++axis) {
    if (gradient.shape(axis) != (axis < added ? 1 : shape[axis - added])) axes.push_back(axis);
  }
  const Array total = reshape(axes.empty() ? gradient : sum(gradient, axes, true), shape);
  return astype(is_complex(x.dtype()) ? total : real(total), x.dtype());
}

Array stop_gradient(const Array& x) {
  return Tape::watches(x) ? Node::make(primitive::StopGradient{}, x.dtype(), x.shape(), {x}) : x;
}

Array checkpoint(const std::function<Array()>& part) {
  Tape::Record* const record = Tape::current();
  if (record == nullptr) return part();
  const std::size_t first = record->entries.size();
  Array result = part();
  std::erase_if(record->checkpoints, [&](const auto& inner) { return inner.first >= first; });
  if (record->entries.size() > first)
    record->checkpoints.emplace_back(first, record->entries.size());
  return result;
}

std::pair<Array, Arrays> value_and_grad(const std::function<Array(const Arrays&)>& function,
                                        const Arrays& argument) {
  Tape::Record record;
  Arrays variables;
  for (const Array& x : argument)
    record.watched.insert(&Node::of(variables.emplace_back(variable(x))));
  const Array value = [&] {
    const Tape tape(record);
    return function(variables);
  }();
  if (value.size() != 1 || !is_float(value.dtype())) {
    fail("grad: the function must give one real number, not {} {}", name_of(value.dtype()),
         to_string(value.shape()));
  }
  Walk walk(std::move(record), value);
  Arrays gradients;
  for (const Array& x : variables) gradients.push_back(walk.gradient_of(x));
  return {value, std::move(gradients)};
}

std::pair<Array, Array> value_and_grad(const std::function<Array(const Array&)>& function,
                                       const Array& argument) {
  auto [value, gradients] =
      value_and_grad([&](const Arrays& one) { return function(one[0]); }, Arrays{argument});
  return {value, gradients[0]};
}

std::pair<Array, Weights> value_and_grad(const std::function<Array(const Weights&)>& function,
                                         const Weights& argument) {
  auto [value, gradients] =
      value_and_grad([&](const Arrays& arrays) { return function(named_like(argument, arrays)); },
                     arrays_of(argument));
  return {value, named_like(argument, gradients)};
}

}  // namespace shoal
