#include "codec/cpu/brick_decoder.h"
#include "codec/gpu/decoder.h"
#include "codec/timing.h"
#include "graph/evaluate.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// Copies the window's part of a brick to its place in `output`.
void place(const DecodedBrick& brick, const Box& box, const Window& window, std::byte* output) {
  const Box part = window.part_in(box);
  const auto size = static_cast<std::int64_t>(size_of(brick.cells.dtype));
  const Extent strides = strides_of(window.extent);
  const Extent brick_strides = strides_of(brick.cells.extent);
  const std::int64_t run = window.level == 0 ? part.extent[last_axis] : 1;
  output += offset_of(part.origin, strides) * size;
  for_each_row(part.extent, [&](Extent at, std::int64_t) {
    for (; at[last_axis] < part.extent[last_axis]; at[last_axis] += run) {
      Extent inside{};
      for (int axis = 0; axis < axes; ++axis) {
        const std::int64_t cell =
            window.origin[axis] + ((part.origin[axis] + at[axis]) << window.level);
        inside[axis] = (cell - box.origin[axis]) >> brick.halvings[axis];
      }
      std::memcpy(output + offset_of(at, strides) * size,
                  &brick.cells.buffer[offset_of(inside, brick_strides) * size], run * size);
    }
  });
}

}  // namespace

struct Reader::State {
  void decode_on_cpu(std::span<const Wanted> wanted, const Window& window,
                     std::byte* output) const {
    if (wanted.empty()) return;
    on_cpu("decode bricks", [&] {
      parallel_for(std::ssize(wanted), [&](std::int64_t index) {
        const auto& [box, record] = wanted[index];
        place(decode_brick(record, directory.info.dtype, box.extent, directory.model, window.level),
              box, window, output);
      });
    });
  }

  std::span<const std::byte> stream;
  Directory directory;
};

Reader::Reader(std::span<const std::byte> stream)
    : state_(std::make_shared<State>(State{stream, read_directory(stream)})) {}

const Info& Reader::info() const { return state_->directory.info; }

Shape Reader::shape(const Selection& selection) const {
  return resolve(info().shape, selection).second;
}

void Reader::verify() const {
  const Directory& directory = state_->directory;
  parallel_for(directory.info.bricks, [&](std::int64_t brick) {
    read_record(checked_record(state_->stream, directory, brick), directory.info.dtype,
                directory.bricks.box(brick).extent, directory.model, directory.info.version);
  });
}

Array Reader::read(const Selection& selection) const {
  const Window window = window_of(info().shape, selection);
  const Layout layout = Layout::dense(info().dtype, shape(selection));
  // Every record is checked before the result is allocated.
  const std::vector<Wanted> wanted = wanted_bricks(state_->stream, state_->directory, window);
  if (Backend* const gpu = gpu_for_decoding(info().dtype, window)) {
    const AtWork at_work;
    gpu->check_fits(layout);
    const Memory cells = GpuDecoder(*gpu, state_->directory, wanted, window).decode();
    return Node::leaf({layout, std::make_shared<Storage>(layout.bytes(), *gpu, cells)});
  }
  const Memory cells = allocate_pooled(layout.bytes());
  state_->decode_on_cpu(wanted, window, static_cast<std::byte*>(cells.get()));
  return Array::wrap(cells, layout.shape, layout.dtype);
}

void Reader::read(const Selection& selection, std::span<std::byte> cells) const {
  const Window window = window_of(info().shape, selection);
  if (const std::size_t needed = cells_of(window.extent) * size_of(info().dtype);
      cells.size() != needed) {
    fail("read: the selection takes {} bytes, but there is room for {}", needed, cells.size());
  }
  Backend* const gpu = gpu_for_decoding(info().dtype, window);
  if (gpu == nullptr) {
    state_->decode_on_cpu(wanted_bricks(state_->stream, state_->directory, window), window,
                          cells.data());
    return;
  }
  // What is too large for the GPU goes in runs of the first axis on which one index fits.
  const std::int64_t most = gpu->info().max_array_bytes / std::int64_t{sizeof(float)};
  const Extent strides = strides_of(window.extent);
  const auto axis =
      std::ranges::find_if(strides, [&](auto stride) { return stride <= most; }) - strides.begin();
  for (std::int64_t done = 0; done < cells_of(window.extent);) {
    const Extent at = coordinates_of(done, window.extent);
    Window part = window;
    for (int outer = 0; outer <= axis; ++outer) {
      part.origin[outer] += at[outer];
      part.extent[outer] =
          outer < axis ? 1 : std::min(window.extent[axis] - at[axis], most / strides[axis]);
    }
    const std::vector<Wanted> wanted = wanted_bricks(state_->stream, state_->directory, part);
    const AtWork at_work;
    gpu->download(GpuDecoder(*gpu, state_->directory, wanted, part).decode(),
                  cells.subspan(done * sizeof(float), cells_of(part.extent) * sizeof(float)));
    done += cells_of(part.extent);
  }
}

}  // namespace shoal::codec
