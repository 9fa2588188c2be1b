// Where work runs, and on how many threads.

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <shoal/device.h>
#include <shoal/profile.h>
#include "module.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;

std::optional<Device> default_device;  // guarded by the GIL
thread_local std::vector<Device> entered_devices;

}  // namespace

std::optional<Device> chosen_device() {
  if (!entered_devices.empty()) return entered_devices.back();
  return default_device;
}

void bind_devices(nb::module_& module) {
  nb::class_<DeviceInfo>(module, "DeviceInfo")
      .def_ro("id", &DeviceInfo::id, "'cpu' or 'gpu:N'.")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("driver", &DeviceInfo::driver)
      .def_ro("software", &DeviceInfo::software, "Whether it is a GPU driver that runs on the CPU.")
      .def_ro("features", &DeviceInfo::features)
      .def_ro("max_array_bytes", &DeviceInfo::max_array_bytes)
      .def("__repr__", [](const DeviceInfo& info) {
        return fmt::format("<device {}, {}>", info.id, info.name);
      });

  module.def("list_devices", list_devices, working, "The CPU, then every GPU, best first.");
  module.def(
      "current_device", [] { return current_device().info(); }, working,
      "Where this thread's work runs.");
  module.def(
      "set_default_device",
      [](std::string_view id) {
        default_device = [&] {
          const Working work;
          return Device::open(id);
        }();
      },
      "id"_a, "Chooses 'auto', 'cpu', 'gpu' or 'gpu:N' for all threads.");
  module.def(
      "enter_device", [](std::string_view id) { entered_devices.push_back(Device::open(id)); },
      working);
  module.def("leave_device", [] {
    if (!entered_devices.empty()) entered_devices.pop_back();
  });
  module.def(
      "synchronize", [] { current_device().synchronize(); }, working,
      "Waits for the work that was started on the current device.");
  module.def("set_thread_count", set_thread_count, "count"_a,
             "How many threads the CPU uses, for the whole process.");
  module.def("thread_count", thread_count);

  nb::class_<Counters>(module, "Counters")
      .def_ro("compiles", &Counters::compiles, "GPU pipelines.")
      .def_ro("launches", &Counters::launches, "Kernels run, on any device.")
      .def_ro("readbacks", &Counters::readbacks, "Copies from a GPU to the host.")
      .def_ro("cpu_fallbacks", &Counters::cpu_fallbacks, "Kernels that a GPU left to the CPU.");
  module.def("counters", counters, "Totals since the program started.");
}

}  // namespace shoal::python
