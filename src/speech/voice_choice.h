#pragma once

#include <shoal/speech.h>

#include <string>
#include <vector>

#include "speech/models/family.h"

namespace shoal::speech {

/// What `Options::voice` and `Options::language` come to. A mix speaks its first voice's language.
struct VoiceChoice {
  /// Throws for an unknown voice, with a list of the known ones.
  VoiceChoice(const Family& family, const Options& options);

  std::vector<Share> mix;
  std::string text_language;     ///< decides how numbers and dates are read
  std::string phoneme_language;  ///< as espeak-ng names it
};

}  // namespace shoal::speech
