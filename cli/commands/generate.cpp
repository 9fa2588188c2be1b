#include <climits>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "command.h"
#include "commands/generate_options.h"
#include "platform/files.h"

namespace shoal::cli {
namespace {

class Generate : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("--prompt", prompt_, "The text to continue, or the message for a chat model")
        .shown_as("TEXT");
    arguments.add("-f,--prompt-file", prompt_file_, "Read the prompt; - is standard input")
        .shown_as("FILE");
    arguments.add("--system", system_, "A chat model's system message").shown_as("TEXT");
    arguments.add("--raw", raw_, "Give a chat model the prompt as it is, without its template");
    arguments.add("--tokens", tokens_, "The most tokens to add").shown_as("N").between(0, INT_MAX);
    arguments.add("--ignore-end", ignore_end_, "Go on past the end-of-text token");
    generation_.declare(arguments);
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
    if (raw_ && !system_.empty()) throw UsageError("give --system or --raw, not both");
    gpt::GenerateOptions options = generation_.options();
    options.tokens = tokens_;
    options.ignore_end = ignore_end_;
    const gpt::Model model = generation_.load_model();
    const bool replies = model.is_chat() && !raw_;
    if (!replies && !system_.empty()) throw UsageError("--system needs a model trained on chats");
    const gpt::Tokens prompt =
        replies ? model.chat_prompt(messages()).tokens : model.encode(prompt_);
    if (std::ssize(prompt) > model.context()) {
      notice(fmt::format("the prompt has {} tokens, and the model sees only the last {}",
                         prompt.size(), model.context()));
    }

    if (report.wanted()) {
      const gpt::Generation result = model.generate(prompt, options);
      report.set("text", result.text);
      report.set("tokens", result.tokens.size());
      report.set("stopped_by", stopped_by(result));
      report.set_json("tokens_per_second",
                      result.tokens_per_second ? Json(*result.tokens_per_second) : Json());
      report.set_json("prompt_ids", prompt);
      report.set_json("ids", result.tokens);
      return;
    }
    OutputFile output("-");
    if (!replies) output.write(prompt_);
    model.generate(prompt, options, [&](std::string_view text) {
      output.write(text);
      return true;
    });
    output.write("\n");
    output.commit();
  }

  [[nodiscard]] std::vector<gpt::Message> messages() const {
    std::vector<gpt::Message> chat;
    if (!system_.empty()) chat.push_back({"system", system_});
    chat.push_back({"user", prompt_});
    // A file's last line end is no part of a message.
    if (!prompt_file_.empty() && prompt_.ends_with('\n')) chat.back().content.pop_back();
    return chat;
  }

  std::string prompt_;
  std::string prompt_file_;
  std::string system_;
  bool raw_ = false;
  bool ignore_end_ = false;
  int tokens_ = static_cast<int>(gpt::GenerateOptions().tokens);
  GenerationArguments generation_;
};

const Registration<Generate> generate_command("generate", "Continue a text with a language model");

}  // namespace
}  // namespace shoal::cli
