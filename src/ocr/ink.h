#pragma once

#include <optional>

#include "ocr/geometry.h"

namespace shoal::ocr {

/// Tells ink from paper in and around a line, whichever is the darker. Places are in pixels from
/// the middle of its box: `u` along the text, and `v` down.
class InkProbe {
 public:
  InkProbe(const Image& image, const Box& box);

  [[nodiscard]] bool at(float u, float v) const;
  /// Whether there is any at `u`, anywhere in `v`.
  [[nodiscard]] bool across(float u, Interval v) const;
  /// Whether there is any at `v`, anywhere in `u`.
  [[nodiscard]] bool along(Interval u, float v) const;
  /// The box around the ink that is connected to a place. Nothing if there is none, or if it goes
  /// on for more than `reach`.
  [[nodiscard]] std::optional<Box> shape_at(Point place, float reach) const;

  [[nodiscard]] int paper() const { return paper_; }

 private:
  [[nodiscard]] int grey(float u, float v) const;

  const Image& image_;
  Box box_;
  int paper_ = 255;
  int least_contrast_ = 0;
};

/// The thin rule that runs next under a line, and past one of its ends as no underline does.
std::optional<Box> rule_under(const Image& image, const Box& line);

/// How many plain upright bars the box holds, as I, II and III do in a font without serifs. Zero if
/// it holds anything else.
int count_bars(const Image& image, const Box& box);

}  // namespace shoal::ocr
