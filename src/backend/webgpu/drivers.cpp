#include "backend/webgpu/drivers.h"

#include <atomic>

#include "core/error_kinds.h"
#include "core/fork.h"
#include "core/os.h"

namespace shoal::webgpu {
namespace {

constexpr int nobody = -1;
std::atomic<int> owner = nobody;
std::atomic<const std::string*> lost_gpu_name;

bool drivers_are_inherited() { return owner != nobody && owner != fork_count(); }

}  // namespace

void claim_drivers() {
  if (drivers_are_inherited()) {
    throw Forked(
        "this process was forked after its parent loaded the GPU's driver, and so cannot use a "
        "GPU: use the device cpu, or start a new process, as multiprocessing's \"spawn\" method "
        "does");
  }
  if (const std::string* name = lost_gpu_name) {
    fail_as<GpuLost>("{} was lost, as when its driver resets: start again, or use the CPU", *name);
  }
  owner = fork_count();
}

void keep_drivers_from_exiting_children() { skip_earlier_exit_handlers_if(drivers_are_inherited); }

void abandon_drivers(const std::string& lost_gpu) { lost_gpu_name = &lost_gpu; }

bool drivers_are_usable() { return !drivers_are_inherited() && lost_gpu_name == nullptr; }

}  // namespace shoal::webgpu
