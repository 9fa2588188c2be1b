#include "graph/schedule.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_set>
#include <utility>

#include "graph/half_storage.h"
#include "graph/precision.h"

namespace shoal {
namespace {

bool is_elementwise(const Node& node) {
  return std::holds_alternative<primitive::Elementwise>(node.primitive);
}

/// Beside another product, such a node is better left to end its own, which then stores bytes.
bool is_quantized(const Node& node) {
  return (node.dtype == DType::u8 || node.dtype == DType::i8) && is_float(node.inputs[0].dtype());
}

/// Depth first and without recursion, since a graph can be a million nodes deep.
void sort_pending(std::span<const Array> roots, Schedule& schedule, std::vector<long>& owners) {
  struct Visit {
    const Array* array;
    std::size_t next_input;
  };
  std::vector<Visit> stack;
  const auto visit = [&](const Array& array) {
    const Node& node = Node::of(array);
    if (node.pending() && !schedule.positions.contains(&node)) stack.push_back({&array, 0});
  };
  for (const Array& root : roots) {
    visit(root);
    while (!stack.empty()) {
      const Array& array = *stack.back().array;
      Node& node = Node::of(array);
      if (stack.back().next_input < node.inputs.size()) {
        visit(node.inputs[stack.back().next_input++]);
        continue;
      }
      const int position = static_cast<int>(schedule.entries.size());
      schedule.positions.emplace(&node, position);
      schedule.entries.push_back({.node = &node, .array = &array, .launch = position});
      owners.push_back(Node::owners(array));
      stack.pop_back();
    }
  }
}

/// Depth first, the first weight's gradient would pull in the whole backward pass, and every
/// layer's arrays would wait for its own weights' turn. In the order of recording, each is soon
/// free.
void sort_as_recorded(Schedule& schedule, std::vector<long>& owners) {
  std::vector<Schedule::Entry>& entries = schedule.entries;
  const std::vector<long> unsorted = owners;
  std::ranges::sort(entries, {}, [](const Schedule::Entry& entry) { return entry.node->serial; });
  for (int position = 0; position < std::ssize(entries); ++position) {
    owners[position] = unsorted[std::exchange(entries[position].launch, position)];
    schedule.positions[entries[position].node] = position;
  }
}

/// The double form of a weak node shares its integer inputs. They are stored for its sake only if
/// it outlives the plan, so that a mask still fuses into a function of it.
void mark_kept(Schedule& schedule, std::vector<long>& owners) {
  std::vector<Schedule::Entry>& entries = schedule.entries;
  std::vector<bool> outlives(entries.size());
  for (auto position = std::ssize(entries) - 1; position >= 0; --position) {
    Schedule::Entry& entry = entries[position];
    entry.kept = owners[position] > std::ssize(entry.readers);
    if (!entry.node->double_form) continue;
    outlives[position] = entry.kept || std::ranges::any_of(entry.readers, [&](int reader) {
                           return static_cast<bool>(outlives[reader]);
                         });
    const Node& form = Node::of(entry.node->double_form->values);
    if (outlives[position] || schedule.positions.contains(&form)) continue;
    for (const Array& input : form.inputs) {
      const auto shared = schedule.positions.find(&Node::of(input));
      if (shared != schedule.positions.end() && input.dtype() <= DType::i64) {
        --owners[shared->second];
      }
    }
  }
}

/// A launch that grows backwards from the elementwise node that ends it.
struct Group {
  /// What it reads from memory or from its parameters.
  std::vector<const Node*> sources;
  int functions = 0;
  bool has_product = false;

  /// Computes `node` here instead of reading it, if the expression stays within its limits.
  bool absorb(const Node& node, const CapabilitiesOfDevice& capabilities) {
    std::vector<const Node*> grown = sources;
    std::erase(grown, &node);
    for (const Array& input : node.inputs) {
      const Node* source = &Node::of(input);
      if (std::ranges::find(grown, source) == grown.end()) grown.push_back(source);
    }
    const auto scalars =
        std::ranges::count_if(grown, [](const Node* source) { return is_scalar(*source); });
    if (functions == Expression::max_functions || scalars > Expression::max_scalars ||
        std::ssize(grown) - scalars > capabilities().expression_inputs) {
      return false;
    }
    sources = std::move(grown);
    ++functions;
    return true;
  }
};

/// For each entry, a bit for each axis, from the last, that has length 1 because it was reduced.
/// Such a node is normally broadcast into its reader. If an input happens to be so small that it is
/// not, fusing the two would make a new pipeline for that one size.
std::vector<unsigned> reduced_axes(const Schedule& schedule) {
  std::vector<unsigned> masks;
  for (const Schedule::Entry& entry : schedule.entries) {
    const Node& node = *entry.node;
    const auto* reduce = std::get_if<primitive::Reduce>(&node.primitive);
    unsigned mask = reduce != nullptr || is_elementwise(node) || is_product(node) ? ~0U : 0U;
    for (const Array& input : node.inputs) {
      const Node& source = Node::of(input);
      if (!source.constant) mask &= source.pending() ? masks[schedule.positions.at(&source)] : 0U;
    }
    for (const int axis : reduce != nullptr ? reduce->axes : Axes{}) {
      mask |= 1U << (node.shape.size() - 1 - axis);
    }
    masks.push_back(mask);
  }
  return masks;
}

/// A node joins a launch when nothing else needs it, and it has that launch's shape, so that no
/// element is computed twice.
void fuse(Schedule& schedule, const CapabilitiesOfDevice& capabilities) {
  std::vector<Schedule::Entry>& entries = schedule.entries;
  const std::vector<unsigned> reduced = reduced_axes(schedule);
  std::vector<Group> groups(entries.size());
  for (auto position = std::ssize(entries) - 1; position >= 0; --position) {
    Schedule::Entry& entry = entries[position];
    const Node& node = *entry.node;
    entry.is_composed = node.composition && !node.composition->has_kernel(capabilities());
    if (!entry.kept && !entry.is_composed) {
      const int launch = entries[entry.readers.front()].launch;
      const Node& last = *entries[launch].node;
      Group& group = groups[launch];
      // The CPU's products cannot write f16, so such a launch must not fall back to it.
      const bool writes_half = last.dtype == DType::f16 && is_elementwise(last) &&
                               !involves_double(last) && capabilities().half_activations;
      const bool fits = !(writes_half && involves_double(node)) && last.shape == node.shape &&
                        reduced[launch] == reduced[position] &&
                        std::ranges::all_of(entry.readers, [&](int at) {
                          return entries[at].launch == launch && is_elementwise(*entries[at].node);
                        });
      if (fits && is_product(node) && !group.has_product &&
          (node.dtype == last.dtype || writes_half || is_integer(node.inputs[0].dtype()))) {
        group.has_product = true;
        entry.launch = launch;
      } else if (fits && is_elementwise(node) && !(group.has_product && is_quantized(node)) &&
                 group.absorb(node, capabilities)) {
        entry.launch = launch;
      }
    }
    if (entry.launch == position && is_elementwise(node))
      groups[position].absorb(node, capabilities);
  }
}

}  // namespace

bool is_product(const Node& node) {
  return std::holds_alternative<primitive::MatMul>(node.primitive) ||
         std::holds_alternative<primitive::Conv>(node.primitive);
}

bool is_scalar(const Node& node) {
  return node.uniform || (node.constant && node.size == 1 && !node.pending());
}

bool Schedule::fused_into(const Node& node, int launch) const {
  return node.pending() && entries[positions.at(&node)].launch == launch;
}

std::vector<Array> pending_constants(std::span<const Array> roots) {
  std::vector<Array> constants;
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_set<const Node*> seen(&arena);
  std::vector<std::span<const Array>> stack{roots};
  while (!stack.empty()) {
    const std::span<const Array> arrays = stack.back();
    stack.pop_back();
    for (const Array& array : arrays) {
      const Node& node = Node::of(array);
      if (!node.pending() || !seen.insert(&node).second) continue;
      if (node.constant) {
        constants.push_back(array);
        continue;
      }
      for (const Array& input : node.inputs) {
        // An elementwise launch widens an f16 weight as it reads it, so no f32 copy is kept.
        const Node& source = Node::of(input);
        const bool fuses = is_elementwise(node) && source.constant && !source.uniform &&
                           Node::owners(input) == 1 && widens_f16(source);
        stack.push_back(fuses ? std::span(source.inputs) : std::span(&input, 1));
      }
    }
  }
  return constants;
}

Schedule make_schedule(std::span<const Array> roots, const CapabilitiesOfDevice& capabilities) {
  Schedule schedule;
  std::vector<long> owners;
  sort_pending(roots, schedule, owners);
  if (std::ranges::any_of(schedule.entries, &Node::in_gradient, &Schedule::Entry::node)) {
    sort_as_recorded(schedule, owners);
  }

  std::vector<Schedule::Entry>& entries = schedule.entries;
  for (int position = 0; position < std::ssize(entries); ++position) {
    for (const Array& input : entries[position].node->inputs) {
      const Node& source = Node::of(input);
      if (source.pending()) entries[schedule.positions.at(&source)].readers.push_back(position);
    }
  }
  mark_kept(schedule, owners);
  fuse(schedule, capabilities);
  if (std::ranges::any_of(entries, [](const Schedule::Entry& entry) {
        return entry.node->half || widens_f16(*entry.node);
      })) {
    choose_half_storage(schedule, capabilities());
  }
  return schedule;
}

}  // namespace shoal
