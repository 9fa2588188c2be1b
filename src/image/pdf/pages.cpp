// Poppler draws the pages. It is GPL, so it runs as programs of its own and is never linked, which
// also keeps a hostile file's crash or endless loop out of this process.

#include <algorithm>
#include <cerrno>
#include <sstream>

#include "base/error_kinds.h"
#include "image/formats.h"
#include "image/pdf/file.h"
#include "image/pdf/words.h"
#include "platform/os.h"

namespace shoal::image {
namespace {

constexpr double points_per_inch = 72;
constexpr double usual_dpi = 300;
constexpr double least_dpi = 100;
constexpr double ample_pixels = 36e6;  // A2 at the usual resolution; larger pages get a lower one
constexpr std::chrono::seconds time_limit(120);
constexpr std::size_t max_output = 3 * ImageReader::max_pixels + (1 << 20);

struct Inches {
  double width = 0;
  double height = 0;
};

/// Poppler's first complaint that is more than a warning, and is not among those `known`.
std::string first_error(const std::string& errors, const std::string& known = "") {
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Syntax Warning") || line.starts_with("Fontconfig")) continue;
    if (known.find(line) == known.npos) return line.substr(0, 200);
  }
  return "";
}

ProgramResult run_poppler(std::vector<std::string> words, std::FILE* file) {
  words.emplace_back("/dev/stdin");
  if (words.front() == "pdftotext") words.emplace_back("-");
  if (std::fseek(file, 0, SEEK_SET) != 0) cannot("reread", "the PDF", errno);
  ProgramResult result;
  try {
    result = run_program(std::move(words), file, time_limit, max_output);
  } catch (const Error& error) {
    unsupported("{}\nPDF input needs Poppler. Install it, as with `apt install poppler-utils`.",
                error.what());
  }
  if (result.succeeded) return result;
  if (result.timed_out) fail("the PDF takes over {} seconds to draw", time_limit.count());
  if (result.errors.find("Incorrect password") != std::string::npos) {
    fail("the PDF needs a password; remove it first, as with `qpdf --decrypt --password=...`");
  }
  const std::string cause = first_error(result.errors);
  fail_damaged("PDF", cause.empty() ? "Poppler cannot read it" : cause);
}

std::vector<Inches> page_sizes(const std::string& listing) {
  // The last such line, since the title comes earlier and may hold anything.
  const std::size_t start = ("\n" + listing).rfind("\nPages:");
  std::istringstream lines(start == listing.npos ? "" : listing.substr(start));
  std::vector<Inches> sizes;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string page, number, field, times;
    Inches size;
    words >> page >> number >> field >> size.width >> times >> size.height;
    if (page != "Page" || field != "size:") continue;
    sizes.push_back({size.width / points_per_inch, size.height / points_per_inch});
  }
  if (sizes.empty()) fail_damaged("PDF", "it has no pages");
  return sizes;
}

/// Poppler ignores a page's `user_unit`, the factor by which it is larger than `size`.
double dpi_for(Inches size, double user_unit) {
  const double area = size.width * size.height;
  if (!(area > 0)) fail_damaged("PDF", "a page has no size");
  if (area * least_dpi * least_dpi > ImageReader::max_pixels) {
    fail(
        "a page of {:.0f} x {:.0f} inches is past the limit of {} million pixels at {} dpi; split "
        "it or scale it down",
        size.width, size.height, ImageReader::max_pixels / 1'000'000, least_dpi);
  }
  return std::clamp(std::floor(std::sqrt(ample_pixels / area)), least_dpi,
                    usual_dpi * std::max(user_unit, 1.0));
}

Image decode_ppm(const std::string& file) {
  std::istringstream header(file.substr(0, 64));
  std::string kind;
  int brightest = 0;
  Image image;
  header >> kind >> image.width >> image.height >> brightest;
  const auto start = static_cast<std::size_t>(header.tellg()) + 1;
  if (!header || kind != "P6" ||
      file.size() - start != std::size_t{3} * image.width * image.height) {
    fail_damaged("PDF", "a page cannot be drawn");
  }
  image.pixels.assign(file.begin() + std::ptrdiff_t(start), file.end());
  return image;
}

class PdfPages : public PageReader::Decoder {
 public:
  explicit PdfPages(std::shared_ptr<ByteSource> file) : file_(std::move(file)) {
    const auto require = [](bool done) {
      if (!done) cannot("make", "a temporary copy of the PDF", errno);
    };
    require(copy_ != nullptr);
    file_->read_all([&](std::span<const std::byte> piece) {
      require(std::fwrite(piece.data(), 1, piece.size(), copy_.get()) == piece.size());
    });
    require(std::fflush(copy_.get()) == 0);
    ProgramResult listing = run_poppler({"pdfinfo", "-f", "1", "-l", "999999999"}, copy_.get());
    sizes_ = page_sizes(listing.output);
    repaired_ = std::move(listing.errors);
    units_ = user_units(file_);
    units_.resize(sizes_.size(), 1);
  }

  std::optional<Page> next(bool with_text) override {
    if (done_ == sizes_.size()) return std::nullopt;
    const double unit = units_[done_];
    const double dpi = dpi_for(sizes_[done_++], unit);
    const std::string number = std::to_string(done_);
    const ProgramResult drawn = run_poppler(
        {"pdftoppm", "-cropbox", "-r", fmt::format("{}", dpi), "-f", number, "-l", number},
        copy_.get());
    Page page{.image = decode_ppm(drawn.output), .dpi_down = dpi / unit, .pdf = file_};
    page.image.dpi = page.dpi_down;

    // Poppler skips what it cannot draw, and still succeeds.
    page.flaw = first_error(drawn.errors, repaired_);
    const auto is_white = [](std::uint8_t value) { return value == 255; };
    if (!page.flaw.empty() && std::ranges::all_of(page.image.pixels, is_white)) {
      fail_damaged("PDF", page.flaw);
    }
    if (with_text) {
      const ProgramResult listed =
          run_poppler({"pdftotext", "-cropbox", "-tsv", "-f", number, "-l", number}, copy_.get());
      page.text = parse_words(listed.output, static_cast<float>(dpi / points_per_inch));
    }
    return page;
  }

  [[nodiscard]] int count() const override { return static_cast<int>(sizes_.size()); }

 private:
  std::shared_ptr<ByteSource> file_;
  File copy_{std::tmpfile()};  // Poppler seeks, which a pipe cannot
  std::vector<Inches> sizes_;
  std::vector<double> units_;
  std::string repaired_;  // complaints about the file's structure, which every run repeats
  std::size_t done_ = 0;
};

}  // namespace

std::unique_ptr<PageReader::Decoder> open_pdf(std::shared_ptr<ByteSource> file) {
  return std::make_unique<PdfPages>(std::move(file));
}

}  // namespace shoal::image
