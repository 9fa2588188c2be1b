#include "document/existing_text.h"
#include "document/source.h"
#include "ocr/pipeline.h"

namespace shoal::document {

struct PageReader::State {
  template <class... File>
  State(std::string file, ExistingText text, const File&... arguments)
      : name(std::move(file)), existing(text), pages(arguments...) {}

  std::string name;
  ExistingText existing;
  image::PageReader pages;
};

PageReader::PageReader(const std::filesystem::path& path, ExistingText text)
    : state_(std::make_unique<State>(path.string(), text, path)) {}

PageReader::PageReader(std::span<const std::byte> bytes, std::string name, ExistingText text)
    : state_(std::make_unique<State>(name, text, bytes, name)) {}

PageReader::~PageReader() = default;

std::optional<Page> PageReader::next() {
  std::optional<image::Page> stored = state_->pages.next(state_->existing == ExistingText::keep);
  if (!stored) return std::nullopt;
  Page page{std::move(stored->image), state_->name, state_->pages.number()};
  page.source = std::make_shared<const Page::Source>(
      Page::Source{std::move(*stored), state_->existing, state_->pages.place()});
  return page;
}

int PageReader::count() const { return state_->pages.count(); }

std::vector<ocr::Line> recognize(const Page& page, const ocr::Reader& reader) {
  if (!page.source) return reader.read(page.image);
  return ocr::Pipeline::of(reader).read(page.image, existing_lines(page.source->stored.text),
                                        page.source->place);
}

}  // namespace shoal::document
