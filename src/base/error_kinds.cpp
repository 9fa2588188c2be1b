#include "base/error_kinds.h"

#include <cstring>

namespace shoal {

void cannot(std::string_view action, std::string_view name, int number) {
  throw SystemError(number, fmt::format("cannot {} {}: {}", action, name, std::strerror(number)));
}

}  // namespace shoal
