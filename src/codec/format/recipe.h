#pragma once

// A recipe says how a brick's integers are transformed, predicted and coded. The encoder fits it to
// the field, and all bricks share it.

#include <optional>

#include "codec/cpu/network.h"
#include "codec/format/bricks.h"
#include "codec/format/rans.h"

namespace shoal::codec {

/// Three taps always lie in the cell's own row: the first is the cell before, and the last two are
/// those before that. The far taps, between them, lie in earlier rows.
inline constexpr int near_taps = 3;
inline constexpr int most_taps = 24;
inline constexpr int tap_reach = 3;
inline constexpr int link_count = 2;
inline constexpr int most_terms = most_taps + link_count;

inline constexpr int most_nodes = 255;
inline constexpr int most_splits_of_an_axis = 8;

inline constexpr int band_contexts = 74;
inline constexpr int gap_contexts = 4;
inline constexpr int correction_context = band_contexts + gap_contexts;
inline constexpr int context_count = correction_context + 1;

/// A node of the wavelet packet tree. Its low child comes next in the list.
struct TreeNode {
  /// The axis along which it is split, or -1 for a band.
  int axis = -1;
  int high_child = 0;
  int depth = 0;
  /// How often each axis was split on the way here.
  Extent splits{};
  /// Its cells stand for the brick's cells at `phase + (i << splits)`.
  Extent phase{};

  [[nodiscard]] bool is_band() const { return axis < 0; }
};

struct Band {
  int node = 0;
  /// Its quantiser's step, in 4096ths of the brick's.
  std::int32_t step = 4096;
  /// Earlier bands, such as its parent, that help to predict it; -1 for none.
  std::array<int, link_count> links{-1, -1};
  /// Fractional bits of the weights.
  int precision = 4;
  /// For each tap and then each link: its value's part in the prediction, and its residual's part
  /// in the expected error, in 64ths.
  std::array<std::int32_t, most_terms> weights{};
  std::array<std::int32_t, most_terms> gains{};
  std::int32_t bias = 0;
  /// The encoder's own: the 256ths of a step that it adds before rounding toward zero.
  std::int32_t rounding = 128;

  [[nodiscard]] std::int32_t step_for(std::int32_t brick_step) const {
    return std::max((step * brick_step + 2048) >> 12, 1);
  }
};

/// Where a node's cells lie, for one extent of brick. Two children divide their parent's range.
struct Place {
  Extent extent;
  std::int64_t offset;
};

struct Recipe {
  [[nodiscard]] bool is_wavelet() const { return nodes.size() > 1; }
  [[nodiscard]] int tap_count() const { return static_cast<int>(taps.size()); }
  [[nodiscard]] int term_count() const { return tap_count() + link_count; }
  [[nodiscard]] std::vector<Place> places(const Extent& brick) const;

  void set_far_taps(const std::vector<Extent>& far);
  /// Makes the nodes and bands from each node's axis, in depth-first order.
  void set_tree(const std::vector<int>& split_axes);
  void set_roots(std::vector<Roots> all);

  /// Offsets from a cell to its neighbours.
  std::vector<Extent> taps;
  std::vector<TreeNode> nodes;
  std::vector<Band> bands;
  std::optional<Network> network;
  std::vector<Roots> roots;
  std::vector<Table> tables;
};

void write_recipe(BitWriter& out, const Recipe& recipe);
Recipe read_recipe(BitReader& in);

/// The first recipe codes which cells are special. The others' names are only this encoder's habit.
enum Role : std::uint8_t { mask_role, exact_role, predictive_role, wavelet_role, role_count };

using Model = std::array<std::optional<Recipe>, role_count>;

}  // namespace shoal::codec
