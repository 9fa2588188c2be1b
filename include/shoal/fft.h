#pragma once

// Discrete Fourier transforms of any length, with NumPy's conventions. f64 and complex128 are
// transformed in double precision, and every other type in single.

#include <shoal/ops.h>

#include <optional>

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

}  // namespace shoal::fft
