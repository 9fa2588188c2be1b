#include "image/pdf/file.h"

#include <algorithm>
#include <qpdf/InputSource.hh>
#include <qpdf/QPDF.hh>

namespace shoal::image {
namespace {

class PdfInput : public InputSource {
 public:
  explicit PdfInput(std::shared_ptr<const ByteSource> file) : file_(std::move(file)) {}

  [[nodiscard]] const std::string& getName() const override { return name_; }
  qpdf_offset_t tell() override { return position_; }
  void rewind() override { position_ = 0; }
  void unreadCh(char /*character*/) override { position_ -= position_ > 0 ? 1 : 0; }

  void seek(qpdf_offset_t offset, int whence) override {
    const qpdf_offset_t from = whence == SEEK_CUR ? position_ : whence == SEEK_END ? size() : 0;
    if (offset < -from || offset > INT64_MAX - from) throw std::runtime_error("a bad offset");
    position_ = from + offset;
  }

  std::size_t read(char* out, std::size_t count) override {
    last_offset = std::min(position_, size());
    std::size_t done = 0;
    while (done < count && position_ < size()) {
      const std::size_t copied = ahead().copy(out + done, count - done);
      done += copied;
      position_ += qpdf_offset_t(copied);
    }
    return done;
  }

  qpdf_offset_t findAndSkipNextEOL() override {
    const auto at_line_end = [this] { return ahead()[0] == '\r' || ahead()[0] == '\n'; };
    while (position_ < size() && !at_line_end()) ++position_;
    const qpdf_offset_t found = position_;
    while (position_ < size() && at_line_end()) ++position_;
    return found;
  }

 private:
  [[nodiscard]] qpdf_offset_t size() const { return qpdf_offset_t(file_->size()); }

  /// Some bytes from the position on. qpdf reads a few at a time, so they are buffered.
  std::string_view ahead() {
    if (position_ < buffer_start_ || position_ >= buffer_start_ + std::ssize(buffer_)) {
      buffer_ = file_->read(position_, 16 << 10);
      buffer_start_ = position_;
    }
    return std::string_view(buffer_).substr(position_ - buffer_start_);
  }

  std::shared_ptr<const ByteSource> file_;
  std::string name_;
  std::string buffer_;
  qpdf_offset_t buffer_start_ = 0;
  qpdf_offset_t position_ = 0;
};

}  // namespace

std::shared_ptr<QPDF> parse_pdf(std::shared_ptr<const ByteSource> file) {
  const std::shared_ptr<QPDF> pdf = QPDF::create();
  pdf->setSuppressWarnings(true);
  pdf->processInputSource(std::make_shared<PdfInput>(std::move(file)));
  return pdf;
}

double user_unit(QPDFObjectHandle page) {
  double unit = 1;
  page.getKey("/UserUnit").getValueAsNumber(unit);
  return unit > 0 ? unit : 1;
}

std::vector<double> user_units(std::shared_ptr<const ByteSource> file) try {
  const std::shared_ptr<QPDF> pdf = parse_pdf(std::move(file));
  std::vector<double> units;
  std::ranges::transform(pdf->getAllPages(), std::back_inserter(units), user_unit);
  return units;
} catch (const std::exception&) {
  return {};  // Poppler may still draw the pages
}

}  // namespace shoal::image
