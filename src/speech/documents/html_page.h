#pragma once

#include "speech/documents/html.h"

namespace shoal::speech {

/// Appends a file of HTML or XHTML to `markdown`. Returns the byte at which each `id` starts there.
Anchors append_page(std::string bytes, std::string& markdown);

}  // namespace shoal::speech
