#include <span>

#include "speech/documents/book.h"
#include "speech/documents/markdown.h"
#include "speech/text/regex.h"

namespace shoal::speech {
namespace {

constexpr std::size_t max_title_bytes = 160;
constexpr int deepest_heading = 6;

struct TextBlock {
  std::string text;
  std::size_t start = 0;
  int heading = 0;
};

std::vector<TextBlock> blocks_of(std::string_view markdown) {
  std::size_t skipped = markdown.starts_with("\uFEFF") ? 3 : 0;
  skipped += front_matter_size(markdown.substr(skipped)).value_or(0);
  std::vector<TextBlock> blocks;
  for (const Run& run : parse_markdown(markdown.substr(skipped), true).runs) {
    if (blocks.empty() || run.before >= Boundary::block) {
      blocks.push_back({"", skipped + run.from, run.heading});
    } else if (run.before != Boundary::none) {
      blocks.back().text += ' ';
    }
    blocks.back().text += run.text;
  }
  return blocks;
}

template <class IsTitle>
std::vector<Chapter> chapters_where(std::span<const TextBlock> blocks, const IsTitle& is_title) {
  static const Regex spaces(R"(\s+)");
  static const Regex label(R"(\p{L}+ (?:\d+|[IVXLC]+|[A-Z])\.?)");
  std::vector<Chapter> chapters;
  const TextBlock* previous = nullptr;
  for (const TextBlock& block : blocks) {
    const TextBlock* before = std::exchange(previous, &block);
    if (!is_title(block)) continue;
    const std::string title = spaces.replace(block.text, " ");
    // "Chapter 1" and its name may be two headings.
    if (block.heading > 0 && before != nullptr && is_title(*before) &&
        label.matches(chapters.back().title) && !label.matches(title)) {
      chapters.back().title += " " + title;
    } else {
      chapters.push_back({title, static_cast<std::int64_t>(block.start)});
    }
  }
  return chapters;
}

/// At the first level that repeats: one heading above it is the document's own title.
std::vector<Chapter> headed_chapters(std::span<const TextBlock> blocks) {
  for (int level = 1; level <= deepest_heading; ++level) {
    if (std::ranges::count(blocks, level, &TextBlock::heading) < 2) continue;
    return chapters_where(blocks, [&](const TextBlock& block) {
      return block.heading > 0 && block.heading <= level;
    });
  }
  return {};
}

std::vector<Chapter> numbered_chapters(std::span<const TextBlock> blocks) {
  static const Regex title(
      R"((?=\p{Lu})(?i:chapter|part|book|letter|act|stave|canto|kapitel|chapitre|cap[ií]tulo|)"
      R"(capitolo|hoofdstuk|rozdział|глава)\s+(?:\d+|[IVXLC]+|(?i:(?:the\s+)?(?:one|two|three|)"
      R"(four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty(?:-\w+)?|first|second|)"
      R"(third|\w+th|last)))\b(?!,|\s+\p{Ll})|(?i:prologue|epilogue|preface|introduction)\.?$|)"
      R"(第[\d一二三四五六七八九十百千零]+[章回])");
  std::vector<Chapter> chapters = chapters_where(blocks, [](const TextBlock& block) {
    return block.text.size() <= max_title_bytes && title.match_at(block.text);
  });
  // In a table of contents, one title follows another with no text between, and each comes again.
  const auto name_of = [](const Chapter& chapter) {
    return title.match_at(chapter.title).value_or(Match{chapter.title}).front();
  };
  std::vector<Chapter> kept;
  bool in_contents = false;
  for (auto each = chapters.begin(); each != chapters.end(); ++each) {
    const auto next = each + 1;
    const bool is_bare =
        next != chapters.end() && std::cmp_less(next->start - each->start, each->title.size() + 16);
    in_contents =
        (is_bare || in_contents) &&
        std::ranges::find(next, chapters.end(), name_of(*each), name_of) != chapters.end();
    if (!in_contents) kept.push_back(*each);
    in_contents = in_contents && is_bare;
  }
  return kept;
}

}  // namespace

std::vector<Chapter> find_chapters(std::string_view markdown) {
  std::vector<TextBlock> blocks = blocks_of(markdown);
  for (TextBlock& block : blocks) {
    if (block.text.size() > max_title_bytes) block.heading = 0;  // a paragraph above a rule
  }
  std::vector<Chapter> headed = headed_chapters(blocks);
  std::vector<Chapter> numbered = numbered_chapters(blocks);
  return numbered.size() > std::max<std::size_t>(headed.size(), 1) ? numbered : headed;
}

}  // namespace shoal::speech
