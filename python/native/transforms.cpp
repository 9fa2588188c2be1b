// Gradients, batches, compiled functions and the random stream, over flat lists of arrays.

#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>
#include <shoal/random.h>
#include <shoal/transforms.h>

#include "casters.h"
#include "ops/bindings.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;

/// A function's plans. The function comes with each call: held here, it would be hidden from
/// Python's garbage collector, and an object that compiles its own method would never be freed.
class Plans {
 public:
  Arrays run(const ArrayFunction& function, const Arrays& inputs) const {
    to_trace = &function;
    return compiled_(inputs);
  }

 private:
  static inline thread_local const ArrayFunction* to_trace = nullptr;
  ArrayFunction compiled_ = compile([](const Arrays& inputs) { return (*to_trace)(inputs); });
};

}  // namespace

void bind_transforms(nb::module_& module) {
  nb::class_<Plans>(module, "Plans").def(nb::init<>()).def("run", &Plans::run, working);
  module.def(
      "value_and_grad",
      [](const std::function<Array(const Arrays&)>& function, const Arrays& argument) {
        return value_and_grad(function, argument);
      },
      working);
  module.def(
      "vmap",
      [](const ArrayFunction& function, const Arrays& batches) { return vmap(function)(batches); },
      working);
  module.def("checkpoint", checkpoint, working);
  // A tape's lock is never held across a call of Python, so this one may keep the GIL.
  module.def("is_differentiated", bindings::is_differentiated);
  module.def("is_recording", bindings::is_recording);
  module.def("forbid_replay", bindings::forbid_replay);

  module.def("seed", random::seed, "value"_a, "Restarts the calling thread's stream.");
  module.def("uniform", random::uniform, "shape"_a, working,
             "float32 values between 0 and 1, and never either.");
  module.def("normal", random::normal, "shape"_a, working,
             "float32 values with mean 0 and deviation 1.");
  module.def("multinomial", random::multinomial, "logits"_a, "count"_a, working,
             "Classes for each row of logits, drawn by its softmax.");
}

}  // namespace shoal::python
