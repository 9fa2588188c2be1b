#pragma once

#include <shoal/onnx.h>

#include <map>
#include <string>
#include <vector>

namespace shoal::speech {

/// An ONNX model whose tokens are padded to a few lengths on a GPU, if it is Piper's and so masks
/// them. All that comes before the durations, which is most of its launches, is then replayed for
/// a new sentence. Any other model runs as it is.
class PaddedModel {
 public:
  PaddedModel(const std::filesystem::path& path, const std::vector<std::string>& extra_outputs,
              Precision precision);

  [[nodiscard]] const std::vector<onnx::Port>& outputs() const { return model_.outputs(); }

  /// The sound is what it would be without padding. An output for each token has the padding's too.
  [[nodiscard]] std::map<std::string, Array> run(std::map<std::string, Array> inputs) const;

  /// How many tokens `run` adds to these inputs.
  [[nodiscard]] std::int64_t padding(const std::map<std::string, Array>& inputs) const;

 private:
  /// The input that stands for the durations' noise. Empty if the model cannot be padded.
  std::string noise_;
  onnx::Model model_;
};

}  // namespace shoal::speech
