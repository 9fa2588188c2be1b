#include <shoal/gpt.h>

#include <climits>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "command.h"
#include "platform/files.h"
#include "precision_option.h"
#include "progress.h"

namespace shoal::cli {
namespace {

class Generate : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("M", model_, "A folder from `shoal train`, a short name or a repository")
        .required();
    arguments.add("--prompt", prompt_, "The text to continue, or the message for a chat model")
        .shown_as("TEXT");
    arguments.add("-f,--prompt-file", prompt_file_, "Read the prompt; - is standard input")
        .shown_as("FILE");
    arguments.add("--system", system_, "A chat model's system message").shown_as("TEXT");
    arguments.add("--raw", raw_, "Give a chat model the prompt as it is, not as a message");
    arguments.add("--tokens", tokens_, "The most tokens to add").shown_as("N").between(0, INT_MAX);
    arguments.add("--temperature", options_.temperature, "0 always takes the likeliest token")
        .shown_as("T")
        .between(0, 100);
    arguments.add("--top-k", options_.top_k, "Draw from the K likeliest tokens; 0 is all")
        .shown_as("K")
        .between(0, INT_MAX);
    arguments.add("--top-p", options_.top_p, "Then from the fewest with this much probability")
        .shown_as("P")
        .between(0, 1);
    arguments.add("--seed", seed_, "Picks one of the possible texts").shown_as("N");
    arguments.add("--ignore-end", options_.ignore_end, "Go on past the end-of-text token");
    precision_.declare(arguments);
    arguments.add_device_options();
  }

  void list_files(FileGuard& files, const Report& report) override {
    files.input(prompt_file_);
    files.input_kinds({FileKind::text});
    if (!report.wanted()) files.output("the text", "-");
  }

  void run(Report& report) override {
    if (!prompt_file_.empty()) {
      if (!prompt_.empty()) throw UsageError("give --prompt or --prompt-file, not both");
      prompt_ = gpt::read_text(prompt_file_);
    }
    options_.tokens = tokens_;
    options_.seed = seed_;
    const gpt::Model model =
        gpt::Model::load(gpt::download(model_, download_progress()), precision_.value());
    const bool replies = model.is_chat() && !raw_;
    if (!replies && !system_.empty()) throw UsageError("--system needs a model trained on chats");
    // A file's last line end is no part of a message.
    if (replies && !prompt_file_.empty() && prompt_.ends_with('\n')) prompt_.pop_back();
    const gpt::Tokens prompt = model.encode(replies ? gpt::chat_prompt(prompt_, system_) : prompt_);
    if (std::ssize(prompt) > model.context()) {
      notice(fmt::format("the prompt has {} tokens, and the model sees only the last {}",
                         prompt.size(), model.context()));
    }

    if (report.wanted()) {
      const gpt::Generation result = model.generate(prompt, options_);
      report.set("text", model.decode(result.tokens));
      report.set("tokens", result.tokens.size());
      report.set("stopped_by", result.reached_end ? "end-of-text" : "tokens");
      report.set_json("tokens_per_second",
                      result.tokens_per_second ? Json(*result.tokens_per_second) : Json());
      report.set_json("prompt_ids", prompt);
      report.set_json("ids", result.tokens);
      return;
    }
    OutputFile output("-");
    if (!replies) output.write(prompt_);
    model.generate(prompt, options_, [&](std::string_view text) {
      output.write(text);
      return true;
    });
    output.write("\n");
    output.commit();
  }

  std::string model_;
  std::string prompt_;
  std::string prompt_file_;
  std::string system_;
  bool raw_ = false;
  gpt::GenerateOptions options_;
  int tokens_ = static_cast<int>(options_.tokens);
  int seed_ = 0;
  PrecisionOption precision_;
};

const Registration<Generate> generate_command("generate", "Continue a text with a language model");

}  // namespace
}  // namespace shoal::cli
