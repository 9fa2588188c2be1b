#include "graph/tape.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/error.h"
#include "base/fork.h"

namespace shoal {
namespace {

Tape*& innermost() {
  thread_local Tape* tape = nullptr;
  return tape;
}

/// The records of every thread's tapes. The mutex also guards what they watch.
struct OpenRecords {
  ForkAware<std::mutex> mutex;
  std::vector<const Tape::Record*> records;
  /// Spares work without gradients the lock.
  std::atomic<bool> any = false;
};

OpenRecords& open_records() {
  static auto* const open = new OpenRecords;  // never freed: a daemon thread may outlive statics
  return *open;
}

}  // namespace

Tape::Tape(Record& record) : record_(record), outer_(innermost()) {
  OpenRecords& open = open_records();
  const std::scoped_lock lock(open.mutex);
  open.records.push_back(&record);
  open.any = true;
  innermost() = this;
}

Tape::~Tape() {
  innermost() = outer_;
  if (forked_amid_work()) return;
  OpenRecords& open = open_records();
  const std::scoped_lock lock(open.mutex);
  std::erase(open.records, &record_);
  open.any = !open.records.empty();
}

Tape::Record* Tape::current() { return innermost() != nullptr ? &innermost()->record_ : nullptr; }

bool Tape::nested() { return innermost() != nullptr && innermost()->outer_ != nullptr; }

void Tape::note(const Array& result) {
  const Node& node = Node::of(result);
  OpenRecords& open = open_records();
  if (!open.any || !(is_float(node.dtype) || is_complex(node.dtype)) ||
      std::holds_alternative<primitive::StopGradient>(node.primitive)) {
    return;
  }
  const auto follows = [&](const Record* record) {
    return std::ranges::any_of(
        node.inputs, [&](const Array& x) { return record->watched.contains(&Node::of(x)); });
  };
  const std::scoped_lock lock(open.mutex);
  auto unnoted = std::ranges::count_if(open.records, follows);
  for (const Tape* tape = innermost(); tape != nullptr; tape = tape->outer_) {
    if (!follows(&tape->record_)) continue;
    tape->record_.entries.push_back({result, node.inputs});
    tape->record_.watched.insert(&node);
    --unnoted;
  }
  if (unnoted > 0) {
    fail(
        "grad: no gradient flows through another thread: compute in the thread that called grad, "
        "or use stop_gradient first");
  }
}

void Tape::customize(const Array& result, const CustomGradient& custom) {
  for (const Tape* tape = innermost(); tape != nullptr; tape = tape->outer_) {
    std::vector<Entry>& entries = tape->record_.entries;
    if (!entries.empty() && &Node::of(entries.back().result) == &Node::of(result)) {
      entries.back().custom = custom;
    }
  }
}

std::unordered_map<const Node*, Tape::CustomGradient> Tape::customs_since(const Array& first) {
  std::unordered_map<const Node*, CustomGradient> customs;
  for (const Tape* tape = innermost(); tape != nullptr; tape = tape->outer_) {
    const std::vector<Entry>& entries = tape->record_.entries;
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      const Node& node = Node::of(entry->result);
      if (node.serial <= Node::of(first).serial) break;
      if (const auto& custom = entry->custom) customs.emplace(&node, *custom);
    }
  }
  return customs;
}

bool Tape::watches(const Array& x) {
  OpenRecords& open = open_records();
  if (!open.any) return false;
  const std::scoped_lock lock(open.mutex);
  return std::ranges::any_of(
      open.records, [&](const Record* record) { return record->watched.contains(&Node::of(x)); });
}

}  // namespace shoal
