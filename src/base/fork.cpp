#include "base/fork.h"

#include <pthread.h>

#include <atomic>

namespace shoal {
namespace {

std::atomic<int> forks;
std::atomic<int> stretches_of_work;
std::atomic<bool> work_was_cut_off;

[[maybe_unused]] const int watching = pthread_atfork(nullptr, nullptr, [] {
  ++forks;
  if (stretches_of_work > 0) work_was_cut_off = true;
});

}  // namespace

int fork_count() { return forks; }

bool forked_amid_work() { return work_was_cut_off; }

void AtWork::begin() {
  if (work_was_cut_off) {
    throw Forked(
        "this process was forked while a thread was inside Shoal, and so cannot use it: fork when "
        "Shoal is idle, or start a new process, as multiprocessing's \"spawn\" method does");
  }
  ++stretches_of_work;
}

void AtWork::end() { --stretches_of_work; }

}  // namespace shoal
