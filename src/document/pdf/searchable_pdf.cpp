#include <algorithm>
#include <cmath>
#include <qpdf/Pipeline.hh>
#include <qpdf/QPDFAcroFormDocumentHelper.hh>
#include <qpdf/QPDFWriter.hh>
#include <ranges>
#include <utility>
#include <variant>

#include "base/context.h"
#include "document/pdf/merge.h"
#include "document/pdf/old_text.h"
#include "document/pdf/picture.h"
#include "document/pdf/spool.h"
#include "document/pdf/text_layer.h"
#include "image/pdf/file.h"
#include "ocr/pipeline.h"

namespace shoal::document {
namespace {

using Object = QPDFObjectHandle;

constexpr const char* flate_entries = "<< /Filter /FlateDecode >>";

/// Gives qpdf's exceptions the kind and the file's name that Shoal's have.
template <class Work>
void with_qpdf(std::string_view name, const Work& work) {
  try {
    work();
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& error) {
    fail("{}: the PDF file is damaged: {}", name, error.what());
  } catch (const std::logic_error& error) {
    fail("{}: the PDF file is damaged: {}", name, error.what());
  }
}

bool is_signed(QPDF& pdf) {
  const auto is_signature = [](Object value) {
    return value.isDictionary() && value.hasKey("/ByteRange");
  };
  Object permissions = pdf.getRoot().getKey("/Perms");
  if (permissions.isDictionary()) {
    for (const auto& [name, value] : permissions.getDictAsMap()) {
      if (is_signature(value)) return true;
    }
  }
  Object form = pdf.getRoot().getKey("/AcroForm");
  if (!form.isDictionary()) return false;
  // qpdf lists only the fields that have a widget, which an unseen signature may lack.
  for (Object field : form.getKey("/Fields").getArrayAsVector()) {
    if (field.isDictionary() && is_signature(field.getKey("/V"))) return true;
  }
  return std::ranges::any_of(QPDFAcroFormDocumentHelper(pdf).getFormFields(),
                             [&](auto field) { return is_signature(field.getValue()); });
}

/// From the pixels of the page as a viewer shows it, to its own units.
QPDFMatrix pixels_to_page(QPDFPageObjectHelper page, double pixel) {
  const auto rectangle = [](Object box, Object::Rectangle otherwise) {
    return box.isRectangle() ? box.getArrayAsRectangle() : otherwise;
  };
  const Object::Rectangle media = rectangle(page.getMediaBox(), {0, 0, 612, 792});
  const Object::Rectangle crop = rectangle(page.getCropBox(), media);
  const double left = std::max(crop.llx, media.llx);
  const double right = std::min(crop.urx, media.urx);
  const double bottom = std::max(crop.lly, media.lly);
  const double top = std::min(crop.ury, media.ury);
  double clockwise = 0;
  page.getAttribute("/Rotate", false).getValueAsNumber(clockwise);
  switch ((std::llround(clockwise) % 360 + 360) % 360) {
    case 90:
      return {0, pixel, pixel, 0, left, bottom};
    case 180:
      return {-pixel, 0, 0, pixel, right, bottom};
    case 270:
      return {0, -pixel, -pixel, 0, right, top};
    default:
      return {pixel, 0, 0, -pixel, left, top};
  }
}

/// The page's fonts, which other pages may share.
Object fonts_of(QPDFPageObjectHelper page) {
  Object resources = page.getAttribute("/Resources", false);
  if (!resources.isDictionary()) {
    resources = page.getObjectHandle().replaceKeyAndGetNew("/Resources", Object::newDictionary());
  }
  Object fonts = resources.getKey("/Font");
  return fonts.isDictionary() ? fonts
                              : resources.replaceKeyAndGetNew("/Font", Object::newDictionary());
}

/// Passes on qpdf's many small writes as a few large ones.
class Output : public Pipeline {
 public:
  explicit Output(const std::function<void(std::string_view)>& take)
      : Pipeline("output", nullptr), take_(take) {}

  void write(const unsigned char* data, std::size_t size) override {
    pending_.append(reinterpret_cast<const char*>(data), size);
    if (pending_.size() >= 1U << 20U) flush();
  }

  void finish() override {}  // qpdf calls it from destructors, where nothing may throw

  void flush() { take_(std::exchange(pending_, {})); }

 private:
  const std::function<void(std::string_view)>& take_;
  std::string pending_;
};

/// A PDF among the inputs.
struct InputPdf {
  std::string name;
  std::shared_ptr<ByteSource> file;
  std::shared_ptr<QPDF> pdf = {};
  std::string font_name = "/ShoalHidden";
  std::vector<Object> pages_with_text = {};
  std::set<QPDFObjGen> silenced = {};
};

struct InputImage {
  std::string dictionary;
  Spool::Piece pixels;
  Spool::Piece text;
  std::string operators;
  double width = 0;
  double height = 0;
};

}  // namespace

struct SearchablePdf::State {
  void add_image(const Page& page) {
    const Picture picture(page);
    const QPDFMatrix matrix(picture.width / page.image.width, 0, 0,
                            -picture.height / page.image.height, 0, picture.height);
    inputs.emplace_back(InputImage{picture.dictionary, spool.add(picture.data),
                                   spool.add(text_layer(page.lines, matrix, font, "/Hidden")),
                                   picture.operators, picture.width, picture.height});
  }

  InputPdf& input_of(const Page& page) {
    const std::shared_ptr<ByteSource>& file = page.source->stored.pdf;
    for (auto& input : inputs | std::views::reverse) {
      auto* known = std::get_if<InputPdf>(&input);
      if (known != nullptr && known->file == file) return *known;
    }
    InputPdf input{page.file, file, image::parse_pdf(file)};
    if (!invalidate_signatures && is_signed(*input.pdf)) {
      fail(
          "{}: the PDF is signed, and adding text would break the signature; to do so anyway, "
          "choose to invalidate signatures (--invalidate-signatures)",
          page.file);
    }
    for (const Object& each : input.pdf->getAllPages()) {
      while (fonts_have(each, input.font_name) ||
             fonts_have(each, HiddenFont::tall_name(input.font_name))) {
        input.font_name += '+';
      }
    }
    if (base) file->close();  // there may be more inputs than a process has descriptors
    if (!base) base = input.pdf;
    return std::get<InputPdf>(inputs.emplace_back(std::move(input)));
  }

  static bool fonts_have(const Object& page, const std::string& name) {
    Object resources = QPDFPageObjectHelper(page).getAttribute("/Resources", false);
    return resources.isDictionary() && resources.getKey("/Font").isDictionary() &&
           resources.getKey("/Font").hasKey(name);
  }

  // The text goes before the page's own content, which may leave the graphics state changed.
  void add_text(const Page& page) {
    InputPdf& input = input_of(page);
    const std::vector<Object>& pages = input.pdf->getAllPages();
    if (page.number > std::ssize(pages)) throw std::runtime_error("its list of pages is broken");
    Object target = pages[page.number - 1];
    if (page.source->existing == ExistingText::redo) silence_text(target, input.silenced);
    const double pixel = 72 / (page.source->stored.dpi_down * image::user_unit(target));
    const std::string text =
        text_layer(page.lines, pixels_to_page(target, pixel), font, input.font_name);
    if (text.empty()) return;
    target.addPageContents(spool.stream(*input.pdf, spool.add(text), flate_entries), true);
    input.pages_with_text.push_back(target);
  }

  Object page_of(const InputImage& image, HiddenFont::Objects hidden) {
    Object text =
        image.text.size > 0 ? spool.stream(*base, image.text, flate_entries) : base->newStream("");
    return base->makeIndirectObject(Object::parse(
        base.get(),
        fmt::format("<< /Type /Page /MediaBox [0 0 {:.4f} {:.4f}] /Contents [{} {}] "
                    "/Resources << /XObject << /Scan {} >> /Font << /Hidden {} {} {} >> >> >>",
                    image.width, image.height, base->newStream(image.operators).unparse(),
                    text.unparse(), spool.stream(*base, image.pixels, image.dictionary).unparse(),
                    hidden.plain.unparse(), HiddenFont::tall_name("/Hidden"),
                    hidden.tall.unparse())));
  }

  /// The first PDF takes in the other inputs, so all else in it stays.
  void assemble() {
    Object next = base ? base->getAllPages().at(0) : Object::newNull();
    if (!base) {
      base = QPDF::create();
      base->emptyPDF();
    }
    const HiddenFont::Objects hidden = font.add_to(*base);
    for (auto& input : inputs) {
      if (const auto* image = std::get_if<InputImage>(&input)) {
        insert_page(*base, page_of(*image, hidden), next);
        continue;
      }
      InputPdf& other = std::get<InputPdf>(input);
      if (other.pdf == base) {
        next = Object::newNull();
      } else {
        with_qpdf(other.name, [&] { merge_pdf(*base, *other.pdf, next); });
        if (other.pdf->getRoot().hasKey("/StructTreeRoot")) {
          notice(other.name + ": its tags are left out, since only the first PDF's can be kept");
        }
      }
      for (const Object& page : other.pages_with_text) {
        Object fonts = fonts_of(other.pdf == base ? page : base->copyForeignObject(page));
        fonts.replaceKey(other.font_name, hidden.plain);
        fonts.replaceKey(HiddenFont::tall_name(other.font_name), hidden.tall);
      }
    }
  }

  bool invalidate_signatures = false;
  Spool spool;
  HiddenFont font;
  std::vector<std::variant<InputImage, InputPdf>> inputs;
  std::shared_ptr<QPDF> base;
};

SearchablePdf::SearchablePdf(bool invalidate_signatures) : state_(std::make_unique<State>()) {
  state_->invalidate_signatures = invalidate_signatures;
}

SearchablePdf::~SearchablePdf() = default;

void SearchablePdf::add(const Page& page) {
  if (page.source && page.source->stored.pdf) {
    with_qpdf(page.file, [&] { state_->add_text(page); });
  } else {
    ocr::check_image(page.image);
    if (page.image.pixels.empty()) fail("a PDF cannot have a page of no pixels");
    state_->add_image(page);
  }
}

void SearchablePdf::write(const std::function<void(std::string_view)>& take) {
  if (state_->inputs.empty()) fail("a PDF needs at least one page");
  Output output(take);
  with_qpdf("the input", [&] {
    state_->assemble();
    QPDFWriter writer(*state_->base);
    writer.setOutputPipeline(&output);
    writer.setDecodeLevel(qpdf_dl_none);
    writer.setNewlineBeforeEndstream(true);  // as PDF/A asks
    writer.setDeterministicID(!state_->base->isEncrypted());
    writer.setExtraHeaderText("%\xf0\xf1\xf2\xf3\n");  // tells Shoal's files from others
    for (auto& input : state_->inputs) {
      const auto* other = std::get_if<InputPdf>(&input);
      if (other != nullptr) writer.setMinimumPDFVersion(other->pdf->getPDFVersion());
    }
    writer.write();
  });
  // qpdf takes a read that failed for damage, and goes on.
  for (auto& input : state_->inputs) {
    if (const auto* other = std::get_if<InputPdf>(&input)) other->file->require_unchanged();
  }
  output.flush();
}

}  // namespace shoal::document
