#pragma once

#include <shoal/image.h>

#include "platform/os.h"

namespace shoal::gpt {

struct Measurement {
  std::int64_t step = 0;
  double loss = 0;
  std::optional<double> val_loss = {};
  double learning_rate = 0;
  double step_ms = 0;
};

/// A run's metrics.csv, with a row for each step, and its loss.png.
class Metrics {
 public:
  /// Keeps the rows of the first `steps`. A killed run may have written later ones.
  Metrics(const std::filesystem::path& folder, std::int64_t steps);

  void add(const Measurement& row);
  void draw() const;

 private:
  std::filesystem::path table_;
  std::filesystem::path picture_;
  std::vector<Measurement> rows_;
  File file_;
};

/// `rows` must not be empty.
Image draw_loss_curve(const std::vector<Measurement>& rows);

}  // namespace shoal::gpt
