#include "speech/documents/html_page.h"

#include <iconv.h>

#include <memory>

#include "base/error.h"
#include "speech/documents/book.h"
#include "speech/text/regex.h"
#include "text/encoding.h"
#include "text/utf8.h"

namespace shoal::speech {
namespace {

std::string converted_to_utf8(std::string bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    unsupported("the page is in the unknown encoding {}; save it as UTF-8", encoding);
  }
  const std::shared_ptr<void> converter(opened, iconv_close);
  std::string text(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  if (iconv(opened, &in, &left, &out, &room) == static_cast<std::size_t>(-1)) {
    fail("the page is neither UTF-8 nor {}; save it as UTF-8", encoding);
  }
  text.resize(text.size() - room);
  return text;
}

std::string decode_page(std::string bytes) {
  static const Regex declared(R"((?is).*?(?:charset|encoding)\s*=\s*["']?([\w-]+))");
  static const Regex western("(?i)iso-?8859-1|latin-?1|(?:us-)?ascii|utf-?8");
  bytes = decode_text(std::move(bytes));
  if (bytes.find('\0') != bytes.npos) fail("the page is not text; save it as UTF-8");
  if (repair_utf8(bytes) == bytes) return bytes;
  const std::optional<Match> match = declared.match_at(std::string_view(bytes).substr(0, 4096));
  const std::string encoding = match ? std::string((*match)[1]) : "ascii";
  if (encoding.starts_with("utf") || encoding.starts_with("UTF")) return repair_utf8(bytes);
  // As in browsers, these names mean Windows' superset.
  return converted_to_utf8(std::move(bytes), western.matches(encoding) ? "CP1252" : encoding);
}

void append_boundary(const Run& run, std::string& markdown) {
  const bool in_heading = run.heading > 0 && run.before < Boundary::block;
  if (run.before >= Boundary::block) {
    if (!markdown.empty()) markdown += "\n\n";
    if (run.heading > 0) markdown += std::string(run.heading, '#') + " ";
  } else if (run.before == Boundary::line && !in_heading) {
    markdown += '\n';
  } else if (run.before != Boundary::none) {
    markdown += run.before == Boundary::cell && needs_comma(markdown.back()) ? ", " : " ";
  }
}

void append_escaped(std::string_view text, std::string& markdown) {
  for (const char c : text) {
    const bool starts_line = markdown.empty() || markdown.back() == '\n';
    const std::string_view marks = starts_line ? "\\`*_[]<&|~#>-+=" : "\\`*_[]<&|~#";
    if (marks.find(c) != marks.npos) markdown += '\\';
    markdown += c;
  }
}

}  // namespace

Anchors append_page(std::string bytes, std::string& markdown) {
  // HTML ignores XHTML's closing slash, and would take the whole page for an empty <title/>.
  static const Regex empty_element(R"((?i)<(?!br\b)([a-z][\w:-]*+)((?:\s[^<>]*?)?)/>)");
  Runs runs;
  runs.add_boundary(Boundary::paragraph);
  Anchors anchors =
      add_html(empty_element.replace(decode_page(std::move(bytes)), "<$1$2></$1>"), 0, runs);
  std::vector<std::size_t> starts;
  for (const Run& run : runs.all) {
    starts.push_back(markdown.size());
    append_boundary(run, markdown);
    append_escaped(run.text, markdown);
  }
  starts.push_back(markdown.size());
  for (auto& [id, place] : anchors) place = starts[place];
  return anchors;
}

Book read_html(std::string bytes) {
  Book book;
  append_page(std::move(bytes), book.text);
  book.chapters = find_chapters(book.text);
  return book;
}

}  // namespace shoal::speech
