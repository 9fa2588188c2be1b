#pragma once

// A short transform as straight-line WGSL.

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

namespace shoal::gpu {

using Names = std::vector<std::string>;

class Code {
 public:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(fmt::format(format, std::forward<Args>(args)...)).push_back('\n');
  }

  /// Names the value of an expression.
  template <class... Args>
  std::string let(fmt::format_string<Args...> format, Args&&... args) {
    std::string name = fmt::format("v{}", count_++);
    line("let {} = {};", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
  int count_ = 0;
};

/// Writes the transform of the complex values that `x` names, and names its results.
Names butterfly(Code& code, const Names& x);

}  // namespace shoal::gpu
