#include <shoal/fft.h>

#include "casters.h"
#include "table.h"
#include "working.h"

SHOAL_CHOICES(shoal::fft::Norm, "'backward', 'ortho', 'forward'");
SHOAL_CHOICES(shoal::fft::Symmetry, "'periodic', 'symmetric'");
SHOAL_CHOICES(shoal::fft::ConvolveMode, "'full', 'same', 'valid'");

namespace shoal::python {
namespace {

using namespace nb::literals;
using namespace fft;
using Length = std::optional<std::int64_t>;

void define_windows(nb::module_& module) {
  const auto symmetry = "symmetry"_a = Symmetry::periodic;
  const auto dtype = "dtype"_a = "float32";
  for (const auto& [name, window] :
       Table<decltype(&hann)>{ROW(hann), ROW(hamming), ROW(blackman), ROW(bartlett)}) {
    module.def(name, window, "n"_a, symmetry, dtype, working);
  }
  module.def("kaiser", kaiser, "n"_a, "beta"_a, symmetry, dtype, working);
}

void define_short_time(nb::module_& module) {
  const auto n = "n"_a = nb::none();
  const auto hop = "hop"_a = nb::none();
  const auto norm = "norm"_a = Norm::backward;
  module.def(
      "stft",
      [](const Array& x, const Array& window, Length n, Length hop, bool center, PadMode pad_mode,
         bool onesided,
         Norm norm) { return stft(x, window, {n, hop, center, pad_mode, onesided, norm}); },
      "x"_a, "window"_a, nb::kw_only(), n, hop, "center"_a = true, "pad_mode"_a = PadMode::reflect,
      "onesided"_a = true, norm, working,
      "From [..., samples] to [..., frequencies, frames], as torch.stft.");
  module.def(
      "istft",
      [](const Array& spectrum, const Array& window, Length n, Length hop, bool center,
         bool onesided, Norm norm, Length length) {
        return istft(spectrum, window, {n, hop, center, PadMode::reflect, onesided, norm}, length);
      },
      "spectrum"_a, "window"_a, nb::kw_only(), n, hop, "center"_a = true, "onesided"_a = true, norm,
      "length"_a = nb::none(), working, "The least-squares inverse of stft.");
}

}  // namespace

void bind_fft(nb::module_& module) {
  for (const auto& [name, transform] :
       Table<decltype(&fftn)>{ROW(fftn), ROW(ifftn), ROW(rfftn), ROW(irfftn)}) {
    module.def(name, transform, "x"_a, "s"_a, "axes"_a.none(), "norm"_a, working);
  }
  for (const auto& [name, shift] : Table<decltype(&fftshift)>{ROW(fftshift), ROW(ifftshift)}) {
    module.def(name, shift, "x"_a, "axes"_a.none(), working);
  }
  module.def("fftfreq", fftfreq, working).def("rfftfreq", rfftfreq, working);
  module.def("convolve", convolve, "a"_a, "b"_a, "mode"_a = ConvolveMode::full,
             "axes"_a = nb::none(), working, "Linear convolution, as scipy.signal.fftconvolve.");
  define_windows(module);
  define_short_time(module);
}

}  // namespace shoal::python
