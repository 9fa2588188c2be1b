#pragma once

// A PDF's objects, through qpdf.

#include <vector>

#include "platform/byte_source.h"

class QPDF;
class QPDFObjectHandle;

namespace shoal::image {

/// Objects are read from `file` as they are needed. This and their use throw qpdf's exceptions.
std::shared_ptr<QPDF> parse_pdf(std::shared_ptr<const ByteSource> file);

/// The length of a page's unit, in points.
double user_unit(QPDFObjectHandle page);

/// That of each page. Empty if qpdf cannot read the file.
std::vector<double> user_units(std::shared_ptr<const ByteSource> file);

}  // namespace shoal::image
