#include "document/pdf/old_text.h"

#include <qpdf/QPDF.hh>

namespace shoal::document {
namespace {

/// Copies a content stream, but for its text and what stands in for that text.
class TextSilencer : public QPDFObjectHandle::TokenFilter {
 public:
  void handleToken(const QPDFTokenizer::Token& token) override {
    const auto type = token.getType();
    if (type == QPDFTokenizer::tt_integer) last_integer_ = token.getValue();
    const bool replaces_text = type == QPDFTokenizer::tt_name && token.getValue() == "/ActualText";
    operation_ += replaces_text ? "/FormerText" : token.getRawValue();
    if (type == QPDFTokenizer::tt_word) finish_operation(token.getValue());
  }

  void handleEOF() override {
    end_text_object();
    result_ += operation_;
  }

  [[nodiscard]] bool had_text() const { return had_text_; }
  [[nodiscard]] const std::string& result() const { return result_; }

 private:
  void finish_operation(const std::string& name) {
    if (name == "q") unseen_.push_back(unseen_.back());
    if (name == "Q" && unseen_.size() > 1) unseen_.pop_back();
    if (name == "Tr") unseen_.back() = last_integer_ == "3";
    if (name == "Tj" || name == "TJ" || name == "'" || name == "\"") {
      had_text_ = true;
      // Unseen text still moves the pen for the visible text after it, and " sets the spacing.
      shows_text_ |= !unseen_.back() || name == "\"";
      silenced_ += " /Span <</ActualText ()>> BDC " + operation_ + " EMC ";
    } else {
      silenced_ += operation_;
      without_text_ += operation_;
    }
    operation_.clear();
    if (name == "ET") end_text_object();
  }

  void end_text_object() {
    result_ += shows_text_ ? silenced_ : without_text_;
    silenced_.clear();
    without_text_.clear();
    shows_text_ = false;
  }

  std::vector<bool> unseen_{false};  // for each saved graphics state
  std::string last_integer_;
  std::string operation_;
  // Two versions of all since the last text object.
  std::string silenced_;
  std::string without_text_;
  bool shows_text_ = false;
  bool had_text_ = false;
  std::string result_;
};

}  // namespace

void silence_text(QPDFPageObjectHelper page, std::set<QPDFObjGen>& done) {
  TextSilencer own;
  page.filterContents(&own);
  QPDFObjectHandle dictionary = page.getObjectHandle();
  if (own.had_text()) {
    dictionary.replaceKey("/Contents", dictionary.getQPDF().newStream(own.result()));
  }
  page.forEachFormXObject(true, [&](QPDFObjectHandle& form, QPDFObjectHandle&, const std::string&) {
    if (!done.insert(form.getObjGen()).second) return;
    TextSilencer silencer;
    QPDFPageObjectHelper(form).filterContents(&silencer);
    if (!silencer.had_text()) return;
    form.replaceStreamData(silencer.result(), QPDFObjectHandle::newNull(),
                           QPDFObjectHandle::newNull());
  });
}

}  // namespace shoal::document
