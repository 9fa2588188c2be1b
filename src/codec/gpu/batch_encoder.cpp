#include "codec/gpu/batch_encoder.h"

#include <utility>

#include "codec/gpu/wavefront.h"

namespace shoal::codec {
namespace {

std::vector<GpuBrick> bricks_of(std::span<const Job> jobs) {
  std::vector<GpuBrick> bricks;
  bricks.reserve(jobs.size());
  for (const Job& job : jobs) bricks.emplace_back(job.brick).specials = job.header.specials.size();
  return bricks;
}

/// A step waits for memory, so each core wants many workgroups at once.
std::int64_t parts_of_a_brick(Backend& gpu, std::int64_t bricks) {
  constexpr std::int64_t core_groups = 16;
  constexpr std::int64_t most = 8;
  const std::int64_t groups = core_groups * dynamic_cast<gpu::Gpu&>(gpu).cores();
  return std::clamp<std::int64_t>((groups + bricks / 2) / bricks, 1, most);
}

}  // namespace

BatchEncoder::BatchEncoder(Backend& gpu, const Scheme& scheme, const Extent& nominal, Memory input,
                           std::vector<Job> jobs)
    : jobs_(std::move(jobs)),
      valid_(scheme.tolerance.valid),
      batch_(gpu, nominal, bricks_of(jobs_)),
      input_{"input", "u32", std::move(input)},
      values_(arena()),
      used_(gpu.allocate(sizeof(std::uint32_t))) {
  if (std::ranges::any_of(jobs_, [](const Job& job) { return !job.header.specials.empty(); })) {
    add_mask(*scheme.model[mask_role]);
    batch_.flush();
  }
}

void BatchEncoder::transform(const Scheme& scheme) {
  if (lanes_) return;
  role_ = scheme.model[wavelet_role] ? wavelet_role : predictive_role;
  const Recipe& recipe = *scheme.model[role_];
  for (Job& job : jobs_) {
    job.header.role = role_;
    job.brick.coded_by(recipe, job.header.grid);
  }
  batch_.replace(bricks_of(jobs_));
  arenas_ = {arena(), recipe.is_wavelet() ? arena() : Memory()};
  used_ = upload(batch_.gpu(), std::vector<std::uint32_t>(jobs_.size() * recipe.bands.size()));
  if (recipe.is_wavelet()) add_splitting(recipe);
  add_quantising(recipe);
  batch_.flush();
  lanes_.emplace(batch_, recipe);
  if (!recipe.is_wavelet()) return;
  batch_.add_transform(recipe, true, arenas_);
  batch_.add_for_segments({"find_misses"}, reading(lanes_->described()),
                          {input_,
                           {"arena", "i32", arenas_[0]},
                           {"misses", "u32", arenas_[1], true},
                           lanes_->states()});
  batch_.flush();
}

void BatchEncoder::model(const Scheme& scheme) {
  if (std::exchange(is_modelled_, true)) return;
  transform(scheme);
  add_modelling(*scheme.model[role_], arenas_[0], false);
  batch_.flush();
}

std::vector<RecordBytes> BatchEncoder::finish(const Scheme& scheme) {
  model(scheme);
  const Recipe& recipe = *scheme.model[role_];
  const Memory tables = upload(batch_.gpu(), recipe.tables);
  add_writing(recipe, tables, arenas_[0], false);
  if (recipe.is_wavelet()) {
    batch_.add({"write_corrections"}, lanes_->described(),
               lanes_->writing(tables, {{"misses", "u32", arenas_[1]}}),
               ceil_div(batch_.segments(), 32), gpu::moving_cost(batch_.arena_cells()));
  }
  if (mask_symbols_) {
    const Recipe& mask = *scheme.model[mask_role];
    add_writing(mask, upload(batch_.gpu(), mask.tables), mask_symbols_, true);
  }
  batch_.flush();
  return lanes_->fetch(batch_, scheme, jobs_, used_);
}

Memory BatchEncoder::arena(std::int64_t words) const {
  return batch_.gpu().allocate(batch_.count() * batch_.arena_cells() * words * 4);
}

Parameters BatchEncoder::reading(Parameters parameters) const {
  return with_valid(std::move(parameters), valid_);
}

void BatchEncoder::add_mask(const Recipe& recipe) {
  std::vector<std::array<std::uint32_t, most_specials + 1>> specials(jobs_.size());
  for (std::size_t at = 0; at < jobs_.size(); ++at) {
    std::ranges::copy(jobs_[at].header.specials, specials[at].begin());
  }
  batch_.add_for_cells(Shader{"from_cells"}.set("gives_mask", 1), reading(),
                       {input_,
                        {"specials", "u32", upload(batch_.gpu(), specials)},
                        {"arena", "i32", values_, true}},
                       batch_.arena_cells());
  mask_symbols_ = arena();
  add_modelling(recipe, mask_symbols_, true);
}

void BatchEncoder::add_splitting(const Recipe& recipe) {
  const Bound arena{"arena", "i32", arenas_[0], true};
  batch_.add_for_cells(Shader{"from_cells"}.set("gives_mask", 0).set("gives_integers", 1),
                       reading(), {input_, arena}, batch_.arena_cells());
  for (int axis = last_axis; mask_symbols_ && axis >= 0; --axis) {
    const std::int64_t length = batch_.nominal()[axis];
    if (length == 1) continue;
    Parameters parameters;
    batch_.add({"bridge_gaps"}, add_axis(parameters, axis), {arena},
               ceil_div(batch_.arena_cells() / length, gpu::group_threads),
               4 * gpu::moving_cost(batch_.arena_cells()));
  }
  batch_.flush();
  batch_.add_transform(recipe, false, arenas_);
  batch_.flush();
}

void BatchEncoder::add_quantising(const Recipe& recipe) {
  const Wavefront wavefront(recipe, batch_.nominal());
  const Shader shader = Shader{"quantise"}.set("is_flat", !recipe.is_wavelet());
  for (int band = 0; band < std::ssize(recipe.bands); ++band) {
    const Memory& arena = arenas_[recipe.nodes[recipe.bands[band].node].depth % 2];
    batch_.add_for_cells(shader, reading(wavefront.parameters(band)),
                         {recipe.is_wavelet() ? Bound{"arena", "i32", arena, true} : input_,
                          {"values", "i32", values_, true},
                          {"used", "atomic<u32>", used_, true}},
                         cells_of(wavefront.extent_of(band)));
  }
}

void BatchEncoder::add_modelling(const Recipe& recipe, const Memory& symbols, bool is_mask) {
  const Wavefront wavefront(recipe, batch_.nominal());
  Backend& gpu = batch_.gpu();
  const std::int64_t history_bytes = batch_.count() * wavefront.history_bytes();
  const std::int64_t parts = wavefront.is_long()
                                 ? 1
                                 : std::min(parts_of_a_brick(gpu, batch_.count()),
                                            gpu.info().max_array_bytes / history_bytes);
  const Shader shader =
      wavefront.shader("model_band", !wavefront.is_long()).set("is_mask", is_mask);
  std::vector<Bound> buffers{{"values", "i32", values_, true},
                             {"used", "u32", used_},
                             {"history", "vec2i", gpu.allocate(parts * history_bytes), true},
                             {"symbols", "u32", symbols, true}};
  if (recipe.is_wavelet()) buffers.push_back({"cells", "vec2i", arena(2), true});
  for (int band = 0; band < std::ssize(recipe.bands); ++band) {
    for (const auto& [parameters, cost] : wavefront.dispatches(band, batch_.count())) {
      batch_.add(shader, parameters, buffers, parts, cost);
    }
  }
}

void BatchEncoder::add_writing(const Recipe& recipe, const Memory& tables, const Memory& symbols,
                               bool is_mask) {
  // Some drivers end an invocation's loops after 65,535 rounds.
  constexpr std::int64_t most_steps = 32768;
  const Wavefront wavefront(recipe, batch_.nominal());
  const Shader shader = Shader{"write_band"}.set("lag", wavefront.lag()).set("is_mask", is_mask);
  const std::vector<Bound> buffers =
      lanes_->writing(tables, {{"used", "u32", used_}, {"symbols", "u32", symbols}});
  for (int band = static_cast<int>(recipe.bands.size()); band-- > 0;) {
    const Extent& extent = wavefront.extent_of(band);
    if (cells_of(extent) == 0) continue;
    const std::int64_t width = extent[last_axis];
    const std::int64_t skew = std::min(width, most_lanes * wavefront.lag());
    for (std::int64_t end = round_up(ceil_div(rows_of(extent), most_lanes) * width + skew, 8);
         end > 0; end -= most_steps) {
      const std::int64_t steps = std::min(end, most_steps);
      Parameters parameters = lanes_->described(wavefront.parameters(band));
      parameters.add("first_step", end - steps).add("end_step", end);
      batch_.add(shader, parameters, buffers, 1, gpu::moving_cost(steps * most_lanes));
    }
  }
}

}  // namespace shoal::codec
