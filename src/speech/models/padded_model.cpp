#include "speech/models/padded_model.h"

#include <shoal/device.h>
#include <shoal/ops.h>
#include <shoal/random.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/shape.h"
#include "onnx/edited_model.h"
#include "speech/models/padding_edits.h"

namespace shoal::speech {
namespace {

/// The padded lengths double from about ten words. The padding's arithmetic costs a GPU less than
/// planning costs the host.
constexpr std::int64_t least_tokens = 128;
constexpr std::int64_t largest_step = 512;
constexpr std::int64_t noise_channels = 2;

std::int64_t padding_of(const Array& tokens) {
  if (current_device().info().id == "cpu") return 0;
  const std::int64_t count = tokens.shape(1);
  const auto doubled = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count));
  return std::clamp(doubled, least_tokens, round_up(count, largest_step)) - count;
}

}  // namespace

PaddedModel::PaddedModel(const std::filesystem::path& path,
                         const std::vector<std::string>& extra_outputs, Precision precision)
    : model_(onnx::EditedModel::load(path, extra_outputs, precision, [&](onnx::GraphProto& graph) {
        noise_ = make_noise_an_input(graph);
        bert_mask_ = give_bert_its_own_tokens(graph);
      })) {}

std::vector<Memory> PaddedModel::read_ahead() const {
  return onnx::EditedModel::read_ahead(model_);
}

std::int64_t PaddedModel::padding(const std::map<std::string, Array>& inputs) const {
  return noise_.empty() ? 0 : padding_of(inputs.at("input"));
}

std::map<std::string, Array> PaddedModel::run(std::map<std::string, Array> inputs) const {
  if (!bert_mask_.empty()) {
    // Made on the host, since each would be a plan of its own.
    std::vector<std::int64_t> tokens = inputs.at("input_ids").to_vector<std::int64_t>();
    const std::int64_t count = std::ssize(tokens);
    const std::int64_t padded = count + padding_of(inputs.at("input_ids"));
    std::vector<std::int64_t> places(count);
    std::iota(places.begin(), places.end(), 0);
    std::vector<float> mask(count, 1);
    tokens.resize(padded);
    mask.resize(padded);
    inputs.emplace(bert_tokens, Array(tokens, {1, padded}));
    inputs.emplace(true_places, Array(places, {count}));
    inputs.emplace(bert_mask_, astype(Array(mask, {1, padded}), model_.inputs().back().dtype));
  }
  if (noise_.empty()) return model_.run_named(inputs);
  Array& tokens = inputs.at("input");
  const std::int64_t extra = padding(inputs);
  const Array noise = random::normal({tokens.shape(0), noise_channels, tokens.shape(1)});
  inputs.emplace(noise_, pad(noise, {0, 0, 0}, {0, 0, extra}));
  tokens = pad(tokens, {0, 0}, {0, extra});
  return model_.run_named(inputs);
}

}  // namespace shoal::speech
