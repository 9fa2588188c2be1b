// The calls of shoal/codec.

#include <shoal/codec.h>

#include "codec/range_reader.h"
#include "entry.h"

namespace shoal::web {
namespace {

val compress(const val& request) {
  codec::Options options;
  options.target =
      choose<codec::Target>(request["target"], {"lossless", "absolute", "relative", "psnr"});
  options.effort = choose<codec::Effort>(request["effort"], {"normal", "max"});
  read_option(request, "value", options.value);
  read_option(request, "fill", options.fill);
  return to_bytes(codec::compress(array_from(request["array"]), options));
}

val decompress(const val& request) {
  return to_packed(codec::decompress(bytes_from(request["bytes"])));
}

val open(const val& request) {
  const val source = request["source"];
  const auto fetch = [source](std::span<const codec::Range> ranges) {
    const val wanted =
        to_list(ranges, [](codec::Range range) { return to_list({range.start, range.stop}); });
    return bytes_from(await_or_throw(host("ranges").call<val>("read", source, wanted)));
  };
  const auto size = await_or_throw(host("ranges").call<val>("size", source)).as<double>();
  const codec::RangeReader reader(static_cast<std::int64_t>(size), fetch);
  objects()[get<int>(request, "id")] = reader;
  const codec::Info& info = reader.info();
  return object_of("dtype", std::string(name_of(info.dtype)), "shape", to_list(info.shape), "brick",
                   to_list(info.brick), "bound", info.bound);
}

val read_region(const val& request) {
  codec::Selection selection;
  read_option(request, "level", selection.level);
  for (const Shape& range : get<std::vector<Shape>>(request, "region")) {
    if (range.size() != 2) fail("region: each range is [start, stop]");
    selection.region.push_back({range[0], range[1]});
  }
  return to_packed(object<codec::RangeReader>(request["id"]).read(selection));
}

}  // namespace

std::map<std::string, Handler> module_calls() {
  return {
      {"compress", compress}, {"decompress", decompress}, {"open", open}, {"read", read_region}};
}

}  // namespace shoal::web
