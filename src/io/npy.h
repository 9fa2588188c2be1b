#pragma once

// The bytes of NumPy's formats. <shoal/npy.h> has the functions that take paths.

#include <shoal/npy.h>

#include <string>

#include "io/files.h"

namespace shoal {

/// The array uses the memory of `contents` where it can.
Array parse_npy(std::string contents);

/// An array as it lies in a file.
struct NpyView {
  /// What `parse_npy` gives, which for some integers is wider than the file's.
  DType dtype;
  Shape shape;
  bool fortran_order;
  bool big_endian;
  std::string_view data;
};

/// Reads only the header, so `contents` may be a mapped file of any size.
NpyView view_npy(std::string_view contents);

/// The length of the whole file, by the header that `start` holds.
std::size_t npy_file_bytes(std::string_view start);

/// What precedes the row-major values in a file.
std::string npy_header(DType dtype, const Shape& shape);
inline std::string npy_header(const Array& array) {
  return npy_header(array.dtype(), array.shape());
}

/// Neither of these commits the file.
void write_npy(OutputFile& file, const Array& array);
void write_npz(OutputFile& file, const std::map<std::string, Array>& arrays);

}  // namespace shoal
