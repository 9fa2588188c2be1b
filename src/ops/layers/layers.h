#pragma once

// Parts of neural networks that have fused kernels. Each falls back on its composed form for the
// types and sizes that the kernels leave out.

#include <shoal/ops.h>

#include <optional>

#include "runtime/launch.h"

namespace shoal {

/// Longer rows would make one workgroup slow, or reach the loop limit of some drivers.
inline constexpr std::int64_t longest_fused_row = 1 << 18;

// <shoal/nn.h> describes these.
Array gelu_tanh(const Array& x);
Array rms_norm(const Array& x, const Array& weight, double epsilon);
Array dropout(const Array& x, double rate);

/// The cross-entropy of each row.
Array row_losses(const Array& logits, const Array& targets, double smoothing);

/// Zero mean and unit variance over `axes`, then `scale` and `shift`, which do not vary along them.
/// It reads `x` once for the statistics, and the rest fuses with the functions that follow.
Array instance_norm(const Array& x, const Axes& axes, const Array& scale, const Array& shift,
                    double epsilon);

/// `softmax(scale * query @ key^T + mask) @ value`, without storing the scores. The arrays are
/// [batch..., position, feature]. Of four axes, the key and value may have a divisor of the query's
/// heads.
Array attention(const Array& query, const Array& key, const Array& value, work::Attention settings,
                const std::optional<Array>& mask = {});

/// Copies of each head of [batch, head, position, feature], side by side, up to a multiple of their
/// number.
Array repeat_heads(const Array& x, std::int64_t heads);

struct LstmResult {
  Array outputs;  ///< [step, batch, direction, unit]
  Array cell;     ///< the last: [batch, direction, unit]
};

struct LstmOptions {
  /// [direction, 3 * unit], for the input, output and forget gates.
  std::optional<Array> peepholes = {};
  /// Bounds what each gate's activation is given.
  std::optional<double> clip = {};
};

/// The recurrence of an LSTM. A second direction runs from the last step to the first.
///
///   gates: [step, batch, direction, 4 * unit], the inputs' share of the input, output, forget and
///          cell gates, bias included
///   weights: [direction, unit, 4 * unit]
///   hidden, cell: [batch, direction, unit]
LstmResult lstm(const Array& gates, const Array& weights, const Array& hidden, const Array& cell,
                const LstmOptions& options = {});

}  // namespace shoal
