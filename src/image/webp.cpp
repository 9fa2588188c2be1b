#include <webp/decode.h>
#include <webp/demux.h>

#include "image/formats.h"
#include "image/orientation.h"
#include "image/samples.h"

namespace shoal::image {

// Of an animation, the first frame. The demuxer's iterators own nothing, and point into `file`.
Page decode_webp(Bytes file) {
  const WebPData data{file.data(), file.size()};
  WebPDemuxState progress = WEBP_DEMUX_PARSING_HEADER;
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(
      WebPDemuxPartial(&data, &progress), WebPDemuxDelete);
  if (progress == WEBP_DEMUX_PARSE_ERROR) fail_damaged("WebP", "its chunks are not valid");
  if (progress != WEBP_DEMUX_DONE) fail_cut_off("WebP");

  WebPIterator frame;
  if (WebPDemuxGetFrame(chunks.get(), 1, &frame) == 0) fail_damaged("WebP", "it has no picture");
  check_size(frame.width, frame.height);
  Samples<std::uint8_t> samples(frame.width, frame.height, frame.has_alpha != 0 ? 4 : 3);
  const auto decode = samples.has_alpha() ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (decode(frame.fragment.bytes, frame.fragment.size, samples.values.data(),
             samples.values.size(), static_cast<int>(samples.row_length())) == nullptr) {
    fail_damaged("WebP", "its pixels cannot be decoded");
  }

  WebPChunkIterator exif;
  const bool has_exif = WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0;
  return {.image = flatten(std::move(samples)),
          .orientation = has_exif ? exif_orientation({exif.chunk.bytes, exif.chunk.size}) : 1};
}

}  // namespace shoal::image
