// Take, scatter and concatenate.

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/cpu/functions.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/strided.h"
#include "runtime/indices.h"
#include "runtime/parallel.h"

namespace shoal::cpu {

Routine prepare(const work::Take& work, const Launch& launch) {
  return [shape = work.source, operands = launch.inputs](Inputs inputs, std::byte* output) {
    const std::vector<std::int64_t> indices =
        checked_indices(*inputs[1], operands[1].layout, shape.length);
    const std::byte* const source = first_element(inputs[0], operands[0].layout);
    const std::size_t bytes = shape.inner * size_of(operands[0].layout.dtype);
    const std::int64_t count = std::ssize(indices);
    const auto copy_pieces = [&](std::int64_t from, std::int64_t to) {
      std::int64_t outer = from / count;
      std::int64_t index = from % count;
      for (std::int64_t piece = from; piece < to; ++piece) {
        const std::byte* const chosen = source + (outer * shape.length + indices[index]) * bytes;
        if (bytes == sizeof(float)) {  // a constant size needs no call
          std::memcpy(output + piece * bytes, chosen, sizeof(float));
        } else {
          std::memcpy(output + piece * bytes, chosen, bytes);
        }
        if (++index == count) {
          index = 0;
          ++outer;
        }
      }
    };
    parallel_ranges(shape.outer * count, ceil_div(task_elements, shape.inner), copy_pieces);
  };
}

Routine prepare(const work::Update& work, const Launch& launch) {
  return [shape = work.target, operands = launch.inputs](Inputs inputs, std::byte* output) {
    const std::vector<std::int64_t> indices =
        checked_indices(*inputs[1], operands[1].layout, shape.length);
    const std::size_t size = size_of(operands[0].layout.dtype);
    const std::byte* values = first_element(inputs[0], operands[0].layout);
    for (const std::int64_t index : indices) {
      copy_rows(output + index * shape.inner * size, shape.length * shape.inner, values,
                std::ssize(indices) * shape.inner, 1, shape.outer, shape.inner, size);
      values += shape.inner * size;
    }
  };
}

/// A task owns some columns of some planes, so the sums are always in the same order.
Routine prepare(const work::Scatter& work, const Launch& launch) {
  const DType dtype = launch.output().dtype;
  return [shape = work.target, operands = launch.inputs, size = size_of(dtype),
          count = launch.output().size(), identity = identity_bits(work.op, dtype),
          combine = find_function(work.op, dtype, dtype)](Inputs inputs, std::byte* output) {
    constexpr std::int64_t most_columns = 128;
    const std::vector<std::int64_t> indices =
        checked_indices(*inputs[1], operands[1].layout, shape.length);
    const std::byte* const updates = first_element(inputs[0], operands[0].layout);
    if (size == sizeof identity) {
      std::fill_n(reinterpret_cast<std::uint64_t*>(output), count, identity);
    } else {
      std::fill_n(reinterpret_cast<std::uint32_t*>(output), count, identity);
    }
    const std::int64_t strips = ceil_div(shape.inner, most_columns);
    const auto add_strips = [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t strip = from; strip < to; ++strip) {
        const std::int64_t column = strip % strips * most_columns;
        std::int64_t piece = strip / strips * std::ssize(indices);
        for (const std::int64_t index : indices) {
          std::byte* const sums =
              output + ((strip / strips * shape.length + index) * shape.inner + column) * size;
          const std::array terms{Argument{sums},
                                 Argument{updates + (piece++ * shape.inner + column) * size}};
          combine(sums, terms.data(), std::min(most_columns, shape.inner - column));
        }
      }
    };
    parallel_ranges(shape.outer * strips, ceil_div(task_elements / 16, std::ssize(indices)),
                    add_strips);
  };
}

Routine prepare(const work::Concatenate& work, const Launch& launch) {
  return [rows = work.rows, parts = launch.inputs, width = launch.output().size() / work.rows](
             Inputs inputs, std::byte* output) {
    const std::size_t size = size_of(parts[0].layout.dtype);
    std::vector<const std::byte*> sources;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      sources.push_back(first_element(inputs[index], parts[index].layout));
    }
    // A few rows at a time, so that each line of the output is finished while it is in the cache.
    const std::int64_t step = ceil_div(task_elements / 4, width);
    parallel_ranges(rows, 4 * step, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t row = from; row < to; row += step) {
        std::byte* target = output + row * width * size;
        for (std::size_t index = 0; index < parts.size(); ++index) {
          const std::int64_t part_width = parts[index].layout.size() / rows;
          const std::int64_t stride = parts[index].layout.is_uniform() ? 0 : 1;
          copy_rows(target, width, sources[index] + row * part_width * stride * size,
                    part_width * stride, stride, std::min(step, to - row), part_width, size);
          target += part_width * size;
        }
      }
    });
  };
}

}  // namespace shoal::cpu
