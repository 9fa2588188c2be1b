// A record is the size of its body, the body's checksum, and the body: a chunk, in MessagePack.

#include "commands/say_journal.h"

#include <xxhash.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error_kinds.h"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view journal_ending = ".resume";
constexpr std::size_t fingerprint_digits = 16;
/// As in WAV and FLAC, which therefore come out the same as if there had been no interruption.
constexpr float full_scale = 32767;

using RecordHeader = std::array<std::uint64_t, 2>;

std::vector<std::uint8_t> pack_chunk(const speech::Chunk& chunk) {
  std::vector<std::uint8_t> samples(chunk.samples.size() * sizeof(std::int16_t));
  for (std::size_t i = 0; i < chunk.samples.size(); ++i) {
    const auto sample = static_cast<std::int16_t>(
        std::lrint(std::clamp(chunk.samples[i], -1.0F, 1.0F) * full_scale));
    std::memcpy(&samples[i * sizeof sample], &sample, sizeof sample);
  }
  nlohmann::json words = nlohmann::json::array();
  for (const auto& [text, from, to, start, end] : chunk.words) {
    words.push_back({text, from.byte, from.character, to.byte, to.character, start, end});
  }
  return nlohmann::json::to_msgpack(
      {nlohmann::json::binary(std::move(samples)), chunk.reached.byte, words});
}

speech::Chunk unpack_chunk(const std::vector<std::uint8_t>& body) {
  const nlohmann::json record = nlohmann::json::from_msgpack(body);
  const std::vector<std::uint8_t>& samples = record[0].get_binary();
  speech::Chunk chunk;
  for (std::size_t at = 0; at < samples.size(); at += sizeof(std::int16_t)) {
    std::int16_t sample = 0;
    std::memcpy(&sample, &samples[at], sizeof sample);
    chunk.samples.push_back(static_cast<float>(sample) / full_scale);
  }
  chunk.reached.byte = record[1];
  for (const nlohmann::json& word : record[2]) {
    chunk.words.push_back({word[0], {word[1], word[2]}, {word[3], word[4]}, word[5], word[6]});
  }
  return chunk;
}

}  // namespace

SpeechJournal::SpeechJournal(fs::path output, std::uint64_t fingerprint)
    : output_(std::move(output)),
      path_(fmt::format("{}.{:0{}x}{}", output_.string(), fingerprint, fingerprint_digits,
                        journal_ending)),
      lock_(path_, "waiting for another run that writes " + output_.string()),
      file_(std::fopen(path_.c_str(), "a+be")) {
  if (!file_) cannot("write", path_.string(), errno);
}

SpeechJournal::~SpeechJournal() {
  std::error_code absent;
  if (fs::file_size(path_, absent) == 0) fs::remove(path_, absent);
}

void SpeechJournal::replay(const std::function<void(const speech::Chunk&)>& take) {
  const std::uint64_t size = fs::file_size(path_);
  std::uint64_t whole = 0;
  std::ignore = std::fseek(file_.get(), 0, SEEK_SET);
  for (RecordHeader header; std::fread(header.data(), sizeof header, 1, file_.get()) == 1;) {
    if (header[0] > size - whole) break;
    std::vector<std::uint8_t> body(header[0]);
    if (std::fread(body.data(), body.size(), 1, file_.get()) != 1) break;
    if (XXH3_64bits(body.data(), body.size()) != header[1]) break;
    take(unpack_chunk(body));
    whole += sizeof header + body.size();
  }
  if (std::ferror(file_.get()) != 0) cannot("read", path_.string(), errno);
  fs::resize_file(path_, whole);
  std::ignore = std::fseek(file_.get(), 0, SEEK_END);
}

void SpeechJournal::add(const speech::Chunk& chunk) {
  const std::vector<std::uint8_t> body = pack_chunk(chunk);
  const RecordHeader header = {body.size(), XXH3_64bits(body.data(), body.size())};
  if (std::fwrite(header.data(), sizeof header, 1, file_.get()) != 1 ||
      std::fwrite(body.data(), body.size(), 1, file_.get()) != 1 || std::fflush(file_.get()) != 0) {
    cannot("write", path_.string(), errno);
  }
}

void SpeechJournal::remove() const {
  const std::string start = output_.filename().string() + ".";
  std::error_code ignored;
  for (const fs::directory_entry& file :
       fs::directory_iterator(fs::absolute(path_).parent_path(), ignored)) {
    const std::string name = file.path().filename();
    if (name.starts_with(start) && name.ends_with(journal_ending) &&
        name.find_first_not_of("0123456789abcdef", start.size()) ==
            start.size() + fingerprint_digits) {
      fs::remove(file, ignored);
    }
  }
}

}  // namespace shoal::cli
