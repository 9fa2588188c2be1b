#include "entry.h"

#include <emscripten/bind.h>
#include <shoal/device.h>
#include <shoal/hub.h>

#include "base/error_kinds.h"
#include "self_check.h"

namespace shoal::web {
namespace {

/// A service's ShoalError, on its way back to the page.
struct HostError : Error {
  HostError(const std::string& message, std::string its_kind)
      : Error(message), kind(std::move(its_kind)) {}
  std::string kind;
};

/// As `ErrorKind` in js/src/error.ts.
const char* kind_of(const std::exception& error) {
  if (const auto* known = dynamic_cast<const HostError*>(&error)) return known->kind.c_str();
  if (dynamic_cast<const OutOfMemory*>(&error) != nullptr) return "out-of-memory";
  if (dynamic_cast<const GpuLost*>(&error) != nullptr) return "device-lost";
  if (dynamic_cast<const hub::Unavailable*>(&error) != nullptr) return "unavailable";
  if (dynamic_cast<const Unsupported*>(&error) != nullptr) return "unsupported";
  if (dynamic_cast<const MachineError*>(&error) != nullptr) return "failed";
  return dynamic_cast<const Error*>(&error) != nullptr ? "invalid" : "failed";
}

val describe_device(const val& /*request*/) {
  const DeviceInfo& info = current_device().info();
  return object_of("kind", val(info.id == "cpu" ? "cpu" : "gpu"), "name", info.name, "threads",
                   thread_count());
}

val release(const val& request) {
  for (const int id : get<std::vector<int>>(request, "ids")) objects().erase(id);
  return val::undefined();
}

val run(const std::string& name, const val& request, const std::string& device_name, int threads) {
  static const auto calls = [] {
    auto all = module_calls();
    all.insert({{"device", describe_device}, {"release", release}});
    return all;
  }();
  // WebGPU's objects belong to one thread, and the GPU back end would hand them to others.
  set_thread_count(1);
  const Device device = open_checked(device_name);
  if (device.info().id == "cpu") set_thread_count(threads);
  const DeviceScope scope(device);
  return calls.at(name)(request);
}

val call(const std::string& name, const val& request, const std::string& device, int threads) try {
  return object_of("value", run(name, request, device, threads));
} catch (const std::bad_alloc&) {
  return object_of("kind", val("out-of-memory"), "message", val("out of memory"));
} catch (const std::exception& error) {
  return object_of("kind", val(kind_of(error)), "message", std::string(error.what()));
}

EMSCRIPTEN_BINDINGS(shoal) { emscripten::function("call", &call, emscripten::async()); }

}  // namespace

std::map<int, std::any>& objects() {
  static std::map<int, std::any> held;
  return held;
}

bool report(const val& event) { return host("report")(event).await().as<bool>(); }

val await_or_throw(const val& promise) {
  val answer = promise.await();
  if (answer.instanceof(val::global("Error"))) {
    throw HostError(answer["message"].as<std::string>(), answer["kind"].as<std::string>());
  }
  return answer;
}

}  // namespace shoal::web
