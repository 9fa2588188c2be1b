#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "file_kind.h"

namespace shoal::cli {

/// Refuses a command that would destroy one of its user's files. A command lists its files, and the
/// frame checks them before any work. An empty name is no file, and "-" is a standard stream.
class FileGuard {
 public:
  /// `words` is the command line.
  explicit FileGuard(std::vector<std::string> words) : words_(std::move(words)) {}

  /// A file that is not listed, such as a model's external data, is checked when it is opened.
  void input(const std::string& path);
  /// What the command's main inputs hold.
  void input_kinds(std::set<FileKind> kinds) { input_kinds_ = std::move(kinds); }
  /// `label` names it in messages. `kinds` are those that it can be.
  void output(std::string label, const std::string& path, std::set<FileKind> kinds = {});
  /// A file that the command both reads and rewrites, which no output may be.
  void state(const std::filesystem::path& path) { state_.push_back(path); }

  /// Throws `UsageError`, now or when an output is opened as an input. Call it once.
  void check() const;

  /// For an output whose name the command makes up as it goes.
  void check_derived(const std::filesystem::path& path, std::set<FileKind> kinds = {}) const;

 private:
  struct Output {
    std::string label;
    std::filesystem::path path;
    std::set<FileKind> kinds;
  };

  void check_against(const Output& output, std::size_t earlier_outputs) const;
  void check_contents(const Output& output) const;
  [[nodiscard]] std::filesystem::path file_after(const std::string& word) const;

  std::vector<std::string> words_;
  std::vector<std::filesystem::path> inputs_;
  std::set<FileKind> input_kinds_;
  std::vector<Output> outputs_;
  std::vector<std::filesystem::path> state_;
};

}  // namespace shoal::cli
