#pragma once

// The HDF5 library that called the filter. A process may hold several, as when h5py and netCDF4
// each bring their own, so the filter links none and looks up functions in its caller. The
// declarations are those of HDF5 1.10 and later.

#include <cstdint>

#include "settings.h"

namespace shoal::hdf5 {

using Id = std::int64_t;

class Host {
 public:
  /// `caller` is any address in the library's code.
  explicit Host(const void* caller) : caller_(caller) {}

  /// Completes the filter's parameters in the creation properties of a new data set.
  void complete_parameters(Id properties, Id type) const;

  /// Puts `message` on the library's stack of errors.
  void report(const char* message) const;

 private:
  template <class Result = int, class... Args>
  Result call(const char* function, Args... args) const;

  void describe_cells(Id type, Settings& settings) const;
  void describe_padding(Id properties, Id type, Settings& settings) const;

  const void* caller_;
};

}  // namespace shoal::hdf5
