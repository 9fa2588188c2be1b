#pragma once

// The encoder's choices, made from a sample of bricks. None of this is part of the format.

#include <shoal/codec.h>

#include "codec/cpu/brick_encoder.h"

namespace shoal::codec {

struct Sample {
  std::vector<Cells> bricks;
  /// How many of the array's bricks each of these stands for.
  double share = 1;
};

struct FitOptions {
  using Listener = std::function<void(const Scheme&)>;

  Effort effort = Effort::normal;
  Extent brick{};
  std::int64_t bricks = 1;
  /// For a PSNR target, which compares the two at equal error rather than at an equal bound.
  std::optional<Role> only_role = {};
  /// So that a GPU can start before the fit is over. They are called in turn if there are lossy
  /// bricks and the effort is normal: when the mask's recipe lacks only its tables, when the lossy
  /// one has been chosen, and when that lacks only its tables. The first sees a wavelet only if it
  /// is likely to be chosen.
  Listener on_mask = {};
  Listener on_tree = {};
  Listener on_weights = {};
};

Scheme fit_scheme(const Sample& sample, const Tolerance& tolerance, const FitOptions& options);

struct GrownTree {
  /// The probes', unless the recipe stays flat.
  std::vector<Layer> layers;
  /// What the search priced them at, which is about half of what they take.
  double rough_bits = 0;
};

/// Grows the recipe's tree by the splits that pay, and sets its bands' links and rounding.
/// `multiple` is the quantiser's step over the brick's.
GrownTree fit_tree(Recipe& recipe, std::span<const Integers* const> probes, double share,
                   double multiple);

/// By least squares. The gains need the residuals of the fitted weights.
void fit_weights(Recipe& recipe, std::span<const Layer> layers, double share, Effort effort);
void fit_gains(Recipe& recipe, std::span<const Layer> layers, Effort effort);

Network fit_network(const Recipe& recipe, std::span<const Layer> layers);

}  // namespace shoal::codec
