#include "file_kind.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "formats/npy/npy.h"

namespace shoal::cli {
namespace {

using namespace std::string_view_literals;

struct Signature {
  FileKind kind;
  std::string_view bytes;
  std::size_t offset = 0;
};

/// Each is long enough that text and raw values do not have it by chance.
constexpr auto file_signatures = std::to_array<Signature>({
    {FileKind::npy, "\x93NUMPY"},
    {FileKind::npz, "PK\3\4"},
    {FileKind::shz, "\x89SHZ"},
    {FileKind::pdf, "%PDF-"},
    {FileKind::trace, R"({"traceEvents")"},
    {FileKind::picture, "\x89PNG"},
    {FileKind::picture, "\xff\xd8\xff"},
    {FileKind::picture, "II*\0"sv},
    {FileKind::picture, "MM\0*"sv},
    {FileKind::picture, "II+\0"sv},
    {FileKind::picture, "MM\0+"sv},
    {FileKind::picture, "WEBPVP8", 8},
    {FileKind::audio, "WAVE", 8},
    {FileKind::audio, "AIFF", 8},
    {FileKind::audio, "fLaC"},
    {FileKind::audio, "OggS"},
});

constexpr auto telling_extensions = std::to_array<std::pair<std::string_view, FileKind>>({
    {".bmp", FileKind::picture},
    {".gif", FileKind::picture},
    {".heic", FileKind::picture},
    {".heif", FileKind::picture},
    {".avif", FileKind::picture},
    {".mp3", FileKind::audio},
    {".txt", FileKind::text},
    {".md", FileKind::text},
    {".html", FileKind::text},
    {".jsonl", FileKind::text},
    {".onnx", FileKind::onnx},
});

/// Whether Shoal wrote it: a PNG names its software first, and a PDF has Shoal's binary comment.
bool is_marked(FileKind kind, std::string_view start) {
  if (kind == FileKind::npy) return has_npy_mark(start);
  constexpr std::size_t second_png_chunk = 33;
  return start.find("\0\0\0\x0EtEXtSoftware\0Shoal"sv) == second_png_chunk ||
         (kind == FileKind::pdf && start.find("\n%\xf0\xf1\xf2\xf3\n") != start.npos);
}

}  // namespace

FileContents identify(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return {};
  std::array<char, 256> buffer = {};
  std::ifstream file(path, std::ios::binary);
  file.read(buffer.data(), buffer.size());
  const std::string_view start(buffer.data(), file.gcount());
  if (start.empty()) return {};
  for (const auto& [kind, bytes, offset] : file_signatures) {
    if (offset > start.size() || !start.substr(offset).starts_with(bytes)) continue;
    return {kind, is_marked(kind, start)};
  }
  for (const auto& [extension, kind] : telling_extensions) {
    if (extension == extension_of(path)) return {kind};
  }
  return {};
}

const char* describe(FileKind kind) {
  constexpr std::array names = {"a file",        "a .npy array", "an .npz archive", "a .shz stream",
                                "a picture",     "a PDF",        "a sound file",    "a text file",
                                "an ONNX model", "a trace"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace shoal::cli
