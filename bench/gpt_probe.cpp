// shoal_gpt_probe DEVICE MODEL IN.safetensors OUT.safetensors [auto|f32|f16|q8|q4]
//
// Shows the inside of a language model, for comparing with other implementations.
//
//   given                                    it writes
//   nothing                                  the weights
//   "tokens"                                 their "logits", and as "stepped" those from the middle
//                                            on, through the KV cache
//   rows of "texts"                          the "losses" of their second halves
//   "inputs", "targets", perhaps a "mask"    the "loss", and each gradient under its weight's name

#include <shoal/device.h>
#include <shoal/ops.h>

#include <iostream>

#include "formats/safetensors/safetensors.h"
#include "lm/generate/decoder.h"
#include "lm/models/stored_model.h"
#include "lm/models/weights.h"
#include "ops/layers/layers.h"
#include "platform/files.h"

namespace shoal::gpt {
namespace {

/// The first half is read as a prompt in two parts, and the rest a token at a time.
Array stepped_logits(const StoredModel& model, Precision precision, std::span<const Token> tokens) {
  const Decoder decoder(model, precision);
  const auto cache = decoder.new_cache(decoder.may_narrow() ? DType::f16 : DType::f32);
  const std::int64_t prompt = (std::ssize(tokens) + 1) / 2;
  Sequence sequence{{tokens.begin(), tokens.begin() + prompt}};
  cache->reserve(sequence);
  if (prompt > 1) decoder.read_prompt(*cache, sequence, prompt / 2);
  auto rows = decoder.read_prompt(*cache, sequence, sequence.unread()).value().to_vector<float>();
  for (const Token token : tokens.subspan(prompt)) {
    sequence.tokens.push_back(token);
    cache->reserve(sequence);
    const Array logits = decoder.read_tokens(*cache, std::array{&sequence});
    std::ranges::copy(logits.values<float>(), std::back_inserter(rows));
  }
  return {rows, {std::ssize(tokens) - prompt + 1, model.architecture.vocabulary}};
}

/// Of each token in the second half of each row, which is what llama.cpp's perplexity counts.
Array late_losses(const Model& model, const Array& texts) {
  const std::int64_t length = texts.shape(1);
  Arrays losses;
  for (std::int64_t row = 0; row < texts.shape(0); ++row) {
    const Array tokens = reshape(slice(texts, 0, row, row + 1), {length});
    const Array logits = model.logits(tokens.to_vector<Token>());
    eval({losses.emplace_back(row_losses(slice(logits, 0, length / 2, length - 1),
                                         slice(tokens, 0, length / 2 + 1, length), 0))});
  }
  return concatenate(losses, 0);
}

Weights probe(const std::filesystem::path& path, Precision precision, const Weights& given) {
  if (given.contains("texts")) {
    return {{"losses", late_losses(Model::load(path, precision), given.at("texts"))}};
  }
  const StoredModel model = load_model(path);
  if (given.empty()) return model.read_weights();
  if (given.contains("tokens")) {
    const Tokens tokens = given.at("tokens").to_vector<Token>();
    return {{"logits", Model::load(path, precision).logits(tokens)},
            {"stepped", stepped_logits(model, precision, tokens)}};
  }
  Arrays batch = {given.at("inputs"), given.at("targets")};
  if (given.contains("mask")) batch.push_back(given.at("mask"));
  auto [loss, results] = value_and_grad([&](const Weights& weights) {
    return Network(model.architecture, weights).loss(batch);
  })(model.read_weights());
  results.emplace("loss", loss);
  Arrays all;
  for (const auto& [name, result] : results) all.push_back(result);
  eval(all);
  return results;
}

}  // namespace
}  // namespace shoal::gpt

int main(int argc, char** argv) try {
  using namespace shoal;
  if (argc < 5)
    throw std::invalid_argument("usage: shoal_gpt_probe DEVICE MODEL IN OUT [PRECISION]");
  const std::map<std::string, Precision> precisions = {{"auto", Precision::automatic},
                                                       {"f32", Precision::f32},
                                                       {"f16", Precision::f16},
                                                       {"q8", Precision::q8},
                                                       {"q4", Precision::q4}};
  const DeviceScope scope(Device::open(argv[1]));
  OutputFile output(argv[4]);
  write_safetensors(
      gpt::probe(argv[2], precisions.at(argc > 5 ? argv[5] : "auto"), load_safetensors(argv[3])),
      [&](std::span<const std::byte> bytes) { output.write(bytes); });
  output.commit();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
