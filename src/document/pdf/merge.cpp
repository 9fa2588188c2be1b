#include "document/pdf/merge.h"

#include <qpdf/QPDFAcroFormDocumentHelper.hh>
#include <qpdf/QPDFOutlineDocumentHelper.hh>
#include <qpdf/QPDFPageDocumentHelper.hh>

namespace shoal::document {
namespace {

/// Names belong to one file's catalogue, so a link or a bookmark gets the place itself.
void resolve_destination(QPDFObjectHandle holder, QPDFOutlineDocumentHelper& names) {
  if (!holder.isDictionary()) return;
  QPDFObjectHandle action = holder.getKey("/A");
  const bool by_action = action.isDictionary() && action.getKey("/S").isNameAndEquals("/GoTo");
  QPDFObjectHandle owner = by_action ? action : holder;
  const std::string key = by_action ? "/D" : "/Dest";
  QPDFObjectHandle name = owner.getKey(key);
  if (!name.isName() && !name.isString()) return;
  QPDFObjectHandle place = names.resolveNamedDest(name);
  if (place.isDictionary()) place = place.getKey("/D");
  if (place.isArray()) owner.replaceKey(key, place);
}

void resolve_bookmarks(std::vector<QPDFOutlineObjectHelper> bookmarks,
                       QPDFOutlineDocumentHelper& names) {
  for (QPDFOutlineObjectHelper& bookmark : bookmarks) {
    resolve_destination(bookmark.getObjectHandle(), names);
    resolve_bookmarks(bookmark.getKids(), names);
  }
}

void append_bookmark(QPDF& pdf, QPDFObjectHandle bookmark) {
  QPDFObjectHandle root = pdf.getRoot().getKey("/Outlines");
  if (!root.isDictionary()) {
    root = pdf.makeIndirectObject(QPDFObjectHandle::parse("<< /Type /Outlines >>"));
    pdf.getRoot().replaceKey("/Outlines", root);
  }
  QPDFObjectHandle last = root.getKey("/Last");
  bookmark.replaceKey("/Parent", root);
  bookmark.replaceKey("/Prev", last);
  if (last.isDictionary()) {
    last.replaceKey("/Next", bookmark);
  } else {
    root.replaceKey("/First", bookmark);
  }
  root.replaceKey("/Last", bookmark);
  root.removeKey("/Count");
}

}  // namespace

void insert_page(QPDF& into, const QPDFObjectHandle& page, QPDFObjectHandle next) {
  if (next.isNull()) {
    into.addPage(page, false);
  } else {
    into.addPageAt(page, true, next);
  }
}

void merge_pdf(QPDF& into, QPDF& from, const QPDFObjectHandle& next) {
  QPDFOutlineDocumentHelper outline(from);
  resolve_bookmarks(outline.getTopLevelOutlines(), outline);
  from.pushInheritedAttributesToPage();
  std::vector<QPDFPageObjectHelper> pages = QPDFPageDocumentHelper(from).getAllPages();
  for (QPDFPageObjectHelper& page : pages) {
    page.getObjectHandle().removeKey("/StructParents");  // it would name the other file's tags
    for (auto& link : page.getAnnotations()) resolve_destination(link.getObjectHandle(), outline);
  }
  // A link to a page that has not been copied yet would be lost, so annotations follow the pages.
  for (QPDFPageObjectHelper& page : pages) {
    QPDFObjectHandle dictionary = page.getObjectHandle();
    const QPDFObjectHandle annotations = dictionary.removeKeyAndGetOld("/Annots");
    insert_page(into, dictionary, next);
    dictionary.replaceKey("/Annots", annotations);
  }

  QPDFAcroFormDocumentHelper new_form(into);
  QPDFAcroFormDocumentHelper old_form(from);
  for (QPDFPageObjectHelper& page : pages) {
    new_form.fixCopiedAnnotations(into.copyForeignObject(page.getObjectHandle()),
                                  page.getObjectHandle(), old_form);
  }
  for (QPDFOutlineObjectHelper& bookmark : outline.getTopLevelOutlines()) {
    if (!bookmark.getObjectHandle().isIndirect()) continue;
    append_bookmark(into, into.copyForeignObject(bookmark.getObjectHandle()));
  }
}

}  // namespace shoal::document
