// Models by name, through the cache that the command uses.

#include "hub/hub.h"

#include <nanobind/stl/filesystem.h>

#include "module.h"
#include "ocr/model_folder.h"
#include "progress.h"
#include "speech/models/family.h"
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
      "ocr_model_folder",
      [](const Path& model) {
        return hub::model_folder(model, interruptible_progress(), ocr::check_download);
      },
      working);
  module.def(
      "speech_model_file",
      [](const Path& model) {
        return hub::model_file(model, interruptible_progress(), speech::check_download);
      },
      working);
}

}  // namespace shoal::python
