#pragma once

// Runs a fused expression a block at a time. Each function makes a pass over a block that stays in
// the first-level cache, so memory is read and written once however long the chain.

#include <array>
#include <vector>

#include "backend/cpu/kernels.h"
#include "backend/cpu/prefetch.h"
#include "backend/cpu/simd/simd.h"

namespace shoal::cpu {

/// Part of an output: `rows` runs of `width` elements, `step` apart from position `first`.
struct Region {
  std::int64_t first;
  std::int64_t rows;
  std::int64_t width;
  std::int64_t step;

  [[nodiscard]] bool contiguous() const { return rows == 1 || width == step; }
};

class Program {
 public:
  explicit Program(const Launch& launch);

  /// The program on one run's memory. Threads share it.
  class Bound {
   public:
    Bound(const Program& program, Inputs inputs, std::byte* output);

    /// Computes a region. `product` holds its sums, dense, if the expression uses any.
    void run(Region region, const void* product = nullptr) const;
    /// Adds what a region will read and write.
    void add_to(Prefetcher& prefetcher, Region region) const;

   private:
    struct Workspace;
    void run_block(const Region& block, const std::byte* product, Workspace& workspace) const;

    const Program& program_;
    std::vector<const std::byte*> sources_;
    std::byte* output_;
    std::uint64_t serial_;
  };

 private:
  struct alignas(64) Scalar {
    std::array<std::byte, 64> repeated;
    int step;
  };

  struct Source {
    int step;
    int input;
    Layout view;
    bool dense;
    /// If not 0, the view repeats after so many elements, as a bias does.
    std::int64_t period;
    int buffer;
  };

  struct Instruction {
    Function function;
    int step;
    std::array<int, 3> arguments;
    int arity;
    int buffer;
  };

  void add_instructions(const Expression& expression);
  void assign_buffers();

  std::vector<Scalar> scalars_;
  std::vector<Source> sources_;
  std::vector<Instruction> instructions_;
  int product_step_ = -1;
  std::int64_t product_size_ = 0;
  int step_count_;
  int buffer_count_ = 0;
  std::int64_t output_size_;
};

}  // namespace shoal::cpu
