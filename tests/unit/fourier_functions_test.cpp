// The functions that are composed around the one-axis transforms, against their definitions.

#include <cmath>

#include "base/dtype.h"
#include "fourier_reference.h"
#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;
using fft::ConvolveMode;
using fft::Symmetry;
using Values = std::vector<double>;

class FourierFunctions : public testing::Test {
  const DeviceScope scope_{Device::open("cpu")};
};

Values values_of(const Array& x) { return x.to_vector<double>(); }

/// The transform of a [rows, columns] corner of the matrix `x`, by the double sum.
Signal direct_dft2(const Signal& x, const Shape& given, const Shape& shape) {
  Signal result;
  for_each_index(shape, [&](const Shape& k) {
    Exact& total = result.emplace_back();
    for_each_index(given, [&](const Shape& i) {
      if (i[0] >= shape[0] || i[1] >= shape[1]) return;
      total += x[offset_of(i, given)] * exact_root(i[0] * k[0], shape[0]) *
               exact_root(i[1] * k[1], shape[1]);
    });
  });
  return result;
}

TEST_F(FourierFunctions, SeveralAxes) {
  const Signal x = noise(30, f64);
  const Array matrix = array_of(x, {5, 6}, f64);
  const Signal spectrum = direct_dft2(x, {5, 6}, {5, 6});
  expect_close(fft::fft2(matrix), spectrum, {5, 6}, complex128);
  expect_close(fft::fftn(matrix, {8, 4}), direct_dft2(x, {5, 6}, {8, 4}), {8, 4}, complex128);
  expect_close(fft::fftn(matrix, {-1, 3}, Axes{1, 0}), direct_dft2(x, {5, 6}, {3, 6}), {3, 6},
               complex128);
  const Array whole = array_of(spectrum, {5, 6}, complex128);
  expect_close(fft::ifft2(whole), x, {5, 6}, complex128);
  expect_close(fft::ifftn(whole), x, {5, 6}, complex128);

  const Array half = slice(whole, 1, 0, 4);
  expect_close(fft::rfft2(matrix), signal_of(half), {5, 4}, complex128);
  expect_close(fft::irfft2(half), x, {5, 6}, f64);
  const Array top = slice(whole, 0, 0, 3);
  expect_close(fft::rfftn(matrix, {}, Axes{1, 0}), signal_of(top), {3, 6}, complex128);
  expect_close(fft::irfftn(top, {6, 5}, Axes{1, 0}), x, {5, 6}, f64);
}

TEST_F(FourierFunctions, DefaultAxes) {
  const Array x = ones({2, 3, 4});
  EXPECT_EQ(fft::fftn(x, {5, 6}).shape(), (Shape{2, 5, 6}));
  EXPECT_EQ(real(fft::fftn(x)).to_vector<float>()[0], 24);
  EXPECT_EQ(real(fft::fft2(x)).to_vector<float>()[0], 12);
  EXPECT_EQ(values_of(fft::fftn(x, {}, Axes{})), values_of(x));
  EXPECT_EQ(fft::rfft2(zeros({0, 3, 4})).shape(), (Shape{0, 3, 3}));
}

TEST_F(FourierFunctions, ShiftsAndFrequencies) {
  const Array x = reshape(arange(0, 6), {2, 3});
  EXPECT_EQ(values_of(fft::fftshift(x)), (Values{5, 3, 4, 2, 0, 1}));
  EXPECT_EQ(values_of(fft::fftshift(x, Axes{-1})), (Values{2, 0, 1, 5, 3, 4}));
  EXPECT_EQ(values_of(fft::ifftshift(fft::fftshift(x))), values_of(x));
  EXPECT_EQ(values_of(imag(fft::ifftshift(complex(0, x), Axes{1}))), (Values{1, 2, 0, 4, 5, 3}));
  EXPECT_EQ(fft::fftshift(zeros({0, 1})).shape(), (Shape{0, 1}));
  EXPECT_EQ(values_of(fft::fftfreq(4, 0.125)), (Values{0, 2, -4, -2}));
  EXPECT_EQ(values_of(fft::fftfreq(5, 1, f64)), (Values{0, 0.2, 0.4, -0.4, -0.2}));
  EXPECT_EQ(values_of(fft::rfftfreq(4, 0.125)), (Values{0, 2, 4}));
  EXPECT_EQ(values_of(fft::rfftfreq(5, 1, f64)), (Values{0, 0.2, 0.4}));
}

TEST_F(FourierFunctions, Windows) {
  const auto symmetric = Symmetry::symmetric;
  expect_close(fft::hann(4), {0, 0.5, 1, 0.5}, {4}, f32);
  expect_close(fft::hann(4, symmetric, f64), {0, 0.75, 0.75, 0}, {4}, f64);
  expect_close(fft::hamming(5, symmetric, f64), {0.08, 0.54, 1, 0.54, 0.08}, {5}, f64);
  expect_close(fft::blackman(6), {0, 0.13, 0.63, 1, 0.63, 0.13}, {6}, f32);
  expect_close(fft::bartlett(5), {0, 0.4, 0.8, 0.8, 0.4}, {5}, f32);
  // From numpy.kaiser(5, 8.6).
  expect_close(fft::kaiser(4, 8.6, Symmetry::periodic, f64),
               {0.0013325139979024198, 0.34039362244018856, 1.0, 0.34039362244018856}, {4}, f64);
  expect_close(fft::hann(1), {1}, {1}, f32);
}

/// Frame by frame, for one signal. The margins are reflected.
Signal direct_stft(const Signal& x, const Signal& window, const fft::StftOptions& options,
                   std::int64_t frames) {
  const std::int64_t n = *options.n;
  const std::int64_t last = std::ssize(x) - 1;
  const std::int64_t bins = options.onesided ? n / 2 + 1 : n;
  Signal result(bins * frames);
  for (std::int64_t t = 0; t < frames; ++t) {
    Signal frame(n);
    for (std::int64_t i = 0; i < std::ssize(window); ++i) {
      const std::int64_t place = (n - std::ssize(window)) / 2 + i;
      const std::int64_t at = t * *options.hop + place - (options.center ? n / 2 : 0);
      frame[place] = window[i] * x[last - std::abs(last - std::abs(at))];
    }
    frame = direct_dft(frame);
    for (std::int64_t k = 0; k < bins; ++k) result[k * frames + t] = frame[k];
  }
  return result;
}

/// Two signals of 60 samples, there and back.
void check_stft(DType dtype, std::int64_t window_length, const fft::StftOptions& options,
                std::int64_t frames) {
  const Array window = fft::hamming(window_length, Symmetry::periodic, f64);
  const Signal x = noise(120, dtype);
  Signal expected = direct_stft({x.begin(), x.begin() + 60}, signal_of(window), options, frames);
  const Signal second = direct_stft({x.begin() + 60, x.end()}, signal_of(window), options, frames);
  expected.insert(expected.end(), second.begin(), second.end());
  const Array spectrum = fft::stft(array_of(x, {2, 60}, dtype), window, options);
  expect_close(spectrum, expected, {2, std::ssize(second) / frames, frames}, complex_type(dtype));
  if (*options.hop <= window_length) {
    expect_close(fft::istft(spectrum, window, options, 60), x, {2, 60}, dtype);
  }
}

TEST_P(EachDevice, StftAndItsInverse) { check_stft(f32, 6, {.n = 6, .hop = 2}, 31); }

TEST_F(FourierFunctions, StftOptions) {
  check_stft(f64, 16, {.n = 16, .hop = 4}, 16);
  check_stft(f64, 15, {.n = 15, .hop = 4}, 15);
  check_stft(f64, 11, {.n = 16, .hop = 1}, 61);
  check_stft(f64, 12, {.n = 12, .hop = 8, .center = false}, 7);
  check_stft(f64, 60, {.n = 60, .hop = 7, .center = false}, 1);
  check_stft(f64, 4, {.n = 4, .hop = 10}, 7);
  check_stft(complex128, 10, {.n = 10, .hop = 3, .onesided = false}, 21);
}

TEST_F(FourierFunctions, StftDefaultsAndLengths) {
  Signal x = noise(64, f32);
  const Array window = fft::hann(16);
  const fft::StftOptions options{.pad_mode = PadMode::constant, .norm = fft::Norm::ortho};
  const Array spectrum = fft::stft(array_of(x, {64}, f32), window, options);
  EXPECT_EQ(spectrum.shape(), (Shape{9, 17}));
  expect_close(fft::istft(spectrum, window, options), x, {64}, f32);
  expect_close(fft::istft(spectrum, window, options, 3), {x.begin(), x.begin() + 3}, {3}, f32);
  EXPECT_EQ(values_of(slice(fft::istft(spectrum, window, options, 80), 0, 72, {})), Values(8, 0));
  // The first frame holds the window's second half, whose sum is 4.5, over the root of 16.
  EXPECT_NEAR(values_of(real(fft::stft(ones({64}), window, options)))[0], 4.5 / 4, 1e-6);
}

/// Compares with the part of the full convolution of two matrices that starts at `first`.
void check_convolution(const Shape& a_shape, DType a_type, const Shape& b_shape, DType b_type,
                       ConvolveMode mode, const Shape& first, const Shape& shape) {
  const Signal a = noise(count_of(a_shape), a_type, 1);
  const Signal b = noise(count_of(b_shape), b_type, 2);
  Signal expected(count_of(shape));
  for_each_index(a_shape, [&](const Shape& i) {
    for_each_index(b_shape, [&](const Shape& j) {
      const Shape k = {i[0] + j[0] - first[0], i[1] + j[1] - first[1]};
      if (k[0] < 0 || k[1] < 0 || k[0] >= shape[0] || k[1] >= shape[1]) return;
      expected[offset_of(k, shape)] += a[offset_of(i, a_shape)] * b[offset_of(j, b_shape)];
    });
  });
  expect_close(fft::convolve(array_of(a, a_shape, a_type), array_of(b, b_shape, b_type), mode),
               expected, shape, promote(a_type, b_type));
}

TEST_P(EachDevice, FftConvolution) {
  check_convolution({3, 4}, f32, {1, 3}, f32, ConvolveMode::same, {0, 1}, {3, 4});
}

TEST_F(FourierFunctions, ConvolutionModes) {
  using enum ConvolveMode;
  check_convolution({9, 20}, f64, {4, 7}, f64, full, {0, 0}, {12, 26});
  check_convolution({9, 20}, complex128, {4, 7}, f64, same, {1, 3}, {9, 20});
  check_convolution({4, 7}, f32, {9, 20}, complex64, same, {4, 9}, {4, 7});
  check_convolution({9, 20}, f32, {4, 7}, f32, valid, {3, 6}, {6, 14});
  check_convolution({4, 7}, complex64, {9, 20}, complex64, valid, {3, 6}, {6, 14});
  check_convolution({5, 1}, f32, {1, 3}, f32, full, {0, 0}, {5, 3});
}

TEST_F(FourierFunctions, ConvolutionOverSomeAxes) {
  const Array a = reshape(arange(0, 6), {3, 2});
  const Array b(std::vector{1, 1, 1, -1}, {2, 2});
  expect_close(fft::convolve(a, b, ConvolveMode::full, Axes{0}), {0, 1, 2, 2, 6, 2, 4, -5}, {4, 2},
               f64);
  expect_close(fft::convolve(a, ones({2, 1}, f64), ConvolveMode::valid, Axes{0}), {2, 4, 6, 8},
               {2, 2}, f64);
}

TEST_F(FourierFunctions, MistakesAreNamed) {
  const Array x = ones({4, 6});
  const Array window = fft::hann(4);
  const Array spectrum = fft::stft(x, window);
  EXPECT_ERROR(fft::fft(x, {}, 2), "fft", "axis 2");
  EXPECT_ERROR(fft::ifft(x, 0), "ifft", "at least 1");
  EXPECT_ERROR(fft::irfft(ones({1})), "irfft", "at least 1");
  EXPECT_ERROR(fft::rfft(spectrum), "must be real");
  EXPECT_ERROR(fft::fft2(window), "fft2", "axis -2");
  EXPECT_ERROR(fft::fftn(x, {4}, Axes{0, 1}), "fftn", "[4]", "2 axes");
  EXPECT_ERROR(fft::rfftn(x, {}, Axes{}), "rfftn", "no axis");
  EXPECT_ERROR(fft::fftshift(x, Axes{3}), "fftshift", "axis 3");
  EXPECT_ERROR(fft::rfftfreq(0), "rfftfreq", "at least 1");
  EXPECT_ERROR(fft::fftfreq(4, 0), "spacing");
  EXPECT_ERROR(fft::hann(4, Symmetry::periodic, i32), "hann", "i32");
  EXPECT_ERROR(fft::kaiser(4, 1000), "beta");
  EXPECT_ERROR(fft::stft(x, x), "stft", "window", "[4, 6]");
  EXPECT_ERROR(fft::stft(x, window, {.n = 3}), "does not fit");
  EXPECT_ERROR(fft::stft(x, window, {.hop = 0}), "hop");
  EXPECT_ERROR(fft::stft(x, window, {.n = 8, .center = false}), "6 samples", "frame of 8");
  EXPECT_ERROR(fft::stft(spectrum, window), "onesided");
  EXPECT_ERROR(fft::istft(spectrum, fft::hann(8)), "istft", "[..., 5, frames]");
  EXPECT_ERROR(fft::istft(spectrum, window, {.hop = 4}), "all zero");
  EXPECT_ERROR(fft::istft(spectrum, window, {.hop = 5}), "gaps");
  EXPECT_ERROR(fft::convolve(x, window), "convolve", "[4, 6] and [4]");
  EXPECT_ERROR(fft::convolve(x, ones({0, 2})), "length 0");
  EXPECT_ERROR(fft::convolve(x, ones({5, 2}), ConvolveMode::valid), "fit inside");
  EXPECT_ERROR(fft::convolve(x, ones({5, 2}), ConvolveMode::full, Axes{1}), "axis 0", "broadcast");
}

}  // namespace
}  // namespace shoal::test
