#include "server/ocr_route.h"

#include "base/error_kinds.h"
#include "ocr_format.h"

namespace shoal::cli::server {
namespace {

/// The answer is held until its last page, so that a bad page can still decide the status.
constexpr std::size_t max_answer = std::size_t{256} << 20U;

struct Output {
  OcrFormat format;
  const char* media_type;
};

std::optional<std::string> setting(const Request& request, const char* name) {
  return request.form.contains(name) ? request.form.at(name).value : request.query(name);
}

Output output_of(const Request& request) {
  static const std::map<std::string, Output> outputs = {
      {"json", {OcrFormat::json, "application/json"}},
      {"text", {OcrFormat::text, "text/plain; charset=utf-8"}},
      {"markdown", {OcrFormat::markdown, "text/markdown; charset=utf-8"}},
      {"hocr", {OcrFormat::hocr, "application/xhtml+xml"}},
      {"pdf", {OcrFormat::pdf, "application/pdf"}}};
  const auto found = outputs.find(setting(request, "format").value_or("json"));
  if (found != outputs.end()) return found->second;
  throw HttpError(400, "invalid_value", "format must be json, text, markdown, hocr or pdf",
                  "format");
}

bool is_set(const Request& request, const char* name) {
  const std::string value = setting(request, name).value_or("false");
  if (value == "true" || value == "false") return value == "true";
  throw HttpError(400, "invalid_value", fmt::format("{} must be true or false", name), name);
}

FormField take_upload(Request& request) {
  if (request.form.contains("file")) return std::move(request.form.at("file"));
  if (!request.body.empty()) return {"", std::move(request.body)};
  throw HttpError(400, "invalid_value",
                  "send an image or a PDF as the body, or as the form field \"file\"", "file");
}

/// Runs a step that fails if the upload is at fault.
template <class Step>
auto on_upload(const Step& step) try {
  return step();
} catch (const MachineError&) {
  throw;
} catch (const Unsupported& error) {
  throw HttpError(415, "unsupported_file", error.what(), "file");
} catch (const Error& error) {
  throw HttpError(400, "invalid_file", error.what(), "file");
}

void read_upload(const ocr::Reader& reader, const FormField& upload, OcrFormatter::Options options,
                 document::ExistingText text, Channel& channel) {
  document::PageReader pages(std::as_bytes(std::span(upload.value)), "file", text);
  OcrFormatter formatter(options,
                         [&](std::string_view bytes) { channel.send(std::string(bytes)); });
  while (std::optional<document::Page> page = on_upload([&] { return pages.next(); })) {
    channel.send("");  // the client may have left while the page was drawn
    page->lines = document::recognize(*page, reader);
    if (options.format != OcrFormat::pdf) page->file = upload.filename;
    on_upload([&] { formatter.add(*page); });
  }
  on_upload([&] { formatter.finish(); });
}

}  // namespace

Handler ocr_handler(const std::optional<OcrModel>& model, WorkQueue& queue, std::size_t max_body) {
  if (!model) {
    throw HttpError(404, "model_not_found",
                    "no OCR model is loaded; start the server with --ocr-model");
  }
  const auto respond = [&model, ticket = std::make_shared<Ticket>(queue)](Request& request) {
    if (setting(request, "model").value_or(model->id) != model->id) {
      throw HttpError(404, "model_not_found", "for OCR, the server has only " + model->id, "model");
    }
    const Output output = output_of(request);
    const OcrFormatter::Options options{output.format, false,
                                        is_set(request, "invalidate_signatures")};
    const auto text =
        is_set(request, "redo_ocr") ? document::ExistingText::redo : document::ExistingText::keep;
    ticket->start([&model, options, text, upload = take_upload(request)](Channel& channel) {
      read_upload(model->reader, upload, options, text, channel);
    });
    Response response{output.media_type, ""};
    while (const std::optional<std::string> piece = ticket->receive(&request)) {
      response.body += *piece;
      if (response.body.size() <= max_answer) continue;
      throw HttpError(
          413, "answer_too_large",
          fmt::format("the answer passes {} MiB; send fewer pages at a time", max_answer >> 20U));
    }
    return response;
  };
  return {respond, max_body};
}

}  // namespace shoal::cli::server
