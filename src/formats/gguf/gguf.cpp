#include "formats/gguf/gguf.h"

#include <algorithm>
#include <bit>

#include "base/shape.h"
#include "formats/parsing.h"

namespace shoal {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t longest_header = 64 << 20;
constexpr std::uint64_t most_entries = 1 << 16;
constexpr std::uint64_t most_list_items = 1 << 23;
constexpr std::uint32_t most_axes = 4;

struct TensorType {
  std::uint32_t id;
  std::string_view name;
  std::optional<Encoding> encoding = {};
};

constexpr auto blocks = Encoding::in_blocks;

constexpr auto tensor_types = std::to_array<TensorType>({
    {0, "F32", Encoding{DType::f32}},
    {1, "F16", Encoding{DType::f16}},
    {30, "BF16", Encoding{DType::bf16}},
    {8, "Q8_0", blocks(q8_0)},
    {2, "Q4_0", blocks(q4_0)},
    {3, "Q4_1", blocks({.has_offset = true})},
    {6, "Q5_0", blocks({.bits = 5})},
    {7, "Q5_1", blocks({.bits = 5, .has_offset = true})},
    {12, "Q4_K", blocks({.has_offset = true, .blocks_in_super = 8})},
    {13, "Q5_K", blocks({.bits = 5, .has_offset = true, .blocks_in_super = 8})},
    {14, "Q6_K", blocks({.bits = 6, .block = 16, .blocks_in_super = 16})},
    {9, "Q8_1"},
    {10, "Q2_K"},
    {11, "Q3_K"},
    {15, "Q8_K"},
    {16, "IQ2_XXS"},
    {17, "IQ2_XS"},
    {18, "IQ3_XXS"},
    {19, "IQ1_S"},
    {20, "IQ4_NL"},
    {21, "IQ3_S"},
    {22, "IQ2_S"},
    {23, "IQ4_XS"},
    {24, "I8"},
    {25, "I16"},
    {26, "I32"},
    {27, "I64"},
    {28, "F64"},
    {29, "IQ1_M"},
    {34, "TQ1_0"},
    {35, "TQ2_0"},
    {39, "MXFP4"},
    {40, "NVFP4"},
    {41, "Q1_0"},
    {42, "Q2_0"},
    {43, "F8_E4M3"},
});

Encoding encoding_of(std::uint32_t id, const std::string& tensor) {
  const auto* const known = std::ranges::find(tensor_types, id, &TensorType::id);
  if (known != tensor_types.end() && known->encoding) return *known->encoding;
  std::string supported;
  for (const TensorType& type : tensor_types) {
    if (type.encoding) supported += (supported.empty() ? "" : ", ") + std::string(type.name);
  }
  unsupported("{} has the type {}, and Shoal reads {}", tensor,
              known != tensor_types.end() ? std::string(known->name) : std::to_string(id),
              supported);
}

/// Reads a header in order.
class Cursor {
 public:
  Cursor(std::uint64_t size, const ReadRange& read) : size_(size), read_(read) {}

  [[nodiscard]] std::uint64_t position() const { return position_; }

  std::string_view take(std::uint64_t count) {
    if (count > size_ - position_) fail("it ends within its header");
    if (position_ + count > longest_header) {
      fail("its header is past the limit of {} MiB", longest_header >> 20U);
    }
    while (position_ + count > fetched_.size()) {
      constexpr std::uint64_t step = 1 << 20;
      const std::string more = read_(fetched_.size(), std::min(step, size_ - fetched_.size()));
      if (more.empty()) fail("it ends within its header");
      fetched_ += more;
    }
    position_ += count;
    return std::string_view(fetched_).substr(position_ - count, count);
  }

  template <class T>
  T number() {
    T value{};
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string text() { return std::string(take(number<std::uint64_t>())); }

  /// A key or a tensor's name, which messages show.
  std::string name() {
    std::string word = text();
    const auto is_plain = [](unsigned char letter) { return letter >= ' ' && letter <= '~'; };
    if (word.empty() || word.size() > 65535 || !std::ranges::all_of(word, is_plain)) {
      fail("the name before byte {} is not ASCII text", position_);
    }
    return word;
  }

  std::uint64_t count_of(std::string_view what, std::uint64_t most) {
    const auto count = number<std::uint64_t>();
    if (count > most) fail("it claims {} {}, past the limit of {}", count, what, most);
    return count;
  }

  Json value(std::uint32_t type, int depth = 0) {
    switch (type) {
      case 0:
        return number<std::uint8_t>();
      case 1:
        return number<std::int8_t>();
      case 2:
        return number<std::uint16_t>();
      case 3:
        return number<std::int16_t>();
      case 4:
        return number<std::uint32_t>();
      case 5:
        return number<std::int32_t>();
      case 6:
        return number<float>();
      case 7:
        return number<std::uint8_t>() != 0;
      case 8:
        return text();
      case 9:
        return list(depth + 1);
      case 10:
        return number<std::uint64_t>();
      case 11:
        return number<std::int64_t>();
      case 12:
        return number<double>();
      default:
        fail("the value before byte {} has the unknown type {}", position_, type);
    }
  }

 private:
  Json list(int depth) {
    if (depth > 4) fail("its lists are nested more than 4 deep");
    const auto type = number<std::uint32_t>();
    const std::uint64_t count = count_of("more items in lists", most_list_items - list_items_);
    list_items_ += count;
    Json items = Json::array();
    for (std::uint64_t item = 0; item < count; ++item) items.push_back(value(type, depth));
    return items;
  }

  std::uint64_t size_;
  const ReadRange& read_;
  std::string fetched_;
  std::uint64_t position_ = 0;
  std::uint64_t list_items_ = 0;
};

struct TensorInfo {
  std::string name;
  Shape shape;
  Encoding encoding;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

TensorInfo read_entry(Cursor& cursor) {
  TensorInfo entry{cursor.name(), {}, {}};
  const auto axes = cursor.number<std::uint32_t>();
  if (axes < 1 || axes > most_axes) fail("{} has {} axes", entry.name, axes);
  double elements = 1;
  for (std::uint32_t axis = 0; axis < axes; ++axis) {
    const auto length = cursor.number<std::uint64_t>();
    elements *= static_cast<double>(length);
    if (length == 0 || elements > 0x1p40) fail("{} has an axis of {}", entry.name, length);
    entry.shape.insert(entry.shape.begin(), static_cast<std::int64_t>(length));
  }
  entry.encoding = encoding_of(cursor.number<std::uint32_t>(), entry.name);
  const std::int64_t length = entry.shape.back();
  if (entry.encoding.blocks && length % entry.encoding.blocks->super_codes() != 0) {
    fail("the rows of {} have {} weights, which are not whole blocks", entry.name, length);
  }
  entry.offset = cursor.number<std::uint64_t>();
  entry.bytes = element_count(entry.shape) / length * entry.encoding.row_bytes(length);
  return entry;
}

void read_version(Cursor& cursor) {
  if (cursor.take(4) != "GGUF") fail("it does not start with \"GGUF\"");
  const auto version = cursor.number<std::uint32_t>();
  if (version == 2U << 24U || version == 3U << 24U) {
    unsupported("it is big-endian; llama.cpp's gguf-convert-endian converts it");
  }
  if (version != 2 && version != 3) {
    unsupported("it has GGUF version {}, and Shoal reads versions 2 and 3", version);
  }
}

Gguf parse(Cursor cursor, std::uint64_t size, const std::shared_ptr<const ByteSource>& file) {
  read_version(cursor);
  std::vector<TensorInfo> entries(cursor.count_of("tensors", most_entries));
  Gguf gguf{Json::object(), {}};
  for (std::uint64_t keys = cursor.count_of("keys", most_entries); keys > 0; --keys) {
    const std::string key = cursor.name();
    if (gguf.metadata.contains(key)) fail("it has {} twice", key);
    gguf.metadata[key] = cursor.value(cursor.number<std::uint32_t>());
  }
  for (TensorInfo& entry : entries) entry = read_entry(cursor);

  const std::uint64_t alignment = gguf.metadata.value("general.alignment", std::uint32_t{32});
  if (!std::has_single_bit(alignment)) fail("its alignment is {}", alignment);
  const auto aligned = [=](std::uint64_t at) { return (at + alignment - 1) & ~(alignment - 1); };
  const std::uint64_t data = aligned(cursor.position());
  // Tensors follow each other with no gap, so a changed size, type or place shows.
  std::ranges::sort(entries, {}, &TensorInfo::offset);
  std::uint64_t reached = 0;
  for (const auto& [name, shape, encoding, offset, bytes] : entries) {
    if (offset != aligned(reached)) fail("{} does not start where the tensor before it ends", name);
    reached = offset + bytes;
    if (data + reached > size) fail("it is cut short: it ends at byte {}, within {}", size, name);
    if (!gguf.tensors.emplace(name, StoredTensor::in_file(file, data + offset, shape, encoding))
             .second) {
      fail("it has {} twice", name);
    }
  }
  if (size > data + aligned(reached))
    fail("it has {} bytes after its last tensor", size - data - reached);
  return gguf;
}

Gguf read_named(const std::string& name, std::uint64_t size, const ReadRange& read,
                const std::shared_ptr<const ByteSource>& file) {
  return parsing(name, "a GGUF file", [&] { return parse({size, read}, size, file); });
}

Gguf open_part(const std::filesystem::path& path) {
  const std::shared_ptr<const ByteSource> file = open_weights_file(path);
  return read_named(
      path, file->size(),
      [&](std::uint64_t offset, std::uint64_t count) { return file->read(offset, count); }, file);
}

}  // namespace

Gguf read_gguf_header(const std::string& name, std::uint64_t size, const ReadRange& read) {
  return read_named(name, size, read, nullptr);
}

Gguf open_gguf(const std::filesystem::path& path) {
  Gguf gguf = open_part(path);
  const Json count = gguf.metadata.value("split.count", Json(1));
  if (!count.is_number_unsigned() || count <= 1) return gguf;
  const auto ending = [parts = count.get<std::uint64_t>()](std::uint64_t part) {
    return fmt::format("-{:05}-of-{:05}.gguf", part, parts);
  };
  const std::string name = path;
  if (!name.ends_with(ending(1))) {
    fail("{} is part of a split file; name the first, which ends in {}", name, ending(1));
  }
  for (std::uint64_t part = 2; part <= count; ++part) {
    Gguf more = open_part(name.substr(0, name.size() - ending(1).size()) + ending(part));
    gguf.tensors.merge(more.tensors);
  }
  return gguf;
}

}  // namespace shoal
