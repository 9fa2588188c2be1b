#pragma once

#include <qpdf/QPDF.hh>

#include "platform/os.h"

namespace shoal::document {

/// Keeps the data of new streams in a temporary file, until qpdf writes them.
class Spool {
 public:
  struct Piece {
    std::int64_t offset = 0;
    std::size_t size = 0;
  };

  Piece add(std::string_view data);

  /// A stream of `pdf`, with the entries of `dictionary`. It must not outlive the spool.
  QPDFObjectHandle stream(QPDF& pdf, Piece piece, const std::string& dictionary) const;

 private:
  File file_;
  std::int64_t size_ = 0;
};

/// What /FlateDecode undoes.
std::string deflated(std::string_view data);

}  // namespace shoal::document
