// The optimisers and the trainer of <shoal/nn.h>.

#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <shoal/nn.h>

#include "casters.h"
#include "working.h"

SHOAL_CHOICES(shoal::nn::Schedule::Fall, "'cosine', 'linear'");

namespace shoal::python {
namespace {

using namespace nn;

/// The loss comes with each step: held here, it would be hidden from Python's garbage collector.
class Training {
 public:
  Training(Weights weights, Weights moments, std::int64_t steps, const Optimizer& optimizer,
           std::optional<double> clip, Precision precision)
      : trainer_([](const Weights& own, const Arrays& batch) { return (*to_trace)(own, batch); },
                 {std::move(weights), std::move(moments), steps}, optimizer, clip, precision) {}

  Array step(const Trainer::Loss& loss, const std::vector<Arrays>& batches, double rate) {
    to_trace = &loss;
    return trainer_.step(batches, rate);
  }

  [[nodiscard]] const Trainer::State& state() const { return trainer_.state(); }

 private:
  static inline thread_local const Trainer::Loss* to_trace = nullptr;
  Trainer trainer_;
};

}  // namespace

void bind_optimizers(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Sgd>(module, "Sgd").def(nb::init<double, double>());
  nb::class_<AdamW>(module, "AdamW").def(nb::init<double, double, double, double>());
  module.def("scheduled_rate", [](std::int64_t step, double peak, double last, std::int64_t warm_up,
                                  std::int64_t steps, Schedule::Fall fall) {
    return Schedule{peak, last, warm_up, steps, fall}(step);
  });
  nb::class_<Training>(module, "Training")
      .def(nb::init<Weights, Weights, std::int64_t, Optimizer, std::optional<double>, Precision>(),
           "weights"_a, "moments"_a, "steps"_a, "optimizer"_a, "clip"_a.none(), "precision"_a,
           working)
      .def("step", &Training::step, working)
      .def_prop_ro("weights", [](const Training& own) { return own.state().weights; })
      .def_prop_ro("moments", [](const Training& own) { return own.state().moments; })
      .def_prop_ro("steps", [](const Training& own) { return own.state().steps; });
}

}  // namespace shoal::python
