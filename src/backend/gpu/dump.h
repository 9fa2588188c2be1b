#pragma once

#include <string_view>

namespace shoal::gpu {

/// If SHOAL_DUMP_SHADERS names a folder, stores the shader there as KERNEL-HASH.wgsl.
void dump_if_asked(std::string_view kernel, std::string_view source);

}  // namespace shoal::gpu
