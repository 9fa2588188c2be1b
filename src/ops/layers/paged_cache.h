#pragma once

// Attention over a KV cache in pages: see runtime/paged_cache.h. It has no gradient.

#include <shoal/ops.h>

#include "runtime/paged_cache.h"

namespace shoal {

/// The rows of one step. Their places must lie within the cache.
struct CachedRows {
  CachedHeads heads;
  Array rows;
  Array places;
  Array angles;
};

Array empty_cache(const CachedHeads& heads, std::int64_t pages, DType dtype);
/// With more pages, which are empty.
Array grown_cache(const Array& cache, std::int64_t pages);

/// `cache` with the rows' keys and values. If nothing else holds it, it is updated in place.
Array write_cache(const Array& cache, const CachedRows& rows, const Array& key_weight);

struct Attended {
  Array cache;
  /// [row, head * feature]
  Array result;
};

/// `write_cache`, after which each row's query attends to its own pages up to its position, or to
/// the last `window` of those places if that is not 0. No row may attend to another's slot.
Attended attend_to_cache(const Array& cache, const CachedRows& rows, const Array& key_weight,
                         const Array& query_weight, std::int64_t window);

/// The first `length` keys and values in `pages`, each f32 of [1, head, position, feature].
std::pair<Array, Array> read_cache(const Array& cache, const CachedHeads& heads, const Array& pages,
                                   std::int64_t length);

}  // namespace shoal
