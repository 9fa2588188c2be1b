#include "lm/generate/scores.h"

#include <shoal/indexing.h>

#include <algorithm>

namespace shoal::gpt {
namespace {

/// For each row, as many logits as the second input is long, and then their tokens. f32 holds those
/// exactly, and one array is one readback.
Arrays pick_highest(const Arrays& inputs) {
  const auto [logits, tokens] = top_k(inputs[0], inputs[1].size());
  return {concatenate({logits, astype(tokens, DType::f32)}, 1)};
}

}  // namespace

Scores::Scores() : pick_(pick_highest, false) {}

Array Scores::highest(const Array& logits, std::span<Sampler* const> samplers) const {
  if (Backend::of(current_device()).is_host()) return logits;
  std::int64_t count = 0;
  for (const Sampler* sampler : samplers) {
    count = std::max(count, sampler->highest_needed().value_or(logits.shape(1)));
  }
  return 2 * count < logits.shape(1) ? pick_({logits, zeros({count})}).front() : logits;
}

Token Scores::draw(const Array& logits, const Array& highest, std::int64_t row, Sampler& sampler) {
  const auto row_of = [row](const Array& x) {
    return x.values<float>().subspan(row * x.shape(1), x.shape(1));
  };
  if (highest.shape(1) < logits.shape(1)) {
    const std::span<const float> both = row_of(highest);
    const std::size_t count = both.size() / 2;
    if (const auto token = sampler.draw_from_highest(both.first(count), both.last(count))) {
      return *token;
    }
  }
  return sampler.draw(row_of(logits));
}

}  // namespace shoal::gpt
