#pragma once

// What the attention operators share. Arrays with heads are [batch, head, position, feature].

#include <shoal/array.h>

#include <optional>

namespace shoal::onnx {

/// From [batch, position, head * feature].
Array split_heads(const Array& x, std::int64_t heads);
Array join_heads(const Array& x);

/// Turns the first features of each head in pairs. `cosines` and `sines` are [batch or 1, position,
/// pair]. A pair's features are neighbours if `interleaved`, and half of those features apart if
/// not.
Array rotate(const Array& x, const Array& cosines, const Array& sines, bool interleaved);
/// The same with the rows of two tables that `places` picks.
Array rotate_at(const Array& x, const Array& places, const Array& cosines, const Array& sines,
                bool interleaved);

/// What is added to the scores: 0 where `visible`, and `hidden` elsewhere.
Array bias_of(const Array& visible, std::optional<double> hidden = {});

/// For each query and key, how many places the key lies before the query: [batch or 1, 1, query,
/// key]. `first` is the first query's place: a number, or one for each of the batch.
Array distances(const Array& first, std::int64_t queries, std::int64_t keys);

/// `cache`, with `update` written along `axis` from a place that `starts` gives for each of the
/// batch. Past the end, it goes on from the start.
Array write_into(const Array& cache, const Array& update, const Array& starts, int axis);

/// Attention in which a group of query heads may share a head of keys and values.
class Attend {
 public:
  /// The default scale is one over the root of a head's features.
  Attend(const Array& query, const Array& key, const Array& value, std::optional<double> scale);

  void add_bias(const Array& bias);
  /// The last query sees every key, and each before it one fewer.
  void make_causal();
  /// Scores are squeezed into this range by `tanh`, before the bias. 0 leaves them alone.
  void cap_scores(double cap) { cap_ = cap; }
  /// A score for each head that takes its share of the softmax, and has no value.
  void add_sinks(const Array& sinks);
  /// A query whose bias hides every key gets zeros rather than NaN.
  void allow_blind_queries() { allows_blind_ = true; }

  // Those of the four are [batch, head, query, key].
  [[nodiscard]] Array scores() const;
  [[nodiscard]] Array capped_scores() const;
  [[nodiscard]] Array biased_scores() const;
  [[nodiscard]] Array weights() const;
  [[nodiscard]] Array result() const;

 private:
  [[nodiscard]] std::optional<Array> whole_bias() const;
  [[nodiscard]] Array without_blind(const Array& x) const;
  [[nodiscard]] Array fused() const;

  DType dtype_;
  Array query_;
  Array key_;
  Array value_;
  double scale_;
  double cap_ = 0;
  bool causal_ = false;
  bool allows_blind_ = false;
  std::optional<Array> bias_;
  std::optional<Array> sinks_;
};

}  // namespace shoal::onnx
