// The statistics of an instance norm. Each block of the input is read twice while it is in the
// first-level cache, for its mean and for its spread about that, and the blocks are merged in
// double.

#include <algorithm>
#include <cmath>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/simd.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void merge(const Moments& other) {
    const double share = other.count / (count + other.count);
    const double gap = other.mean - mean;
    squares += other.squares + gap * gap * count * share;
    mean += gap * share;
    count += other.count;
  }
};

/// Merges `rows` dense rows into the moments of their `width` columns.
void add_rows(const float* input, std::int64_t rows, std::int64_t width, Moments* moments) {
  const std::int64_t block = width == 1 ? 4096 : 64;
  float* const means = scratch<Moments, float>(2 * width);
  float* const squares = means + width;
  const RowKernels kernels = row_kernels();
  for (std::int64_t row = 0; row < rows; row += block) {
    const std::int64_t count = std::min(block, rows - row);
    kernels.moments(input + row * width, count, width, means, squares);
    for (std::int64_t column = 0; column < width; ++column) {
      moments[column].merge({static_cast<double>(count), means[column], squares[column]});
    }
  }
}

}  // namespace

Routine prepare(const work::NormFactors& work, const Launch& launch) {
  return [work, operands = launch.inputs](Inputs inputs, std::byte* output) {
    const work::AroundAxis shape = work.input;
    const auto* x = first_element<float>(inputs[0], operands[0].layout);
    const auto* weight = first_element<float>(inputs[1], operands[1].layout);
    const auto* bias = first_element<float>(inputs[2], operands[2].layout);

    // The cuts do not depend on the number of threads, so neither does the result.
    const std::int64_t chunk = round_up(ceil_div(4 * task_elements, shape.inner), 64);
    const std::int64_t chunks = ceil_div(shape.length, chunk);
    std::vector<Moments> parts(shape.outer * chunks * shape.inner);
    const std::int64_t grain = ceil_div(task_elements, std::min(chunk, shape.length) * shape.inner);
    parallel_ranges(shape.outer * chunks, grain, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t part = from; part < to; ++part) {
        const std::int64_t row = part % chunks * chunk;
        add_rows(x + (part / chunks * shape.length + row) * shape.inner,
                 std::min(chunk, shape.length - row), shape.inner, &parts[part * shape.inner]);
      }
    });

    const std::int64_t count = shape.outer * shape.inner;
    auto* const factors = reinterpret_cast<float*>(output);
    for (std::int64_t at = 0; at < count; ++at) {
      Moments total;
      for (std::int64_t part = 0; part < chunks; ++part) {
        total.merge(parts[(at / shape.inner * chunks + part) * shape.inner + at % shape.inner]);
      }
      factors[at] =
          static_cast<float>(weight[at] / std::sqrt(total.squares / total.count + work.epsilon));
      factors[count + at] = static_cast<float>(bias[at] - total.mean * factors[at]);
    }
  };
}

}  // namespace shoal::cpu
