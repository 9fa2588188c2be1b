#include "lm/generate/kv_cache.h"

#include <algorithm>

#include "ops/layers/paged_cache.h"

namespace shoal::gpt {
namespace {

constexpr std::int64_t page_slots = CachedHeads::page_slots;

/// Up to this size the cache grows rather than forget a sequence.
constexpr std::int64_t modest_pages = 4096 / page_slots;
constexpr std::size_t most_remembered = 32;

std::int64_t common_length(const Tokens& a, const Tokens& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace

std::int32_t Sequence::slot(std::int64_t position) const {
  return static_cast<std::int32_t>(*pages[position / page_slots] * page_slots +
                                   position % page_slots);
}

KvCache::KvCache(const CachedHeads& heads, int layers, DType dtype, std::int64_t tokens)
    : heads_(heads),
      layer_count_(layers),
      dtype_(dtype),
      first_pages_(std::min(ceil_div(tokens, page_slots), modest_pages)) {}

void KvCache::reserve(Sequence& sequence) {
  if (sequence.pages.empty()) share_prefix(sequence);
  const std::int64_t needed = ceil_div(std::ssize(sequence.tokens), page_slots);
  make_room(needed - std::ssize(sequence.pages));
  while (std::ssize(sequence.pages) < needed) {
    const auto release = [this](const std::int32_t* page) {
      free_pages_.push_back(*std::unique_ptr<const std::int32_t>(page));
    };
    sequence.pages.emplace_back(new std::int32_t(free_pages_.back()), release);
    free_pages_.pop_back();
  }
}

void KvCache::share_prefix(Sequence& sequence) {
  const auto shared = [&](const Sequence& other) {
    return common_length(other.tokens, sequence.tokens);
  };
  const auto best = std::ranges::max_element(remembered_, {}, shared);
  if (best == remembered_.end()) return;
  // With two tokens left, a prompt takes the kernels that it took before, and gives the same bits.
  const std::int64_t pages =
      std::min<std::int64_t>(shared(*best), std::ssize(sequence.tokens) - 2) / page_slots;
  if (pages <= 0) return;
  sequence.pages.assign(best->pages.begin(), best->pages.begin() + pages);
  sequence.cached = pages * page_slots;
  std::rotate(best, best + 1, remembered_.end());
}

void KvCache::remember(const Sequence& sequence) {
  const std::int64_t pages = sequence.cached / page_slots;
  if (pages == 0) return;
  Sequence kept = sequence;
  kept.cached = pages * page_slots;
  kept.tokens.resize(kept.cached);
  kept.pages.resize(pages);
  const auto starts = [](const Sequence& whole, const Sequence& part) {
    return common_length(whole.tokens, part.tokens) == part.cached;
  };
  if (std::ranges::any_of(remembered_, [&](auto& other) { return starts(other, kept); })) return;
  std::erase_if(remembered_, [&](const Sequence& other) { return starts(kept, other); });
  if (remembered_.size() == most_remembered) remembered_.pop_front();
  remembered_.push_back(std::move(kept));
}

void KvCache::make_room(std::int64_t pages) {
  const auto missing = [&] { return pages - std::ssize(free_pages_); };
  while (missing() > 0 && page_count_ + missing() > modest_pages && !remembered_.empty()) {
    remembered_.pop_front();
  }
  if (missing() <= 0) return;

  // Each size needs its own plans, and a copy of the cache.
  const std::int64_t count =
      round_up(std::max(page_count_ + std::max(missing(), page_count_ / 4), first_pages_), 16);
  while (std::ssize(layers_) < layer_count_) layers_.push_back(empty_cache(heads_, 1, dtype_));
  for (Array& layer : layers_) {
    layer = grown_cache(layer, count);
    eval({layer});
  }
  free_pages_.reserve(count);  // so that freeing one cannot throw
  for (std::int64_t page = count; page > page_count_;) {
    free_pages_.push_back(static_cast<std::int32_t>(--page));
  }
  page_count_ = count;
}

}  // namespace shoal::gpt
