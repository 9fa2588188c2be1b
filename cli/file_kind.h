#pragma once

#include <cstdint>
#include <filesystem>

namespace shoal::cli {

/// What the commands read and write. A picture is any format of image.
enum class FileKind : std::uint8_t {
  unknown,
  npy,
  npz,
  shz,
  picture,
  pdf,
  audio,
  text,
  onnx,
  trace
};

struct FileContents {
  FileKind kind = FileKind::unknown;
  /// Whether it bears the mark of a Fourier transform, a PNG or a PDF that Shoal made.
  bool is_marked = false;
};

/// By the first bytes of a regular file or, for formats that have no signature, by its extension.
/// An empty file, and any other path, is unknown.
FileContents identify(const std::filesystem::path& path);

/// "a picture"
const char* describe(FileKind kind);

}  // namespace shoal::cli
