#pragma once

// NumPy's file formats. A saved file appears whole or not at all.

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
