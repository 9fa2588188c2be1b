#include "audio/chapter_file.h"

#include <ogg/ogg.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <limits>

#include "base/error_kinds.h"

namespace shoal::audio {
namespace {

using Marks = std::span<const ChapterMark>;

constexpr std::size_t copied_bytes = 1 << 16;
constexpr std::int64_t max_u32 = std::numeric_limits<std::uint32_t>::max();

void check_temporary(bool succeeded) {
  if (!succeeded) cannot("use", "a temporary file for the audio", errno);
}

std::string read_bytes(std::FILE* file, std::size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(std::fread(bytes.data(), 1, most, file));
  check_temporary(std::ferror(file) == 0);
  return bytes;
}

void copy_rest(std::FILE* audio, OutputFile& file) {
  for (std::string bytes; !(bytes = read_bytes(audio, copied_bytes)).empty();) file.write(bytes);
}

/// `bits` of each byte are used.
std::string big_endian(std::uint64_t value, int bytes, int bits = 8) {
  std::string result;
  while (bytes-- > 0) result += static_cast<char>((value >> (bytes * bits)) & ((1U << bits) - 1));
  return result;
}

std::string little_endian(std::uint64_t value) {
  const std::string bytes = big_endian(value, 4);
  return {bytes.rbegin(), bytes.rend()};
}

std::int64_t to_ms(double seconds) { return std::llround(seconds * 1000); }

/// As in Xiph's "Chapter Extension".
std::string vorbis_comments(Marks marks) {
  const auto counted = [](const std::string& text) { return little_endian(text.size()) + text; };
  std::string block = counted("Shoal") + little_endian(2 * marks.size());
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::int64_t ms = to_ms(marks[i].start);
    block += counted(fmt::format("CHAPTER{:03}={:02}:{:02}:{:02}.{:03}", i, ms / 3'600'000,
                                 ms / 60'000 % 60, ms / 1000 % 60, ms % 1000));
    block += counted(fmt::format("CHAPTER{:03}NAME={}", i, marks[i].title));
  }
  return block;
}

void write_flac(std::FILE* audio, Marks marks, OutputFile& file) {
  constexpr unsigned comment_type = 4;
  constexpr unsigned last_flag = 0x80;
  file.write(read_bytes(audio, 4));
  for (bool is_last = false; !is_last;) {
    std::string header = read_bytes(audio, 4);
    const auto byte = [&](int i) -> unsigned { return static_cast<unsigned char>(header.at(i)); };
    const std::string body = read_bytes(audio, byte(1) << 16U | byte(2) << 8U | byte(3));
    is_last = (byte(0) & last_flag) != 0;
    header[0] = static_cast<char>(byte(0) & ~last_flag);
    if (byte(0) != comment_type) file.write(header + body);
  }
  const std::string comments = vorbis_comments(marks);
  file.write(big_endian(comment_type | last_flag, 1) + big_endian(comments.size(), 3) + comments);
  copy_rest(audio, file);
}

/// The second packet, which has pages of its own, is replaced. All pages are numbered anew.
void write_opus(std::FILE* audio, Marks marks, OutputFile& file) {
  std::uint32_t count = 0;
  const auto write_page = [&](ogg_page& page) {
    constexpr int number_offset = 18;
    std::ranges::copy(little_endian(count++), page.header + number_offset);
    ogg_page_checksum_set(&page);
    file.write(std::as_bytes(std::span(page.header, page.header_len)));
    file.write(std::as_bytes(std::span(page.body, page.body_len)));
  };
  const auto write_tags = [&](int serial) {
    ogg_stream_state stream;
    if (ogg_stream_init(&stream, serial) != 0) throw std::bad_alloc();
    const std::unique_ptr<ogg_stream_state, decltype(&ogg_stream_clear)> owner(&stream,
                                                                               ogg_stream_clear);
    stream.b_o_s = 1;  // its first page is written
    std::string tags = "OpusTags" + vorbis_comments(marks);
    ogg_packet packet = {};
    packet.packet = reinterpret_cast<unsigned char*>(tags.data());
    packet.bytes = std::ssize(tags);
    if (ogg_stream_packetin(&stream, &packet) != 0) throw std::bad_alloc();
    for (ogg_page page; ogg_stream_flush(&stream, &page) != 0;) write_page(page);
  };

  ogg_sync_state sync;
  ogg_sync_init(&sync);
  const std::unique_ptr<ogg_sync_state, decltype(&ogg_sync_clear)> owner(&sync, ogg_sync_clear);
  int packets = 0;
  for (std::string bytes; !(bytes = read_bytes(audio, copied_bytes)).empty();) {
    char* buffer = ogg_sync_buffer(&sync, std::ssize(bytes));
    if (buffer == nullptr) throw std::bad_alloc();
    std::ranges::copy(bytes, buffer);
    ogg_sync_wrote(&sync, std::ssize(bytes));
    for (ogg_page page; ogg_sync_pageout(&sync, &page) == 1; packets += ogg_page_packets(&page)) {
      if (packets != 1) write_page(page);
      if (packets == 0) write_tags(ogg_page_serialno(&page));
    }
  }
}

/// ID3v2.4, with its "Chapter Frame Addendum".
void write_mp3(std::FILE* audio, Marks marks, double seconds, OutputFile& file) {
  const std::string zero(1, '\0');
  const auto frame = [&](const char* id, const std::string& body) {
    return id + big_endian(body.size(), 4, 7) + zero + zero + body;
  };
  constexpr std::size_t max_listed = 255;  // players find the others by their frames
  std::string list = "toc" + zero + "\3" + big_endian(std::min(marks.size(), max_listed), 1);
  std::string frames;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::string id = fmt::format("ch{}{}", i, zero);
    const double end = i + 1 < marks.size() ? marks[i + 1].start : seconds;
    if (i < max_listed) list += id;
    frames += frame("CHAP", id + big_endian(to_ms(marks[i].start), 4) + big_endian(to_ms(end), 4) +
                                std::string(8, '\xFF') + frame("TIT2", "\3" + marks[i].title));
  }
  frames.insert(0, frame("CTOC", list));
  file.write("ID3\4" + zero + zero + big_endian(frames.size(), 4, 7) + frames);
  copy_rest(audio, file);
}

void write_wav(std::FILE* audio, std::int64_t size, Marks marks, int rate, OutputFile& file) {
  const auto chunk = [](const char* id, const std::string& body) {
    return id + little_endian(body.size()) + body + std::string(body.size() % 2, '\0');
  };
  std::string points = little_endian(marks.size());
  std::string labels = "adtl";
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::string id = little_endian(i + 1);
    const std::string sample = little_endian(std::llround(marks[i].start * rate));
    points += fmt::format("{0}{1}data{2}{2}{1}", id, sample, little_endian(0));
    labels += chunk("labl", id + marks[i].title + '\0');
  }
  const std::string trailer = chunk("cue ", points) + chunk("LIST", labels);
  // Past 4 GiB the samples run to the file's end, so nothing can follow them.
  if (size + std::ssize(trailer) > max_u32) return copy_rest(audio, file);
  file.write(read_bytes(audio, 8).replace(4, 4, little_endian(size + trailer.size() - 8)));
  copy_rest(audio, file);
  file.write(trailer);
}

}  // namespace

ChapterFile::ChapterFile(Format format, int file_rate)
    : format_(format), rate_(file_rate), audio_(std::tmpfile()) {
  check_temporary(audio_ != nullptr);
}

Sink ChapterFile::sink() const {
  std::FILE* audio = audio_.get();
  const auto append = [audio](std::string_view bytes) {
    check_temporary(std::fwrite(bytes.data(), 1, bytes.size(), audio) == bytes.size());
  };
  return {append, [audio, append](std::int64_t offset, std::string_view bytes) {
            check_temporary(std::fseek(audio, offset, SEEK_SET) == 0);
            append(bytes);
            check_temporary(std::fseek(audio, 0, SEEK_END) == 0);
          }};
}

void ChapterFile::write(Marks marks, double seconds, OutputFile& file) const {
  std::FILE* audio = audio_.get();
  const std::int64_t size = std::ftell(audio);
  check_temporary(std::fseek(audio, 0, SEEK_SET) == 0);
  if (format_ == Format::flac) return write_flac(audio, marks, file);
  if (format_ == Format::opus) return write_opus(audio, marks, file);
  if (format_ == Format::mp3) return write_mp3(audio, marks, seconds, file);
  if (format_ == Format::wav) return write_wav(audio, size, marks, rate_, file);
  copy_rest(audio, file);
}

}  // namespace shoal::audio
