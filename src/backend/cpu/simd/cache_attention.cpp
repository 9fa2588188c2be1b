#include "backend/cpu/simd/cache_attention.h"

#include <algorithm>

#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/cache_attention.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/math-inl.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
constexpr std::int64_t lanes = hn::MaxLanes(FloatTag());

HWY_INLINE Floats load_features(const float* features) { return hn::LoadU(FloatTag(), features); }

/// A cache of halves holds only finite numbers.
HWY_INLINE Floats load_features(const hwy::float16_t* features) {
  return hn::PromoteTo(FloatTag(), hn::LoadU(hn::Rebind<hwy::float16_t, FloatTag>(), features));
}

/// From scores to weights, in place. It leaves the peak and the total in `figures`.
void weigh(float* scores, std::int64_t count, float* figures) {
  const FloatTag d;
  const std::int64_t padded = (count + lanes - 1) / lanes * lanes;
  std::fill(scores + count, scores + padded, std::numeric_limits<float>::lowest());
  Floats peak = hn::Load(d, scores);
  for (std::int64_t at = lanes; at < padded; at += lanes) {
    peak = hn::Max(peak, hn::Load(d, scores + at));
  }
  peak = hn::MaxOfLanes(d, peak);
  Floats total = hn::Zero(d);
  for (std::int64_t at = 0; at < padded; at += lanes) {
    const Floats weights = exp_bounded(d, hn::Sub(hn::Load(d, scores + at), peak));
    hn::Store(weights, d, scores + at);
    total = hn::Add(total, weights);
  }
  figures[0] = hn::GetLane(peak);
  figures[1] = hn::GetLane(hn::SumOfLanes(d, total));
}

/// So many queries together read each key and value once.
template <class Stored, int count>
void attend_together(const AttentionPart& part, std::int64_t first) {
  const FloatTag d;
  const std::int64_t features = part.features;
  const float* const queries = part.queries + first * features;
  float* const results = part.results + first * part.result_length();
  const auto* const cache = static_cast<const Stored*>(part.cache);
  HWY_ALIGN float scores[count][AttentionPart::most_keys];

  for (std::int64_t key = 0; key < part.key_count; ++key) {
    // Pages lie apart, where the processor's own prefetching does not follow.
    const Stored* const ahead = cache + part.key_offsets[HWY_MIN(key + 16, part.key_count - 1)];
    const Stored* const row = cache + part.key_offsets[key];
    for (std::int64_t at = 0; at < features; at += 64 / sizeof(Stored)) {
      __builtin_prefetch(ahead + at);
      __builtin_prefetch(row + part.value_offset + at, 0, 2);
    }
    Floats sums[count];
    SHOAL_EACH(q, count) sums[q] = hn::Zero(d);
    for (std::int64_t at = 0; at < features; at += lanes) {
      const Floats stored = load_features(row + at);
      SHOAL_EACH(q, count) {
        sums[q] = hn::MulAdd(stored, hn::LoadU(d, queries + q * features + at), sums[q]);
      }
    }
    SHOAL_EACH(q, count) scores[q][key] = hn::GetLane(hn::SumOfLanes(d, sums[q]));
  }
  for (int q = 0; q < count; ++q) {
    weigh(scores[q], part.key_count, results + q * part.result_length() + features);
  }

  constexpr int vectors = lanes >= 16 ? 1 : 2;
  for (std::int64_t at = 0; at < features; at += vectors * lanes) {
    Floats sums[count][vectors];
    SHOAL_EACH(q, count) SHOAL_EACH(v, vectors) sums[q][v] = hn::Zero(d);
    for (std::int64_t key = 0; key < part.key_count; ++key) {
      const Stored* const row = cache + part.key_offsets[key] + part.value_offset + at;
      SHOAL_EACH(v, vectors) {
        const Floats stored = load_features(row + v * lanes);
        SHOAL_EACH(q, count)
        sums[q][v] = hn::MulAdd(hn::Set(d, scores[q][key]), stored, sums[q][v]);
      }
    }
    SHOAL_EACH(q, count) SHOAL_EACH(v, vectors) {
      hn::StoreU(sums[q][v], d, results + q * part.result_length() + at + v * lanes);
    }
  }
}

template <class Stored>
void attend_to(const AttentionPart& part) {
  for (std::int64_t first = 0; first < part.query_count; first += 4) {
    const std::int64_t left = part.query_count - first;
    (left == 1   ? attend_together<Stored, 1>
     : left == 2 ? attend_together<Stored, 2>
     : left == 3 ? attend_together<Stored, 3>
                 : attend_together<Stored, 4>)(part, first);
  }
}

void attend(const AttentionPart& part) {
  (part.is_half ? attend_to<hwy::float16_t> : attend_to<float>)(part);
}

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(attend);

void attend_to_part(const AttentionPart& part) { HWY_DYNAMIC_DISPATCH(attend)(part); }

}  // namespace shoal::cpu
#endif
