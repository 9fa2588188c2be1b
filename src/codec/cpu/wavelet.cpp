#include "codec/cpu/wavelet.h"

#include "codec/cpu/simd/simd.h"

namespace shoal::codec {
namespace {

/// A node lies in one of two buffers by its depth, so never in its parent's.
class Tree {
 public:
  Tree(const Recipe& recipe, const Extent& brick)
      : nodes_(recipe.nodes),
        places_(recipe.places(brick)),
        buffers_{Buffer<std::int32_t>(cells_of(brick)), Buffer<std::int32_t>(cells_of(brick))} {}

  [[nodiscard]] const Buffer<std::int32_t>& buffer(int node) const {
    return buffers_[nodes_[node].depth % 2];
  }
  [[nodiscard]] std::int32_t* cells(int node) const { return &buffer(node)[places_[node].offset]; }
  [[nodiscard]] const Extent& extent(int node) const { return places_[node].extent; }

 private:
  const std::vector<TreeNode>& nodes_;
  std::vector<Place> places_;
  std::array<Buffer<std::int32_t>, 2> buffers_;
};

}  // namespace

void quantise(const std::int32_t* cells, const Band& band, std::int32_t step, Plane& plane) {
  const std::int32_t own_step = band.step_for(step);
  simd::quantise(cells, own_step, own_step * band.rounding >> 8, plane);
}

std::vector<Plane> to_bands(const Recipe& recipe, const std::int32_t* integers, const Extent& brick,
                            std::int32_t step) {
  const Tree tree(recipe, brick);
  std::vector<Plane> planes = Plane::for_bands(recipe, brick, recipe.bands.size());
  std::size_t band = 0;
  for (int index = 0; index < std::ssize(recipe.nodes); ++index) {
    const TreeNode& node = recipe.nodes[index];
    const std::int32_t* const cells = index == 0 ? integers : tree.cells(index);
    if (node.is_band()) {
      quantise(cells, recipe.bands[band], step, planes[band]);
      ++band;
    } else {
      simd::split(cells, tree.extent(index), node.axis, tree.cells(index + 1),
                  tree.cells(node.high_child));
    }
  }
  return planes;
}

Buffer<std::int32_t> from_bands(const Recipe& recipe, std::span<const Plane> planes,
                                const Extent& brick, std::int32_t step, int node) {
  const Tree tree(recipe, brick);
  std::size_t band = planes.size();
  for (int index = recipe.bands[band - 1].node; index >= node; --index) {
    const TreeNode& here = recipe.nodes[index];
    if (here.is_band()) {
      --band;
      simd::dequantise(planes[band], recipe.bands[band].step_for(step), tree.cells(index));
    } else {
      simd::merge(tree.cells(index), tree.extent(index), here.axis, tree.cells(index + 1),
                  tree.cells(here.high_child));
    }
  }
  return tree.buffer(node);
}

}  // namespace shoal::codec
