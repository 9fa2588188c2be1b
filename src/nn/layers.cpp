#include <shoal/nn.h>
#include <shoal/random.h>

#include <cmath>
#include <limits>

#include "ops/common.h"
#include "ops/layers/layers.h"
#include "ops/tabulate.h"

namespace shoal::nn {
namespace {

void check_rate(std::string_view function, double rate) {
  if (!(rate >= 0 && rate < 1))
    fail("{}: the dropout rate must be from 0 to under 1, not {}", function, rate);
}

/// The softmax of a query whose keys are all masked is NaN, and would spread through the keys' and
/// values' gradients. Under a finite mask it is defined, and the query's result is then set to 0.
Array masked_attention(const Array& query, const Array& key, const Array& value,
                       const work::Attention& settings, const Array& mask) {
  const Array hides = equal(mask, -std::numeric_limits<double>::infinity());
  // It leaves room for the scores, and for what is hidden to lie below all else.
  const double low = mask.dtype() == DType::f16 ? -0x1p14 : -0x1p120;
  const Array result =
      shoal::attention(query, key, value, settings, where(hides, 2 * low, maximum(mask, low)));
  const std::int64_t keys = key.shape(-2);
  const Array first_shown = min(where(hides, keys, arange(0, keys, 1, DType::i32)), Axes{-1}, true);
  const Array last_seen =
      settings.causal ? expand_dims(arange(keys - query.shape(-2), keys, 1, DType::i32), {1})
                      : Array(keys - 1);
  return where(less(last_seen, first_shown), 0, result);
}

}  // namespace

Array linear(const Array& x, const Array& weight, const std::optional<Array>& bias) {
  return bias ? matmul(x, weight) + *bias : matmul(x, weight);
}

Array convolution(const Array& x, const Array& weight, const std::optional<Array>& bias,
                  const Window& window, std::int64_t groups) {
  Array y = conv(x, weight, window, groups);
  if (!bias) return y;
  if (bias->shape() != Shape{y.shape(1)}) {
    fail("convolution: the bias {} does not match the weight {}", to_string(bias->shape()),
         to_string(weight.shape()));
  }
  return y + along_axis(*bias, 1, y.ndim());
}

Array embedding(const Array& ids, const Array& table) { return take(table, ids, 0); }

Array rms_norm(const Array& x, const Array& weight, double epsilon) {
  return shoal::rms_norm(x, weight, epsilon);
}

Array gelu_tanh(const Array& x) { return shoal::gelu_tanh(x); }

Array dropout(const Array& x, double rate) {
  check_rate("dropout", rate);
  return shoal::dropout(x, rate);
}

Array attention(const Array& query, const Array& key, const Array& value,
                const AttentionOptions& options) {
  check_rate("attention", options.dropout);
  if (query.ndim() < 2 || key.ndim() < 2 || value.ndim() < 2 || query.shape(-1) != key.shape(-1) ||
      key.shape(-2) != value.shape(-2) || (options.causal && query.shape(-2) > key.shape(-2))) {
    fail("attention: the query {}, key {} and value {} do not match", to_string(query.shape()),
         to_string(key.shape()), to_string(value.shape()));
  }
  const double scale = options.scale.value_or(1 / std::sqrt(static_cast<double>(query.shape(-1))));
  const work::Attention settings{scale, options.causal, options.dropout};
  return options.mask && is_float(options.mask->dtype()) && key.shape(-2) > 0
             ? masked_attention(query, key, value, settings, *options.mask)
             : shoal::attention(query, key, value, settings, options.mask);
}

Array rope(const Array& x, const Array& positions, double base) {
  if (x.ndim() < 2 || x.shape(-1) % 2 != 0 || positions.shape() != Shape{x.shape(-2)}) {
    fail("rope: {} needs an even number of features, and a position for each row, not {}",
         to_string(x.shape()), to_string(positions.shape()));
  }
  const std::int64_t half = x.shape(-1) / 2;
  const DType dtype = real_type(float_type(x.dtype()));
  // Negative for the first half, which turns the sign of its sines and leaves the cosines.
  const Array rates = tabulate("rope", 2 * half, dtype, [=](std::int64_t at) {
    return (at < half ? -1 : 1) *
           std::pow(base, -static_cast<double>(at % half) / static_cast<double>(half));
  });
  const Array angles = expand_dims(astype(positions, dtype), {1, 2}) * reshape(rates, {2, half});
  Shape paired = x.shape();
  paired.back() = half;
  paired.insert(paired.end() - 1, 2);
  const Array pairs = reshape(x, std::move(paired));
  const Array rotated = pairs * cos(angles) + slice(pairs, -2, {}, {}, -1) * sin(angles);
  return reshape(astype(rotated, float_type(x.dtype())), x.shape());
}

Array cross_entropy(const Array& logits, const Array& targets, const CrossEntropyOptions& options) {
  if (logits.ndim() == 0 || !is_integer(targets.dtype()) ||
      targets.shape() != Shape(logits.shape().begin(), logits.shape().end() - 1) ||
      (options.mask && options.mask->shape() != targets.shape())) {
    fail(
        "cross_entropy: the logits {} need an integer target, and any mask a value, for each row, "
        "not {} {}",
        to_string(logits.shape()), name_of(targets.dtype()),
        to_string((options.mask ? *options.mask : targets).shape()));
  }
  if (!(options.label_smoothing >= 0 && options.label_smoothing <= 1)) {
    fail("cross_entropy: label smoothing must be from 0 to 1, not {}", options.label_smoothing);
  }
  if (!options.mask) return mean(row_losses(logits, targets, options.label_smoothing));
  const Array losses =
      row_losses(logits, where(*options.mask, targets, 0), options.label_smoothing);
  const Array weights = astype(*options.mask, losses.dtype());
  const Array total = sum(weights);
  return sum(where(weights, losses * weights, 0)) / where(total, total, 1);
}

}  // namespace shoal::nn
