#include "lm/generate/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace shoal::gpt {
namespace {

void require_finite(float logit) {
  if (!std::isfinite(logit)) fail("the model's output is not finite; its weights may be damaged");
}

}  // namespace

Sampler::Sampler(const GenerateOptions& options, std::span<const Token> prompt)
    : options_(options), random_(options.seed) {
  if (!(options.temperature >= 0)) fail("the temperature must be 0 or more");
  if (options.top_k < 0) fail("top-k must be 0 or more");
  if (!(options.top_p >= 0 && options.top_p <= 1)) fail("top-p must be from 0 to 1");
  if (!(options.min_p >= 0 && options.min_p <= 1)) fail("min-p must be from 0 to 1");
  if (!(options.repetition_penalty >= 0.01 && options.repetition_penalty <= 100)) {
    fail("the repetition penalty must be from 0.01 to 100");
  }
  if (!(std::abs(options.presence_penalty) <= 100 && std::abs(options.frequency_penalty) <= 100)) {
    fail("the presence and frequency penalties must be from -100 to 100");
  }
  if (options.repetition_penalty == 1) return;
  for (const Token token : prompt) seen_[token] = 0;
}

bool Sampler::has_penalties() const {
  return options_.repetition_penalty != 1 || options_.presence_penalty != 0 ||
         options_.frequency_penalty != 0;
}

/// 0 is all.
std::size_t Sampler::wanted() const { return options_.temperature == 0 ? 1 : options_.top_k; }

float Sampler::penalized(float logit, int times_drawn) const {
  const double repeated =
      logit > 0 ? logit / options_.repetition_penalty : logit * options_.repetition_penalty;
  return static_cast<float>(repeated - (times_drawn > 0 ? options_.presence_penalty : 0) -
                            times_drawn * options_.frequency_penalty);
}

Token Sampler::draw(std::span<const float> logits) {
  std::vector<float> lowered;
  if (!seen_.empty()) {
    lowered.assign(logits.begin(), logits.end());
    for (const auto& [token, times] : seen_) lowered[token] = penalized(logits[token], times);
    logits = lowered;
  }
  keep_likeliest(logits, wanted() == 0 ? logits.size() : std::min(wanted(), logits.size()));
  return draw_candidate();
}

std::optional<std::int64_t> Sampler::highest_needed() const {
  constexpr std::size_t most = 1024;
  const bool may_raise = options_.repetition_penalty < 1 || options_.presence_penalty < 0 ||
                         options_.frequency_penalty < 0;
  if (wanted() == 0 || wanted() > most || may_raise) return std::nullopt;
  return std::bit_ceil(has_penalties() ? 2 * wanted() + 64 : wanted());
}

std::optional<Token> Sampler::draw_from_highest(std::span<const float> logits,
                                                std::span<const float> tokens) {
  candidates_.clear();
  for (std::size_t at = 0; at < logits.size() && logits[at] != -INFINITY; ++at) {
    require_finite(logits[at]);
    const auto token = static_cast<Token>(tokens[at]);
    const auto known = seen_.find(token);
    candidates_.push_back(
        {known == seen_.end() ? logits[at] : penalized(logits[at], known->second), token});
  }
  if (candidates_.size() < wanted()) return std::nullopt;
  if (has_penalties()) std::sort(candidates_.begin(), candidates_.end());
  candidates_.resize(wanted());
  if (has_penalties() && candidates_.back().score <= logits.back()) return std::nullopt;
  std::ranges::sort(candidates_, {}, &Candidate::token);
  return draw_candidate();
}

Token Sampler::draw_candidate() {
  Token drawn = std::min_element(candidates_.begin(), candidates_.end())->token;
  if (options_.temperature > 0) {
    double total = weigh();
    if (options_.top_p < 1) total = keep_nucleus(total);
    if (options_.min_p > 0) total = keep_near_peak();
    double left = total * std::ldexp(static_cast<double>(random_() >> 11U), -53);
    for (const Candidate& candidate : candidates_) {
      left -= candidate.score;
      if (left >= 0) continue;
      drawn = candidate.token;
      break;
    }
  }
  if (has_penalties()) ++seen_[drawn];
  return drawn;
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
    require_finite(*next);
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

double Sampler::keep_near_peak() {
  std::erase_if(candidates_, [&](const Candidate& each) { return each.score < options_.min_p; });
  double kept = 0;
  for (const Candidate& candidate : candidates_) kept += candidate.score;
  return kept;
}

}  // namespace shoal::gpt
