#include "text/json.h"

#include "base/context.h"
#include "text/encoding.h"

namespace shoal {

// Not the parser's callback, with which it takes quadratic time on a list of objects.
void check_json_depth(std::string_view text) {
  constexpr int deepest = 64;
  std::int64_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++at;
    } else if (byte == ']' || byte == '}') {
      --depth;
    } else if ((byte == '[' || byte == '{') && ++depth > deepest) {
      fail("its JSON is nested more than {} deep", deepest);
    }
  }
}

std::string read_json_text(const std::filesystem::path& path, std::int64_t most_bytes) {
  std::string text = read_text_file(path, most_bytes);
  in_context(path.string(), [&] { check_json_depth(text); });
  return text;
}

}  // namespace shoal
