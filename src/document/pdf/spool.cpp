#include "document/pdf/spool.h"

#include <zlib.h>

#include <cerrno>
#include <qpdf/Pipeline.hh>

#include "base/error_kinds.h"

namespace shoal::document {

Spool::Piece Spool::add(std::string_view data) {
  if (!file_) file_.reset(std::tmpfile());
  if (!file_ || std::fseek(file_.get(), size_, SEEK_SET) != 0 ||
      std::fwrite(data.data(), 1, data.size(), file_.get()) != data.size() ||
      std::fflush(file_.get()) != 0) {
    cannot("write", "a temporary file for the PDF", errno);
  }
  const Piece piece{size_, data.size()};
  size_ += std::ssize(data);
  return piece;
}

QPDFObjectHandle Spool::stream(QPDF& pdf, Piece piece, const std::string& dictionary) const {
  const auto provide = [file = file_.get(), piece](Pipeline* out) {
    std::vector<unsigned char> data(piece.size);
    if (std::fseek(file, piece.offset, SEEK_SET) != 0 ||
        std::fread(data.data(), 1, data.size(), file) != data.size()) {
      cannot("read", "a temporary file for the PDF", errno);
    }
    out->write(data.data(), data.size());
    out->finish();
  };
  QPDFObjectHandle entries = QPDFObjectHandle::parse(dictionary);
  QPDFObjectHandle stream = pdf.newStream();
  stream.replaceDict(entries);
  stream.replaceStreamData(provide, entries.getKey("/Filter"), entries.getKey("/DecodeParms"));
  stream.setFilterOnWrite(false);
  return stream;
}

std::string deflated(std::string_view data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(data.data()), data.size(),
                Z_BEST_COMPRESSION) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

}  // namespace shoal::document
