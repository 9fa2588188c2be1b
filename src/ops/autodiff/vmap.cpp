// `vmap` records its function for one example, and then records each node again for the batch.

#include <shoal/transforms.h>

#include <algorithm>
#include <unordered_map>

#include "ops/autodiff/batching.h"
#include "ops/autodiff/rules.h"
#include "ops/common.h"

namespace shoal {
namespace {

/// While it lives, this thread records for one example. Its tape watches nothing, but keeps
/// compiled functions from replaying and chains from being computed.
class RecordingExample {
 public:
  RecordingExample() { ++depth(); }
  ~RecordingExample() { --depth(); }
  RecordingExample(const RecordingExample&) = delete;
  RecordingExample& operator=(const RecordingExample&) = delete;

  static int& depth() {
    thread_local int count = 0;
    return count;
  }

 private:
  Tape::Record record_;
  Tape tape_{record_};
};

Array marked_as_mapped(Array fresh) {
  Node& node = Node::of(fresh);
  node.mapped = node.traced = true;
  node.constant = node.uniform = false;
  return fresh;
}

/// Knows the whole batch's array for each of one example's.
class Batcher : public std::enable_shared_from_this<Batcher> {
 public:
  explicit Batcher(std::int64_t count) : count_(count) {}

  Array example_of(const Array& batch) {
    Array example = marked_as_mapped(
        Node::make(primitive::Example{}, batch.dtype(), shape_from(batch, 1), {batch}));
    known_.emplace(&Node::of(example), Known{example, {batch, true}});
    if (!first_) first_ = example;
    return example;
  }

  Arrays batches_of(const Arrays& examples) {
    const Array& first = first_.value();
    const Customs customs = Tape::customs_since(first);
    for (const auto& [example, inputs] :
         unknown_behind(examples, customs, Node::of(first).serial)) {
      const auto custom = customs.find(&Node::of(example));
      learn(example, inputs, custom == customs.end() ? nullptr : &custom->second);
    }
    Arrays batches;
    for (const Array& example : examples) {
      const auto [array, is_batched] = mapped(example);
      batches.push_back(is_batched ? array : broadcast_to(array, joined({count_}, array.shape())));
    }
    return batches;
  }

 private:
  using Customs = std::unordered_map<const Node*, Tape::CustomGradient>;

  struct Known {
    /// Keeps its address from being used again.
    Array example;
    Mapped batch;
  };

  [[nodiscard]] Mapped mapped(const Array& example) const {
    const auto found = known_.find(&Node::of(example));
    return found == known_.end() ? Mapped{example, false} : found->second.batch;
  }

  /// The nodes that are yet to be batched, with their inputs, in the order of their making. Those
  /// from before `first` belong to an outer `vmap`.
  [[nodiscard]] std::vector<std::pair<Array, Arrays>> unknown_behind(Arrays stack,
                                                                     const Customs& customs,
                                                                     std::uint64_t first) const {
    std::vector<std::pair<Array, Arrays>> found;
    std::unordered_set<const Node*> seen;
    while (!stack.empty()) {
      const Array x = stack.back();
      const Node& node = Node::of(x);
      stack.pop_back();
      if (!node.mapped || node.serial < first || known_.contains(&node) ||
          !seen.insert(&node).second) {
        continue;
      }
      // A mapped node is never computed, so its inputs stay, and need no lock.
      found.emplace_back(x, node.inputs);
      stack.insert(stack.end(), node.inputs.begin(), node.inputs.end());
      if (const auto custom = customs.find(&node); custom != customs.end()) {
        const Arrays& arguments = custom->second.arguments;
        stack.insert(stack.end(), arguments.begin(), arguments.end());
      }
    }
    std::ranges::sort(found, {}, [](const auto& each) { return Node::of(each.first).serial; });
    return found;
  }

  void learn(const Array& example, const Arrays& sources, const Tape::CustomGradient* custom) {
    const Node& node = Node::of(example);
    std::vector<Mapped> inputs;
    for (const Array& source : sources) inputs.push_back(mapped(source));
    if (!is_any_of<primitive::Random>(node.primitive) &&
        std::ranges::none_of(inputs, &Mapped::is_batched)) {
      return;
    }
    std::optional<Node::RecordingGradient> in_gradient;
    if (node.in_gradient) in_gradient.emplace();
    Array batch = batched(node, inputs, count_);
    // A postponed function has just recorded a gradient of its own.
    if (custom != nullptr && !is_any_of<primitive::Postponed>(node.primitive)) {
      batch = Node::make(primitive::Reshape{}, batch.dtype(), batch.shape(), {batch});
      Tape::customize(batch, for_batch(example, *custom));
    }
    known_.emplace(&node, Known{example, {batch, true}});
  }

  /// A rule is a function of one example too, and may capture its arrays.
  Tape::CustomGradient for_batch(const Array& result, const Tape::CustomGradient& custom) {
    Arrays arguments;
    for (const Array& argument : custom.arguments) arguments.push_back(mapped(argument).array);
    return {arguments, [self = shared_from_this(), result, custom](const Backward& step) {
              return self->pass_back(result, custom, step);
            }};
  }

  Gradients pass_back(const Array& result, const Tape::CustomGradient& custom,
                      const Backward& step) {
    Gradients gradients;
    Arrays shares;
    {
      const RecordingExample recording;
      gradients = custom.rule({custom.arguments, result, example_of(step.cotangent), step.wanted});
      for (std::size_t at = 0; at < gradients.size(); ++at) {
        std::optional<Array>& gradient = gradients[at];
        if (!step.wanted[at]) gradient.reset();
        if (gradient) shares.push_back(fitted_to(*gradient, custom.arguments[at]));
      }
    }
    shares = batches_of(shares);
    auto next = shares.begin();
    for (std::optional<Array>& gradient : gradients) {
      if (gradient) gradient = *next++;
    }
    return gradients;
  }

  std::int64_t count_;
  std::optional<Array> first_;
  std::unordered_map<const Node*, Known> known_;
};

}  // namespace

Array drawn_for_each_example(Array fresh) {
  return RecordingExample::depth() > 0 ? marked_as_mapped(std::move(fresh)) : fresh;
}

ArrayFunction vmap(ArrayFunction function) {
  return [function = std::move(function)](const Arrays& batches) {
    if (batches.empty()) fail("vmap: there is no array to map over");
    for (const Array& batch : batches) {
      if (batch.ndim() == 0) fail("vmap: a single number has no axis to map over");
      if (batch.shape(0) != batches[0].shape(0))
        fail("vmap: the mapped axes' lengths differ: {} and {}", batches[0].shape(0),
             batch.shape(0));
    }
    const auto batcher = std::make_shared<Batcher>(batches[0].shape(0));
    const Arrays results = [&] {
      const RecordingExample recording;
      Arrays examples;
      for (const Array& batch : batches) examples.push_back(batcher->example_of(batch));
      return function(examples);
    }();
    return batcher->batches_of(results);
  };
}

}  // namespace shoal
