// The part of os.h that the library uses, for WebAssembly. Its files are in Emscripten's file
// system, which no other program sees.

#include "platform/os.h"

#include <emscripten/heap.h>

#include <cstdlib>

#include "base/error_kinds.h"
#include "platform/web/host.h"

namespace shoal {

namespace fs = std::filesystem;

/// Each call says how many threads it may use.
int usable_cores() { return 1; }

std::int64_t usable_memory_bytes() { return emscripten_get_heap_max(); }

std::shared_ptr<void> map_pages(std::size_t bytes) {
  constexpr std::size_t alignment = 64;
  void* block = nullptr;
  if (posix_memalign(&block, alignment, bytes) != 0) return nullptr;
  return {block, std::free};
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string> home_of(const std::string& /*user*/) { return environment("HOME"); }

void skip_earlier_exit_handlers_if(bool (* /*condition*/)()) {}

void CloseFile::operator()(std::FILE* file) const { std::fclose(file); }

File open_named_descriptor(const fs::path& /*path*/) { return nullptr; }

bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0; }

/// A module runs one call at a time, so there is nobody to exclude.
FileLock::FileLock(const fs::path& /*path*/, const std::string& /*notice_if_busy*/) {}

RemovedOnInterrupt::RemovedOnInterrupt(const fs::path& path) : path_(path) {}
RemovedOnInterrupt::~RemovedOnInterrupt() = default;

// A program is another WebAssembly module in the same worker.

ChildProcess::ChildProcess(std::vector<std::string> words) {
  const val started = host("programs").call<val>("start", val::array(words)).await();
  if (started.isString()) {
    fail_as<MachineError>("cannot start {}: {}", words.front(), started.as<std::string>());
  }
  id_ = started.as<int>();
}

ChildProcess::~ChildProcess() { host("programs").call<void>("end", id_); }

void ChildProcess::write(std::string_view text) const {
  host("programs").call<void>("write", id_, std::string(text));
}

std::optional<std::string> ChildProcess::read_line(std::chrono::milliseconds /*patience*/) {
  const val answer = host("programs").call<val>("readLine", id_).await();
  if (answer.isUndefined()) return std::nullopt;
  if (!answer.isString()) throw MachineError(answer["message"].as<std::string>());
  return answer.as<std::string>();
}

bool ChildProcess::is_inherited() const { return false; }

}  // namespace shoal
