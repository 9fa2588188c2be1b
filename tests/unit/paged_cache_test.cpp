// Attention over a KV cache in pages, against a plain loop in double precision.

#include "ops/layers/paged_cache.h"

#include <cmath>
#include <numeric>
#include <random>

#include "suites.h"

namespace shoal::test {
namespace {

class CachedSequence {
 public:
  CachedSequence(const CachedHeads& heads, std::int64_t length) : heads_(heads), length_(length) {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run
    const auto drawn = [&](std::int64_t count) {
      std::vector<float> values(count);
      for (float& value : values) value = static_cast<float>(random() % 2001) / 1000 - 1;
      return values;
    };
    rows_ = drawn(length * heads.row_length());
    angles_ = drawn(length * heads.features);
    key_weight_ = drawn(heads.features);
    query_weight_ = drawn(heads.features);
  }

  /// For a row after those before it were written. The pages lie backwards.
  [[nodiscard]] std::vector<double> by_kernels(std::int64_t row, std::int64_t window) const {
    constexpr std::int64_t slots = CachedHeads::page_slots;
    const std::int64_t pages = ceil_div(length_, slots);
    std::vector<std::int64_t> places;
    for (std::int64_t at = 0; at < length_; ++at) {
      places.insert(places.end(), {(pages - 1 - at / slots) * slots + at % slots, at});
      for (std::int64_t page = pages; page-- > 0;) places.push_back(page);
    }
    const auto rows = [&](std::int64_t first, std::int64_t end) {
      const auto part = [&](const auto& values) {
        return slice(Array(values, {length_, std::ssize(values) / length_}), 0, first, end);
      };
      return CachedRows{heads_, part(rows_), astype(part(places), DType::i32), part(angles_)};
    };
    const Array key_weight(key_weight_, {heads_.features});
    Array cache = empty_cache(heads_, pages, DType::f32);
    if (row > 0) cache = write_cache(cache, rows(0, row), key_weight);
    const Array query_weight(query_weight_, {heads_.features});
    return attend_to_cache(cache, rows(row, row + 1), key_weight, query_weight, window)
        .result.to_vector<double>();
  }

  [[nodiscard]] std::vector<double> attended(std::int64_t row, std::int64_t head,
                                             std::int64_t window) const {
    const std::int64_t key_head = heads_.heads + head / (heads_.heads / heads_.kv_heads);
    const std::vector<double> query = placed(row, head);
    std::vector<double> sums(heads_.features);
    double total = 0;
    for (std::int64_t at = row; at >= 0 && (window == 0 || at > row - window); --at) {
      const double score =
          std::inner_product(query.begin(), query.end(), placed(at, key_head).begin(), 0.0);
      const double weight = std::exp(score / std::sqrt(heads_.features));
      const std::vector<double> value = plain(at, key_head + heads_.kv_heads);
      for (std::size_t f = 0; f < sums.size(); ++f) sums[f] += weight * value[f];
      total += weight;
    }
    for (double& sum : sums) sum /= total;
    return sums;
  }

 private:
  [[nodiscard]] std::vector<double> plain(std::int64_t row, std::int64_t head) const {
    const auto first = rows_.begin() + row * heads_.row_length() + head * heads_.features;
    return {first, first + heads_.features};
  }

  [[nodiscard]] std::vector<double> placed(std::int64_t row, std::int64_t head) const {
    std::vector<double> x = plain(row, head);
    const double squares = std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
    for (std::size_t f = 0; heads_.normed && f < x.size(); ++f) {
      x[f] *= (head < heads_.heads ? query_weight_ : key_weight_)[f] /
              std::sqrt(squares / static_cast<double>(x.size()) + heads_.epsilon);
    }
    for (std::size_t f = 0, half = x.size() / 2; heads_.rotary && f < half; ++f) {
      const double cosine = angles_[row * x.size() + f];
      const double sine = angles_[row * x.size() + half + f];
      std::tie(x[f], x[half + f]) =
          std::pair(x[f] * cosine - x[half + f] * sine, x[half + f] * cosine + x[f] * sine);
    }
    return x;
  }

  CachedHeads heads_;
  std::int64_t length_;
  std::vector<float> rows_;
  std::vector<float> angles_;
  std::vector<float> key_weight_;
  std::vector<float> query_weight_;
};

TEST_P(EachDevice, AttentionOverAPagedCache) {
  struct Case {
    CachedHeads heads;
    std::int64_t length;
    std::int64_t window;
  };
  // Narrow heads, ones that share the threads unevenly, and ones that take several rounds.
  for (const auto& [heads, length, window] :
       {Case{{.heads = 1, .kv_heads = 1, .features = 6}, 60, 0},
        Case{{.heads = 10, .kv_heads = 2, .features = 80, .rotary = true}, 300, 200},
        Case{{.heads = 2, .features = 168, .normed = true, .rotary = true, .epsilon = 0.1},
             257,
             0}}) {
    const CachedSequence sequence(heads, length);
    for (const std::int64_t row : {std::int64_t{0}, length / 2, length - 1}) {
      const std::vector<double> results = sequence.by_kernels(row, window);
      for (std::int64_t head = 0; head < heads.heads; ++head) {
        const std::vector<double> expected = sequence.attended(row, head, window);
        for (std::int64_t f = 0; f < heads.features; ++f) {
          ASSERT_NEAR(results[head * heads.features + f], expected[f], 0x1p-19)
              << heads.features << " features, row " << row << ", head " << head;
        }
      }
    }
  }
}

}  // namespace
}  // namespace shoal::test
