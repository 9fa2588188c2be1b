// ONNX's own attention, with the operators for its positions and its cache.

#include <algorithm>
#include <array>
#include <limits>

#include "core/error.h"
#include "core/shape.h"
#include "onnx/heads.h"
#include "onnx/operators.h"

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
    Outputs outputs = {flat ? join_heads(y) : y, keys, values};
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

Kernel build_rotary(Node& node) {
  const std::int64_t heads = node.integer("num_heads", 0);
  const std::int64_t turned = node.integer("rotary_embedding_dim", 0);
  return [=, interleaved = node.flag("interleaved")](const Inputs& in) -> Outputs {
    const bool flat = in[0].ndim() == 3;
    const Array x = flat ? split_heads(in[0], heads) : in[0];
    require_count("cos_cache", in[1].shape(-1), (turned != 0 ? turned : x.shape(-1)) / 2);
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
  const std::int64_t turned = node.integer("rotary_embedding_dim", 0);
  return [=, interleaved = node.flag("interleaved")](const Inputs& in) -> Outputs {
    const bool flat = in[0].ndim() == 3;
    const std::int64_t features = 2 * bounded("cos_cache", in[2].shape(-1), 1);
    const Array x =
        flat ? split_heads(in[0], heads > 0 ? heads : in[0].shape(2) / features) : in[0];
    const std::int64_t pairs = (turned != 0 ? turned : x.shape(-1)) / 2;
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

constexpr Operator operators[] = {
    {"Attention", build_attention, 3, 7, 4},
    {"RotaryEmbedding", build_rotary, 3, 4},
    {"TensorScatter", build_tensor_scatter, 2, 3},
    {"com.microsoft.RotaryEmbedding", build_microsoft_rotary, 4},
};

}  // namespace

std::span<const Operator> attention_operators() { return operators; }

}  // namespace shoal::onnx
