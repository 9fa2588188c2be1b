#include "commands/say_text.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <utility>

#include "base/error_kinds.h"
#include "platform/byte_source.h"
#include "platform/files.h"
#include "speech/errors.h"
#include "text/encoding.h"

namespace shoal::cli {

namespace fs = std::filesystem;

namespace {

enum class DocumentKind : std::uint8_t { text, html, epub, pdf };

/// By its first bytes, else by its name.
DocumentKind kind_of_document(const std::string& path) {
  using enum DocumentKind;
  std::string start(64, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), std::ssize(start));
  const std::string extension = extension_of(path);
  if (!file.is_open()) return text;
  if (start.starts_with("%PDF-") || extension == ".pdf") return pdf;
  if (extension == ".epub" || start.find("mimetypeapplication/epub+zip") != start.npos) return epub;
  if (start.starts_with("PK\3\4") || start.starts_with("\xD0\xCF\x11\xE0") ||
      start.starts_with("{\\rtf") || start.find("BOOKMOBI") != start.npos || extension == ".mobi" ||
      extension == ".azw3") {
    unsupported("{} is a kind of document that cannot be read; save it as text, HTML, EPUB or PDF",
                path);
  }
  if (extension == ".html" || extension == ".htm" || extension == ".xhtml") return html;
  start = lower_case(start.erase(0, start.find_first_not_of(" \t\r\n\xEF\xBB\xBF")));
  return start.starts_with("<!doctype html") || start.starts_with("<html") ? html : text;
}

/// Names the file in a reader's error.
speech::Book read_book(const std::string& path, const std::function<speech::Book()>& read) try {
  return read();
} catch (const Unsupported& error) {
  unsupported("{}: {}", path, error.what());
} catch (const Error& error) {
  fail("{}: {}", path, error.what());
}

bool has_words(std::string_view text) try {
  speech::check_text([&](const speech::TextSink& take) { take(text); });
  return true;
} catch (const speech::NothingToSay&) {
  return false;
}

}  // namespace

TextSource TextSource::of_text(std::string text) {
  TextSource source;
  source.size_ = std::ssize(text);
  source.text_ = std::move(text);
  return source;
}

TextSource TextSource::of_book(speech::Book book) {
  TextSource source = of_text(std::move(book.text));
  source.chapters_ = std::move(book.chapters);
  source.is_extracted_ = true;
  return source;
}

TextSource TextSource::of_file(const std::string& path,
                               const std::function<std::string()>& read_as_pdf) {
  std::error_code error;
  const bool is_file = path != "-" && fs::is_regular_file(path, error);
  const DocumentKind kind = is_file ? kind_of_document(path) : DocumentKind::text;
  if (kind == DocumentKind::pdf) return of_book({read_as_pdf(), {}});
  if (kind == DocumentKind::epub) {
    return of_book(read_book(path, [&] { return speech::read_epub(path); }));
  }
  if (kind == DocumentKind::html) {
    const std::string bytes = read_file(path, speech::max_html_bytes);
    return of_book(read_book(path, [&] { return speech::read_html(bytes); }));
  }

  TextSource source;
  source.path_ = path;
  const auto size = fs::file_size(path == "-" ? "/dev/stdin" : path, error);
  if (!error) source.size_ = static_cast<std::int64_t>(size);
  // What is missing or a folder should fail in the check, too.
  source.repeatable_ = path != "-" && !fs::is_other(fs::status(path, error));
  if (!source.repeatable_ || std::cmp_greater(source.size_, ByteSource::cheap_to_keep)) {
    return source;
  }
  // Speaking takes long enough for the file to be edited meanwhile.
  std::string text;
  source.read([&](std::string_view piece) { text += piece; });
  return of_text(std::move(text));
}

std::vector<speech::Chapter> TextSource::chapters() const {
  std::vector<speech::Chapter> all = chapters_.empty() ? speech::find_chapters(text_) : chapters_;
  if (!all.empty() && has_words(std::string_view(text_).substr(0, all.front().start))) {
    all.insert(all.begin(), {"Opening", 0});
  }
  return all;
}

void TextSource::read(const speech::TextSink& take) const {
  if (path_.empty()) return take(text_);
  const bool named = path_ != "-";
  const auto watched = ByteSource::watch(named ? path_ : "/dev/stdin");
  const File opened(named ? std::fopen(path_.c_str(), "rb") : nullptr);
  TextDecoder decoder;
  std::array<char, 4096> block;
  while (true) {
    const std::int64_t count =
        named && !opened ? -1 : read_some(named ? opened.get() : stdin, block);
    if (count < 0) cannot("read", named ? path_ : "standard input", errno);
    if (watched) watched->require_unchanged();
    if (count == 0) return take(decoder.finish());
    take(decoder.write({block.data(), static_cast<std::size_t>(count)}));
  }
}

void TextSource::check(const speech::Options& options) const {
  if (!repeatable_) return;
  speech::check_text(std::bind_front(&TextSource::read, this), options);
}

}  // namespace shoal::cli
