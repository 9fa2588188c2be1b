#pragma once

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// `op` in WGSL, on `a` and `b` of `dtype`. Adds the functions that it calls to `shader`.
std::string wgsl_of(Op op, DType dtype, Shader& shader);

/// Gives `shader` what shaders/expression.wgsl needs, and binds the expression's inputs: those of
/// the launch from `first_input` on.
void add_expression(Shader& shader, const Launch& launch, std::size_t first_input);

/// Whether the expression only moves its input.
bool is_copy(const Launch& launch);

/// For the expression's results.
Binding output_binding(const Launch& launch, Access access);

/// The matching parameters. A kernel asks for four elements at a time, from a position that is a
/// multiple of 4 if `aligned`. If `row_length` is not 0, it also says how far into a row that is.
void add_expression(Parameters& parameters, const Launch& launch, std::size_t first_input,
                    bool aligned, std::int64_t row_length);

/// Whether each of the expression's inputs is in aligned quads, and either lies like the output or
/// depends on the column alone. A kernel that sets `plain_views` reads them with no branch.
bool has_plain_views(const Launch& launch, std::size_t first_input, std::int64_t row_length);

/// The launch's expression over the whole output. If it uses a product, an array of `parts`
/// partial sums is bound first, each padded to whole quads.
Dispatch plan_map(Gpu& gpu, const Launch& launch, std::size_t first_input, std::int64_t parts = 0);

}  // namespace shoal::gpu
