#include "backend/cpu/simd/running_softmax.h"

#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/running_softmax.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

/// One vector of queries.
template <bool has_panel>
struct Columns {
  using Tag = hn::ScalableTag<float>;

  float* scores;
  std::int64_t stride;
  float scale;
  const float* mask;
  std::int64_t mask_stride;

  [[nodiscard]] HWY_INLINE hn::Vec<Tag> score(std::int64_t key) const {
    const Tag d;
    const float* const added = mask + key * mask_stride;
    return hn::MulAdd(hn::LoadU(d, scores + key * stride), hn::Set(d, scale),
                      has_panel ? hn::LoadU(d, added) : hn::Set(d, *added));
  }

  /// Returns the sum of the weights.
  template <int count>
  [[nodiscard]] HWY_INLINE hn::Vec<Tag> weigh(std::int64_t key, hn::Vec<Tag> peak) const {
    const Tag d;
    hn::Vec<Tag> weights[count];  // NOLINT(modernize-avoid-c-arrays): see math-inl.h
    SHOAL_EACH(v, count) {
      weights[v] = hn::Mul(hn::Sub(score(key + v), peak), hn::Set(d, std::numbers::log2e_v<float>));
    }
    powers_of_two(d, weights);
    auto total = hn::Zero(d);
    SHOAL_EACH(v, count) {
      hn::StoreU(weights[v], d, scores + (key + v) * stride);
      total = v == 0 ? weights[v] : hn::Add(total, weights[v]);
    }
    return total;
  }
};

template <bool has_panel>
void weigh_masked(const RunningSoftmax& given, float* scores, std::int64_t keys, ScoreMask mask) {
  const RunningSoftmax state = given;  // a copy that no store can alias
  const hn::ScalableTag<float> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  for (std::int64_t query = 0; query < state.queries; query += lanes) {
    const Columns<has_panel> columns{scores + query, state.queries, state.scale,
                                     mask.values + (has_panel ? query : 0), mask.stride};
    const auto old_peak = hn::LoadU(d, state.peaks + query);
    auto peak = hn::Max(old_peak, columns.score(keys - 1));
    // In pairs, since a maximum takes longer than its loads.
    for (std::int64_t key = 0; key + 1 < keys; key += 2) {
      peak = hn::Max(peak, hn::Max(columns.score(key), columns.score(key + 1)));
    }

    auto total = hn::Zero(d);
    std::int64_t key = 0;
    for (; key + interleaved <= keys; key += interleaved) {
      total = hn::Add(total, columns.template weigh<interleaved>(key, peak));
    }
    for (; key < keys; ++key) total = hn::Add(total, columns.template weigh<1>(key, peak));

    const auto kept = exp_bounded(d, hn::Sub(old_peak, peak));
    hn::StoreU(peak, d, state.peaks + query);
    hn::StoreU(hn::MulAdd(hn::LoadU(d, state.totals + query), kept, total), d,
               state.totals + query);
    for (std::int64_t feature = 0; feature < state.features; ++feature) {
      float* const sums = state.sums + feature * state.queries + query;
      hn::StoreU(hn::Mul(hn::LoadU(d, sums), kept), d, sums);
    }
  }
}

void weigh_columns(const RunningSoftmax& state, float* scores, std::int64_t keys, ScoreMask mask) {
  (mask.is_panel ? weigh_masked<true> : weigh_masked<false>)(state, scores, keys, mask);
}

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(weigh_columns);

void weigh_keys(const RunningSoftmax& state, float* scores, std::int64_t keys, ScoreMask mask) {
  HWY_DYNAMIC_DISPATCH(weigh_columns)(state, scores, keys, mask);
}

}  // namespace shoal::cpu
#endif
