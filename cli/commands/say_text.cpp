#include "commands/say_text.h"

#include <array>
#include <cerrno>
#include <utility>

#include "base/error_kinds.h"
#include "platform/byte_source.h"
#include "text/encoding.h"

namespace shoal::cli {

namespace fs = std::filesystem;

TextSource TextSource::of_text(std::string text) {
  TextSource source;
  source.size_ = std::ssize(text);
  source.text_ = std::move(text);
  return source;
}

TextSource TextSource::of_file(const std::string& path) {
  TextSource source;
  source.path_ = path;
  std::error_code error;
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
