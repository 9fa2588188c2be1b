// A logistic regression on a word's context. scripts/learn_homographs.py learns the table, and has
// the same features.

#include "speech/english/homographs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <unordered_map>

#include "speech/text/regex.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

struct Senses {
  /// The letters under which it shares weights with other words.
  std::string_view groups;
  std::array<std::string, 2> phonemes;
};

struct HomographTable {
  HomographTable() {
    const std::unordered_map<std::string, std::string_view> groups = {
        {"v", "VN"}, {"a", "VA"}, {"s", "VS"}, {"p", "P"}, {"c", "C"}, {"-", ""}};
    std::istringstream lines(
#include "speech/english/homographs.inc"
    );
    for (std::string line; std::getline(lines >> std::ws, line);) {
      std::istringstream fields(line);
      std::string kind;
      std::string name;
      fields >> kind >> name;
      for (std::string item; fields >> item;) {
        if (kind == "class") classes[item] = name;
        if (kind == "weights") fields >> weights[fmt::format("{} {}", name, item)];
        if (kind != "sense") continue;
        senses[name].groups = groups.at(item);
        fields >> senses[name].phonemes[0] >> senses[name].phonemes[1];
      }
    }
  }

  std::unordered_map<std::string, Senses> senses;
  std::unordered_map<std::string, std::string> classes;
  /// By their owner and their feature. A positive one speaks for the second sense.
  std::unordered_map<std::string, int> weights;
};

const HomographTable& table() {
  static const HomographTable parsed;
  return parsed;
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

std::string class_of(std::string_view token, const std::string& word, bool is_first) {
  static const Regex letter(R"(\p{L})");
  if (!letter.match_at(token)) return is_among(token, {",", "—"}) ? "," : ".";
  if (const auto known = table().classes.find(word); known != table().classes.end()) {
    return known->second;
  }
  if (token != word && !is_first && !word.ends_with("'s")) return "NAME";
  for (const std::string_view end :
       {"'s", "ly", "ed", "ing", "tion", "ss", "al", "ic", "ous", "ive", "er", "s"}) {
    if (word.ends_with(end) && word.size() > end.size() + 2) return fmt::format("-{}", end);
  }
  return "-";
}

/// The tokens around one, by their distance from it.
class Context {
 public:
  Context(const std::vector<std::string>& words, const std::vector<std::string>& classes,
          std::int64_t at)
      : words_(words), classes_(classes), at_(at) {}

  [[nodiscard]] std::vector<std::string> grammar(bool is_lower_case) const {
    int head = -1;
    while (is_among(kind(head), {"ADVERB", "NOT", "-ly"})) --head;
    int verb = head;
    while (!is_among(kind(verb), {".", "TO", "MODAL", "DO", "HAVE", "BE", "WAS", "PAST", "-ed"})) {
      --verb;
    }
    const bool is_past = std::ranges::any_of(classes_, [&](const std::string& name) {
      return &name != &classes_[at_] && is_among(name, {"WAS", "PAST", "-ed"});
    });
    return {"any",
            is_lower_case     ? "case=lower"
            : kind(-1) == "." ? "case=first"
                              : "case=capital",
            fmt::format("l={}", word(-1)),
            fmt::format("r={}", word(1)),
            fmt::format("ll={}", word(-2)),
            fmt::format("L={}", kind(-1)),
            fmt::format("R={}", kind(1)),
            fmt::format("LL={}+{}", kind(-2), kind(-1)),
            fmt::format("RR={}+{}", kind(1), kind(2)),
            fmt::format("LR={}+{}", kind(-1), kind(1)),
            fmt::format("head={}", kind(head)),
            fmt::format("heads={}+{}", kind(head - 1), kind(head)),
            fmt::format("verb={}+{}", kind(verb), kind(head)),
            fmt::format("past={:d}+{}", is_past, kind(head))};
  }

  [[nodiscard]] std::set<std::string> nearby() const {
    constexpr int reach = 7;
    std::set<std::string> features;
    for (int step = -reach; step <= reach; ++step) {
      if (step != 0 && kind(step).starts_with('-'))
        features.insert(fmt::format("near={}", word(step)));
    }
    return features;
  }

 private:
  [[nodiscard]] std::string_view kind(int step) const {
    const std::int64_t place = at_ + step;
    return place >= 0 && place < std::ssize(classes_) ? std::string_view(classes_[place]) : ".";
  }

  [[nodiscard]] std::string_view word(int step) const {
    return is_among(kind(step), {".", ",", "NUMBER"}) ? kind(step) : words_[at_ + step];
  }

  const std::vector<std::string>& words_;
  const std::vector<std::string>& classes_;
  std::int64_t at_;
};

int weight_of(std::string_view owner, std::string_view feature) {
  const auto known = table().weights.find(fmt::format("{} {}", owner, feature));
  return known == table().weights.end() ? 0 : known->second;
}

}  // namespace

std::vector<std::string_view> choose_homographs(const std::vector<std::string_view>& tokens,
                                                bool is_american) {
  // In a sentence that is all capitals, those mark no names.
  static const Regex lower_case(R"(\p{Ll})");
  const bool is_shouted =
      std::ranges::none_of(tokens, [](std::string_view token) { return lower_case.is_in(token); });
  std::vector<std::string> words;
  std::vector<std::string> classes;
  for (const std::string_view token : tokens) {
    words.push_back(fold_case(token));
    classes.push_back(class_of(is_shouted ? words.back() : token, words.back(), classes.empty()));
  }

  std::vector<std::string_view> chosen(tokens.size());
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto senses = table().senses.find(words[at]);
    if (senses == table().senses.end()) continue;
    const Context context(words, classes, static_cast<std::int64_t>(at));
    int score = 0;
    for (const std::string& feature : context.grammar(is_shouted || tokens[at] == words[at])) {
      score += weight_of(words[at], feature);
      for (const char& group : senses->second.groups) score += weight_of({&group, 1}, feature);
    }
    for (const std::string& feature : context.nearby()) score += weight_of(words[at], feature);
    const std::string_view accents = senses->second.phonemes.at(score > 0 ? 1 : 0);
    const std::size_t slash = accents.find('/');
    chosen[at] = is_american ? accents.substr(0, slash) : accents.substr(slash + 1);
  }
  return chosen;
}

}  // namespace shoal::speech
