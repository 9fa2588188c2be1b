#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <iterator>
#include <vector>

namespace shoal {

[[noreturn]] void refuse_rank(std::size_t rank);

/// A vector with a value for each axis, held in place. Planning a model makes tens of thousands of
/// these, and on the heap they took a fifth of its time.
template <class T>
class PerAxis {
 public:
  using value_type = T;

  PerAxis() = default;
  explicit PerAxis(std::size_t count) : size_(checked(count)) {}
  template <std::forward_iterator Iterator>
  PerAxis(Iterator first, Iterator last) : size_(checked(std::distance(first, last))) {
    std::copy(first, last, begin());
  }
  PerAxis(std::initializer_list<T> values) : PerAxis(values.begin(), values.end()) {}
  // NOLINTBEGIN(google-explicit-constructor): it stands in for the public interface's vectors
  PerAxis(const std::vector<T>& values) : PerAxis(values.begin(), values.end()) {}
  operator std::vector<T>() const { return {begin(), end()}; }
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T* begin() { return values_.data(); }
  T* end() { return begin() + size_; }
  [[nodiscard]] const T* begin() const { return values_.data(); }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  T& operator[](std::size_t axis) { return values_[axis]; }
  const T& operator[](std::size_t axis) const { return values_[axis]; }
  T& back() { return values_[size_ - 1]; }
  [[nodiscard]] const T& back() const { return values_[size_ - 1]; }

  void push_back(T value) { insert(end(), value); }
  void pop_back() { --size_; }
  void insert(T* place, T value) {
    size_ = checked(size_ + 1);
    std::copy_backward(place, end() - 1, end());
    *place = value;
  }

  friend bool operator==(const PerAxis& a, const PerAxis& b) { return std::ranges::equal(a, b); }

 private:
  /// Lowering adds up to two axes to an array's eight.
  static constexpr std::size_t capacity = 10;

  static std::size_t checked(std::size_t count) {
    if (count > capacity) refuse_rank(count);
    return count;
  }

  std::size_t size_ = 0;
  std::array<T, capacity> values_{};
};

}  // namespace shoal
