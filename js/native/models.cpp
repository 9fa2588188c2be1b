#include "models.h"

namespace shoal::web {

std::filesystem::path locate_model(const val& request, Download download) {
  const auto progress = [](std::string_view file, std::int64_t done, std::int64_t total) {
    const val event = file.empty()
                          ? val::undefined()
                          : object_of("file", std::string(file), "loaded", done, "total", total);
    if (!report(event)) fail("the download was aborted");
  };
  std::filesystem::path path = download(get<std::string>(request, "model"), progress);
  await_or_throw(host("files").call<val>("persist"));
  return path;
}

Precision precision_of(const val& request, Precision usual) {
  const val name = request["precision"];
  return is_absent(name) ? usual : choose<Precision>(name, {"f32", "f16", "auto", "q8", "q4"});
}

}  // namespace shoal::web
