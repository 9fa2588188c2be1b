// A task packs one head's keys and values, and takes a block of queries at a time through every
// product. Their scores never leave the cache. The gradient computes them again. Attention that is
// not causal, and has no dropout, is left to column_attention.cpp.

#include <shoal/device.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/cpu/column_attention.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/product/panels.h"
#include "backend/cpu/shares.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

using HeadAxis = work::Attention::Axis;

/// A matrix with its panels, in this thread's memory for `Purpose`.
template <class Purpose>
struct Packed {
  explicit Packed(const Matrix& b)
      : panels(b.rows, b.columns), data(scratch<Purpose, float>(panels.size())) {
    panels.pack(b, data);
  }

  Panels panels;
  float* data;
};

/// Where one head's results go.
struct Target {
  float* data;
  std::int64_t row_stride;

  void store(std::int64_t row, const Matrix& rows) const {
    rows.copy_to(data + row * row_stride, row_stride);
  }
};

/// The heads of a launch's inputs.
class Heads {
 public:
  Heads(const std::vector<Operand>& operands, Inputs inputs) : operands_(operands) {
    for (std::size_t at = 0; at < operands.size(); ++at) {
      firsts_.push_back(first_element<float>(inputs[at], operands[at].layout));
    }
  }

  [[nodiscard]] std::int64_t count() const {
    return operands_[0].layout.shape[HeadAxis::batch] * each();
  }

  /// With no data for an input that is not there.
  [[nodiscard]] Matrix of(std::size_t input, std::int64_t head) const {
    if (input == operands_.size()) return {};
    const Layout& view = operands_[input].layout;
    return {
        firsts_[input] + head / each() * view.strides[HeadAxis::batch] +
            head % each() / (each() / view.shape[HeadAxis::head]) * view.strides[HeadAxis::head],
        view.shape[HeadAxis::position], view.shape[HeadAxis::feature],
        view.strides[HeadAxis::position], view.strides[HeadAxis::feature]};
  }

  /// In an output of [batch, position, head, feature].
  [[nodiscard]] Target target(float* output, std::int64_t head, std::int64_t positions,
                              std::int64_t features) const {
    return {output + (head / each() * positions * each() + head % each()) * features,
            each() * features};
  }

 private:
  [[nodiscard]] std::int64_t each() const { return operands_[0].layout.shape[HeadAxis::head]; }

  const std::vector<Operand>& operands_;
  std::vector<const float*> firsts_;
};

class Head {
 public:
  Head(const work::Attention& work, const Heads& heads, std::int64_t head, std::size_t extra)
      : work_(work),
        query_(heads.of(0, head)),
        key_(heads.of(1, head)),
        value_(heads.of(2, head)),
        extra_(heads.of(extra, head)),
        mask_row_(scratch<Head, float>(key_.rows)) {
    std::fill_n(mask_row_, key_.rows, 0.0F);
  }

  void attend(std::int64_t first, std::int64_t end, Target output) const {
    constexpr std::int64_t block = Panels::row_unit;
    if (query_.rows == 1) return attend_alone(output);
    const Packed<Keys> keys(key_.transposed());
    const Packed<Values> values(value_);
    const std::int64_t width = keys.panels.width();
    float* const weights = scratch<Probabilities, float>(block * width);
    float* const sums = scratch<Sums, float>(block * values.panels.width());
    for (std::int64_t row = first; row < end; row += block) {
      const std::int64_t rows = std::min(block, end - row);
      const std::int64_t seen = weigh(keys, row, rows, weights);
      for (std::int64_t at = 0; at < rows; ++at) drop(row + at, weights + at * width, seen);
      values.panels.multiply({weights, rows, seen, width}, values.data, sums);
      output.store(row, {sums, rows, value_.columns, values.panels.width()});
    }
  }

  void pass_back(const Matrix& cotangent, Target of_query, Target of_key, Target of_value) const {
    // The block is the depth of the products that give the keys' and values' gradients.
    const std::int64_t block = Panels::row_unit * (query_.rows > 256 ? 4 : 2);
    const Packed<Keys> keys(key_.transposed());
    const Packed<Values> values(value_.transposed());
    const Packed<KeyRows> key_rows(key_);
    const std::int64_t width = keys.panels.width();
    const std::int64_t key_width = key_rows.panels.width();
    const std::int64_t value_width = Panels(1, value_.columns).width();
    const std::int64_t room = round_up(key_.rows, Panels::row_unit);
    float* const weights = scratch<Probabilities, float>(2 * block * width);
    float* const slopes = weights + block * width;
    float* const key_sums =
        scratch<Sums, float>(room * (key_width + value_width) + block * key_width);
    float* const value_sums = key_sums + room * key_width;
    float* const query_sums = value_sums + room * value_width;
    std::fill(key_sums, query_sums, 0.0F);

    for (std::int64_t row = 0; row < query_.rows; row += block) {
      const std::int64_t rows = std::min(block, query_.rows - row);
      const std::int64_t seen = weigh(keys, row, rows, weights);
      values.panels.multiply(cotangent.rows_from(row, rows), values.data, slopes, seen);
      for (std::int64_t at = 0; at < rows; ++at) {
        drop(row + at, slopes + at * width, seen);
        kernels_.softmax_gradient(weights + at * width, static_cast<float>(work_.scale), seen,
                                  slopes + at * width);
        drop(row + at, weights + at * width, seen);
      }
      key_rows.panels.multiply({slopes, rows, seen, width}, key_rows.data, query_sums);
      of_query.store(row, {query_sums, rows, key_.columns, key_width});
      const auto add_transposed = [&](const float* a, const Matrix& b, float* sums) {
        const Packed<Block> part(b.rows_from(row, rows));
        part.panels.multiply({a, seen, rows, 1, width}, part.data, sums, b.columns, true);
      };
      add_transposed(slopes, query_, key_sums);
      add_transposed(weights, cotangent, value_sums);
    }
    of_key.store(0, {key_sums, key_.rows, key_.columns, key_width});
    of_value.store(0, {value_sums, key_.rows, value_.columns, value_width});
  }

 private:
  struct Keys;
  struct KeyRows;
  struct Values;
  struct Block;
  struct Probabilities;
  struct Sums;

  [[nodiscard]] std::int64_t seen_by(std::int64_t row) const {
    return work_.causal ? key_.rows - query_.rows + row + 1 : key_.rows;
  }

  void normalize(std::int64_t row, float* scores) const {
    if (extra_.data != nullptr && work_.dropout == 0)
      extra_.rows_from(row, 1).copy_to(mask_row_, 0);
    kernels_.masked_softmax(scores, static_cast<float>(work_.scale), mask_row_, seen_by(row));
    if (work_.zero_if_undefined && std::isnan(scores[0])) std::fill_n(scores, seen_by(row), 0.0F);
  }

  /// The softmax of some queries' scores. Returns how many keys cover all that they see: whole
  /// tiles of them, since the gradient adds to each key of a tile.
  std::int64_t weigh(const Packed<Keys>& keys, std::int64_t row, std::int64_t rows,
                     float* weights) const {
    const std::int64_t seen =
        std::min(round_up(seen_by(row + rows - 1), Panels::row_unit), key_.rows);
    keys.panels.multiply(query_.rows_from(row, rows), keys.data, weights, seen);
    for (std::int64_t at = 0; at < rows; ++at) {
      float* const line = weights + at * keys.panels.width();
      normalize(row + at, line);
      std::fill(line + seen_by(row + at), line + seen, 0.0F);
    }
    return seen;
  }

  void drop(std::int64_t row, float* line, std::int64_t count) const {
    if (work_.dropout == 0) return;
    const auto seed = std::bit_cast<std::uint32_t>(extra_.data[row * extra_.row_stride]);
    const std::uint32_t threshold = work_.threshold();
    const auto kept = static_cast<float>(1 / (1 - work_.dropout));
    for (std::uint32_t key = 0; key < count; ++key) {
      line[key] *= work::Attention::scrambled(seed, key) >= threshold ? kept : 0.0F;
    }
  }

  /// For one query, as in generating text, packing would cost more than the products.
  void attend_alone(Target output) const {
    const ProductKernels<float>& products = product_kernels<float>();
    float* const weights = scratch<Probabilities, float>(key_.rows);
    for (std::int64_t key = 0; key < key_.rows; ++key) {
      weights[key] = products.dot(query_.data, key_.data + key * key_.row_stride, key_.columns);
    }
    normalize(0, weights);
    drop(0, weights, key_.rows);
    std::fill_n(output.data, value_.columns, 0.0F);
    products.add_rows(weights, 1, value_.data, value_.row_stride, key_.rows, value_.columns,
                      output.data);
  }

  work::Attention work_;
  Matrix query_;
  Matrix key_;
  Matrix value_;
  /// The mask, or dropout's random features.
  Matrix extra_;
  float* mask_row_;
  RowKernels kernels_ = row_kernels();
};

}  // namespace

Routine prepare(const work::Attention& work, const Launch& launch) {
  return [work, operands = launch.inputs](Inputs inputs, std::byte* output) {
    const Heads heads(operands, inputs);
    const std::int64_t queries = operands[0].layout.shape[HeadAxis::position];
    const std::int64_t features = operands[2].layout.shape[HeadAxis::feature];
    const bool in_columns = !work.causal && work.dropout == 0 && queries > 1;
    // Each part copies the keys again, so a head is cut only to keep the threads busy.
    const std::int64_t each = in_columns ? 12 : 2;
    const std::int64_t wanted =
        thread_count() == 1 ? 1 : ceil_div(each * thread_count(), heads.count());
    const std::int64_t step = round_up(
        ceil_div(queries, wanted), in_columns ? ColumnAttention::query_unit() : Panels::row_unit);
    const std::int64_t parts = ceil_div(queries, step);
    parallel_shares(heads.count() * parts, [&](std::int64_t task) {
      const std::int64_t head = task / parts;
      const std::int64_t first = task % parts * step;
      const std::int64_t end = std::min(first + step, queries);
      const Target target = heads.target(reinterpret_cast<float*>(output), head, queries, features);
      if (!in_columns) return Head(work, heads, head, 3).attend(first, end, target);
      Matrix mask = heads.of(3, head);
      if (mask.data != nullptr) mask = mask.rows_from(first, end - first);
      ColumnAttention{heads.of(1, head), heads.of(2, head), mask, static_cast<float>(work.scale),
                      work.zero_if_undefined}
          .attend(heads.of(0, head).rows_from(first, end - first),
                  target.data + first * target.row_stride, target.row_stride);
    });
  };
}

Routine prepare(const work::AttentionGradient& work, const Launch& launch) {
  return [work, operands = launch.inputs](Inputs inputs, std::byte* output) {
    const Heads heads(operands, inputs);
    parallel_for(heads.count(), [&](std::int64_t head) {
      auto* next = reinterpret_cast<float*>(output);
      std::vector<Target> targets;
      for (const Operand& operand : std::span(operands).first(3)) {
        const Dims& shape = operand.layout.shape;
        targets.push_back(
            heads.target(next, head, shape[HeadAxis::position], shape[HeadAxis::feature]));
        next += operand.layout.size();
      }
      Head(work.forward, heads, head, 5)
          .pass_back(heads.of(4, head), targets[0], targets[1], targets[2]);
    });
  };
}

}  // namespace shoal::cpu
