#include "audio/resampler.h"

#include <samplerate.h>

#include <array>

#include "base/error.h"

namespace shoal::audio {
namespace {

void check(int error) {
  if (error != 0) fail("cannot change the sample rate: {}", src_strerror(error));
}

}  // namespace

Resampler::Resampler(int from_rate, int to_rate)
    : ratio_(static_cast<double>(to_rate) / from_rate) {
  int error = 0;
  state_.reset(src_new(SRC_SINC_MEDIUM_QUALITY, 1, &error), src_delete);
  check(error);
}

std::vector<float> Resampler::convert(std::span<const float> samples, bool last) {
  std::vector<float> converted;
  std::array<float, 4096> block;
  const float nothing = 0;  // it does not flush for a null pointer
  SRC_DATA data = {};
  do {
    data.data_in = samples.empty() ? &nothing : samples.data();
    data.input_frames = std::ssize(samples);
    data.data_out = block.data();
    data.output_frames = block.size();
    data.end_of_input = last ? 1 : 0;
    data.src_ratio = ratio_;
    check(src_process(state_.get(), &data));
    converted.insert(converted.end(), block.begin(), block.begin() + data.output_frames_gen);
    samples = samples.subspan(data.input_frames_used);
  } while (!samples.empty() || data.output_frames_gen > 0);
  return converted;
}

}  // namespace shoal::audio
