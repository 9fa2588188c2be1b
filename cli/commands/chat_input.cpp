#include "commands/chat_input.h"

#include <array>
#include <cerrno>
#include <utility>

#include "base/error_kinds.h"
#include "platform/os.h"

namespace shoal::cli {

void InputLines::read_more() {
  constexpr std::size_t longest_line = 16 << 20;
  if (held_.size() > longest_line) unsupported("a line is past the limit of 16 MiB");
  std::array<char, 1 << 16> block;
  const std::int64_t count = read_some(stdin, block);
  if (count < 0) cannot("read", "standard input", errno);
  ended_ = count == 0;
  const std::string text =
      ended_ ? decoder_.finish() : decoder_.write({block.data(), static_cast<std::size_t>(count)});
  for (const char byte : text) {
    const bool ends_pair = std::exchange(after_return_, byte == '\r') && byte == '\n';
    if (!ends_pair) held_ += byte == '\r' ? '\n' : byte;
  }
}

std::optional<std::string> InputLines::next() {
  while (!ended_ && held_.find('\n') == held_.npos) read_more();
  if (held_.empty()) return std::nullopt;
  std::string line = held_.substr(0, held_.find('\n'));
  held_.erase(0, line.size() + 1);
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (std::exchange(at_start_, false) && line.starts_with(byte_order_mark)) {
    line.erase(0, byte_order_mark.size());
  }
  return line;
}

}  // namespace shoal::cli
