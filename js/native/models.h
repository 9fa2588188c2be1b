#pragma once

// What the modules that load models share.

#include <shoal/hub.h>
#include <shoal/precision.h>

#include "entry.h"

namespace shoal::web {

using Download = std::filesystem::path (*)(const std::string&, const hub::Progress&);

/// The path of the request's model. The worker has put the page's own files in place, and any other
/// is downloaded, and kept in the browser's cache.
std::filesystem::path locate_model(const val& request, Download download);

Precision precision_of(const val& request, Precision usual);

}  // namespace shoal::web
