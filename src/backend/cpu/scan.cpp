#include <algorithm>

#include "backend/cpu/kernels.h"
#include "core/parallel.h"

namespace shoal::cpu {
namespace {

template <class T>
void running_sums(work::AroundAxis shape, const std::byte* input, std::byte* output) {
  const std::int64_t plane = shape.length * shape.inner;
  parallel_ranges(shape.outer, ceil_div(task_elements, plane), [&](auto from, auto to) {
    for (std::int64_t outer = from; outer < to; ++outer) {
      const T* const terms = reinterpret_cast<const T*>(input) + outer * plane;
      T* const sums = reinterpret_cast<T*>(output) + outer * plane;
      std::copy_n(terms, shape.inner, sums);
      for (std::int64_t at = shape.inner; at < plane; ++at) {
        sums[at] = sums[at - shape.inner] + terms[at];
      }
    }
  });
}

}  // namespace

Routine prepare(const work::Scan& work, const Launch& launch) {
  const Layout& input = launch.inputs[0].layout;
  const auto kernel = input.dtype == DType::f32   ? running_sums<float>
                      : input.dtype == DType::f64 ? running_sums<double>
                      : input.dtype == DType::i64 ? running_sums<std::int64_t>
                                                  : running_sums<std::uint32_t>;
  return [work, input, kernel](Inputs inputs, std::byte* output) {
    kernel(work.input, first_element(inputs[0], input), output);
  };
}

}  // namespace shoal::cpu
