#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

#include "base/fork.h"

namespace shoal {

/// The entries that were used last, for any threads at once.
template <class Key, class Entry>
class PlanCache {
 public:
  explicit PlanCache(std::size_t most) : most_(most) {}

  std::shared_ptr<const Entry> find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(items_, key, &Item::first);
    if (known == items_.end()) return nullptr;
    items_.splice(items_.begin(), items_, known);
    return known->second;
  }

  void add(Key key, Entry entry) {
    std::shared_ptr<const Entry> oldest;  // freed after the lock
    const std::scoped_lock lock(mutex_);
    items_.emplace_front(std::move(key), std::make_shared<Entry>(std::move(entry)));
    if (items_.size() <= most_) return;
    oldest = std::move(items_.back().second);
    items_.pop_back();
  }

 private:
  using Item = std::pair<Key, std::shared_ptr<const Entry>>;

  std::size_t most_;
  ForkAware<std::mutex> mutex_;
  std::list<Item> items_;
};

}  // namespace shoal
