#include "backend/gpu/device.h"

#include <mutex>

#include "backend/gpu/driver_owner.h"
#include "base/error_kinds.h"
#include "platform/os.h"
#include "runtime/statistics.h"
#include "runtime/thread_mode.h"

namespace shoal::gpu {
namespace {

using namespace driver;

constexpr std::string_view memory_remedy = "close other programs that use it, or use the CPU";

void advance(std::atomic<Ticket>& latest, Ticket ticket) {
  for (Ticket known = latest; known < ticket && !latest.compare_exchange_weak(known, ticket);) {
  }
}

}  // namespace

void LogicalDevice::Release::operator()(driver::Buffer* buffer) const {
  if (!drivers_are_inherited()) shoal_driver_release_buffer(gpu, buffer);
}

void LogicalDevice::Release::operator()(driver::Bindings* bindings) const {
  if (!drivers_are_inherited()) shoal_driver_release_bindings(gpu, bindings);
}

LogicalDevice::LogicalDevice(const Adapter& adapter) : adapter_(adapter) {
  Ticket opened = 0;
  const Status status = shoal_driver_open(adapter.index, &adapter.facts.limits,
                                          adapter.facts.features, &gpu_, &opened);
  keep_drivers_from_exiting_children();
  check(status);
  wait(opened);
  statistics().gpu_opened_us = now_us();
}

double LogicalDevice::nanoseconds_per_tick() const {
  return shoal_driver_nanoseconds_per_tick(gpu_);
}

LogicalDevice::Buffer LogicalDevice::create_buffer(BufferKind kind, std::size_t bytes) {
  driver::Buffer* buffer = nullptr;
  const Status status = shoal_driver_create_buffer(gpu_, kind, bytes, &buffer);
  if (status == Status::out_of_memory) {
    fail_as<OutOfMemory>("{} is out of memory for an array of {} bytes: {}", adapter_.info.name,
                         bytes, memory_remedy);
  }
  check(status);
  return {buffer, {gpu_}};
}

std::byte* LogicalDevice::mapped(const Buffer& buffer) {
  std::byte* memory = nullptr;
  check(shoal_driver_mapped(gpu_, buffer.get(), &memory));
  return memory;
}

const driver::Pipeline* LogicalDevice::compile(const std::string& wgsl, std::uint32_t arrays,
                                               std::uint32_t written, bool in_background) {
  driver::Pipeline* pipeline = nullptr;
  Ticket compiled = 0;
  const int threads = in_background ? thread_count() : 0;
  const Status status = shoal_driver_create_pipeline(gpu_, wgsl.c_str(), arrays, written, threads,
                                                     &pipeline, &compiled);
  advance(last_pipeline_, compiled);
  check(status);
  if (!in_background) wait(compiled);
  return pipeline;
}

LogicalDevice::Bindings LogicalDevice::create_bindings(const driver::Pipeline* pipeline,
                                                       const driver::Buffer* const* arrays) {
  driver::Bindings* bindings = nullptr;
  check(shoal_driver_create_bindings(gpu_, pipeline, arrays, &bindings));
  return {bindings, {gpu_}};
}

Ticket LogicalDevice::submit(std::span<const Command> commands,
                             std::span<const std::uint32_t> parameters) {
  const std::scoped_lock turn(turn_);
  Ticket ticket = 0;
  check(shoal_driver_submit(gpu_, commands.data(), commands.size(), parameters.data(),
                            parameters.size_bytes(), RecordingAhead::is_on(), &ticket));
  return ticket;
}

Ticket LogicalDevice::poll_or_wait(Ticket ticket) {
  Ticket reached = 0;
  check(shoal_driver_wait(gpu_, ticket, &reached));
  advance(finished_, reached);
  return reached;
}

void LogicalDevice::wait(Ticket ticket) {
  // Sleeping in the driver wakes late, which matters only to short work.
  constexpr double spin_us = has_event_loop ? 0 : 5000;
  const double deadline = now_us() + (adapter_.info.software ? 0 : spin_us);
  while (finished_ < ticket) {
    if (now_us() >= deadline) {
      poll_or_wait(ticket);
      continue;
    }
    if (const std::unique_lock turn(turn_, std::try_to_lock); turn) poll_or_wait(0);
    // A submission needs a gap between the polls.
    for (const double pause = now_us() + 1; finished_ < ticket && now_us() < pause;) {
    }
  }
}

void LogicalDevice::check(Status status) const {
  const std::string& name = adapter_.info.name;
  switch (status) {
    case Status::ok:
      return;
    case Status::out_of_memory:
      fail_as<OutOfMemory>("{} is out of memory: {}", name, memory_remedy);
    case Status::lost:
      fail_as<GpuLost>("{} was lost, as when its driver resets: start again, or use the CPU", name);
    case Status::failed:
      fail_as<MachineError>("{} failed: {}", name, shoal_driver_message());
  }
}

}  // namespace shoal::gpu
