#include "module.h"

#include "platform/os.h"

NB_MODULE(_core, module) {
  using namespace shoal::python;
  shoal::silence_headless_drivers();
  // Daemon threads and forked children end with objects alive, through no fault.
  nb::set_leak_warnings(false);
  module.attr("version") = SHOAL_VERSION;

  bind_errors();
  bind_devices(module);
  bind_array(module);
  bind_unique(module);
  nb::module_ ops = module.def_submodule("ops");
  bind_creation(ops);
  bind_ops(ops);
  bind_reductions(ops);
  bind_indexing(ops);
  bind_windows(ops);
  nb::module_ vision = module.def_submodule("vision");
  bind_vision(vision);
  nb::module_ nn = module.def_submodule("nn");
  bind_nn(nn);
  nb::module_ fft = module.def_submodule("fft");
  bind_fft(fft);
  nb::module_ linalg = module.def_submodule("linalg");
  bind_linalg(linalg);
  bind_transforms(module);
  bind_optimizers(module);
  bind_codec(module);
  bind_hub(module);
  bind_onnx(module);
  bind_speech(module);
  bind_ocr(module);
  bind_lm(module);
  explain_mismatches(module);
}
