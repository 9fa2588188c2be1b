// Transforms over several axes, as one transform along each.

#include <shoal/fft.h>

#include <numeric>
#include <ranges>
#include <span>

#include "ops/common.h"

namespace shoal::fft {
namespace {

struct Step {
  int axis;
  std::int64_t length;
};

std::vector<Step> steps_of(std::string_view function, const Array& x, const Shape& s,
                           const std::optional<Axes>& given) {
  Axes axes(s.empty() ? x.ndim() : s.size());
  std::iota(axes.begin(), axes.end(), -std::ssize(axes));
  if (given) axes = *given;
  if (!s.empty() && s.size() != axes.size()) {
    fail("{}: the lengths {} are not one for each of {} axes", function, to_string(s), axes.size());
  }
  std::vector<Step> steps;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = normalize_axis(function, axes[i], x.ndim());
    steps.push_back({axis, s.empty() || s[i] == -1 ? x.shape(axis) : s[i]});
  }
  return steps;
}

/// Each result replaces the one before, which would keep its memory if it were held.
Array along_each(decltype(fft) transform, Array x, std::span<const Step> steps, Norm norm) {
  for (const Step& step : std::views::reverse(steps))
    x = transform(x, step.length, step.axis, norm);
  return x;
}

/// Removes the step whose axis is halved.
Step take_real_step(std::string_view function, std::vector<Step>& steps) {
  if (steps.empty()) fail("{}: there is no axis to transform", function);
  const Step last = steps.back();
  steps.pop_back();
  return last;
}

Array rfft_over(std::string_view function, const Array& x, const Shape& s,
                const std::optional<Axes>& axes, Norm norm) {
  std::vector<Step> steps = steps_of(function, x, s, axes);
  const Step last = take_real_step(function, steps);
  return along_each(fft, rfft(x, last.length, last.axis, norm), steps, norm);
}

Array irfft_over(std::string_view function, const Array& x, const Shape& s,
                 const std::optional<Axes>& axes, Norm norm) {
  std::vector<Step> steps = steps_of(function, x, s, axes);
  const Step last = take_real_step(function, steps);
  const auto length = s.empty() ? std::nullopt : std::optional(last.length);
  return irfft(along_each(ifft, x, steps, norm), length, last.axis, norm);
}

}  // namespace

Array fftn(const Array& x, const Shape& s, const std::optional<Axes>& axes, Norm norm) {
  return along_each(fft, x, steps_of("fftn", x, s, axes), norm);
}

Array fft2(const Array& x, const Shape& s, const Axes& axes, Norm norm) {
  return along_each(fft, x, steps_of("fft2", x, s, axes), norm);
}

Array ifftn(const Array& x, const Shape& s, const std::optional<Axes>& axes, Norm norm) {
  return along_each(ifft, x, steps_of("ifftn", x, s, axes), norm);
}

Array ifft2(const Array& x, const Shape& s, const Axes& axes, Norm norm) {
  return along_each(ifft, x, steps_of("ifft2", x, s, axes), norm);
}

Array rfftn(const Array& x, const Shape& s, const std::optional<Axes>& axes, Norm norm) {
  return rfft_over("rfftn", x, s, axes, norm);
}

Array rfft2(const Array& x, const Shape& s, const Axes& axes, Norm norm) {
  return rfft_over("rfft2", x, s, axes, norm);
}

Array irfftn(const Array& x, const Shape& s, const std::optional<Axes>& axes, Norm norm) {
  return irfft_over("irfftn", x, s, axes, norm);
}

Array irfft2(const Array& x, const Shape& s, const Axes& axes, Norm norm) {
  return irfft_over("irfft2", x, s, axes, norm);
}

}  // namespace shoal::fft
