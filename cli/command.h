#pragma once

// A command is one file, which registers a class:
//
//   class Info : public Command {
//     void declare(Arguments& arguments) override { arguments.add("FILE", file_, "What to read"); }
//     void list_files(FileGuard& files, const Report&) override { files.input(file_); }
//     void run(Report& report) override { ... }
//     std::string file_;
//   };
//   const Registration<Info> info_command("info", "Describe a file");

#include <shoal/error.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "file_guard.h"
#include "graph/opening_device.h"
#include "report.h"

namespace shoal::cli {

/// A mistake in the arguments: exit status 2. `Error` gives 1, and `Unsupported` 3. It is no
/// `Error`, so that it passes the library's handlers as it is.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One argument of a command. The methods refine it, and can be chained.
struct Argument {
  /// A bool is a flag. A list is an option that repeats, or all the remaining positional words.
  using Target = std::variant<bool*, int*, double*, std::string*, std::vector<std::string>*>;

  Argument& required() { return set(is_required, true); }
  /// What the help calls an option's value, such as "FILE".
  Argument& shown_as(std::string name) { return set(value_name, std::move(name)); }
  Argument& one_of(std::vector<std::string> words) { return set(choices, std::move(words)); }
  Argument& between(double low, double high) { return set(range, {low, high}); }
  /// Sets `flag` if the argument is given, even as an empty word.
  Argument& noting(bool& flag) { return set(given, &flag); }

  std::string names;
  Target target;
  std::string help;
  bool is_required = false;
  std::string value_name = {};
  std::vector<std::string> choices = {};
  std::vector<double> range = {};
  bool* given = nullptr;

 private:
  template <class T>
  Argument& set(T& field, T value) {
    field = std::move(value);
    return *this;
  }
};

struct Arguments {
  /// `names` is "-o,--output" for an option, or "FILE" for a positional word. The value that
  /// `target` holds now is the default.
  template <class T>
  Argument& add(std::string names, T& target, std::string help) {
    return all.emplace_back(Argument{std::move(names), &target, std::move(help)});
  }

  /// Adds --device, --threads and --profile. The command then runs with that device current, and
  /// its report names the device and has the engine's counters.
  void add_device_options() { uses_device = true; }

  std::vector<Argument> all;
  bool uses_device = false;
};

/// Every command takes --json.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Lists what it reads and writes. `files` lasts until `run` returns.
  virtual void list_files(FileGuard& /*files*/, const Report& /*report*/) {}
  /// Whether the device "auto" should be the CPU, because a GPU's start would cost more than it
  /// saves.
  [[nodiscard]] virtual bool prefers_cpu() const { return false; }
  /// Called before `run`. A command that does not wait here works while the device opens, until it
  /// first needs it. `device` lasts until `run` returns.
  virtual void wait_for(const OpeningDevice& device) { device.wait(); }
  /// Throws to fail. If `report.wanted()`, standard output belongs to the report.
  virtual void run(Report& report) = 0;
};

struct CommandEntry {
  std::string summary;
  std::unique_ptr<Command> command;  ///< null for a group of commands
};

/// By name. A name such as "models pull" belongs to the group "models".
inline std::map<std::string, CommandEntry>& commands() {
  static std::map<std::string, CommandEntry> entries;
  return entries;
}

template <class T>
struct Registration {
  Registration(const char* name, const char* summary) {
    commands()[name] = {summary, std::make_unique<T>()};
  }
};

struct GroupRegistration {
  GroupRegistration(const char* name, const char* summary) { commands()[name].summary = summary; }
};

}  // namespace shoal::cli
