#pragma once

#include "codec/fit/fit.h"

namespace shoal::codec {

using Bricklist = std::vector<const Integers*>;

/// A recipe, and the bricks that it is being fitted to. Each of them stands for `share` of the
/// array's.
class Fitting {
 public:
  /// `layers` are those of the bricks, if the caller has them.
  Fitting(Recipe start, Role role, Effort effort, const Bricklist& bricks, double share,
          std::vector<Layer> layers = {});

  /// Fits the weights, which is enough to compare two recipes, and counts the tokens of one row in
  /// `stride`.
  void measure(std::int64_t stride = 1);
  /// Needs `measure` first, as `try_network` and `finish` do.
  [[nodiscard]] double bits() const;

  /// Roughly the share of a wavelet's bits that go to the bricks' edges.
  [[nodiscard]] double edge_share() const;

  /// Fits the rest of the linear model, with any further bricks.
  void refine(const Bricklist& bricks, double share);

  /// Keeps a network if it gains more than its size.
  void try_network();

  Recipe finish();

  Recipe recipe;

 private:
  using Histogram = std::vector<Counts>;

  /// Rows of one band of a layer.
  struct Piece {
    simd::BandTask task;
    Rows rows;
  };

  void add(const Bricklist& bricks, double share);
  [[nodiscard]] std::vector<Piece> pieces(std::int64_t stride) const;
  void find_weights();
  void find_residuals();
  void count(std::int64_t stride);
  void count_corrections();

  Role role_;
  Effort effort_;
  double share_ = 1;
  Bricklist bricks_;
  std::vector<Layer> layers_;
  /// How many of them have their corrections in the histogram.
  std::int64_t corrected_ = 0;
  /// False, and 0, once the recipe or the bricks have changed.
  bool has_weights_ = false;
  bool has_residuals_ = false;
  std::int64_t counted_stride_ = 0;
  Histogram histogram_ = Histogram(context_count);
};

}  // namespace shoal::codec
