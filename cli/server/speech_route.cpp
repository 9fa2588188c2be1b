#include "server/speech_route.h"

#include <functional>
#include <nlohmann/json.hpp>

#include "audio/writer.h"
#include "base/error_kinds.h"
#include "server/digest.h"
#include "server/fields.h"
#include "speech/errors.h"
#include "text/utf8.h"

namespace shoal::cli::server {
namespace {

constexpr std::ptrdiff_t max_characters = 4096;
constexpr int sample_rate = 24'000;     // clients take it for granted
constexpr double pause_seconds = 0.25;  // for a text with nothing to say

struct Encoding {
  audio::Format format;
  const char* media_type;
};

struct Order {
  std::string text;
  const speech::Model* model = nullptr;
  speech::Options options;
  Encoding encoding = {};
  bool as_events = false;
  bool is_whole = false;  ///< sent at its end, so that its header has the length
};

std::string input_of(const Fields& fields) {
  if (!is_given(fields, "input")) refuse("input", "input is required");
  std::string text = text_field(fields, "input");
  const auto characters = std::ranges::count_if(text, std::not_fn(is_continuation));
  if (characters > max_characters) {
    refuse("input",
           fmt::format("input has {} characters, and the limit is {}", characters, max_characters));
  }
  if (text.empty()) refuse("input", "input is empty");
  if (text.find('\0') != std::string::npos) refuse("input", "input has a null character");
  return text;
}

std::string voice_of(const Fields& fields) {
  const bool by_id = is_given(fields, "voice") && is_given(fields["voice"], "id");
  return by_id ? text_field(fields["voice"], "id") : text_field(fields, "voice");
}

Encoding encoding_of(const Fields& fields) {
  using enum audio::Format;
  static const std::map<std::string, Encoding> encodings = {{"mp3", {mp3, "audio/mpeg"}},
                                                            {"opus", {opus, "audio/ogg"}},
                                                            {"flac", {flac, "audio/flac"}},
                                                            {"wav", {wav, "audio/wav"}},
                                                            {"pcm", {pcm, "audio/pcm"}}};
  const std::string name = text_field(fields, "response_format", "mp3");
  if (encodings.contains(name)) return encodings.at(name);
  refuse("response_format",
         fmt::format("\"{}\" is not supported; use mp3, opus, flac, wav or pcm", name));
}

Order read_order(const std::string& body, std::span<const SpeechModel> models,
                 const speech::Lexicon& lexicon) {
  const Fields fields = parse_fields(body);
  const std::string framing = text_field(fields, "stream_format", "audio");
  if (framing != "audio" && framing != "sse")
    refuse("stream_format", "stream_format must be audio or sse");
  const Speaker speaker = choose_speaker(models, text_field(fields, "model"), voice_of(fields));
  Order order{input_of(fields), speaker.model, {}, encoding_of(fields), framing == "sse"};
  // libsndfile, and so Python's soundfile, cannot read a FLAC stream of unknown length.
  order.is_whole = (is_given(fields, "stream") && !flag_field(fields, "stream")) ||
                   order.encoding.format == audio::Format::flac;
  order.options.lexicon = lexicon;
  order.options.voice = speaker.voice;
  order.options.speed =
      number_field(fields, "speed", speech::min_speed, speech::max_speed).value_or(1);
  return order;
}

void speak(const Order& order, Channel& channel) {
  std::string encoded;
  audio::Sink sink{[&](std::string_view bytes) { encoded += bytes; }};
  if (order.is_whole) {
    sink.overwrite = [&](std::int64_t offset, std::string_view bytes) {
      encoded.replace(offset, bytes.size(), bytes);
    };
  }
  audio::Writer writer(sink, order.encoding.format, order.model->sample_rate(), sample_rate);
  const auto send = [&] {
    std::string bytes = std::exchange(encoded, "");
    if (order.as_events && !bytes.empty())
      bytes = event({{"type", "speech.audio.delta"}, {"audio", base64(bytes)}});
    channel.send(std::move(bytes));
  };

  std::optional<speech::Stream> stream;
  try {
    stream.emplace(*order.model, order.options, [&](const speech::Chunk& chunk) {
      writer.write(chunk.samples);
      if (order.is_whole) {
        channel.send("");  // the client may have left
      } else {
        send();
      }
      return true;
    });
  } catch (const MachineError&) {
    throw;
  } catch (const Error& error) {
    refuse("voice", error.what());
  }
  try {
    stream->write(order.text);
    stream->finish();
  } catch (const speech::NothingToSay&) {
    // Apps send an answer in pieces, and stop at an error. One piece may be a rule, or an emoji.
    const double seconds = pause_seconds / order.options.speed;
    writer.write(
        std::vector<float>(static_cast<std::size_t>(seconds * order.model->sample_rate())));
  }
  writer.finish();
  send();
  if (!order.as_events) return;
  // Clients require the counts, by which OpenAI bills.
  const Fields usage = {{"input_tokens", 0}, {"output_tokens", 0}, {"total_tokens", 0}};
  channel.send(event({{"type", "speech.audio.done"}, {"usage", usage}}));
}

}  // namespace

Handler speech_handler(std::span<const SpeechModel> models, const speech::Lexicon& lexicon,
                       WorkQueue& queue) {
  if (models.empty()) {
    throw HttpError(404, "model_not_found",
                    "no speech model is loaded; start the server with --model");
  }
  const auto respond = [models, &lexicon,
                        ticket = std::make_shared<Ticket>(queue)](Request& request) {
    const Order order = read_order(request.body, models, lexicon);
    ticket->start([order](Channel& channel) { speak(order, channel); });
    const auto more = [place = ticket.get(), &request] { return place->receive(&request); };
    // The status waits for the first sound, so that a failure before it can still be told.
    Response response{order.as_events ? "text/event-stream" : order.encoding.media_type,
                      more().value_or("")};
    if (order.is_whole) {
      while (const std::optional<std::string> piece = more()) response.body += *piece;
    } else {
      response.more = more;
    }
    return response;
  };
  return {respond};
}

}  // namespace shoal::cli::server
