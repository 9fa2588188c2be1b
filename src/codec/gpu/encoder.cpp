#include "codec/gpu/encoder.h"

#include "codec/gpu/source.h"
#include "graph/evaluate.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// A batch from the host is gathered in the host's memory first.
constexpr std::int64_t most_uploaded_cells = std::int64_t{1} << 25;

/// 0 if the GPU can encode none.
std::int64_t most_bricks(Backend& gpu, const Source& source, const Model& model) {
  if (!model[predictive_role] && !model[wavelet_role]) return 0;
  const Extent& brick = source.bricks.brick;
  const std::int64_t most = bricks_in_batch(gpu, cells_of(brick), 0);
  return source.on_gpu() != nullptr ? most : std::min(most, most_uploaded_cells / cells_of(brick));
}

/// Each brick's distinct special cells as they first appear, or more than a record may have.
std::vector<std::vector<std::uint64_t>> specials_of(GpuBatch batch, const Memory& input,
                                                    const Valid& valid) {
  using Listed = std::array<std::uint32_t, most_specials + 1>;
  const std::int64_t segments = batch.segments();
  const Memory found = batch.gpu().allocate(batch.count() * segments * sizeof(Listed));
  batch.add_for_segments({"find_specials"}, with_valid({}, valid),
                         {{"input", "u32", input}, {"found", "u32", found, true}});
  batch.run();
  const auto parts = download<Listed>(batch.gpu(), found, batch.count() * segments);
  std::vector<std::vector<std::uint64_t>> all(batch.count());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    std::vector<std::uint64_t>& specials = all[part / segments];
    const std::uint32_t count = parts[part].back();
    if (count > most_specials) specials.resize(count);
    if (specials.size() > most_specials) continue;
    for (const std::uint32_t bits : std::span(parts[part]).first(count)) {
      if (std::ranges::count(specials, bits) == 0) specials.push_back(bits);
    }
  }
  return all;
}

/// Tells each of `bricks` where its cells lie in the buffer that is returned.
Memory input_for(Backend& gpu, Source& source, std::span<const std::int64_t> indices,
                 std::span<GpuBrick> bricks) {
  if (const DeviceArray* const array = source.on_gpu()) {
    for (std::size_t at = 0; at < bricks.size(); ++at) {
      bricks[at] = in_array(bricks[at], *array, source.bricks, indices[at]);
    }
    return array->memory;
  }
  const std::int64_t stride = cells_of(source.bricks.brick);
  const Buffer<float> all(std::ssize(bricks) * stride);
  for (std::int64_t first = 0; first < std::ssize(bricks); first += source.batch()) {
    const std::vector<Cells> cells =
        source.read(indices.subspan(first, std::min(source.batch(), std::ssize(bricks) - first)));
    parallel_for(std::ssize(cells), [&](std::int64_t at) {
      bricks[first + at].first_word = (first + at) * stride;
      bricks[first + at].strides = quad_of(strides_of(cells[at].extent));
      std::ranges::copy(cells[at].as<float>(), &all[(first + at) * stride]);
    });
  }
  return gpu.upload(std::as_bytes(std::span(all.data(), bricks.size() * stride)));
}

}  // namespace

Backend* gpu_for_encoding(const Info& info) {
  Backend* const gpu = current_gpu();
  const std::string_view reason = info.dtype != DType::f32                  ? "f64"
                                  : info.options.effort == Effort::max      ? "the highest effort"
                                  : info.options.target == Target::lossless ? "a lossless stream"
                                  : info.options.rewritable                 ? "a rewritable stream"
                                                                            : "";
  if (gpu == nullptr || reason.empty()) return gpu;
  notice(fmt::format("{} is encoded on the CPU instead of {}", reason, gpu->info().name));
  return nullptr;
}

GpuEncoder::GpuEncoder(Backend& gpu, Source& source, const Scheme& scheme, std::int64_t first,
                       std::span<const Survey> surveys)
    : gpu_(gpu) {
  const std::int64_t most = most_bricks(gpu, source, scheme.model);
  surveys_ = surveys.subspan(
      first, std::min<std::int64_t>(most > 0 ? most : source.batch(), std::ssize(surveys) - first));
  records_.resize(surveys_.size());
  if (most == 0) return;

  std::vector<std::int64_t> indices;
  std::vector<Grid> grids;
  std::vector<GpuBrick> bricks;
  for (std::int64_t at = 0; at < std::ssize(surveys_); ++at) {
    if (is_flat(surveys_[at], scheme.tolerance)) continue;
    const std::optional<Grid> grid = lossy_grid(DType::f32, surveys_[at], scheme.tolerance);
    if (!grid) continue;
    indices.push_back(first + at);
    grids.push_back(*grid);
    bricks.emplace_back(source.bricks.box(first + at).extent, *grid);
  }
  if (bricks.empty()) return;

  const AtWork at_work;
  const Memory input = input_for(gpu, source, indices, bricks);
  std::vector<std::vector<std::uint64_t>> specials(bricks.size());
  if (std::ranges::any_of(surveys_, &Survey::has_specials)) {
    specials = specials_of({gpu, source.bricks.brick, bricks}, input, scheme.tolerance.valid);
  }
  std::vector<Job> jobs;
  for (std::size_t at = 0; at < bricks.size(); ++at) {
    const std::int64_t place = indices[at] - first;
    std::vector<std::uint64_t>& own = specials[at];
    if (own.size() == 1 && surveys_[place].low > surveys_[place].high) {
      const auto bits = static_cast<std::uint32_t>(own[0]);
      records_[place] = constant_record(DType::f32, std::as_bytes(std::span(&bits, 1)));
    } else if (own.empty() || (own.size() <= most_specials && scheme.model[mask_role])) {
      jobs.push_back({bricks[at], {.grid = grids[at], .specials = std::move(own)}});
      places_.push_back(place);
    }
  }
  if (!jobs.empty()) batch_.emplace(gpu, scheme, source.bricks.brick, input, std::move(jobs));
}

void GpuEncoder::transform(const Scheme& scheme) {
  const AtWork at_work;
  if (batch_) batch_->transform(scheme);
}

void GpuEncoder::model(const Scheme& scheme) {
  const AtWork at_work;
  if (batch_) batch_->model(scheme);
}

std::vector<RecordBytes> GpuEncoder::finish(const Scheme& scheme) {
  if (batch_) {
    const AtWork at_work;
    std::vector<RecordBytes> coded = batch_->finish(scheme);
    for (std::size_t at = 0; at < coded.size(); ++at) records_[places_[at]] = std::move(coded[at]);
  }
  for (std::size_t at = 0; at < records_.size(); ++at) {
    if (!records_[at].empty() || is_flat(surveys_[at], scheme.tolerance)) continue;
    notice(
        fmt::format("bricks that are exact or barely compress are encoded on the CPU instead of {}",
                    gpu_.info().name));
    break;
  }
  return std::move(records_);
}

}  // namespace shoal::codec
