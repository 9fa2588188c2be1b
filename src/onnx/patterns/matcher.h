#pragma once

// Looks backwards from a step. A pattern only enters values that nothing outside it reads.

#include <array>
#include <map>
#include <optional>

#include "onnx/import/importer.h"
#include "onnx/ops/block_weights.h"

namespace shoal::onnx {

/// The two inputs of a binary step.
struct Operands {
  Slot left;
  Slot right;

  [[nodiscard]] std::array<Operands, 2> both_ways() const { return {*this, {right, left}}; }
};

class Matcher {
 public:
  static constexpr int any_readers = -1;

  Matcher(Draft& draft, Importer& importer);

  /// The step of this type whose first output is `slot`, if that has exactly so many readers.
  [[nodiscard]] const Step* producer(Slot slot, std::string_view type, int readers = 1) const;
  [[nodiscard]] bool has_operator(std::string_view type) const;
  /// The DequantizeLinear that made the constant `slot`, or null.
  [[nodiscard]] const Step* folded_dequantization(Slot slot) const;
  /// The attributes of one of the draft's steps.
  [[nodiscard]] Node node_of(const Step& step) const;

  [[nodiscard]] std::optional<Slot> unary(Slot slot, std::string_view type, int readers = 1) const;
  [[nodiscard]] std::optional<Operands> binary(Slot slot, std::string_view type,
                                               int readers = 1) const;
  /// The input and the constant of a commutative step that has a constant.
  [[nodiscard]] std::optional<Operands> with_constant(Slot slot, std::string_view type,
                                                      int readers = 1) const;

  /// Null unless the value is known at load.
  [[nodiscard]] const Array* constant(Slot slot) const;
  /// That of a constant.
  [[nodiscard]] const ElementType& type_of(Slot slot) const {
    return draft_.constants[slot].type();
  }
  /// A float constant with at most one axis. With more, it could add some by broadcasting.
  [[nodiscard]] std::optional<double> scalar(Slot slot) const;
  /// Whether `slot` is `expected`, give or take its rounding to f32.
  [[nodiscard]] bool equals(Slot slot, double expected) const;

  /// A slot for the constant that `make` derives from `sources`. Layers that share those share it.
  Slot derived(const std::vector<Slot>& sources, const std::function<Array()>& make);
  /// The same for weights that stay quantised, if they can.
  std::optional<BlockMatrix> derived_matrix(
      const std::vector<Slot>& sources, const std::function<std::optional<BlockMatrix>()>& make);

 private:
  Draft& draft_;
  Importer& importer_;
  std::vector<const Step*> producers_;
  std::vector<int> readers_;
  std::map<std::vector<Slot>, Slot> derived_;
  std::map<std::vector<Slot>, std::optional<BlockMatrix>> matrices_;
};

/// Shifts i8 activations to u8 where only DequantizeLinear reads them. Integer products take those
/// without a copy.
void make_activations_unsigned(Matcher& match, Draft& draft);

// Each rewrites `step` if it ends its pattern, and says whether it did.

bool fuse_attention(const Matcher& match, Step& step);
bool fuse_angle(const Matcher& match, Step& step);
bool fuse_dequantized_product(Matcher& match, Step& step, std::string_view type);
bool fuse_gelu(const Matcher& match, Step& step);
bool fuse_norm(const Matcher& match, Step& step);
bool fuse_quantized_product(Matcher& match, Step& step);
bool fuse_requantization(Matcher& match, Step& step);
bool fuse_rms_norm(const Matcher& match, Step& step);

}  // namespace shoal::onnx
