// Finds the pitch of a tone in noise.

#include <shoal/shoal.h>

#include <iostream>
#include <numbers>

int main() {
  constexpr int rate = 8000;
  const auto time = shoal::arange(0, rate) / rate;
  const auto signal = shoal::sin(2 * std::numbers::pi * 440 * time) + shoal::random::normal({rate});

  const auto strength = shoal::abs(shoal::fft::rfft(signal * shoal::fft::hann(rate)));
  const auto frequencies = shoal::fft::rfftfreq(rate, 1.0 / rate);
  std::cout << shoal::take(frequencies, shoal::argmax(strength, 0), 0).item<float>() << " Hz\n";
}
