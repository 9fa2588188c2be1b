#pragma once

// The filter's parameters, which HDF5 stores with each data set. Files depend on their order and
// meaning, which docs/stores.md gives.

#include <shoal/codec.h>

#include <span>
#include <vector>

namespace shoal::hdf5 {

/// From 256 to 511, the range that HDF5 keeps for testing.
inline constexpr int filter_id = 483;

struct Settings {
  /// How many parameters a user gives. The rest describe the data set.
  static constexpr std::size_t chosen_parameters = 4;

  codec::Options options;
  DType dtype = DType::f32;
  bool big_endian = false;
  Shape chunk = {};

  /// With `options` alone. No parameters mean lossless.
  static Settings chosen_by(std::span<const unsigned> parameters);
  static Settings stored_as(std::span<const unsigned> parameters);
  [[nodiscard]] std::vector<unsigned> parameters() const;

  /// Converts cells between the data set's byte order and the machine's.
  void swap_unless_native(std::span<std::byte> cells) const;
};

}  // namespace shoal::hdf5
