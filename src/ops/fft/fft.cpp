#include <shoal/fft.h>

#include <cmath>

#include "ops/common.h"

namespace shoal::fft {
namespace {

using Kind = work::Fourier::Kind;

/// With the padding that a prime length needs, positions still fit in 32 bits.
constexpr std::int64_t longest = std::int64_t{1} << 29;

Array transform(std::string_view function, const Array& x, std::optional<std::int64_t> n, int axis,
                Norm norm, Kind kind, bool inverse) {
  axis = normalize_axis(function, axis, x.ndim());
  if (kind == Kind::from_real && is_complex(x.dtype())) {
    fail("{}: the input must be real, not {}", function, name_of(x.dtype()));
  }
  const std::int64_t length =
      n.value_or(kind == Kind::to_real ? 2 * (x.shape(axis) - 1) : x.shape(axis));
  if (length < 1) {
    fail("{}: the length must be at least 1, but is {} along axis {} of {}", function,
         n ? length : 0, axis, to_string(x.shape()));
  }
  if (length > longest)
    unsupported("{}: the length {} is past the limit of 2^29", function, length);

  const auto count = static_cast<double>(length);
  const bool divided = norm == (inverse ? Norm::backward : Norm::forward);
  const double scale = norm == Norm::ortho ? 1 / std::sqrt(count) : divided ? 1 / count : 1;
  const work::Fourier work{{}, length, kind, inverse, scale};

  const DType real = real_type(common_float_type({x}));
  const DType complex = complex_type(real);
  const DType result = kind == Kind::to_real ? real : complex;
  Shape shape = x.shape();
  shape[axis] = work.output_length();
  if (x.size() == 0) return zeros(shape, result);
  return Node::make(primitive::Fourier{axis, work}, result, std::move(shape),
                    {promoted(x, is_complex(x.dtype()) || kind == Kind::to_real ? complex : real)});
}

}  // namespace

Array fft(const Array& x, std::optional<std::int64_t> n, int axis, Norm norm) {
  return transform("fft", x, n, axis, norm, Kind::whole, false);
}

Array ifft(const Array& x, std::optional<std::int64_t> n, int axis, Norm norm) {
  return transform("ifft", x, n, axis, norm, Kind::whole, true);
}

Array rfft(const Array& x, std::optional<std::int64_t> n, int axis, Norm norm) {
  return transform("rfft", x, n, axis, norm, Kind::from_real, false);
}

Array irfft(const Array& x, std::optional<std::int64_t> n, int axis, Norm norm) {
  return transform("irfft", x, n, axis, norm, Kind::to_real, true);
}

}  // namespace shoal::fft
