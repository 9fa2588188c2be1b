#include "onnx/ops/quantization.h"

#include <algorithm>

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {

Value quantize(const Array& scaled, const Array* zero, const ElementType& type,
               bool saturate_floats) {
  const auto shifted = [&](const Array& x) { return zero ? x + astype(*zero, DType::f32) : x; };
  if (type.is_narrow_float()) {
    return convert_to(shifted(at_least_f32(scaled)), type, {.saturate = saturate_floats});
  }
  if (!is_integer(type.dtype) || type.bits > 16) unsupported("cannot quantise to {}", type.name);
  const Array nearest = shifted(round(at_least_f32(scaled)));
  // `astype` saturates to the range of the type that holds the result.
  const Array within = type.bits == 8 ? nearest : clip(nearest, type.lowest(), type.highest());
  return {astype(within, type.dtype), type};
}

Array centred(const Array& x, const Array* zero) {
  // i32 biases have more bits than f32, but their zero is always 0.
  const Array wide = astype(x, DType::f32);
  return zero != nullptr ? wide - astype(*zero, DType::f32) : wide;
}

Array dequantize(const Array& x, const Array& scale, const Array* zero) {
  return astype(centred(x, zero) * scale, scale.dtype());
}

Array dequantized_weights(const Array& weights, const Array& scale, const Array* zero) {
  return transient_constant(
      [=, zero = copy_of(zero)] { return dequantize(weights, scale, address_of(zero)); });
}

DequantizedInput::DequantizedInput(const Node& node, std::size_t weights, std::size_t scale,
                                   std::size_t zero)
    : weights_(weights), scale_(scale), zero_(zero) {
  if (!node.are_constants({weights, scale, zero})) return;
  known_ = dequantized_weights(*node.constant_input(weights), *node.constant_input(scale),
                               node.constant_input(zero));
}

Array DequantizedInput::operator()(const Inputs& in) const {
  return known_ ? *known_ : dequantize(in[weights_], in[scale_], in.find(zero_));
}

Array float_sums(const ByteOperands& operands, const std::optional<Array>& centred_b,
                 const std::optional<Convolution>& convolution) {
  std::optional<Window> window;
  if (convolution) window = convolution->window(operands.a, operands.b);
  return byte_product(operands, window, [=](const ByteOperands& given) {
    const Array a = centred(given.a, &given.a_zero);
    const Array b = centred_b ? *centred_b : centred(given.b, &given.b_zero);
    return convolution ? (*convolution)(a, b) + along_axis(given.bias, 1, a.ndim())
                       : matmul(a, b) + given.bias;
  });
}

Granularity::Granularity(Shape shape, std::int64_t axis, std::int64_t block)
    : shape_(std::move(shape)), axis_(axis), block_(block) {
  // A block longer than the axis would only be padding.
  if (block_ > 0) block_ = std::clamp<std::int64_t>(shape_[this->axis()], 1, block_);
}

int Granularity::axis() const {
  return normalize_axis("axis", axis_, static_cast<int>(shape_.size()));
}

Shape Granularity::with_length(std::int64_t length) const {
  Shape shape = shape_;
  shape[axis()] = length;
  return shape;
}

std::int64_t Granularity::blocks() const { return ceil_div(shape_[axis()], block_); }

Array Granularity::split(const Array& x) const {
  if (block_ == 0) return x;
  Shape after(shape_.size());
  after[axis()] = blocks() * block_ - shape_[axis()];
  Shape shape = with_length(block_);
  shape.insert(shape.begin() + axis(), blocks());
  return reshape(after[axis()] > 0 ? pad(x, Shape(shape_.size()), after) : x, std::move(shape));
}

Array Granularity::join(const Array& blocks) const {
  if (block_ == 0) return blocks;
  return slice(reshape(blocks, with_length(this->blocks() * block_)), axis(), 0, shape_[axis()]);
}

Array Granularity::figures(const Array& given) const {
  if (given.size() == 1) return reshape(given, {});
  const Shape needed = block_ == 0 ? Shape{shape_[axis()]} : with_length(blocks());
  if (block_ == 0 ? given.size() != needed[0] : given.shape() != needed) {
    fail("{} needs scales and zero points of {}, not {}", to_string(shape_), to_string(needed),
         to_string(given.shape()));
  }
  return block_ == 0 ? along_axis(given, axis(), static_cast<int>(shape_.size()))
                     : expand_dims(given, {axis() + 1});
}

Array Granularity::dequantize(const Array& x, const Array& scale,
                              const std::optional<Array>& zero) const {
  const std::optional<Array> lined_up = zero ? std::optional(figures(*zero)) : std::nullopt;
  return join(onnx::dequantize(split(x), figures(scale), address_of(lined_up)));
}

}  // namespace shoal::onnx
