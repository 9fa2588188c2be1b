#include <atomic>
#include <climits>
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/error_kinds.h"
#include "chat_turn.h"
#include "command.h"
#include "commands/chat_input.h"
#include "commands/generate_options.h"
#include "platform/files.h"

namespace shoal::cli {
namespace {

/// While this lives, Ctrl-C stops the reply. A second one ends the program.
class ReplyInterrupt {
 public:
  ReplyInterrupt() {
    pressed_ = false;
    usual_ = std::signal(SIGINT, [](int) {
      pressed_ = true;
      std::signal(SIGINT, usual_);
    });
  }
  ~ReplyInterrupt() { std::signal(SIGINT, usual_); }
  ReplyInterrupt(const ReplyInterrupt&) = delete;
  ReplyInterrupt& operator=(const ReplyInterrupt&) = delete;

  [[nodiscard]] bool pressed() const { return pressed_; }

 private:
  static inline std::atomic<bool> pressed_;
  static inline std::atomic<void (*)(int)> usual_;
};

void tell(std::string_view message) {
  std::fputs(fmt::format("shoal: {}\n", message).c_str(), stderr);
}

class Chat : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("--system", system_, "The system message").shown_as("TEXT");
    arguments.add("--tokens", tokens_, "The most tokens in a reply; by default, all that fit")
        .shown_as("N")
        .between(1, INT_MAX);
    generation_.declare(arguments);
  }

  void list_files(FileGuard& files, const Report& report) override {
    files.input("-");
    if (!report.wanted()) files.output("the text", "-");
  }

  void run(Report& report) override {
    options_ = generation_.options();
    const gpt::Model model = generation_.load_model();
    if (!model.is_chat()) {
      fail("the model has no chat template; `shoal generate` continues a text with it");
    }
    if (!report.wanted()) output_.emplace("-");
    if (on_terminal_) {
      std::fputs(
          "Type a message, or several lines between two lines of \"\"\".\n"
          "/clear forgets the chat, Ctrl-C stops a reply, and /exit or Ctrl-D ends.\n",
          stderr);
    }

    Json turns = Json::array();
    forget_chat();
    for (InputLines input; const std::optional<std::string> line = ask(input, "\n> ");) {
      if (*line == "/exit") break;
      if (*line == "/clear") {
        forget_chat();
      } else if (line->find_first_not_of(" \t") != line->npos) {
        if (Json turn = reply(model, *line == quotes ? quoted_lines(input) : *line);
            !turn.is_null()) {
          turns.push_back(std::move(turn));
        }
      }
    }
    if (output_) output_->commit();
    report.set_json("turns", turns);
  }

  std::optional<std::string> ask(InputLines& input, const char* prompt) const {
    if (on_terminal_) std::fputs(prompt, stderr);
    std::optional<std::string> line = input.next();
    if (on_terminal_ && !line) std::fputs("\n", stderr);
    return line;
  }

  std::string quoted_lines(InputLines& input) const {
    std::string text;
    for (auto line = ask(input, ". "); line && *line != quotes; line = ask(input, ". ")) {
      text += *line + "\n";
    }
    if (!text.empty()) text.pop_back();
    return text;
  }

  void forget_chat() {
    messages_.clear();
    if (!system_.empty()) messages_.push_back({"system", system_});
  }

  /// Adds the message, and drops those that no longer fit. At a terminal, a message that the model
  /// cannot take is refused, and the chat goes on.
  std::optional<ChatTurn> add_message(const gpt::Model& model, const std::string& text) {
    messages_.push_back({"user", text});
    try {
      ChatTurn turn =
          next_turn(model, messages_, tokens_ > 0 ? std::optional(tokens_) : std::nullopt);
      if (const std::int64_t dropped = turn.prompt.dropped; dropped > 0) {
        const auto oldest = messages_.begin() + (system_.empty() ? 0 : 1);
        messages_.erase(oldest, oldest + dropped);
        tell(fmt::format("dropped the oldest {} messages, to fit the context of {} tokens", dropped,
                         model.context()));
      }
      return turn;
    } catch (const Error& error) {
      if (!on_terminal_) throw;
      messages_.pop_back();
      tell(error.what());
      return std::nullopt;
    }
  }

  /// Gives the turn's entry in the report, or null if the message was refused.
  Json reply(const gpt::Model& model, const std::string& text) {
    const std::optional<ChatTurn> turn = add_message(model, text);
    if (!turn) return nullptr;
    options_.tokens = turn->most_tokens;
    std::optional<ReplyInterrupt> interrupt;
    if (on_terminal_) interrupt.emplace();
    const auto interrupted = [&] { return interrupt && interrupt->pressed(); };
    const gpt::Generation result =
        model.generate(turn->prompt.tokens, options_, [&](std::string_view piece) {
          if (output_) output_->write(piece);
          return !interrupted();
        });
    if (output_) output_->write("\n");
    if (std::ssize(result.tokens) == turn->most_tokens && turn->most_tokens != tokens_) {
      tell("the reply was cut at the end of the model's context");
    }
    ++options_.seed;  // or the same question would get the same answer after /clear
    messages_.push_back({"assistant", result.text});
    return {{"text", result.text},
            {"tokens", result.tokens.size()},
            {"stopped_by", interrupted() ? "interrupt" : stopped_by(result)},
            {"prompt_tokens", turn->prompt.tokens.size()},
            {"cached_tokens", result.cached_tokens},
            {"dropped_messages", turn->prompt.dropped}};
  }

  static constexpr std::string_view quotes = R"(""")";

  std::string system_;
  int tokens_ = 0;
  GenerationArguments generation_;

  bool on_terminal_ = is_terminal(stdin);
  gpt::GenerateOptions options_;
  std::vector<gpt::Message> messages_;
  std::optional<OutputFile> output_;
};

const Registration<Chat> chat_command("chat", "Chat with a language model");

}  // namespace
}  // namespace shoal::cli
