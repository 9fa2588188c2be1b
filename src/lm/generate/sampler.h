#pragma once

#include <shoal/gpt.h>

#include <map>
#include <random>

namespace shoal::gpt {

/// Draws one sequence's tokens. It sorts only the few that can matter.
class Sampler {
 public:
  /// Throws for options out of range.
  Sampler(const GenerateOptions& options, std::span<const Token> prompt);

  Token draw(std::span<const float> logits);

  /// How many of the highest logits `draw_from_highest` is likely to need; nothing if it needs all.
  [[nodiscard]] std::optional<std::int64_t> highest_needed() const;
  /// What `draw` would give, from the highest logits in order. Nothing if those are too few to
  /// tell.
  std::optional<Token> draw_from_highest(std::span<const float> logits,
                                         std::span<const float> tokens);

 private:
  struct Candidate {
    float score;  ///< the logit, and later the weight
    Token token;

    /// The likelier first, then the lower id.
    bool operator<(const Candidate& other) const {
      return score > other.score || (score == other.score && token < other.token);
    }
  };

  [[nodiscard]] bool has_penalties() const;
  [[nodiscard]] std::size_t wanted() const;
  [[nodiscard]] float penalized(float logit, int times_drawn) const;
  void keep_likeliest(std::span<const float> logits, std::size_t count);
  Token draw_candidate();
  /// These return the total weight of the candidates that they leave.
  double weigh();
  double keep_nucleus(double total);
  double keep_near_peak();

  GenerateOptions options_;
  std::mt19937_64 random_;
  std::vector<Candidate> candidates_;
  /// With penalties: the prompt's tokens and those drawn, and how often each was drawn.
  std::map<Token, int> seen_;
};

}  // namespace shoal::gpt
