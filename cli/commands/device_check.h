#pragma once

#include <shoal/device.h>

#include <string>
#include <vector>

namespace shoal::cli {

struct CheckResult {
  std::string kernel;
  std::string fault;  ///< empty if the device agrees with the CPU
};

/// Runs a sample of every kind of kernel on `device` and on the CPU, to expose a faulty driver.
std::vector<CheckResult> check_against_cpu(Device device);

}  // namespace shoal::cli
