#pragma once

// GPU drivers serve only the process that loaded them. A forked child lacks their threads, and
// shares their connection to the GPU with its parent. They also serve only until a GPU is lost,
// which may leave wgpu-native amid a panic.

#include <string>

namespace shoal::webgpu {

/// Comes before work that needs the drivers. Throws `Forked` if an ancestor loaded them, and
/// `GpuLost` after `abandon_drivers`.
void claim_drivers();

/// Follows a call in which a driver may have registered an exit handler. Run in a forked child,
/// NVIDIA's closes the connection that the child shares, and the parent hangs.
void keep_drivers_from_exiting_children();

/// The name is kept, not copied.
void abandon_drivers(const std::string& lost_gpu);

bool drivers_are_usable();

}  // namespace shoal::webgpu
