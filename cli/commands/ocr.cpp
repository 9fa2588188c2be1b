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
#include "progress.h"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

/// A page, and how far through the job it is.
struct OcrPage : document::Page {
  int pages_in_file = 1;
  std::size_t earlier_files = 0;
};

/// The pages of all the files. The next one is decoded while the last is being read.
class Pages {
 public:
  Pages(std::span<const std::string> files, document::ExistingText text)
      : files_(files), text_(text) {
    start();
  }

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
    while (reader_ || started_ < files_.size()) {
      if (!reader_) {
        const std::string& file = files_[started_++];
        reader_.emplace(file == "-" ? "/dev/stdin" : file, text_);
      }
      if (std::optional<document::Page> page = reader_->next()) {
        page->file = files_[started_ - 1];
        return OcrPage{std::move(*page), reader_->count(), started_ - 1};
      }
      reader_.reset();
    }
    ended_ = true;
    return std::nullopt;
  }

  std::span<const std::string> files_;
  document::ExistingText text_;
  std::size_t started_ = 0;
  bool ended_ = false;
  std::optional<document::PageReader> reader_;
  std::future<std::optional<OcrPage>> coming_;  // last, so that it ends before what it uses
};

class Ocr : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("IMAGE", files_, "Images or PDFs; - is standard input").required();
    arguments.add("--format", format_, "By default text, unless FILE ends in .md, .hocr or .pdf")
        .one_of({"text", "json", "markdown", "hocr", "pdf"});
    arguments.add("-o,--output", output_, "Write to a file").shown_as("FILE");
    arguments.add("--detect-only", detect_only_, "Find the lines without reading them");
    arguments.add("--redo-ocr", redo_, "Read a PDF's pages again, even where they have text");
    arguments.add("--invalidate-signatures", invalidate_signatures_,
                  "Add text to a signed PDF, which breaks its signatures");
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
    if (output_.empty() &&
        (!report.wanted() || (!format_.empty() && format_ != "text" && format_ != "json"))) {
      files.output("the text", "-");
    }
  }

  void run(Report& report) override {
    std::optional<OcrOutput> output;
    if (!output_.empty() || !report.wanted()) {
      output.emplace(
          output_.empty() ? "-" : output_,
          OcrFormatter::Options{output_format(), files_.size() > 1, invalidate_signatures_},
          *guard_);
    }
    std::optional<OutputFile> drawing;
    if (!drawing_.empty()) drawing.emplace(drawing_);

    std::optional<ocr::Reader> reader;  // not loaded, or downloaded, until an image is good
    Json results = Json::array();
    std::chrono::duration<double, std::milli> reading{};
    int count = 0;
    Pages pages(files_, redo_ || detect_only_ ? document::ExistingText::redo
                                              : document::ExistingText::keep);
    while (std::optional<OcrPage> page = next_good(pages, count == 0)) {
      if (!reader)
        reader = load_reader(model_, precision_.value(), "shoal ocr --model ppocr IMAGE");
      show_progress(*page);
      const auto start = std::chrono::steady_clock::now();
      page->lines =
          detect_only_ ? reader->detect(page->image) : document::recognize(*page, *reader);
      reading += std::chrono::steady_clock::now() - start;
      ++count;
      if (output_.empty() || output_ == "-") bar_.erase();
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

    bar_.erase();
    if (output) output->finish(failures_ == 0);
    report.set("pages", count);
    report.set("read_ms", reading.count());
    if (!output) report.set_json("results", results);
    if (failures_ == 0) return;
    if (count > 0) report.print();
    fail("{} of {} images could not be read", failures_, failures_ + count);
  }

  void show_progress(const OcrPage& page) {
    const int pages = std::max(page.pages_in_file, page.number);
    std::string label;
    if (files_.size() > 1)
      label = fmt::format("file {} of {}", page.earlier_files + 1, files_.size());
    if (pages > 1)
      label += fmt::format("{}page {} of {}", label.empty() ? "" : ", ", page.number, pages);
    if (label.empty()) return;
    bar_.show(std::int64_t(page.earlier_files) * pages + page.number - 1,
              std::ssize(files_) * pages, label);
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
        bar_.erase();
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
    if (ending == ".md" || ending == ".markdown") {
      if (detect_only_) throw UsageError("Markdown needs the text, which --detect-only skips");
      return OcrFormat::markdown;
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
  bool redo_ = false;
  bool invalidate_signatures_ = false;
  ProgressBar bar_;
  int failures_ = 0;
  const FileGuard* guard_ = nullptr;
  PrecisionOption precision_{"auto"};
};

const Registration<Ocr> ocr_command("ocr", "Read the text in images and PDFs");

}  // namespace
}  // namespace shoal::cli
