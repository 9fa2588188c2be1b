// Writes a paged cache, and attends to it. A task takes one head of the cache and a run of its
// keys. The runs have a fixed length, so a row's result does not depend on the others in its batch.

#include <algorithm>
#include <cmath>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/cache_attention.h"
#include "backend/cpu/simd/simd.h"
#include "runtime/halves.h"
#include "runtime/parallel.h"
#include "runtime/watching_overflow.h"

namespace shoal::cpu {
namespace {

/// The inputs that both kinds of work have.
class StepRows {
 public:
  StepRows(const CachedHeads& heads, const std::vector<Operand>& operands, Inputs inputs)
      : heads_(heads), table_(operands[CachedHeads::places].layout.shape) {
    const auto floats = [&](int at) {
      return first_element<float>(inputs[at], operands[at].layout);
    };
    rows_ = floats(CachedHeads::rows);
    angles_ = floats(CachedHeads::angles);
    key_weight_ = floats(CachedHeads::key_weight);
    if (inputs.size() > CachedHeads::query_weight)
      query_weight_ = floats(CachedHeads::query_weight);
    places_ = first_element<std::int32_t>(inputs[CachedHeads::places],
                                          operands[CachedHeads::places].layout);
  }

  [[nodiscard]] std::int64_t count() const { return table_[0]; }
  [[nodiscard]] const std::int32_t* places(std::int64_t row) const {
    return places_ + row * table_[1];
  }

  /// `head` counts through the queries, the keys and the values.
  [[nodiscard]] const float* features(std::int64_t row, std::int64_t head) const {
    return rows_ + row * heads_.row_length() + head * heads_.features;
  }

  /// A query or a key with its norm and its position, times `scale`.
  void prepare(std::int64_t row, std::int64_t head, float scale, float* target) const {
    const std::int64_t count = heads_.features;
    const float* const source = features(row, head);
    if (heads_.normed) {
      const float mean = product_kernels<float>().dot(source, source, count) / float(count);
      scale /= std::sqrt(mean + static_cast<float>(heads_.epsilon));
    }
    for (std::int64_t at = 0; at < count; ++at) target[at] = source[at] * scale;
    const float* const weight = head < heads_.heads ? query_weight_ : key_weight_;
    if (heads_.normed) std::transform(target, target + count, weight, target, std::multiplies());
    if (!heads_.rotary) return;
    const float* const cosines = angles_ + row * count;
    for (std::int64_t at = 0, half = count / 2; at < half; ++at) {
      const float x = target[at];
      const float y = target[half + at];
      target[at] = x * cosines[at] - y * cosines[half + at];
      target[half + at] = y * cosines[at] + x * cosines[half + at];
    }
  }

 private:
  const CachedHeads& heads_;
  const Dims& table_;
  const float* rows_;
  const float* angles_;
  const float* key_weight_;
  const float* query_weight_ = nullptr;
  const std::int32_t* places_;
};

void store_features(std::span<const float> features, DType dtype, std::byte* target) {
  if (dtype == DType::f32) {
    std::ranges::copy(features, reinterpret_cast<float*>(target));
    return;
  }
  if (!fit_f16(features)) throw Overflow();
  round_to_f16(features, reinterpret_cast<Half*>(target));
}

/// One query's result from those of its parts, which lie `stride` apart.
void join_parts(const float* parts, std::int64_t count, std::int64_t stride, std::int64_t padded,
                std::span<float> result) {
  float peak = parts[padded];
  for (std::int64_t part = 1; part < count; ++part) {
    peak = std::max(peak, parts[part * stride + padded]);
  }
  float total = 0;
  std::ranges::fill(result, 0.0F);
  for (; count > 0; --count, parts += stride) {
    const float share = std::exp(parts[padded] - peak);
    total += share * parts[padded + 1];
    for (std::size_t at = 0; at < result.size(); ++at) result[at] += share * parts[at];
  }
  for (float& feature : result) feature /= total;
}

class CacheAttention {
 public:
  CacheAttention(const work::CacheAttention& work, const Launch& launch)
      : heads_(work.heads),
        window_(work.window),
        operands_(launch.inputs),
        dtype_(launch.output().dtype) {}

  void operator()(Inputs inputs, const std::byte* cache, float* target) const {
    const StepRows rows(heads_, operands_, inputs);
    std::vector<Run> runs;
    std::vector<std::int64_t> first_runs;
    for (std::int64_t row = 0; row < rows.count(); ++row) {
      first_runs.push_back(std::ssize(runs));
      const std::int64_t end = rows.places(row)[CachedHeads::position] + 1;
      for (std::int64_t first = window_ > 0 ? std::max<std::int64_t>(end - window_, 0) : 0;
           first < end; first += AttentionPart::most_keys) {
        runs.push_back({row, first, std::min(end - first, AttentionPart::most_keys)});
      }
    }
    first_runs.push_back(std::ssize(runs));

    const std::int64_t length = heads_.padded_features() + 2;
    const std::int64_t stride = heads_.heads * length;
    const Memory memory = allocate_pooled(runs.size() * stride * sizeof(float));
    auto* const results = static_cast<float*>(memory.get());
    parallel_for(std::ssize(runs) * heads_.kv_heads, [&](std::int64_t task) {
      attend(rows, runs[task / heads_.kv_heads], task % heads_.kv_heads, cache,
             results + task * stride / heads_.kv_heads);
    });

    for (std::int64_t row = 0; row < rows.count(); ++row) {
      for (std::int64_t head = 0; head < heads_.heads; ++head, target += heads_.features) {
        join_parts(results + first_runs[row] * stride + head * length,
                   first_runs[row + 1] - first_runs[row], stride, heads_.padded_features(),
                   std::span(target, heads_.features));
      }
    }
  }

 private:
  struct Run {
    std::int64_t row;
    std::int64_t first;
    std::int64_t count;
  };

  // NOLINTNEXTLINE(readability-non-const-parameter): the part writes through it
  void attend(const StepRows& rows, const Run& run, std::int64_t head, const std::byte* cache,
              float* results) const {
    const std::int64_t group = heads_.heads / heads_.kv_heads;
    const std::int64_t padded = heads_.padded_features();
    auto* const queries = scratch<CacheAttention, float>(group * padded);
    std::fill_n(queries, group * padded, 0.0F);
    const float scale = 1 / std::sqrt(static_cast<float>(heads_.features));
    for (std::int64_t query = 0; query < group; ++query) {
      rows.prepare(run.row, head * group + query, scale, queries + query * padded);
    }
    auto* const offsets = scratch<CacheAttention, std::int64_t>(AttentionPart::most_keys);
    const std::int32_t* const pages = rows.places(run.row) + CachedHeads::first_page;
    for (std::int64_t key = 0; key < run.count; ++key) {
      const std::int64_t position = run.first + key;
      offsets[key] = heads_.key_offset(pages[position / CachedHeads::page_slots], head,
                                       position % CachedHeads::page_slots);
    }
    attend_to_part({queries, group, padded, cache, dtype_ == DType::f16, offsets, run.count,
                    heads_.value_offset(), results});
  }

  CachedHeads heads_;
  std::int64_t window_;
  std::vector<Operand> operands_;
  DType dtype_;
};

}  // namespace

Routine prepare(const work::CacheWrite& work, const Launch& launch) {
  return [heads = work.heads, operands = launch.inputs, dtype = launch.output().dtype](
             Inputs inputs, std::byte* cache) {
    const StepRows rows(heads, operands, inputs);
    const auto write_rows = [&](std::int64_t from, std::int64_t to) {
      const std::span key(scratch<StepRows, float>(heads.features), heads.features);
      for (std::int64_t row = from; row < to; ++row) {
        const std::int64_t slot = rows.places(row)[CachedHeads::slot];
        for (std::int64_t head = 0; head < heads.kv_heads; ++head) {
          const std::int64_t at = heads.key_offset(slot / CachedHeads::page_slots, head,
                                                   slot % CachedHeads::page_slots);
          rows.prepare(row, heads.heads + head, 1, key.data());
          store_features(key, dtype, cache + at * size_of(dtype));
          store_features({rows.features(row, heads.heads + heads.kv_heads + head), key.size()},
                         dtype, cache + (at + heads.value_offset()) * size_of(dtype));
        }
      }
    };
    try {
      parallel_ranges(rows.count(), ceil_div(task_elements, heads.row_length()), write_rows);
    } catch (const Overflow&) {
      if (WatchingOverflow::is_on()) WatchingOverflow::note();
      throw;
    }
  };
}

Kernel prepare(const work::CacheAttention& work, const Launch& launch) {
  return {[write = prepare(work::CacheWrite{work.heads}, launch),
           attend = CacheAttention(work, launch)](Inputs inputs, Outputs outputs) {
    auto* const cache = static_cast<std::byte*>(outputs[0].get());
    write(inputs, cache);
    attend(inputs, cache, static_cast<float*>(outputs[1].get()));
    return nullptr;
  }};
}

}  // namespace shoal::cpu
