// The driver in WebAssembly. It hands each call to js/src/worker/driver.ts, which has the WebGPU
// objects and names them by numbers. A browser offers one adapter.
//
// A GPU cannot map the module's memory, so a staging buffer is plain memory here. The other side
// copies from it as it submits, and to it before the submission's ticket finishes.

#include "backend/gpu/driver/driver.h"

#include <cstdlib>
#include <string>
#include <vector>

#include "platform/web/host.h"

namespace shoal::driver {

struct Gpu {
  val device;
};

struct Buffer {
  std::uint32_t id = 0;
  std::byte* memory = nullptr;
};

namespace {

const val& web_driver() {
  static const auto* const driver = new val(host("driver"));
  return *driver;
}

template <class Handle>
Handle* handle_of(const val& id) {
  return reinterpret_cast<Handle*>(id.as<std::uintptr_t>());
}

std::uint32_t id_of(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

Status status_of(const Gpu* gpu) { return static_cast<Status>(gpu->device["status"].as<int>()); }

}  // namespace

const char* shoal_driver_message() {
  static std::string message;
  message = web_driver()["message"].as<std::string>();
  return message.c_str();
}

bool shoal_driver_adapter(std::size_t index, AdapterInfo* info) {
  if (index > 0) return false;
  const val facts = web_driver().call<val>("describe").await();
  if (facts.isUndefined()) return false;
  static const std::string name = facts["name"].as<std::string>();
  *info = {
      .name = name.c_str(),
      .driver = "WebGPU",
      .limits = {static_cast<std::uint64_t>(facts["bufferBytes"].as<double>()),
                 facts["workgroupBytes"].as<std::uint32_t>(),
                 facts["workgroupThreads"].as<std::uint32_t>(),
                 facts["arrays"].as<std::uint32_t>()},
      .features = static_cast<std::uint8_t>(facts["hasF16"].as<bool>() ? f16 : 0),
      // WebGPU does not say whether a GPU is discrete, and there is no other to prefer.
      .kind = facts["isSoftware"].as<bool>() ? AdapterKind::software : AdapterKind::integrated};
  return true;
}

Status shoal_driver_open(std::size_t /*index*/, const Limits* limits, std::uint8_t features,
                         Gpu** gpu, Ticket* opened) {
  val wanted = val::object();
  wanted.set("bufferBytes", static_cast<double>(limits->buffer_bytes));
  wanted.set("workgroupBytes", limits->workgroup_bytes);
  wanted.set("workgroupThreads", limits->workgroup_threads);
  wanted.set("arrays", limits->arrays);
  wanted.set("hasF16", (features & f16) != 0);
  const val device =
      web_driver()
          .call<val>("open", wanted, most_parameter_bytes, most_submitted_parameter_bytes)
          .await();
  if (device.isUndefined()) return Status::failed;
  *gpu = new Gpu{device};
  *opened = 0;
  return Status::ok;
}

/// It offers no timestamps, and so is never sent a command that reads the clock.
double shoal_driver_nanoseconds_per_tick(const Gpu* /*gpu*/) { return 1; }

Status shoal_driver_create_buffer(const Gpu* gpu, BufferKind kind, std::uint64_t bytes,
                                  Buffer** buffer) {
  if (const Status status = status_of(gpu); status != Status::ok) return status;
  Buffer made;
  if (kind != BufferKind::array) {
    made.memory = static_cast<std::byte*>(std::malloc(bytes));
    if (made.memory == nullptr) return Status::out_of_memory;
  }
  made.id = gpu->device
                .call<val>("createBuffer", static_cast<int>(kind), static_cast<double>(bytes),
                           id_of(made.memory))
                .await()
                .as<std::uint32_t>();
  if (made.id == 0) {
    std::free(made.memory);
    return Status::out_of_memory;
  }
  *buffer = new Buffer(made);
  return Status::ok;
}

Status shoal_driver_mapped(const Gpu* gpu, const Buffer* buffer, std::byte** memory) {
  *memory = buffer->memory;
  return status_of(gpu);
}

void shoal_driver_release_buffer(const Gpu* gpu, Buffer* buffer) {
  gpu->device.call<void>("releaseBuffer", buffer->id);
  std::free(buffer->memory);
  delete buffer;
}

/// The next submission waits for it, so that a plan's pipelines compile side by side.
Status shoal_driver_create_pipeline(const Gpu* gpu, const char* wgsl, std::uint32_t arrays,
                                    std::uint32_t written, std::uint32_t /*background_threads*/,
                                    Pipeline** pipeline, Ticket* compiled) {
  *pipeline = handle_of<Pipeline>(
      gpu->device.call<val>("createPipeline", std::string(wgsl), arrays, written));
  *compiled = 0;
  return status_of(gpu);
}

Status shoal_driver_create_bindings(const Gpu* gpu, const Pipeline* pipeline,
                                    const Buffer* const* arrays, Bindings** bindings) {
  val ids = val::array();
  const auto count = gpu->device.call<std::uint32_t>("arraysOf", id_of(pipeline));
  for (std::uint32_t at = 0; at < count; ++at) ids.set(at, arrays[at]->id);
  *bindings = handle_of<Bindings>(gpu->device.call<val>("createBindings", id_of(pipeline), ids));
  return status_of(gpu);
}

void shoal_driver_release_bindings(const Gpu* gpu, Bindings* bindings) {
  gpu->device.call<void>("releaseBindings", id_of(bindings));
}

Status shoal_driver_submit(const Gpu* gpu, const Command* commands, std::size_t count,
                           const void* parameters, std::size_t parameter_bytes,
                           bool /*in_background*/, Ticket* ticket) {
  // Six words for each, as `Device.submit` reads them. No buffer reaches 2 GiB.
  std::vector<std::uint32_t> words;
  for (const Command& command : std::span(commands, count)) {
    const bool is_copy = command.kind == Command::Kind::copy;
    words.insert(words.end(),
                 {command.groups, is_copy ? command.source->id : id_of(command.pipeline),
                  is_copy ? command.target->id : id_of(command.bindings),
                  static_cast<std::uint32_t>(command.source_offset),
                  static_cast<std::uint32_t>(command.target_offset),
                  static_cast<std::uint32_t>(command.bytes)});
  }
  const val submitted = gpu->device.call<val>("submit", id_of(words.data()), count,
                                              id_of(parameters), parameter_bytes);
  *ticket = static_cast<Ticket>(submitted.await().as<double>());
  return status_of(gpu);
}

Status shoal_driver_wait(const Gpu* gpu, Ticket ticket, Ticket* finished) {
  if (ticket != 0) gpu->device.call<val>("wait", static_cast<double>(ticket)).await();
  *finished = static_cast<Ticket>(gpu->device["finished"].as<double>());
  return status_of(gpu);
}

}  // namespace shoal::driver
