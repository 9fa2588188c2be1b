#include "codec/fit/fit.h"

#include "codec/fit/fitting.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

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

class Fitter {
 public:
  Fitter(const FitOptions& options, double share)
      : options_(options), share_(share), thorough_(options.effort == Effort::max) {}

  [[nodiscard]] Recipe flat(Role role, const Bricklist& bricks) const {
    Fitting fitting = begin_flat(role, bricks, share_);
    fitting.refine(bricks, share_);
    return finish(fitting);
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
      const auto measured_ratio = [&](std::int64_t stride) {
        Fitting::measure(std::array{&*wavelet, &*predictive}, stride);
        // Fitted gains do a little more for a wavelet, which has its bands' weights to pay for.
        const double bands = 150.0 * static_cast<double>(wavelet->recipe.bands.size()) / share;
        return (0.98 * wavelet->bits() + bands) / (predictive->bits() + 1);
      };
      // Some of the rows are enough, unless the two are close.
      const bool has_many_rows = !thorough_ && rows_of(probes[0]->extent) >= 512;
      double ratio = measured_ratio(has_many_rows ? 3 : 1);
      if (std::abs(ratio - 1) < 0.03) ratio = measured_ratio(1);
      const double margin = thorough_ && options_.bricks > 1 ? 1.15 : 1;
      if (ratio >= margin) wavelet.reset();
      if (ratio < 1 / margin) predictive.reset();
    }
    if (wavelet) scheme.edge_share = wavelet->edge_share();
    for (const Role role : {wavelet_role, predictive_role}) {
      std::optional<Fitting>& fitting = role == wavelet_role ? wavelet : predictive;
      if (!fitting) continue;
      const auto report = [&](const std::function<void(const Scheme&)>& listener) {
        if (!listener || thorough_) return;
        scheme.model[role] = fitting->recipe;
        listener(scheme);
      };
      report(options_.on_tree);
      fitting->refine(bricks, share_);
      report(options_.on_weights);
      scheme.model[role] = finish(*fitting);
    }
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
    return {std::move(recipe), role, options_.effort, bricks, share};
  }

  [[nodiscard]] std::optional<Fitting> begin_wavelet(const Bricklist& probes, double share) const {
    const double multiple = options_.only_role ? psnr_multiple : usual_multiple;
    Recipe recipe = with_taps(wavelet_taps, thorough_ ? 10 : 5, options_.brick);
    std::vector<Layer> layers = fit_tree(recipe, probes, share, multiple);
    if (!recipe.is_wavelet()) return {};
    Fitting best(recipe, wavelet_role, options_.effort, probes, share, std::move(layers));
    for (const double other : other_multiples) {
      if (!thorough_ || options_.only_role) break;
      Recipe changed = recipe;
      for (Band& band : changed.bands) {
        band.step = static_cast<std::int32_t>(band.step * other / multiple);
      }
      Fitting trial(std::move(changed), wavelet_role, options_.effort, probes, share);
      Fitting::measure(std::array{&best, &trial});
      if (trial.bits() < best.bits()) best = std::move(trial);
    }
    return best;
  }

  [[nodiscard]] Recipe finish(Fitting& fitting) const {
    Fitting::measure(std::array{&fitting});
    if (thorough_) fitting.try_network();
    return fitting.finish();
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
