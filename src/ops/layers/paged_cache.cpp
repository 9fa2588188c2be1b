#include "ops/layers/paged_cache.h"

#include <shoal/transforms.h>

#include "ops/common.h"

namespace shoal {
namespace {

Array norm_weight(const CachedHeads& heads, const Array& given) {
  const Array weight = astype(given, DType::f32);
  return heads.normed ? broadcast_to(weight, {heads.features}) : weight;
}

}  // namespace

Array empty_cache(const CachedHeads& heads, std::int64_t pages, DType dtype) {
  const Shape shape{pages, 2, heads.kv_heads, CachedHeads::page_slots, heads.padded_features()};
  return Array::from_bytes(std::vector<std::byte>(element_count(shape) * size_of(dtype)), shape,
                           dtype);
}

Array grown_cache(const Array& cache, std::int64_t pages) {
  return pad(cache, Shape(cache.ndim()), {pages - cache.shape(0), 0, 0, 0, 0});
}

Array write_cache(const Array& cache, const CachedRows& rows, const Array& key_weight) {
  return Node::make(
      primitive::CacheWrite{rows.heads}, cache.dtype(), cache.shape(),
      {rows.rows, rows.places, rows.angles, norm_weight(rows.heads, key_weight), cache});
}

Attended attend_to_cache(const Array& cache, const CachedRows& rows, const Array& key_weight,
                         const Array& query_weight, std::int64_t window) {
  const CachedHeads& heads = rows.heads;
  const Array both =
      Node::make(primitive::CacheAttention{heads, window}, DType::f32,
                 {rows.rows.shape(0), heads.heads * heads.features},
                 {rows.rows, rows.places, rows.angles, norm_weight(heads, key_weight),
                  norm_weight(heads, query_weight), cache});
  return {Node::make(primitive::Output{0}, cache.dtype(), cache.shape(), {both}),
          Node::make(primitive::Output{1}, DType::f32, both.shape(), {both})};
}

std::pair<Array, Array> read_cache(const Array& cache, const CachedHeads& heads, const Array& pages,
                                   std::int64_t length) {
  const Array by_head = transpose(take(cache, pages, 0), {1, 2, 0, 3, 4});
  const Array both = reshape(by_head, {2, heads.kv_heads, -1, heads.padded_features()});
  const auto part = [&](std::int64_t index) {
    const Array padded = slice(slice(both, 0, index, index + 1), 2, 0, length);
    return astype(slice(padded, 3, 0, heads.features), DType::f32);
  };
  return {part(0), part(1)};
}

}  // namespace shoal
