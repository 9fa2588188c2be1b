// The short-time Fourier transform and its inverse.

#include <shoal/fft.h>

#include <algorithm>
#include <numeric>

#include "ops/common.h"

namespace shoal::fft {
namespace {

/// PyTorch's bound on the sum of squared windows, below which a sample counts as lost.
constexpr double least_coverage = 1e-11;

/// `x` with its last `count` axes reshaped to `tail`.
Array with_tail(const Array& x, int count, const Shape& tail) {
  Shape shape(x.shape().begin(), x.shape().end() - count);
  shape.insert(shape.end(), tail.begin(), tail.end());
  return reshape(x, std::move(shape));
}

struct Framing {
  std::int64_t n;
  std::int64_t hop;
  std::int64_t margin;  ///< what centring adds at each end
  Array window;         ///< of length n, in the signal's precision
};

Framing framing_of(std::string_view function, const Array& window, const StftOptions& options,
                   DType dtype) {
  if (window.ndim() != 1 || window.size() == 0 || is_complex(window.dtype())) {
    fail("{}: the window must be a real vector with a value or more, not {} {}", function,
         name_of(window.dtype()), to_string(window.shape()));
  }
  const std::int64_t n = options.n.value_or(window.size());
  if (n < window.size()) {
    fail("{}: a window of {} does not fit in frames of {}", function, window.size(), n);
  }
  const std::int64_t hop = options.hop.value_or(std::max<std::int64_t>(n / 4, 1));
  if (hop < 1) fail("{}: the hop must be at least 1, but is {}", function, hop);
  const std::int64_t spare = n - window.size();
  return {n, hop, options.center ? n / 2 : 0,
          pad_along(astype(window, real_type(dtype)), -1, spare / 2, spare - spare / 2)};
}

/// From [..., samples] to [..., frames, n].
Array split_frames(const Array& x, std::int64_t n, std::int64_t hop) {
  Shape shape = x.shape();
  shape.back() = 1 + (x.shape(-1) - n) / hop;
  shape.push_back(n);
  return Node::make(primitive::Frames{std::min(hop, x.shape(-1))}, x.dtype(), std::move(shape),
                    {x});
}

/// From [..., frames, n] to [..., samples], with each frame added `hop` after the one before.
Array overlap_add(const Array& x, std::int64_t hop) {
  const std::int64_t frames = x.shape(-2);
  const std::int64_t n = x.shape(-1);
  const std::int64_t parts = ceil_div(n, hop);
  // Row p holds part p of every frame, then zeros. Read again with rows one hop shorter, it starts
  // p hops later, which is where it belongs.
  Array rows = with_tail(pad_along(x, -1, 0, parts * hop - n), 1, {parts, hop});
  rows = pad_along(swapaxes(rows, -2, -3), -2, 0, parts);
  rows = with_tail(rows, 3, {parts * (frames + parts) * hop});
  const std::int64_t width = (frames + parts - 1) * hop;
  rows = with_tail(slice(rows, -1, 0, parts * width), 1, {parts, width});
  return slice(sum(rows, Axes{-2}), -1, 0, (frames - 1) * hop + n);
}

}  // namespace

Array stft(const Array& x, const Array& window, const StftOptions& options) {
  const auto [n, hop, margin, weights] = framing_of("stft", window, options, x.dtype());
  if (x.ndim() == 0 || x.shape(-1) == 0) fail("stft: {} has no samples", to_string(x.shape()));
  if (x.shape(-1) + 2 * margin < n) {
    fail("stft: {} samples do not fill a frame of {}", x.shape(-1), n);
  }
  if (options.onesided && is_complex(x.dtype())) {
    fail("stft: a complex signal has no one-sided spectrum: set onesided to false");
  }
  const Array frames = split_frames(pad_along(x, -1, margin, margin, options.pad_mode), n, hop);
  return swapaxes((options.onesided ? rfft : fft)(frames * weights, n, -1, options.norm), -1, -2);
}

Array istft(const Array& spectrum, const Array& window, const StftOptions& options,
            std::optional<std::int64_t> length) {
  const auto [n, hop, margin, weights] = framing_of("istft", window, options, spectrum.dtype());
  const std::int64_t bins = options.onesided ? n / 2 + 1 : n;
  if (spectrum.ndim() < 2 || spectrum.shape(-2) != bins || spectrum.shape(-1) == 0) {
    fail("istft: the spectrum must be [..., {}, frames] with a frame or more, not {}", bins,
         to_string(spectrum.shape()));
  }
  if (hop > n) fail("istft: a hop of {} leaves gaps between frames of {}", hop, n);
  const std::int64_t count = spectrum.shape(-1);
  const std::int64_t covered = (count - 1) * hop + n - margin;
  const std::int64_t wanted = length.value_or(covered - margin);
  if (wanted < 1) fail("istft: the length must be at least 1, but is {}", wanted);
  const std::int64_t kept = std::min(wanted, covered);
  const auto joined = [&, hop = hop, start = margin](const Array& frames) {
    return slice(overlap_add(frames, hop), -1, start, start + kept);
  };

  const Array coverage = joined(broadcast_to(square(weights), {count, n}));
  if (min(coverage).item<double>() < least_coverage) {
    fail(
        "istft: the windows are all zero at some sample: use a shorter hop than {}, center, or a "
        "window without zeros",
        hop);
  }
  const Array frames =
      (options.onesided ? irfft : ifft)(swapaxes(spectrum, -1, -2), n, -1, options.norm);
  return pad_along(joined(frames * weights) / coverage, -1, 0, wanted - kept);
}

}  // namespace shoal::fft
