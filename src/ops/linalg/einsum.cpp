#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <string>

#include "ops/common.h"

namespace shoal {
namespace {

/// An array with a letter for each axis. The axes of an ellipsis are digits, from the last.
struct Term {
  Array array;
  std::string labels;

  [[nodiscard]] int axis_of(char label) const { return static_cast<int>(labels.find(label)); }

  [[nodiscard]] Shape lengths(std::string_view some) const {
    Shape shape;
    for (const char label : some) shape.push_back(array.shape(axis_of(label)));
    return shape;
  }

  [[nodiscard]] Array arranged(std::string_view order) const {
    Axes axes;
    for (const char label : order) axes.push_back(axis_of(label));
    return transpose(array, axes);
  }
};

bool has(std::string_view labels, char label) { return labels.find(label) != std::string::npos; }

std::string among(std::string labels, std::string_view others, bool wanted = true) {
  std::erase_if(labels, [&](char label) { return has(others, label) != wanted; });
  return labels;
}

/// `text` with any ellipsis spelt out as `count` digits.
std::string spelt_out(std::string text, std::int64_t count) {
  const std::size_t dots = text.find("...");
  if (dots != std::string::npos) text.erase(dots, 3);
  for (const unsigned char label : text) {
    if (std::isalpha(label) == 0) fail("einsum: '{}' is not a letter", static_cast<char>(label));
  }
  for (char digit = '0'; dots != std::string::npos && digit < '0' + count; ++digit) {
    text.insert(dots, 1, digit);
  }
  return text;
}

Term term_of(const std::string& text, const Array& array) {
  Term term{array, spelt_out(text, array.ndim() + 3 - std::ssize(text))};
  if (std::ssize(term.labels) != array.ndim()) {
    fail("einsum: '{}' does not fit {}", text, to_string(array.shape()));
  }
  for (const char label : std::string(term.labels)) {
    for (int second = 0;
         (second = static_cast<int>(term.labels.rfind(label))) != term.axis_of(label);) {
      const int first = term.axis_of(label);
      if (term.array.shape(first) != term.array.shape(second)) {
        fail("einsum: '{}' has two lengths in {}", label, to_string(array.shape()));
      }
      term.array = diagonal(term.array, first, second);
      term.labels.erase(second, 1).erase(first, 1) += label;
    }
  }
  return term;
}

Term summed_but_for(const Term& term, std::string_view needed) {
  Axes axes;
  for (const char label : among(term.labels, needed, false)) axes.push_back(term.axis_of(label));
  return {wrapping_sum(term.array, axes), among(term.labels, needed)};
}

Term product(const Term& first, const Term& second, const std::string& needed) {
  const Term a = summed_but_for(first, needed + second.labels);
  const Term b = summed_but_for(second, needed + first.labels);
  const std::string shared = among(a.labels, b.labels);
  const std::string batch = among(shared, needed);
  const std::string depth = among(shared, needed, false);
  const std::string rows = among(a.labels, shared, false);
  const std::string columns = among(b.labels, shared, false);
  const auto stacked = [&](const Term& term, const std::string& down, const std::string& across) {
    return reshape(term.arranged(batch + down + across),
                   {element_count(term.lengths(batch)), element_count(term.lengths(down)),
                    element_count(term.lengths(across))});
  };
  const Array left = stacked(a, rows, depth);
  const Array right = stacked(b, depth, columns);
  const Array result = depth.empty()   ? left * right
                       : batch.empty() ? matmul(squeeze(left, {0}), squeeze(right, {0}))
                                       : matmul(left, right);
  return {reshape(result, joined(a.lengths(batch + rows), b.lengths(columns))),
          batch + rows + columns};
}

class Contraction {
 public:
  Contraction(std::string equation, const std::vector<Array>& operands) {
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    const std::string inputs = equation.substr(0, arrow) + ',';
    if (std::ranges::count(inputs, ',') != std::ssize(operands)) {
      fail("einsum: '{}' does not name {} operands", equation, operands.size());
    }
    lengths_.fill(1);
    const DType dtype = common_type(operands);
    for (std::size_t start = 0; const Array& operand : operands) {
      const std::size_t end = inputs.find(',', start);
      add(term_of(inputs.substr(start, end - start), promoted(operand, dtype)));
      start = end + 1;
    }
    choose_output(inputs, arrow == std::string::npos ? std::nullopt
                                                     : std::optional(equation.substr(arrow + 2)));
  }

  Array result() {
    for (Term& term : terms_) term.array = broadcast_to(term.array, lengths(term.labels));
    while (terms_.size() > 1) {
      const auto [first, second] = cheapest_pair();
      terms_[first] = product(terms_[first], terms_[second], needed_beside(first, second));
      terms_.erase(terms_.begin() + second);
    }
    return summed_but_for(terms_.front(), output_).arranged(output_);
  }

 private:
  void add(Term term) {
    for (const char label : term.labels) {
      std::int64_t& known = lengths_.at(label);
      const std::int64_t length = term.array.shape(term.axis_of(label));
      if (known != 1 && length != 1 && known != length) {
        fail("einsum: an axis of {} has the length {} in another operand",
             to_string(term.array.shape()), known);
      }
      if (length != 1) known = length;
    }
    terms_.push_back(std::move(term));
  }

  /// By default: the ellipsis, and then the letters that occur once, in their alphabet's order.
  void choose_output(const std::string& inputs, const std::optional<std::string>& given) {
    const std::string all = needed_beside(-1, -1);
    std::string single = "...";
    for (char label = 'A'; label <= 'z'; ++label) {
      if (std::ranges::count(inputs, label) == 1) single += label;
    }
    const auto digits = std::ssize(among("01234567", all));
    output_ = spelt_out(given.value_or(single), digits);
    for (const char label : output_) {
      if (!has(all, label) || std::ranges::count(output_, label) > 1) {
        fail("einsum: the output's '{}' must occur once there, and in an operand", label);
      }
    }
    if (digits > 0 && !has(output_, '0')) fail("einsum: the output lacks the operands' '...'");
  }

  [[nodiscard]] Shape lengths(std::string_view labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(lengths_.at(label));
    return shape;
  }

  [[nodiscard]] std::string needed_beside(std::ptrdiff_t first, std::ptrdiff_t second) const {
    std::string needed = output_;
    for (std::ptrdiff_t at = 0; at < std::ssize(terms_); ++at) {
      if (at != first && at != second) needed += terms_[at].labels;
    }
    return needed;
  }

  [[nodiscard]] std::pair<std::ptrdiff_t, std::ptrdiff_t> cheapest_pair() const {
    std::pair<std::ptrdiff_t, std::ptrdiff_t> best{0, 1};
    double least = std::numeric_limits<double>::infinity();
    for (std::ptrdiff_t second = 1; second < std::ssize(terms_); ++second) {
      for (std::ptrdiff_t first = 0; first < second; ++first) {
        const std::string& labels = terms_[first].labels;
        const std::string both = labels + among(terms_[second].labels, labels, false);
        double size = 1;
        for (const std::int64_t length : lengths(among(both, needed_beside(first, second)))) {
          size *= static_cast<double>(length);
        }
        if (size < least) best = {first, second};
        least = std::min(least, size);
      }
    }
    return best;
  }

  std::vector<Term> terms_;
  std::string output_;
  std::array<std::int64_t, 128> lengths_{};
};

}  // namespace

Array einsum(std::string_view equation, const std::vector<Array>& operands) {
  constexpr std::size_t most_operands = 32;
  if (operands.size() > most_operands) {
    unsupported("einsum: {} operands are past the limit of {}", operands.size(), most_operands);
  }
  return Contraction(std::string(equation), operands).result();
}

}  // namespace shoal
