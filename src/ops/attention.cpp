#include "ops/common.h"
#include "ops/layers.h"

namespace shoal {
namespace {

bool has_fused_kernel(const Array& query, const Array& key, const Array& value,
                      const std::optional<Array>& mask) {
  const auto suits = [&](const Array& x) {
    return x.dtype() == DType::f32 && x.size() > 0 && x.ndim() == query.ndim() &&
           std::equal(x.shape().begin(), x.shape().end() - 2, query.shape().begin()) &&
           x.shape(-1) % 4 == 0 && x.shape(-1) <= work::Attention::most_features;
  };
  if (query.ndim() < 2 || query.ndim() > 4 || !suits(query) || !suits(key) || !suits(value) ||
      key.shape(-1) != query.shape(-1) || key.shape(-2) != value.shape(-2) ||
      key.shape(-2) > work::Attention::most_keys) {
    return false;
  }
  Shape scores = query.shape();
  scores.back() = key.shape(-2);
  return !mask || (mask->dtype() == DType::f32 &&
                   broadcast_shapes("attention", scores, mask->shape()) == scores);
}

Array with_four_axes(const Array& x) {
  Shape shape = x.shape();
  shape.insert(shape.begin(), 4 - x.ndim(), 1);
  return reshape(x, std::move(shape));
}

}  // namespace

Array attention(const Array& query, const Array& key, const Array& value, double scale,
                const std::optional<Array>& mask) {
  if (!has_fused_kernel(query, key, value, mask)) {
    Array scores = matmul(query, swapaxes(key, -1, -2));
    if (scale != 1) scores = scores * scale;
    return matmul(softmax(mask ? scores + *mask : scores), value);
  }
  std::vector<Array> inputs{with_four_axes(query), with_four_axes(key), with_four_axes(value)};
  if (mask) inputs.push_back(with_four_axes(*mask));
  Shape shape = query.shape();
  Shape padded = inputs[0].shape();
  shape.back() = padded.back() = value.shape(-1);
  return reshape(
      Node::make(primitive::Attention{scale}, DType::f32, std::move(padded), std::move(inputs)),
      std::move(shape));
}

}  // namespace shoal
