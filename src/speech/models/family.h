#pragma once

// What differs between Kitten, Kokoro and Piper.

#include <shoal/array.h>
#include <shoal/speech.h>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hub/hub.h"

namespace shoal::speech {

struct Tokens {
  std::vector<std::int64_t> ids;
  std::vector<std::size_t> starts;  ///< in `ids`, of each symbol and then of the end
};

/// One of the voices in a mix. The weights add up to 1.
struct Share {
  std::size_t voice;
  float weight;
};

/// Makes the network's inputs for one chunk, which has `characters` characters as text.
using Speaker = std::function<std::map<std::string, Array>(const Tokens& tokens,
                                                           std::size_t characters, float speed)>;

class Family {
 public:
  virtual ~Family() = default;

  /// espeak-ng's name for the phonemes that a voice was trained on.
  [[nodiscard]] virtual std::string phoneme_language(const Voice& voice) const {
    return voice.language;
  }

  /// Rewrites espeak-ng's IPA, or a pause mark, in the model's own symbols.
  [[nodiscard]] virtual std::u32string spell(std::u32string ipa,
                                             std::string_view language) const = 0;

  /// Symbols outside the vocabulary get no token.
  [[nodiscard]] virtual Tokens tokenize(std::u32string_view symbols) const = 0;

  [[nodiscard]] virtual Speaker speaker(const std::vector<Share>& mix) const = 0;

  std::filesystem::path network;
  int sample_rate = 24'000;
  std::vector<Voice> voices;  ///< the default first
  std::map<char32_t, std::vector<std::int64_t>> vocabulary;
  /// The operator that rounds each token's length to whole frames, and the least that it can be.
  std::string_view rounding_operator = "Round";
  float min_frames = 1;

 protected:
  /// Adds the tokens of `symbol`, and returns whether there were any.
  bool append(Tokens& tokens, char32_t symbol) const;
};

/// Tells the family by the files; see `Model::load`. The network is not read.
std::unique_ptr<const Family> open_family(const std::filesystem::path& path,
                                          const std::filesystem::path& voice_folder);

/// A `hub::Check` for a speech model.
void check_download(const hub::Offers& files);

}  // namespace shoal::speech
