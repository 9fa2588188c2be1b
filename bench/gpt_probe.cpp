// shoal_gpt_probe DEVICE MODEL IN.safetensors OUT.safetensors
//
// Shows the inside of a language model, for comparing with other implementations. Given "tokens",
// it writes their "logits", and as "stepped" the same from the KV cache. Given a batch of "inputs",
// "targets" and perhaps a "mask", it writes the "loss", and each gradient under its weight's name.

#include <shoal/device.h>
#include <shoal/ops.h>

#include <iostream>

#include "formats/safetensors/safetensors.h"
#include "lm/generate/decoder.h"
#include "lm/models/stored_model.h"
#include "lm/models/weights.h"
#include "platform/files.h"

namespace shoal::gpt {
namespace {

Array stepped_logits(const StoredModel& model, std::span<const Token> tokens) {
  const Weights weights = as_constants(model.weights);
  const Decoder decoder(model.architecture, weights, Precision::f32);
  Decoder::Sequence sequence = decoder.start(tokens.first(1));
  std::vector<float> rows = sequence.logits.to_vector<float>();
  for (const Token token : tokens.subspan(1)) {
    decoder.extend(sequence, token);
    std::ranges::copy(sequence.logits.values<float>(), std::back_inserter(rows));
  }
  return {rows, {std::ssize(tokens), model.architecture.vocabulary}};
}

Weights probe(const std::filesystem::path& folder, const Weights& given) {
  const StoredModel model = load_model(folder);
  if (given.contains("tokens")) {
    const Tokens tokens = given.at("tokens").to_vector<Token>();
    return {{"logits", Model::load(folder).logits(tokens)},
            {"stepped", stepped_logits(model, tokens)}};
  }
  Arrays batch = {given.at("inputs"), given.at("targets")};
  if (given.contains("mask")) batch.push_back(given.at("mask"));
  auto [loss, results] = value_and_grad([&](const Weights& weights) {
    return Network(model.architecture, weights).loss(batch);
  })(model.weights);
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
  if (argc != 5) throw std::invalid_argument("usage: shoal_gpt_probe DEVICE MODEL IN OUT");
  const DeviceScope scope(Device::open(argv[1]));
  OutputFile output(argv[4]);
  write_safetensors(gpt::probe(argv[2], load_safetensors(argv[3])),
                    [&](std::span<const std::byte> bytes) { output.write(bytes); });
  output.commit();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
