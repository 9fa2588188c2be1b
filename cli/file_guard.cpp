#include "file_guard.h"

#include <algorithm>
#include <span>

#include "base/error_kinds.h"
#include "command.h"
#include "platform/byte_source.h"
#include "platform/files.h"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

/// Where a write would land, even through a link that dangles.
fs::path destination_of(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  path = fs::absolute(path);
  for (int link = 0; link < most_links && fs::is_symlink(path, error); ++link) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path : real;
}

/// Devices and pipes do not count, since writing to one destroys nothing.
bool are_one_file(const fs::path& one, const fs::path& other) {
  std::error_code error;
  if (fs::exists(one, error) || fs::exists(other, error)) {
    return fs::is_regular_file(one, error) && fs::equivalent(one, other, error);
  }
  return destination_of(one) == destination_of(other);
}

bool is_standard_output(const fs::path& path) {
  return path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void require_apart(const fs::path& input, const std::string& label, const fs::path& output) {
  std::error_code absent;
  if (!fs::exists(input, absent) || !are_one_file(input, output)) return;
  fail_as<UsageError>("{} is an input, and would be overwritten by {}",
                      input == "/dev/stdin" ? output.string() : input.string(), label);
}

}  // namespace

void FileGuard::input(const std::string& path) {
  if (!path.empty()) inputs_.emplace_back(path == "-" ? "/dev/stdin" : path);
}

void FileGuard::output(std::string label, const std::string& path, std::set<FileKind> kinds) {
  if (path.empty()) return;
  outputs_.push_back({std::move(label), path == "-" ? "/dev/stdout" : path, std::move(kinds)});
}

void FileGuard::check() const {
  for (std::size_t at = 0; at < outputs_.size(); ++at) check_against(outputs_[at], at);
  for (const Output& output : outputs_) check_contents(output);
  observe_reads([outputs = outputs_](const fs::path& input) {
    for (const Output& output : outputs) require_apart(input, output.label, output.path);
  });
}

void FileGuard::check_derived(const fs::path& path, std::set<FileKind> kinds) const {
  const Output output{"the output " + path.string(), path, std::move(kinds)};
  check_against(output, outputs_.size());
  const FileContents found = identify(path);
  if (!input_kinds_.contains(found.kind) ||
      (found.is_marked && output.kinds.contains(found.kind))) {
    return;
  }
  fail_as<UsageError>("{} is {} that would be overwritten; choose another name for the output",
                      path.string(), describe(found.kind));
}

void FileGuard::check_against(const Output& output, std::size_t earlier_outputs) const {
  for (const fs::path& input : inputs_) require_apart(input, output.label, output.path);
  for (const Output& other : std::span(outputs_).first(earlier_outputs)) {
    const bool both_print = is_standard_output(other.path) && is_standard_output(output.path);
    if (!both_print && !are_one_file(other.path, output.path)) continue;
    fail_as<UsageError>("{} and {} each need their own file, but both go to {}", other.label,
                        output.label, both_print ? "stdout" : other.path.string());
  }
  for (const fs::path& file : state_) {
    if (!are_one_file(file, output.path)) continue;
    fail_as<UsageError>("{} belongs to the run, and would be overwritten by {}", file.string(),
                        output.label);
  }
}

/// With its own name forgotten, as in `-o *.png`, an output takes the first of the inputs.
void FileGuard::check_contents(const Output& output) const {
  std::error_code error;
  if (is_standard_output(output.path) || !fs::is_regular_file(output.path, error) ||
      fs::is_empty(output.path, error)) {
    return;
  }
  const FileContents found = identify(output.path);
  const bool is_like_an_input = input_kinds_.contains(found.kind);
  const bool is_like_the_output = output.kinds.contains(found.kind);
  if (is_like_an_input && !is_like_the_output) {
    fail_as<UsageError>(
        "{} is {}, and would be overwritten by {}. Is the output's name missing? If not, remove "
        "the file first.",
        output.path.string(), describe(found.kind), output.label);
  }
  if (found.is_marked || (is_like_the_output && !is_like_an_input)) return;

  // It may be meant, unless it heads a list of inputs like itself.
  const fs::path next = file_after(output.path);
  if (next.empty()) return;
  const FileKind next_kind = identify(next).kind;
  const bool is_twin = next_kind == found.kind && extension_of(next) == extension_of(output.path);
  if (!is_twin && !(is_like_an_input && input_kinds_.contains(next_kind))) return;
  fail_as<UsageError>(
      "{0} looks like an input, and would be overwritten by {1}. Is the output's name missing? If "
      "not, put {1} last.",
      output.path.string(), output.label);
}

/// The regular file that follows `word` on the command line, if one does.
fs::path FileGuard::file_after(const std::string& word) const {
  const auto found = std::ranges::find(words_, word);
  std::error_code absent;
  if (words_.end() - found < 2 || !fs::is_regular_file(found[1], absent)) return {};
  return found[1];
}

}  // namespace shoal::cli
