#include "backend/gpu/driver_owner.h"

#include <atomic>

#include "base/fork.h"
#include "platform/os.h"

namespace shoal::gpu {
namespace {

constexpr int nobody = -1;
std::atomic<int> owner = nobody;

}  // namespace

void claim_drivers() {
  if (drivers_are_inherited()) {
    throw Forked(
        "this process was forked after its parent loaded the GPU's driver, and so cannot use a "
        "GPU: use the device cpu, or start a new process, as multiprocessing's \"spawn\" method "
        "does");
  }
  if (owner == nobody) owner = fork_count();
}

void keep_drivers_from_exiting_children() { skip_earlier_exit_handlers_if(drivers_are_inherited); }

bool drivers_are_inherited() { return owner != nobody && owner != fork_count(); }

}  // namespace shoal::gpu
