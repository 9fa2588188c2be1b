// The training and validation losses as a picture.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lm/train/metrics.h"
#include "plot/canvas.h"
#include "plot/ticks.h"

namespace shoal::gpt {
namespace {

using image::Canvas;
using image::Colour;
using Align = Canvas::Align;

constexpr int plot_width = 840;
constexpr int plot_height = 440;
constexpr int left = 88;
constexpr int bottom = 56 + plot_height;
constexpr Colour ink = {0, 0, 0};
constexpr Colour grid = {228, 228, 228};
constexpr Colour training_colour = {86, 150, 214};
constexpr Colour validation_colour = {213, 94, 0};

struct Point {
  double step;
  double loss;
};

struct Axes {
  double last_step;
  double lowest;
  double highest;

  [[nodiscard]] double x(const Point& point) const {
    return left + point.step / last_step * (plot_width - 1);
  }
  [[nodiscard]] double y(const Point& point) const {
    return bottom - 1 - (point.loss - lowest) / (highest - lowest) * (plot_height - 1);
  }
};

/// Means of neighbouring steps, so that a long run's noise does not fill the picture.
std::vector<Point> training_points(std::span<const Measurement> rows) {
  const std::size_t group = 1 + rows.size() / (plot_width / 2);
  std::vector<Point> points;
  while (!rows.empty()) {
    const std::size_t count = std::min(group, rows.size());
    Point& mean = points.emplace_back();
    for (const Measurement& row : rows.first(count)) {
      mean.step += static_cast<double>(row.step) / count;
      mean.loss += row.loss / count;
    }
    rows = rows.subspan(count);
  }
  return points;
}

void draw_dot(Canvas& canvas, double x, double y, int size, Colour colour) {
  canvas.fill(std::lround(x) - size / 2, std::lround(y) - size / 2, size, size, colour);
}

void draw_line(Canvas& canvas, const Axes& axes, const std::vector<Point>& points, Colour colour) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point& from = points[i == 0 ? 0 : i - 1];
    const double across = axes.x(points[i]) - axes.x(from);
    const double down = axes.y(points[i]) - axes.y(from);
    const int dots = 1 + static_cast<int>(std::hypot(across, down));
    for (int dot = 0; dot <= dots; ++dot) {
      draw_dot(canvas, axes.x(from) + across * dot / dots, axes.y(from) + down * dot / dots, 2,
               colour);
    }
  }
}

void draw_axes(Canvas& canvas, const Axes& axes) {
  for (const auto& [offset, label] : image::ticks(0, axes.last_step, plot_width)) {
    canvas.fill(left + offset, bottom - plot_height, 1, plot_height, grid);
    canvas.write(left + offset, bottom + 18, label, Align::centre, ink);
  }
  for (const auto& [offset, label] : image::ticks(axes.lowest, axes.highest, plot_height)) {
    canvas.fill(left, bottom - 1 - offset, plot_width, 1, grid);
    canvas.write(left - 10, bottom - 1 - offset, label, Align::right, ink);
  }
  canvas.fill(left, bottom - plot_height, 1, plot_height, ink);
  canvas.fill(left, bottom - 1, plot_width, 1, ink);
  canvas.write(left + plot_width / 2, bottom + 46, "Step", Align::centre, ink);
  canvas.write(16, 28, "Loss", Align::left, ink);
  canvas.write(left + plot_width - 130, 28, "Training", Align::right, training_colour);
  canvas.write(left + plot_width, 28, "Validation", Align::right, validation_colour);
}

}  // namespace

Image draw_loss_curve(const std::vector<Measurement>& rows) {
  const std::vector<Point> training = training_points(rows);
  std::vector<Point> validation;
  for (const Measurement& row : rows) {
    if (row.val_loss) validation.push_back({static_cast<double>(row.step), *row.val_loss});
  }
  std::vector<Point> all = training;
  all.insert(all.end(), validation.begin(), validation.end());
  const auto [lowest, highest] = std::ranges::minmax(all, {}, &Point::loss);
  const double margin = 0.03 * (highest.loss - lowest.loss) + 0.01 * std::max(1.0, highest.loss);
  // With fewer steps, ticks would fall between them.
  const double last_step = std::max(12.0, static_cast<double>(rows.back().step));
  const Axes axes = {last_step, lowest.loss - margin, highest.loss + margin};

  Canvas canvas(left + plot_width + 40, bottom + 68, {255, 255, 255});
  draw_axes(canvas, axes);
  draw_line(canvas, axes, training, training_colour);
  draw_line(canvas, axes, validation, validation_colour);
  for (const Point& point : validation) {
    draw_dot(canvas, axes.x(point), axes.y(point), 6, validation_colour);
  }
  return std::move(canvas).finish();
}

}  // namespace shoal::gpt
