#include "commands/say_timestamps.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "report.h"

namespace shoal::cli {
namespace {

using Format = TimestampFile::Format;

std::int64_t milliseconds(double seconds) { return std::llround(seconds * 1000); }

std::string clock_time(std::int64_t ms, Format format) {
  return fmt::format("{:02}:{:02}:{:02}{}{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60,
                     format == Format::srt ? ',' : '.', ms % 1000);
}

/// SRT has no escapes, so an invisible word joiner breaks up what would be a tag or an arrow.
std::string escaped(std::string_view text, Format format) {
  constexpr std::string_view joiner = "\u2060";
  std::string result;
  for (const char c : text) {
    if (format == Format::vtt && (c == '&' || c == '<' || c == '>')) {
      result += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
      continue;
    }
    if (c == '>' && result.ends_with("--")) result += joiner;
    result += c;
    if (format == Format::srt && (c == '<' || c == '{')) result += joiner;
  }
  return result;
}

std::string json_entry(const speech::Word& word, bool has_offsets) {
  Json entry = {{"text", word.text},
                {"start", static_cast<double>(milliseconds(word.start)) / 1000},
                {"end", static_cast<double>(milliseconds(word.end)) / 1000}};
  if (has_offsets) {
    entry["offset"] = word.from.character;
    entry["length"] = word.to.character - word.from.character;
  }
  std::string line = to_line(entry);
  line.pop_back();
  return line;
}

}  // namespace

TimestampFile::TimestampFile(const std::string& path, Settings settings)
    : file_(path),
      format_(settings.format),
      cue_words_(settings.cue_words),
      has_offsets_(settings.has_offsets) {}

void TimestampFile::add(std::span<const speech::Word> words) {
  if (format_ == Format::json) {
    for (const speech::Word& word : words) {
      file_.write((entries_++ == 0 ? "[\n" : ",\n") + json_entry(word, has_offsets_));
    }
    return;
  }
  // Cues of equal length, so that no last word stands alone.
  for (std::size_t cues = (words.size() + cue_words_ - 1) / cue_words_; cues > 0; --cues) {
    const std::size_t count = (words.size() + cues - 1) / cues;
    add_cue(words.first(count));
    words = words.subspan(count);
  }
}

void TimestampFile::add_cue(std::span<const speech::Word> words) {
  std::string text = words.front().text;
  for (std::size_t i = 1; i < words.size(); ++i) {
    text += (words[i].from.byte == words[i - 1].to.byte ? "" : " ") + words[i].text;
  }
  if (entries_++ == 0 && format_ == Format::vtt) file_.write("WEBVTT\n\n");
  const std::int64_t start = milliseconds(words.front().start);
  const std::int64_t end = std::max(milliseconds(words.back().end), start + 1);
  file_.write(fmt::format("{}\n{} --> {}\n{}\n\n", entries_, clock_time(start, format_),
                          clock_time(end, format_), escaped(text, format_)));
}

void TimestampFile::commit() {
  if (format_ == Format::json) file_.write(entries_ == 0 ? "[]\n" : "\n]\n");
  file_.commit();
}

}  // namespace shoal::cli
