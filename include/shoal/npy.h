#pragma once

// NumPy's file formats. Loading widens the types that Shoal lacks: 16-bit integers become 32-bit
// ones, and u64 becomes i64 when every value fits. A saved file appears whole or not at all.

#include <shoal/array.h>

#include <filesystem>
#include <map>
#include <string>

#pragma GCC visibility push(default)
namespace shoal {

Array load_npy(const std::filesystem::path& path);
void save_npy(const std::filesystem::path& path, const Array& array);

std::map<std::string, Array> load_npz(const std::filesystem::path& path);
void save_npz(const std::filesystem::path& path, const std::map<std::string, Array>& arrays);

}  // namespace shoal
#pragma GCC visibility pop
