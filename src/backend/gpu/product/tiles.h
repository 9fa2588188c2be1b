#pragma once

// The shapes of a product's workgroups, and what it costs to cover an output with them.

#include <array>

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// A workgroup's share of the output. See shaders/product_tiled.wgsl.
struct Tile {
  std::int64_t threads_down;
  std::int64_t threads_across;
  std::int64_t thread_rows;
  std::int64_t thread_quads;
  std::int64_t depth;
  std::int64_t slices = 1;

  [[nodiscard]] std::int64_t threads() const { return threads_down * threads_across * slices; }
  [[nodiscard]] std::int64_t rows() const { return threads_down * thread_rows; }
  [[nodiscard]] std::int64_t columns() const { return threads_across * thread_quads * 4; }

  /// Gives `shader` the kernel's figures.
  void describe(Shader& shader) const;
};

/// The widest and deepest tile that wastes little on padding.
Tile large_tile(std::int64_t columns, std::int64_t depth);
/// For a wide, deep matmul whose large tiles would leave some cores with twice the work of others.
inline constexpr Tile medium_tile{16, 8, 4, 2, 16};
/// For outputs too small to give every core a large tile.
Tile small_tile(std::int64_t depth);

/// A workgroup's share of the output on matrix units. See shaders/product_matrix.wgsl.
struct MatrixTile {
  std::int64_t side;
  /// Along the rows and along the columns.
  std::array<std::int64_t, 2> subgroups;
  /// Each subgroup's.
  std::array<std::int64_t, 2> fragments;
  std::int64_t depth;

  [[nodiscard]] std::int64_t rows() const { return subgroups[0] * fragments[0] * side; }
  [[nodiscard]] std::int64_t columns() const { return subgroups[1] * fragments[1] * side; }

  /// How many words of a step's slab of A or of B each thread stages.
  [[nodiscard]] std::int64_t loads(const MatrixUnits& units, int operand) const;

  /// Gives `shader` the kernel's figures. A thread finishes up to `together` rows at a time.
  void describe(Shader& shader, const MatrixUnits& units, std::array<bool, 2> along_depth,
                std::int64_t together) const;
};

/// The tiles to choose from. If sizes vary there are fewer, since each costs a pipeline. An A that
/// lies across the depth is staged in lines of a power of two.
std::vector<MatrixTile> matrix_tiles(const MatrixUnits& units, std::int64_t columns,
                                     bool sizes_vary, bool a_along_depth);

/// Keeps loops far below the 65,535 rounds at which some drivers stop them.
inline constexpr std::int64_t most_steps = 8192;

/// Into how many parts to cut the depth, and roughly how long the product then takes.
struct Split {
  std::int64_t parts;
  double microseconds;
};

/// For `groups` tiles of so many `steps`, in an output of `elements`, on a GPU of so many `cores`.
Split best_split(std::int64_t cores, const Tile& tile, std::int64_t groups, std::int64_t steps,
                 std::int64_t elements);
Split best_split(std::int64_t cores, const MatrixTile& tile, std::int64_t groups,
                 std::int64_t steps, std::int64_t elements);

}  // namespace shoal::gpu
