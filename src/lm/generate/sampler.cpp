#include "lm/generate/sampler.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace shoal::gpt {

Sampler::Sampler(const GenerateOptions& options) : options_(options), random_(options.seed) {
  if (!(options.temperature >= 0)) fail("the temperature must be 0 or more");
  if (options.top_k < 0) fail("top-k must be 0 or more");
  if (!(options.top_p >= 0 && options.top_p <= 1)) fail("top-p must be from 0 to 1");
}

Token Sampler::draw(std::span<const float> logits) {
  const bool greedy = options_.temperature == 0;
  const std::size_t wanted = options_.top_k == 0 ? logits.size() : options_.top_k;
  keep_likeliest(logits, greedy ? 1 : std::min(wanted, logits.size()));
  if (greedy) return candidates_.front().token;

  double total = weigh();
  if (options_.top_p < 1) total = keep_nucleus(total);
  double left = total * std::ldexp(static_cast<double>(random_() >> 11U), -53);
  for (const Candidate& candidate : candidates_) {
    left -= candidate.score;
    if (left < 0) return candidate.token;
  }
  return std::min_element(candidates_.begin(), candidates_.end())->token;
}

/// One pass, in which most logits fall short of a bar that rises whenever the list is cut back.
void Sampler::keep_likeliest(std::span<const float> logits, std::size_t count) {
  const auto cut_back = [&] {
    std::nth_element(candidates_.begin(), candidates_.begin() + count - 1, candidates_.end());
    candidates_.resize(count);
  };
  candidates_.clear();
  float bar = -INFINITY;
  const auto passes = [&bar](float logit) { return !(logit <= bar); };
  for (auto next = logits.begin();
       (next = std::find_if(next, logits.end(), passes)) != logits.end(); ++next) {
    if (!std::isfinite(*next)) fail("the model's output is not finite; its weights may be damaged");
    candidates_.push_back({*next, static_cast<Token>(next - logits.begin())});
    if (candidates_.size() < 2 * count) continue;
    cut_back();
    bar = candidates_.back().score;
  }
  if (candidates_.empty()) fail("the model gives every token a probability of 0");
  if (candidates_.size() > count) cut_back();
  // In a fixed order, a seed draws the same token however the logits were rounded.
  if (count < logits.size()) std::ranges::sort(candidates_, {}, &Candidate::token);
}

double Sampler::weigh() {
  const float highest = std::min_element(candidates_.begin(), candidates_.end())->score;
  double total = 0;
  for (Candidate& candidate : candidates_) {
    candidate.score =
        std::exp(static_cast<float>((candidate.score - highest) / options_.temperature));
    total += candidate.score;
  }
  return total;
}

double Sampler::keep_nucleus(double total) {
  // Together, those below this weigh less than what top-p leaves out. The likeliest weighs 1.
  const double negligible = std::min(1.0, total * (1 - options_.top_p) / candidates_.size());
  std::erase_if(candidates_, [&](const Candidate& each) { return each.score < negligible; });
  std::sort(candidates_.begin(), candidates_.end());
  double kept = 0;
  std::size_t count = 0;
  do {
    kept += candidates_[count++].score;
  } while (count < candidates_.size() && kept < total * options_.top_p);
  candidates_.resize(count);
  return kept;
}

}  // namespace shoal::gpt
