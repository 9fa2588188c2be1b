#pragma once

#include <filesystem>
#include <optional>

namespace shoal {

/// Loads a library of the system's for the rest of the process. Null if there is none.
void* load_library(const char* name);

/// Null if the library has no such symbol.
void* find_symbol(void* library, const char* name);

/// A file that was installed with Shoal, by its path from the folder of Shoal's own library.
/// Nothing if it is not there.
std::optional<std::filesystem::path> installed_file(const char* path);

}  // namespace shoal
