#pragma once

// The calls that depend on the operating system, except those of byte_source.h, mapped_file.h and
// draft_file.h.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/export.h"
#include "base/fork.h"

namespace shoal {

/// Under an event loop, as in a browser, a GPU and other programs answer only one thread, and only
/// while it sleeps.
#ifdef __EMSCRIPTEN__
inline constexpr bool has_event_loop = true;
#else
inline constexpr bool has_event_loop = false;
#endif

/// How many cores the process may use, by its affinity mask and its control group's quota.
int usable_cores();

/// The most memory that the process has had resident.
SHOAL_PRIVATE_API std::int64_t peak_resident_bytes();

/// The machine's memory, or the limit of the process's control group if that is less.
std::int64_t usable_memory_bytes();

/// Memory straight from the system, and back to it; null if there is none. From `huge_page_bytes`
/// on, it asks for such pages.
std::shared_ptr<void> map_pages(std::size_t bytes);
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

/// An environment variable, unless it is unset or empty.
SHOAL_PRIVATE_API std::optional<std::string> environment(const char* name);

/// A user's home folder, as a shell expands "~user". With no name, the current user's.
std::optional<std::string> home_of(const std::string& user);

/// Where `condition` holds, `exit` leaves out the handlers and destructors registered so far.
void skip_earlier_exit_handlers_if(bool (*condition)());

/// A symbol of the loaded library whose code includes `address`; null if it has none of that name.
SHOAL_PRIVATE_API void* symbol_beside(const void* address, const char* name);

SHOAL_PRIVATE_API bool is_terminal(std::FILE* stream);

struct SHOAL_PRIVATE_API CloseFile {
  void operator()(std::FILE* file) const;
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// A stream that writes to the open descriptor that `path` names, as /dev/fd/1 does. Null for any
/// other path.
SHOAL_PRIVATE_API File open_named_descriptor(const std::filesystem::path& path);

/// Waits for some bytes, not for a full buffer, and bypasses the stream's own. Returns how many
/// came: 0 at the end, and -1 on failure, with `errno` set.
SHOAL_PRIVATE_API std::int64_t read_some(std::FILE* file, std::span<char> buffer);

/// Makes what was written survive a power cut. On failure, returns false and sets `errno`.
bool flush_to_disk(std::FILE* file);

/// Excludes other threads and processes that lock the same path, which is created if need be.
class FileLock {
 public:
  /// Waits for the lock, and gives `notice_if_busy` to the user if it has to.
  FileLock(const std::filesystem::path& path, const std::string& notice_if_busy);

 private:
  File file_;
};

/// A program that answers on its standard output what it gets on its standard input. It runs with
/// no shell and no standard error, and is ended with this object.
class ChildProcess {
 public:
  /// Looks for the first word on the PATH. Throws if it cannot be started.
  explicit ChildProcess(std::vector<std::string> words);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// If the program has ended, the next read says so.
  void write(std::string_view text) const;

  /// A line without its end. Nothing if the program ends, or is silent for too long.
  std::optional<std::string> read_line(std::chrono::milliseconds patience);

  /// Whether an ancestor of this process started it. It can then only be destroyed, and lives on.
  [[nodiscard]] bool is_inherited() const;

 private:
  void require_own() const;

  int forks_at_start_ = fork_count();
  int id_ = 0;
  int socket_ = -1;
  std::string received_;
};

struct ProgramResult {
  bool timed_out = false;
  bool succeeded = false;
  std::string output = {};
  std::string errors = {};  ///< the first few kilobytes
};

/// Runs a program to its end, with no shell, and with the file `input` as its standard input. It
/// is killed at the time limit, or past `max_output` bytes. Throws if it cannot be started.
ProgramResult run_program(std::vector<std::string> words, std::FILE* input,
                          std::chrono::seconds time_limit, std::size_t max_output);

struct ListeningSocket {
  int descriptor;
  int port;
  bool is_loopback;
};

/// Listens for TCP connections. Port 0 is any free one. The caller closes the socket.
SHOAL_PRIVATE_API ListeningSocket listen_on(const std::string& host, int port);

/// Whether the other end has closed a connection. Never waits.
SHOAL_PRIVATE_API bool peer_has_left(int socket);

/// While this lives, an interrupt deletes `path`, if the program called `handle_interrupts`.
class RemovedOnInterrupt {
 public:
  explicit RemovedOnInterrupt(const std::filesystem::path& path);
  ~RemovedOnInterrupt();
  RemovedOnInterrupt(const RemovedOnInterrupt&) = delete;
  RemovedOnInterrupt& operator=(const RemovedOnInterrupt&) = delete;

 private:
  std::string path_;
};

/// Deletes every such path now. A signal handler may call it.
void remove_unfinished_files();

/// For programs only, and before all else: a library leaves these signals to its host.
SHOAL_PRIVATE_API void handle_interrupts();

/// For programs only. While this lives, Ctrl-C and the system's requests to end are only noted, so
/// that work can be saved first. Another, over a second after the first, ends the program at once.
class SHOAL_PRIVATE_API DeferredInterrupts {
 public:
  DeferredInterrupts();
  /// Ends the program by the signal that was noted, if any.
  ~DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;

  [[nodiscard]] bool any() const;
  /// Lets the program end as usual, where being asked to is no failure.
  void forget();
};

/// Keeps Ctrl-C and requests to end from this thread, and from the threads and programs that it
/// starts. A terminal or a service manager sends them to every process of a job.
SHOAL_PRIVATE_API void shield_from_interrupts();

/// For programs only. With no desktop session, Mesa's device-ordering layer prints errors about
/// Wayland; Shoal orders the devices itself.
SHOAL_PRIVATE_API void silence_headless_drivers();

}  // namespace shoal
