// A shell's script only passes the words that were typed back to this command, so it never goes out
// of date. Where nothing is offered, the shell completes a file's name.

#include <fmt/format.h>
#include <shoal/hub.h>

#include <algorithm>
#include <sstream>

#include "command.h"
#include "device_run.h"

namespace shoal::cli {
namespace {

using Words = std::vector<std::string>;

std::string_view script_for(std::string_view shell) {
  if (shell == "bash") {
    return R"sh(_shoal() {
  mapfile -t COMPREPLY < <(shoal completions bash -- "${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null)
}
complete -o default -F _shoal shoal
)sh";
  }
  if (shell == "zsh") {
    return R"sh(#compdef shoal
_shoal() {
  local -a offers
  offers=(${(f)"$(shoal completions zsh -- "${(@)words[1,CURRENT]}" 2>/dev/null)"})
  if (($#offers)); then compadd -a offers; else _files; fi
}
if [[ $funcstack[1] == _shoal ]]; then _shoal; else compdef _shoal shoal; fi
)sh";
  }
  return R"sh(function __shoal_offers
    set -l partial (commandline -ct)
    shoal completions fish -- (commandline -opc) "$partial" 2>/dev/null
end
complete -c shoal -n 'count (__shoal_offers) >/dev/null' -f -a '(__shoal_offers)'
)sh";
}

/// Of "-o,--output", both.
Words names_of(const Argument& argument) {
  Words names;
  std::istringstream text(argument.names);
  for (std::string name; std::getline(text, name, ',');) names.push_back(name);
  return names;
}

Words values_of(const Argument& argument) {
  if (argument.names == "--device") return {"auto", "cpu", "gpu"};
  Words values = argument.choices;
  if (argument.names == "MODEL" || argument.names.ends_with("-model")) {
    for (const hub::Listing& model : hub::list()) values.push_back(model.name);
  }
  return values;
}

/// `given` are the words between the command's name and `partial`.
Words arguments_of(Command& command, const Words& given, const std::string& partial) {
  Arguments arguments;
  command.declare(arguments);
  DeviceOptions device;
  if (arguments.uses_device) device.declare(arguments);
  const auto takes_value = [&](const std::string& word) {
    return std::ranges::find_if(arguments.all, [&](const Argument& argument) {
      return word.starts_with('-') && !std::holds_alternative<bool*>(argument.target) &&
             std::ranges::count(names_of(argument), word) > 0;
    });
  };
  std::int64_t positionals = 0;
  for (auto word = given.begin(); word != given.end(); ++word) {
    if (const auto option = takes_value(*word); option == arguments.all.end()) {
      positionals += word->starts_with('-') ? 0 : 1;
    } else if (++word == given.end()) {
      return values_of(*option);
    }
  }

  Words options{"--help", "--json"};
  for (const Argument& argument : arguments.all) {
    if (argument.names.starts_with('-')) {
      options.push_back(names_of(argument).back());
    } else if (positionals-- == 0 && !partial.starts_with('-')) {
      return values_of(argument);
    }
  }
  return partial.starts_with('-') ? options : Words();
}

/// What may follow `before`, whose first word is the program.
Words offers_after(const Words& before, const std::string& partial) {
  std::string group;
  for (auto word = before.begin() + 1; word != before.end(); ++word) {
    const auto known = commands().find(group + *word);
    if (known == commands().end()) return {};
    if (known->second.command) {
      return arguments_of(*known->second.command, {word + 1, before.end()}, partial);
    }
    group = known->first + ' ';
  }
  if (partial.starts_with('-'))
    return group.empty() ? Words{"--help", "--version"} : Words{"--help"};
  Words names;
  for (const auto& [name, entry] : commands()) {
    if (name.starts_with(group) && name.find(' ', group.size()) == name.npos) {
      names.push_back(name.substr(group.size()));
    }
  }
  return names;
}

class Completions : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("SHELL", shell_, "Whose script to print")
        .one_of({"bash", "fish", "zsh"})
        .required();
    arguments.add("WORDS", words_, "After --, a command line to complete, as the script gives it");
  }

  void run(Report& report) override {
    std::string text(words_.empty() ? script_for(shell_) : "");
    if (words_.size() > 1) {
      Words before(words_.begin(), words_.end() - 1);
      std::erase(before, "=");  // bash splits --device=cpu there
      const std::string& partial = words_.back();
      for (const std::string& offer : before.empty() ? Words() : offers_after(before, partial)) {
        if (offer.starts_with(partial)) text += offer + '\n';
      }
    }
    report.set("text", text);
    if (!report.wanted()) fmt::print("{}", text);
  }

  std::string shell_;
  Words words_;
};

const Registration<Completions> completions_command("completions",
                                                    "Print a shell's script for the Tab key");

}  // namespace
}  // namespace shoal::cli
