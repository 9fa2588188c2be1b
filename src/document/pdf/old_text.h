#pragma once

#include <qpdf/QPDFPageObjectHelper.hh>
#include <set>

namespace shoal::document {

/// Makes way for a new text layer, and leaves the page's look as it is. Unseen text is removed, and
/// visible text is marked as saying nothing. `done` gathers the forms that pages may share.
void silence_text(QPDFPageObjectHelper page, std::set<QPDFObjGen>& done);

}  // namespace shoal::document
