#pragma once

// The bytes of NumPy's formats. <shoal/npy.h> has the functions that take paths.

#include <shoal/npy.h>

#include <string>

#include "base/export.h"
#include "platform/files.h"

namespace shoal {

/// The array uses the memory of `contents` where it can.
Array parse_npy(std::string contents);

/// An array as it lies in a file.
struct NpyView {
  DType dtype;
  Shape shape;
  bool fortran_order;
  bool big_endian;
  std::string_view data;
};

/// Reads only the header, so `contents` may be a mapped file of any size.
SHOAL_PRIVATE_API NpyView view_npy(std::string_view contents);

/// The length of the whole file, by the header that `start` holds.
std::size_t npy_file_bytes(std::string_view start);

/// What precedes the row-major values in a file.
SHOAL_PRIVATE_API std::string npy_header(DType dtype, const Shape& shape);

/// An array as a file will hold it.
struct SHOAL_PRIVATE_API NpyContents {
  explicit NpyContents(const Array& array);

  /// Alters only the header's spacing, so that `has_npy_mark` can tell the file from NumPy's.
  void mark();

  Array data;
  std::string header;
};

SHOAL_PRIVATE_API bool has_npy_mark(std::string_view start);

/// Neither of these commits the file.
SHOAL_PRIVATE_API void write_npy(OutputFile& file, const NpyContents& contents);
SHOAL_PRIVATE_API void write_npz(OutputFile& file,
                                 const std::map<std::string, NpyContents>& arrays);

}  // namespace shoal
