#include "ocr/ctc.h"

#include <algorithm>

namespace shoal::ocr {
namespace {

constexpr int blank = 0;
// A space often loses narrowly to the blank, which runs PP-OCRv4's English words together. Where
// there is no space, it hardly ever reaches half of this.
constexpr float likely_space = 0.2F;

}  // namespace

void append_window(std::vector<Step>& steps, std::span<const Step> window, std::size_t shared) {
  const std::size_t start = steps.size() - shared;
  // The windows may place one character a step apart, so look for steps on which they agree.
  const auto merit = [&](std::size_t cut) {
    int agreed = 0;
    for (std::size_t i = cut - 2; i < cut + 2; ++i) {
      agreed += steps[start + i].best == window[i].best ? 1 : 0;
    }
    return std::pair(agreed, std::min(cut, shared - cut));
  };
  std::size_t cut = shared / 2;
  for (std::size_t other = shared / 4 + 2; other + shared / 4 + 2 <= shared; ++other) {
    if (merit(other) > merit(cut)) cut = other;
  }
  steps.resize(start + cut);
  steps.insert(steps.end(), window.begin() + std::ptrdiff_t(cut), window.end());
}

Reading decode(std::span<const Step> steps, std::span<const std::string> dictionary) {
  Reading reading;
  int characters = 0;
  int previous = blank;
  bool space = false;
  for (const Step& step : steps) {
    const bool is_character = step.best != blank && step.best <= std::ssize(dictionary) &&
                              dictionary[step.best - 1] != " ";
    if (!is_character) {
      space = space || step.best != blank || step.space >= likely_space;
    } else if (step.best != previous) {
      if (space && characters > 0) reading.text += ' ';
      reading.text += dictionary[step.best - 1];
      reading.score += step.probability;
      ++characters;
      space = false;
    }
    previous = step.best;
  }
  reading.score /= float(std::max(characters, 1));
  return reading;
}

}  // namespace shoal::ocr
