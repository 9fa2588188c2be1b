// Parses the command line, runs the chosen command, and turns its failure into an exit status.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cerrno>

#include "base/error_kinds.h"
#include "command.h"
#include "device_run.h"
#include "platform/os.h"

namespace shoal::cli {
namespace {

enum ExitStatus : std::uint8_t { done = 0, failed = 1, wrong_usage = 2, not_supported = 3 };

CLI::Option* add_option(CLI::App& app, const Argument& argument, bool* target) {
  return app.add_flag(argument.names, *target, argument.help);
}

template <class T>
CLI::Option* add_option(CLI::App& app, const Argument& argument, T* target) {
  CLI::Option* option = app.add_option(argument.names, *target, argument.help);
  if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    // Otherwise `-i A MODEL` would take both words.
    if (option->nonpositional()) option->allow_extra_args(false);
  } else if (*target != T{}) {
    option->capture_default_str();
  }
  if constexpr (std::is_arithmetic_v<T>) {
    if (!argument.range.empty()) {
      const CLI::Range range(static_cast<T>(argument.range[0]), static_cast<T>(argument.range[1]));
      option->check(range.description(""));
    }
  }
  return option;
}

void add_argument(CLI::App& app, const Argument& argument) {
  CLI::Option* option =
      std::visit([&](auto* target) { return add_option(app, argument, target); }, argument.target);
  option->required(argument.is_required);
  if (bool* given = argument.given) option->each([given](const std::string&) { *given = true; });
  if (!argument.choices.empty()) option->check(CLI::IsMember(argument.choices));
  if (!argument.value_name.empty() || !option->nonpositional() || !argument.choices.empty()) {
    option->type_name(argument.value_name);
  }
}

/// The options that commands share. Only one command runs, so one copy serves them all.
struct SharedOptions {
  DeviceOptions device;
  bool json = false;
  std::vector<std::string> words;  ///< the whole command line
};

void add_command(CLI::App& app, Command& command, SharedOptions& shared) {
  Arguments arguments;
  command.declare(arguments);
  if (arguments.uses_device) shared.device.declare(arguments);
  arguments.add("--json", shared.json, "Print one report object on standard output");
  for (const Argument& argument : arguments.all) add_argument(app, argument);

  app.callback([&command, &shared, uses_device = arguments.uses_device] {
    Report report(shared.json);
    FileGuard files(shared.words);
    command.list_files(files, report);
    files.output("--profile", shared.device.profile, {FileKind::trace});
    if (shared.json) files.output("--json", "-");
    files.check();
    if (uses_device) {
      shared.device.run(command, report);
    } else {
      command.run(report);
    }
    report.print();
  });
}

void add_commands(CLI::App& app, SharedOptions& shared) {
  for (const auto& [name, entry] : commands()) {
    const std::size_t space = name.find(' ');
    const bool grouped = space != std::string::npos;
    CLI::App* parent = grouped ? app.get_subcommand(name.substr(0, space)) : &app;
    CLI::App* own = parent->add_subcommand(grouped ? name.substr(space + 1) : name, entry.summary);
    if (entry.command) {
      add_command(*own, *entry.command, shared);
    } else {
      own->require_subcommand(1);
    }
  }
}

/// Says what is wrong with the arguments, and which help to read.
std::string describe_mistake(const CLI::App& root, const std::exception& error) {
  const CLI::App* app = &root;
  std::string words = root.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    words += " " + app->get_name();
  }
  std::string cause = error.what();
  if (app->get_require_subcommand_min() > 0) {
    const std::vector<std::string> unknown = app->remaining();
    cause = unknown.empty() ? "a command is needed" : "unknown command " + unknown.front();
  }
  return fmt::format("{}\nSee `{} --help`.", cause, words);
}

int complain(std::string_view message, ExitStatus status) {
  std::fputs(fmt::format("shoal: {}\n", message).c_str(), stderr);
  return status;
}

int run(int argc, const char* const* argv) {
  CLI::App app("Shoal: arrays and models on any GPU or CPU", "shoal");
  SharedOptions shared;
  shared.words.assign(argv, argv + argc);
  app.set_version_flag("--version", "shoal " SHOAL_VERSION);
  app.require_subcommand(1);
  add_commands(app, shared);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return complain(describe_mistake(app, error), wrong_usage);
  } catch (const UsageError& error) {
    return complain(describe_mistake(app, error), wrong_usage);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    cannot("write", "standard output", errno);
  }
  return done;
}

}  // namespace
}  // namespace shoal::cli

int main(int argc, char** argv) {
  using namespace shoal::cli;
  shoal::handle_interrupts();
  shoal::silence_headless_drivers();
  try {
    return run(argc, argv);
  } catch (const shoal::Unsupported& error) {
    return complain(error.what(), not_supported);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", failed);
  } catch (const std::exception& error) {
    return complain(error.what(), failed);
  }
}
