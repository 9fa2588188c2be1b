// Reductions, and the work along rows: softmax, cross-entropy and norms.

#include <algorithm>
#include <array>
#include <cstring>

#include "backend/cpu/functions.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/shares.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

/// Reduces with the elementwise function itself, by folding whole runs of memory onto each other.
/// Each partial result takes in a bounded number of terms, so rounding grows with the logarithm of
/// the length, and the order does not depend on the number of threads.
class Reducer {
 public:
  Reducer(Op op, DType dtype)
      : function_(find_function(op, dtype, dtype)),
        size_(static_cast<std::int64_t>(size_of(dtype))) {}

  void reduce(work::AroundAxis shape, const std::byte* input, std::byte* output) const {
    const std::int64_t width = std::min(shape.inner, block);
    const std::int64_t columns = ceil_div(shape.inner, width);
    const std::int64_t chunk = block / width * terms;
    const std::int64_t chunks = ceil_div(shape.length, chunk);
    const Memory partial =
        chunks > 1 ? allocate_pooled(shape.outer * chunks * shape.inner * size_) : nullptr;
    std::byte* const target = partial ? static_cast<std::byte*>(partial.get()) : output;

    const auto fold_pieces = [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t index = from; index < to; ++index) {
        const std::int64_t result = index / columns;
        const std::int64_t column = index % columns * width;
        const std::int64_t row = result % chunks * chunk;
        fold(input + ((result / chunks * shape.length + row) * shape.inner + column) * size_,
             std::min(chunk, shape.length - row), shape.inner,
             std::min(width, shape.inner - column),
             target + (result * shape.inner + column) * size_);
      }
    };
    parallel_ranges(shape.outer * chunks * columns,
                    ceil_div(task_elements, std::min(chunk, shape.length) * width), fold_pieces);
    if (partial) reduce({shape.outer, chunks, shape.inner}, target, output);
  }

 private:
  static constexpr std::int64_t block = 512;
  static constexpr std::int64_t terms = 64;

  void combine(std::byte* target, const std::byte* source, std::int64_t count) const {
    const std::array arguments{Argument{target}, Argument{source}};
    function_(target, arguments.data(), count);
  }

  void fold(const std::byte* input, std::int64_t rows, std::int64_t stride, std::int64_t width,
            std::byte* output) const {
    alignas(64) std::array<std::byte, block * 8> sums;  // NOLINT(*-member-init): written first
    // Narrow rows lie back to back, so several are taken as one.
    std::int64_t held = width == stride ? std::min(rows, block / width) : 1;
    std::memcpy(sums.data(), input, held * width * size_);
    for (std::int64_t row = held; row < rows; row += held) {
      combine(sums.data(), input + row * stride * size_, std::min(held, rows - row) * width);
    }
    while (held > 1) {
      const std::int64_t half = held / 2;
      held -= half;
      combine(sums.data(), sums.data() + held * width * size_, half * width);
    }
    std::memcpy(output, sums.data(), width * size_);
  }

  Function function_;
  std::int64_t size_;
};

template <class T>
void divide_all(std::byte* values, std::int64_t count, std::int64_t divisor) {
  for (T& value : std::span(reinterpret_cast<T*>(values), count)) value /= static_cast<T>(divisor);
}

/// Calls `visit(offset)` for each row of a dense array, in parallel.
template <class Visit>
void for_rows(const Layout& layout, Visit visit) {
  const std::int64_t length = layout.shape.back();
  parallel_shares(layout.size() / length, ceil_div(task_elements / 2, length),
                  [&](std::int64_t from, std::int64_t to) {
                    for (std::int64_t row = from; row < to; ++row) visit(row * length);
                  });
}

}  // namespace

Routine prepare(const work::Reduce& work, const Launch& launch) {
  const Layout& input = launch.inputs[0].layout;
  return [work, input, reducer = Reducer(work.op, input.dtype)](Inputs inputs, std::byte* output) {
    reducer.reduce(work.input, first_element(inputs[0], input), output);
    if (!work.mean) return;
    (input.dtype == DType::f64
         ? divide_all<double>
         : divide_all<float>)(output, work.input.outer * work.input.inner, work.input.length);
  };
}

Routine prepare(const work::Softmax& /*work*/, const Launch& launch) {
  return [input = launch.inputs[0].layout, kernel = row_kernels().softmax](Inputs inputs,
                                                                           std::byte* output) {
    const auto* x = first_element<float>(inputs[0], input);
    for_rows(input, [&](std::int64_t at) {
      kernel(x + at, input.shape.back(), reinterpret_cast<float*>(output) + at);
    });
  };
}

Routine prepare(const work::LayerNorm& work, const Launch& launch) {
  return [operands = launch.inputs, work, kernel = row_kernels().layer_norm](Inputs inputs,
                                                                             std::byte* output) {
    const Layout& input = operands[0].layout;
    const auto* x = first_element<float>(inputs[0], input);
    const auto* weight = first_element<float>(inputs[1], operands[1].layout);
    const auto* bias = first_element<float>(inputs[2], operands[2].layout);
    for_rows(input, [&](std::int64_t at) {
      kernel(work, x + at, weight, bias, input.shape.back(), reinterpret_cast<float*>(output) + at);
    });
  };
}

Routine prepare(const work::LayerNormGradient& work, const Launch& launch) {
  return [operands = launch.inputs, work, kernel = row_kernels().norm_gradient](Inputs inputs,
                                                                                std::byte* output) {
    const Layout& input = operands[0].layout;
    const auto* x = first_element<float>(inputs[0], input);
    const auto* weight = first_element<float>(inputs[1], operands[1].layout);
    const auto* given = first_element<float>(inputs[2], operands[2].layout);
    auto* const of_input = reinterpret_cast<float*>(output);
    float* const of_weight = of_input + input.size();
    for_rows(input, [&](std::int64_t at) {
      kernel(work.forward, x + at, weight, given + at, input.shape.back(), of_input + at,
             of_weight + at);
    });
  };
}

Routine prepare(const work::CrossEntropy& work, const Launch& launch) {
  return [operands = launch.inputs, work, kernel = row_kernels().cross_entropy](Inputs inputs,
                                                                                std::byte* output) {
    const Layout& input = operands[0].layout;
    const auto* logits = first_element<float>(inputs[0], input);
    const auto* targets = first_element<float>(inputs[1], operands[1].layout);
    auto* const results = reinterpret_cast<float*>(output);
    const std::int64_t rows = operands[1].layout.size();
    for_rows(input, [&](std::int64_t at) {
      const std::int64_t row = at / input.shape.back();
      const std::array figures =
          kernel(logits + at, input.shape.back(), static_cast<std::int64_t>(targets[row]),
                 static_cast<float>(work.smoothing));
      for (int part = 0; part < 3; ++part) results[part * rows + row] = figures[part];
    });
  };
}

}  // namespace shoal::cpu
