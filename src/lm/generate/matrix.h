#pragma once

#include <shoal/precision.h>

#include <variant>

#include "lm/models/naming.h"
#include "ops/linalg/quantized.h"

namespace shoal::gpt {

/// A matrix of a model that generates. It stays as narrow as its file has it, or as a precision
/// asks, and is read when it is first multiplied.
class Matrix {
 public:
  /// A table has a row for each output, as a transposed weight has.
  Matrix(const StoredWeight& weight, bool is_table, Precision precision);

  [[nodiscard]] Array multiply(const Array& x) const;
  /// See `normed_product`.
  [[nodiscard]] std::optional<Array> multiply_normed(const Array& x, const RmsNorm& norm,
                                                     const Matrix* gate) const;

 private:
  void add(const StoredTensor& tensor, bool by_output, Precision precision);

  /// Each [in, out], side by side. There are several only if the file's pieces differ in type.
  std::vector<std::variant<Array, BlockMatrix>> parts_;
  bool may_round_;
};

}  // namespace shoal::gpt
