#pragma once

// What the quantised operators share.

#include "onnx/ops/convolution.h"
#include "ops/linalg/quantized.h"

namespace shoal::onnx {

/// `scaled + zero`, rounded and saturated to `type`. `zero` may be null.
Value quantize(const Array& scaled, const Array* zero, const ElementType& type,
               bool saturate_floats = true);

/// `x - zero` in f32. `zero` may be null.
Array centred(const Array& x, const Array* zero);

/// `(x - zero) * scale`, in the scale's type. `zero` may be null.
Array dequantize(const Array& x, const Array& scale, const Array* zero);

/// The same for a product's weights. If they are constants, they are expanded only to be packed.
Array dequantized_weights(const Array& weights, const Array& scale, const Array* zero);

/// Weights among a node's inputs, with their scale and zero point. Constants are dequantised once.
class DequantizedInput {
 public:
  DequantizedInput(const Node& node, std::size_t weights, std::size_t scale, std::size_t zero);
  Array operator()(const Inputs& in) const;

 private:
  std::size_t weights_;
  std::size_t scale_;
  std::size_t zero_;
  std::optional<Array> known_;
};

/// Lines the scales or zero points of an array up with it: there is one for the whole, one for each
/// place along an axis, or one for each block of places.
class Granularity {
 public:
  /// `block` is 0 if there are no blocks.
  Granularity(Shape shape, std::int64_t axis, std::int64_t block);

  /// `x` with its axis cut into blocks, against which `figures` broadcast.
  [[nodiscard]] Array split(const Array& x) const;
  [[nodiscard]] Array join(const Array& blocks) const;
  [[nodiscard]] Array figures(const Array& given) const;

  [[nodiscard]] Array dequantize(const Array& x, const Array& scale,
                                 const std::optional<Array>& zero) const;

 private:
  [[nodiscard]] int axis() const;
  [[nodiscard]] Shape with_length(std::int64_t length) const;
  [[nodiscard]] std::int64_t blocks() const;

  Shape shape_;
  std::int64_t axis_;
  std::int64_t block_;
};

/// The sums of a matmul or a convolution as f32. `centred_b` is `b - b_zero`, made once so that
/// the plans of a device with no integer products share it. A convolution must have it.
Array float_sums(const ByteOperands& operands, const std::optional<Array>& centred_b,
                 const std::optional<Convolution>& convolution);

/// The exact i32 product of 8-bit matrices. A zero point may be null.
Array integer_matmul(const Array& a, const Array* a_zero, const Array& b, const Array* b_zero);

}  // namespace shoal::onnx
