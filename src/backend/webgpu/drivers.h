#pragma once

// GPU drivers serve only the process that loaded them. A forked child lacks their threads, and
// shares their connection to the GPU with its parent.

namespace shoal::webgpu {

/// Comes before work that needs the drivers. Throws `Forked` if an ancestor loaded them.
void claim_drivers();

bool drivers_are_inherited();

}  // namespace shoal::webgpu
