#pragma once

#include <map>
#include <string>
#include <vector>

#include "speech/models/family.h"
#include "speech/models/padded_model.h"

namespace shoal::speech {

struct Sound {
  std::vector<float> samples;
  std::vector<double> token_starts;  ///< in samples, and then the end; if they were asked for
};

/// A family's ONNX file, which also tells how long each token lasts.
class Network {
 public:
  Network(const Family& family, Precision precision);

  [[nodiscard]] bool has_durations() const { return !durations_.empty(); }

  [[nodiscard]] std::vector<Memory> read_ahead() const { return model_.read_ahead(); }

  [[nodiscard]] Sound run(const std::map<std::string, Array>& inputs, bool time_tokens) const;

 private:
  struct Durations;
  Network(const Family& family, const Durations& durations, Precision precision);

  std::string durations_;  // the output's name
  float min_frames_;
  PaddedModel model_;
};

}  // namespace shoal::speech
