#include "codec/gpu/batch_encoder.h"

#include <utility>

#include "codec/gpu/bands.h"

namespace shoal::codec {
namespace {

std::vector<GpuBrick> bricks_of(std::span<const Job> jobs) {
  std::vector<GpuBrick> bricks;
  bricks.reserve(jobs.size());
  for (const Job& job : jobs) bricks.emplace_back(job.brick).specials = job.header.specials.size();
  return bricks;
}

/// Of shaders/model_band.wgsl: a workgroup's threads, and the rows that each takes.
constexpr std::int64_t model_threads = 128;
constexpr std::int64_t run_rows = 32;

Shader modelling(const Recipe& recipe) {
  Shader shader = forecasting("model_band", recipe, "band");
  std::vector<Extent> points = recipe.taps;
  points.emplace_back();
  for (std::size_t at = 0; at < points.size(); ++at) {
    Extent next_row = points[at];
    ++next_row[2];
    const auto below = std::ranges::find(points, next_row);
    shader.set(fmt::format("point{}", at), wgsl_of(points[at]))
        .set(fmt::format("inherits{}", at), below != points.end())
        .set(fmt::format("below{}", at), below - points.begin());
  }
  return shader.set("points", std::ssize(points))
      .set("threads", model_threads)
      .set("run_rows", run_rows);
}

}  // namespace

BatchEncoder::BatchEncoder(Backend& gpu, const Scheme& scheme, const Extent& nominal, Memory input,
                           std::vector<Job> jobs)
    : jobs_(std::move(jobs)),
      valid_(scheme.tolerance.valid),
      batch_(gpu, nominal, bricks_of(jobs_)),
      input_{"input", "u32", std::move(input)},
      arenas_{arena()},
      values_(arena()) {
  if (std::ranges::any_of(jobs_, [](const Job& job) { return !job.header.specials.empty(); })) {
    add_mask(*scheme.model[mask_role]);
    batch_.flush();
  }
  if (scheme.model[wavelet_role]) begin(scheme, wavelet_role);
}

void BatchEncoder::begin(const Scheme& scheme, Role role) {
  if (std::exchange(role_, role) == role) return;
  const Recipe& recipe = *scheme.model[role];
  for (Job& job : jobs_) {
    job.header.role = role;
    job.brick.coded_by(recipe, job.header.grid);
  }
  batch_.replace(bricks_of(jobs_));
  arenas_[1] = recipe.is_wavelet() ? arena() : Memory();
  if (recipe.is_wavelet()) add_splitting(recipe);
}

void BatchEncoder::transform(const Scheme& scheme) {
  if (lanes_) return;
  begin(scheme, scheme.model[wavelet_role] ? wavelet_role : predictive_role);
  const Recipe& recipe = *scheme.model[role_];
  used_ = upload(batch_.gpu(), std::vector<std::uint32_t>(jobs_.size() * recipe.bands.size()));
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

Memory BatchEncoder::arena() const {
  return batch_.gpu().allocate(batch_.count() * batch_.arena_cells() * 4);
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
  const GpuBands bands(batch_, recipe);
  for (const int side : {0, 1}) {
    const auto tiles_of = [&](int band) {
      const bool is_here = recipe.nodes[recipe.bands[band].node].depth % 2 == side;
      return is_here ? ceil_div(cells_of(bands.extent_of(band)), 8 * gpu::group_threads) : 0;
    };
    bands.add(batch_, Shader{"quantise"}.set("is_flat", !recipe.is_wavelet()), reading(),
              {recipe.is_wavelet() ? Bound{"arena", "i32", arenas_[side], true} : input_,
               {"values", "i32", values_, true},
               {"used", "atomic<u32>", used_, true}},
              tiles_of, 2 * gpu::moving_cost(batch_.arena_cells()));
  }
}

void BatchEncoder::add_modelling(const Recipe& recipe, const Memory& symbols, bool is_mask) {
  const GpuBands bands(batch_, recipe);
  const auto tiles_of = [&](int band) {
    Extent runs = bands.extent_of(band);
    runs[2] = ceil_div(runs[2], run_rows);
    return ceil_div(cells_of(runs), model_threads);
  };
  const Memory sizes = arena();
  for (const bool is_first : {true, false}) {
    std::vector<Bound> buffers{{"cells", "i32", is_first ? values_ : sizes},
                               {"symbols", "u32", symbols, true}};
    if (!is_mask) buffers.push_back({"used", "u32", used_});
    if (is_first) buffers.push_back({"sizes", "i32", sizes, true});
    bands.add(batch_, modelling(recipe).set("is_mask", is_mask).set("is_first", is_first), {},
              buffers, tiles_of, 4 * gpu::moving_cost(batch_.arena_cells()));
  }
}

void BatchEncoder::add_writing(const Recipe& recipe, const Memory& tables, const Memory& symbols,
                               bool is_mask) {
  // Some drivers end an invocation's loops after 65,535 rounds.
  constexpr std::int64_t most_steps = 32768;
  const GpuBands bands(batch_, recipe);
  const auto steps_of = [&](int band) {
    const Extent& extent = bands.extent_of(band);
    return ceil_div(rows_of(extent), most_lanes) * extent[last_axis];
  };
  std::vector<Bound> buffers =
      lanes_->writing(tables, {bands.table(), {"symbols", "u32", symbols}});
  if (!is_mask) buffers.push_back({"used", "u32", used_});
  for (int first = bands.count(); first > 0;) {
    const int end = first--;
    std::int64_t steps = steps_of(first);
    while (first > 0 && steps + steps_of(first - 1) <= most_steps) steps += steps_of(--first);
    for (; steps > 0; steps -= most_steps) {
      const std::int64_t count = std::min(steps, most_steps);
      Parameters parameters = lanes_->described();
      parameters.add("bands", bands.count()).add("first_band", first).add("end_band", end);
      parameters.add("first_step", steps - count).add("end_step", steps);
      batch_.add(Shader{"write_band"}.set("is_mask", is_mask), parameters, buffers, 1,
                 gpu::moving_cost(count * most_lanes));
    }
  }
}

}  // namespace shoal::codec
