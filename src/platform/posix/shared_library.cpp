#include "platform/shared_library.h"

#include <dlfcn.h>

namespace shoal {

void* load_library(const char* name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::optional<std::filesystem::path> installed_file(const char* path) {
  Dl_info library = {};
  if (dladdr(reinterpret_cast<void*>(&installed_file), &library) == 0) return std::nullopt;
  std::error_code missing;
  const std::filesystem::path file = std::filesystem::canonical(
      std::filesystem::path(library.dli_fname).parent_path() / path, missing);
  return missing ? std::nullopt : std::optional(file);
}

}  // namespace shoal
