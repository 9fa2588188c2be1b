#pragma once

// The bytes of NumPy's formats. <shoal/npy.h> has the functions that take paths.

#include <shoal/npy.h>

#include <string>

#include "io/files.h"

namespace shoal {

/// The array uses the memory of `contents` where it can.
Array parse_npy(std::string contents);

/// What precedes `array.bytes()` in its file.
std::string npy_header(const Array& array);

/// Neither of these commits the file.
void write_npy(OutputFile& file, const Array& array);
void write_npz(OutputFile& file, const std::map<std::string, Array>& arrays);

}  // namespace shoal
