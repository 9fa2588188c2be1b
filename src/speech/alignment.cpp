#include "speech/alignment.h"

#include <algorithm>

namespace shoal::speech {
namespace {

constexpr int gap_cost = 2;

int change_cost(char32_t from, char32_t to) {
  if (from == to) return 0;
  const auto is_sound = [](char32_t symbol) {
    return symbol != ' ' && symbol != U'ˈ' && symbol != U'ˌ';
  };
  return is_sound(from) && is_sound(to) ? gap_cost + 1 : 3 * gap_cost;
}

}  // namespace

std::vector<std::u32string> divide_among(std::u32string_view clause,
                                         std::span<const std::u32string> words) {
  std::u32string alone;
  std::vector<std::size_t> owners;  // of each symbol of `alone`
  for (std::size_t word = 0; word < words.size(); ++word) {
    alone += words[word] + (word + 1 < words.size() ? U" " : U"");
    owners.resize(alone.size(), word);
  }

  // The edit distance between each start of `alone` and each start of `clause`.
  std::vector costs(alone.size() + 1, std::vector<int>(clause.size() + 1));
  const auto changed = [&](std::size_t i, std::size_t j) {
    return costs[i - 1][j - 1] + change_cost(alone[i - 1], clause[j - 1]);
  };
  for (std::size_t i = 0; i <= alone.size(); ++i) {
    for (std::size_t j = 0; j <= clause.size(); ++j) {
      costs[i][j] =
          i == 0 || j == 0
              ? static_cast<int>(i + j) * gap_cost
              : std::min({changed(i, j), costs[i - 1][j] + gap_cost, costs[i][j - 1] + gap_cost});
    }
  }

  std::vector<std::u32string> pieces(words.size());
  for (std::size_t i = alone.size(), j = clause.size(); j > 0;) {
    std::size_t owner = 0;
    if (i > 0 && costs[i][j] == changed(i, j)) {
      owner = owners[--i];
    } else if (i > 0 && costs[i][j] == costs[i - 1][j] + gap_cost) {
      --i;
      continue;
    } else if (i > 0) {
      // An extra sound belongs to the word that it touches.
      owner = owners[alone[i - 1] == ' ' && i < alone.size() ? i : i - 1];
    }
    pieces[owner].insert(0, 1, clause[--j]);
  }
  return pieces;
}

}  // namespace shoal::speech
