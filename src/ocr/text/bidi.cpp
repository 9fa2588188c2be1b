#include "ocr/text/bidi.h"

#include <fribidi.h>

#include <algorithm>
#include <numeric>

#include "text/utf8.h"

namespace shoal::ocr {
namespace {

bool has_right_to_left(std::u32string_view text) {
  return std::ranges::any_of(
      text, [](char32_t code) { return FRIBIDI_IS_RTL(fribidi_get_bidi_type(code)) != 0; });
}

/// Applies the bidirectional algorithm, which on a line of plain text is its own inverse. Returns
/// where each character came from.
std::vector<FriBidiStrIndex> reorder(std::u32string& text) {
  std::vector<FriBidiChar> codes(text.begin(), text.end());
  const auto count = static_cast<FriBidiStrIndex>(codes.size());
  std::vector<FriBidiCharType> types(count);
  std::vector<FriBidiLevel> levels(count);
  std::vector<FriBidiStrIndex> origins(count);
  std::iota(origins.begin(), origins.end(), 0);
  // The usual rule asks for the line's first letter, and which that is, is the question.
  FriBidiParType base =
      right_to_left_excess(to_utf8(text)) >= 0 ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR;
  fribidi_get_bidi_types(codes.data(), count, types.data());
  if (fribidi_get_par_embedding_levels_ex(types.data(), nullptr, count, &base, levels.data()) ==
      0) {
    throw std::bad_alloc();
  }
  fribidi_shape_mirroring(levels.data(), count, codes.data());
  if (fribidi_reorder_line(0, types.data(), count, 0, base, levels.data(), codes.data(),
                           origins.data()) == 0) {
    throw std::bad_alloc();
  }
  text.assign(codes.begin(), codes.end());
  return origins;
}

}  // namespace

int right_to_left_excess(std::string_view text) {
  int excess = 0;
  for (const char32_t code : to_utf32(text)) {
    const FriBidiCharType type = fribidi_get_bidi_type(code);
    if (FRIBIDI_IS_LETTER(type) != 0) excess += FRIBIDI_IS_RTL(type) != 0 ? 1 : -1;
  }
  return excess;
}

std::vector<WordSpan> in_logical_order(std::vector<WordSpan> shown) {
  std::u32string text;
  std::vector<const WordSpan*> owners;
  for (const WordSpan& word : shown) {
    text += to_utf32(word.text);
    owners.resize(text.size(), &word);
    if (&word != &shown.back()) text += U' ';
    owners.resize(text.size(), nullptr);
  }
  if (!has_right_to_left(text)) return shown;
  const std::vector<FriBidiStrIndex> origins = reorder(text);
  std::vector<WordSpan> words;
  bool in_word = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const WordSpan* owner = owners[origins[i]];
    if (owner != nullptr) {
      if (!in_word) words.push_back({"", owner->score, owner->place});
      words.back().text += to_utf8({&text[i], 1});
    }
    in_word = owner != nullptr;
  }
  return words;
}

std::string in_visual_order(const std::string& word) {
  std::u32string text = to_utf32(word);
  if (!has_right_to_left(text)) return word;
  reorder(text);
  return to_utf8(text);
}

}  // namespace shoal::ocr
