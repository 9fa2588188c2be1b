#pragma once

// Users' text as UTF-8. A byte order mark names UTF-16, which PowerShell writes, or UTF-32.
// Without one, the bytes pass as they are, for their reader to check.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include "base/export.h"

namespace shoal {

struct WideEncoding;

/// For text that arrives in pieces. UTF-8 keeps its mark, so that positions in it stay true.
class SHOAL_PRIVATE_API TextDecoder {
 public:
  /// Holds back the start of a character until its end comes.
  std::string write(std::string_view bytes);
  std::string finish();

 private:
  std::string decode(std::string_view bytes, bool is_last);
  std::string convert(bool is_last);

  std::string held_;
  bool started_ = false;
  const WideEncoding* encoding_ = nullptr;  // null for UTF-8
};

/// Without any byte order mark.
SHOAL_PRIVATE_API std::string decode_text(std::string bytes);

/// `read_file`, then `decode_text`.
std::string read_text_file(const std::filesystem::path& path, std::int64_t most_bytes);

}  // namespace shoal
