#include <shoal/device.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "command.h"
#include "commands/device_check.h"
#include "progress.h"

namespace shoal::cli {
namespace {

/// What "auto" opens, worked out without the cost of opening it.
std::string default_id(const std::vector<DeviceInfo>& devices) {
  for (const DeviceInfo& device : devices) {
    if (device.id != "cpu" && !device.software) return device.id;
  }
  return "cpu";
}

std::string describe(const DeviceInfo& device, bool is_default) {
  std::string text =
      fmt::format("{:<6} {}{}{}\n", device.id, device.name, device.software ? " (software)" : "",
                  is_default ? " (default)" : "");
  if (device.id == "cpu") return text + fmt::format("       threads: {}\n", thread_count());
  std::string features;
  for (const std::string& feature : device.features) features += " " + feature;
  return text + fmt::format("       driver: {}\n       features:{}\n       largest array: {}\n",
                            device.driver, features.empty() ? " none" : features,
                            format_bytes(device.max_array_bytes));
}

class Devices : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("--check", check_, "Compare each GPU's kernels with the CPU's");
  }

  void run(Report& report) override {
    const std::vector<DeviceInfo> devices = list_devices();
    const std::string chosen = default_id(devices);
    Json entries = Json::array();
    for (const DeviceInfo& device : devices) {
      Json entry = {{"id", device.id},
                    {"name", device.name},
                    {"driver", device.driver},
                    {"software", device.software},
                    {"features", device.features},
                    {"max_array_bytes", device.max_array_bytes}};
      if (!report.wanted()) fmt::print("{}", describe(device, device.id == chosen));
      if (check_ && device.id != "cpu") entry["checks"] = check(device.id, !report.wanted());
      entries.push_back(std::move(entry));
    }
    report.set("default", chosen);
    report.set_json("devices", entries);

    if (check_ && devices.size() == 1) notice("there is no GPU to check");
    if (faults_.empty()) return;
    report.print();
    fail("some kernels failed their check; update the driver, or use --device cpu{}", faults_);
  }

  Json check(const std::string& id, bool print) {
    std::fflush(stdout);
    Json results = Json::array();
    int passed = 0;
    for (const auto& [kernel, fault] : check_against_cpu(Device::open(id))) {
      results.push_back({{"kernel", kernel}, {"passed", fault.empty()}});
      if (fault.empty()) {
        ++passed;
      } else {
        faults_ += fmt::format("\n  {}, {}: {}", id, kernel, fault);
      }
    }
    if (print) fmt::print("       check: {} of {} agree with the CPU\n", passed, results.size());
    return results;
  }

  bool check_ = false;
  std::string faults_;
};

const Registration<Devices> devices_command("devices", "List the CPU and the GPUs");

}  // namespace
}  // namespace shoal::cli
