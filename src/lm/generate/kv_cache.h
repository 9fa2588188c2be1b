#pragma once

// The keys and values of all the sequences that a model is working on, or has lately.

#include <shoal/gpt.h>
#include <shoal/transforms.h>

#include <deque>

#include "runtime/paged_cache.h"

namespace shoal::gpt {

struct Sequence {
  /// Those that the network sees.
  Tokens tokens;
  /// How many of them are in the cache.
  std::int64_t cached = 0;
  /// A page is free again once no sequence has it. They must not outlive their cache.
  std::vector<std::shared_ptr<const std::int32_t>> pages = {};

  [[nodiscard]] std::int64_t unread() const { return std::ssize(tokens) - cached; }
  /// Where the token at `position` lies, counting through all the pages.
  [[nodiscard]] std::int32_t slot(std::int64_t position) const;
};

/// For one thread at a time.
class KvCache {
 public:
  /// It starts with room for `tokens`, up to a modest size.
  KvCache(const CachedHeads& heads, int layers, DType dtype, std::int64_t tokens);
  KvCache(const KvCache&) = delete;
  KvCache& operator=(const KvCache&) = delete;

  /// Gives `sequence` pages for all its tokens. If it has none yet, it starts with those that a
  /// remembered sequence has for the same first tokens.
  void reserve(Sequence& sequence);
  /// Keeps its full pages for later sequences, while there is room.
  void remember(const Sequence& sequence);

  /// A step takes them, so that it can update them in place, and puts them back.
  Arrays& layers() { return layers_; }
  [[nodiscard]] DType dtype() const { return dtype_; }

 private:
  void share_prefix(Sequence& sequence);
  void make_room(std::int64_t pages);

  CachedHeads heads_;
  int layer_count_;
  DType dtype_;
  Arrays layers_;
  std::int64_t first_pages_;
  std::int64_t page_count_ = 0;
  std::vector<std::int32_t> free_pages_;
  /// The most recently used is last.
  std::deque<Sequence> remembered_;
};

}  // namespace shoal::gpt
