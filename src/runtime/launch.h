#pragma once

// What the planner asks of a back end. The planner has already permuted every axis into memory
// order, so an output is always row-major, and images are channels-last. No output is empty.

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "base/layout.h"
#include "runtime/blocks.h"
#include "runtime/elementwise.h"
#include "runtime/paged_cache.h"

namespace shoal {

namespace gpu {
struct CustomShader;
}

/// A window's path along one spatial axis. Position `i` and tap `t` read the input at
/// `input_first + i * input_step + t * input_tap_step`, where out of range is padding.
struct Sweep {
  std::int64_t count = 1;
  std::int64_t taps = 1;
  std::int64_t input_first = 0;
  std::int64_t input_step = 1;
  std::int64_t input_tap_step = 1;
  /// Tap `t` is the kernel's element `kernel_first + t * kernel_step`.
  std::int64_t kernel_first = 0;
  std::int64_t kernel_step = 1;
  /// Position `i` writes the output at `output_first + i * output_step`.
  std::int64_t output_first = 0;
  std::int64_t output_step = 1;

  [[nodiscard]] std::int64_t input_at(std::int64_t position, std::int64_t tap) const {
    return input_first + position * input_step + tap * input_tap_step;
  }
  bool operator==(const Sweep&) const = default;
};

struct Pass {
  Sweep y;
  Sweep x;

  bool operator==(const Pass&) const = default;
};

namespace work {

/// The launch's expression alone.
struct Map {
  bool operator==(const Map&) const = default;
};

/// A matmul or a convolution, whose sums go through the launch's expression.
///
///   input 0: [outer, inner, image, y, x, depth]
///   input 1: [outer, inner, kernel y, kernel x, depth, column]
///   output:  [outer, inner, image, y, x, column], or when grouped [image, y, x, inner, column]
///
/// A matmul's rows lie along x. A transposed convolution has a pass for each phase of its stride,
/// so that it never multiplies by an inserted zero.
///
/// If input 0 is u8 or i8, so is input 1, and there is one batch and one pass. Three vectors
/// follow: the i32 zero point of input 0, and for all columns or for each, an i32 zero point and an
/// f32 bias. The sums are exact in i32. The expression is given them as that, or as f32 plus the
/// bias.
struct Product {
  enum Axis : std::uint8_t { outer, inner, image, y, x, depth };
  enum WeightAxis : std::uint8_t { kernel_y = 2, kernel_x, weight_depth, column };

  std::vector<Pass> passes;
  std::int64_t output_height = 1;
  std::int64_t output_width = 1;
  /// If not, there is one image, one y and one tap, and output row x reads input row x.
  bool windowed = false;
  bool grouped = false;
  /// Grouped with one channel in and out of each group, and channels next to each other.
  bool depthwise = false;
  /// Whether both operands may be rounded to f16.
  bool half = false;

  struct Blocks {
    BlockFormat format;
    /// Whether each block of input 0 may be rounded to 8 bits.
    bool may_round = false;

    bool operator==(const Blocks&) const = default;
  };
  /// Set for a matmul whose input 1 is quantised in blocks. Its depth is then a column's bytes.
  std::optional<Blocks> blocks = {};

  struct Norm {
    double epsilon = 0;
    /// Whether input 3 is a gate's matrix, which is like input 1. The sums are then multiplied by
    /// the SiLU of the gate's.
    bool gated = false;

    bool operator==(const Norm&) const = default;
  };
  /// Set for a matmul whose rows first get an RMS norm, with input 2 as its weight. See
  /// `Capabilities::normed_rows`.
  std::optional<Norm> norm = {};

  bool operator==(const Product&) const = default;
};

/// Input: dense [image, y, x, channel].
struct Pool {
  Pass pass;
  bool average = false;

  bool operator==(const Pool&) const = default;
};

/// A dense array seen as [outer, length, inner] around one axis.
struct AroundAxis {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;

  bool operator==(const AroundAxis&) const = default;
};

/// Folds the axis with add, multiply, maximum or minimum. Elements have 4 or 8 bytes.
struct Reduce {
  AroundAxis input;
  Op op = Op::add;
  bool mean = false;

  bool operator==(const Reduce&) const = default;
};

/// Along the last axis of a dense input.
struct Softmax {
  bool operator==(const Softmax&) const = default;
};

/// Along the last axis. Inputs, all dense: x, weight, bias.
struct LayerNorm {
  double epsilon = 0;
  /// If not, the mean is left in, which makes it an RMS norm.
  bool centred = true;

  bool operator==(const LayerNorm&) const = default;
};

/// Inputs, all dense: x, the weight, and the result's gradient. Output: the gradient of x, and then
/// the terms whose sum over the rows is that of the weight.
struct LayerNormGradient {
  LayerNorm forward;

  bool operator==(const LayerNormGradient&) const = default;
};

/// The scale and the shift that give each line along the axis zero mean and unit variance, and then
/// a weight and a bias. Inputs, all dense f32: x, and the weight and bias as [outer, inner].
/// Output: [2, outer, inner].
struct NormFactors {
  AroundAxis input;
  double epsilon = 0;

  bool operator==(const NormFactors&) const = default;
};

/// Running sums or products along the axis, one after another. Elements have 4 or 8 bytes.
struct Scan {
  AroundAxis input;
  Op op = Op::add;

  bool operator==(const Scan&) const = default;
};

/// The i32 positions of each row's smallest elements, in order, or of its largest. The input is
/// dense, with elements of 4 or 8 bytes; the output's last axis says how many to find. Equal
/// elements keep their order, and NaN is larger than any number.
struct Sort {
  bool descending = false;

  bool operator==(const Sort&) const = default;
};

/// f32 values between 0 and 1. The input is four u32: a seed and a draw, each low word first. Each
/// four values are Philox 4x32-10 of their position and the draw plus `skipped`, with the seed as
/// the key: a word's top 24 bits, made odd, over 2^24.
struct Random {
  std::uint32_t skipped = 0;

  bool operator==(const Random&) const = default;
};

/// Inputs, all f32: the query, key and value, in rows of whole, aligned quads. Then perhaps a mask,
/// whose features are the keys; or with dropout, one random feature for each query. Where the key
/// and value have fewer heads, each serves so many of the query's, one after another.
/// Output: [batch, position, head, feature].
struct Attention {
  enum Axis : std::uint8_t { batch, head, position, feature };

  double scale = 1;
  bool causal = false;
  double dropout = 0;
  /// Whether a query gets zeros if its softmax is NaN, as when the mask hides every key.
  bool zero_if_undefined = false;
  /// Whether it runs on matrix units. All inputs but the last one are then f16, in rows of whole,
  /// aligned eights.
  bool half = false;

  /// Dropout keeps a weight whose `scrambled` bits are at least this.
  [[nodiscard]] std::uint32_t threshold() const {
    return static_cast<std::uint32_t>(dropout * 0x1p32);
  }

  /// `seed` is the bits of the query's random feature.
  static constexpr std::uint32_t scrambled(std::uint32_t seed, std::uint32_t key) {
    std::uint32_t bits = seed + key * 0x9e3779b9U;
    bits = (bits ^ bits >> 16U) * 0x7feb352dU;
    bits = (bits ^ bits >> 15U) * 0x846ca68bU;
    return bits ^ bits >> 16U;
  }
  bool operator==(const Attention&) const = default;
};

/// Inputs as for the attention, but with its result and that one's gradient after the value.
/// Output: the gradients of the query, key and value, one after another and each in the order of
/// the attention's output.
struct AttentionGradient {
  Attention forward;

  bool operator==(const AttentionGradient&) const = default;
};

/// Puts each row's key and value at its slot of a cache that already has values; see
/// `Plan::add_update`. Those too large for a cache of f16 are an overflow.
struct CacheWrite {
  CachedHeads heads;

  bool operator==(const CacheWrite&) const = default;
};

/// As `CacheWrite`, and then each row's queries attend to its pages, up to its position. No row may
/// attend to another's slot. Outputs: the cache, and [row, head, feature].
struct CacheAttention {
  CachedHeads heads;
  /// How many of the latest places they see, or 0 for all.
  std::int64_t window = 0;

  bool operator==(const CacheAttention&) const = default;
};

/// Inputs, all dense f32: rows of logits, and each row's target. Output: each row's loss, then the
/// logarithm of each row's sum of exponentials less its peak, then each peak.
struct CrossEntropy {
  double smoothing = 0;

  bool operator==(const CrossEntropy&) const = default;
};

/// Inputs, all dense f32: a weight, its gradient and its two moments; then together the learning
/// rate, the two moments' corrections and a factor for the gradient. Outputs: the new weight, and
/// its two new moments.
struct AdamStep {
  double beta1;
  double beta2;
  double epsilon;
  double decay;

  bool operator==(const AdamStep&) const = default;
};

/// Inputs, all dense f32, as `lstm` in ops/layers/layers.h takes them. Output: [step + 1, batch,
/// direction, unit], of which the last row is the last cell state.
struct Lstm {
  std::int64_t steps = 1;
  std::int64_t batch = 1;
  std::int64_t directions = 1;
  std::int64_t units = 1;
  /// Whether the weights, which are then constant, and the hidden state may be rounded to f16.
  bool half = false;

  bool operator==(const Lstm&) const = default;
};

/// Inputs, both dense: the source, and i32 or i64 indices into its axis.
struct Take {
  AroundAxis source;
  /// Whether they are known to be, so that reading the result need not ask a GPU.
  bool in_range = false;

  bool operator==(const Take&) const = default;
};

/// The reverse of `Take`. Inputs, both dense: updates of 4 or 8 bytes, and their indices. They are
/// folded into the identity of add, multiply, maximum or minimum, on a GPU in no fixed order.
struct Scatter {
  AroundAxis target;
  Op op = Op::add;

  bool operator==(const Scatter&) const = default;
};

/// Overwrites some positions along the axis of an output that already has values; see
/// `Plan::add_update`. Inputs, both dense: [outer, positions, inner] of 4 or 8 bytes each, and the
/// positions.
struct Update {
  AroundAxis target;

  bool operator==(const Update&) const = default;
};

/// Joins inputs, each seen as `rows` rows, side by side. Each is dense, or one value throughout.
struct Concatenate {
  static constexpr int max_inputs = 7;
  std::int64_t rows = 1;

  bool operator==(const Concatenate&) const = default;
};

/// Discrete Fourier transforms along the middle axis of a dense input, in the input's precision.
/// This is the only work but linear algebra that sees complex types. Input past what the transform
/// needs is ignored, and what is missing counts as zeros.
struct Fourier {
  enum class Kind : std::uint8_t {
    /// Real or complex input, and `length` complex outputs.
    whole,
    /// Real input, and the first `length / 2 + 1` outputs. Never inverse.
    from_real,
    /// The first `length / 2 + 1` complex inputs, and `length` real outputs. Always inverse. The
    /// imaginary parts that a real signal's spectrum lacks, at 0 and at `length / 2`, are ignored.
    to_real,
  };

  AroundAxis input;
  std::int64_t length = 1;
  Kind kind = Kind::whole;
  /// Whether the exponent is positive.
  bool inverse = false;
  /// Multiplies the plain sums.
  double scale = 1;

  /// How many input elements along the axis the transform is defined on.
  [[nodiscard]] std::int64_t needed_length() const {
    return kind == Kind::to_real ? length / 2 + 1 : length;
  }

  [[nodiscard]] std::int64_t output_length() const {
    return kind == Kind::from_real ? length / 2 + 1 : length;
  }
  bool operator==(const Fourier&) const = default;
};

/// One step of dense linear algebra on each matrix of a batch, which has at most `most_columns`.
/// Inputs are dense, and real or complex. src/linalg builds larger matrices from these panels.
struct Panel {
  static constexpr std::int64_t most_columns = 32;

  /// One workgroup walks a matrix, three times for each column, so a taller one must be narrower:
  /// lavapipe stops a shader's loops after 65,535 rounds. `columns` is a power of two.
  static constexpr bool suits_a_gpu(std::int64_t rows, std::int64_t columns) {
    return rows * columns * (columns + 1) <= 4'400'000;
  }

  enum class Kind : std::uint8_t {
    /// With partial pivoting. Output: L below the diagonal, U, and then one more column that says
    /// which row of the input each row came from.
    lu,
    /// Reads the lower triangle. Output: L, which is NaN from a pivot that is not positive on.
    cholesky,
    /// By Householder reflections, as LAPACK's geqrf. Output: their vectors below the diagonal, R,
    /// and then one more row of their factors.
    qr,
    /// Inputs: a triangular matrix, and right-hand sides with any number of columns.
    solve_lower,
    solve_upper,
  };

  Kind kind = Kind::lu;
  /// Whether a solve takes the diagonal for ones.
  bool unit_diagonal = false;

  bool operator==(const Panel&) const = default;
};

/// A function that another layer brings for each matrix of a dense batch. Only the CPU runs it.
struct HostFunction {
  struct Matrix {
    DType dtype;
    std::int64_t rows;
    std::int64_t columns;
    const std::byte* values;
  };

  const char* name;
  void (*function)(const Matrix& input, std::byte* output);

  bool operator==(const HostFunction&) const = default;
};

/// A shader that another layer brings, which reads and writes its inputs in place. Only for a GPU.
struct Custom {
  std::shared_ptr<const gpu::CustomShader> shader;

  bool operator==(const Custom&) const = default;
};

}  // namespace work

struct Operand {
  Layout layout;
  /// Whether the same storage comes on every run, so that packing it once pays.
  bool constant = false;

  bool operator==(const Operand&) const = default;
};

/// On a device with `half_activations`, the layouts of some f32 inputs and outputs may say f16,
/// as graph/half_storage.h chooses. The kernel widens them as it reads, and rounds as it writes.
struct Launch {
  using Work =
      std::variant<work::Map, work::Product, work::Pool, work::Reduce, work::Softmax,
                   work::LayerNorm, work::NormFactors, work::Scan, work::Random, work::Attention,
                   work::Lstm, work::LayerNormGradient, work::AttentionGradient, work::CrossEntropy,
                   work::AdamStep, work::Scatter, work::Take, work::Concatenate, work::Fourier,
                   work::Sort, work::Update, work::CacheWrite, work::CacheAttention, work::Panel,
                   work::HostFunction, work::Custom>;

  Work work;
  /// The work's own inputs, then the expression's, which have the output's shape.
  std::vector<Operand> inputs;
  std::vector<Layout> outputs;
  Expression expression;
  /// Whether this is part of a model that will come again with other sizes.
  bool sizes_vary = false;

  [[nodiscard]] const Layout& output() const { return outputs.front(); }
  bool operator==(const Launch&) const = default;
};

}  // namespace shoal
