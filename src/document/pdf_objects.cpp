#include "document/pdf_objects.h"

#include <zlib.h>

#include <utility>

#include "base/error.h"

namespace shoal::document {

PdfObjects::PdfObjects() : pending_(pdf_start) {}

int PdfObjects::reserve() {
  offsets_.push_back(0);
  return static_cast<int>(offsets_.size());
}

void PdfObjects::set(int number, std::string_view value) {
  offsets_[number - 1] = taken_ + pending_.size();
  pending_.append(fmt::format("{} 0 obj\n", number)).append(value).append("\nendobj\n");
}

int PdfObjects::add(std::string_view value) {
  const int number = reserve();
  set(number, value);
  return number;
}

int PdfObjects::add_stream(std::string_view entries, std::string_view data) {
  return add(fmt::format("<< {} /Length {} >>\nstream\n{}\nendstream", entries, data.size(), data));
}

int PdfObjects::add_compressed_stream(std::string_view entries, std::string_view data) {
  return add_stream(fmt::format("{} /Filter /FlateDecode", entries), deflated(data).value());
}

void PdfObjects::end(int catalogue) {
  const std::size_t table = taken_ + pending_.size();
  if (table >= 10'000'000'000) fail("a PDF holds at most 10 GB; split the pages among several");
  pending_ += fmt::format("xref\n0 {}\n0000000000 65535 f \n", offsets_.size() + 1);
  for (const std::size_t offset : offsets_) pending_ += fmt::format("{:010} 00000 n \n", offset);
  pending_ += fmt::format("trailer\n<< /Size {} /Root {} 0 R >>\nstartxref\n{}\n%%EOF\n",
                          offsets_.size() + 1, catalogue, table);
}

std::string PdfObjects::take() {
  taken_ += pending_.size();
  return std::exchange(pending_, {});
}

std::optional<std::string> deflated(std::string_view data, std::size_t limit) {
  uLongf size = std::min<std::size_t>(compressBound(data.size()), limit);
  std::string packed(size, '\0');
  const int status = compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                              reinterpret_cast<const Bytef*>(data.data()), data.size());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK) return std::nullopt;
  packed.resize(size);
  return packed;
}

std::string hex_utf16(std::u32string_view text) {
  std::string digits;
  for (const std::uint32_t point : text) {
    const std::uint32_t high = point - 0x10000;
    digits += point < 0x10000
                  ? fmt::format("{:04X}", point)
                  : fmt::format("{:04X}{:04X}", 0xd800 + (high >> 10U), 0xdc00 + (high & 0x3ffU));
  }
  return digits;
}

}  // namespace shoal::document
