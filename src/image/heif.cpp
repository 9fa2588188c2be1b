// HEIC and AVIF, through the system's libheif. It is loaded on first use: Debian's build links
// x265, which is under the GPL, so no wheel could carry it.

#include <libheif/heif.h>

#include <algorithm>

#include "base/error.h"
#include "image/formats.h"
#include "image/samples.h"
#include "platform/shared_library.h"

namespace shoal::image {
namespace {

void* heif_symbol(const char* name) {
  static void* const library = load_library("libheif.so.1");
  void* const symbol = library != nullptr ? find_symbol(library, name) : nullptr;
  if (symbol != nullptr) return symbol;
  unsupported(
      "HEIC and AVIF need libheif 1.13 or later. Install it, as with `apt install libheif1`.");
}

#define HEIF(name) reinterpret_cast<decltype(&heif_##name)>(heif_symbol("heif_" #name))

template <class T>
using HeifOwned = std::unique_ptr<T, void (*)(const T*)>;

/// The file is a row of boxes, each of which starts with its length.
bool lacks_its_end(Bytes file) {
  while (file.size() >= 8) {
    const bool is_wide = big_endian(file, 0, 4) == 1;
    if (is_wide && file.size() < 16) return true;
    const std::size_t length = big_endian(file, is_wide ? 12 : 0, 4);
    if (length < 8) return false;
    if (length > file.size()) return true;
    file = file.subspan(length);
  }
  return false;
}

class HeifPages : public PageReader::Decoder {
 public:
  explicit HeifPages(Bytes file)
      : file_(file), format_(as_text(file).substr(8, 3) == "avi" ? "AVIF" : "HEIC") {
    static const heif_error started = HEIF(init)(nullptr);
    static_cast<void>(started);  // a plug-in that fails matters only to a file that needs it
    context_.reset(HEIF(context_alloc)());
    check(HEIF(context_read_from_memory_without_copy)(context_.get(), file.data(), file.size(),
                                                      nullptr));
    images_.resize(HEIF(context_get_number_of_top_level_images)(context_.get()));
    if (images_.empty()) fail_damaged(format_, "it has no picture");
    HEIF(context_get_list_of_top_level_image_IDs)(context_.get(), images_.data(), count());
  }

  // libheif applies the file's rotation and mirroring, which overrule EXIF's.
  std::optional<Page> next(bool /*with_text*/) override {
    if (done_ == images_.size()) return std::nullopt;
    heif_image_handle* handle = nullptr;
    check(HEIF(context_get_image_handle)(context_.get(), images_[done_++], &handle));
    const HeifOwned<heif_image_handle> handle_owner(handle, HEIF(image_handle_release));
    check_size(HEIF(image_handle_get_width)(handle), HEIF(image_handle_get_height)(handle));

    const bool has_alpha = HEIF(image_handle_has_alpha_channel)(handle) != 0;
    heif_image* decoded = nullptr;
    check(HEIF(decode_image)(handle, &decoded, heif_colorspace_RGB,
                             has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB,
                             nullptr));
    const HeifOwned<heif_image> image_owner(decoded, HEIF(image_release));
    int stride = 0;
    const std::uint8_t* rows =
        HEIF(image_get_plane_readonly)(decoded, heif_channel_interleaved, &stride);
    if (rows == nullptr) fail_damaged(format_, "its pixels cannot be decoded");
    Samples<std::uint8_t> samples(HEIF(image_get_width)(decoded, heif_channel_interleaved),
                                  HEIF(image_get_height)(decoded, heif_channel_interleaved),
                                  has_alpha ? 4 : 3);
    for (int y = 0; y < samples.height; ++y) {
      std::copy_n(rows + std::ptrdiff_t{y} * stride, samples.row_length(), samples.row(y));
    }
    const bool premultiplied = HEIF(image_handle_is_premultiplied_alpha)(handle) != 0;
    return Page{.image = flatten(std::move(samples),
                                 premultiplied ? Alpha::premultiplied : Alpha::straight)};
  }

  [[nodiscard]] int count() const override { return static_cast<int>(images_.size()); }

 private:
  void check(const heif_error& error) const {
    if (error.code == heif_error_Ok) return;
    if (lacks_its_end(file_)) fail_cut_off(format_);
    const std::string_view message = error.message;
    const std::string_view cause = message.substr(0, message.find('\n'));
    constexpr int no_plugin = 11;
    if (error.code != heif_error_Unsupported_feature && int{error.code} != no_plugin &&
        error.code != heif_error_Unsupported_filetype) {
      fail_damaged(format_, cause);
    }
    unsupported("libheif {} cannot decode this {} file ({}); convert it to JPEG or PNG",
                HEIF(get_version)(), format_, cause);
  }

  Bytes file_;
  std::string_view format_;
  std::unique_ptr<heif_context, void (*)(heif_context*)> context_{nullptr, HEIF(context_free)};
  std::vector<heif_item_id> images_;
  std::size_t done_ = 0;
};

#undef HEIF

}  // namespace

std::unique_ptr<PageReader::Decoder> open_heif(Bytes file) {
  return std::make_unique<HeifPages>(file);
}

}  // namespace shoal::image
