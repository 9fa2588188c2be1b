#include <algorithm>

#include "backend/cpu/kernels.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

template <class T, class Combine>
void running_totals(work::AroundAxis shape, const std::byte* input, std::byte* output) {
  const std::int64_t plane = shape.length * shape.inner;
  parallel_ranges(shape.outer, ceil_div(task_elements, plane), [&](auto from, auto to) {
    for (std::int64_t outer = from; outer < to; ++outer) {
      const T* const terms = reinterpret_cast<const T*>(input) + outer * plane;
      T* const sums = reinterpret_cast<T*>(output) + outer * plane;
      std::copy_n(terms, shape.inner, sums);
      for (std::int64_t at = shape.inner; at < plane; ++at) {
        sums[at] = Combine()(sums[at - shape.inner], terms[at]);
      }
    }
  });
}

template <class Combine>
auto kernel_for(DType dtype) {
  return dtype == DType::f32        ? running_totals<float, Combine>
         : dtype == DType::f64      ? running_totals<double, Combine>
         : is_64_bit_integer(dtype) ? running_totals<std::uint64_t, Combine>
                                    : running_totals<std::uint32_t, Combine>;
}

}  // namespace

Routine prepare(const work::Scan& work, const Launch& launch) {
  const Layout& input = launch.inputs[0].layout;
  const auto kernel = work.op == Op::add ? kernel_for<std::plus<>>(input.dtype)
                                         : kernel_for<std::multiplies<>>(input.dtype);
  return [work, input, kernel](Inputs inputs, std::byte* output) {
    kernel(work.input, first_element(inputs[0], input), output);
  };
}

}  // namespace shoal::cpu
