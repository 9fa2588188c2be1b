#include "platform/mapped_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

#include "base/error_kinds.h"

namespace shoal {
namespace {

std::atomic<const MappedFile*> current_mapping;

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path)
    : source_(path),
      last_words_(fmt::format("shoal: {} has changed since it was opened, or its disk has failed\n",
                              path.string())) {
  if (source_.size() == 0) return;
  const void* data =
      mmap(nullptr, source_.size(), PROT_READ, MAP_PRIVATE, fileno(source_.file_.get()), 0);
  if (data == MAP_FAILED) cannot("map", path.string(), errno);
  bytes_ = {static_cast<const std::byte*>(data), source_.size()};

  current_mapping = this;
  struct sigaction action{};
  action.sa_sigaction = [](int signal, siginfo_t* fault, void*) {
    on_bus_error(signal, fault->si_addr);
  };
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

MappedFile::~MappedFile() {
  if (bytes_.empty()) return;
  current_mapping = nullptr;
  munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

void MappedFile::finish_reading() const {
  source_.require_unchanged();
  if (!bytes_.empty()) madvise(const_cast<std::byte*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

void MappedFile::on_bus_error(int signal, const void* address) {
  remove_unfinished_files();
  const MappedFile* const file = current_mapping;
  if (file == nullptr || address < file->bytes_.data() ||
      address >= file->bytes_.data() + file->bytes_.size()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  // Several threads may fault at once, and only the first speaks.
  static std::atomic_flag ending;
  while (ending.test_and_set()) pause();
  [[maybe_unused]] const auto count =
      write(STDERR_FILENO, file->last_words_.data(), file->last_words_.size());
  _exit(1);
}

}  // namespace shoal
