#include "ops/layers/paged_cache.h"

#include <shoal/transforms.h>

#include "ops/common.h"

namespace shoal {
namespace {

Arrays inputs_of(const Array& cache, const CachedRows& rows, const Array& norm_weight) {
  const Array weight = astype(norm_weight, DType::f32);
  return {rows.rows, rows.places, rows.angles,
          rows.heads.normed ? broadcast_to(weight, {rows.heads.features}) : weight, cache};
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
  return Node::make(primitive::CacheWrite{rows.heads}, cache.dtype(), cache.shape(),
                    inputs_of(cache, rows, key_weight));
}

Array attend_to_cache(const Array& cache, const CachedRows& rows, const Array& query_weight,
                      std::int64_t window) {
  return Node::make(primitive::CacheAttention{rows.heads, window}, DType::f32,
                    {rows.rows.shape(0), rows.heads.heads * rows.heads.features},
                    inputs_of(cache, rows, query_weight));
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
