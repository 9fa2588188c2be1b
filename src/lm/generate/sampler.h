#pragma once

#include <shoal/gpt.h>

#include <random>

namespace shoal::gpt {

/// Draws tokens on the host. It sorts only the few that can matter.
class Sampler {
 public:
  /// Throws for options out of range.
  explicit Sampler(const GenerateOptions& options);

  Token draw(std::span<const float> logits);

 private:
  struct Candidate {
    float score;  ///< the logit, and later the weight
    Token token;

    /// The likelier first, then the lower id.
    bool operator<(const Candidate& other) const {
      return score > other.score || (score == other.score && token < other.token);
    }
  };

  void keep_likeliest(std::span<const float> logits, std::size_t count);
  /// Both return the total weight of the candidates that they leave.
  double weigh();
  double keep_nucleus(double total);

  GenerateOptions options_;
  std::mt19937_64 random_;
  std::vector<Candidate> candidates_;
};

}  // namespace shoal::gpt
