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
/// A wavelet usually wins if its rough bits are less than this share of prediction's. A wrong guess
/// costs only some of a GPU's time.
constexpr double likely_share = 0.5;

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

/// The sample's bricks, by the recipes that they need.
struct Bricklists {
  Bricklist masked;
  Bricklist exact;
  Bricklist lossy;
};

class Fitter {
 public:
  Fitter(const FitOptions& options, Bricklists bricks, double share)
      : options_(options),
        bricks_(std::move(bricks)),
        share_(share),
        thorough_(options.effort == Effort::max),
        probes_(bricks_.lossy) {
    const std::size_t count = probes_.size();
    if (!thorough_) probes_.resize(std::max<std::size_t>((count + 3) / 4, count > 2 ? 2 : 0));
  }

  void fit(Scheme& scheme) {
    if (bricks_.lossy.empty()) {
      begin_others();
      if (is_partial() && scheme.tolerance.bound > 0) fit_flat(predictive_role, {});
    } else {
      fit_lossy(scheme);
    }
    report_during(options_.on_weights, scheme,
                  [&] { finish({wavelet_role, predictive_role, mask_role, exact_role}); });
    scheme.model = std::move(finished_);
  }

 private:
  /// Bricks outside the sample may need a recipe that none in it does.
  [[nodiscard]] bool is_partial() const { return share_ > 1; }

  [[nodiscard]] double probe_share() const {
    return share_ * static_cast<double>(bricks_.lossy.size()) / static_cast<double>(probes_.size());
  }

  /// Some of the rows are enough to compare two recipes, unless they are close.
  [[nodiscard]] std::int64_t usual_stride() const {
    return !thorough_ && rows_of(probes_[0]->extent) >= 512 ? 3 : 1;
  }

  /// All but the tables.
  void fit_lossy(Scheme& scheme) {
    const std::optional<Fitting>& wavelet = fittings_[wavelet_role];
    begin_lossy();
    if (expects_wavelet_) scheme.edge_share = wavelet->edge_share();
    report_during(options_.on_mask, scheme, [&] { choose_lossy(); });
    if (wavelet.has_value() != expects_wavelet_) {
      scheme.edge_share = wavelet ? wavelet->edge_share() : 0;
    }
    report_during(options_.on_tree, scheme, [&] {
      for (const Role role : {wavelet_role, predictive_role}) {
        if (fittings_[role]) fittings_[role]->refine(bricks_.lossy, share_);
      }
    });
  }

  void report_during(const FitOptions::Listener& listener, Scheme& scheme,
                     const std::function<void()>& stage) const {
    if (!listener || thorough_ || bricks_.lossy.empty()) return stage();
    for (int role = 0; role < role_count; ++role) {
      scheme.model[role].reset();
      if (fittings_[role]) scheme.model[role] = fittings_[role]->recipe;
    }
    if (fittings_[predictive_role] && !expects_wavelet_) scheme.model[wavelet_role].reset();
    side_by_side([&] { listener(scheme); }, stage);
  }

  /// All but the tables.
  void fit_flat(Role role, const Bricklist& bricks) {
    fittings_[role] = begin_flat(role, bricks, share_);
    fittings_[role]->refine(bricks, share_);
  }

  void begin_others() {
    if (!bricks_.masked.empty() || is_partial()) fit_flat(mask_role, bricks_.masked);
    if (!bricks_.exact.empty() || is_partial()) fit_flat(exact_role, bricks_.exact);
  }

  /// Begins the predictive recipe and the wavelet's, where each may serve.
  void begin_lossy() {
    std::optional<Fitting>& predictive = fittings_[predictive_role];
    Recipe tree = with_taps(wavelet_taps, thorough_ ? 10 : 5, options_.brick);
    GrownTree grown;
    // The search for a tree leaves many threads idle.
    side_by_side(
        [&] {
          if (options_.only_role == predictive_role) return;
          grown = fit_tree(tree, probes_, probe_share(), multiple());
        },
        [&] {
          begin_others();
          if (options_.only_role) return;
          predictive = begin_flat(predictive_role, probes_, probe_share());
          predictive->measure(usual_stride());
        });
    if (tree.is_wavelet()) {
      fittings_[wavelet_role] = begin_wavelet(tree, std::move(grown.layers));
      expects_wavelet_ = predictive && grown.rough_bits < likely_share * predictive->bits();
    } else if (!predictive) {
      predictive = begin_flat(predictive_role, probes_, probe_share());
    }
  }

  /// Keeps the better of the two or, at the highest effort, both if they are close.
  void choose_lossy() {
    std::optional<Fitting>& wavelet = fittings_[wavelet_role];
    std::optional<Fitting>& predictive = fittings_[predictive_role];
    if (!wavelet || !predictive) return;
    const auto measured_ratio = [&](std::int64_t stride) {
      wavelet->measure(stride);
      predictive->measure(stride);
      // Fitted gains do a little more for a wavelet, which has its bands' weights to pay for.
      const double bands =
          150.0 * static_cast<double>(wavelet->recipe.bands.size()) / probe_share();
      return (0.98 * wavelet->bits() + bands) / (predictive->bits() + 1);
    };
    double ratio = measured_ratio(usual_stride());
    if (std::abs(ratio - 1) < 0.03) ratio = measured_ratio(1);
    const double margin = thorough_ && options_.bricks > 1 ? 1.15 : 1;
    if (ratio >= margin) wavelet.reset();
    if (ratio < 1 / margin) predictive.reset();
  }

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

  [[nodiscard]] double multiple() const {
    return options_.only_role ? psnr_multiple : usual_multiple;
  }

  [[nodiscard]] Fitting begin_wavelet(const Recipe& tree, std::vector<Layer> layers) const {
    Fitting best(tree, wavelet_role, options_.effort, probes_, probe_share(), std::move(layers));
    for (const double other : other_multiples) {
      if (!thorough_ || options_.only_role) break;
      Recipe changed = tree;
      for (Band& band : changed.bands) {
        band.step = static_cast<std::int32_t>(band.step * other / multiple());
      }
      Fitting trial(std::move(changed), wavelet_role, options_.effort, probes_, probe_share());
      best.measure();
      trial.measure();
      if (trial.bits() < best.bits()) best = std::move(trial);
    }
    return best;
  }

  /// Those of `roles` that were begun, all at once.
  void finish(std::vector<Role> roles) {
    std::erase_if(roles, [&](Role role) { return !fittings_[role]; });
    if (roles.empty()) return;
    if (roles.size() > 1) {
      return side_by_side([&] { finish({roles[0]}); },
                          [&] { finish({roles.begin() + 1, roles.end()}); });
    }
    std::optional<Fitting>& fitting = fittings_[roles[0]];
    fitting->measure();
    if (thorough_) fitting->try_network();
    finished_[roles[0]] = fitting->finish();
    fitting.reset();
  }

  FitOptions options_;
  Bricklists bricks_;
  double share_;
  bool thorough_;
  /// The lossy bricks that choose the recipe.
  Bricklist probes_;
  std::array<std::optional<Fitting>, role_count> fittings_;
  bool expects_wavelet_ = false;
  Model finished_;
};

}  // namespace

Scheme fit_scheme(const Sample& sample, const Tolerance& tolerance, const FitOptions& options) {
  std::vector<std::optional<Integers>> integers(sample.bricks.size());
  parallel_for(std::ssize(integers), [&](std::int64_t index) {
    integers[index] = to_integers(sample.bricks[index], tolerance);
  });
  Bricklists bricks;
  for (const std::optional<Integers>& brick : integers) {
    if (!brick) continue;
    if (brick->mask) bricks.masked.push_back(&*brick);
    (brick->exact ? bricks.exact : bricks.lossy).push_back(&*brick);
  }

  Scheme scheme{tolerance, {}, 0, options.bricks, options.effort};
  Fitter(options, std::move(bricks), sample.share).fit(scheme);
  BitWriter out;
  for (const auto& recipe : scheme.model) {
    if (recipe) write_recipe(out, *recipe);
  }
  scheme.model_bytes = std::ssize(out.take());
  return scheme;
}

}  // namespace shoal::codec
