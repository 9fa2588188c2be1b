#pragma once

// GPU drivers serve only the process that loaded them. A forked child lacks their threads, and
// shares their connection to the GPU with its parent.

namespace shoal::gpu {

/// Comes before work that needs the drivers. Throws `Forked` if an ancestor loaded them.
void claim_drivers();

/// Follows a call in which a driver may have registered an exit handler. Run in a forked child,
/// NVIDIA's closes the connection that the child shares, and the parent hangs.
void keep_drivers_from_exiting_children();

bool drivers_are_inherited();

}  // namespace shoal::gpu
