#include "audio/writer.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"

namespace shoal::audio {
namespace {

constexpr std::int64_t wav_header_bytes = 44;
constexpr std::int64_t unknown_size = std::numeric_limits<std::uint32_t>::max();

/// libsndfile's own header cannot say that the length is unknown.
std::string wav_header(int rate, std::int64_t data_bytes) {
  std::string header;
  const auto add = [&](std::int64_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) header += static_cast<char>(value >> (8 * i));
  };
  header += "RIFF";
  add(std::min(data_bytes + wav_header_bytes - 8, unknown_size), 4);
  header += "WAVEfmt ";
  add(16, 4);        // bytes of the description
  add(1, 2);         // integer PCM
  add(1, 2);         // channels
  add(rate, 4);      // samples a second
  add(rate * 2, 4);  // bytes a second
  add(2, 2);         // bytes a sample
  add(16, 2);        // bits a sample
  header += "data";
  add(data_bytes, 4);
  return header;
}

int encoding_of(Format format) {
  if (format == Format::flac) return SF_FORMAT_FLAC | SF_FORMAT_PCM_16;
  if (format == Format::opus) return SF_FORMAT_OGG | SF_FORMAT_OPUS;
  if (format == Format::mp3) return SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III;
  return SF_FORMAT_RAW | SF_FORMAT_PCM_16 | SF_ENDIAN_LITTLE;
}

Writer& writer_of(void* data) { return *static_cast<Writer*>(data); }

}  // namespace

int allowed_rate(Format format, int rate) {
  const auto next_of = [&](std::initializer_list<int> rates) {
    return *std::lower_bound(rates.begin(), rates.end() - 1, rate);
  };
  if (format == Format::opus) return next_of({8000, 12000, 16000, 24000, 48000});
  if (format != Format::mp3) return rate;
  return next_of({8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000});
}

Sink sink_of(OutputFile& file) {
  const auto length = std::make_shared<std::int64_t>(0);
  Sink sink{[&file, length](std::string_view bytes) {
    file.write(bytes);
    *length += std::ssize(bytes);
  }};
  if (file.is_stream()) return sink;
  sink.overwrite = [&file, length](std::int64_t offset, std::string_view bytes) {
    file.seek(offset);
    file.write(bytes);
    *length = std::max(*length, offset + std::ssize(bytes));
    file.seek(*length);
  };
  return sink;
}

Writer::Writer(Sink sink, Format format, int rate, int file_rate)
    : sink_(std::move(sink)), format_(format), rate_(file_rate) {
  if (rate != file_rate) resampler_.emplace(rate, file_rate);
}

Writer::~Writer() {
  abandoned_ = true;
  if (encoder_ != nullptr) sf_close(encoder_);
}

void Writer::open_encoder() {
  SF_VIRTUAL_IO io = {};
  io.get_filelen = [](void* data) -> sf_count_t { return writer_of(data).length_; };
  io.tell = [](void* data) -> sf_count_t { return writer_of(data).position_; };
  io.seek = [](sf_count_t offset, int whence, void* data) -> sf_count_t {
    Writer& self = writer_of(data);
    if (whence != SEEK_SET) offset += whence == SEEK_END ? self.length_ : self.position_;
    return self.position_ = offset;
  };
  io.read = [](void*, sf_count_t, void*) -> sf_count_t { return 0; };
  io.write = [](const void* bytes, sf_count_t count, void* data) {
    writer_of(data).put({static_cast<const char*>(bytes), static_cast<std::size_t>(count)});
    return count;
  };
  if (format_ == Format::wav) sink_.append(wav_header(rate_, unknown_size));
  SF_INFO info = {};
  info.samplerate = rate_;
  info.channels = 1;
  info.format = encoding_of(format_);
  encoder_ = sf_open_virtual(&io, SFM_WRITE, &info, this);
  if (encoder_ == nullptr) unsupported("cannot encode the audio: {}", sf_strerror(nullptr));

  if (!is_stream()) return;
  if (format_ == Format::opus) {
    double page_ms = 100;
    sf_command(encoder_, SFC_SET_OGG_PAGE_LATENCY_MS, &page_ms, sizeof page_ms);
  } else if (format_ == Format::mp3) {
    // With no length in its first frame, players can only tell it from a constant rate.
    int mode = SF_BITRATE_MODE_CONSTANT;
    sf_command(encoder_, SFC_SET_BITRATE_MODE, &mode, sizeof mode);
  }
}

void Writer::put(std::string_view bytes) {
  const std::int64_t start = std::exchange(position_, position_ + std::ssize(bytes));
  const std::int64_t end = std::exchange(length_, std::max(length_, position_));
  if (abandoned_ || failure_) return;
  try {
    if (start == end) {
      sink_.append(bytes);
    } else if (!is_stream()) {
      // An encoder goes back only to complete its header.
      sink_.overwrite(start, bytes);
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Writer::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Writer::write(std::span<const float> samples) { encode(samples, false); }

void Writer::encode(std::span<const float> samples, bool last) {
  // Opened late, so that a job that fails before its first sound writes nothing.
  if (encoder_ == nullptr) open_encoder();
  std::vector<float> values =
      resampler_ ? resampler_->convert(samples, last) : std::vector(samples.begin(), samples.end());
  for (float& value : values) value = std::clamp(value, -1.0F, 1.0F);
  if (sf_write_float(encoder_, values.data(), std::ssize(values)) != std::ssize(values)) {
    fail("cannot encode the audio: {}", sf_strerror(encoder_));
  }
  rethrow();
}

void Writer::finish() {
  encode({}, true);
  const int error = sf_close(std::exchange(encoder_, nullptr));
  if (error != 0) fail("cannot encode the audio: {}", sf_error_number(error));
  rethrow();
  if (format_ != Format::wav || is_stream()) return;
  // Past 4 GiB the size stays unknown, which players take to mean the rest of the file.
  sink_.overwrite(0, wav_header(rate_, std::min(length_, unknown_size)));
}

}  // namespace shoal::audio
