// Stands in for libvulkan.so.1 in a test's child process, and adds a failing GPU's answers.
//
//   REAL_VULKAN         the library to pass calls on to
//   LOSE_AT_SUBMISSION  the device is lost in this submission, counted from 1
//   LOSE_AT_WAIT        the device is lost in the first wait or poll after this many submissions
//   LOSE_ONCE_EXISTS    the device is lost in the first submission after this file is made
//   LARGEST_ALLOCATION  more bytes than this are refused
//
// Like NVIDIA's, it has an exit handler that only the process that loaded it may run.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <string_view>

namespace {

// The few parts of vulkan.h that are needed, with every handle and pointer as a word.
using Word = std::uint64_t;
using Function = void (*)();
using Lookup = Function (*)(Word, const char*);
constexpr int out_of_device_memory = -2;
constexpr int device_lost = -4;
struct AllocateInfo {
  int type;
  const void* next;
  Word bytes;
};

Word setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? std::numeric_limits<Word>::max() : std::strtoull(text, nullptr, 10);
}

std::atomic<Word> submissions;
std::atomic<bool> lost;
std::function<void()> finish_work;

/// A lost device has no work running, so the real one first finishes what it was given.
bool is_lost_after(const char* name) {
  if (submissions >= setting(name)) lost = true;
  if (lost) finish_work();
  return lost;
}

/// The driver's own function, for each of ours.
template <auto replacement>
decltype(replacement) real;

int submit(Word queue, std::uint32_t count, Word batches, Word fence) {
  ++submissions;
  const char* const signal_file = std::getenv("LOSE_ONCE_EXISTS");
  if (signal_file != nullptr && access(signal_file, F_OK) == 0) lost = true;
  if (is_lost_after("LOSE_AT_SUBMISSION")) return device_lost;
  return real<submit>(queue, count, batches, fence);
}

int wait(Word device, Word semaphores, Word timeout) {
  const int result = real<wait>(device, semaphores, timeout);
  return is_lost_after("LOSE_AT_WAIT") ? device_lost : result;
}

int poll(Word device, Word semaphore, Word* value) {
  const int result = real<poll>(device, semaphore, value);
  return is_lost_after("LOSE_AT_WAIT") ? device_lost : result;
}

int allocate(Word device, const AllocateInfo* info, Word allocator, Word memory) {
  if (info->bytes > setting("LARGEST_ALLOCATION")) return out_of_device_memory;
  return real<allocate>(device, info, allocator, memory);
}

template <auto replacement>
Function replace(Function original) {
  if (original == nullptr) return nullptr;
  real<replacement> = reinterpret_cast<decltype(replacement)>(original);
  return reinterpret_cast<Function>(replacement);
}

Function look_up_in_device(Word device, const char* text) {
  const Function original = real<look_up_in_device>(device, text);
  const std::string_view name = text;
  if (name == "vkDeviceWaitIdle") {
    finish_work = [=] { reinterpret_cast<int (*)(Word)>(original)(device); };
  }
  if (name == "vkQueueSubmit") return replace<submit>(original);
  if (name.starts_with("vkWaitSemaphores")) return replace<wait>(original);
  if (name.starts_with("vkGetSemaphoreCounterValue")) return replace<poll>(original);
  if (name == "vkAllocateMemory") return replace<allocate>(original);
  return original;
}

const pid_t loader = getpid();
[[maybe_unused]] const int watches_exit = std::atexit([] {
  if (getpid() != loader) std::abort();
});

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] Function vkGetInstanceProcAddr(Word instance,
                                                                         const char* name) {
  static const auto look_up = reinterpret_cast<Lookup>(
      dlsym(dlopen(std::getenv("REAL_VULKAN"), RTLD_NOW), "vkGetInstanceProcAddr"));
  const Function original = look_up(instance, name);
  const bool is_lookup = std::string_view(name) == "vkGetDeviceProcAddr";
  return is_lookup ? replace<look_up_in_device>(original) : original;
}
