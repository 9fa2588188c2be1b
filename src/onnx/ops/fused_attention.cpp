// The forms of attention that ONNX Runtime's optimisers write.

#include <algorithm>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/heads.h"
#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"
#include "ops/layers/layers.h"

namespace shoal::onnx {
namespace {

std::optional<double> scale_of(Node& node) {
  const double scale = node.real("scale", 0);
  return scale != 0 ? std::optional(scale) : std::nullopt;
}

/// Refuses the flag unless it is off.
void require_off(Node& node, std::string_view name) {
  if (node.flag(name)) unsupported("{} is not supported", name);
}

/// What Attention, QAttention and MultiHeadAttention have in common.
class PaddedAttention {
 public:
  explicit PaddedAttention(Node& node)
      : heads_(bounded("num_heads", node.integer("num_heads"), 1)),
        scale_(scale_of(node)),
        filter_(node.real("mask_filter_value", -10000)),
        causal_(node.flag("unidirectional")) {}

  [[nodiscard]] Array split(const Array& x) const { return split_heads(x, heads_); }

  /// `past` counts the keys that earlier runs made.
  [[nodiscard]] Array attend(const Array& query, const Array& key, const Array& value,
                             std::int64_t past, const Array* mask, const Array* bias) const {
    Attend attend(query, key, value, scale_);
    if (mask != nullptr)
      attend.add_bias(bias_of(visible(*mask, query.shape(0), key.shape(2)), filter_));
    if (bias != nullptr) attend.add_bias(*bias);
    if (causal_ && query.shape(2) > 1 && past + query.shape(2) != key.shape(2)) {
      unsupported("unidirectional attention needs a new key for each query");
    }
    if (causal_) attend.make_causal();
    return join_heads(attend.result());
  }

  /// From the projections side by side. The past has keys and values along a first axis.
  [[nodiscard]] Outputs attend_to_self(const Array& projected, Shape widths, const Array* mask,
                                       const Array* past, const Array* bias) const {
    if (widths.empty()) widths.assign(3, projected.shape(-1) / 3);
    require_count("qkv_hidden_sizes", widths.size(), 3);
    std::vector<Array> parts = split_along(projected, projected.ndim() - 1, widths);
    for (Array& part : parts) part = split(part);
    if (past != nullptr) {
      if (past->ndim() != 5 || past->shape(0) != 2)
        fail("'past' cannot be {}", to_string(past->shape()));
      for (const int at : {0, 1})
        parts[at + 1] = concatenate({nth(*past, 0, at), parts[at + 1]}, 2);
    }
    Outputs outputs = {attend(parts[0], parts[1], parts[2], past ? past->shape(3) : 0, mask, bias)};
    if (widths[1] == widths[2]) outputs.emplace_back(stack({parts[1], parts[2]}, 0));
    return outputs;
  }

 private:
  /// A mask has a flag for each key, or for each query and key; or it has each sequence's end, and
  /// perhaps then each one's start.
  static Array visible(const Array& mask, std::int64_t batch, std::int64_t keys) {
    if (mask.ndim() == 2) return greater(expand_dims(mask, {1, 2}), 0);
    if (mask.ndim() == 3) return greater(expand_dims(mask, {1}), 0);
    if (mask.ndim() != 1 || (mask.size() != batch && mask.size() != 2 * batch)) {
      unsupported("a mask of {} is not supported", to_string(mask.shape()));
    }
    const auto is_before = [&](std::int64_t first) {
      return greater(distances(slice(mask, 0, first, first + batch), 1, keys), 0);
    };
    return mask.size() == batch ? is_before(0)
                                : logical_and(is_before(0), logical_not(is_before(batch)));
  }

  std::int64_t heads_;
  std::optional<double> scale_;
  double filter_;
  bool causal_;
};

Kernel build_fused_attention(Node& node) {
  require_off(node, "do_rotary");
  require_off(node, "past_present_share_buffer");
  return [layer = PaddedAttention(node),
          widths = node.integers("qkv_hidden_sizes").value_or(Shape())](const Inputs& in) {
    return layer.attend_to_self(plus(matmul(in[0], in[1]), in.find(2)), widths, in.find(3),
                                in.find(4), in.find(5));
  };
}

Kernel build_quantized_attention(Node& node) {
  require_off(node, "do_rotary");
  require_off(node, "past_present_share_buffer");
  return
      [layer = PaddedAttention(node), weights = DequantizedInput(node, 1, 4, 7)](const Inputs& in) {
        const Array projected = matmul(dequantize(in[0], in[3], in.find(6)), weights(in)) + in[2];
        return layer.attend_to_self(projected, {}, in.find(5), in.find(8), nullptr);
      };
}

Kernel build_multi_head(Node& node) {
  enum Input : std::uint8_t { query, key, value, biases, mask, bias, past_key, past_value };
  if (!node.has_input(key) || !node.has_input(value))
    unsupported("packed inputs are not supported");
  return [layer = PaddedAttention(node)](const Inputs& in) -> Outputs {
    const std::int64_t width = in[query].shape(-1);
    const auto with_heads = [&](Input input) {
      // Cross-attention's keys and values may come from an earlier run, bias included.
      if (input != query && in[input].ndim() == 4) return in[input];
      if (in.find(biases) == nullptr) return layer.split(in[input]);
      const std::int64_t first = input * width;
      return layer.split(in[input] + slice(in[biases], 0, first, first + in[input].shape(-1)));
    };
    const bool has_past = in.find(past_key) != nullptr;
    const auto with_past = [&](Input input, Input past) {
      return has_past ? concatenate({in[past], with_heads(input)}, 2) : with_heads(input);
    };
    const Array keys = with_past(key, past_key);
    const Array values = with_past(value, past_value);
    const std::int64_t past = has_past ? in[past_key].shape(2) : 0;
    return {layer.attend(with_heads(query), keys, values, past, in.find(mask), in.find(bias)), keys,
            values};
  };
}

/// Sequences are padded at their ends, and each has its own length. Those lengths are read on the
/// host: a cache that grows needs a new plan for each token anyway, and that plan is then far
/// shorter.
class GroupQueryAttention {
 public:
  explicit GroupQueryAttention(Node& node)
      : query_heads_(bounded("num_heads", node.integer("num_heads"), 1)),
        key_heads_(bounded("kv_num_heads", node.integer("kv_num_heads"), 1)),
        scale_(scale_of(node)),
        cap_(node.real("softcap", 0)),
        window_(bounded("local_window_size", node.integer("local_window_size", -1), -1)),
        rotary_(node.flag("do_rotary")),
        interleaved_(node.flag("rotary_interleaved")),
        smooth_(node.integer("smooth_softmax", 0) == 1) {
    if (!node.flag("causal", true)) unsupported("only causal attention is supported");
    require_off(node, "qk_output");
    require_off(node, "sliding_window_cache");
    if (node.has_input(key_scale) || node.has_input(value_scale))
      unsupported("a quantised cache is not supported");
    const double epsilon = node.real("qk_norm_epsilon", 1e-6);
    query_epsilon_ = node.real("q_norm_epsilon", epsilon);
    key_epsilon_ = node.real("k_norm_epsilon", epsilon);
    node.allow("kv_cache_bit_width");  // only for a quantised cache
    node.choice<int>("k_quant_type", {"NONE"});
    node.choice<int>("v_quant_type", {"NONE"});
  }

  Outputs operator()(const Inputs& in) const {
    std::vector<Array> parts = with_heads(in);
    const std::int64_t added = parts[query].shape(2);
    const std::int64_t total =
        bounded("total_sequence_length", in[longest].item<std::int64_t>(), added);
    const Shape earlier = earlier_keys(in, added, total);
    const Array first = constant_vector(earlier);
    if (in.find(query_norm) != nullptr || in.find(key_norm) != nullptr) {
      parts[query] = rms_norm(parts[query], in[query_norm], query_epsilon_);
      parts[key] = rms_norm(parts[key], in[key_norm], key_epsilon_);
    }
    if (rotary_) {
      const Array* given = in.find(position_ids);
      // For a prompt, only the very first of the positions counts.
      const Array start = given != nullptr ? slice(reshape(*given, {-1}), 0, 0, 1) : first;
      const Array places = given != nullptr && total > added
                               ? slice(*given, -1, 0, added)
                               : expand_dims(start, {1}) + arange(0, added, 1, DType::i32);
      for (const Input input : {query, key}) {
        parts[input] = rotate_at(parts[input], places, in[cosines], in[sines], interleaved_);
      }
    }
    const bool is_even = std::ranges::count(earlier, total - added) == std::ssize(earlier);
    const Array* uneven = is_even ? nullptr : &first;
    const Array keys = present(in.find(past_key), parts[key], uneven, total);
    const Array values = present(in.find(past_value), parts[value], uneven, total);

    Attend attend(parts[query], slice(keys, 2, 0, total), slice(values, 2, 0, total), scale_);
    const auto behind = [&] { return distances(first, added, total); };
    is_even ? attend.make_causal() : attend.add_bias(bias_of(greater_equal(behind(), 0)));
    if (window_ > 0 && window_ < total) attend.add_bias(bias_of(less(behind(), window_)));
    if (in.find(bias) != nullptr) attend.add_bias(slice(in[bias], -1, 0, total));
    attend.cap_scores(cap_);
    if (in.find(sinks) != nullptr || smooth_) {
      attend.add_sinks(in.find(sinks) != nullptr ? in[sinks] : zeros({query_heads_}));
    }
    return {join_heads(attend.result()), keys, values};
  }

 private:
  enum Input : std::uint8_t {
    query,
    key,
    value,
    past_key,
    past_value,
    last_places,
    longest,
    cosines,
    sines,
    position_ids,
    bias,
    sinks,
    key_scale,
    value_scale,
    query_norm,
    key_norm
  };

  [[nodiscard]] std::vector<Array> with_heads(const Inputs& in) const {
    if (in.find(key) == nullptr) {
      return split_along(split_heads(in[query], query_heads_ + 2 * key_heads_), 1,
                         {query_heads_, key_heads_, key_heads_});
    }
    if (in[key].shape(1) != in[query].shape(1)) unsupported("it needs a new key for each query");
    return {split_heads(in[query], query_heads_), split_heads(in[key], key_heads_),
            split_heads(in[value], key_heads_)};
  }

  /// How many keys each sequence has in the past. A prompt has none.
  static Shape earlier_keys(const Inputs& in, std::int64_t added, std::int64_t total) {
    require_count("seqlens_k", in[last_places].size(), in[query].shape(0));
    if (total == added) return Shape(in[last_places].size());
    if (in[past_key].shape(2) + added < total) {
      fail("'total_sequence_length' is {}, which is more than the past and the new keys", total);
    }
    Shape counts = constant(in[last_places]).to_vector<std::int64_t>();
    for (std::int64_t& count : counts) {
      if (count < added - 1 || count >= total) fail("'seqlens_k' cannot be {}", count);
      count -= added - 1;
    }
    return counts;
  }

  /// The cache, which keeps its length if it has room to spare, and has zeros after each sequence.
  /// `starts` are the places of the new positions, or null if those all end at `total`.
  static Array present(const Array* past, const Array& added, const Array* starts,
                       std::int64_t total) {
    const std::int64_t length = std::max(total, past != nullptr ? past->shape(2) : 0);
    const auto lengthened = [&](const Array& x) {
      return x.shape(2) == length ? x : pad(x, {0, 0, 0, 0}, {0, 0, length - x.shape(2), 0});
    };
    if (total == added.shape(2)) return lengthened(added);
    if (past == nullptr) fail("'past_value' is missing");
    if (starts == nullptr) {
      return lengthened(concatenate({slice(*past, 2, 0, total - added.shape(2)), added}, 2));
    }
    const Array is_earlier = swapaxes(greater(distances(*starts, 1, length), 0), 2, 3);
    return write_into(where(is_earlier, lengthened(*past), 0), added, *starts, 2);
  }

  std::int64_t query_heads_;
  std::int64_t key_heads_;
  std::optional<double> scale_;
  double cap_;
  std::int64_t window_;
  bool rotary_;
  bool interleaved_;
  bool smooth_;
  double query_epsilon_;
  double key_epsilon_;
};

Kernel build_group_query(Node& node) { return GroupQueryAttention(node); }

constexpr Operator fused_attention_rows[] = {
    {"com.microsoft.Attention", build_fused_attention, 2, 6, 2},
    {"com.microsoft.GroupQueryAttention", build_group_query, 1, 16, 3},
    {"com.microsoft.MultiHeadAttention", build_multi_head, 1, 8, 3},
    {"com.microsoft.QAttention", build_quantized_attention, 5, 9, 2},
};

}  // namespace

std::span<const Operator> fused_attention_operators() { return fused_attention_rows; }

}  // namespace shoal::onnx
