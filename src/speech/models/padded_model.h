#pragma once

#include <shoal/onnx.h>

#include <map>
#include <string>
#include <vector>

#include "platform/memory.h"

namespace shoal::speech {

/// An ONNX model whose tokens are padded to a few lengths on a GPU, as far as it masks them. That
/// part is then replayed for a new sentence. Of Piper, it is all that comes before the durations,
/// and of Kokoro, its BERT. Any other model runs as it is.
class PaddedModel {
 public:
  PaddedModel(const std::filesystem::path& path, const std::vector<std::string>& extra_outputs,
              Precision precision);

  [[nodiscard]] const std::vector<onnx::Port>& outputs() const { return model_.outputs(); }

  /// See `EditedModel::read_ahead`.
  [[nodiscard]] std::vector<Memory> read_ahead() const;

  /// The sound is what it would be without padding. An output for each token may be longer.
  [[nodiscard]] std::map<std::string, Array> run(std::map<std::string, Array> inputs) const;

  /// By how many tokens it is, for these inputs.
  [[nodiscard]] std::int64_t padding(const std::map<std::string, Array>& inputs) const;

 private:
  /// The input that stands for the durations' noise. Empty if it is not Piper, or cannot be padded.
  std::string noise_;
  /// The same for the mask of its BERT.
  std::string bert_mask_;
  onnx::Model model_;
};

}  // namespace shoal::speech
