#include "codec/fit/psnr.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "codec/cpu/brick_decoder.h"
#include "codec/format/directory.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

struct Outcome {
  /// In squares of the wanted error, which keeps them from overflowing.
  double squares = 0;
  double cells = 0;
  double bytes = 0;

  Outcome operator+(const Outcome& other) const {
    return {squares + other.squares, cells + other.cells, bytes + other.bytes};
  }
  /// The error over the one that is wanted.
  [[nodiscard]] double ratio() const { return std::sqrt(squares / std::max(cells, 1.0)); }
};

Outcome round_trip(std::span<const Cells> bricks, const Scheme& scheme, double error) {
  std::vector<Outcome> outcomes(bricks.size());
  parallel_for(std::ssize(bricks), [&](std::int64_t index) {
    const Cells& cells = bricks[index];
    const RecordBytes bytes = encode_brick(cells, scheme);
    const Record record =
        read_record(bytes, cells.dtype, cells.extent, scheme.model, format_version);
    const Cells decoded = decode_brick(record, cells.dtype, cells.extent, scheme.model).cells;
    Outcome outcome{.bytes = static_cast<double>(bytes.size())};
    cells.visit([&]<class T>(std::span<T> values) {
      const std::span<T> results = decoded.as<T>();
      for (std::size_t at = 0; at < values.size(); ++at) {
        if (!scheme.tolerance.valid.has(values[at])) continue;
        const double off = (double{values[at]} - results[at]) / error;
        outcome.squares += off * off;
        ++outcome.cells;
      }
    });
    outcomes[index] = outcome;
  });
  return std::accumulate(outcomes.begin(), outcomes.end(), Outcome{});
}

/// Sets the largest bound found that keeps the error. The error itself is always such a bound.
void tune(Scheme& scheme, double error, const std::function<Outcome()>& measure) {
  constexpr int most_tries = 7;
  constexpr double near_enough = 0.988;  // 0.1 dB
  constexpr double aim = 0.994;
  double& bound = scheme.tolerance.bound;
  double good = error;
  double bad = std::numeric_limits<double>::max();
  for (int tries = 0; tries < most_tries; ++tries) {
    const double ratio = measure().ratio();
    (ratio <= 1 - 1e-9 ? good : bad) = bound;
    if (good == bound && ratio >= near_enough) break;
    // The error grows more slowly than the bound.
    bound *= std::clamp(std::pow(aim / ratio, 1.15), 0.125, 8.0);
    if (!(bound > good && bound < bad)) bound = std::sqrt(good) * std::sqrt(bad);
  }
  bound = good;
}

}  // namespace

Scheme scheme_for_error(Source& source, const Sample& sample, Tolerance tolerance,
                        FitOptions options) {
  const Effort effort = std::exchange(options.effort, Effort::normal);
  double least = std::numeric_limits<double>::infinity();
  FitOptions best = options;
  const double error = tolerance.bound;
  for (const Role role : {predictive_role, wavelet_role}) {
    options.only_role = role;
    // Errors that are even within a bound have a root mean square of that over √3.
    Tolerance guess = tolerance;
    guess.bound = std::min(error * std::sqrt(3.0) * (role == wavelet_role ? 2 : 1),
                           std::numeric_limits<double>::max());
    Scheme scheme = fit_scheme(sample, guess, options);
    const auto measure = [&] { return round_trip(sample.bricks, scheme, error); };
    tune(scheme, error, measure);
    const double bytes = measure().bytes + static_cast<double>(scheme.model_bytes) / sample.share;
    if (bytes >= least) continue;
    least = bytes;
    best = options;
    tolerance = scheme.tolerance;
  }

  best.effort = effort;
  Scheme scheme = fit_scheme(sample, tolerance, best);
  tune(scheme, error, [&] {
    Outcome total;
    for (std::int64_t first = 0; first < source.bricks.count(); first += source.batch()) {
      std::vector<std::int64_t> indices(std::min(source.batch(), source.bricks.count() - first));
      std::iota(indices.begin(), indices.end(), first);
      total = total + round_trip(source.read(indices), scheme, error);
    }
    return total;
  });
  return scheme;
}

}  // namespace shoal::codec
