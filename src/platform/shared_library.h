#pragma once

namespace shoal {

/// Loads a library of the system's for the rest of the process. Null if there is none.
void* load_library(const char* name);

/// Null if the library has no such symbol.
void* find_symbol(void* library, const char* name);

}  // namespace shoal
