#include "platform/os.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <fstream>
#include <thread>
#include <utility>

#include "base/error_kinds.h"
#include "base/shape.h"

namespace shoal {
namespace {

namespace fs = std::filesystem;

/// The whole cores that one control group's quota comes to, or 0 if it has none.
std::int64_t quota_in_cores(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream version2(group / "cpu.max"); version2) {
    version2 >> quota >> period;  // "max" reads as 0
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? ceil_div(quota, period) : 0;
}

/// One control group's limit on memory, or 0 if it has none.
std::int64_t memory_limit(const fs::path& group) {
  std::int64_t bytes = 0;
  std::ifstream(group / "memory.max") >> bytes;
  std::ifstream(group / "memory.limit_in_bytes") >> bytes;
  return bytes;
}

/// Lowers `amount` to the tightest limit of the process's groups and their ancestors.
std::int64_t within_limits(std::int64_t amount, const std::string& controller,
                           std::int64_t (*limit_of)(const fs::path&)) {
  std::ifstream groups("/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string name;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, name)) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find("," + controller + ",") == name.npos) continue;
    const fs::path mount = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    for (fs::path group = name;; group = group.parent_path()) {
      const std::int64_t limit = limit_of(mount / group.relative_path());
      if (limit > 0) amount = std::min(amount, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return amount;
}

// A signal handler may take no lock, so the paths live in a fixed table.
std::array<std::atomic<const char*>, 16> unfinished_files;

void replace_unfinished_file(const char* from, const char* to) {
  for (auto& slot : unfinished_files) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

void clean_up_and_die(int signal) {
  remove_unfinished_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::atomic<int> deferred_signal;
std::atomic<std::chrono::steady_clock::time_point> deferred_at;

void defer(int signal) {
  const auto now = std::chrono::steady_clock::now();
  if (deferred_signal == 0) {
    deferred_at = now;
    deferred_signal = signal;
  } else if (signal != SIGPIPE && now - deferred_at.load() > std::chrono::seconds(1)) {
    // One request may arrive twice, as when it goes to a process and to its group.
    clean_up_and_die(signal);
  }
}

void handle(std::initializer_list<int> signals, void (*handler)(int)) {
  for (const int signal : signals) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

/// Repeats a system call that a signal interrupts.
template <class Call>
auto uninterrupted(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// Has a program start with no descriptor from `first` on. glibc has a call for that from 2.34.
void close_from(posix_spawn_file_actions_t& actions, int first) {
  if (void* const call = dlsym(RTLD_DEFAULT, "posix_spawn_file_actions_addclosefrom_np")) {
    reinterpret_cast<int (*)(posix_spawn_file_actions_t*, int)>(call)(&actions, first);
    return;
  }
  std::error_code unlisted;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd", unlisted)) {
    const int descriptor = std::stoi(entry.path().filename());
    if (descriptor >= first) posix_spawn_file_actions_addclose(&actions, descriptor);
  }
}

/// Starts a program on three standard streams, of which -1 is none. Returns 0 or an error number.
int spawn(std::vector<std::string>& words, std::array<int, 3> streams, int& id) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    if (streams[number] < 0) {
      posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, streams[number], number);
    }
  }
  close_from(actions, STDERR_FILENO + 1);  // it must not hold a pipe of ours open
  const int error = posix_spawnp(&id, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends = {};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) cannot("make", "a pipe", errno);
    reading.reset(fdopen(ends[0], "rb"));
    writing.reset(fdopen(ends[1], "wb"));
  }
  File reading;
  File writing;
};

/// Reads both pipes to their ends. Returns false if a limit came first.
bool collect(const Pipe& output, const Pipe& errors, std::chrono::seconds time_limit,
             std::size_t max_output, ProgramResult& result) {
  constexpr std::size_t max_errors = 4096;
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  std::array<pollfd, 2> ends = {
      {{fileno(output.reading.get()), POLLIN, 0}, {fileno(errors.reading.get()), POLLIN, 0}}};
  std::vector<char> block(1 << 16);
  while (ends[0].fd >= 0 || ends[1].fd >= 0) {
    result.timed_out = std::chrono::steady_clock::now() > deadline;
    if (result.timed_out || result.output.size() > max_output) return false;
    if (poll(ends.data(), ends.size(), 1000) <= 0) continue;
    for (pollfd& end : ends) {
      if (end.revents == 0) continue;
      const auto count = uninterrupted([&] { return read(end.fd, block.data(), block.size()); });
      if (count <= 0) {
        end.fd = -1;
      } else if (&end == ends.data()) {
        result.output.append(block.data(), count);
      } else if (result.errors.size() < max_errors) {
        result.errors.append(block.data(), count);
      }
    }
  }
  return true;
}

bool is_loopback(const sockaddr_storage& address) {
  if (address.ss_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr) >> 24U ==
         IN_LOOPBACKNET;
}

}  // namespace

int usable_cores() {
  cpu_set_t mask;
  const std::int64_t cores = sched_getaffinity(0, sizeof mask, &mask) == 0
                                 ? CPU_COUNT(&mask)
                                 : std::max(1U, std::thread::hardware_concurrency());
  return static_cast<int>(within_limits(cores, "cpu", quota_in_cores));
}

std::int64_t usable_memory_bytes() {
  return within_limits(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "memory", memory_limit);
}

std::int64_t peak_resident_bytes() {
  // Not getrusage: its figure starts at the size of the process that started this one.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

std::shared_ptr<void> map_pages(std::size_t bytes) {
  const std::size_t slack = bytes >= huge_page_bytes ? huge_page_bytes : 0;
  std::size_t room = bytes + slack;
  void* const mapping =
      mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::shared_ptr<void> owner(mapping, [room](void* all) { munmap(all, room); });
  void* start = mapping;
  if (slack > 0) {
    std::align(huge_page_bytes, bytes, start, room);
    madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
  }
  return {std::move(owner), start};
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<std::string> home_of(const std::string& user) {
  if (auto home = environment("HOME"); home && user.empty()) return home;
  passwd entry = {};
  passwd* found = nullptr;
  std::array<char, 1 << 14> strings = {};
  user.empty() ? getpwuid_r(getuid(), &entry, strings.data(), strings.size(), &found)
               : getpwnam_r(user.c_str(), &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? std::optional(found->pw_dir) : std::nullopt;
}

void skip_earlier_exit_handlers_if(bool (*condition)()) {
  const auto handler = [](int status, void* function) {
    if (!reinterpret_cast<bool (*)()>(function)()) return;
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(handler, reinterpret_cast<void*>(condition));
}

void* symbol_beside(const void* address, const char* name) {
  Dl_info place = {};
  if (dladdr(address, &place) == 0) return nullptr;
  // The program itself cannot be opened by name, but its symbols are found by default.
  void* const library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return dlsym(RTLD_DEFAULT, name);
  void* const symbol = dlsym(library, name);
  dlclose(library);
  return symbol;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

void CloseFile::operator()(std::FILE* file) const { std::fclose(file); }

File open_named_descriptor(const fs::path& path) {
  std::error_code missing;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", missing)) return nullptr;
  const std::string number = path.filename();
  int descriptor = -1;
  std::from_chars(number.data(), number.data() + number.size(), descriptor);
  // Opening the path anew would lose the descriptor's position and its append mode.
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  File file(copy < 0 ? nullptr : fdopen(copy, "wb"));
  if (!file) {
    if (copy >= 0) close(copy);
    fail("cannot write {}: it is not open for writing", path.string());
  }
  return file;
}

std::int64_t read_some(std::FILE* file, std::span<char> buffer) {
  return uninterrupted([&] { return read(fileno(file), buffer.data(), buffer.size()); });
}

bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

SHOAL_PRIVATE_API FileLock::FileLock(const fs::path& path, const std::string& notice_if_busy)
    : file_(std::fopen(path.c_str(), "ae")) {
  if (file_) {
    if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) == 0) return;
    if (errno == EWOULDBLOCK) notice(notice_if_busy);
    if (flock(fileno(file_.get()), LOCK_EX) == 0) return;
  }
  cannot("lock", path.string(), errno);
}

ChildProcess::ChildProcess(std::vector<std::string> words) {
  // Unlike a pipe, a socket can be written with no risk of SIGPIPE.
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    cannot("run", words.front(), errno);
  }
  const int error = spawn(words, {ends[1], ends[1], -1}, id_);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  cannot("run", words.front(), error);
}

bool ChildProcess::is_inherited() const { return forks_at_start_ != fork_count(); }

ChildProcess::~ChildProcess() {
  close(socket_);
  if (is_inherited()) return;
  kill(id_, SIGKILL);
  uninterrupted([&] { return waitpid(id_, nullptr, 0); });
}

void ChildProcess::require_own() const {
  if (is_inherited()) throw Forked("work that began before a fork cannot go on in the child");
}

void ChildProcess::write(std::string_view text) const {
  require_own();
  while (!text.empty()) {
    const auto sent =
        uninterrupted([&] { return send(socket_, text.data(), text.size(), MSG_NOSIGNAL); });
    if (sent < 0) return;
    text.remove_prefix(sent);
  }
}

std::optional<std::string> ChildProcess::read_line(std::chrono::milliseconds patience) {
  require_own();
  while (received_.find('\n') == received_.npos) {
    pollfd wanted = {socket_, POLLIN, 0};
    const int ready =
        uninterrupted([&] { return poll(&wanted, 1, static_cast<int>(patience.count())); });
    std::array<char, 4096> block;
    const auto count = ready > 0 ? read(socket_, block.data(), block.size()) : 0;
    if (count <= 0) return std::nullopt;
    received_.append(block.data(), count);
  }
  std::string line = received_.substr(0, received_.find('\n'));
  received_.erase(0, line.size() + 1);
  return line;
}

ProgramResult run_program(std::vector<std::string> words, std::FILE* input,
                          std::chrono::seconds time_limit, std::size_t max_output) {
  Pipe output;
  Pipe errors;
  int id = 0;
  const int error =
      spawn(words, {fileno(input), fileno(output.writing.get()), fileno(errors.writing.get())}, id);
  if (error != 0) cannot("run", words.front(), error);
  output.writing.reset();
  errors.writing.reset();

  ProgramResult result;
  const bool ended = collect(output, errors, time_limit, max_output, result);
  if (!ended) kill(id, SIGKILL);
  int status = 0;
  uninterrupted([&] { return waitpid(id, &status, 0); });
  result.succeeded = ended && status == 0;
  return result;
}

ListeningSocket listen_on(const std::string& host, int port) {
  addrinfo wanted = {};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    fail("cannot listen on {}: {}", host, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  const int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const int yes = 1;  // so that a restart need not wait for old connections to time out
  sockaddr_storage address = {};
  socklen_t size = sizeof address;
  if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(descriptor, found->ai_addr, found->ai_addrlen) != 0 ||
      listen(descriptor, SOMAXCONN) != 0 ||
      getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    const int error = errno;
    close(descriptor);
    fail("cannot listen on {}, port {}: {}", host, port, std::strerror(error));
  }
  // Both kinds of address keep the port in the same place.
  return {descriptor, ntohs(reinterpret_cast<sockaddr_in&>(address).sin_port),
          is_loopback(address)};
}

bool peer_has_left(int socket) {
  pollfd wanted = {socket, POLLRDHUP, 0};
  return poll(&wanted, 1, 0) > 0;
}

RemovedOnInterrupt::RemovedOnInterrupt(const fs::path& path) : path_(path) {
  replace_unfinished_file(nullptr, path_.c_str());
}

RemovedOnInterrupt::~RemovedOnInterrupt() { replace_unfinished_file(path_.c_str(), nullptr); }

void remove_unfinished_files() {
  for (const auto& slot : unfinished_files) {
    if (const char* path = slot.load()) unlink(path);
  }
}

void silence_headless_drivers() {
  if (!environment("XDG_RUNTIME_DIR")) setenv("NODEVICE_SELECT", "1", 0);
}

void handle_interrupts() {
  handle({SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT}, clean_up_and_die);
  std::signal(SIGXFSZ, SIG_IGN);  // a size limit then fails the write, as a full disk does
}

// SIGPIPE too, since Ctrl-C also ends a program such as tee that reads our messages.
DeferredInterrupts::DeferredInterrupts() { handle({SIGINT, SIGTERM, SIGHUP, SIGPIPE}, defer); }

DeferredInterrupts::~DeferredInterrupts() {
  handle({SIGINT, SIGTERM, SIGHUP, SIGPIPE}, clean_up_and_die);
  if (any() && std::uncaught_exceptions() == 0) clean_up_and_die(deferred_signal);
}

bool DeferredInterrupts::any() const { return deferred_signal != 0; }
void DeferredInterrupts::forget() { deferred_signal = 0; }

void shield_from_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace shoal
