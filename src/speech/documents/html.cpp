#include "speech/documents/html.h"

#include <gumbo.h>

#include <array>
#include <memory>
#include <span>

#include "platform/files.h"
#include "speech/text/regex.h"

namespace shoal::speech {
namespace {

using Tree = std::shared_ptr<GumboOutput>;

Tree parse_html(std::string_view html) {
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;  // each would keep a copy of the open elements
  return {gumbo_parse_with_options(&options, html.empty() ? "" : html.data(), html.size()),
          [options](GumboOutput* tree) { gumbo_destroy_output(&options, tree); }};
}

std::span<GumboNode* const> children_of(const GumboNode& node) {
  if (node.type != GUMBO_NODE_ELEMENT) return {};
  const GumboVector& children = node.v.element.children;
  return {reinterpret_cast<GumboNode* const*>(children.data), children.length};
}

/// Visits the children of each node for which `enter` is true, and then calls `leave`. It does not
/// recurse, since old pages leave thousands of tags open.
template <class Enter, class Leave>
void walk_tree(const GumboNode& root, const Enter& enter, const Leave& leave) {
  std::vector<std::pair<const GumboNode*, std::size_t>> path;
  if (enter(root)) path.emplace_back(&root, 0);
  while (!path.empty()) {
    const GumboNode& node = *path.back().first;
    const std::size_t next = path.back().second++;
    if (next == children_of(node).size()) {
      leave(node);
      path.pop_back();
    } else if (const GumboNode* child = children_of(node)[next]; enter(*child)) {
      path.emplace_back(child, 0);
    }
  }
}

const char* attribute_of(const GumboNode& node, const char* name) {
  const GumboAttribute* found = gumbo_get_attribute(&node.v.element.attributes, name);
  return found == nullptr ? nullptr : found->value;
}

bool has_attribute(const GumboNode& node, const char* name, const Regex& pattern) {
  const char* value = attribute_of(node, name);
  return value != nullptr && pattern.is_in(value);
}

/// Whether a word is among the space-separated `words`, which start and end with a space.
bool is_listed(std::string_view word, std::string_view words) {
  return !word.empty() && words.find(" " + std::string(word) + " ") != words.npos;
}

std::string_view tag_of(const GumboNode& node) {
  return node.type == GUMBO_NODE_ELEMENT ? gumbo_normalized_tagname(node.v.element.tag) : "";
}

/// Whether it could be the mark of a footnote or a page. The same elements also hold small print.
bool is_short(const GumboNode& element) {
  constexpr std::size_t max_bytes = 10;
  std::size_t bytes = 0;
  const auto enter = [&](const GumboNode& node) {
    if (node.type == GUMBO_NODE_TEXT) bytes += std::string_view(node.v.text.text).size();
    return bytes <= max_bytes;
  };
  walk_tree(element, enter, [](const GumboNode&) {});
  return bytes <= max_bytes;
}

bool is_unread(const GumboNode& node) {
  static const Regex menu(R"(\b(?:navigation|search)\b)");
  static const Regex mark(R"(\b(?:pagebreak|noteref|backlink)\b)");
  // Page numbers in Project Gutenberg's books, and the links beside headings.
  static const Regex furniture(R"((?:^| )(?:pagenum|pageno|headerlink|mw-editsection)(?: |$))");
  static const Regex not_shown(R"((?i)display *: *none)");
  static const Regex yes("true");
  const std::string_view tag = tag_of(node);
  if (is_listed(tag,
                " head title script style noscript nav svg iframe audio video select textarea "
                "button rt rp annotation-xml ")) {
    return true;
  }
  const auto is_link = [](const GumboNode* child) { return tag_of(*child) == "a"; };
  const bool is_raised_link =
      tag == "sup" && (is_link(node.parent) || std::ranges::any_of(children_of(node), is_link));
  return attribute_of(node, "hidden") != nullptr || has_attribute(node, "aria-hidden", yes) ||
         has_attribute(node, "style", not_shown) || has_attribute(node, "class", furniture) ||
         has_attribute(node, "role", menu) ||
         ((is_raised_link || has_attribute(node, "role", mark) ||
           has_attribute(node, "epub:type", mark)) &&
          is_short(node));
}

const GumboNode* main_content(const GumboNode* root) {
  static const Regex main("^main$");
  std::vector<const GumboNode*> found;
  const auto enter = [&](const GumboNode& node) {
    if (node.type != GUMBO_NODE_ELEMENT || is_unread(node)) return false;
    if (tag_of(node) != "main" && !has_attribute(node, "role", main)) return true;
    found.push_back(&node);
    return false;
  };
  walk_tree(*root, enter, [](const GumboNode&) {});
  return found.size() == 1 ? found.front() : root;
}

class HtmlWalker {
 public:
  HtmlWalker(std::size_t offset, Runs& runs) : offset_(offset), runs_(runs) {}

  bool enter(const GumboNode& node) {
    if (node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE) add_text(node.v.text);
    if (node.type != GUMBO_NODE_ELEMENT) return false;
    for (const char* name : {"id", "name"}) {
      if (const char* id = attribute_of(node, name)) anchors.emplace(id, runs_.all.size());
    }
    if (is_unread(node)) return false;
    const std::string_view tag = tag_of(node);
    const bool is_second_br = tag == "br" && runs_.pending == Boundary::line;
    runs_.add_boundary(is_second_br ? Boundary::paragraph
                                    : boundary_of_tag(tag).value_or(Boundary::none));
    if (is_listed(tag, " h1 h2 h3 h4 h5 h6 ")) runs_.heading = tag[1] - '0';
    preformatted_ += tag == "pre" ? 1 : 0;
    superscripts_ += tag == "sup" ? 1 : 0;
    if (tag == "ol") {
      const char* start = attribute_of(node, "start");
      item_numbers_.push_back(start == nullptr ? 1 : std::strtol(start, nullptr, 10) % 1'000'000);
    }
    if (tag == "li" && tag_of(*node.parent) == "ol" && !item_numbers_.empty()) {
      const std::size_t at = offset_ + node.v.element.start_pos.offset;
      runs_.add(std::to_string(item_numbers_.back()++) + ")", at, at + 1);
      runs_.add_boundary(Boundary::space);
    }
    return true;
  }

  void leave(const GumboNode& node) {
    const std::string_view tag = tag_of(node);
    runs_.add_boundary(boundary_of_tag(tag).value_or(Boundary::none));
    if (is_listed(tag, " h1 h2 h3 h4 h5 h6 ")) runs_.heading = 0;
    preformatted_ -= tag == "pre" ? 1 : 0;
    superscripts_ -= tag == "sup" ? 1 : 0;
    if (tag == "ol") item_numbers_.pop_back();
  }

  Anchors anchors;

 private:
  /// The parser gives the text decoded. Each word is found again in the source, for its place.
  void add_text(const GumboText& node) {
    constexpr std::string_view spaces = " \t\r\n\f";
    std::string_view text = node.text;
    const std::string_view source(node.original_text.data, node.original_text.length);
    std::size_t at = 0;
    while (!text.empty()) {
      const std::string_view gap = text.substr(0, text.find_first_not_of(spaces));
      if (!gap.empty()) runs_.add_boundary(boundary_of_spaces(gap));
      text.remove_prefix(gap.size());
      const std::string_view word = text.substr(0, text.find_first_of(spaces));
      if (word.empty()) return;
      text.remove_prefix(word.size());
      const std::size_t from = std::min(source.find_first_not_of(spaces, at), source.size());
      at = std::min(source.find_first_of(spaces, from), source.size());
      const std::size_t start = offset_ + node.start_pos.offset;
      runs_.add(superscripts_ > 0 ? raised(word) : std::string(word), start + from, start + at);
    }
  }

  [[nodiscard]] Boundary boundary_of_spaces(std::string_view gap) const {
    const auto lines = preformatted_ > 0 ? std::ranges::count(gap, '\n') : 0;
    return lines == 0 ? Boundary::space : lines == 1 ? Boundary::line : Boundary::paragraph;
  }

  std::size_t offset_;
  Runs& runs_;
  int preformatted_ = 0;
  int superscripts_ = 0;
  std::vector<long> item_numbers_;
};

}  // namespace

Anchors add_html(std::string_view html, std::size_t offset, Runs& runs) {
  const Tree tree = parse_html(html);
  HtmlWalker walker(offset, runs);
  walk_tree(
      *main_content(tree->root), [&](const GumboNode& node) { return walker.enter(node); },
      [&](const GumboNode& node) { walker.leave(node); });
  return std::move(walker.anchors);
}

std::string decode_entity(std::string_view entity) {
  // In an attribute, "&notes;" is not taken for "&not" and "es;".
  const std::string html = "<html title=\"" + std::string(entity) + "\">";
  const Tree tree = parse_html(html);
  const char* value = attribute_of(*tree->root, "title");
  return value == nullptr ? std::string(entity) : value;
}

std::optional<Boundary> boundary_of_tag(std::string_view name) {
  const std::string tag = lower_case(std::string(name));
  if (is_listed(tag, " p h1 h2 h3 h4 h5 h6 hr pre blockquote table section article figure ")) {
    return Boundary::paragraph;
  }
  if (is_listed(tag,
                " div li ul ol dl dt dd tr caption figcaption summary details address center "
                "header footer aside main form fieldset legend ")) {
    return Boundary::block;
  }
  if (tag == "td" || tag == "th") return Boundary::cell;
  if (tag == "br") return Boundary::line;
  if (tag == "picture" || gumbo_tag_enum(tag.c_str()) != GUMBO_TAG_UNKNOWN) return Boundary::none;
  return std::nullopt;
}

std::string raised(std::string_view text) {
  constexpr std::array digits = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  static const Regex number("[-−]?[0-9]+");
  if (!number.matches(text)) return std::string(text);
  const std::size_t first = text.find_first_of("0123456789");
  std::string result = first > 0 ? "⁻" : "";
  for (const char digit : text.substr(first)) result += digits.at(digit - '0');
  return result;
}

}  // namespace shoal::speech
