#pragma once

#include "codec/gpu/batch.h"
#include "codec/source.h"

namespace shoal::codec {

/// Null unless `array` is f32 and lies only on the current GPU, or is still to be computed there.
std::unique_ptr<Source> source_on_gpu(const Array& array);

/// A copy of f32 cells on `gpu`. Null if they are too many, or not row-major and little-endian.
std::unique_ptr<Source> uploaded(Backend& gpu, const Field& field);

/// `brick`, told where its cells lie in the whole array.
GpuBrick in_array(GpuBrick brick, const DeviceArray& array, const Bricks& bricks,
                  std::int64_t index);

}  // namespace shoal::codec
