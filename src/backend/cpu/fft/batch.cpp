// Transforms of many lines. A task gathers a group of neighbouring lines into a few blocks,
// transforms each block while it is in the cache, and scatters the results, so the array is read
// and written once. A real line of even length is packed as half as many complex numbers. Two lines
// never share a lane, so that one's NaN or magnitude cannot reach another.

#include "backend/cpu/fft/batch.h"

#include <algorithm>

#include "backend/cpu/kernels.h"
#include "base/shape.h"

namespace shoal::cpu {
namespace {

/// How many blocks to fill at once. Columns gain from longer runs of memory while the blocks stay
/// near the second-level cache.
std::int64_t group_size(const Lines& lines, std::int64_t block_bytes) {
  const bool columns = lines.step != lines.width();
  if (!columns) return std::max<std::int64_t>((8 << 10) / block_bytes, 1);
  return std::clamp<std::int64_t>((1100 << 10) / block_bytes, 1, 8);
}

}  // namespace

template <class T>
BatchPlan<T>::BatchPlan(FourierKind kind, std::int64_t length)
    : kind_(kind),
      pairs_(packs_pairs(kind, length)),
      block_(pairs_ ? length / 2 : length),
      untangling_(pairs_ ? untangling_factors<T>(length) : Table<T>()),
      input_cell_(kind == FourierKind::to_real ? block_.cells() : 0) {}

template <class T>
void BatchPlan<T>::run(Batch<T> batch) const {
  if (pairs_ && kind_ == FourierKind::from_real) {
    batch.input_lines.packing = Packing::real_pairs;
    batch.scales /= 2;
  } else if (pairs_) {
    batch.output_lines.packing = Packing::real_pairs;
    batch.sign = -1;
    batch.scales = std::conj(batch.scales);
  }
  const std::int64_t lanes = fourier_kernels<T>().lanes;
  // An odd count keeps the same cell of each block in another set of the cache.
  const std::int64_t cells = std::max(block_.cells(), input_cell_ + block_.length() + 1) | 1;
  const std::int64_t step = cells * 2 * lanes;
  const std::int64_t blocks =
      std::min(group_size(batch.input_lines, step * sizeof(T)), ceil_div(batch.lines, lanes));
  const std::int64_t width = blocks * lanes;
  const std::int64_t groups = ceil_div(batch.lines, width);
  const std::int64_t grain = ceil_div(task_elements, width * block_.length());
  parallel_ranges(batch.sets * groups, grain, [&](std::int64_t from, std::int64_t to) {
    const Memory memory = allocate_pooled(blocks * step * sizeof(T));
    for (std::int64_t group = from; group < to; ++group) {
      const std::int64_t first = group % groups * width;
      run_group(batch, group / groups, first,
                {static_cast<T*>(memory.get()), step, std::min(width, batch.lines - first)});
    }
  });
}

template <class T>
void BatchPlan<T>::run_group(const Batch<T>& batch, std::int64_t set, std::int64_t first,
                             const Blocks<T>& blocks) const {
  const std::int64_t lanes = fourier_kernels<T>().lanes;
  const Lines& input = batch.input_lines;
  const bool to_real = kind_ == FourierKind::to_real;
  const std::int64_t cells = !to_real ? block_.length() : batch.output_lines.length / 2 + 1;
  const Blocks<T> inputs{blocks.data + input_cell_ * 2 * lanes, blocks.step, blocks.lines};

  // Zeros stand for padding, for the imaginary parts of real input, and for unused lanes.
  const bool filled = input.length * input.width() == 2 * cells;
  for (std::int64_t block = filled ? blocks.lines / lanes : 0; block * lanes < blocks.lines;
       ++block) {
    std::fill_n(inputs.data + block * blocks.step, cells * 2 * lanes, 0);
  }
  lane_kernels<T>().gather(batch.input + set * batch.input_set_step + first * input.line_step,
                           input, batch.sign, to_real ? nullptr : block_.slots(), inputs);
  for (std::int64_t block = 0; block * lanes < blocks.lines; ++block) {
    transform(blocks.data + block * blocks.step);
    if (batch.finish) batch.finish(blocks.data + block * blocks.step, first + block * lanes);
  }
  lane_kernels<T>().scatter(
      blocks, batch.scales, batch.output_lines,
      batch.output + set * batch.output_set_step + first * batch.output_lines.line_step);
}

template <class T>
void BatchPlan<T>::transform(T* block) const {
  const FourierKernels<T>& kernels = fourier_kernels<T>();
  const std::int64_t lanes = kernels.lanes;
  const std::int64_t length = block_.length();
  T* const input = block + input_cell_ * 2 * lanes;
  if (kind_ == FourierKind::whole) {
    block_.run(block);
  } else if (kind_ == FourierKind::from_real && pairs_) {
    block_.run(block);
    std::copy_n(block, 2 * lanes, block + length * 2 * lanes);
    kernels.untangle(block, untangling_.data(), length, nullptr, block);
  } else if (kind_ == FourierKind::from_real) {
    block_.run(block, true);
    std::fill_n(block + lanes, lanes, 0);  // a convolution leaves rounding errors here
  } else if (pairs_) {
    std::fill_n(input + lanes, lanes, 0);
    std::fill_n(input + (2 * length + 1) * lanes, lanes, 0);
    kernels.untangle(input, untangling_.data(), length, block_.slots(), block);
    block_.run(block);
  } else {
    // The Hartley transform is its own inverse, so a forward real transform serves here too.
    kernels.to_hartley(input, length, block_.slots(), block);
    block_.run(block, true);
    kernels.to_hartley(block, length, nullptr, block);
  }
}

template class BatchPlan<float>;
template class BatchPlan<double>;

}  // namespace shoal::cpu
