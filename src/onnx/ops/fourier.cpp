// Fourier transforms and their windows. ONNX keeps the parts of a number along a last axis, of
// length 1 for a real signal and 2 for a complex one.

#include <shoal/fft.h>

#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/operators.h"
#include "ops/complex.h"
#include "ops/tabulate.h"

namespace shoal::onnx {
namespace {

Array from_parts(const Array& x) {
  require_rank(x, 2);
  if (x.shape(-1) != 1 && x.shape(-1) != 2) {
    fail("the last axis must have 1 part or 2, but the shape is {}", to_string(x.shape()));
  }
  const Array parts = astype(x, real_type(x.dtype()));
  return x.shape(-1) == 1 ? squeeze(parts, {-1}) : from_pairs(parts);
}

Array to_parts(const Array& x, DType dtype) {
  return astype(is_complex(x.dtype()) ? as_pairs(x) : expand_dims(x, {-1}), dtype);
}

std::optional<std::int64_t> find_scalar(const Inputs& in, std::size_t index) {
  const Array* input = in.find(index);
  return input != nullptr ? std::optional(input->item<std::int64_t>()) : std::nullopt;
}

Kernel build_dft(Node& node) {
  const std::int64_t default_axis = node.opset() < 20 ? node.integer("axis", 1) : -2;
  const bool inverse = node.flag("inverse");
  const auto transform =
      node.flag("onesided") ? (inverse ? fft::irfft : fft::rfft) : (inverse ? fft::ifft : fft::fft);
  return [=](const Inputs& in) -> Outputs {
    const Array signal = from_parts(in[0]);
    const int axis = axis_of(in[0], find_scalar(in, 2).value_or(default_axis));
    if (axis == signal.ndim()) fail("the last axis holds parts of numbers, and is no signal axis");
    return {
        to_parts(transform(signal, find_scalar(in, 1), axis, fft::Norm::backward), in[0].dtype())};
  };
}

Kernel build_stft(Node& node) {
  return [onesided = node.flag("onesided", true)](const Inputs& in) -> Outputs {
    // Exporters leave out the axis of parts for a real signal, and ONNX Runtime accepts that.
    const Array signal = in[0].ndim() == 2 ? in[0] : from_parts(in[0]);
    const std::optional<std::int64_t> length = find_scalar(in, 3);
    const Array window =
        in.find(2) != nullptr
            ? in[2]
            : ones({bounded("frame_length", length.value_or(signal.shape(-1)), 1)});
    if (length) require_count("window", window.size(), *length);
    const Array spectrum = fft::stft(
        signal, window, {.hop = in[1].item<std::int64_t>(), .center = false, .onesided = onesided});
    return {to_parts(swapaxes(spectrum, -1, -2), in[0].dtype())};
  };
}

/// a - b cos(t) + c cos(2t). These differ from `fft::hann` and its kin in Hamming's coefficients,
/// and in a periodic window of length 1.
Kernel cosine_window(Node& node, double a, double b, double c) {
  const ElementType& type = element_type(node.integer("output_datatype", f32_code));
  return [=, &type, periodic = node.flag("periodic", true)](const Inputs& in) -> Outputs {
    const std::int64_t size = bounded("size", in[0].item<std::int64_t>(), 0);
    if (size == 0) return {{zeros({0}, type.dtype), type}};
    const double step = 2 * std::numbers::pi / static_cast<double>(periodic ? size : size - 1);
    const auto value_at = [=](std::int64_t i) {
      const double angle = step * static_cast<double>(i);
      return a - b * std::cos(angle) + c * std::cos(2 * angle);
    };
    return {convert_to(tabulate("window", size, DType::f64, value_at), type)};
  };
}

Kernel build_hann_window(Node& node) { return cosine_window(node, 0.5, 0.5, 0); }

Kernel build_blackman_window(Node& node) { return cosine_window(node, 0.42, 0.5, 0.08); }

Kernel build_hamming_window(Node& node) {
  if (node.opset() < 29) return cosine_window(node, 25.0 / 46, 21.0 / 46, 0);
  return cosine_window(node, node.real("alpha", 0.54), node.real("beta", 0.46), 0);
}

/// Triangles whose corners are whole bins, spaced evenly in mels.
Kernel build_mel_weights(Node& node) {
  return [&type = element_type(node.integer("output_datatype", f32_code))](
             const Inputs& in) -> Outputs {
    const std::int64_t bands = bounded("num_mel_bins", in[0].item<std::int64_t>(), 0);
    const std::int64_t length = bounded("dft_length", in[1].item<std::int64_t>(), 0);
    const auto rate = static_cast<double>(bounded("sample_rate", in[2].item<std::int64_t>(), 1));
    const std::int64_t bins = length / 2 + 1;
    const auto bin_of = [=](double hertz) {
      return std::floor(static_cast<double>(length + 1) * hertz / rate);
    };
    const auto low = in[3].item<double>();
    const auto high = in[4].item<double>();
    if (!(low >= 0 && low <= high && bin_of(high) < static_cast<double>(bins))) {
      fail("the edges {} and {} Hz do not fit the sample rate", low, high);
    }
    const double first = std::log1p(low / 700);
    const double step = (std::log1p(high / 700) - first) / static_cast<double>(bands + 2);
    const Array corners = tabulate("mel", bands + 2, DType::f32, [=](std::int64_t at) {
      const double hertz = at == 0 ? low : 700 * std::expm1(first + step * static_cast<double>(at));
      return bin_of(hertz);
    });
    const auto corner = [&](int which) { return slice(corners, 0, which, which + bands); };
    const Array bin = expand_dims(arange(0, bins, 1, real_type(type.dtype)), {1});
    const Array side = where(less(bin, corner(1)), corner(0), corner(2));
    const Array slope = where(equal(side, corner(1)), 0, relu((bin - side) / (corner(1) - side)));
    return {convert_to(where(equal(bin, corner(1)), 1, slope), type)};
  };
}

constexpr Operator fourier_rows[] = {
    {"BlackmanWindow", build_blackman_window}, {"DFT", build_dft, 1, 3},
    {"HammingWindow", build_hamming_window},   {"HannWindow", build_hann_window},
    {"MelWeightMatrix", build_mel_weights, 5}, {"STFT", build_stft, 2, 4},
};

}  // namespace

std::span<const Operator> fourier_operators() { return fourier_rows; }

}  // namespace shoal::onnx
