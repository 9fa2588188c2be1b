#pragma once

#include <qpdf/QPDF.hh>

namespace shoal::document {

/// Copies the pages of `from`, with their links, form fields and bookmarks. They go before the page
/// `next` of `into`, or at its end if that is null. `from` must live until `into` is written.
void merge_pdf(QPDF& into, QPDF& from, const QPDFObjectHandle& next);

/// Adds one page at such a place.
void insert_page(QPDF& into, const QPDFObjectHandle& page, QPDFObjectHandle next);

}  // namespace shoal::document
