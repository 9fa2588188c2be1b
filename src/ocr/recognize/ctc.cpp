#include "ocr/recognize/ctc.h"

#include <algorithm>
#include <cctype>

namespace shoal::ocr {
namespace {

constexpr int blank = 0;
constexpr float short_text_pitch = 3;  // in steps

struct Character {
  std::string_view text;
  float probability;
  int distance;  ///< in steps from the character before
  float space;   ///< the highest probability of a space between the two
  float centre;  ///< of the steps that name it
};

std::vector<Character> characters_of(std::span<const Step> steps,
                                     std::span<const std::string> dictionary) {
  std::vector<Character> characters;
  int previous = blank;
  int distance = 0;
  float space = 0;
  for (const Step& step : steps) {
    ++distance;
    if (step.best == blank) {
      space = std::max(space, step.space);
    } else if (step.best > std::ssize(dictionary) || dictionary[step.best - 1] == " ") {
      space = 1;
    } else if (step.best != previous) {
      const float centre = float(&step - steps.data()) + 0.5F;
      characters.push_back({dictionary[step.best - 1], step.probability, distance, space, centre});
      distance = 0;
      space = 0;
    } else {
      characters.back().centre += 0.5F;
    }
    previous = step.best;
  }
  return characters;
}

/// A space often loses to the blank, which runs PP-OCRv4's English words together. So a faint one
/// counts too, where an ASCII word could start and the gap is not a narrow one.
bool starts_word(const Character& character, const Character& before, float usual_distance) {
  if (character.space >= 0.3F) return true;
  if (character.text.size() != 1 || before.text.size() != 1) return false;
  const int first = static_cast<unsigned char>(character.text[0]);
  const int last = static_cast<unsigned char>(before.text[0]);
  const bool new_clause = (last == ',' || last == ';') ? std::isalpha(first) != 0
                                                       : last == '.' && std::isupper(first) != 0;
  if (new_clause) return character.space >= 0.01F;
  // On real receipts, this finds 1% more words than 0.3 alone. Amounts and addresses stay whole.
  const auto is_point = [](int c) { return c == '.' || c == ','; };
  if (character.space >= 0.1F && !is_point(first) && !is_point(last)) return true;
  if (std::isalnum(first) == 0 || std::isalnum(last) == 0) return false;
  const bool narrow_letter = last == 'i' || last == 'l' || last == 'I';
  const float spare = float(character.distance + (narrow_letter ? 1 : 0)) - usual_distance;
  return spare >= 0 && character.space >= (spare > 0 ? 0.01F : 0.04F);
}

/// The network marks a character only near its middle, so its edge is taken to be half a `pitch`
/// away, or less for a thin mark.
float reach_of(const Character& character, float pitch) {
  const bool thin = character.text.find_first_of(".,:;!'") != std::string_view::npos;
  return pitch / (thin ? 4 : 2);
}

WordSpan word_of(std::span<const Character> characters, float pitch) {
  WordSpan word{.place = {characters.front().centre - reach_of(characters.front(), pitch),
                          characters.back().centre + reach_of(characters.back(), pitch)}};
  for (const Character& character : characters) {
    word.text += character.text;
    word.score += character.probability / float(characters.size());
  }
  return word;
}

/// Leaves at least a step between neighbours, which is about a space. Programs that extract text
/// from a PDF run closer words together.
void separate(std::span<WordSpan> words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    float& end = words[i - 1].place.high;
    float& start = words[i].place.low;
    const float lacking = std::max(1 - (start - end), 0.0F);
    end -= lacking / 2;
    start += lacking / 2;
  }
}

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
  const std::vector<Character> characters = characters_of(steps, dictionary);
  if (characters.empty()) return {};
  std::vector<float> distances(characters.size());
  std::ranges::transform(characters, distances.begin(), &Character::distance);
  const float usual_distance = median(std::move(distances));

  Reading reading{.characters = static_cast<int>(characters.size())};
  // The first character's distance is from the edge, and says nothing of the pitch.
  const float pitch = characters.size() > 2 ? usual_distance : short_text_pitch;
  std::size_t first = 0;
  for (std::size_t i = 0; i < characters.size(); ++i) {
    reading.score += characters[i].probability;
    const std::size_t next = i + 1;
    if (next < characters.size() && !starts_word(characters[next], characters[i], usual_distance)) {
      continue;
    }
    reading.words.push_back(word_of(std::span(characters).subspan(first, next - first), pitch));
    reading.text += (first == 0 ? "" : " ") + reading.words.back().text;
    first = next;
  }
  separate(reading.words);
  reading.score /= float(reading.characters);
  return reading;
}

}  // namespace shoal::ocr
