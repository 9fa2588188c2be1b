// Compression reads an array three times: to survey it, a sample to fit the recipes, and to encode.

#include <cmath>
#include <numeric>
#include <utility>

#include "codec/cpu/lattice.h"
#include "codec/extremes.h"
#include "codec/fit/psnr.h"
#include "codec/format/directory.h"
#include "codec/gpu/encoder.h"
#include "codec/gpu/source.h"
#include "codec/timing.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// Smaller bricks lose to their edges, and larger ones leave a GPU idle and a region slow.
constexpr std::int64_t brick_cells = std::int64_t{1} << 17;
constexpr std::int64_t large_brick_cells = std::int64_t{1} << 21;
/// A very smooth field needs large bricks even so, since little but their edges costs anything.
constexpr double most_edge_share = 0.22;
constexpr std::int64_t sample_cells = std::int64_t{1} << 21;

void check_array(DType dtype, const Shape& shape) {
  if (dtype != DType::f32 && dtype != DType::f64) {
    unsupported("compress takes f32 and f64 arrays, not {}", name_of(dtype));
  }
  if (shape.empty() || shape.size() > axes) {
    unsupported("compress takes 1 to 4 dimensions, not the shape {}", to_string(shape));
  }
  Shape nonzero = shape;
  std::ranges::replace(nonzero, 0, 1);
  element_count(nonzero);
}

Info info_for(DType dtype, const Shape& shape, Options options) {
  check_array(dtype, shape);
  if (options.target == Target::lossless) options.value = 0;
  if (!std::isfinite(options.value) || options.value < 0) {
    fail("compress: the target must be finite and not negative, but is {}", options.value);
  }
  if (options.rewritable && options.target == Target::psnr) {
    fail("compress: a rewritable stream needs a bound for each cell, not a PSNR");
  }
  if (options.fill && dtype == DType::f32) {
    const double given = std::exchange(*options.fill, static_cast<float>(*options.fill));
    if (std::isfinite(given) && !std::isfinite(*options.fill)) {
      fail("compress: the fill value {} does not fit in f32", given);
    }
  }
  return {format_version, dtype, shape, {}, 0, options};
}

/// The bound or, for a PSNR, the root mean square error.
double allowed_error(const Options& options, std::span<const Survey> surveys) {
  if (options.target == Target::lossless || options.target == Target::absolute) {
    return options.value;
  }
  Survey all;
  for (const Survey& survey : surveys) all.add(survey);
  constexpr double largest = std::numeric_limits<double>::max();
  const double share =
      options.target == Target::relative ? options.value : std::pow(10, -options.value / 20);
  return std::min(share * std::clamp(all.high - all.low, 0.0, largest), largest);
}

/// Bricks from all over the array, in an order of which any start is spread out too.
Sample sample_of(Source& source, std::span<const Survey> surveys, const Tolerance& tolerance) {
  std::vector<std::int64_t> busy;
  for (std::int64_t index = 0; index < std::ssize(surveys); ++index) {
    if (!is_flat(surveys[index], tolerance) && surveys[index].low <= surveys[index].high) {
      busy.push_back(index);
    }
  }
  const std::int64_t total = std::ssize(busy);
  const std::int64_t count = std::min(
      total, std::clamp<std::int64_t>(sample_cells / cells_of(source.bricks.brick), 4, 32));
  auto stride = static_cast<std::int64_t>(0.618 * static_cast<double>(total));
  while (count > 0 && std::gcd(stride, total) != 1) ++stride;
  std::vector<std::int64_t> chosen(count);
  for (std::int64_t at = 0; at < count; ++at) chosen[at] = busy[(total / 3 + at * stride) % total];

  const auto masked = [&](std::int64_t index) { return surveys[index].has_specials; };
  if (const auto first = std::ranges::find_if(busy, masked);
      first != busy.end() && std::ranges::none_of(chosen, masked)) {
    chosen.back() = *first;
  }
  Sample sample{{}, count == 0 ? 1 : static_cast<double>(total) / static_cast<double>(count)};
  if (source.on_gpu() != nullptr) {
    sample.bricks = source.read(chosen);
    return sample;
  }
  // Read together, scattered bricks can leave all of a mapped file resident.
  for (const std::int64_t& index : chosen) sample.bricks.push_back(source.read({&index, 1})[0]);
  return sample;
}

/// Surveys every brick, and finds what may become of the cells.
Tolerance tolerance_for(Source& source, const Options& options, std::vector<Survey>& surveys) {
  const Valid valid{options.fill.value_or(Valid{}.fill)};
  std::vector<std::int64_t> all(source.bricks.count());
  std::iota(all.begin(), all.end(), 0);
  surveys = source.survey(all, valid);
  if (options.target == Target::lossless) return {0, valid};

  Tolerance tolerance = find_extremes(source, valid.fill, surveys);
  tolerance.bound = allowed_error(options, surveys);
  if (options.rewritable) {
    tolerance.lattice = lattice_step(source.dtype, options.target, tolerance);
    tolerance.bound = 0;
  }
  return tolerance;
}

Scheme scheme_for(Source& source, std::span<const Survey> surveys, const Options& options,
                  const Tolerance& tolerance, FitOptions fit) {
  const Sample sample = sample_of(source, surveys, tolerance);
  fit.effort = options.effort;
  fit.brick = source.bricks.brick;
  fit.bricks = source.bricks.count();
  return options.target == Target::psnr && tolerance.bound > 0
             ? scheme_for_error(source, sample, tolerance, fit)
             : fit_scheme(sample, tolerance, fit);
}

class StreamWriter {
 public:
  StreamWriter(const Info& info, const Scheme& scheme, const Sink& sink)
      : directory_{info, Bricks(info.shape, info.brick), {}, {}}, scheme_(scheme), sink_(sink) {
    sink_(stream_start());
  }

  void add(const std::vector<RecordBytes>& records) {
    const std::size_t first = directory_.entries.size();
    directory_.entries.resize(first + records.size());
    std::vector<RecordSummary> summaries(records.size());
    parallel_ranges(std::ssize(records), 1, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t at = from; at < to; ++at)
        summaries[at] = summary_of(records[at], first + at);
    });
    for (std::size_t at = 0; at < records.size(); ++at) {
      const auto& [checksum, role, has_mask] = summaries[at];
      directory_.entries[first + at] = {0, std::ssize(records[at]), checksum};
      if (role) keep(*role);
      if (has_mask) keep(mask_role);
    }
    // A GPU's records lie end to end.
    for (auto record = records.begin(); record != records.end();) {
      const std::byte* const start = record->begin();
      const std::byte* end = start;
      while (record != records.end() && record->begin() == end) end = (record++)->end();
      sink_({start, end});
    }
  }

  void finish() const { sink_(stream_end(directory_)); }

 private:
  [[nodiscard]] RecordSummary summary_of(const RecordBytes& bytes, std::int64_t index) const {
    if (bytes.summary) return *bytes.summary;
    const Record record =
        read_record(bytes, directory_.info.dtype, directory_.bricks.box(index).extent,
                    scheme_.model, format_version);
    if (record.kind != Kind::coded) return {checksum_of(bytes)};
    return {checksum_of(bytes), record.header.role, !record.header.specials.empty()};
  }

  /// The stream has only the recipes that its bricks use.
  void keep(Role role) {
    if (!directory_.model[role]) directory_.model[role] = scheme_.model[role];
  }

  Directory directory_;
  const Scheme& scheme_;
  const Sink& sink_;
};

/// Fills those of `records`, which start at the brick `first`, that are still empty.
void encode_on_cpu(Source& source, const Scheme& scheme, std::int64_t first,
                   std::vector<RecordBytes>& records) {
  std::vector<std::int64_t> missing;
  for (std::int64_t at = 0; at < std::ssize(records); ++at) {
    if (records[at].empty()) missing.push_back(first + at);
  }
  for (std::span rest(missing); !rest.empty();) {
    const auto indices = rest.first(std::min<std::int64_t>(source.batch(), std::ssize(rest)));
    rest = rest.subspan(indices.size());
    const std::vector<Cells> bricks = source.read(indices);
    on_cpu("encode bricks", [&] {
      parallel_for(std::ssize(bricks), [&](std::int64_t at) {
        records[indices[at] - first] = encode_brick(bricks[at], scheme);
      });
    });
  }
}

Info compress(Source& source, Info info, Backend* gpu, const Sink& sink) {
  std::vector<Survey> surveys;
  Scheme scheme;
  std::optional<GpuEncoder> encoder;
  const bool is_max = info.options.effort == Effort::max;
  bool may_refit = !is_max;
  const auto needs_refit = [&](const Scheme& fitted) {
    return may_refit && info.bricks > 1 && fitted.edge_share > most_edge_share;
  };
  FitOptions fit;
  // The search for a PSNR changes the bound after the fit.
  if (gpu != nullptr && info.options.target != Target::psnr) {
    fit.on_mask = [&](const Scheme& partial) {
      if (!needs_refit(partial)) encoder.emplace(*gpu, source, partial, 0, surveys);
    };
    fit.on_tree = [&](const Scheme& partial) {
      if (needs_refit(partial)) return encoder.reset();
      if (encoder) encoder->transform(partial);
    };
    fit.on_weights = [&](const Scheme& partial) {
      if (encoder) encoder->model(partial);
    };
  }
  const auto fit_to = [&](std::int64_t cells) {
    info.brick = choose_brick(info.shape, cells);
    source.bricks = Bricks(info.shape, info.brick);
    info.bricks = source.bricks.count();
    const Tolerance tolerance = tolerance_for(source, info.options, surveys);
    timed_on_cpu("fit recipes",
                 [&] { scheme = scheme_for(source, surveys, info.options, tolerance, fit); });
  };
  fit_to(is_max ? large_brick_cells : brick_cells);
  if (needs_refit(scheme)) {
    may_refit = false;
    fit_to(large_brick_cells);
  }
  info.bound =
      info.options.rewritable ? allowed_error(info.options, surveys) : scheme.tolerance.bound;

  StreamWriter writer(info, scheme, sink);
  for (std::int64_t first = 0; first < info.bricks;) {
    if (gpu != nullptr && !encoder) encoder.emplace(*gpu, source, scheme, first, surveys);
    std::vector<RecordBytes> records =
        encoder ? encoder->finish(scheme)
                : std::vector<RecordBytes>(std::min(source.batch(), info.bricks - first));
    encoder.reset();
    for (std::int64_t at = 0; at < std::ssize(records); ++at) {
      const Survey& survey = surveys[first + at];
      if (is_flat(survey, scheme.tolerance)) records[at] = flat_record(info.dtype, survey);
    }
    encode_on_cpu(source, scheme, first, records);
    timed_on_cpu("write records", [&] { writer.add(records); });
    first += std::ssize(records);
  }
  writer.finish();
  return info;
}

}  // namespace

Info compress(const Field& field, const Options& options, const Sink& sink) {
  const Info info = info_for(field.dtype, field.shape, options);
  if (!field.strides.empty() && field.strides.size() != field.shape.size()) {
    fail("compress: {} strides for the shape {}", field.strides.size(), to_string(field.shape));
  }
  if (field.data == nullptr && element_count(field.shape) > 0) fail("compress: the data is null");
  Backend* const gpu = gpu_for_encoding(info);
  if (const auto source = gpu != nullptr ? uploaded(*gpu, field) : nullptr) {
    return compress(*source, info, gpu, sink);
  }
  HostSource source(field);
  return compress(source, info, gpu, sink);
}

Info compress(const Array& array, const Options& options, const Sink& sink) {
  const Info info = info_for(array.dtype(), array.shape(), options);
  if (const auto source = source_on_gpu(array)) {
    return compress(*source, info, gpu_for_encoding(info), sink);
  }
  return compress({array.bytes().data(), array.dtype(), array.shape()}, options, sink);
}

std::vector<std::byte> compress(const Array& array, const Options& options) {
  Bytes stream;
  compress(array, options, [&](std::span<const std::byte> piece) { append(stream, piece); });
  return stream;
}

}  // namespace shoal::codec
