#include "commands/say_output.h"

#include <fmt/format.h>

#include "text/utf8.h"

namespace shoal::cli {
namespace {

/// A title as part of a file's name, which is safe in a shell and on FAT.
std::string slug_of(std::string_view title) {
  constexpr std::size_t max_bytes = 48;
  constexpr std::string_view unicode_punctuation = "\xE2\x80";
  std::string slug;
  for (std::size_t at = 0; at < title.size(); ++at) {
    const auto byte = static_cast<unsigned char>(title[at]);
    if (slug.size() >= max_bytes && !is_continuation(title[at])) break;
    const bool is_mark = title.substr(at).starts_with(unicode_punctuation);
    if (!is_mark && (byte >= 0x80 || std::isalnum(byte) != 0)) {
      slug += title[at];
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
    if (is_mark) at += 2;
  }
  return slug.substr(0, slug.find_last_not_of('-') + 1);
}

}  // namespace

SpeechOutput::SpeechOutput(Settings settings, const FileGuard& guard)
    : settings_(std::move(settings)) {
  for (std::size_t i = 0; settings_.splits_chapters && i < settings_.chapters.size(); ++i) {
    guard.check_derived(path_for(settings_.audio, i), {FileKind::audio});
    if (!settings_.timestamps.empty()) guard.check_derived(path_for(settings_.timestamps, i));
  }
  open_part(0);
}

std::string SpeechOutput::path_for(const std::string& path, std::size_t chapter) const {
  if (!settings_.splits_chapters) return path;
  const std::size_t digits = std::to_string(settings_.chapters.size()).size();
  const std::string slug = slug_of(settings_.chapters[chapter].title);
  std::filesystem::path name = path;
  return name.replace_filename(fmt::format(
      "{}-{:0{}}{}{}{}", name.stem().string(), chapter + 1, std::max<std::size_t>(digits, 2),
      slug.empty() ? "" : "-", slug, name.extension().string()));
}

void SpeechOutput::open_part(std::size_t chapter) {
  part_.emplace(path_for(settings_.audio, chapter));
  part_->start = seconds();
  if (settings_.timestamps.empty()) return;
  part_->timestamps.emplace(path_for(settings_.timestamps, chapter), settings_.cues);
}

int SpeechOutput::set_rate(int model_rate) {
  rate_ = model_rate;
  if (settings_.file_rate == 0) settings_.file_rate = audio::allowed_rate(settings_.format, rate_);
  return settings_.file_rate;
}

void SpeechOutput::add(const speech::Chunk& chunk) {
  const std::vector<speech::Chapter>& chapters = settings_.chapters;
  const std::size_t earlier = chapters_begun_;
  while (chapters_begun_ < chapters.size() &&
         chapters[chapters_begun_].start < chunk.reached.byte) {
    ++chapters_begun_;
  }
  if (chapters_begun_ > earlier) {
    marks_.push_back({chapters[chapters_begun_ - 1].title, seconds()});
    if (settings_.splits_chapters) {
      if (part_->writer) finish();
      open_part(chapters_begun_ - 1);
    }
  }

  Part& part = *part_;
  if (!part.writer) {
    if (!chapters.empty() && !settings_.splits_chapters && !is_stream() &&
        settings_.format != audio::Format::pcm) {
      part.marked.emplace(settings_.format, settings_.file_rate);
    }
    part.writer.emplace(part.marked ? part.marked->sink() : audio::sink_of(part.file),
                        settings_.format, rate_, settings_.file_rate);
  }
  part.writer->write(chunk.samples);
  samples_ += std::ssize(chunk.samples);
  if (!part.timestamps) return;
  std::vector<speech::Word> words = chunk.words;
  for (speech::Word& word : words) {
    word.start -= part.start;
    word.end -= part.start;
  }
  part.timestamps->add(words);
}

void SpeechOutput::finish() {
  Part& part = *part_;
  part.writer->finish();
  if (part.marked) part.marked->write(marks_, seconds(), part.file);
  part.file.commit();
  if (part.timestamps) part.timestamps->commit();
}

}  // namespace shoal::cli
