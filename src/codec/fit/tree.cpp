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

  /// With no cells yet.
  [[nodiscard]] std::array<Candidate, 2> halves(int axis) const {
    const double gain = std::sqrt(2.0) / low_gain;
    std::array<Candidate, 2> both;
    both.fill({std::vector<Piece>(pieces.size()), scale, lowest, width});
    both[0].scale /= gain;
    both[1].scale *= gain;
    both[0].width[axis] = both[1].width[axis] = width[axis] / 2;
    // Every other part of the spectrum arrives mirrored.
    const bool mirrored = std::lround(lowest[axis] / width[axis]) % 2 == 1;
    both[mirrored ? 0 : 1].lowest[axis] += width[axis] / 2;
    return both;
  }
};

struct Choice {
  Candidate node;
  /// The best split that is not yet made, and the bits that it would save.
  int axis = -1;
  double gain = 0;
  std::array<Candidate, 2> halves = {};
  /// Once it is made, where the halves are.
  std::size_t low_child = 0;
};

class Search {
 public:
  Search(std::span<const Integers* const> probes, double share) : probes_(probes), share_(share) {
    Candidate root{std::vector<Piece>(probes.size())};
    parallel_for(std::ssize(probes), [&](std::int64_t probe) {
      root.pieces[probe] = {probes[probe]->extent, wavelet_input(*probes[probe])};
      price(root, probe);
    });
    consider(std::move(root));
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
    for (const int half : {0, 1}) {
      Extent extent = piece.extent;
      extent[axis] = (extent[axis] + 1 - half) / 2;
      halves[half].pieces[probe] = {extent, Buffer<std::int32_t>(cells_of(extent))};
    }
    simd::split(piece.cells.data(), piece.extent, axis, halves[0].pieces[probe].cells.data(),
                halves[1].pieces[probe].cells.data());
    for (Candidate& half : halves) price(half, probe);
  }

  /// Adds a node, with the split of it that pays best.
  void consider(Candidate node) {
    std::vector<int> allowed;
    std::vector<std::array<Candidate, 2>> trials;
    for (int axis = 0; axis < axes; ++axis) {
      if (node.pieces[0].extent[axis] < shortest_split) continue;
      if (node.width[axis] <= 1.0 / (1 << most_splits_of_an_axis)) continue;
      allowed.push_back(axis);
      trials.push_back(node.halves(axis));
    }
    const std::int64_t probes = std::ssize(probes_);
    parallel_for(std::ssize(allowed) * probes, [&](std::int64_t task) {
      split(node.pieces[task % probes], allowed[task / probes], task % probes,
            trials[task / probes]);
    });
    for (Piece& piece : node.pieces) piece.cells = {};

    const double to_beat = node.cost() * (1 - least_gain) - bits_of_a_band / share_;
    Choice& choice = choices_.emplace_back(Choice{std::move(node)});
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
      const double gain = to_beat - trials[trial][0].cost() - trials[trial][1].cost();
      if (gain <= choice.gain) continue;
      choice.gain = gain;
      choice.axis = allowed[trial];
      choice.halves = std::move(trials[trial]);
    }
  }

  /// Best first, since a very smooth field would gain from more bands than are allowed.
  void grow() {
    for (std::size_t splits = 0; splits < most_splits; ++splits) {
      Choice& best = *std::ranges::max_element(choices_, {}, &Choice::gain);
      if (best.gain == 0) return;
      best.gain = 0;
      best.low_child = choices_.size();
      for (Candidate& half : std::exchange(best.halves, {})) consider(std::move(half));
    }
  }

  void list(const Choice& choice) {
    split_axes.push_back(choice.low_child == 0 ? -1 : choice.axis);
    if (choice.low_child == 0) {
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

void fit_tree(Recipe& recipe, std::span<const Integers* const> probes, double share,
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
}

}  // namespace shoal::codec
