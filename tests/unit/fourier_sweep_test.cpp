// The accuracy of the one-axis transforms. By default every length to 1024 runs on the CPU, and the
// GPU gets a sample of each kind of plan. SHOAL_FULL_SWEEP=1 runs everything on both.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

#include "base/dtype.h"
#include "fourier_reference.h"
#include "platform/os.h"
#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;
using fft::Norm;

struct Form {
  const char* name;
  decltype(fft::fft)* transform;
  bool inverse;
  bool real;

  [[nodiscard]] DType input(DType dtype) const {
    return real && !inverse ? dtype : complex_type(dtype);
  }
  [[nodiscard]] DType output(DType dtype) const {
    return real && inverse ? dtype : complex_type(dtype);
  }
  [[nodiscard]] std::int64_t outputs(std::int64_t n) const {
    return real && !inverse ? n / 2 + 1 : n;
  }
};

constexpr Form forward{"fft", fft::fft, false, false};
constexpr Form backward{"ifft", fft::ifft, true, false};
constexpr Form from_real{"rfft", fft::rfft, false, true};
constexpr Form to_real{"irfft", fft::irfft, true, true};
constexpr std::array all_forms = {forward, backward, from_real, to_real};

bool full_sweep() { return environment("SHOAL_FULL_SWEEP") == "1"; }

/// Fails if work leaves the device during its life, unless that is for want of f64.
class StaysOnDevice {
 public:
  explicit StaysOnDevice(DType dtype) : dtype_(dtype) {}
  ~StaysOnDevice() {
    const DeviceInfo& info = current_device().info();
    if (is_double(dtype_) && info.id != "cpu" && std::ranges::count(info.features, "f64") == 0)
      return;
    EXPECT_EQ(counters().cpu_fallbacks, before_);
  }

 private:
  DType dtype_;
  std::int64_t before_ = counters().cpu_fallbacks;
};

TEST(FourierReference, AgreesWithTheDefinition) {
  ASSERT_GT(std::numeric_limits<long double>::digits, std::numeric_limits<double>::digits);
  for (const int n : {1, 2, 3, 4, 12, 97, 512, 1009}) {
    const Signal fast = fast_dft(noise(n), n);
    const Signal direct = direct_dft(noise(n));
    for (int k = 0; k < n; ++k) ASSERT_LT(std::abs(fast[k] - direct[k]), 2e-17 * std::sqrt(n)) << n;
  }
}

// Lengths

struct Lengths {
  std::string device;
  Shape lengths;
  std::vector<DType> dtypes = {f32, f64};
  std::vector<Form> forms = {all_forms.begin(), all_forms.end()};
};

std::ostream& operator<<(std::ostream& stream, const Lengths& group) {
  stream << group.device << "_" << group.lengths.front();
  return group.lengths.size() == 1 ? stream : stream << "_to_" << group.lengths.back();
}

std::int64_t next_prime(std::int64_t n) {
  for (std::int64_t factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0) return next_prime(n + 1);
  }
  return n;
}

/// Past 1024 and up to `longest`, in rising order.
Shape long_lengths(std::int64_t longest) {
  Shape lengths = {2048,       4096,        8192,         1 << 14,     1 << 16,   1 << 17,
                   1 << 20,    1 << 22,     1 << 24,      6561,        78125,     117649,
                   161051,     371293,      14348907,     30030,       510510,    9699690,
                   44100,      1000000,     4099,         65537,       1048583,   16777213,
                   37 * 37,    257 * 257,   1009 * 1009,  4093 * 4093, 2 * 10007, 17 << 12,
                   1009 << 10, 1021 * 1031, (1 << 24) - 1};
  // From each of several octaves: any length, a prime, and a product of small primes.
  std::mt19937 generator(1);
  for (std::int64_t low = 1 << 10; low < 1 << 23; low *= 4) {
    lengths.push_back(low + 1 + generator() % low);
    lengths.push_back(next_prime(low + generator() % low));
    std::int64_t smooth = 1;
    while (smooth <= low) smooth *= 2 + generator() % 3 + (smooth < 200 ? generator() % 10 : 0);
    lengths.push_back(smooth);
  }
  std::erase_if(lengths, [&](std::int64_t n) { return n > longest; });
  std::ranges::sort(lengths);
  lengths.erase(std::unique(lengths.begin(), lengths.end()), lengths.end());
  return lengths;
}

std::vector<Lengths> length_groups() {
  std::vector<Lengths> groups;
  const auto add_all = [&](const char* device, std::int64_t longest) {
    for (std::int64_t first = 1; first <= 1024; first += 8) {
      Shape& lengths = groups.emplace_back(Lengths{device, Shape(8)}).lengths;
      std::iota(lengths.begin(), lengths.end(), first);
    }
    for (const std::int64_t n : long_lengths(longest)) groups.push_back({device, {n}});
  };
  add_all("cpu", full_sweep() ? 1 << 24 : 1 << 17);
  if (full_sweep()) {
    add_all("gpu", 1 << 24);
    return groups;
  }
  // A software driver takes about a second to compile each pipeline.
  groups.insert(groups.end(), {{"gpu", {1}, {f32}, {forward, to_real}},
                               {"gpu", {67}, {f32}, {forward, from_real}},
                               {"gpu", {17, 57}, {f32}, {forward, to_real}},
                               {"gpu", {60}, {f64}},
                               {"gpu", {1001}, {f32}, {backward, from_real, to_real}},
                               {"gpu", {1024}, {f32}},
                               // In two pieces, with 32 KiB of workgroup memory and with 48.
                               {"gpu", {8000, 16384}, {f32}, {forward}},
                               {"gpu", {10007}, {f32}, {forward}},
                               {"gpu", {61440}, {f32}, {backward, from_real}}});
  return groups;
}

/// An input and its transform.
struct Problem {
  Signal input;
  Signal expected;
};

/// Every form follows by symmetry from rows of `x` and their `spectra`, which are slow to compute.
Problem problem_for(const Form& form, const Signal& x, const Signal& spectra, std::int64_t n) {
  if (!form.real) return form.inverse ? Problem{spectra, x} : Problem{x, spectra};
  Signal reals;
  Signal halves;
  for (const Exact& value : x) reals.emplace_back(value.real());
  for (auto row = spectra.begin(); row != spectra.end(); row += n) {
    for (std::int64_t k = 0; k <= n / 2; ++k) {
      halves.push_back((row[k] + std::conj(row[(n - k) % n])) / 2.0L);
    }
  }
  return form.inverse ? Problem{halves, reals} : Problem{reals, halves};
}

class FourierLengths : public testing::TestWithParam<Lengths> {};

TEST_P(FourierLengths, AreAccurate) {
  const DeviceScope scope(Device::open(GetParam().device));
  std::map<DType, double> worst;
  for (const std::int64_t n : GetParam().lengths) {
    // An odd number of rows leaves part of a vector or a workgroup unused.
    const std::int64_t rows = n <= 1024 ? 11 : n <= 1 << 14 ? 3 : 1;
    const Signal x = noise(rows * n);
    const Signal spectra = fast_dft(x, n);
    for (const Form& form : GetParam().forms) {
      SCOPED_TRACE(fmt::format("{} of length {}", form.name, n));
      const auto [input, expected] = problem_for(form, x, spectra, n);
      for (const DType dtype : GetParam().dtypes) {
        const StaysOnDevice stays(dtype);
        const Array given = array_of(input, {rows, std::ssize(input) / rows}, form.input(dtype));
        const double error = expect_close(form.transform(given, n, -1, Norm::backward), expected,
                                          {rows, form.outputs(n)}, form.output(dtype));
        worst[dtype] = std::max(worst[dtype], error);
      }
    }
  }
  for (const auto& [dtype, error] : worst) {
    RecordProperty(fmt::format("{}_error", name_of(dtype)), fmt::format("{:.2e}", error));
  }
}

INSTANTIATE_TEST_SUITE_P(, FourierLengths, testing::ValuesIn(length_groups()),
                         testing::PrintToStringParamName());

// Axes, padding and norms

/// NumPy's definition of one line's transform.
Signal transformed_line(const Form& form, Signal line, std::int64_t n, Norm norm) {
  if (form.real && form.inverse) {
    line.resize(n / 2 + 1);
    while (std::ssize(line) < n) line.push_back(std::conj(line[n - line.size()]));
  }
  line.resize(n);
  if (form.inverse) std::reverse(line.begin() + 1, line.end());
  line = n < 16 ? direct_dft(line) : fast_dft(line, n);
  line.resize(form.outputs(n));
  const bool divided = form.inverse ? norm == Norm::backward : norm == Norm::forward;
  for (Exact& value : line) {
    if (form.real && form.inverse) value.imag(0);
    value /= norm == Norm::ortho ? std::sqrt(1.0L * n) : divided ? 1.0L * n : 1.0L;
  }
  return line;
}

void check_along(const Form& form, const Array& x, int axis, std::int64_t n,
                 Norm norm = Norm::backward) {
  SCOPED_TRACE(fmt::format("{} of length {} along axis {} of {} {}, norm {}", form.name, n, axis,
                           name_of(x.dtype()), text_of(x.shape()), static_cast<int>(norm)));
  const StaysOnDevice stays(x.dtype());
  // Before `x` is read, which would make a view contiguous.
  const Array result = form.transform(x, n, axis, norm);
  eval({result});

  const Signal values = signal_of(x);
  const std::int64_t length = x.shape(axis);
  const std::int64_t inner = count_of({x.shape().begin() + axis + 1, x.shape().end()});
  Shape shape = x.shape();
  shape[axis] = form.outputs(n);
  Signal expected(count_of(shape));
  for (std::int64_t index = 0; index < x.size() / length; ++index) {
    const auto [outer, lane] = std::lldiv(index, inner);
    Signal line(length);
    for (std::int64_t i = 0; i < length; ++i) line[i] = values[(outer * length + i) * inner + lane];
    line = transformed_line(form, line, n, norm);
    for (std::int64_t k = 0; k < shape[axis]; ++k) {
      expected[(outer * shape[axis] + k) * inner + lane] = line[k];
    }
  }
  expect_close(result, expected, shape, form.output(real_type(x.dtype())));
}

Array noise_array(const Shape& shape, DType dtype) {
  return array_of(noise(count_of(shape)), shape, dtype);
}

struct Variant {
  std::string device;
  DType dtype;
  Form form;

  [[nodiscard]] bool quick() const { return device == "gpu" && !full_sweep(); }
};

std::ostream& operator<<(std::ostream& stream, const Variant& variant) {
  return stream << variant.device << "_" << name_of(variant.dtype) << "_" << variant.form.name;
}

std::vector<Variant> variants() {
  std::vector<Variant> all;
  for (const char* device : {"cpu", "gpu"}) {
    for (const Form& form : all_forms) {
      all.push_back({device, f32, form});
      if (!all.back().quick()) all.push_back({device, f64, form});
    }
  }
  return all;
}

class FourierForms : public testing::TestWithParam<Variant> {
 protected:
  const Form form = GetParam().form;
  const DType input = form.input(GetParam().dtype);
  const bool quick = GetParam().quick();
  const DeviceScope scope{Device::open(GetParam().device)};
};

TEST_P(FourierForms, EveryAxis) {
  std::vector<Shape> shapes = {{6, 6, 6}};
  if (!quick) {
    shapes.insert(shapes.end(), {{12, 35, 17}, {64, 1, 101}, {3, 8192, 5}, {4099, 2, 3}});
    // Columns that pass through workgroup memory in two pieces, four and two at a time.
    shapes.insert(shapes.end(), {{3, 4096, 12}, {3, 8192, 2}});
  }
  for (const Shape& shape : shapes) {
    for (int axis = 0; axis < 3; ++axis)
      check_along(form, noise_array(shape, input), axis, shape[axis]);
  }
}

TEST_P(FourierForms, PaddingAndTruncation) {
  for (const std::int64_t n : quick ? Shape{6} : Shape{1, 6, 15, 97, 256, 10007, 1 << 15}) {
    for (const std::int64_t given :
         quick ? Shape{3, 9} : Shape{1, n / 3 + 1, n / 2 + 2, 2 * n + 1}) {
      check_along(form, noise_array({3, given}, input), 1, n);
      if (!quick) check_along(form, noise_array({given, 3}, input), 0, n);
    }
  }
}

TEST_P(FourierForms, Norms) {
  for (const std::int64_t n : quick ? Shape{6} : Shape{6, 15, 97, 10007, 1 << 15}) {
    for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward}) {
      check_along(form, noise_array({3, n}, input), 1, n, norm);
    }
  }
}

TEST_P(FourierForms, Views) {
  const auto block = [&] { return noise_array({5, 13, 12}, input); };
  check_along(form, slice(block(), 2, 1, 7), 2, 6);
  if (quick) return;
  for (int axis = 0; axis < 3; ++axis) {
    check_along(form, transpose(block(), {2, 0, 1}), axis, 12);
    check_along(form, slice(block(), axis, {}, {}, -2), axis, 7);
    check_along(form, broadcast_to(slice(block(), 1, 3, 4), {5, 4, 12}), axis, 4);
  }
}

TEST_P(FourierForms, MoreRowsThanOneDispatchDimension) {
  check_along(form, noise_array({70001, 6}, input), 1, 6);
}

INSTANTIATE_TEST_SUITE_P(, FourierForms, testing::ValuesIn(variants()),
                         testing::PrintToStringParamName());

TEST_P(EachDevice, ComplexFormsTakeRealInput) {
  check_along(forward, noise_array({3, 6}, f32), 1, 6);
  check_along(backward, noise_array({3, 6}, f32), 1, 6);
}

// Large arrays

/// Past this, filling one binding takes too much of the host's memory for a quick run.
constexpr std::int64_t largest_tested_binding = std::int64_t{1} << 28;

/// Rows repeat with a prime period, so a slice that starts at the wrong row shows.
void check_many_rows(std::int64_t rows, std::int64_t n) {
  constexpr std::int64_t period = 251;
  const Signal pattern = signal_of(noise_array({period, n}, complex64));
  std::vector<std::complex<float>> values(rows * n);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = pattern[i % pattern.size()];
  const StaysOnDevice stays(f32);
  const Array result = fft::fft(Array(values, {rows, n}), n);
  const auto actual = result.values<std::complex<float>>();
  for (std::int64_t first = 0; first < period; ++first) {
    const auto line = pattern.begin() + first * n;
    const Signal exact = transformed_line(forward, {line, line + n}, n, Norm::backward);
    for (std::int64_t row = first; row < rows; row += period) {
      long double difference = 0;
      long double size = 0;
      for (std::int64_t k = 0; k < n; ++k) {
        difference += std::norm(Exact(actual[row * n + k]) - exact[k]);
        size += std::norm(exact[k]);
      }
      ASSERT_LE(std::sqrt(difference / size), error_bound(f32)) << "row " << row;
    }
  }
}

TEST_P(GpuOnly, FourierOfMoreWorkgroupsThanOneDispatchDimension) {
  if (!full_sweep()) GTEST_SKIP() << "needs SHOAL_FULL_SWEEP=1";
  check_many_rows(70001, 2048);
}

TEST_P(GpuOnly, FourierOfAnArrayPastOneBindingIsSliced) {
  const std::int64_t limit = current_device().info().max_array_bytes;
  if (limit > largest_tested_binding * (full_sweep() ? 16 : 1)) {
    GTEST_SKIP() << "needs SHOAL_GPU_LIMITS=default";
  }
  check_many_rows(limit / 8 / 1024 + 77, 1024);
}

TEST_P(GpuOnly, OneFourierTransformPastOneBindingIsRefused) {
  const std::int64_t limit = current_device().info().max_array_bytes;
  if (limit > largest_tested_binding) GTEST_SKIP() << "needs SHOAL_GPU_LIMITS=default";
  const Array x = noise_array({16}, complex64);
  EXPECT_THROW((void)fft::fft(x, limit / 4).bytes(), Unsupported);
  EXPECT_ERROR(fft::fft(x, limit / 4).bytes(), "fft", "past the limit", "CPU");
}

}  // namespace
}  // namespace shoal::test
