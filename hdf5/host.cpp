#include "host.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "platform/os.h"

namespace shoal::hdf5 {
namespace {

constexpr int float_class = 1;        // H5T_FLOAT
constexpr int big_endian_order = 1;   // H5T_ORDER_BE, after H5T_ORDER_LE
constexpr int never_filled = 1;       // H5D_FILL_TIME_NEVER
constexpr int user_defined_fill = 2;  // H5D_FILL_VALUE_USER_DEFINED
constexpr int most_dimensions = 32;   // H5S_MAX_RANK

}  // namespace

template <class Result, class... Args>
Result Host::call(const char* function, Args... args) const {
  void* const address = symbol_beside(caller_, function);
  if (address == nullptr) fail("this program's HDF5 does not export {}", function);
  const Result result = reinterpret_cast<Result (*)(Args...)>(address)(args...);
  if (static_cast<std::int64_t>(result) < 0) fail("{} failed", function);
  return result;
}

void Host::describe_cells(Id type, Settings& settings) const {
  const auto bytes = call<std::size_t>("H5Tget_size", type);
  if (call("H5Tget_class", type) != float_class || (bytes != 4 && bytes != 8) ||
      call("H5Tget_order", type) > big_endian_order) {
    fail("the data set must hold 32-bit or 64-bit floats");
  }
  settings.dtype = bytes == 4 ? DType::f32 : DType::f64;
  settings.big_endian = call("H5Tget_order", type) == big_endian_order;
}

/// HDF5 pads a chunk with the fill value, or with zeros if it has none or is told not to write it.
void Host::describe_padding(Id properties, Id type, Settings& settings) const {
  int fill_kind = 0;
  call("H5Pfill_value_defined", properties, &fill_kind);
  settings.options.fill = 0;
  if (fill_kind != user_defined_fill) return;

  alignas(double) std::array<std::byte, sizeof(double)> cell = {};
  call("H5Pget_fill_value", properties, type, cell.data());
  settings.swap_unless_native(cell);
  const double fill = settings.dtype == DType::f64 ? std::bit_cast<double>(cell)
                                                   : std::bit_cast<std::array<float, 2>>(cell)[0];
  settings.options.fill = fill;

  int fill_time = 0;
  call("H5Pget_fill_time", properties, &fill_time);
  if (fill_time != never_filled) return;
  // The codec sets aside what is not finite in any case.
  if (!std::isfinite(fill)) settings.options.fill = 0;
  if (settings.options.fill != 0 && settings.options.target == codec::Target::relative) {
    fail(
        "with the fill time \"never\", zeros pad the edge chunks and would widen a relative bound");
  }
}

void Host::complete_parameters(Id properties, Id type) const {
  unsigned flags = 0;
  std::vector<unsigned> parameters(Settings::chosen_parameters);
  std::size_t count = parameters.size();
  if (call("H5Pget_filter2", properties, 0U, &flags, &count, parameters.data(), std::size_t{0},
           static_cast<char*>(nullptr), static_cast<unsigned*>(nullptr)) != filter_id) {
    fail("it must be the first filter, since it needs the cells as they are: turn off shuffle");
  }
  parameters.resize(std::min(count, parameters.size()));
  Settings settings = Settings::chosen_by(parameters);
  describe_cells(type, settings);
  describe_padding(properties, type, settings);

  std::array<std::int64_t, most_dimensions> lengths = {};
  const int rank = call("H5Pget_chunk", properties, most_dimensions, lengths.data());
  settings.chunk.assign(lengths.begin(), lengths.begin() + rank);

  parameters = settings.parameters();
  call("H5Pmodify_filter", properties, filter_id, flags, parameters.size(), parameters.data());
}

void Host::report(const char* message) const {
  using Push = int (*)(Id, const char*, const char*, unsigned, Id, Id, Id, const char*, ...);
  const auto push = reinterpret_cast<Push>(symbol_beside(caller_, "H5Epush2"));
  const auto id = [&](const char* name) { return *static_cast<Id*>(symbol_beside(caller_, name)); };
  if (push == nullptr) {
    notice(message);
    return;
  }
  constexpr Id default_stack = 0;
  push(default_stack, "shoal", "filter", 0, id("H5E_ERR_CLS_g"), id("H5E_PLINE_g"),
       id("H5E_CANTFILTER_g"), "Shoal's filter: %s", message);
}

}  // namespace shoal::hdf5
