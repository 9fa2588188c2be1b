// The codec as an HDF5 filter: each chunk becomes one stream. Chunks are small, so it uses the CPU.

#include <shoal/device.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/fork.h"
#include "base/shape.h"
#include "host.h"

namespace shoal::hdf5 {
namespace {

/// HDF5 and its filters free each other's buffers.
struct Buffer {
  explicit Buffer(std::size_t bytes)
      : data(static_cast<std::byte*>(std::malloc(bytes))), size(bytes) {
    if (!data) throw std::bad_alloc();
  }

  std::unique_ptr<std::byte, decltype([](std::byte* block) { std::free(block); })> data;
  std::size_t size;
};

/// The codec takes 1 to 4 axes, so those of length 1 go, and the slowest are joined.
Shape folded(Shape shape) {
  std::erase(shape, 1);
  for (; shape.size() > 4; shape.erase(shape.begin())) shape[1] *= shape[0];
  return shape.empty() ? Shape{1} : shape;
}

Buffer encode(const Settings& settings, std::span<const std::byte> cells) {
  const Shape shape = folded(settings.chunk);
  if (cells.size() != element_count(shape) * size_of(settings.dtype)) {
    fail("{} bytes are not a chunk of the shape {}", cells.size(), to_string(settings.chunk));
  }
  std::vector<std::byte> stream;
  codec::compress({cells.data(), settings.dtype, shape, {}, settings.big_endian}, settings.options,
                  [&](auto piece) { stream.insert(stream.end(), piece.begin(), piece.end()); });
  Buffer result(stream.size());
  std::memcpy(result.data.get(), stream.data(), stream.size());
  return result;
}

Buffer decode(const Settings& settings, std::span<const std::byte> stream) {
  const codec::Reader reader(stream);
  const std::int64_t count = element_count(folded(settings.chunk));
  if (reader.info().dtype != settings.dtype || element_count(reader.info().shape) != count) {
    fail("a chunk does not have the data set's type and size");
  }
  Buffer result(count * size_of(settings.dtype));
  reader.read({}, {result.data.get(), result.size});
  settings.swap_unless_native({result.data.get(), result.size});
  return result;
}

int set_local(Id properties, Id type, Id /*space*/) {
  const Host host(__builtin_return_address(0));
  try {
    host.complete_parameters(properties, type);
    return 0;
  } catch (const std::exception& error) {
    host.report(error.what());
    return -1;
  }
}

/// Replaces `*buffer`, and returns how many of its bytes count, or 0 on failure.
std::size_t filter(unsigned flags, std::size_t count, const unsigned* parameters, std::size_t bytes,
                   std::size_t* capacity, void** buffer) {
  constexpr unsigned reading = 0x100;  // H5Z_FLAG_REVERSE
  const Host host(__builtin_return_address(0));
  try {
    const AtWork at_work;
    const DeviceScope on_cpu(Device::open("cpu"));
    const Settings settings = Settings::stored_as({parameters, count});
    const std::span input(static_cast<const std::byte*>(*buffer), bytes);
    Buffer output = (flags & reading) != 0 ? decode(settings, input) : encode(settings, input);
    std::free(std::exchange(*buffer, output.data.release()));
    return *capacity = output.size;
  } catch (const std::exception& error) {
    host.report(error.what());
    return 0;
  }
}

/// Laid out as H5Z_class2_t.
constexpr struct {
  int version = 1;
  int id = filter_id;
  unsigned can_encode = 1;
  unsigned can_decode = 1;
  const char* name = "shoal";
  int (*can_apply)(Id, Id, Id) = nullptr;
  decltype(&set_local) on_new_data_set = set_local;
  decltype(&filter) on_chunk = filter;
} description;

}  // namespace
}  // namespace shoal::hdf5

extern "C" int H5PLget_plugin_type() { return 0; }  // H5PL_TYPE_FILTER
extern "C" const void* H5PLget_plugin_info() { return &shoal::hdf5::description; }
