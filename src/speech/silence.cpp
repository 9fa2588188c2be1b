#include "speech/silence.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace shoal::speech {
namespace {

constexpr double window_seconds = 0.01;
constexpr double fade_seconds = 0.005;
constexpr double lead_seconds = 0.05;
constexpr double tail_seconds = 0.1;

/// Of the loudest window's power: -50 dB, which is below a final "f" or "th".
constexpr float silent_share = 1e-5F;

}  // namespace

std::size_t trim_silence(std::vector<float>& samples, int rate) {
  if (samples.empty()) return 0;
  const auto count = [&](double seconds) { return static_cast<std::ptrdiff_t>(seconds * rate); };
  const std::ptrdiff_t window = count(window_seconds);
  std::vector<float> powers;
  for (auto start = samples.begin(); start != samples.end();) {
    const auto end = start + std::min(window, samples.end() - start);
    powers.push_back(std::inner_product(start, end, start, 0.0F));
    start = end;
  }
  const auto is_audible = [least = std::ranges::max(powers) * silent_share](float power) {
    return power >= least;
  };
  const auto first = std::ranges::find_if(powers, is_audible) - powers.begin();
  const auto end = powers.rend() - std::find_if(powers.rbegin(), powers.rend(), is_audible);
  const auto dropped = std::max<std::ptrdiff_t>(first * window - count(lead_seconds), 0);
  samples.resize(std::min(end * window + count(tail_seconds), std::ssize(samples)));
  samples.erase(samples.begin(), samples.begin() + dropped);

  const std::ptrdiff_t fade = std::min(count(fade_seconds), std::ssize(samples) / 2);
  for (std::ptrdiff_t i = 0; i < fade; ++i) {
    const float gain = (1 - std::cos(std::numbers::pi_v<float> * static_cast<float>(i) / fade)) / 2;
    samples[i] *= gain;
    samples[samples.size() - 1 - i] *= gain;
  }
  return dropped;
}

}  // namespace shoal::speech
