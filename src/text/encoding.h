#pragma once

// Users' text as UTF-8. A byte order mark names any other form of Unicode, such as the UTF-16 that
// PowerShell writes. Without one, the bytes pass as they are, for their reader to check.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include "base/export.h"

struct UConverter;

namespace shoal {

/// For text that arrives in pieces. UTF-8 keeps its mark, so that positions in it stay true.
class SHOAL_PRIVATE_API TextDecoder {
 public:
  /// Holds back the start of a character until its end comes.
  std::string write(std::string_view bytes);
  std::string finish();

 private:
  std::string decode(std::string_view bytes, bool is_last);
  std::string convert(std::string_view bytes, bool is_last);

  std::string start_;
  bool started_ = false;
  std::shared_ptr<UConverter> converter_;  // null for UTF-8
  std::u16string held_;
};

/// Without any byte order mark.
SHOAL_PRIVATE_API std::string decode_text(std::string bytes);

/// `read_file`, then `decode_text`.
std::string read_text_file(const std::filesystem::path& path, std::int64_t most_bytes);

}  // namespace shoal
