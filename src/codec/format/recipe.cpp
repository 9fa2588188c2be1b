#include "codec/format/recipe.h"

#include <algorithm>
#include <utility>

namespace shoal::codec {
namespace {

constexpr std::int32_t largest_weight = 1 << 20;
constexpr std::int32_t largest_band_step = (1 << 20) - 1;
constexpr int step_order = 11;

void add_subtree(Recipe& recipe, const std::vector<int>& split_axes, TreeNode node) {
  const int index = static_cast<int>(recipe.nodes.size());
  node.axis = split_axes[index];
  recipe.nodes.push_back(node);
  if (node.is_band()) {
    recipe.bands.push_back({.node = index});
    return;
  }
  ++node.depth;
  if (++node.splits[node.axis] > most_splits_of_an_axis) damaged("an axis is split too often");
  add_subtree(recipe, split_axes, node);
  recipe.nodes[index].high_child = static_cast<int>(recipe.nodes.size());
  node.phase[node.axis] += 1 << (node.splits[node.axis] - 1);
  add_subtree(recipe, split_axes, node);
}

std::vector<Extent> read_far_taps(BitReader& in) {
  std::vector<Extent> far(in.natural("the number of taps", 0, most_taps - near_taps, 2));
  for (Extent& tap : far) {
    for (std::int64_t& offset : tap) offset = in.integer("a tap", -tap_reach, 1);
    if (Extent{tap[0], tap[1], tap[2], 0} >= Extent{}) damaged("a tap is not in an earlier row");
  }
  return far;
}

std::vector<int> read_tree(BitReader& in) {
  std::vector<int> split_axes;
  for (int open = 1; open > 0; open += split_axes.back() < 0 ? -1 : 1) {
    if (split_axes.size() == most_nodes) damaged("a wavelet tree is too large");
    split_axes.push_back(in.flag() ? static_cast<int>(in.bits(2)) : -1);
  }
  return split_axes;
}

void write_band(BitWriter& out, const Recipe& recipe, int index) {
  const Band& band = recipe.bands[index];
  if (recipe.is_wavelet()) out.natural(band.step, step_order);
  for (const int link : band.links) out.natural(link < 0 ? 0 : index - link, 1);
  out.natural(band.precision - 4);
  for (int term = 0; term < recipe.term_count(); ++term) {
    out.integer(band.weights[term], band.precision - 4);
    out.natural(band.gains[term], 2);
  }
  out.natural(band.bias, 2);
}

void read_band(BitReader& in, Recipe& recipe, int index) {
  Band& band = recipe.bands[index];
  if (recipe.is_wavelet())
    band.step = in.natural("a band's step", 0, largest_band_step, step_order);
  for (int& link : band.links) {
    const int distance = in.natural("a link", 0, index, 1);
    link = distance == 0 ? -1 : index - distance;
  }
  band.precision = 4 + in.natural("a precision", 0, 12);
  for (int term = 0; term < recipe.term_count(); ++term) {
    band.weights[term] =
        in.integer("a weight", -largest_weight, largest_weight, band.precision - 4);
    band.gains[term] = in.natural("a gain", 0, largest_weight, 2);
  }
  band.bias = in.natural("a bias", 0, largest_weight, 2);
}

Roots read_roots(BitReader& in) {
  Roots roots(in.natural<int>("a table's length", 0, token_count, 1));
  int root = 0;
  for (int& next : roots) {
    root += in.integer("a table's entry", -root, largest_root - root, 1);
    next = root;
  }
  return roots;
}

}  // namespace

std::vector<Place> Recipe::places(const Extent& brick) const {
  std::vector<Place> all(nodes.size(), {brick, 0});
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const TreeNode& node = nodes[index];
    if (node.is_band()) continue;
    Place& low = all[index + 1] = all[index];
    Place& high = all[node.high_child] = all[index];
    high.extent[node.axis] /= 2;
    low.extent[node.axis] -= high.extent[node.axis];
    high.offset += cells_of(low.extent);
  }
  return all;
}

void Recipe::set_far_taps(const std::vector<Extent>& far) {
  taps = {{0, 0, 0, -1}, {0, 0, 0, -2}, {0, 0, 0, -3}};
  taps.insert(taps.begin() + 1, far.begin(), far.end());
}

void Recipe::set_tree(const std::vector<int>& split_axes) { add_subtree(*this, split_axes, {}); }

void Recipe::set_roots(std::vector<Roots> all) {
  roots = std::move(all);
  tables = std::vector<Table>(roots.begin(), roots.end());
}

void write_recipe(BitWriter& out, const Recipe& recipe) {
  out.natural(recipe.tap_count() - near_taps, 2);
  for (const Extent& tap : std::span(recipe.taps).subspan(1, recipe.tap_count() - near_taps)) {
    for (const std::int64_t offset : tap) out.integer(offset);
  }
  for (const TreeNode& node : recipe.nodes) {
    out.flag(!node.is_band());
    if (!node.is_band()) out.bits(node.axis, 2);
  }
  for (int band = 0; band < std::ssize(recipe.bands); ++band) write_band(out, recipe, band);
  out.flag(recipe.network.has_value());
  if (recipe.network) write_network(out, *recipe.network);
  for (const Roots& roots : recipe.roots) {
    out.natural(roots.size(), 1);
    int previous = 0;
    for (const int root : roots) out.integer(root - std::exchange(previous, root), 1);
  }
}

Recipe read_recipe(BitReader& in) {
  Recipe recipe;
  recipe.set_far_taps(read_far_taps(in));
  recipe.set_tree(read_tree(in));
  for (int band = 0; band < std::ssize(recipe.bands); ++band) read_band(in, recipe, band);
  if (in.flag()) recipe.network = read_network(in);
  std::vector<Roots> roots(context_count);
  for (Roots& context : roots) context = read_roots(in);
  recipe.set_roots(std::move(roots));
  return recipe;
}

}  // namespace shoal::codec
