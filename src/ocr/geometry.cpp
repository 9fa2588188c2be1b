#include "ocr/geometry.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace shoal::ocr {

float overlap(Interval a, Interval b) { return std::min(a.high, b.high) - std::max(a.low, b.low); }

Box Box::of(const std::array<Point, 4>& corners) {
  const auto& [top_left, top_right, bottom_right, bottom_left] = corners;
  const Point across = (top_right - top_left + bottom_right - bottom_left) * 0.5F;
  const Point down = (bottom_left - top_left + bottom_right - top_right) * 0.5F;
  const float length = std::hypot(across.x, across.y);
  const Point along = length > 0 ? across * (1 / length) : Point{1, 0};
  return {(top_left + top_right + bottom_right + bottom_left) * 0.25F, along, length,
          std::abs(dot(down, turned(along)))};
}

std::array<Point, 4> Box::corners() const {
  const Point right = along * (length / 2);
  const Point below = down() * (height / 2);
  return {centre - right - below, centre + right - below, centre + right + below,
          centre - right + below};
}

Interval Box::extent(Point axis) const {
  const float reach =
      (std::abs(dot(along, axis)) * length + std::abs(dot(down(), axis)) * height) / 2;
  return {dot(centre, axis) - reach, dot(centre, axis) + reach};
}

Box Box::facing(Point direction) const {
  const bool crosswise = std::abs(dot(down(), direction)) > std::abs(dot(along, direction));
  const Box aligned = crosswise ? quarter_turned() : *this;
  return dot(aligned.along, direction) < 0 ? aligned.reversed() : aligned;
}

// Andrew's monotone chain.
std::vector<Point> convex_hull(std::vector<Point> points) {
  std::ranges::sort(points, {}, [](Point p) { return std::pair(p.x, p.y); });
  std::vector<Point> hull;
  for (int side = 0; side < 2 && !points.empty(); ++side) {
    const std::size_t start = hull.size();
    for (const Point point : points) {
      while (hull.size() >= start + 2 &&
             dot(turned(hull.back() - hull[hull.size() - 2]), point - hull.back()) <= 0) {
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();  // it starts the other side
    std::ranges::reverse(points);
  }
  return hull;
}

Box box_along(std::span<const Point> points, Point along) {
  const auto shadow = [points](Point axis) {
    Interval range;
    for (const Point point : points) {
      const float position = dot(point - points.front(), axis);
      range = {std::min(range.low, position), std::max(range.high, position)};
    }
    return range;
  };
  const Interval length = shadow(along);
  const Interval height = shadow(turned(along));
  return {points.front() + along * length.middle() + turned(along) * height.middle(), along,
          length.length(), height.length()};
}

// One of its sides lies on an edge of the hull.
Box smallest_box(std::span<const Point> hull) {
  Box best;
  float least = std::numeric_limits<float>::infinity();
  for (std::size_t i = 0; i < hull.size(); ++i) {
    const Point edge = hull[(i + 1) % hull.size()] - hull[i];
    const Box box = box_along(hull, edge * (1 / std::hypot(edge.x, edge.y)));
    if (box.length * box.height < least) {
      least = box.length * box.height;
      best = box;
    }
  }
  return best.length >= best.height ? best : best.quarter_turned();
}

float share_inside(const Box& box, const Box& other) {
  const auto share_along = [&](Point axis) {
    const Interval own = box.extent(axis);
    return std::max(0.0F, overlap(own, other.extent(axis))) / own.length();
  };
  // The longer box has the surer angle.
  const Box& frame = box.length > other.length ? box : other;
  return share_along(frame.along) * share_along(frame.down());
}

Point main_axis(std::span<const Box> boxes) {
  // Doubling the angles makes opposite directions agree.
  const auto mean_near = [boxes](Point guess, float least_cosine) {
    Point sum;
    for (const Box& box : boxes) {
      if (!box.elongated() || std::abs(dot(box.along, guess)) < least_cosine) continue;
      const auto [x, y] = box.along;
      sum = sum + Point{x * x - y * y, 2 * x * y} * (box.length - box.height);
    }
    const float angle = std::atan2(sum.y, sum.x) / 2;
    return Point{std::cos(angle), std::sin(angle)};
  };
  const Point axis = mean_near(mean_near({1, 0}, 0), 0.95F);  // again, without stray lines
  return axis.x + axis.y < 0 ? axis * -1 : axis;
}

Point main_direction(std::span<const Box> boxes) {
  const Point axis = main_axis(boxes);
  float agreement = 0;
  for (const Box& box : boxes) agreement += dot(box.along, axis) * box.length;
  return agreement < 0 ? axis * -1 : axis;
}

Point nearest_edge(Point direction) {
  const auto [x, y] = direction;
  return std::abs(x) >= std::abs(y) ? Point{std::copysign(1.0F, x), 0}
                                    : Point{0, std::copysign(1.0F, y)};
}

float median(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace shoal::ocr
