#pragma once

// What kernels are written against.

#include <algorithm>
#include <bit>
#include <functional>
#include <span>

#include "backend/gpu/dispatch.h"
#include "backend/gpu/shader.h"
#include "runtime/backend.h"

namespace shoal::gpu {

/// The GPU's cooperative matrices, which have f16 operands and f32 sums.
struct MatrixUnits {
  /// 8 or 16, or 0 if there are none.
  std::int64_t side = 0;
  std::int64_t least_subgroup = 0;
  std::int64_t greatest_subgroup = 0;
  /// A software driver takes a third of a second to compile each product of two fragments.
  bool are_emulated = false;

  /// Gives `shader` what shaders/matrices.wgsl needs.
  void describe(Shader& shader, std::int64_t subgroups, std::int64_t threads,
                std::int64_t slab_words, std::int64_t sum_quads) const {
    shader.set("side", side)
        .set("subgroups", subgroups)
        .set("threads", threads)
        .set("all_multiply", threads == subgroups * least_subgroup)
        .set("slab_words", slab_words)
        .set("sum_quads", sum_quads);
  }
};

/// Its memory is padded to whole quads of any type.
class Gpu : public Backend {
 public:
  /// About how many workgroups give each core one. WebGPU does not tell, so it is measured as the
  /// GPU opens. Costs scale with it.
  [[nodiscard]] virtual std::int64_t cores() const = 0;
  [[nodiscard]] virtual std::int64_t workgroup_bytes() const = 0;
  [[nodiscard]] virtual std::int64_t workgroup_threads() const = 0;
  /// Whether the largest kernels stay in registers. They do on NVIDIA's GPUs, whose subgroups are
  /// always of 32, and spill on AMD's.
  [[nodiscard]] virtual bool has_many_registers() const = 0;
  [[nodiscard]] virtual MatrixUnits matrix_units() const = 0;

  virtual const Pipeline& request(const Shader& shader, const Parameters& parameters) = 0;
  /// True the first time that it is asked about `name`, unless the thread is `Hurrying`.
  virtual bool is_new(std::string name) = 0;
  virtual void run(const Dispatch& dispatch, const std::vector<Memory>& arrays) = 0;

  /// A word that `take` sets for an index out of range. If `checked`, reading its result reports
  /// it.
  virtual Memory index_flag(bool checked) = 0;

  Dispatch plan(const Shader& shader, const Parameters& parameters, std::int64_t groups,
                double cost) {
    return {&request(shader, parameters), parameters.words(), groups, cost};
  }

  /// Each of `inputs` on this device, then `output`.
  std::vector<Memory> arrays(std::span<Storage* const> inputs, const Memory& output) {
    std::vector<Memory> result;
    result.reserve(inputs.size() + 2);
    for (Storage* input : inputs) result.push_back(input->on(*this));
    result.push_back(output);
    return result;
  }
};

/// What a `work::Custom` dispatches. Its bindings are the launch's inputs.
struct CustomShader {
  Shader shader;
  Parameters parameters;
  std::int64_t groups;
  double cost;
};

using Inputs = std::span<Storage* const>;
using Outputs = std::span<const Memory>;

/// Records the work that fills the output from the inputs.
using Routine = std::function<void(Inputs, const Memory& output)>;

Routine prepare(Gpu& gpu, const work::Map& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Product& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Pool& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Reduce& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Softmax& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::LayerNorm& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::NormFactors& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Scan& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Sort& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Random& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Attention& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Lstm& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::LayerNormGradient& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::AttentionGradient& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::CacheWrite& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::CrossEntropy& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Update& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Scatter& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Take& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Concatenate& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::Panel& work, const Launch& launch);
Routine prepare(Gpu& gpu, const work::HostFunction& work, const Launch& launch);

/// A matmul or a convolution in f64.
Routine prepare_double_product(Gpu& gpu, const work::Product& work, const Launch& launch);
Routine prepare_depthwise(Gpu& gpu, const work::Product& work, const Launch& launch);

// These make whole kernels: they have no output, several, or one that may be too large for the GPU.
Kernel prepare(Gpu& gpu, const work::Custom& work, const Launch& launch);
Kernel prepare(Gpu& gpu, const work::AdamStep& work, const Launch& launch);
Kernel prepare(Gpu& gpu, const work::CacheAttention& work, const Launch& launch);
Kernel prepare(Gpu& gpu, const work::Fourier& work, const Launch& launch);

/// The widest head that the matrix units can attend with, in steps of 8; 0 if there are none.
std::int64_t matrix_attention_features(const Gpu& gpu);

/// Whether one thread can walk a pool's or a depthwise convolution's whole window.
bool window_fits(const Pass& pass);

/// Requests the pipelines of 4-byte copies. A view that is free at one size, such as a batch of
/// one, may need a copy at another.
void request_copies(Gpu& gpu);

/// One dispatch over the inputs and the output.
inline Routine single(Gpu& gpu, Dispatch dispatch) {
  return [&gpu, dispatch = std::move(dispatch)](Inputs inputs, const Memory& output) {
    gpu.run(dispatch, gpu.arrays(inputs, output));
  };
}

struct Round {
  Dispatch dispatch;
  std::size_t output_bytes;
};

/// Each round's output takes the place of the first input for the next.
inline Routine in_rounds(Gpu& gpu, std::vector<Round> rounds) {
  return [&gpu, rounds = std::move(rounds)](Inputs inputs, const Memory& output) {
    std::vector<Memory> arrays = gpu.arrays(inputs, output);
    for (const Round& round : rounds) {
      arrays.back() = &round == &rounds.back() ? output : gpu.allocate(round.output_bytes);
      gpu.run(round.dispatch, arrays);
      arrays.front() = arrays.back();
    }
  };
}

/// The workgroup size of every kernel that has no tile to fit. WebGPU promises no more.
inline constexpr std::int64_t group_threads = 256;

/// The cost of a kernel that is bound by memory, in the same terms as arithmetic.
inline double moving_cost(std::int64_t elements) { return 100 * static_cast<double>(elements); }

/// The power of two that covers `count`, up to `most`.
inline std::int64_t lanes_for(std::int64_t count, std::int64_t most) {
  return std::min<std::int64_t>(static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count)),
                                most);
}

inline bool whole_quads(std::int64_t count) { return count % 4 == 0; }

}  // namespace shoal::gpu
