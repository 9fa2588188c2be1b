#include "codec/source.h"

#include <shoal/device.h>

#include "runtime/parallel.h"

namespace shoal::codec {

std::int64_t Source::batch() const {
  constexpr std::int64_t bytes = std::int64_t{16} << 20U;
  const auto brick_bytes = static_cast<std::int64_t>(cells_of(bricks.brick) * size_of(dtype));
  return std::max<std::int64_t>(bytes / brick_bytes, 4 * thread_count());
}

HostSource::HostSource(const Field& field)
    : Source(field.dtype),
      field_(field),
      strides_(field.strides.empty() ? strides_of(on_four_axes(field.shape, field.shape, 1))
                                     : on_four_axes(field.shape, field.strides, 0)) {}

Cells HostSource::gather(std::int64_t index) const {
  const Box box = bricks.box(index);
  const Cells cells(dtype, box.extent);
  const auto size = static_cast<std::int64_t>(size_of(dtype));
  const std::int64_t width = box.extent[last_axis];
  const std::byte* const corner =
      static_cast<const std::byte*>(field_.data) + offset_of(box.origin, strides_) * size;
  const std::int64_t run = strides_[last_axis] == 1 ? width : 1;
  for_each_row(box.extent, [&](const Extent& at, std::int64_t row) {
    const std::byte* const source = corner + offset_of(at, strides_) * size;
    for (std::int64_t x = 0; x < width; x += run) {
      std::memcpy(&cells.buffer[(row * width + x) * size], source + x * strides_[last_axis] * size,
                  run * size);
    }
  });
  for (std::int64_t at = 0; field_.big_endian && at < cells.count(); ++at) {
    std::ranges::reverse(cells.bytes().subspan(at * size, size));
  }
  return cells;
}

void HostSource::for_each(std::int64_t count, const std::function<void(std::int64_t)>& use) const {
  for (std::int64_t first = 0; first < count; first += batch()) {
    parallel_for(std::min(batch(), count - first), [&](std::int64_t at) { use(first + at); });
    if (field_.after_reading) field_.after_reading();
  }
}

std::vector<Survey> HostSource::survey(std::span<const std::int64_t> indices, const Valid& valid) {
  std::vector<Survey> surveys(indices.size());
  for_each(std::ssize(indices),
           [&](std::int64_t at) { surveys[at] = survey_of(gather(indices[at]), {0, valid}); });
  return surveys;
}

std::vector<Cells> HostSource::read(std::span<const std::int64_t> indices) {
  std::vector<Cells> all(indices.size());
  for_each(std::ssize(indices), [&](std::int64_t at) { all[at] = gather(indices[at]); });
  return all;
}

}  // namespace shoal::codec
