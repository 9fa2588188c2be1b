#include "codec/gpu/bands.h"

#include <numeric>

namespace shoal::codec {

static_assert(sizeof(GpuBand) == 400);

GpuBand::GpuBand(const Recipe& recipe, std::span<const Place> places, int index) {
  const auto node_of = [&](int band) {
    const int at = band < 0 ? 0 : recipe.bands[band].node;
    return GpuNode(recipe.nodes[at], places[at], band);
  };
  const Band& band = recipe.bands[index];
  node = node_of(index);
  std::ranges::transform(band.links, links.begin(), node_of);
  std::ranges::copy(band.weights, weights.begin());
  std::ranges::copy(band.gains, gains.begin());
  tap_weights = std::accumulate(weights.begin(), weights.begin() + recipe.tap_count(), 0);
  precision = band.precision;
  bias = band.bias;
  step = band.step;
  rounding = band.rounding;
}

Shader forecasting(std::string kernel, const Recipe& recipe, std::string_view band) {
  const int taps = recipe.tap_count();
  Shader shader{std::move(kernel)};
  shader.set("band", band).set("has_network", recipe.network.has_value());
  shader.set("taps", taps).set("terms", recipe.term_count());
  shader.set("references", taps - 2).set("near_references", std::min(taps - 2, 3));
  shader.set("links", recipe.is_wavelet() ? link_count : 0);
  shader.set("link0", taps).set("link1", taps + 1);
  return shader;
}

GpuBands::GpuBands(const GpuBatch& batch, const Recipe& recipe) {
  const std::vector<Place> places = recipe.places(batch.nominal());
  std::vector<GpuBand> bands;
  for (int band = 0; band < std::ssize(recipe.bands); ++band) {
    bands.emplace_back(recipe, places, band);
    extents_.push_back(places[recipe.bands[band].node].extent);
  }
  table_ = upload(batch.gpu(), bands);
}

void GpuBands::add(GpuBatch& batch, const Shader& shader, Parameters parameters,
                   std::vector<Bound> buffers, const std::function<std::int64_t(int)>& tiles_of,
                   double brick_cost) const {
  std::vector<std::array<std::int32_t, 2>> tiles;
  for (int band = 0; band < count(); ++band) {
    for (int tile = 0; tile < tiles_of(band); ++tile) tiles.push_back({band, tile});
  }
  if (tiles.empty()) return;
  buffers.insert(buffers.end(), {table(), {"tiles", "vec2u", upload(batch.gpu(), tiles)}});
  batch.add(shader, std::move(parameters.add("bands", count())), std::move(buffers),
            std::ssize(tiles), brick_cost);
}

}  // namespace shoal::codec
