#pragma once

#include <cstdint>
#include <string>

#include "io/hub.h"

namespace shoal::cli {

/// "90.4 MB"
std::string format_bytes(std::int64_t bytes);

/// Shows downloads on standard error: a bar on a terminal, else a line for each file.
hub::Progress download_progress();

}  // namespace shoal::cli
