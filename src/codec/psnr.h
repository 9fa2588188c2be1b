#pragma once

#include "codec/fit.h"
#include "codec/source.h"

namespace shoal::codec {

/// A scheme under which the whole array's root mean square error, as measured through the decoder,
/// is at most `error` and not much less.
Scheme scheme_for_error(Source& source, const Sample& sample, double error, double fill,
                        FitOptions options);

}  // namespace shoal::codec
