#pragma once

// What a reader would see of a marked-up text.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace shoal::speech {

/// From the weakest. A block, such as a list's item or a table's row, starts a sentence.
enum class Boundary : std::uint8_t { none, space, line, cell, block, paragraph };

struct Run {
  std::string text;
  /// Its bytes in the source. They match the text's one for one, unless it is an entity's.
  std::size_t from = 0;
  std::size_t to = 0;
  Boundary before = Boundary::none;
  int heading = 0;  ///< the level of the heading that it is in
};

struct Runs {
  void add_boundary(Boundary kind) { pending = std::max(pending, kind); }
  void add(std::string text, std::size_t from, std::size_t to) {
    all.push_back({std::move(text), from, to, std::exchange(pending, Boundary::none), heading});
  }

  std::vector<Run> all;
  Boundary pending = Boundary::none;
  int heading = 0;
};

/// Cells are read as a list, with a comma after each one that has no mark of its own.
inline bool needs_comma(char last_of_cell) {
  return std::string_view(".,;:!?").find(last_of_cell) == std::string_view::npos;
}

}  // namespace shoal::speech
