// POSIX lets a program outlive `abort` if its handler for SIGABRT does not return.

#include "core/aborts.h"

#include <csetjmp>
#include <csignal>

namespace shoal {
namespace {

thread_local sigjmp_buf* landing = nullptr;
struct sigaction earlier_action;

void on_abort(int signal) {
  if (landing != nullptr) siglongjmp(*landing, 1);
  sigaction(signal, &earlier_action, nullptr);
  std::raise(signal);
}

int catch_aborts() {
  struct sigaction action{};
  action.sa_handler = on_abort;
  action.sa_flags = SA_NODEFER;  // so that no call has to save the signal mask
  return sigaction(SIGABRT, &action, &earlier_action);
}

}  // namespace

bool runs_without_abort(const std::function<void()>& call) {
  [[maybe_unused]] static const int once = catch_aborts();
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) {
    landing = nullptr;
    return false;
  }
  landing = &here;
  call();
  landing = nullptr;
  return true;
}

}  // namespace shoal
