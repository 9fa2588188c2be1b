#pragma once

// The first functions of a product's expression, such as a bias, a residual and a ReLU, which a
// tile applies while its sums are still in registers.

#include <array>
#include <optional>

#include "backend/cpu/program.h"

namespace shoal::cpu {

class TileChain {
 public:
  static constexpr std::size_t most_steps = 6;
  using Steps = std::array<TileStep, most_steps>;

  /// The output has rows of `row_size`, and is f32.
  TileChain(const Launch& launch, std::int64_t row_size);

  /// Fills `steps` for the block that starts at position `first`, and returns those in use.
  std::span<const TileStep> bind(Inputs inputs, std::int64_t first, Steps& steps) const;

  /// The functions that remain, with the chain's result as their product.
  [[nodiscard]] const std::optional<Program>& rest() const { return rest_; }

 private:
  enum class Reach : std::uint8_t { scalar, row, whole };

  struct Link {
    Op op;
    Reach reach;
    int input = 0;
    Layout view = {};
    /// A scalar, as wide as any tile.
    std::array<float, 64> repeated = {};
  };

  /// For the step `reader`, whose other argument is the step `value`.
  [[nodiscard]] std::optional<Link> link_of(const Launch& launch, int value, int reader) const;

  std::int64_t row_size_;
  std::vector<Link> links_;
  std::optional<Program> rest_;
};

}  // namespace shoal::cpu
