#pragma once

// The parts of the module `shoal._core`. The package's Python files give them their public form.

#include <nanobind/nanobind.h>
#include <shoal/device.h>

#include <optional>

namespace shoal::python {

namespace nb = nanobind;

void bind_errors();
/// Call it last: each function then names the argument that it refuses.
void explain_mismatches(nb::handle scope);
void bind_devices(nb::module_& module);
const PyType_Slot* buffer_slots();

void bind_array(nb::module_& module);
void bind_creation(nb::module_& module);
void bind_reductions(nb::module_& module);
void bind_ops(nb::module_& module);
void bind_indexing(nb::module_& module);
void bind_unique(nb::module_& module);
void bind_windows(nb::module_& module);
void bind_vision(nb::module_& module);
void bind_nn(nb::module_& module);
void bind_fft(nb::module_& module);
void bind_linalg(nb::module_& module);
void bind_transforms(nb::module_& module);
void bind_optimizers(nb::module_& module);
void bind_codec(nb::module_& module);
void bind_hub(nb::module_& module);
void bind_onnx(nb::module_& module);
void bind_speech(nb::module_& module);
void bind_ocr(nb::module_& module);
void bind_lm(nb::module_& module);

/// This thread's innermost `with shoal.device(...)`, else the default if one was set.
/// Needs the GIL.
std::optional<Device> chosen_device();

}  // namespace shoal::python
