// Models by name, through the cache that the command uses.

#include <nanobind/stl/filesystem.h>

#include <shoal/gpt.h>
#include <shoal/ocr.h>
#include <shoal/speech.h>
#include "module.h"
#include "progress.h"
#include "working.h"

namespace shoal::python {
namespace {

hub::Progress interruptible_progress() {
  return [show = cli::download_progress()](auto... progress) {
    check_signals();
    if (show) show(progress...);
  };
}

}  // namespace

void bind_hub(nb::module_& module) {
  using Path = std::filesystem::path;
  module.def(
      "language_model_path",
      [](const Path& model) { return gpt::download(model, interruptible_progress()); }, working);
  module.def(
      "ocr_model_folder",
      [](const Path& model) { return ocr::download(model, interruptible_progress()); }, working);
  module.def(
      "speech_model_file",
      [](const Path& model) { return speech::download(model, interruptible_progress()); }, working);
}

}  // namespace shoal::python
