#pragma once

#include "codec/fit/fit.h"
#include "codec/source.h"

namespace shoal::codec {

/// A scheme under which the whole array's root mean square error, as measured through the decoder,
/// is at most the tolerance's bound and not much less.
Scheme scheme_for_error(Source& source, const Sample& sample, Tolerance tolerance,
                        FitOptions options);

}  // namespace shoal::codec
