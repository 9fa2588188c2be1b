#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include "casters.h"
#include "chat_turn.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace gpt;

/// `Precision`, with the values that only language models take.
enum class WeightPrecision : std::uint8_t {};

}  // namespace
}  // namespace shoal::python

SHOAL_CHOICES(shoal::python::WeightPrecision, "'f32', 'f16', 'auto', 'q8', 'q4'");

namespace shoal::python {
namespace {

using Path = std::filesystem::path;

/// The prompt, how many messages it leaves out, and the most tokens for the reply.
auto turn_of(const Model& model, const std::vector<std::pair<std::string, std::string>>& chat,
             std::optional<std::int64_t> tokens) {
  std::vector<Message> messages;
  for (const auto& [role, content] : chat) messages.push_back({role, content});
  const cli::ChatTurn turn = cli::next_turn(model, messages, tokens);
  return std::tuple(turn.prompt.tokens, turn.prompt.dropped, turn.most_tokens);
}

void bind_generation(nb::module_& module) {
  nb::class_<GenerateOptions>(module, "GenerateOptions")
      .def(nb::init<>())
      .def_rw("tokens", &GenerateOptions::tokens)
      .def_rw("temperature", &GenerateOptions::temperature)
      .def_rw("top_k", &GenerateOptions::top_k)
      .def_rw("top_p", &GenerateOptions::top_p)
      .def_rw("min_p", &GenerateOptions::min_p)
      .def_rw("repetition_penalty", &GenerateOptions::repetition_penalty)
      .def_rw("presence_penalty", &GenerateOptions::presence_penalty)
      .def_rw("frequency_penalty", &GenerateOptions::frequency_penalty)
      .def_rw("stop", &GenerateOptions::stop)
      .def_rw("seed", &GenerateOptions::seed)
      .def_rw("ignore_end", &GenerateOptions::ignore_end);
  nb::class_<Generation>(module, "Generation")
      .def_ro("text", &Generation::text)
      .def_ro("tokens", &Generation::tokens)
      .def_ro("reached_end", &Generation::reached_end)
      .def_ro("reached_stop", &Generation::reached_stop)
      .def_ro("tokens_per_second", &Generation::tokens_per_second);
  nb::class_<Model>(module, "LanguageModel")
      .def_static(
          "load",
          [](const Path& path, WeightPrecision precision) {
            return Model::load(path, static_cast<Precision>(precision));
          },
          working)
      .def("save", &Model::save, working)
      .def_prop_ro("context", &Model::context)
      .def_prop_ro("is_chat", &Model::is_chat)
      .def("encode", &Model::encode, working)
      .def(
          "decode", [](const Model& model, const Tokens& tokens) { return model.decode(tokens); },
          working)
      .def(
          "logits", [](const Model& model, const Tokens& tokens) { return model.logits(tokens); },
          working)
      .def("turn", turn_of, nb::arg(), nb::arg().none(), working)
      .def(
          "generate",
          [](const Model& model, const Tokens& prompt, const GenerateOptions& options,
             const std::function<bool(std::string_view)>& on_text) {
            return model.generate(prompt, options, on_text);
          },
          working);
}

void bind_training(nb::module_& module) {
  nb::class_<Recipe>(module, "Recipe")
      .def_static("named", &Recipe::named)
      .def_static("of_run", &Recipe::of_run)
      .def_rw("preset", &Recipe::preset)
      .def_rw("base", &Recipe::from)
      .def_rw("lora", &Recipe::lora)
      .def_rw("form", &Recipe::form)
      .def_rw("tokenizer", &Recipe::tokenizer)
      .def_rw("vocabulary", &Recipe::vocabulary)
      .def_rw("layers", &Recipe::layers)
      .def_rw("heads", &Recipe::heads)
      .def_rw("width", &Recipe::width)
      .def_rw("block", &Recipe::block)
      .def_rw("batch", &Recipe::batch)
      .def_rw("accumulate", &Recipe::accumulate)
      .def_rw("steps", &Recipe::steps)
      .def_rw("dropout", &Recipe::dropout)
      .def_rw("learning_rate", &Recipe::learning_rate)
      .def_rw("weight_decay", &Recipe::weight_decay)
      .def_rw("validation", &Recipe::validation)
      .def_rw("eval_every", &Recipe::eval_every)
      .def_rw("save_every", &Recipe::save_every)
      .def_rw("seed", &Recipe::seed);
  nb::class_<Progress>(module, "TrainingProgress")
      .def_ro("step", &Progress::step)
      .def_ro("loss", &Progress::loss)
      .def_ro("val_loss", &Progress::val_loss)
      .def_ro("best_val_loss", &Progress::best_val_loss)
      .def_ro("best_step", &Progress::best_step)
      .def_ro("parameters", &Progress::parameters)
      .def_ro("tokens_per_second", &Progress::tokens_per_second);
  module.def("train", train, working);
}

}  // namespace

void bind_lm(nb::module_& module) {
  bind_generation(module);
  bind_training(module);
}

}  // namespace shoal::python
