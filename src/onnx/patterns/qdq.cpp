// What static quantisation makes of a network: each operator stays in f32, between DequantizeLinear
// and QuantizeLinear. A product of dequantised operands is summed in integers instead, and its
// scales and the next quantisation's become one factor. Every rounding of the file's is kept.

#include <algorithm>
#include <cmath>

#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"
#include "onnx/patterns/matcher.h"

namespace shoal::onnx {
namespace {

/// The constants of a QuantizeLinear or a DequantizeLinear, and what it reads.
struct Scaling {
  Slot input;
  Slot zero_slot;
  Array scale;
  std::optional<Array> zero;
  std::int64_t axis;
  std::int64_t block;

  [[nodiscard]] bool is_per_tensor() const {
    return scale.dtype() == DType::f32 && scale.size() == 1 && zero && zero->size() == 1;
  }

  /// Whether it has f32 figures for all of `weights`, or for each place along `along`.
  [[nodiscard]] bool is_per_channel(const Array& weights, int along) const {
    const auto suits = [&](const Array& figures) {
      const bool is_along = block == 0 && (axis == along || axis == along - weights.ndim());
      return figures.size() == 1 || (is_along && figures.size() == weights.shape(along));
    };
    return scale.dtype() == DType::f32 && suits(scale) && (!zero || suits(*zero));
  }
};

std::optional<Scaling> scaling_of(const Matcher& match, const Step& step) {
  Node node = match.node_of(step);
  if (!node.are_constants({1, 2}) || node.has("output_dtype") || node.has("precision")) return {};
  return Scaling{step.inputs[0],          node.has_input(2) ? step.inputs[2] : omitted,
                 *node.constant_input(1), copy_of(node.constant_input(2)),
                 node.integer("axis", 1), node.integer("block_size", 0)};
}

std::optional<Scaling> dequantized_activation(const Matcher& match, Slot slot) {
  const Step* step = match.producer(slot, "DequantizeLinear", Matcher::any_readers);
  const std::optional<Scaling> scaling = step != nullptr ? scaling_of(match, *step) : std::nullopt;
  return scaling && scaling->is_per_tensor() ? scaling : std::nullopt;
}

std::optional<Scaling> dequantized_constant(const Matcher& match, Slot slot) {
  const Step* step = match.folded_dequantization(slot);
  return step != nullptr ? scaling_of(match, *step) : std::nullopt;
}

Array flat(const Array& figures) {
  return reshape(figures, figures.size() == 1 ? Shape{} : Shape{figures.size()});
}

/// A step's result, divided by the scale that it will be quantised with.
struct ScaledResult {
  std::vector<Slot> inputs;
  std::function<Array(const Inputs&)> compute;
};

/// A Conv, a MatMul or a plain Gemm.
struct Product {
  std::optional<Convolution> convolution;
  bool transposed = false;
  Slot bias = omitted;

  [[nodiscard]] int column_axis() const { return convolution || transposed ? 0 : 1; }
};

std::optional<Product> product_of(const Matcher& match, const Step& step, std::string_view type) {
  Node node = match.node_of(step);
  Product product{.convolution = {}, .bias = node.has_input(2) ? step.inputs[2] : omitted};
  if (type == "Conv") product.convolution.emplace(node);
  if (type != "Gemm") return product;
  if (node.real("alpha", 1) != 1 || node.real("beta", 1) != 1 || node.flag("transA")) return {};
  product.transposed = node.flag("transB");
  return product;
}

/// The bias's own integers as f32, if they are in units of `unit`.
std::optional<Array> bias_in_units(const Matcher& match, Slot slot, const Array& unit,
                                   std::int64_t columns) {
  const std::optional<Scaling> bias = dequantized_constant(match, slot);
  if (!bias) return {};
  const Array codes = *match.constant(bias->input);
  if (codes.dtype() != DType::i32 || codes.shape() != Shape{columns} ||
      !bias->is_per_channel(codes, 0)) {
    return {};
  }
  const std::vector<float> scales = bias->scale.to_vector<float>();
  const std::vector<float> units = unit.to_vector<float>();
  for (std::size_t at = 0; at < std::max(scales.size(), units.size()); ++at) {
    const float expected = units[at % units.size()];
    if (!(std::abs(scales[at % scales.size()] - expected) <= 2e-7F * expected)) return {};
  }
  const std::optional<Array> zero = bias->zero ? std::optional(flat(*bias->zero)) : std::nullopt;
  return centred(codes, address_of(zero));
}

std::optional<ScaledResult> integer_product(Matcher& match, const Step& step, std::string_view type,
                                            const Array& output_scale) {
  const std::optional<Scaling> x = dequantized_activation(match, step.inputs[0]);
  const std::optional<Scaling> w = dequantized_constant(match, step.inputs[1]);
  const std::optional<Product> product = product_of(match, step, type);
  if (!x || !w || !product) return {};
  const Array codes = *match.constant(w->input);
  const int along = product->column_axis();
  if ((product->convolution ? codes.ndim() < 3 : codes.ndim() != 2) || codes.size() == 0 ||
      !w->is_per_channel(codes, along)) {
    return {};
  }

  const Array zero = w->zero ? flat(*w->zero) : zeros({}, codes.dtype());
  const Array centred_weights = *match.constant(match.derived({step.inputs[1], along}, [&] {
    return transient_constant([=, lined_up = along_axis(zero, along, codes.ndim())] {
      return centred(codes, &lined_up);
    });
  }));
  const Array unit = flat(x->scale) * flat(w->scale);
  const std::int64_t columns = codes.shape(along);
  const std::optional<Array> whole_bias = bias_in_units(match, product->bias, unit, columns);
  const auto compute = [=, product = *product, x_zero = flat(*x->zero),
                        factor = unit / output_scale](const Inputs& in) {
    const auto turned = [&](const Array& b) { return product.transposed ? transpose(b) : b; };
    const Array sums =
        float_sums({in[0], turned(codes), x_zero, zero, whole_bias.value_or(zeros({}))},
                   turned(centred_weights), product.convolution);
    const auto by_column = [&](const Array& figures) {
      return product.convolution ? along_axis(figures, 1, sums.ndim()) : figures;
    };
    Array y = sums * by_column(factor);
    if (in.find(1) == nullptr) return y;
    if (product.convolution) require_count("B", in[1].size(), columns);
    return y + by_column(in[1] / output_scale);
  };
  return ScaledResult{{x->input, whole_bias ? omitted : product->bias}, compute};
}

/// With the factors worked out beforehand, each term is one multiply-add.
std::optional<ScaledResult> scaled_sum(const Matcher& match, Operands terms,
                                       const Array& output_scale) {
  const std::optional<Scaling> a = dequantized_activation(match, terms.left);
  const std::optional<Scaling> b = dequantized_activation(match, terms.right);
  if (!a || !b) return {};
  const Array a_factor = flat(a->scale) / output_scale;
  const Array b_factor = flat(b->scale) / output_scale;
  const Array shift = -(a_factor * astype(flat(*a->zero), DType::f32) +
                        b_factor * astype(flat(*b->zero), DType::f32));
  return ScaledResult{{a->input, b->input}, [=](const Inputs& in) {
                        return astype(in[0], DType::f32) * a_factor +
                               (astype(in[1], DType::f32) * b_factor + shift);
                      }};
}

std::optional<ScaledResult> scaled_result(Matcher& match, Slot slot, const Array& output_scale) {
  for (const std::string_view type : {"Conv", "Gemm", "MatMul"}) {
    if (const Step* step = match.producer(slot, type)) {
      return integer_product(match, *step, type, output_scale);
    }
  }
  // With wider codes, the terms would cancel most of each other's digits.
  const std::optional<Operands> terms = match.binary(slot, "Add");
  const auto is_byte = [&](Slot term) {
    const std::optional<Scaling> scaling = dequantized_activation(match, term);
    return scaling && size_of(scaling->zero->dtype()) == 1;
  };
  if (!terms || !is_byte(terms->left) || !is_byte(terms->right)) return {};
  return scaled_sum(match, *terms, output_scale);
}

/// The largest value has the largest code, so a pool between like scalings can take the codes.
bool fuse_max_pool(const Matcher& match, Step& step, const Scaling& output) {
  const Step* pool = match.producer(output.input, "MaxPool");
  if (pool == nullptr || pool->outputs.size() > 1) return false;
  const std::optional<Scaling> x = dequantized_activation(match, pool->inputs[0]);
  const auto are_equal = [](const Array& a, const Array& b) {
    return a.item<double>() == b.item<double>();
  };
  if (!x || &match.type_of(x->zero_slot) != &match.type_of(output.zero_slot) ||
      !are_equal(x->scale, output.scale) || !are_equal(*x->zero, *output.zero)) {
    return false;
  }
  step.inputs = {x->input};
  step.kernel = pool->kernel;
  return true;
}

/// Only the weights are quantised, perhaps in blocks along the depth.
bool fuse_quantized_weights(Matcher& match, Step& step, std::string_view type) {
  const std::optional<Scaling> w = dequantized_constant(match, step.inputs[1]);
  const std::optional<Product> product = product_of(match, step, type);
  if (!w || !product || product->convolution) return false;
  const Array codes = *match.constant(w->input);
  if (codes.ndim() != 2) return false;
  const int along = product->column_axis();
  const bool has_blocks = w->block > 0 && (w->axis + 2) % 2 != along && w->scale.ndim() == 2 &&
                          (!w->zero || w->zero->shape() == w->scale.shape());
  if (!has_blocks && !w->is_per_channel(codes, along)) return false;

  const auto by_column = [&](const Array& x) {
    return along == 1 && x.ndim() == 2 ? transpose(x) : x;
  };
  const std::int64_t depth = codes.shape(1 - along);
  const std::optional<BlockMatrix> matrix = match.derived_matrix({step.inputs[1], along}, [&] {
    return in_blocks({by_column(codes), match.type_of(w->input).bits, false, depth,
                      has_blocks ? w->block : depth, by_column(w->scale),
                      w->zero ? std::optional(by_column(*w->zero)) : std::nullopt});
  });
  if (!matrix) return false;
  step.inputs = {step.inputs[0], product->bias};
  step.kernel = [matrix = *matrix](const Inputs& in) -> Outputs {
    return {plus(matrix.multiply(in[0], false), in.find(1))};
  };
  return true;
}

}  // namespace

void make_activations_unsigned(Matcher& match, Draft& draft) {
  std::map<Slot, std::vector<Step*>> readers;
  for (std::size_t at = 0; at < draft.steps.size(); ++at) {
    Step& step = draft.steps[at];
    if (draft.nodes[at]->op_type != "DequantizeLinear" || step.outputs.empty()) continue;
    readers[step.inputs[0]].push_back(&step);
  }
  const auto is_signed = [&](const Step* step) {
    const std::optional<Scaling> scaling = scaling_of(match, *step);
    return scaling && scaling->is_per_tensor() &&
           &match.type_of(scaling->zero_slot) == &element_type(DType::i8);
  };
  for (auto& [slot, steps] : readers) {
    const Step* source = match.producer(slot, "QuantizeLinear", static_cast<int>(steps.size()));
    if (source == nullptr) continue;
    steps.push_back(&draft.steps[source - draft.steps.data()]);
    if (!std::ranges::all_of(steps, is_signed)) continue;
    for (Step* step : steps) {
      step->inputs[2] = match.derived({step->inputs[2]}, [&] {
        return astype(astype(*match.constant(step->inputs[2]), DType::i32) + 128, DType::u8);
      });
    }
  }
}

bool fuse_requantization(Matcher& match, Step& step) {
  const std::optional<Scaling> output = scaling_of(match, step);
  if (!output || !output->is_per_tensor() || !(output->scale.item<double>() > 0)) return false;
  const ElementType& type = match.type_of(output->zero_slot);
  if (!is_integer(type.dtype)) return false;
  if (type.bits == 8 && fuse_max_pool(match, step, *output)) return true;
  const std::optional<Slot> before_relu = match.unary(output->input, "Relu");
  std::optional<ScaledResult> scaled =
      scaled_result(match, before_relu.value_or(output->input), flat(output->scale));
  if (!scaled) return false;
  step.inputs = std::move(scaled->inputs);
  step.kernel = [compute = std::move(scaled->compute), rectifies = before_relu.has_value(),
                 zero = flat(*output->zero), &type](const Inputs& in) -> Outputs {
    return {quantize(rectifies ? relu(compute(in)) : compute(in), &zero, type)};
  };
  return true;
}

bool fuse_dequantized_product(Matcher& match, Step& step, std::string_view type) {
  std::optional<ScaledResult> scaled = integer_product(match, step, type, constant_scalar(1.0F));
  if (!scaled) return fuse_quantized_weights(match, step, type);
  step.inputs = std::move(scaled->inputs);
  step.kernel = [compute = std::move(scaled->compute)](const Inputs& in) -> Outputs {
    return {compute(in)};
  };
  return true;
}

}  // namespace shoal::onnx
