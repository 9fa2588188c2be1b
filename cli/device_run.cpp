#include "device_run.h"

#include <shoal/device.h>
#include <shoal/profile.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "platform/files.h"

namespace shoal::cli {
namespace {

bool is_device_id(std::string_view id) {
  constexpr std::string_view numbered = "gpu:";
  if (!id.starts_with(numbered)) return id == "auto" || id == "cpu" || id == "gpu";
  id.remove_prefix(numbered.size());
  return !id.empty() && id.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Chrome's trace event format, with a track for each device.
Json chrome_trace(const std::vector<KernelTime>& kernels) {
  Json events = Json::array();
  std::vector<std::string> devices;
  for (const KernelTime& kernel : kernels) {
    const auto track = std::ranges::find(devices, kernel.device) - devices.begin();
    if (track == std::ssize(devices)) {
      devices.push_back(kernel.device);
      events.push_back({{"name", "thread_name"},
                        {"ph", "M"},
                        {"pid", 0},
                        {"tid", track},
                        {"args", {{"name", kernel.device}}}});
    }
    events.push_back({{"name", kernel.name},
                      {"cat", kernel.device},
                      {"ph", "X"},
                      {"ts", kernel.start_us},
                      {"dur", kernel.duration_us},
                      {"pid", 0},
                      {"tid", track},
                      {"args", {{"shapes", kernel.detail}}}});
  }
  return {{"traceEvents", std::move(events)}};
}

}  // namespace

void DeviceOptions::declare(Arguments& arguments) {
  arguments.add("--device", device, "auto, cpu, gpu or gpu:N; see `shoal devices`")
      .shown_as("DEVICE");
  arguments.add("--threads", threads, "CPU threads; by default, one for each core")
      .shown_as("N")
      .between(1, 1024);
  arguments.add("--profile", profile, "Write each kernel's time as a Chrome trace")
      .shown_as("TRACE.json");
}

void DeviceOptions::run(Command& command, Report& report) const {
  if (!is_device_id(device)) {
    throw UsageError("--device: \"" + device + "\" is not auto, cpu, gpu or gpu:N");
  }
  std::optional<OutputFile> trace;
  if (!profile.empty()) trace.emplace(profile);
  if (threads > 0) set_thread_count(threads);
  const OpeningDevice opening(device == "auto" && command.prefers_cpu() ? "cpu" : device);
  command.wait_for(opening);

  if (trace) {
    opening.wait();
    start_profile();
  }
  command.run(report);
  const Device opened = opening.wait();
  if (trace) {
    trace->write(to_line(chrome_trace(stop_profile())));
    trace->commit();
  }

  const Counters totals = counters();
  report.set("device", opened.info().id);
  report.set("device_name", opened.info().name);
  report.set("threads", thread_count());
  report.set("compiles", totals.compiles);
  report.set("launches", totals.launches);
  report.set("readbacks", totals.readbacks);
  report.set("cpu_fallbacks", totals.cpu_fallbacks);
  report.set("peak_memory_bytes", peak_resident_bytes());
}

}  // namespace shoal::cli
