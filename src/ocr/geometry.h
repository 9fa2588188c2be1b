#pragma once

#include <shoal/ocr.h>

#include <algorithm>
#include <span>

namespace shoal::ocr {

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(Point a, float factor) { return {a.x * factor, a.y * factor}; }
inline float dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
/// A quarter turn clockwise, as the image shows it.
inline Point turned(Point a) { return {-a.y, a.x}; }

struct Interval {
  float low = 0;
  float high = 0;

  [[nodiscard]] float length() const { return high - low; }
  [[nodiscard]] float middle() const { return (low + high) / 2; }
};

/// How much two intervals share; if negative, the gap between them.
float overlap(Interval a, Interval b);

inline Interval united(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

inline Interval shifted(Interval a, float by) { return {a.low + by, a.high + by}; }

/// A rotated rectangle around text.
struct Box {
  Point centre;
  Point along{1, 0};  ///< the unit vector in which the text is read
  float length = 0;
  float height = 0;
  float score = 0;

  /// The nearest box to four corners, which the image's edges may have bent.
  static Box of(const std::array<Point, 4>& corners);

  /// From the top of the text to its foot.
  [[nodiscard]] Point down() const { return turned(along); }
  /// Clockwise, from the text's top left.
  [[nodiscard]] std::array<Point, 4> corners() const;
  /// The box's shadow on a unit vector.
  [[nodiscard]] Interval extent(Point axis) const;
  /// Whether the shape alone shows the axis of the text.
  [[nodiscard]] bool elongated() const { return length >= 2 * height; }

  /// The same rectangle, read in the direction a quarter turn clockwise.
  [[nodiscard]] Box quarter_turned() const { return {centre, down(), height, length, score}; }
  [[nodiscard]] Box reversed() const { return {centre, along * -1, length, height, score}; }
  /// The same rectangle, read along whichever side is nearest to `direction`.
  [[nodiscard]] Box facing(Point direction) const;
};

/// A word, and where it lies along its line.
struct WordSpan {
  std::string text = {};
  float score = 0;
  Interval place = {};
};

std::vector<Point> convex_hull(std::vector<Point> points);

/// The smallest box around `points` that is read in the direction `along`.
Box box_along(std::span<const Point> points, Point along);

/// The box of least area around a convex hull, read along its longer side.
Box smallest_box(std::span<const Point> hull);

/// About how much of `box` lies in `other`, from 0 to 1.
float share_inside(const Box& box, const Box& other);

/// The axis that most text follows, pointing right or else down.
Point main_axis(std::span<const Box> boxes);

/// The same axis, pointing as most of that text is read.
Point main_direction(std::span<const Box> boxes);

/// The unit vector along an edge of the page that is nearest to `direction`.
Point nearest_edge(Point direction);

/// The upper of the two middle values, if their count is even. `values` must not be empty.
float median(std::vector<float> values);

}  // namespace shoal::ocr
