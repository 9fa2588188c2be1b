#pragma once

#include "codec/cpu/brick_encoder.h"
#include "codec/gpu/batch.h"
#include "codec/source.h"

namespace shoal::codec {

/// The current GPU, unless this is work for the CPU.
Backend* gpu_for_encoding(const Info& info);

std::int64_t bricks_in_gpu_batch(const Backend& gpu, const Source& source);

/// Fills the empty ones of `records`, which start at the brick `first`, with just what
/// `encode_brick` would give. It leaves those with special cells, and those that are exact or
/// nearly incompressible.
void encode_on_gpu(Backend& gpu, Source& source, const Scheme& scheme, std::int64_t first,
                   std::span<const Survey> surveys, std::vector<RecordBytes>& records);

}  // namespace shoal::codec
