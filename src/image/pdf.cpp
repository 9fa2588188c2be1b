// Poppler draws the pages. It is GPL, so it runs as programs of its own and is never linked, which
// also keeps a hostile file's crash or endless loop out of this process.

#include <algorithm>
#include <cerrno>
#include <sstream>

#include "base/error_kinds.h"
#include "image/formats.h"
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

double dpi_for(Inches size) {
  const double area = size.width * size.height;
  if (!(area > 0)) fail_damaged("PDF", "a page has no size");
  if (area * least_dpi * least_dpi > ImageReader::max_pixels) {
    fail(
        "a page of {:.0f} x {:.0f} inches is past the limit of {} million pixels at {} dpi; split "
        "it or scale it down",
        size.width, size.height, ImageReader::max_pixels / 1'000'000, least_dpi);
  }
  return std::clamp(std::floor(std::sqrt(ample_pixels / area)), least_dpi, usual_dpi);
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

}  // namespace

struct PdfPages::State {
  File copy{std::tmpfile()};  // Poppler seeks, which a pipe cannot
  std::vector<Inches> sizes;
  std::string repaired;  // complaints about the file's structure, which every run repeats
  std::string flaw;
  std::size_t done = 0;
};

PdfPages::PdfPages(const ByteSource& file) : state_(std::make_unique<State>()) {
  std::FILE* copy = state_->copy.get();
  const auto require = [](bool done) {
    if (!done) cannot("make", "a temporary copy of the PDF", errno);
  };
  require(copy != nullptr);
  file.read_all([&](std::span<const std::byte> piece) {
    require(std::fwrite(piece.data(), 1, piece.size(), copy) == piece.size());
  });
  require(std::fflush(copy) == 0);
  ProgramResult listing = run_poppler({"pdfinfo", "-f", "1", "-l", "999999999"}, copy);
  state_->sizes = page_sizes(listing.output);
  state_->repaired = std::move(listing.errors);
}

PdfPages::~PdfPages() = default;

std::optional<Image> PdfPages::next() {
  state_->flaw.clear();
  if (state_->done == state_->sizes.size()) return std::nullopt;
  const double dpi = dpi_for(state_->sizes[state_->done++]);
  const std::string number = std::to_string(state_->done);
  const ProgramResult drawn = run_poppler(
      {"pdftoppm", "-cropbox", "-r", fmt::format("{}", dpi), "-f", number, "-l", number},
      state_->copy.get());
  Image image = decode_ppm(drawn.output);
  image.dpi = dpi;

  // Poppler skips what it cannot draw, and still succeeds.
  state_->flaw = first_error(drawn.errors, state_->repaired);
  const auto is_white = [](std::uint8_t value) { return value == 255; };
  if (!state_->flaw.empty() && std::ranges::all_of(image.pixels, is_white)) {
    fail_damaged("PDF", state_->flaw);
  }
  return image;
}

const std::string& PdfPages::flaw() const { return state_->flaw; }

}  // namespace shoal::image
