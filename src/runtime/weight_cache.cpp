#include "runtime/weight_cache.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "runtime/halves.h"
#include "runtime/storage.h"

namespace shoal {
namespace {

std::span<const float> floats_in(Storage& storage) {
  return {reinterpret_cast<const float*>(storage.host()), storage.bytes() / sizeof(float)};
}

}  // namespace

Memory WeightCache::find_or_make(const WeightFormat& format, const std::function<Memory()>& make) {
  const auto find = [&] {
    return std::ranges::find(entries_, format, &std::pair<WeightFormat, Memory>::first);
  };
  std::unique_lock lock(mutex_);
  if (const auto known = find(); known != entries_.end()) return known->second;
  // Making one may evaluate arrays, and so must hold no lock.
  lock.unlock();
  const Memory made = make();
  lock.lock();
  if (const auto known = find(); known != entries_.end()) return known->second;
  return entries_.emplace_back(format, made).second;
}

Memory in_format(Storage& weights, const WeightFormat& format,
                 const std::function<Memory(Storage&)>& convert) {
  return weights.weight_cache().find_or_make(format, [&] { return convert(*weights.alias()); });
}

std::shared_ptr<Storage> part_of(Storage& weights, std::int64_t first_byte, std::int64_t bytes) {
  const WeightFormat format{"part", nullptr, {DType::u8, {bytes}, {1}, first_byte}};
  return std::static_pointer_cast<Storage>(weights.weight_cache().find_or_make(format, [&] {
    const std::byte* const start = weights.host() + first_byte;
    return std::make_shared<Storage>(bytes, std::shared_ptr<const void>(weights.alias(), start));
  }));
}

std::shared_ptr<Storage> narrowed(Storage& weights) {
  return std::static_pointer_cast<Storage>(weights.weight_cache().find_or_make({"f16"}, [&] {
    if (weights.needs_download()) weights.host();
    const std::shared_ptr<const Storage> source = weights.alias();
    if (!suit_f16(floats_in(*source->alias()))) return Memory();
    return Memory(std::make_shared<Storage>(weights.bytes() / 2, [source](void* halves) {
      round_to_f16(floats_in(*source->alias()), static_cast<Half*>(halves));
    }));
  }));
}

bool blocks_suit_f16(Storage& weights, const Layout& view, const BlockFormat& format) {
  const auto check = [&](Storage& source) {
    const std::byte* block = source.host() + view.offset;
    std::vector<float> bounds(view.size() / format.super_bytes());
    const auto largest_code = static_cast<float>(format.bits == 8 ? 128 : (1 << format.bits) - 1);
    for (float& bound : bounds) {
      const BlockScales scales = read_scales(format, block);
      for (std::int64_t at = 0; at < format.blocks_in_super; ++at) {
        const auto [scale, offset] = scales.of_block(at);
        bound = std::max(std::abs(scale) * largest_code + std::abs(offset), bound);
      }
      block += format.super_bytes();
    }
    return suit_f16(bounds) ? allocate_exact(1) : nullptr;
  };
  return in_format(weights, {"suits f16", nullptr, view}, check) != nullptr;
}

}  // namespace shoal
