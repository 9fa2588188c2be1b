#include "graph/tape.h"

#include <algorithm>

namespace shoal {
namespace {

Tape*& innermost() {
  thread_local Tape* tape = nullptr;
  return tape;
}

}  // namespace

Tape::Tape(Record& record) : record_(record), outer_(std::exchange(innermost(), this)) {}
Tape::~Tape() { innermost() = outer_; }

Tape::Record* Tape::current() { return innermost() != nullptr ? &innermost()->record_ : nullptr; }

void Tape::note(const Array& result) {
  const Node& node = Node::of(result);
  if (innermost() == nullptr || !(is_float(node.dtype) || is_complex(node.dtype)) ||
      std::holds_alternative<primitive::StopGradient>(node.primitive)) {
    return;
  }
  for (const Tape* tape = innermost(); tape != nullptr; tape = tape->outer_) {
    Record& record = tape->record_;
    const auto is_watched = [&](const Array& x) { return record.watched.contains(&Node::of(x)); };
    if (std::ranges::none_of(node.inputs, is_watched)) continue;
    record.entries.push_back({result, node.inputs});
    record.watched.insert(&node);
  }
}

bool Tape::watches(const Array& x) {
  for (const Tape* tape = innermost(); tape != nullptr; tape = tape->outer_) {
    if (tape->record_.watched.contains(&Node::of(x))) return true;
  }
  return false;
}

}  // namespace shoal
