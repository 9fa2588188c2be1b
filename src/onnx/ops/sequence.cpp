// Sequences of arrays, and optionals. They exist only while a graph is traced, and cost no kernel
// of their own.

#include <algorithm>

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

Sequence sequence_of(std::span<const Array> items) { return {items.begin(), items.end()}; }

/// Input `index` as a place in `items`. `end` is 1 if the place after the last will do.
std::int64_t place_in(std::span<const Array> items, const Inputs& in, std::size_t index, int end) {
  const std::int64_t count = std::ssize(items);
  const std::int64_t given = in.find(index) ? in[index].item<std::int64_t>() : count - 1 + end;
  if (given < -count || given >= count + end) {
    fail("position {} is outside a sequence of {}", given, count);
  }
  return given < 0 ? given + count : given;
}

Kernel build_empty(Node& node) {
  return [&type = element_type(node.integer("dtype", f32_code))](const Inputs&) -> Outputs {
    return {Value::of_sequence({}, &type)};
  };
}

Kernel build_construct(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    return {Value::of_sequence(in.from(0), in.value(0).stated_type())};
  };
}

Kernel build_length(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    return {constant_scalar<std::int64_t>(std::ssize(in.value(0).sequence()))};
  };
}

Kernel build_at(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const std::span<const Array> items = in.value(0).sequence();
    return {items[place_in(items, in, 1, 0)]};
  };
}

Kernel build_insert(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const std::span<const Array> before = in.value(0).sequence();
    const std::int64_t place = place_in(before, in, 2, 1);
    if (place == std::ssize(before)) return {in.value(0).appended(in.value(1))};
    Sequence items = sequence_of(before);
    items.insert(items.begin() + place, in[1]);
    return {Value::of_sequence(std::move(items), in.value(1).stated_type())};
  };
}

Kernel build_erase(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    Sequence items = sequence_of(in.value(0).sequence());
    items.erase(items.begin() + place_in(items, in, 1, 0));
    return {Value::of_sequence(std::move(items), in.value(0).stated_type())};
  };
}

/// The lengths of the pieces: those listed, or one length over and over.
Shape piece_lengths(const Array* split, std::int64_t length) {
  if (split != nullptr && split->ndim() > 0) return split->to_vector<std::int64_t>();
  const std::int64_t each = split != nullptr ? bounded("split", split->item<std::int64_t>(), 1) : 1;
  limit_rounds("a split", ceil_div(length, each));
  Shape lengths(length / each, each);
  if (length % each != 0) lengths.push_back(length % each);
  return lengths;
}

Kernel build_split_to_sequence(Node& node) {
  return [axis = node.integer("axis", 0),
          keepdims = node.flag("keepdims", true)](const Inputs& in) -> Outputs {
    // Exporters split counts this way to loop over them, and each would otherwise be a wait.
    const Array x = is_integer(in[0].dtype()) ? on_host_if_small(in[0]) : in[0];
    const int along = axis_of(x, axis);
    Sequence pieces = split_along(x, along, piece_lengths(in.find(1), x.shape(along)));
    for (Array& piece : pieces) {
      if (!keepdims && in.find(1) == nullptr) piece = squeeze(piece, {along});
    }
    return {Value::of_sequence(std::move(pieces), in.value(0).stated_type())};
  };
}

Kernel build_concat_from_sequence(Node& node) {
  return
      [axis = node.integer("axis"), new_axis = node.flag("new_axis")](const Inputs& in) -> Outputs {
        Sequence items = sequence_of(in.value(0).sequence());
        if (items.empty()) fail("the sequence is empty");
        const int along = normalize_axis("axis", axis, items[0].ndim() + (new_axis ? 1 : 0));
        for (Array& item : items) {
          if (new_axis) item = expand_dims(item, {along});
        }
        return {concatenate(items, along)};
      };
}

Kernel build_optional(Node& node) {
  node.allow("type");
  return [](const Inputs& in) -> Outputs {
    return {in.find_value(0) != nullptr ? in.value(0) : Value::empty_optional()};
  };
}

Kernel build_has_element(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    const bool has = in.find_value(0) != nullptr && !in.value(0).is_empty_optional();
    return {astype(constant_scalar<std::uint8_t>(has ? 1 : 0), DType::boolean)};
  };
}

Kernel build_get_element(Node& /*node*/) {
  return [](const Inputs& in) -> Outputs {
    if (in.value(0).is_empty_optional()) fail("the optional is empty");
    return {in.value(0)};
  };
}

constexpr Operator sequence_rows[] = {
    {"ConcatFromSequence", build_concat_from_sequence},
    {"Optional", build_optional, 0, 1},
    {"OptionalGetElement", build_get_element},
    {"OptionalHasElement", build_has_element, 0, 1},
    {"SequenceAt", build_at, 2},
    {"SequenceConstruct", build_construct, 1, any_number},
    {"SequenceEmpty", build_empty, 0},
    {"SequenceErase", build_erase, 1, 2},
    {"SequenceInsert", build_insert, 2, 3},
    {"SequenceLength", build_length},
    {"SplitToSequence", build_split_to_sequence, 1, 2},
};

}  // namespace

std::span<const Operator> sequence_operators() { return sequence_rows; }

}  // namespace shoal::onnx
