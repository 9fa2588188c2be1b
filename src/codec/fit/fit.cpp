#include "codec/fit/fit.h"

#include <cmath>
#include <numeric>

#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

using Bricklist = std::vector<const Integers*>;

/// Most useful first. Those of a wavelet never look ahead in a row, which halves a GPU's steps.
constexpr auto predictive_taps = std::to_array<Extent>(
    {{0, 0, -1, 0},  {0, -1, 0, 0},  {-1, 0, 0, 0},  {0, 0, -1, -1},  {0, 0, -1, 1},
     {0, -1, 0, -1}, {0, -1, -1, 0}, {-1, 0, 0, -1}, {-1, 0, -1, 0},  {-1, -1, 0, 0},
     {0, -1, 0, 1},  {0, -1, 1, 0},  {0, 0, -2, 0},  {0, -1, -1, -1}, {0, -2, 0, 0},
     {0, -1, -1, 1}, {0, 0, -1, -2}, {0, 0, -2, -1}, {0, 0, -2, 1},   {0, -1, 0, -2},
     {0, -1, -2, 0}, {0, -1, 1, 1},  {0, -1, 1, -1}, {0, 0, -2, -2},  {0, -2, 0, -1},
     {0, 0, -3, 0},  {0, 0, -1, -3}, {0, 0, -3, -1}});
constexpr auto wavelet_taps = std::to_array<Extent>({{0, 0, -1, 0},
                                                     {0, -1, 0, 0},
                                                     {-1, 0, 0, 0},
                                                     {0, 0, -1, -1},
                                                     {0, -1, 0, -1},
                                                     {0, -1, -1, 0},
                                                     {0, 0, -2, 0},
                                                     {0, -2, 0, 0},
                                                     {0, -1, 1, 0},
                                                     {0, -1, -1, -1},
                                                     {0, -3, 0, 0}});

/// The wavelet's step over the brick's. Coarser steps trade coefficients for corrections.
constexpr double usual_multiple = 1.1;
constexpr std::array other_multiples{0.9, 1.35};
/// With no corrections to speak of, which is best for the mean square error.
constexpr double psnr_multiple = 0.5;

Recipe with_taps(std::span<const Extent> candidates, std::size_t most, const Extent& brick) {
  std::vector<Extent> far;
  for (const Extent& tap : candidates) {
    const bool fits = std::ranges::equal(
        tap, brick, [](auto offset, auto length) { return std::abs(offset) < length; });
    if (fits && far.size() < most) far.push_back(tap);
  }
  Recipe recipe;
  recipe.set_far_taps(far);
  return recipe;
}

/// Until they are fitted: the nearest taps count double.
void set_even_gains(Recipe& recipe) {
  for (Band& band : recipe.bands) {
    for (int term = 0; term < recipe.term_count(); ++term) {
      band.gains[term] = (term < 3 ? 128 : 64) / (recipe.term_count() + 3);
    }
  }
}

/// A guess at a context's counts, for bricks unlike any in the sample.
void add_prior(Counts& counts, int context) {
  constexpr double weight = 400;
  const int coarse = context < 39 ? context / 3 : context - 26;
  const double mean = context < band_contexts        ? std::exp2(coarse / 2.0) / 32
                      : context < correction_context ? std::exp2(context - band_contexts + 3)
                                                     : 1;
  const double decay = std::log1p(1 / mean);
  double first = 0;
  for (std::uint32_t token = 0; token < token_count; ++token) {
    const double next = first + std::exp2(raw_bits_of(token));
    counts[token] += weight * (std::exp(-decay * first) - std::exp(-decay * next));
    first = next;
  }
}

/// A recipe, and the bricks that it is being fitted to.
class Fitting {
 public:
  Fitting(Recipe start, Role role, Effort effort)
      : recipe(std::move(start)), role_(role), effort_(effort) {
    set_even_gains(recipe);
  }

  /// Fits the weights to the first bricks, which is enough to compare two recipes.
  void begin(const Bricklist& bricks, double share) {
    add(bricks);
    fit_weights(recipe, layers_, share, effort_);
    measure();
  }

  /// Fits the rest of the linear model, with any further bricks.
  void refine(const Bricklist& bricks, double share) {
    fit_gains(recipe, layers_, effort_);
    if (bricks.size() > layers_.size()) {
      add(bricks);
      fit_weights(recipe, layers_, share, effort_);
    }
    measure();
  }

  /// Keeps a network if it gains more than its size.
  void try_network(double share) {
    const double before = bits();
    recipe.network = fit_network(recipe, layers_);
    BitWriter weights;
    write_network(weights, *recipe.network);
    const Histogram linear = histogram_;
    measure();
    if ((before - bits()) * share > 8.0 * static_cast<double>(weights.take().size())) return;
    recipe.network.reset();
    histogram_ = linear;
  }

  [[nodiscard]] double bits() const {
    double total = 0;
    for (const Counts& counts : histogram_) total += cost_of(counts);
    return total;
  }

  [[nodiscard]] double edge_share() const {
    std::vector<std::pair<double, double>> costs(layers_.size());
    parallel_for(std::ssize(costs), [&](std::int64_t at) { costs[at] = layers_[at].edge_cost(); });
    double all = 1;
    double edges = 0;
    for (const auto& [bits, added] : costs) {
      all += bits;
      edges += added;
    }
    return edges / all;
  }

  Recipe finish(double share) {
    std::vector<Roots> roots;
    const int used = recipe.is_wavelet() ? context_count : role_ == mask_role ? 48 : band_contexts;
    for (int context = 0; context < context_count; ++context) {
      if (share > 1 && context < used) add_prior(histogram_[context], context);
      roots.push_back(roots_of(histogram_[context]));
    }
    recipe.set_roots(std::move(roots));
    return std::move(recipe);
  }

  Recipe recipe;

 private:
  void add(const Bricklist& bricks) {
    const std::int64_t known = std::ssize(layers_);
    layers_.resize(bricks.size());
    parallel_for(std::ssize(bricks) - known, [&](std::int64_t index) {
      const Integers& brick = *bricks[known + index];
      layers_[known + index] =
          role_ == mask_role ? Layer::of_mask(brick) : Layer::of_values(brick, recipe);
    });
  }

  void measure() {
    std::vector<Histogram> parts(layers_.size(), Histogram(context_count));
    parallel_for(std::ssize(layers_), [&](std::int64_t index) {
      layers_[index].model(recipe);
      layers_[index].count(parts[index]);
    });
    histogram_ = Histogram(context_count);
    for (const Histogram& part : parts) add_counts(histogram_, part);
  }

  Role role_;
  Effort effort_;
  std::vector<Layer> layers_;
  Histogram histogram_;
};

class Fitter {
 public:
  Fitter(const FitOptions& options, double share)
      : options_(options), share_(share), thorough_(options.effort == Effort::max) {}

  [[nodiscard]] Recipe flat(Role role, const Bricklist& bricks) const {
    return finish(begin_flat(role, bricks, share_), bricks);
  }

  /// Sets the predictive recipe, the wavelet's or, at the highest effort, both if they are close.
  void lossy(const Bricklist& bricks, Scheme& scheme) const {
    const std::size_t few =
        std::max<std::size_t>((bricks.size() + 3) / 4, bricks.size() > 2 ? 2 : 1);
    const std::size_t count = thorough_ ? bricks.size() : few;
    const Bricklist probes(bricks.begin(), bricks.begin() + static_cast<std::int64_t>(count));
    const double share = share_ * static_cast<double>(bricks.size()) / static_cast<double>(count);

    std::optional<Fitting> wavelet;
    if (options_.only_role != predictive_role) wavelet = begin_wavelet(probes, share);
    std::optional<Fitting> predictive;
    if (options_.only_role != wavelet_role || !wavelet) {
      predictive = begin_flat(predictive_role, probes, share);
    }
    if (wavelet && predictive) {
      // Fitted gains do a little more for a wavelet, which has its bands' weights to pay for.
      const double bands = 150.0 * static_cast<double>(wavelet->recipe.bands.size()) / share;
      const double ratio = (0.98 * wavelet->bits() + bands) / (predictive->bits() + 1);
      const double margin = thorough_ && options_.bricks > 1 ? 1.15 : 1;
      if (ratio >= margin) wavelet.reset();
      if (ratio < 1 / margin) predictive.reset();
    }
    if (wavelet) scheme.edge_share = wavelet->edge_share();
    if (wavelet) scheme.model[wavelet_role] = finish(std::move(*wavelet), bricks);
    if (predictive) scheme.model[predictive_role] = finish(std::move(*predictive), bricks);
  }

 private:
  [[nodiscard]] Fitting begin_flat(Role role, const Bricklist& bricks, double share) const {
    const std::size_t usual = options_.brick[0] > 1 ? 18 : 14;
    Recipe recipe = with_taps(predictive_taps,
                              role == mask_role ? 8
                              : thorough_       ? most_taps - near_taps
                                                : usual,
                              options_.brick);
    recipe.set_tree({-1});
    Fitting fitting(std::move(recipe), role, options_.effort);
    fitting.begin(bricks, share);
    return fitting;
  }

  [[nodiscard]] std::optional<Fitting> begin_wavelet(const Bricklist& probes, double share) const {
    const double multiple = options_.only_role ? psnr_multiple : usual_multiple;
    Recipe recipe = with_taps(wavelet_taps, thorough_ ? 10 : 5, options_.brick);
    fit_tree(recipe, probes, share, multiple);
    if (!recipe.is_wavelet()) return {};
    Fitting best(recipe, wavelet_role, options_.effort);
    best.begin(probes, share);
    for (const double other : other_multiples) {
      if (!thorough_ || options_.only_role) break;
      Fitting trial(recipe, wavelet_role, options_.effort);
      for (Band& band : trial.recipe.bands) {
        band.step = static_cast<std::int32_t>(band.step * other / multiple);
      }
      trial.begin(probes, share);
      if (trial.bits() < best.bits()) best = std::move(trial);
    }
    return best;
  }

  [[nodiscard]] Recipe finish(Fitting fitting, const Bricklist& bricks) const {
    fitting.refine(bricks, share_);
    if (thorough_) fitting.try_network(share_);
    return fitting.finish(share_);
  }

  FitOptions options_;
  double share_;
  bool thorough_;
};

}  // namespace

Scheme fit_scheme(const Sample& sample, const Tolerance& tolerance, const FitOptions& options) {
  std::vector<std::optional<Integers>> integers(sample.bricks.size());
  parallel_for(std::ssize(integers), [&](std::int64_t index) {
    integers[index] = to_integers(sample.bricks[index], tolerance);
  });
  Bricklist masked;
  Bricklist exact;
  Bricklist lossy;
  for (const std::optional<Integers>& brick : integers) {
    if (!brick) continue;
    if (brick->mask) masked.push_back(&*brick);
    (brick->exact ? exact : lossy).push_back(&*brick);
  }

  Scheme scheme{tolerance, {}, 0, options.bricks, options.effort};
  const Fitter fitter(options, sample.share);
  // Bricks outside the sample may need a recipe that none in it does.
  const bool partial = sample.share > 1;
  if (!masked.empty() || partial) scheme.model[mask_role] = fitter.flat(mask_role, masked);
  if (!exact.empty() || partial) scheme.model[exact_role] = fitter.flat(exact_role, exact);
  if (!lossy.empty()) {
    fitter.lossy(lossy, scheme);
  } else if (partial && tolerance.bound > 0) {
    scheme.model[predictive_role] = fitter.flat(predictive_role, lossy);
  }

  BitWriter out;
  for (const auto& recipe : scheme.model) {
    if (recipe) write_recipe(out, *recipe);
  }
  scheme.model_bytes = std::ssize(out.take());
  return scheme;
}

}  // namespace shoal::codec
