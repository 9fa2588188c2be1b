#include "audio/reader.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace shoal::audio {

Reader::Reader(std::filesystem::path path)
    : path_(std::move(path)), watched_(ByteSource::watch(path_ == "-" ? "/dev/stdin" : path_)) {
  SF_INFO info{};
  file_.reset(sf_open(path_.string().c_str(), SFM_READ, &info));
  if (!file_) fail("{}: cannot read it as audio: {}", path_.string(), sf_strerror(nullptr));
  rate_ = info.samplerate;
  channels_ = info.channels;
  claimed_length_ = info.frames;
}

std::int64_t Reader::read(std::span<float> values) {
  const std::int64_t length =
      sf_readf_float(file_.get(), values.data(), std::ssize(values) / channels_);
  if (watched_) watched_->require_unchanged();
  if (sf_error(file_.get()) != SF_ERR_NO_ERROR) {
    fail("{}: the audio is damaged: {}", path_.string(), sf_strerror(file_.get()));
  }
  if (!std::ranges::all_of(values.first(length * channels_),
                           [](float x) { return std::isfinite(x); })) {
    fail("{}: the audio is damaged: a sample is NaN or infinite", path_.string());
  }
  return length;
}

}  // namespace shoal::audio
