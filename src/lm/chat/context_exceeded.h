#pragma once

#include <shoal/error.h>

#include "base/export.h"

namespace shoal::gpt {

/// What a chat must keep does not fit the model's context. The server tells its clients so.
class SHOAL_PRIVATE_API ContextExceeded : public Error {
 public:
  using Error::Error;
};

}  // namespace shoal::gpt
