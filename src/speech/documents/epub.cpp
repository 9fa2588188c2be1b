// An EPUB is a zip file. Its package document lists the pages in reading order, as the "spine", and
// names the table of contents: a page with a <nav> in EPUB 3, or an NCX file in EPUB 2.

#include <zip.h>

#include <charconv>
#include <memory>
#include <pugixml.hpp>
#include <set>

#include "base/error.h"
#include "speech/documents/book.h"
#include "speech/documents/html_page.h"
#include "speech/text/regex.h"

namespace shoal::speech {
namespace {

constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{256} << 20U;

class EpubArchive {
 public:
  explicit EpubArchive(const std::filesystem::path& path)
      : zip_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
    if (!zip_) fail("it is not an EPUB, or is damaged or cut off");
  }

  [[nodiscard]] bool has(const std::string& name) const { return index_of(name) >= 0; }

  std::string read(const std::string& name) {
    const zip_int64_t index = index_of(name);
    zip_stat_t entry;
    if (index < 0 || zip_stat_index(zip_.get(), index, 0, &entry) != 0) {
      fail("it is not a whole EPUB: it lacks {}", name);
    }
    unpacked_ += entry.size;
    if (entry.size > max_html_bytes || unpacked_ > max_unpacked_bytes) {
      unsupported("its text is past the limit of {} MiB, or {} MiB for one page",
                  max_unpacked_bytes >> 20U, max_html_bytes >> 20U);
    }
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    // The checksum is tested by a read at the end.
    std::string bytes(entry.size + 1, '\0');
    if (!file ||
        std::cmp_not_equal(zip_fread(file.get(), bytes.data(), bytes.size()), entry.size) ||
        zip_fread(file.get(), &bytes.back(), 1) != 0) {
      fail("{} in it is damaged", name);
    }
    bytes.pop_back();
    return bytes;
  }

  pugi::xml_document read_xml(const std::string& name) {
    const std::string bytes = read(name);
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(
        bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_ws_pcdata);
    if (!result) fail("{} in it is damaged: {}", name, result.description());
    return document;
  }

 private:
  [[nodiscard]] zip_int64_t index_of(const std::string& name) const {
    const zip_int64_t exact = zip_name_locate(zip_.get(), name.c_str(), 0);
    return exact >= 0 ? exact : zip_name_locate(zip_.get(), name.c_str(), ZIP_FL_NOCASE);
  }

  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
  std::uint64_t unpacked_ = 0;
};

/// The descendants of that name, with any namespace's prefix.
std::vector<pugi::xml_node> elements(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  parent.find_node([&](pugi::xml_node node) {
    const std::string_view full = node.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(node);
    return false;
  });
  return found;
}

pugi::xml_node first_element(pugi::xml_node parent, std::string_view name) {
  const std::vector<pugi::xml_node> all = elements(parent, name);
  return all.empty() ? pugi::xml_node() : all.front();
}

std::string text_within(pugi::xml_node parent) {
  static const Regex spaces(R"(^\s+|\s+$|\s+(\s))");
  std::string text;
  parent.find_node([&](pugi::xml_node node) {
    text += node.value();
    return false;
  });
  return spaces.replace(text, "$1");
}

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    result += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return result;
}

struct EpubLink {
  std::string file;
  std::string fragment;
};

EpubLink resolve_link(const std::filesystem::path& from, std::string_view href) {
  const std::size_t hash = std::min(href.find('#'), href.size());
  const std::string file = percent_decoded(href.substr(0, hash));
  return {(file.empty() ? from : from.parent_path() / file).lexically_normal().relative_path(),
          percent_decoded(href.substr(std::min(hash + 1, href.size())))};
}

struct ContentsEntry {
  std::string title;
  EpubLink link;
  bool is_nested = false;
};

std::vector<ContentsEntry> read_contents(EpubArchive& archive, const std::string& file) try {
  const pugi::xml_document document = archive.read_xml(file);
  std::vector<ContentsEntry> entries;
  for (const pugi::xml_node point : elements(document, "navPoint")) {
    entries.push_back({text_within(first_element(point, "text")),
                       resolve_link(file, first_element(point, "content").attribute("src").value()),
                       std::string_view(point.parent().name()).ends_with("navPoint")});
  }
  for (const pugi::xml_node nav : elements(document, "nav")) {
    if (!std::string_view(nav.attribute("epub:type").value()).starts_with("toc")) continue;
    for (const pugi::xml_node link : elements(nav, "a")) {
      entries.push_back({text_within(link), resolve_link(file, link.attribute("href").value()),
                         link.parent().parent().parent() != nav});
    }
  }
  return entries;
} catch (const Error&) {
  return {};  // the book's headings serve instead
}

/// For each page, where its anchors are in the text. The empty name is its start.
using EpubPages = std::map<std::string, Anchors>;

/// A nested entry is a chapter if it starts a page, as in a book of parts. Else it is a section.
std::vector<Chapter> chapters_of(const std::vector<ContentsEntry>& entries, const EpubPages& pages,
                                 bool with_sections) {
  std::map<std::size_t, std::string> titles;
  std::set<std::string> begun;
  for (const auto& [title, link, is_nested] : entries) {
    const auto page = pages.find(link.file);
    if (page == pages.end()) continue;
    if (!begun.insert(link.file).second && is_nested && !with_sections) continue;
    const auto anchor = page->second.find(link.fragment);
    titles.emplace(anchor == page->second.end() ? page->second.at("") : anchor->second, "")
        .first->second = title;  // the last one, since a cover has no text of its own
  }
  std::vector<Chapter> chapters;
  for (const auto& [start, title] : titles) {
    chapters.push_back({title, static_cast<std::int64_t>(start)});
  }
  return chapters;
}

std::set<std::string> encrypted_files(EpubArchive& archive) {
  const std::string list = "META-INF/encryption.xml";
  if (!archive.has(list)) return {};
  std::set<std::string> files;
  const pugi::xml_document document = archive.read_xml(list);
  for (const pugi::xml_node each : elements(document, "CipherReference")) {
    files.insert(resolve_link("", each.attribute("URI").value()).file);
  }
  return files;
}

}  // namespace

Book read_epub(const std::filesystem::path& path) {
  EpubArchive archive(path);
  const pugi::xml_document container = archive.read_xml("META-INF/container.xml");
  const std::string package_file =
      first_element(container, "rootfile").attribute("full-path").value();
  const pugi::xml_document package = archive.read_xml(package_file);

  std::map<std::string, std::string> files;  // by id
  std::string contents;
  for (const pugi::xml_node item : elements(package, "item")) {
    const std::string file = resolve_link(package_file, item.attribute("href").value()).file;
    const std::string_view type = item.attribute("media-type").value();
    files[item.attribute("id").value()] = type.starts_with("image/") ? "" : file;
    const bool is_nav =
        std::string_view(item.attribute("properties").value()).find("nav") != std::string::npos;
    if (is_nav || (contents.empty() && type == "application/x-dtbncx+xml")) contents = file;
  }

  Book book;
  EpubPages pages;
  const std::set<std::string> encrypted = encrypted_files(archive);
  for (const pugi::xml_node item : elements(package, "itemref")) {
    const auto found = files.find(item.attribute("idref").value());
    if (found == files.end()) fail("it is not a whole EPUB: its spine names a page that it lacks");
    const std::string& file = found->second;
    if (file.empty() || std::string_view(item.attribute("linear").value()) == "no") continue;
    if (pages.contains(file)) continue;  // some books list a page for each of its sections
    if (encrypted.contains(file)) unsupported("it is locked by DRM; use a copy that is not");
    const std::size_t start = book.text.size();
    pages[file] = append_page(archive.read(file), book.text);
    pages[file][""] = start;
  }

  const std::vector<ContentsEntry> entries = read_contents(archive, contents);
  book.chapters = chapters_of(entries, pages, false);
  if (book.chapters.size() < 2) book.chapters = chapters_of(entries, pages, true);
  if (book.chapters.size() < 2) book.chapters = find_chapters(book.text);
  return book;
}

}  // namespace shoal::speech
