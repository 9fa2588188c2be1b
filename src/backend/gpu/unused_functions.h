#pragma once

#include <string>
#include <string_view>

namespace shoal::gpu {

/// `wgsl` without the functions that `main` never reaches. A shader includes whole libraries, and
/// once the driver has cached it, parsing is most of its cost. A function must start a line,
/// and a call must have no space before its parenthesis.
std::string without_unused_functions(std::string_view wgsl);

}  // namespace shoal::gpu
