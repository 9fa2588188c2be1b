#include "onnx/segment.h"

#include "graph/compiled.h"
#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/precision.h"
#include "onnx/key.h"

namespace shoal::onnx {
namespace {

/// `values`, with what `change` makes of each array that is not a constant.
template <class Change>
Values with_variables(Values values, const Change& change) {
  const auto changed = [&](const Array& x) { return is_constant(x) ? x : change(x); };
  for (Value& value : values) {
    const ElementType* const type = value.stated_type();
    if (const Array* const array = value.find_array()) {
      value = type != nullptr ? Value(changed(*array), *type) : Value(changed(*array));
    } else if (value.is_sequence()) {
      Sequence items;
      for (const Array& item : value.sequence()) items.push_back(changed(item));
      value = Value::of_sequence(std::move(items), type);
    }
  }
  return values;
}

/// Moves the arrays that are not constants out of `values`, and leaves placeholders.
std::vector<Array> take_variables(Values& values) {
  Array placeholder = Array::wrap(nullptr, {0}, DType::f32);
  std::vector<Array> variables;
  values = with_variables(std::move(values), [&](const Array& x) {
    variables.push_back(x);
    return placeholder;
  });
  return variables;
}

Values put_variables(Values values, const std::vector<Array>& variables) {
  auto next = variables.begin();
  return with_variables(std::move(values), [&](const Array&) { return *next++; });
}

/// All that a trace can learn from its inputs.
struct Key {
  Key(const Backend& backend, const Values& inputs) {
    append_bytes(text, reinterpret_cast<std::uintptr_t>(&backend), Narrowing::current());
    for (const Value& value : inputs) {
      append_bytes(text, reinterpret_cast<std::uintptr_t>(value.stated_type()));
      if (const Array* const array = value.find_array()) {
        add(*array);
      } else if (value.is_sequence()) {
        append_bytes(text, 's', value.sequence().size());
        for (const Array& item : value.sequence()) add(item);
      } else {
        text += 'e';
      }
    }
  }

  /// A small constant is known by its values, and any other by its address.
  void add(const Array& x) {
    const detail::Node& node = detail::Node::of(x);
    if (!node.constant) return add('p', evaluated(x).layout);
    if ((node.uniform || node.size <= small_enough_to_fold) && !node.number && !node.weak) {
      const auto [layout, storage] = evaluated(x);
      if (storage->bytes() <= small_enough_to_fold * sizeof(std::int64_t)) {
        add('v', layout);
        return append_list(text, std::span(storage->host(), storage->bytes()));
      }
    }
    append_bytes(text, 'a', reinterpret_cast<std::uintptr_t>(&node));
    held.push_back(x);
  }

  void add(char kind, const Layout& layout) {
    append_bytes(text, kind, layout.dtype, layout.offset);
    append_list(text, layout.shape);
    append_list(text, layout.strides);
  }

  std::string text;
  std::vector<Array> held;
};

}  // namespace

Outputs Segment::run(Values inputs, ShapeMemo& memo) const {
  Key key(Backend::of(current_device()), inputs);
  std::vector<Tensor> tensors;
  for (const Array& variable : take_variables(inputs)) tensors.push_back(tensor_of(variable));

  if (const auto known = plans_.find(key.text)) {
    Storages storages;
    for (Tensor& tensor : tensors) storages.push_back(std::move(tensor.storage));
    return put_variables(known->outputs, known->replay(std::move(storages)));
  }

  Outputs outputs;
  const auto trace = [&](const std::vector<Array>& parameters) {
    outputs = program_.trace(put_variables(std::move(inputs), parameters), memo);
    return take_variables(outputs);
  };
  auto [results, replay] = trace_and_run(trace, tensors, true);
  if (replay) plans_.add(std::move(key.text), {std::move(*replay), outputs, std::move(key.held)});
  return put_variables(std::move(outputs), results);
}

}  // namespace shoal::onnx
