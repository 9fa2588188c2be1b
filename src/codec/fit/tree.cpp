// A greedy search for the wavelet packet tree. Fields are seldom alike along all their axes, and
// this makes streams about a tenth smaller than the usual dyadic tree does.

#include <cmath>
#include <numeric>
#include <utility>

#include "codec/cpu/wavelet.h"
#include "codec/fit/fit.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

constexpr std::size_t most_splits = 47;
constexpr std::int64_t shortest_split = 6;
/// Prediction gets much of what a split would, and each band has weights to store.
constexpr double least_gain = 0.06;
constexpr double bits_of_a_band = 200;

/// A node's cells in one probe.
struct Piece {
  Extent extent{};
  Buffer<std::int32_t> cells;
  double cost = 0;
};

struct Candidate {
  std::vector<Piece> pieces;
  /// The step that gives this node's errors the weight that they would have in the brick.
  double scale = 1;
  /// Its share of each axis's spectrum.
  std::array<double, axes> lowest{};
  std::array<double, axes> width{1, 1, 1, 1};

  [[nodiscard]] double cost() const {
    return std::accumulate(pieces.begin(), pieces.end(), 0.0,
                           [](double sum, const Piece& piece) { return sum + piece.cost; });
  }
  [[nodiscard]] double frequency(int axis) const { return lowest[axis] + width[axis] / 2; }

  /// With room for their cells.
  [[nodiscard]] std::array<Candidate, 2> halves(int axis) const {
    const double gain = std::sqrt(2.0) / low_gain;
    std::array<Candidate, 2> both;
    both.fill(*this);
    both[0].scale /= gain;
    both[1].scale *= gain;
    both[0].width[axis] = both[1].width[axis] = width[axis] / 2;
    // Every other part of the spectrum arrives mirrored.
    const bool mirrored = std::lround(lowest[axis] / width[axis]) % 2 == 1;
    both[mirrored ? 0 : 1].lowest[axis] += width[axis] / 2;
    for (const int half : {0, 1}) both[half].shrink(axis, half);
    return both;
  }

  /// Replaces the pieces by room for one of their halves.
  void shrink(int axis, int half) {
    std::vector<std::int64_t> counts;
    for (Piece& piece : pieces) {
      piece.extent[axis] = (piece.extent[axis] + 1 - half) / 2;
      counts.push_back(cells_of(piece.extent));
    }
    const auto buffers = buffers_of<std::int32_t>(counts);
    for (std::size_t at = 0; at < pieces.size(); ++at) pieces[at].cells = buffers[at];
  }
};

struct Choice {
  Candidate node;
  /// Its best split, and the bits that this saves. The gain is 0 once the split is made.
  int axis = -1;
  double gain = 0;
  /// The halves, until they are considered in their turn, and then where they are.
  std::array<Candidate, 2> halves = {};
  std::size_t low_child = 0;
  bool is_split = false;
};

class Search {
 public:
  Search(std::span<const Integers* const> probes, double share) : probes_(probes), share_(share) {
    Candidate root{std::vector<Piece>(probes.size())};
    parallel_for(std::ssize(probes), [&](std::int64_t probe) {
      root.pieces[probe] = {probes[probe]->extent, wavelet_input(*probes[probe])};
      price(root, probe);
    });
    choices_.push_back({std::move(root)});
    consider(choices_);
    grow();
    list(choices_[0]);
  }

  std::vector<int> split_axes;
  std::vector<Candidate> bands;

 private:
  void price(Candidate& node, std::int64_t probe) const {
    Piece& piece = node.pieces[probe];
    piece.cost = simd::rough_cost(piece.cells.data(), cells_of(piece.extent),
                                  node.scale * probes_[probe]->grid.step);
  }

  void split(const Piece& piece, int axis, std::int64_t probe,
             std::array<Candidate, 2>& halves) const {
    simd::split(piece.cells.data(), piece.extent, axis, halves[0].pieces[probe].cells.data(),
                halves[1].pieces[probe].cells.data());
    for (Candidate& half : halves) price(half, probe);
  }

  /// Finds the split of each node that pays best.
  void consider(std::span<Choice> fresh) const {
    struct Trial {
      Choice* choice;
      int axis;
      std::array<Candidate, 2> halves;
    };
    std::vector<Trial> trials;
    for (Choice& choice : fresh) {
      for (int axis = 0; axis < axes; ++axis) {
        if (choice.node.pieces[0].extent[axis] < shortest_split) continue;
        if (choice.node.width[axis] <= 1.0 / (1 << most_splits_of_an_axis)) continue;
        trials.push_back({&choice, axis, choice.node.halves(axis)});
      }
    }
    std::ranges::stable_sort(trials, std::greater{}, [](const Trial& trial) {
      return cells_of(trial.choice->node.pieces[0].extent);
    });
    const std::int64_t probes = std::ssize(probes_);
    parallel_for(std::ssize(trials) * probes, [&](std::int64_t task) {
      auto& [choice, axis, halves] = trials[task / probes];
      split(choice->node.pieces[task % probes], axis, task % probes, halves);
    });
    for (auto& [choice, axis, halves] : trials) {
      const double to_beat = choice->node.cost() * (1 - least_gain) - bits_of_a_band / share_;
      const double gain = to_beat - halves[0].cost() - halves[1].cost();
      if (gain <= choice->gain) continue;
      choice->gain = gain;
      choice->axis = axis;
      choice->halves = std::move(halves);
    }
  }

  /// Considers the halves of the most promising nodes all at once, so that the threads have work.
  void look_ahead(std::size_t most) {
    std::vector<std::size_t> waiting;
    for (std::size_t at = 0; at < choices_.size(); ++at) {
      if (choices_[at].gain > 0 && choices_[at].low_child == 0) waiting.push_back(at);
    }
    std::ranges::stable_sort(waiting, std::greater{}, [&](auto at) { return choices_[at].gain; });
    waiting.resize(std::min(waiting.size(), most));
    const std::size_t known = choices_.size();
    for (const std::size_t at : waiting) {
      choices_[at].low_child = choices_.size();
      for (Candidate& half : std::exchange(choices_[at].halves, {})) {
        choices_.push_back({std::move(half)});
      }
    }
    consider(std::span(choices_).subspan(known));
  }

  /// Best first, since a very smooth field would gain from more bands than are allowed.
  void grow() {
    std::vector<std::size_t> leaves{0};
    for (std::size_t splits = 0; splits < most_splits; ++splits) {
      const std::size_t best =
          *std::ranges::max_element(leaves, {}, [&](auto at) { return choices_[at].gain; });
      if (choices_[best].gain == 0) return;
      if (choices_[best].low_child == 0) look_ahead(most_splits - splits);
      Choice& choice = choices_[best];
      choice.gain = 0;
      choice.is_split = true;
      choice.node.pieces.clear();
      leaves.insert(leaves.end(), {choice.low_child, choice.low_child + 1});
    }
  }

  void list(const Choice& choice) {
    split_axes.push_back(choice.is_split ? choice.axis : -1);
    if (!choice.is_split) {
      bands.push_back(choice.node);
      return;
    }
    list(choices_[choice.low_child]);
    list(choices_[choice.low_child + 1]);
  }

  std::span<const Integers* const> probes_;
  double share_;
  std::vector<Choice> choices_;
};

/// The band before `band`, other than `taken`, whose frequencies are nearest to `ratio` times its.
int nearest_band(std::span<const Candidate> bands, int band, double ratio, int taken) {
  int nearest = -1;
  double least = std::numeric_limits<double>::infinity();
  for (int other = 0; other < band; ++other) {
    double distance = 0;
    for (int axis = 0; axis < axes; ++axis) {
      const double octaves =
          std::log2(bands[other].frequency(axis) / bands[band].frequency(axis) / ratio);
      distance += octaves * octaves;
    }
    if (other == taken || distance > least) continue;
    least = distance;
    nearest = other;
  }
  return nearest;
}

/// A wider dead zone saves more than its errors cost where most coefficients are zero.
std::int32_t rounding_for(const Candidate& band) {
  double cells = 1;
  for (const Piece& piece : band.pieces) cells += static_cast<double>(cells_of(piece.extent));
  return static_cast<std::int32_t>(std::clamp(90 + 32 * band.cost() / cells, 0.0, 126.0));
}

}  // namespace

GrownTree fit_tree(Recipe& recipe, std::span<const Integers* const> probes, double share,
                   double multiple) {
  const Search search(probes, share);
  recipe.set_tree(search.split_axes);
  for (int index = 0; index < std::ssize(recipe.bands); ++index) {
    Band& band = recipe.bands[index];
    band.step = static_cast<std::int32_t>(4096 * multiple * search.bands[index].scale);
    band.rounding = rounding_for(search.bands[index]);
    const int sibling = nearest_band(search.bands, index, 1, -1);
    band.links = {sibling, nearest_band(search.bands, index, 0.5, sibling)};
  }
  if (!recipe.is_wavelet()) return {};

  // The search has left the probes' bands behind.
  const std::int64_t bands = std::ssize(recipe.bands);
  std::vector<Layer> layers(probes.size());
  parallel_for(std::ssize(probes), [&](std::int64_t probe) {
    layers[probe].planes = Plane::for_bands(recipe, probes[probe]->extent, bands);
  });
  parallel_for(std::ssize(probes) * bands, [&](std::int64_t task) {
    const std::int64_t probe = task % std::ssize(probes);
    const std::int64_t band = bands - 1 - task / std::ssize(probes);
    quantise(search.bands[band].pieces[probe].cells.data(), recipe.bands[band],
             probes[probe]->grid.step, layers[probe].planes[band]);
  });
  double rough_bits = 0;
  for (const Candidate& band : search.bands) rough_bits += band.cost();
  return {std::move(layers), rough_bits};
}

}  // namespace shoal::codec
