#include "ops/vision/suppression.h"

#include <shoal/transforms.h>

#include <algorithm>
#include <cmath>
#include <queue>

#include "ops/common.h"

namespace shoal::vision {
namespace {

double intersection_over_union(const double* a, const double* b) {
  double area_a = 1;
  double area_b = 1;
  double shared = 1;
  for (const int axis : {0, 1}) {
    const auto [low_a, high_a] = std::minmax(a[axis], a[axis + 2]);
    const auto [low_b, high_b] = std::minmax(b[axis], b[axis + 2]);
    area_a *= high_a - low_a;
    area_b *= high_b - low_b;
    shared *= std::max(std::min(high_a, high_b) - std::max(low_a, low_b), 0.0);
  }
  return shared > 0 ? shared / (area_a + area_b - shared) : 0;
}

struct Candidate {
  double score;
  std::int64_t position;
  double decay = 1;
  /// How many of the chosen boxes it has been compared with.
  std::size_t met = 0;

  bool operator<(const Candidate& other) const {
    return score != other.score ? score < other.score : position > other.position;
  }
};

}  // namespace

/// A candidate meets the chosen boxes only when it comes first. If that lowers its score, it queues
/// again.
Chosen choose_boxes(std::span<const double> corners, std::span<const double> scores,
                    const SuppressionOptions& options) {
  // Thresholds are compared as f32, in which a model or a caller's scores usually hold them.
  const auto exceeds = [](double value, double limit) {
    return static_cast<float>(value) > static_cast<float>(limit);
  };
  std::priority_queue<Candidate> queue;
  const auto offer = [&](const Candidate& candidate) {
    if (options.least_score ? exceeds(candidate.score, *options.least_score)
                            : !std::isnan(candidate.score)) {
      queue.push(candidate);
    }
  };
  for (std::int64_t at = 0; at < std::ssize(scores); ++at) offer({scores[at], at});

  Chosen chosen;
  while (!queue.empty() && std::ssize(chosen.positions) < options.most.value_or(max_elements)) {
    Candidate best = queue.top();
    queue.pop();
    const double decay_before = best.decay;
    bool dropped = false;
    for (; best.met < chosen.positions.size() && !dropped; ++best.met) {
      const double overlap = intersection_over_union(&corners[4 * best.position],
                                                     &corners[4 * chosen.positions[best.met]]);
      dropped = exceeds(overlap, options.overlap);
      if (options.sigma > 0) best.decay *= std::exp(-overlap * overlap / (2 * options.sigma));
    }
    if (dropped) continue;
    if (best.decay == decay_before) {
      chosen.positions.push_back(best.position);
      chosen.decays.push_back(best.decay);
    } else {
      best.score = scores[best.position] * best.decay;
      offer(best);
    }
  }
  return chosen;
}

std::pair<Array, Array> non_max_suppression(const Array& boxes, const Array& scores,
                                            const SuppressionOptions& options) {
  if (scores.ndim() != 1 || boxes.shape() != Shape{scores.size(), 4}) {
    fail("non_max_suppression: needs boxes [count, 4] and scores [count], not {} and {}",
         to_string(boxes.shape()), to_string(scores.shape()));
  }
  if (!(options.overlap >= 0 && options.overlap <= 1 && options.sigma >= 0)) {
    fail("non_max_suppression: the overlap must be from 0 to 1, and sigma 0 or more");
  }
  const auto values = [](const Array& x) { return constant(x).to_vector<double>(); };
  const Chosen chosen = choose_boxes(values(boxes), values(scores), options);
  const Shape shape{std::ssize(chosen.positions)};
  const Array kept(chosen.positions, shape);
  const Array decays = astype(constant(Array(chosen.decays, shape)), float_type(scores.dtype()));
  return {kept, take(scores, kept, 0) * decays};
}

}  // namespace shoal::vision
