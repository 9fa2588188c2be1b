#include "backend/gpu/dump.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/error_kinds.h"
#include "platform/os.h"

namespace shoal::gpu {

namespace fs = std::filesystem;

void dump_if_asked(std::string_view kernel, std::string_view source) {
  const auto folder = environment("SHOAL_DUMP_SHADERS");
  if (!folder) return;
  const fs::path path = fs::path(*folder) / fmt::format("{}-{:016x}.wgsl", kernel,
                                                        std::hash<std::string_view>()(source));
  if (fs::exists(path)) return;
  fs::create_directories(*folder);
  // Other processes may store the same shader, and this one may be killed halfway.
  const std::string draft = fmt::format("{}.{:08x}", path.string(), std::random_device()());
  if (!(std::ofstream(draft) << source << std::flush)) cannot("write", draft, errno);
  fs::rename(draft, path);
}

}  // namespace shoal::gpu
