#pragma once

#include <string>

#include "command.h"

namespace shoal::cli {

/// What the commands that compute have in common.
struct DeviceOptions {
  void declare(Arguments& arguments);

  /// Runs `command` on the chosen device, and adds the engine's figures to the report.
  void run(Command& command, Report& report) const;

  std::string device = "auto";
  int threads = 0;
  std::string profile;
};

}  // namespace shoal::cli
