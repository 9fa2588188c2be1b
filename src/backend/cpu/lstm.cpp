// A task runs one direction of a few sequences, so that each step's weights serve them all while
// they are in the cache.

#include <shoal/device.h>

#include <algorithm>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/simd.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

struct Recurrence {
  work::Lstm work;
  const float* gates;
  const float* weights;
  const float* hidden;
  const float* cell;
  float* output;

  void run(std::int64_t direction, std::int64_t first, std::int64_t end) const {
    const std::int64_t units = work.units;
    const std::int64_t step_rows = work.batch * work.directions;
    const float* const matrix = weights + direction * units * 4 * units;
    float* const cells = output + work.steps * step_rows * units;
    float* const sums = scratch<Recurrence, float>(4 * units);
    const auto update = row_kernels().lstm_cell;
    const std::int64_t advance = direction == 0 ? 1 : -1;
    for (std::int64_t done = 0; done < work.steps; ++done) {
      const std::int64_t step = direction == 0 ? done : work.steps - 1 - done;
      for (std::int64_t sequence = first; sequence < end; ++sequence) {
        const std::int64_t state = sequence * work.directions + direction;
        const std::int64_t row = step * step_rows + state;
        if (done == 0) std::copy_n(cell + state * units, units, cells + state * units);
        const float* const previous =
            done == 0 ? hidden + state * units : output + (row - advance * step_rows) * units;
        std::copy_n(gates + row * 4 * units, 4 * units, sums);
        product_kernels<float>().add_rows(previous, 1, matrix, 4 * units, units, 4 * units, sums);
        update(sums, units, cells + state * units, output + row * units);
      }
    }
  }
};

}  // namespace

Routine prepare(const work::Lstm& work, const Launch& launch) {
  return [work, operands = launch.inputs](Inputs inputs, std::byte* output) {
    const auto input = [&](int at) {
      return first_element<float>(inputs[at], operands[at].layout);
    };
    const Recurrence recurrence{work,     input(0), input(1),
                                input(2), input(3), reinterpret_cast<float*>(output)};
    const std::int64_t share = ceil_div(work.batch * work.directions, thread_count());
    parallel_for(ceil_div(work.batch, share) * work.directions, [&](std::int64_t task) {
      const std::int64_t first = task / work.directions * share;
      recurrence.run(task % work.directions, first, std::min(first + share, work.batch));
    });
  };
}

}  // namespace shoal::cpu
