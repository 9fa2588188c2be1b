// A WebAssembly module loads no libraries, and has no folder.

#include "platform/shared_library.h"

namespace shoal {

void* load_library(const char* /*name*/) { return nullptr; }

std::optional<std::filesystem::path> installed_file(const char* /*path*/) { return std::nullopt; }

}  // namespace shoal
