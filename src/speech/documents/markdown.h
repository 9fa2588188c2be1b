#pragma once

#include <optional>
#include <string_view>

#include "speech/documents/runs.h"

namespace shoal::speech {

struct Markdown {
  std::vector<Run> runs;
  bool is_open = false;        ///< it ends inside code or a comment, which an empty line continues
  bool ends_in_prose = false;  ///< rather than in code, HTML or a table
};

/// Reads CommonMark, with GitHub's tables, tasks and struck-out text. The text may never have been
/// meant as Markdown, so a mark that could as well be part of it is kept. Unless it `is_complete`,
/// more may follow.
Markdown parse_markdown(std::string_view source, bool is_complete);

/// The bytes of YAML or TOML front matter that start `text`, or 0. Nothing if more lines must tell.
std::optional<std::size_t> front_matter_size(std::string_view text);

}  // namespace shoal::speech
