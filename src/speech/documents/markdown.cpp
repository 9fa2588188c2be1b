#include "speech/documents/markdown.h"

#include <md4c.h>

#include <exception>
#include <set>

#include "base/error.h"
#include "speech/documents/html.h"
#include "speech/text/regex.h"

namespace shoal::speech {
namespace {

/// Takes the place of a mark that the parser should see as a letter. Text is copied from the
/// source, so the mark is still read.
constexpr const char* mask = "x";

std::string_view name_of_tag(std::string_view tag) {
  tag.remove_prefix(tag.starts_with("</") ? 2 : 1);
  const auto end =
      std::ranges::find_if(tag, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; });
  return tag.substr(0, end - tag.begin());
}

/// Masks what only looks like a tag: `vector<int>`, `<your name>`, `a<b and c>d`.
void mask_false_tags(std::string& text) {
  static const Regex bare_words(
      R"((?i)<(?!details|video|audio|input|script)\w+\s+\w[^=>]*(?:>|\z))");
  static const Regex certain(R"(<[\w.+-]+[:@]|<[^<>]*/>)");  // an address, or an empty element
  constexpr std::size_t max_tag_bytes = 200;
  std::set<std::string, std::less<>> closed;
  for (std::size_t at = text.find("</"); at != text.npos; at = text.find("</", at + 1)) {
    closed.emplace(name_of_tag(std::string_view(text).substr(at)));
  }
  for (std::size_t at = text.find('<'); at != text.npos; at = text.find('<', at + 1)) {
    const std::string_view tag = std::string_view(text).substr(at, max_tag_bytes);
    const std::string_view name = name_of_tag(tag);
    if (name.empty() || tag[1] == '/' || closed.contains(name) || certain.match_at(tag)) continue;
    if (!boundary_of_tag(name) || bare_words.match_at(tag)) text[at] = *mask;
  }
}

/// The parser refuses a comment with two dashes in it, and lets one that never ends hide the rest.
void mask_comments(std::string& text, bool is_complete) {
  constexpr std::string_view opener = "<!--";
  std::size_t end = 0;
  for (std::size_t at = 0; (at = text.find(opener, at)) != text.npos; at += opener.size()) {
    if (end <= at) end = text.find("-->", at + 2);
    if (end == text.npos) {
      if (is_complete) text[at] = *mask;
    } else if (end > at + opener.size()) {
      std::replace(&text[at + opener.size()], &text[end], '-', *mask);
    }
  }
}

/// A line of tildes more often parts a story's scenes than starts code, which would then never end.
void turn_tildes_to_rules(std::string& text) {
  static const Regex fence(R"(~++[\w+-]*+(?=\h*+(?:\R|\z)))");
  for (std::size_t at = 0; (at = text.find("~~~", at)) != text.npos;) {
    const std::size_t before = at == 0 ? text.npos : text.find_last_not_of(" \t", at - 1);
    const std::size_t end = std::min(text.find_first_not_of('~', at), text.size());
    if (before == text.npos || text[before] == '\n' || text[before] == '\r') {
      const std::string_view line =
          std::string_view(text).substr(at, text.find_first_of("\r\n", at) - at);
      const std::optional<Match> match = fence.match_at(line);
      std::fill_n(&text[at], match ? match->front().size() : end - at, match ? '_' : *mask);
    }
    at = end;
  }
}

std::string with_false_marks_masked(std::string_view source, bool is_complete) {
  static const Regex false_mark(
      R"((?m)(?<=[0-9A-Za-z)])\*(?=[0-9A-Za-z(])|)"  // 2*3
      R"((?<!~)~(?!~)|[\f\x0B]|(?<=\x1B)\[|)"        // ~5, a new page, a terminal's colour
      R"(<(?=\?(?!xml)|!(?!--|(?i)doctype))|)"       // each would hide all up to its closing mark
      R"(^[ \t>]*+[0-9]++\K[.)]|)"  // an item's number is read, and may end a wrapped sentence
      R"(^[ \t>]*+\[(?:\^[^]\n]++\]|[^]\n]++\](?!:\s*+(?:<|\S*?(?:[/#]|\w[.:]+\w))))\K:)");  // [Ann]:
                                                                                             // Hi
  std::string text = false_mark.replace(source, mask);
  mask_false_tags(text);
  mask_comments(text, is_complete);
  turn_tildes_to_rules(text);
  return text;
}

/// A reference link's definition may be far ahead, so each one that is used gets a stand-in.
std::string link_definitions(std::string_view text) {
  // Neither a[i][j] nor [1][2] is a link.
  static const Regex reference(
      R"((?<![\w\]])\[(?![0-9]++\])((?:[^][]|\[[^][]*+\])*+)\]\[([^][]*+)\]|(?<=!)\[([^][]++)\]())");
  constexpr std::size_t max_link_bytes = 1000;
  std::set<std::string_view> labels;
  for (std::size_t at = text.find('['); at != text.npos; at = text.find('[', at + 1)) {
    const std::size_t before = std::min<std::size_t>(at, 4);  // a character, to look behind at
    const std::string_view near = text.substr(at - before, max_link_bytes);
    if (near.find(']') == near.npos) continue;
    const auto match = reference.match_at(near, before);
    if (!match) continue;
    const Match& groups = *match;
    labels.insert(!groups[2].empty() ? groups[2] : !groups[1].empty() ? groups[1] : groups[3]);
  }
  std::string definitions;
  for (const std::string_view label : labels) definitions += fmt::format("[{}]: x\n\n", label);
  return definitions;
}

class MarkdownWalker {
 public:
  MarkdownWalker(std::string_view source, bool is_complete)
      : source_(source), is_complete_(is_complete) {
    const std::string masked = with_false_marks_masked(source, is_complete);
    parsed_ = link_definitions(masked);
    start_ = parsed_.size();
    // The last letter shows whether an empty line would end the last block, even in a list.
    parsed_ += masked + "\n\n" + std::string(32, ' ') + "x";
  }

  Markdown walk() {
    MD_PARSER parser = {};
    // Plain text is often indented, and is no code.
    parser.flags =
        MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS | MD_FLAG_NOINDENTEDCODEBLOCKS;
    parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
      return guarded(self, [&](MarkdownWalker& walker) { walker.enter(type, detail); });
    };
    parser.leave_block = [](MD_BLOCKTYPE type, void*, void* self) {
      return guarded(self, [&](MarkdownWalker& walker) { walker.leave(type); });
    };
    parser.enter_span = parser.leave_span = [](MD_SPANTYPE, void*, void*) { return 0; };
    parser.text = [](MD_TEXTTYPE type, const char* text, MD_SIZE size, void* self) {
      return guarded(self, [&](MarkdownWalker& walker) { walker.add(type, {text, size}); });
    };
    const int status = md_parse(parsed_.data(), parsed_.size(), &parser, this);
    if (failure_) std::rethrow_exception(failure_);
    if (status != 0) throw std::bad_alloc();
    result_.runs = std::move(runs_.all);
    return std::move(result_);
  }

 private:
  /// An exception cannot pass through the parser.
  template <class Step>
  static int guarded(void* self, const Step& step) try {
    step(*static_cast<MarkdownWalker*>(self));
    return 0;
  } catch (...) {
    static_cast<MarkdownWalker*>(self)->failure_ = std::current_exception();
    return -1;
  }

  static Boundary boundary_of(MD_BLOCKTYPE type) {
    if (type == MD_BLOCK_DOC) return Boundary::none;
    if (type == MD_BLOCK_TD || type == MD_BLOCK_TH) return Boundary::cell;
    const bool is_paragraph = type == MD_BLOCK_P || type == MD_BLOCK_H || type == MD_BLOCK_HR;
    return is_paragraph ? Boundary::paragraph : Boundary::block;
  }

  void enter(MD_BLOCKTYPE type, const void* detail) {
    // The last letter makes a list loose, and a paragraph of each item.
    const bool is_item = type == MD_BLOCK_P && open_items_ > 0;
    runs_.add_boundary(is_item ? Boundary::block : boundary_of(type));
    open_items_ += type == MD_BLOCK_LI ? 1 : 0;
    block_ = type;
    is_raised_ = false;
    if (type == MD_BLOCK_H) {
      runs_.heading = static_cast<int>(static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level);
    }
  }

  void leave(MD_BLOCKTYPE type) {
    if (!html_.empty()) end_html();
    runs_.add_boundary(std::min(boundary_of(type), Boundary::block));
    runs_.heading = 0;
    open_items_ -= type == MD_BLOCK_LI ? 1 : 0;
    block_ = MD_BLOCK_LI;  // only there can text follow a block's end
  }

  void add(MD_TEXTTYPE type, std::string_view piece) {
    const std::less<> precedes;
    if (precedes(piece.data(), parsed_.data()) ||
        !precedes(piece.data(), parsed_.data() + parsed_.size())) {
      // The parser's own spaces and line ends.
      if (block_ == MD_BLOCK_HTML || type == MD_TEXT_HTML) return;
      const Boundary line_end = block_ == MD_BLOCK_CODE ? Boundary::block : Boundary::line;
      return runs_.add_boundary(piece == "\n" ? line_end : Boundary::space);
    }
    const std::size_t at = piece.data() - parsed_.data();
    if (at + piece.size() <= start_ + hidden_end_) return;
    const std::size_t from = std::max(at - start_, hidden_end_);
    piece.remove_prefix(from - (at - start_));
    if (from >= source_.size()) {
      result_.is_open = result_.is_open || block_ == MD_BLOCK_CODE || block_ == MD_BLOCK_HTML;
      return;
    }
    const std::string_view text = source_.substr(from, piece.size());
    result_.ends_in_prose = block_ == MD_BLOCK_P || block_ == MD_BLOCK_LI || block_ == MD_BLOCK_H;
    if (block_ == MD_BLOCK_HTML) return gather_html(text, from);
    if (type == MD_TEXT_HTML) return add_tag(text);
    if (runs_.pending == Boundary::line && resumes_list(from)) runs_.add_boundary(Boundary::block);
    runs_.add(type == MD_TEXT_ENTITY ? decode_entity(text)
              : is_raised_           ? raised(text)
                                     : std::string(text),
              from, from + text.size());
  }

  /// Whether a line starts with an item's number, after the indented end of the item before.
  [[nodiscard]] bool resumes_list(std::size_t from) const {
    static const Regex number(R"([0-9]{1,3}[.)](?:\s|\z))");
    if (from == 0 || !number.match_at(source_.substr(from, 5))) return false;
    if (open_items_ > 0) return true;
    const std::size_t end = source_.find_last_not_of("\r\n", from - 1);
    const std::size_t start = source_.find_last_of("\r\n", end) + 1;
    return end != source_.npos && source_[from - 1] != ' ' && source_[start] == ' ';
  }

  /// Each line keeps its offset, and what was between them, such as a quote's mark, is blank.
  void gather_html(std::string_view line, std::size_t from) {
    if (html_.empty()) html_start_ = from;
    html_.resize(from - html_start_, ' ');
    if (!html_.empty()) html_.back() = '\n';
    html_ += line;
  }

  /// An empty line ends a block of HTML, but not a comment or a script that starts inside it.
  void end_html() {
    for (const auto& [opener, closer] :
         {std::pair<std::string_view, std::string_view>{"<!--", "-->"},
          {"<script", "</script>"},
          {"<style", "</style>"}}) {
      const std::size_t start = html_.rfind(opener);
      if (start == html_.npos || html_.find(closer, start) != html_.npos) continue;
      const std::size_t end = source_.find(closer, html_start_ + start);
      if (end != source_.npos) {
        hidden_end_ = end + closer.size();
      } else if (!is_complete_) {
        hidden_end_ = source_.size();
        result_.is_open = true;
      }
    }
    add_html(std::exchange(html_, ""), html_start_, runs_);
  }

  void add_tag(std::string_view tag) {
    if (!tag.starts_with('<')) return;  // its second line
    const std::string_view name = name_of_tag(tag);
    if (name == "sup") is_raised_ = tag[1] != '/';
    runs_.add_boundary(boundary_of_tag(name).value_or(Boundary::none));
  }

  std::string_view source_;
  bool is_complete_;
  std::string parsed_;
  std::size_t start_ = 0;  // of the source, in `parsed_`
  Runs runs_;
  Markdown result_;
  MD_BLOCKTYPE block_ = MD_BLOCK_DOC;
  int open_items_ = 0;
  bool is_raised_ = false;
  std::string html_;
  std::size_t html_start_ = 0;
  std::size_t hidden_end_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Markdown parse_markdown(std::string_view source, bool is_complete) {
  return MarkdownWalker(source, is_complete).walk();
}

std::optional<std::size_t> front_matter_size(std::string_view text) {
  constexpr std::size_t max_bytes = 1 << 14;
  // Two rules with prose between them are no front matter, so each line must look like data.
  static const Regex data(
      R"((?:---|\+\+\+)\h*+\R(?:\h*+(?:#\N*+)?\R)*+)"
      R"(((?&key)\N*+\R(?:(?:(?&key)|[\h#[\]]|-\h)\N*+\R|\R)*+)?+)"
      R"(((?:---|\.\.\.|\+\+\+)\h*+\R)?)"
      R"((?(DEFINE)(?<key>["']?[\w.-]++(?:\h[\w-]++)?["']?\h*+(?::(?=\s)|=))))");
  const std::optional<Match> match = data.match_at(text.substr(0, max_bytes));
  if (!match) return 0;
  const std::size_t size = match->front().size();
  if (!(*match)[2].empty()) return (*match)[1].empty() ? 0 : size;
  return size == text.size() ? std::nullopt : std::optional<std::size_t>(0);
}

}  // namespace shoal::speech
