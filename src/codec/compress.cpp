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
                  const Tolerance& tolerance) {
  const Sample sample = sample_of(source, surveys, tolerance);
  const FitOptions fit{options.effort, source.bricks.brick, source.bricks.count()};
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
    std::vector<Record> parsed(records.size());
    parallel_for(std::ssize(records), [&](std::int64_t at) {
      directory_.entries[first + at] = {0, std::ssize(records[at]), checksum_of(records[at])};
      parsed[at] =
          read_record(records[at], directory_.info.dtype, directory_.bricks.box(first + at).extent,
                      scheme_.model, format_version);
    });
    for (const Record& record : parsed) {
      if (record.kind == Kind::coded) keep(record.header.role);
      if (!record.header.specials.empty()) keep(mask_role);
    }
    for (const RecordBytes& record : records) sink_(record);
  }

  void finish() const { sink_(stream_end(directory_)); }

 private:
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

Info compress(Source& source, Info info, const Sink& sink) {
  std::vector<Survey> surveys;
  Scheme scheme;
  const auto fit_to = [&](std::int64_t cells) {
    info.brick = choose_brick(info.shape, cells);
    source.bricks = Bricks(info.shape, info.brick);
    info.bricks = source.bricks.count();
    const Tolerance tolerance = tolerance_for(source, info.options, surveys);
    timed_on_cpu("fit recipes",
                 [&] { scheme = scheme_for(source, surveys, info.options, tolerance); });
  };
  const bool is_max = info.options.effort == Effort::max;
  fit_to(is_max ? large_brick_cells : brick_cells);
  if (!is_max && info.bricks > 1 && scheme.edge_share > most_edge_share) fit_to(large_brick_cells);
  info.bound =
      info.options.rewritable ? allowed_error(info.options, surveys) : scheme.tolerance.bound;

  Backend* const gpu = gpu_for_encoding(info);
  const std::int64_t batch = gpu != nullptr ? bricks_in_gpu_batch(*gpu, source) : source.batch();
  StreamWriter writer(info, scheme, sink);
  for (std::int64_t first = 0; first < info.bricks; first += batch) {
    const auto part = std::span(surveys).subspan(first, std::min(batch, info.bricks - first));
    std::vector<RecordBytes> records(part.size());
    for (std::size_t at = 0; at < part.size(); ++at) {
      if (is_flat(part[at], scheme.tolerance)) records[at] = flat_record(info.dtype, part[at]);
    }
    if (gpu != nullptr) encode_on_gpu(*gpu, source, scheme, first, part, records);
    encode_on_cpu(source, scheme, first, records);
    timed_on_cpu("write records", [&] { writer.add(records); });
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
  HostSource source(field);
  return compress(source, info, sink);
}

Info compress(const Array& array, const Options& options, const Sink& sink) {
  const Info info = info_for(array.dtype(), array.shape(), options);
  if (const auto source = source_on_gpu(array)) {
    return compress(*source, info, sink);
  }
  return compress({array.bytes().data(), array.dtype(), array.shape()}, options, sink);
}

std::vector<std::byte> compress(const Array& array, const Options& options) {
  Bytes stream;
  compress(array, options, [&](std::span<const std::byte> piece) { append(stream, piece); });
  return stream;
}

}  // namespace shoal::codec
