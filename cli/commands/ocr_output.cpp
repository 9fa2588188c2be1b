#include "commands/ocr_output.h"

#include "base/error.h"

namespace shoal::cli {

OcrOutput::OcrOutput(const std::filesystem::path& path, OcrFormatter::Options options,
                     const FileGuard& guard)
    : guard_(guard),
      formatter_(options, [this](std::string_view bytes) { write(bytes); }),
      file_(path) {
  namespace fs = std::filesystem;
  const bool stream = path == "-" || path == "/dev/stdout" || open_named_descriptor(path);
  if (stream || !fs::is_regular_file(path)) return;
  beside_path_ = path;
  beside_.emplace(beside_path_.replace_extension(".partial" + path.extension().string()));
}

void OcrOutput::add(const document::Page& page) { formatter_.add(page); }

void OcrOutput::finish(bool complete) {
  if (formatter_.empty()) return;
  formatter_.finish();
  if (complete || !beside_) {
    file_.commit();
    return;
  }
  guard_.check_derived(beside_path_, {FileKind::pdf});
  beside_->commit();
  notice(fmt::format("the earlier output is kept; what could be read is in {}",
                     beside_path_.string()));
}

void OcrOutput::write(std::string_view text) {
  file_.write(text);
  if (beside_) beside_->write(text);
}

}  // namespace shoal::cli
