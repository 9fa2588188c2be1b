#include <shoal/ocr.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "command.h"
#include "commands/ocr_output.h"
#include "load_models.h"
#include "precision_option.h"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

/// The pages of all the files. The next one is decoded while the last is being read.
class Pages {
 public:
  explicit Pages(std::span<const std::string> files) : files_(files) { start(); }

  /// Throws for a file or a page that cannot be decoded, and goes on after it.
  std::optional<OcrPage> next() {
    coming_.wait();
    std::future<std::optional<OcrPage>> ready = std::move(coming_);
    start();
    return ready.get();
  }

  /// Whether nothing follows, good or bad.
  [[nodiscard]] bool ended() const {
    coming_.wait();
    return ended_;
  }

 private:
  void start() {
    coming_ = std::async(std::launch::async, [this] { return decode(); });
  }

  std::optional<OcrPage> decode() {
    while (reader_ || !files_.empty()) {
      if (!reader_) {
        file_ = files_.front();
        files_ = files_.subspan(1);
        number_ = 0;
        reader_.emplace(file_ == "-" ? "/dev/stdin" : file_);
      }
      ++number_;
      if (std::optional<Image> image = reader_->next()) {
        return OcrPage{file_, number_, std::move(*image)};
      }
      reader_.reset();
    }
    ended_ = true;
    return std::nullopt;
  }

  std::span<const std::string> files_;
  std::string file_;
  int number_ = 0;
  bool ended_ = false;
  std::optional<ImageReader> reader_;
  std::future<std::optional<OcrPage>> coming_;  // last, so that it ends before what it uses
};

class Ocr : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("IMAGE", files_, "PDF, PNG, JPEG, TIFF, WebP or BMP files; - is standard input")
        .required();
    arguments.add("--format", format_, "By default text, unless FILE ends in .hocr or .pdf")
        .one_of({"text", "json", "hocr", "pdf"});
    arguments.add("-o,--output", output_, "Write to a file").shown_as("FILE");
    arguments.add("--detect-only", detect_only_, "Find the lines without reading them");
    arguments
        .add("--draw", drawing_, "Draw the boxes on the image; later pages go to FILE-2.png...")
        .shown_as("FILE.png");
    arguments.add("--model", model_, "A short name, a repository or a folder").shown_as("M");
    precision_.declare(arguments);
    arguments.add_device_options();
  }

  void list_files(FileGuard& files, const Report& report) override {
    guard_ = &files;
    for (const std::string& file : files_) files.input(file);
    files.input_kinds({FileKind::picture, FileKind::pdf});
    files.output("-o", output_, {FileKind::pdf});
    files.output("--draw", drawing_, {FileKind::picture});
    // The report holds the results, unless they are a document.
    if (output_.empty() && (!report.wanted() || format_ == "hocr" || format_ == "pdf")) {
      files.output("the text", "-");
    }
  }

  void run(Report& report) override {
    std::optional<OcrOutput> output;
    if (!output_.empty() || !report.wanted()) {
      output.emplace(output_.empty() ? "-" : output_, output_format(), files_.size() > 1, *guard_);
    }
    std::optional<OutputFile> drawing;
    if (!drawing_.empty()) drawing.emplace(drawing_);

    std::optional<ocr::Reader> reader;  // not loaded, or downloaded, until an image is good
    Json results = Json::array();
    std::chrono::duration<double, std::milli> reading{};
    int count = 0;
    Pages pages(files_);
    while (std::optional<OcrPage> page = next_good(pages, count == 0)) {
      if (!reader)
        reader = load_reader(model_, precision_.value(), "shoal ocr --model ppocr IMAGE");
      const auto start = std::chrono::steady_clock::now();
      page->lines = detect_only_ ? reader->detect(page->image) : reader->read(page->image);
      reading += std::chrono::steady_clock::now() - start;
      ++count;
      if (output) {
        output->add(*page);
      } else {
        results.push_back(to_json(*page));
      }
      if (!drawing) continue;
      if (count > 1) drawing.emplace(later_drawing(count));
      ocr::draw_boxes(page->image, page->lines);
      drawing->write(encode_png(page->image));
      drawing->commit();
    }

    if (output) output->finish(failures_ == 0);
    report.set("pages", count);
    report.set("read_ms", reading.count());
    if (!output) report.set_json("results", results);
    if (failures_ == 0) return;
    if (count > 0) report.print();
    fail("{} of {} images could not be read", failures_, failures_ + count);
  }

  /// Reports the pages that cannot be decoded, and passes over them. If one is all that the command
  /// was given, its error is the command's.
  std::optional<OcrPage> next_good(Pages& pages, bool first) {
    while (true) {
      try {
        return pages.next();
      } catch (const Error& error) {
        if (first && failures_ == 0 && files_.size() == 1 && pages.ended()) throw;
        ++failures_;
        fmt::print(stderr, "shoal: {}\n", error.what());
      }
    }
  }

  [[nodiscard]] OcrFormat output_format() const {
    const std::string ending = format_.empty() ? extension_of(output_) : "." + format_;
    if (ending == ".pdf") {
      if (detect_only_)
        throw UsageError("a searchable PDF needs the text, which --detect-only skips");
      if ((output_.empty() || output_ == "-") && is_terminal(stdout)) {
        throw UsageError("a PDF would be written to the terminal; name a file with -o");
      }
      return OcrFormat::pdf;
    }
    if (ending == ".hocr") return OcrFormat::hocr;
    if (format_ == "json") return OcrFormat::json;
    return detect_only_ ? OcrFormat::boxes : OcrFormat::text;
  }

  [[nodiscard]] fs::path later_drawing(int number) const {
    fs::path path = drawing_;
    path.replace_filename(
        fmt::format("{}-{}{}", path.stem().string(), number, path.extension().string()));
    guard_->check_derived(path, {FileKind::picture});
    return path;
  }

  std::vector<std::string> files_;
  std::string format_;
  std::string output_;
  std::string drawing_;
  std::string model_ = default_ocr_model;
  bool detect_only_ = false;
  int failures_ = 0;
  const FileGuard* guard_ = nullptr;
  PrecisionOption precision_{"auto"};
};

const Registration<Ocr> ocr_command("ocr", "Read the text in images and PDFs");

}  // namespace
}  // namespace shoal::cli
