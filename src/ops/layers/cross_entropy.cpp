#include <shoal/transforms.h>
#include "ops/common.h"
#include "ops/layers/layers.h"

namespace shoal {

Array row_losses(const Array& logits, const Array& targets, double smoothing) {
  const std::int64_t classes = logits.shape(-1);
  const Array x = astype(logits, real_type(float_type(logits.dtype())));
  // Through `take`, a target out of range is refused. A negative one must not count from the end.
  const Array ids = arange(0, classes, 1, classes <= 1 << 24 ? x.dtype() : DType::f64);
  const Array given = astype(targets, index_type(targets.dtype()));
  const Array chosen = take(ids, where(less(given, 0), given - classes, given), 0);
  if (x.dtype() == DType::f32 && x.size() > 0 && classes <= longest_fused_row) {
    const Shape parts = joined({3}, targets.shape());
    const Array rows =
        Node::make(primitive::CrossEntropy{smoothing}, DType::f32, parts, {x, chosen});
    return nth(rows, 0, 0);
  }
  const Array shifted = x - stop_gradient(max(x, Axes{-1}, true));
  const Array picked = sum(where(equal(ids, expand_dims(chosen, {-1})), shifted, 0), Axes{-1});
  const Array aimed =
      smoothing == 0 ? picked : picked * (1 - smoothing) + mean(shifted, Axes{-1}) * smoothing;
  return log(sum(exp(shifted), Axes{-1})) - aimed;
}

}  // namespace shoal
