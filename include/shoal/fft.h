#pragma once

// Discrete Fourier transforms of any length, with NumPy's conventions. f64, complex128 and integers
// of 32 or 64 bits are transformed in double precision, and every other type in single.

#include <shoal/ops.h>

#include <optional>

#pragma GCC visibility push(default)
namespace shoal::fft {

/// Which direction is divided by the length. With `ortho`, both are divided by its root.
enum class Norm : std::uint8_t { backward, ortho, forward };

/// `n` is the transform's length: the input is cut or padded with zeros to fit.
Array fft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
          Norm norm = Norm::backward);
Array ifft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
           Norm norm = Norm::backward);
/// The first n / 2 + 1 outputs for a real input.
Array rfft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
           Norm norm = Norm::backward);
/// `n` is the real output's length; by default, 2 * (the input's - 1).
Array irfft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
            Norm norm = Norm::backward);

// Several axes. `s` has the length along each of `axes`, where -1 keeps the input's. Without
// `axes`, they are the last as many as `s` has, or all. The real forms halve the last of `axes`.

Array fftn(const Array& x, const Shape& s = {}, const std::optional<Axes>& axes = {},
           Norm norm = Norm::backward);
Array ifftn(const Array& x, const Shape& s = {}, const std::optional<Axes>& axes = {},
            Norm norm = Norm::backward);
Array rfftn(const Array& x, const Shape& s = {}, const std::optional<Axes>& axes = {},
            Norm norm = Norm::backward);
Array irfftn(const Array& x, const Shape& s = {}, const std::optional<Axes>& axes = {},
             Norm norm = Norm::backward);

Array fft2(const Array& x, const Shape& s = {}, const Axes& axes = {-2, -1},
           Norm norm = Norm::backward);
Array ifft2(const Array& x, const Shape& s = {}, const Axes& axes = {-2, -1},
            Norm norm = Norm::backward);
Array rfft2(const Array& x, const Shape& s = {}, const Axes& axes = {-2, -1},
            Norm norm = Norm::backward);
Array irfft2(const Array& x, const Shape& s = {}, const Axes& axes = {-2, -1},
             Norm norm = Norm::backward);

// Frequencies

/// Moves the zero frequency to the middle of `axes`, by default all.
Array fftshift(const Array& x, const std::optional<Axes>& axes = {});
Array ifftshift(const Array& x, const std::optional<Axes>& axes = {});
/// The frequency of each output, for `n` samples that lie `spacing` apart.
Array fftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);
Array rfftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::f32);

// Windows

/// A periodic window, for spectra, is the symmetric one of length n + 1 without its last value.
enum class Symmetry : std::uint8_t { periodic, symmetric };

Array hann(std::int64_t n, Symmetry symmetry = Symmetry::periodic, DType dtype = DType::f32);
Array hamming(std::int64_t n, Symmetry symmetry = Symmetry::periodic, DType dtype = DType::f32);
Array blackman(std::int64_t n, Symmetry symmetry = Symmetry::periodic, DType dtype = DType::f32);
Array bartlett(std::int64_t n, Symmetry symmetry = Symmetry::periodic, DType dtype = DType::f32);
Array kaiser(std::int64_t n, double beta, Symmetry symmetry = Symmetry::periodic,
             DType dtype = DType::f32);

// Short-time transforms, with PyTorch's conventions

struct StftOptions {
  /// The length of a frame; by default, the window's. A shorter window lies in its middle.
  std::optional<std::int64_t> n = {};
  /// The distance between frames; by default, n / 4.
  std::optional<std::int64_t> hop = {};
  /// Extends both ends of the signal by n / 2, so that frame t is centred on sample t * hop.
  bool center = true;
  PadMode pad_mode = PadMode::reflect;
  /// The signal is real, and the spectrum has n / 2 + 1 frequencies instead of n.
  bool onesided = true;
  Norm norm = Norm::backward;
};

/// From [..., samples] to [..., frequencies, frames].
Array stft(const Array& x, const Array& window, const StftOptions& options = {});
/// The least-squares inverse, cut or padded with zeros to `length` samples. Throws if the windows
/// leave a sample uncovered.
Array istft(const Array& spectrum, const Array& window, const StftOptions& options = {},
            std::optional<std::int64_t> length = {});

// Convolution

/// Every overlap; the middle of that, as long as the first input; or the complete overlaps alone.
enum class ConvolveMode : std::uint8_t { full, same, valid };

/// Linear convolution over `axes`, by default all, as SciPy's `fftconvolve`. The inputs have the
/// same number of axes, and the other axes broadcast.
Array convolve(const Array& a, const Array& b, ConvolveMode mode = ConvolveMode::full,
               const std::optional<Axes>& axes = {});

}  // namespace shoal::fft
#pragma GCC visibility pop
