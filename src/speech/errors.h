#pragma once

// Errors of speech that the server tells apart.

#include "base/error.h"

namespace shoal::speech {

/// The text is blank, or has only marks.
class SHOAL_PRIVATE_API NothingToSay : public Error {
 public:
  using Error::Error;
};

/// A folder of voices was given to a model that has its own.
class SHOAL_PRIVATE_API UnusedVoiceFolder : public Error {
 public:
  using Error::Error;
};

}  // namespace shoal::speech
