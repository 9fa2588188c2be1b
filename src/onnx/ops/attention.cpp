// ONNX's own attention, with the operators for its positions and its cache.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/conversion.h"
#include "onnx/ops/heads.h"
#include "onnx/ops/operators.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

class Attention {
 public:
  explicit Attention(Node& node)
      : query_heads_(node.integer("q_num_heads", 0)),
        key_heads_(node.integer("kv_num_heads", 0)),
        causal_(node.flag("is_causal")),
        before_(bounded("left_window_size", node.integer("left_window_size", -1), -1)),
        after_(bounded("right_window_size", node.integer("right_window_size", -1), -1)),
        cap_(node.real("softcap", 0)),
        precision_(find_type(node, "softmax_precision")),
        shown_(node.integer("qk_matmul_output_mode", 0)) {
    if (node.has("scale")) scale_ = node.real("scale");
    if (shown_ < 0 || shown_ > 3) fail("'qk_matmul_output_mode' cannot be {}", shown_);
    if (node.has_input(past_key) != node.has_input(past_value)) {
      fail("'past_key' and 'past_value' come together");
    }
    if (node.has_input(past_key) && node.has_input(lengths)) {
      fail("'nonpad_kv_seqlen' cannot be combined with a past");
    }
    if (!node.has_output(3)) shown_ = -1;
    // Releases of ONNX disagree on whether the mask or the cap comes first in these opsets.
    const bool masked = causal_ || node.has_input(mask) || node.has_input(lengths);
    const bool disputed = shown_ == 1 ? masked || cap_ > 0 : shown_ == 2 && masked && cap_ > 0;
    if (disputed && node.opset() < 25) {
      unsupported("qk_matmul_output_mode {} is ambiguous before opset 25", shown_);
    }
  }

  Outputs operator()(const Inputs& in) const {
    const bool flat = in[query].ndim() == 3;
    const auto with_heads = [&](Input input, std::int64_t heads) {
      return flat ? split_heads(in[input], heads) : in[input];
    };
    const auto with_past = [&](Input input, Input past) {
      const Array added = with_heads(input, key_heads_);
      return in.find(past) != nullptr ? concatenate({in[past], added}, 2) : added;
    };
    const Array queries = with_heads(query, query_heads_);
    const Array keys = with_past(key, past_key);
    const Array values = with_past(value, past_value);
    // Anything narrower is computed in f32 anyway.
    const bool in_f64 = precision_ != nullptr && precision_->dtype == DType::f64;
    Attend attend(in_f64 ? astype(queries, DType::f64) : queries, keys, values, scale_);
    attend.cap_scores(cap_);
    hide_keys(attend, in, queries.shape(2), keys.shape(2));

    const Array y = astype(attend.result(), queries.dtype());
    Outputs outputs = {flat ? join_heads(y) : y, keys, {values, in.value(value).type()}};
    constexpr std::array stages = {&Attend::scores, &Attend::capped_scores, &Attend::biased_scores,
                                   &Attend::weights};
    if (shown_ >= 0) outputs.emplace_back(astype((attend.*stages.at(shown_))(), y.dtype()));
    return outputs;
  }

 private:
  enum Input : std::uint8_t { query, key, value, mask, past_key, past_value, lengths };

  void hide_keys(Attend& attend, const Inputs& in, std::int64_t queries, std::int64_t keys) const {
    attend.allow_blind_queries();
    if (const Array* given = in.find(mask)) {
      require_rank(*given, 1);
      const Array bias = given->dtype() == DType::boolean ? bias_of(*given) : *given;
      // A short mask hides the rest.
      Shape after(bias.ndim());
      after.back() = std::max<std::int64_t>(keys - bias.shape(-1), 0);
      attend.add_bias(after.back() == 0 ? bias
                                        : pad(bias, Shape(bias.ndim()), after, PadMode::constant,
                                              -std::numeric_limits<double>::infinity()));
    }
    const Array* counts = in.find(lengths);
    if (counts != nullptr) attend.add_bias(bias_of(greater(distances(*counts, 1, keys), 0)));

    const std::int64_t past = in.find(past_key) != nullptr ? in[past_key].shape(2) : 0;
    const Array behind =
        distances(counts != nullptr ? *counts - queries : Array(past), queries, keys);
    if (causal_ && counts == nullptr && past + queries == keys) {
      attend.make_causal();
    } else if (causal_) {
      attend.add_bias(bias_of(greater_equal(behind, 0)));
    }
    if (before_ >= 0) attend.add_bias(bias_of(less_equal(behind, before_)));
    if (after_ >= 0) attend.add_bias(bias_of(greater_equal(behind, -after_)));
  }

  std::int64_t query_heads_;
  std::int64_t key_heads_;
  bool causal_;
  std::int64_t before_;
  std::int64_t after_;
  double cap_;
  const ElementType* precision_;
  std::int64_t shown_;  ///< the stage of the scores that is an output, or -1
  std::optional<double> scale_;
};

Kernel build_attention(Node& node) { return Attention(node); }

/// Each head keeps a matrix from keys to values, which it updates a position at a time.
class LinearAttention {
 public:
  explicit LinearAttention(Node& node)
      : query_heads_(bounded("q_num_heads", node.integer("q_num_heads"), 1)),
        key_heads_(bounded("kv_num_heads", node.integer("kv_num_heads"), 1)),
        value_heads_(bounded("v_num_heads", node.integer("v_num_heads", 0), 0)),
        scale_(node.real("scale", 0)) {
    node.allow("chunk_size");  // a hint for tuning
    if (value_heads_ == 0) value_heads_ = key_heads_;
    if (query_heads_ % key_heads_ != 0 || value_heads_ % key_heads_ != 0 ||
        (query_heads_ > key_heads_ && value_heads_ > key_heads_)) {
      fail("its numbers of heads do not match");
    }
    enum class Rule : std::uint8_t { gated_delta, gated, delta, linear };
    const auto rule = node.choice<Rule>("update_rule", {"gated_delta", "gated", "delta", "linear"});
    if (node.has_input(decay) != (rule == Rule::gated_delta || rule == Rule::gated) ||
        node.has_input(rate) != (rule == Rule::gated_delta || rule == Rule::delta)) {
      fail("'decay' and 'beta' do not match its 'update_rule'");
    }
  }

  Outputs operator()(const Inputs& in) const {
    const auto with_heads = [&](Input input, std::int64_t heads) {
      const Array x = split_heads(at_least_f32(in[input]), heads);
      if (x.shape(0) != in[query].shape(0) || x.shape(2) != in[query].shape(1)) {
        fail("{} does not match queries {}", to_string(in[input].shape()),
             to_string(in[query].shape()));
      }
      return x;
    };
    const Array queries =
        repeat_heads(with_heads(query, query_heads_), std::max(query_heads_, value_heads_));
    const Array keys = repeat_heads(with_heads(key, key_heads_), value_heads_);
    const Array values = with_heads(value, value_heads_);
    const Shape shape = {keys.shape(0), value_heads_, keys.shape(3), values.shape(3)};
    Array state = in.find(past) != nullptr ? at_least_f32(in[past]) : zeros(shape, keys.dtype());
    if (state.shape() != shape) fail("'past_state' must be {}", to_string(shape));
    const auto of_step = [](const Array& x, std::int64_t step) {
      return slice(x, 2, step, step + 1);
    };

    limit_rounds("a recurrence", keys.shape(2));
    // These start with none, so that they can be joined even if there is no step.
    std::vector<Array> results = {zeros({shape[0], queries.shape(1), 0, shape[3]}, state.dtype())};
    std::vector<Array> states = {slice(expand_dims(state, {1}), 1, 0, 0)};
    for (std::int64_t step = 0; step < keys.shape(2); ++step) {
      if (in.find(decay) != nullptr) {
        state = state * exp(swapaxes(of_step(with_heads(decay, value_heads_), step), 2, 3));
      }
      Array change = of_step(values, step);
      if (in.find(rate) != nullptr) {
        const Array share = of_step(with_heads(rate, in[rate].shape(-1)), step);
        change = share * (change - matmul(of_step(keys, step), state));
      }
      state = state + swapaxes(of_step(keys, step), 2, 3) * change;
      if (state.shape() != shape)
        fail("'decay' or 'beta' does not fit a state {}", to_string(shape));
      results.push_back(matmul(of_step(queries, step), repeat_heads(state, queries.shape(1))));
      states.push_back(expand_dims(state, {1}));
    }
    const double scale = scale_ != 0 ? scale_ : 1 / std::sqrt(static_cast<double>(shape[2]));
    const ElementType& type = in.value(in.find(past) != nullptr ? past : query).type();
    return {astype(join_heads(concatenate(results, 2)) * scale, in[query].dtype()),
            unrounded(state, type), unrounded(concatenate(states, 1), type)};
  }

 private:
  enum Input : std::uint8_t { query, key, value, past, decay, rate };

  std::int64_t query_heads_;
  std::int64_t key_heads_;
  std::int64_t value_heads_;
  double scale_;
};

Kernel build_linear_attention(Node& node) { return LinearAttention(node); }

Kernel build_rotary(Node& node) {
  const std::int64_t heads = node.integer("num_heads", 0);
  const std::int64_t rotary_dim = node.integer("rotary_embedding_dim", 0);
  return [=, interleaved = node.flag("interleaved")](const Inputs& in) -> Outputs {
    const bool flat = in[0].ndim() == 3;
    const Array x = flat ? split_heads(in[0], heads) : in[0];
    require_count("cos_cache", in[1].shape(-1), (rotary_dim != 0 ? rotary_dim : x.shape(-1)) / 2);
    const Array y = in.find(3) != nullptr ? rotate_at(x, in[3], in[1], in[2], interleaved)
                                          : rotate(x, in[1], in[2], interleaved);
    return {flat ? join_heads(y) : y};
  };
}

/// It has its inputs in another order, and may be given only the first position.
Kernel build_microsoft_rotary(Node& node) {
  if (node.flag("is_packed_batching")) unsupported("is_packed_batching is not supported");
  if (node.real("scale", 1) != 1) unsupported("a scale is not supported");
  const std::int64_t heads = node.integer("num_heads", 0);
  const std::int64_t rotary_dim = node.integer("rotary_embedding_dim", 0);
  return [=, interleaved = node.flag("interleaved")](const Inputs& in) -> Outputs {
    const bool flat = in[0].ndim() == 3;
    const std::int64_t features = 2 * bounded("cos_cache", in[2].shape(-1), 1);
    const Array x =
        flat ? split_heads(in[0], heads > 0 ? heads : in[0].shape(2) / features) : in[0];
    const std::int64_t pairs = (rotary_dim != 0 ? rotary_dim : x.shape(-1)) / 2;
    if (pairs < 0 || 2 * pairs > features) fail("the caches have too few angles");
    const Array places = in[1].ndim() < 2 ? reshape(in[1], {1, 1}) + arange(0, x.shape(2)) : in[1];
    const Array y =
        rotate_at(x, places, slice(in[2], -1, 0, pairs), slice(in[3], -1, 0, pairs), interleaved);
    return {flat ? join_heads(y) : y};
  };
}

Kernel build_tensor_scatter(Node& node) {
  return
      [axis = node.integer("axis", -2),
       circular = node.choice<bool>("mode", {"linear", "circular"})](const Inputs& in) -> Outputs {
        const int along = axis_of(in[0], axis);
        if (along == 0) fail("'axis' cannot be the batch");
        Array starts = in.find(2) != nullptr ? in[2] : zeros({in[0].shape(0)}, DType::i64);
        const std::int64_t room = in[0].shape(along) - in[1].shape(along);
        if (!circular && room >= 0) starts = checked_below(starts, room + 1);
        return {write_into(in[0], in[1], starts, along)};
      };
}

constexpr Operator attention_rows[] = {
    {"Attention", build_attention, 3, 7, 4},
    {"LinearAttention", build_linear_attention, 3, 6, 3},
    {"RotaryEmbedding", build_rotary, 3, 4},
    {"TensorScatter", build_tensor_scatter, 2, 3},
    {"com.microsoft.RotaryEmbedding", build_microsoft_rotary, 4},
};

}  // namespace

std::span<const Operator> attention_operators() { return attention_rows; }

}  // namespace shoal::onnx
