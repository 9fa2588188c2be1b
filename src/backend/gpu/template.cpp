#include "backend/gpu/template.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>
#include <vector>

#include "base/error.h"

namespace shoal::gpu {
namespace {

std::string_view kernel_file(const std::string& name, const KernelFiles* own_files) {
  if (own_files != nullptr && own_files->contains(name)) return own_files->at(name);
  static const KernelFiles files{
#include "embedded_kernels.inc"
  };
  return files.at(name);
}

struct Line {
  std::string text;
  std::string directive;
  std::string first;
  std::string second;
};

/// Skips white space, and takes what then comes before one of `ends`.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  text.remove_prefix(std::min(text.find_first_not_of(" \r\n"), text.size()));
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

/// Without streams, whose locale the compiling threads would contend for.
std::vector<Line> parse(std::string_view text) {
  std::vector<Line> lines;
  for (std::string_view rest; !(rest = take_until(text, "\n")).empty();) {
    if (rest.starts_with("//")) continue;
    Line& line = lines.emplace_back();
    line.text = rest;
    if (!rest.starts_with('#')) continue;
    for (std::string* word : {&line.directive, &line.first, &line.second}) {
      *word = take_until(rest, " \r");
    }
  }
  return lines;
}

/// The position of the #else or #end that closes the block which `lines` begins inside.
std::size_t block_end(std::span<const Line> lines) {
  int depth = 0;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string& directive = lines[at].directive;
    if (depth == 0 && (directive == "#else" || directive == "#end")) return at;
    if (directive == "#if" || directive == "#for") ++depth;
    if (directive == "#end") --depth;
  }
  fail("a kernel's #if or #for has no #end");
}

class Expander {
 public:
  Expander(Variables variables, const KernelFiles* own_files)
      : variables_(std::move(variables)), own_files_(own_files) {}

  std::string take() { return std::move(output_); }

  void expand(std::span<const Line> lines) {
    while (!lines.empty()) {
      const Line& line = lines.front();
      lines = lines.subspan(1);
      if (line.directive == "#if") {
        const std::span<const Line> body = take_block(lines);
        const bool has_else = body.data()[body.size()].directive == "#else";
        const std::span<const Line> otherwise = has_else ? take_block(lines) : body.first(0);
        const bool negated = line.first.starts_with('!');
        expand((value_of(line.first.substr(negated ? 1 : 0)) != "0") != negated ? body : otherwise);
      } else if (line.directive == "#for") {
        const std::span<const Line> body = take_block(lines);
        const bool literal = std::isdigit(static_cast<unsigned char>(line.second.front())) != 0;
        const int count = std::stoi(literal ? line.second : value_of(line.second));
        for (int index = 0; index < count; ++index) {
          variables_[line.first] = std::to_string(index);
          variables_["next_" + line.first] = std::to_string(index + 1);
          variables_["back_" + line.first] = std::to_string(count - 1 - index);
          expand(body);
        }
      } else if (line.directive == "#include") {
        const std::string name = substitute(line.first);
        if (included_.insert(name).second) expand(parse(kernel_file(name, own_files_)));
      } else {
        output_.append(substitute(line.text)).push_back('\n');
      }
    }
  }

 private:
  static std::span<const Line> take_block(std::span<const Line>& lines) {
    const std::span<const Line> block = lines.first(block_end(lines));
    lines = lines.subspan(block.size() + 1);
    return block;
  }

  [[nodiscard]] const std::string& value_of(const std::string& name) const {
    const auto found = variables_.find(substitute(name));
    if (found == variables_.end()) fail("a kernel uses the unknown variable '{}'", name);
    return found->second;
  }

  /// From the right, so that inner names come before those they are part of.
  [[nodiscard]] std::string substitute(std::string text) const {
    for (auto start = text.rfind("${"); start != std::string::npos; start = text.rfind("${")) {
      const std::size_t length = text.find('}', start) - start;
      text.replace(start, length + 1, value_of(text.substr(start + 2, length - 2)));
    }
    return text;
  }

  Variables variables_;
  const KernelFiles* own_files_;
  std::set<std::string> included_;
  std::string output_;
};

}  // namespace

std::string expand(std::string_view text, Variables variables, const KernelFiles* own_files) {
  Expander expander(std::move(variables), own_files);
  expander.expand(parse(text));
  return expander.take();
}

}  // namespace shoal::gpu
