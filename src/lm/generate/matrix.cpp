#include "lm/generate/matrix.h"

#include "graph/compiled.h"

namespace shoal::gpt {
namespace {

/// What to quantise `stored` to, if that would be narrower.
std::optional<BlockFormat> quantization(const Encoding& stored, Precision precision) {
  if (precision != Precision::q8 && precision != Precision::q4) return std::nullopt;
  const BlockFormat wanted = precision == Precision::q8 ? q8_0 : q4_0;
  if (stored.blocks && stored.blocks->bits <= wanted.bits) return std::nullopt;
  return wanted;
}

/// It reads all of `tensor` for any of its rows.
StoredTensor transposed_whole(const StoredTensor& tensor) {
  return StoredTensor::in_memory(StoredWeight{{tensor}, true}.values());
}

ProductWeights weights_of(const std::variant<Array, BlockMatrix>& part) {
  const auto* const blocks = std::get_if<BlockMatrix>(&part);
  return blocks != nullptr ? blocks->weights() : ProductWeights{std::get<Array>(part)};
}

Array side_by_side(const Arrays& products) {
  return products.size() == 1 ? products.front() : concatenate(products, -1);
}

}  // namespace

Matrix::Matrix(const StoredWeight& weight, bool is_table, Precision precision)
    : may_round_(precision != Precision::f32) {
  // Four bits cost the scores of tokens more accuracy than they cost any layer.
  if (is_table && precision == Precision::q4) precision = Precision::q8;
  std::vector<StoredTensor> runs;
  for (const StoredTensor& piece : weight.pieces) {
    if (!runs.empty() && runs.back().encoding == piece.encoding) {
      runs.back() = stacked(runs.back(), piece);
    } else {
      runs.push_back(piece);
    }
  }
  for (const StoredTensor& run : runs) add(run, is_table || weight.transposed, precision);
}

void Matrix::add(const StoredTensor& tensor, bool by_output, Precision precision) {
  if (const std::optional<BlockFormat> format = quantization(tensor.encoding, precision)) {
    const std::int64_t depth = tensor.shape[by_output ? 1 : 0];
    const Shape shape{tensor.shape[by_output ? 0 : 1], format->column_bytes(depth)};
    const auto quantize = [=](void* bytes) {
      converted(by_output ? tensor : transposed_whole(tensor), Encoding::in_blocks(*format))
          .read(0, std::span(static_cast<std::byte*>(bytes), shape[0] * shape[1]));
    };
    parts_.emplace_back(BlockMatrix(deferred_constant(shape, DType::u8, quantize), *format, depth));
    return;
  }
  if (tensor.encoding.blocks) {
    parts_.emplace_back(BlockMatrix(tensor.deferred(), *tensor.encoding.blocks, tensor.length()));
    return;
  }

  // Kernels read f16. Of bf16, that changes only weights under 2^-17, by at most 2^-25.
  StoredTensor kept = tensor;
  const DType dtype = tensor.encoding.dtype;
  if (dtype == DType::bf16 || (dtype == DType::f32 && precision == Precision::f16)) {
    const float largest = tensor.largest_magnitude();
    const bool suits =
        largest >= (precision == Precision::f16 ? 0x1p-10F : 0x1p-6F) && largest <= 65504;
    kept = converted(tensor, {suits ? DType::f16 : DType::f32});
  }
  parts_.emplace_back(by_output ? transpose(kept.deferred()) : kept.deferred());
}

Array Matrix::multiply(const Array& x) const {
  Arrays products;
  for (const auto& part : parts_) {
    const auto* const blocks = std::get_if<BlockMatrix>(&part);
    products.push_back(blocks != nullptr ? blocks->multiply(x, may_round_)
                                         : matmul(x, std::get<Array>(part)));
  }
  return side_by_side(products);
}

std::optional<Array> Matrix::multiply_normed(const Array& x, const RmsNorm& norm,
                                             const Matrix* gate) const {
  if (gate != nullptr) {
    if (parts_.size() > 1 || gate->parts_.size() > 1) return std::nullopt;
    return normed_product(x, norm, weights_of(parts_[0]), weights_of(gate->parts_[0]));
  }
  Arrays products;
  for (const auto& part : parts_) {
    const std::optional<Array> product = normed_product(x, norm, weights_of(part));
    if (!product) return std::nullopt;
    products.push_back(*product);
  }
  return side_by_side(products);
}

}  // namespace shoal::gpt
