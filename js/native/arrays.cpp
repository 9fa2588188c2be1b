// The calls of the package's main entry point.

#include <shoal/nn.h>
#include <shoal/random.h>

#include "program.h"

namespace shoal::web {
namespace {

/// Keeps the program's outputs under `ids`, and returns the values of the first `reads` of them.
val evaluate(const val& request) {
  if (!is_absent(request["seed"])) random::seed(get<std::uint64_t>(request, "seed"));
  const Arrays outputs = run_program(request["program"]);
  eval(outputs);
  val values = to_list(std::span(outputs).first(get<int>(request, "reads")), to_packed);
  for (std::size_t at = 0; const int id : get<std::vector<int>>(request, "ids")) {
    objects()[id] = outputs.at(at++);
  }
  return values;
}

nn::Optimizer optimizer_from(const val& given) {
  if (choose<bool>(given["type"], {"adamw", "sgd"})) {
    nn::Sgd sgd;
    read_option(given, "momentum", sgd.momentum);
    read_option(given, "weightDecay", sgd.weight_decay);
    return sgd;
  }
  nn::AdamW adam;
  read_option(given, "beta1", adam.beta1);
  read_option(given, "beta2", adam.beta2);
  read_option(given, "epsilon", adam.epsilon);
  read_option(given, "weightDecay", adam.weight_decay);
  return adam;
}

Arrays stored(const val& ids) {
  Arrays arrays;
  for (const val& id : ids) arrays.push_back(object<Array>(id));
  return arrays;
}

/// The loss's inputs are the weights in the order of `names`, a batch, and what it captured.
val create_trainer(const val& request) {
  const auto names = get<std::vector<std::string>>(request, "names");
  const auto loss = [names, program = request["loss"], captured = stored(request["captured"])](
                        const Weights& weights, const Arrays& batch) {
    Arrays inputs;
    for (const std::string& name : names) inputs.push_back(weights.at(name));
    inputs.insert(inputs.end(), batch.begin(), batch.end());
    inputs.insert(inputs.end(), captured.begin(), captured.end());
    return run_program(program, std::move(inputs)).front();
  };
  nn::Trainer::State state;
  for (std::size_t at = 0; const Array& weight : stored(request["weights"])) {
    state.weights.emplace(names.at(at++), weight);
  }
  std::optional<double> clip;
  read_option(request, "clip", clip);
  objects()[get<int>(request, "id")] =
      nn::Trainer(loss, std::move(state), optimizer_from(request["optimizer"]), clip);
  return val::undefined();
}

val step(const val& request) {
  auto& trainer = object<nn::Trainer>(request["id"]);
  const Array loss = trainer.step({stored(request["batch"])}, get<double>(request, "learningRate"));
  return val(loss.item<double>());
}

val keep_weights(const val& request) {
  const Weights& weights = object<nn::Trainer>(request["id"]).state().weights;
  const auto names = get<std::vector<std::string>>(request, "names");
  for (std::size_t at = 0; const int id : get<std::vector<int>>(request, "ids")) {
    objects()[id] = weights.at(names.at(at++));
  }
  return val::undefined();
}

}  // namespace

std::map<std::string, Handler> module_calls() {
  return {{"evaluate", evaluate},
          {"createTrainer", create_trainer},
          {"step", step},
          {"keepWeights", keep_weights}};
}

}  // namespace shoal::web
