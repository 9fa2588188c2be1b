#include "speech/documents/markdown_stream.h"

#include "speech/documents/markdown.h"
#include "speech/text/regex.h"
#include "speech/text/unicode.h"
#include "text/utf8.h"

namespace shoal::speech {
namespace {

/// Text with no full stop is passed on this often.
constexpr std::size_t max_unparsed_bytes = 512;
/// A longer paragraph loses its start, so that parsing it again stays cheap.
constexpr std::size_t long_paragraph_bytes = 2048;
/// Enough for a picture that is written into a link.
constexpr std::size_t max_held_bytes = std::size_t{16} << 20U;
/// A bracket that is open for longer starts no link.
constexpr int max_span_words = 200;

bool is_line_space(char32_t character) {
  return character == ' ' || character == '\t' || character == '\n' || character == '\r';
}

bool may_end_sentence(char32_t character) {
  static const Regex terminal(R"([\p{Sentence_Terminal}…])");
  if (character < 0x80) return character == '.' || character == '?' || character == '!';
  return !is_alphanumeric(character) && terminal.matches(to_utf8({&character, 1}));
}

}  // namespace

void MarkdownStream::write(std::string_view bytes) {
  decoder_.write(bytes, std::bind_front(&MarkdownStream::add, this));
}

void MarkdownStream::finish() {
  decoder_.finish();
  if (may_be_front_matter_) {
    drop(std::min(front_matter_size(held_ + "\n").value_or(0), held_.size()), "");
  }
  emit(parse_markdown(held_, true).runs);
  drop(held_.size(), "");
}

void MarkdownStream::add(char32_t character, std::string_view bytes) {
  held_ += bytes;
  if (character == U'\uFEFF' && held_.size() == bytes.size()) return drop(held_.size(), "");
  is_blank_ = is_blank_ && is_space(character);
  track_spans(character);
  const char32_t previous = std::exchange(previous_, character);
  line_has_word_ = line_has_word_ || is_alphanumeric(character);
  // Whether it has ended can depend on the next word.
  if (may_end_sentence(character)) words_due_ = 2;

  if (character == '\n' && previous == '\r') {
    line_start_ = held_.size();
  } else if (character == '\n' || character == '\r') {
    end_line();
  } else if ((is_line_space(character) && !is_line_space(previous)) || character == U'。' ||
             character == U'！' || character == U'？') {
    end_word(character);
  }
  if (held_.size() < max_held_bytes) return;
  emit(parse_markdown(held_, true).runs);
  drop(held_.size(), "");
}

void MarkdownStream::track_spans(char32_t character) {
  constexpr char32_t colour_escape = 0x1B;
  const char open = closers_.empty() ? '\0' : closers_.back();
  if (character == '`' && previous_ == '`') return;
  if (open == '`') {
    if (character == '`') closers_.pop_back();
  } else if (open == '-') {
    if (held_.ends_with("-->")) closers_.pop_back();
  } else if (previous_ == '\\' || previous_ == colour_escape) {
    return;
  } else if (character == static_cast<char32_t>(open)) {
    closers_.pop_back();
  } else if (character == '`' || character == '[') {
    closers_ += character == '`' ? '`' : ']';
  } else if (character == '(' && (previous_ == ']' || open == ')')) {
    closers_ += ')';
  } else if (previous_ == '<' &&
             (character == '/' ||
              (character < 0x80 && std::isalpha(static_cast<int>(character)) != 0))) {
    closers_ += '>';
  } else if (held_.ends_with("<!--")) {
    closers_ += '-';
  }
}

std::string_view MarkdownStream::line() const {
  const std::string_view text = std::string_view(held_).substr(line_start_);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// Whether what is held reads the same, whatever follows it.
bool MarkdownStream::is_settled() const {
  if (may_be_front_matter_ || !closers_.empty() || !line_has_word_) return false;
  const bool is_whole = previous_ == '\n' || previous_ == '\r';
  // The first row of a table is known as one by the second.
  if (line().starts_with('|')) return is_whole && follows_row_;
  const bool may_define_link = line().starts_with('[') && line().find("]:") != std::string::npos;
  return is_whole || !may_define_link;
}

void MarkdownStream::end_word(char32_t last) {
  if (!held_.starts_with("---") && !held_.starts_with("+++")) may_be_front_matter_ = false;
  words_in_span_ = closers_.empty() ? 0 : words_in_span_ + 1;
  if (words_in_span_ > max_span_words && closers_.back() != '-') closers_.clear();
  const bool is_due = words_due_ > 0 || held_.size() > parsed_size_ + max_unparsed_bytes;
  if (!is_due || !is_settled()) return;
  if (is_line_space(last) && words_due_ > 0) --words_due_;
  pass_on(false);
}

void MarkdownStream::end_line() {
  if (may_be_front_matter_) {
    const std::optional<std::size_t> size = front_matter_size(held_);
    may_be_front_matter_ = !size;
    drop(size.value_or(0), "");
  }
  const char first = line().empty() ? '\0' : line().front();
  if (first != '\0') {
    const int due = words_due_;
    end_word('\n');
    // A space before the line's end has counted its last word already.
    if (held_.size() > 1 && is_line_space(held_[held_.size() - 2])) words_due_ = due;
  } else if (!may_be_front_matter_) {
    closers_.clear();
    pass_on(true);
  }
  // The next word ends a paragraph, a heading or an item that has no full stop.
  if (std::isalpha(static_cast<unsigned char>(first)) == 0) words_due_ = std::max(words_due_, 1);
  follows_row_ = first == '|';
  line_start_ = held_.size();
  line_has_word_ = false;
}

void MarkdownStream::pass_on(bool at_empty_line) {
  // Long code, HTML and tables must stay whole, so they are parsed ever less often.
  const bool is_long = parsed_size_ > 4 * long_paragraph_bytes;
  if (is_long && held_.size() < parsed_size_ + parsed_size_ / 8) return;
  const Markdown parsed = parse_markdown(held_, false);
  parsed_size_ = held_.size();
  emit(parsed.runs);
  if (parsed.is_open) return;
  if (at_empty_line) {
    scanner_.add_gap(Gap::paragraph, true);
    drop(held_.size(), "");
  } else if (parsed.ends_in_prose && held_.size() > long_paragraph_bytes) {
    std::string context = line().starts_with('>') ? "> x" : "x";
    if (is_line_space(previous_)) context += held_.back();
    drop(held_.size(), context);
    emitted_ = context.find('x') + 1;
  }
}

void MarkdownStream::emit(const std::vector<Run>& runs) {
  const std::size_t done = emitted_;
  for (const Run& run : runs) {
    const bool is_verbatim = run.text.size() == run.to - run.from;
    if (run.from < done && (run.to <= done || !is_verbatim)) continue;
    if (run.from >= done) emit_boundary(run.before);
    for (std::size_t at = std::max(run.from, done) - run.from; at < run.text.size();) {
      const std::size_t start = at;
      const char32_t character = next_character(run.text, at).value_or(U'\uFFFD');
      const Position from = position_of(is_verbatim ? run.from + start : run.from);
      last_end_ = position_of(is_verbatim ? run.from + at : run.to);
      scanner_.add(character, from, last_end_);
      last_byte_ = run.text[at - 1];
    }
    emitted_ = std::max(emitted_, run.to);
  }
  scanner_.end_token();
}

void MarkdownStream::emit_boundary(Boundary kind) {
  if (kind == Boundary::none) return;
  if (kind == Boundary::cell && needs_comma(last_byte_)) scanner_.add(',', last_end_, last_end_);
  const Gap gap = kind == Boundary::paragraph                         ? Gap::paragraph
                  : kind == Boundary::block || kind == Boundary::line ? Gap::line
                                                                      : Gap::space;
  scanner_.add_gap(gap, kind >= Boundary::block);
}

void MarkdownStream::drop(std::size_t count, std::string_view context) {
  if (count == 0) return;
  position_of(count);
  held_.replace(0, count, context);
  cursor_ = context.size();
  line_start_ = line_start_ > count ? line_start_ - count : 0;
  emitted_ = parsed_size_ = 0;
}

Position MarkdownStream::position_of(std::size_t offset) {
  for (; cursor_ < std::min(offset, held_.size()); ++cursor_) {
    ++at_cursor_.byte;
    if (!is_continuation(held_[cursor_])) ++at_cursor_.character;
  }
  for (; cursor_ > offset; --cursor_) {
    --at_cursor_.byte;
    if (!is_continuation(held_[cursor_ - 1])) --at_cursor_.character;
  }
  return at_cursor_;
}

}  // namespace shoal::speech
