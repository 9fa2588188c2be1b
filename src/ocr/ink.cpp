#include "ocr/ink.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace shoal::ocr {

InkProbe::InkProbe(const Image& image, const Box& box) : image_(image), box_(box) {
  constexpr int columns = 47;
  constexpr int rows = 11;
  std::array<int, columns * rows> levels{};
  for (int i = 0; i < columns * rows; ++i) {
    const std::div_t place = std::div(i, columns);
    levels[i] = grey(box.length * (float(place.rem) / (columns - 1) - 0.5F),
                     box.height * (float(place.quot) / (rows - 1) - 0.5F));
  }
  std::ranges::sort(levels);
  paper_ = levels[levels.size() / 2];
  const std::size_t few = levels.size() / 50;
  const int contrast = std::max(paper_ - levels[few], levels[levels.size() - 1 - few] - paper_);
  least_contrast_ = std::max(contrast / 3, 24);
}

int InkProbe::grey(float u, float v) const {
  const Point point = box_.centre + box_.along * u + box_.down() * v;
  const auto x = static_cast<std::size_t>(std::clamp(point.x, 0.0F, float(image_.width - 1)));
  const auto y = static_cast<std::size_t>(std::clamp(point.y, 0.0F, float(image_.height - 1)));
  const std::uint8_t* pixel = &image_.pixels[(y * image_.width + x) * 3];
  return (pixel[0] + 2 * pixel[1] + pixel[2]) / 4;
}

bool InkProbe::at(float u, float v) const {
  return std::abs(grey(u, v) - paper_) > least_contrast_;
}

bool InkProbe::across(float u, Interval v) const {
  for (int i = 0; i <= int(v.length()); ++i) {
    if (at(u, v.low + float(i))) return true;
  }
  return false;
}

bool InkProbe::along(Interval u, float v) const {
  for (int i = 0; i <= int(u.length()); ++i) {
    if (at(u.low + float(i), v)) return true;
  }
  return false;
}

std::optional<Box> InkProbe::shape_at(Point place, float reach) const {
  if (!at(place.x, place.y)) return std::nullopt;
  const float step = std::max(reach / 400, 1.0F);
  const int radius = static_cast<int>(reach / step);
  const std::size_t side = 2 * radius + 1;
  std::vector<bool> seen(side * side);
  std::vector<std::pair<int, int>> waiting{{0, 0}};
  Interval u{place.x, place.x};
  Interval v{place.y, place.y};
  while (!waiting.empty()) {
    const auto [x, y] = waiting.back();
    waiting.pop_back();
    if (std::max(std::abs(x), std::abs(y)) > radius) return std::nullopt;
    const std::size_t index = (y + radius) * side + x + radius;
    const Point point = place + Point{float(x), float(y)} * step;
    if (seen[index] || !at(point.x, point.y)) continue;
    seen[index] = true;
    u = united(u, {point.x - 0.5F, point.x + 0.5F});
    v = united(v, {point.y - 0.5F, point.y + 0.5F});
    for (int i = 0; i < 9; ++i) waiting.emplace_back(x + i % 3 - 1, y + i / 3 - 1);
  }
  return Box{box_.centre + box_.along * u.middle() + box_.down() * v.middle(), box_.along,
             u.length(), v.length()};
}

int count_bars(const Image& image, const Box& box) {
  const InkProbe ink(image, box);
  int bars = 0;
  bool in_ink = false;
  for (int step = 0; step <= int(box.length); ++step) {
    const float u = float(step) - box.length / 2;
    const bool was_in_ink = std::exchange(in_ink, ink.at(u, 0));
    if (!in_ink || was_in_ink) continue;
    const std::optional<Box> shape = ink.shape_at({u, 0}, 0.7F * box.height);
    float width = 1;
    while (shape && ink.at(u + width, 0)) ++width;
    if (!shape || shape->height < std::max(0.4F * box.height, 3 * width) ||
        shape->length > width + 1 + shape->height / 25) {
      return 0;
    }
    // The dot of i or ! is a shape of its own.
    const Interval own = shifted(shape->extent(box.down()), -dot(box.centre, box.down()));
    if (ink.across(u + width / 2 - 0.5F, {own.low - 0.2F * box.height, own.low - 1}) ||
        ink.across(u + width / 2 - 0.5F, {own.high + 1, own.high + 0.2F * box.height})) {
      return 0;
    }
    ++bars;
  }
  return bars;
}

std::optional<Box> rule_under(const Image& image, const Box& line) {
  const InkProbe ink(image, line);
  const float height = line.height;
  const auto longest = float(image.width + image.height);
  // The rule may not be quite parallel, so this follows it, and returns its end.
  const auto follow = [&](Point at, float step) {
    for (int steps = 0; std::abs(at.x) < longest; ++steps, at.x += step) {
      if (ink.at(at.x + step, at.y)) continue;
      const bool may_turn = steps > 3;
      const float side = ink.at(at.x + step, at.y + 1) ? 1 : ink.at(at.x + step, at.y - 1) ? -1 : 0;
      if (!may_turn || side == 0) break;
      at.y += side;
      steps = 0;
    }
    return at;
  };
  for (int step = int(0.25F * height); step < int(2.2F * height); ++step) {
    const auto v = float(step);
    if (!ink.at(0, v)) continue;
    const Point left = follow({0, v}, -2);
    const Point right = follow({0, v}, 2);
    const float reach = line.length / 2;
    const bool spans = std::min(-left.x, right.x) > reach - height / 2 &&
                       std::max(-left.x, right.x) > reach + height / 5 &&
                       right.x - left.x > 4 * height;
    if (spans && !ink.at(0, v + height / 4)) {
      const Point middle = (left + right) * 0.5F;
      return Box{line.centre + line.along * middle.x + line.down() * middle.y, line.along,
                 right.x - left.x, 1};
    }
    if (spans) break;  // the edge of a picture
  }
  return std::nullopt;
}

}  // namespace shoal::ocr
