#pragma once

// What every product kernel does with its sums: see shaders/product_output.wgsl.

#include "backend/gpu/product/packed_operand.h"

namespace shoal::gpu {

/// How many of the launch's inputs are the product's own.
std::size_t first_expression_input(const work::Product& work);

/// How many elements a row of the output has.
std::int64_t row_length_of(const Launch& launch);

/// Where the operands' batches and the output's rows lie, and the expression's parameters.
/// Positions in the operands count runs of `unit` elements.
Parameters output_parameters(const Launch& launch, const Layout& a, const Layout& b,
                             std::int64_t unit);

/// Whether each of the expression's inputs can be read with no branch. If sizes vary, this depends
/// only on what a model fixes, and `has_plain_views` says whether it holds at this size.
bool expects_plain_views(const Launch& launch);

/// The same product with no expression, whose sums are stored as f32.
Launch bare_sums(const Launch& launch);

/// The dispatches of a product, which leave each sum in so many parts.
struct Sums {
  std::vector<Dispatch> dispatches;
  std::int64_t parts = 1;
  /// Whether they were planned for `bare_sums`.
  bool are_bare = false;
};

/// Runs them, and then adds up any parts and applies the expression.
Routine finish_sums(Gpu& gpu, const Launch& launch, PackedOperand a, PackedOperand b, Sums sums);

}  // namespace shoal::gpu
