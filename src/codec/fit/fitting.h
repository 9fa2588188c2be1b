#pragma once

#include "codec/fit/fit.h"

namespace shoal::codec {

using Bricklist = std::vector<const Integers*>;

/// A recipe, and the bricks that it is being fitted to. Each of them stands for `share` of the
/// array's.
class Fitting {
 public:
  /// Fits the weights, which is enough to compare two recipes. `layers` are those of the bricks,
  /// if the caller has them.
  Fitting(Recipe start, Role role, Effort effort, const Bricklist& bricks, double share,
          std::vector<Layer> layers = {});

  /// Counts the tokens of several at once, which keeps more threads busy. It takes one row in
  /// `stride`.
  static void measure(std::span<Fitting* const> fittings, std::int64_t stride = 1);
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
  static void find_residuals(std::span<Fitting* const> fittings, bool with_corrections);
  void count(std::int64_t stride);

  Role role_;
  Effort effort_;
  double share_ = 1;
  Bricklist bricks_;
  std::vector<Layer> layers_;
  /// For the first layers.
  std::vector<std::vector<std::vector<Symbol>>> corrections_;
  /// False, and 0, once the recipe has changed.
  bool has_residuals_ = false;
  std::int64_t counted_stride_ = 0;
  Histogram histogram_;
};

}  // namespace shoal::codec
