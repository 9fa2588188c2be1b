#include "formats/safetensors/safetensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/dtype.h"
#include "base/shape.h"
#include "formats/parsing.h"
#include "platform/byte_source.h"
#include "runtime/storage.h"
#include "text/json.h"

namespace shoal {
namespace {

using Json = nlohmann::json;
using Bytes = std::span<const std::byte>;

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

/// The format's own limit.
constexpr std::uint64_t most_header_bytes = 100'000'000;

struct StoredType {
  std::string_view name;
  DType dtype;
};

constexpr auto stored_types = std::to_array<StoredType>({{"BOOL", DType::boolean},
                                                         {"I8", DType::i8},
                                                         {"U8", DType::u8},
                                                         {"I16", DType::i16},
                                                         {"U16", DType::u16},
                                                         {"U64", DType::u64},
                                                         {"I32", DType::i32},
                                                         {"U32", DType::u32},
                                                         {"I64", DType::i64},
                                                         {"F16", DType::f16},
                                                         {"BF16", DType::bf16},
                                                         {"F32", DType::f32},
                                                         {"F64", DType::f64},
                                                         {"C64", DType::complex64}});

struct Entry {
  std::string name;
  std::string type;
  Shape shape;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

void require_size(const Entry& entry, std::size_t element_bytes) {
  const std::uint64_t needed = element_count(entry.shape) * element_bytes;
  if (entry.end - entry.begin == needed) return;
  fail("{} has {} bytes, but {} {} needs {}", entry.name, entry.end - entry.begin, entry.type,
       to_string(entry.shape), needed);
}

template <class Narrow, class Widen>
Array widened(const Entry& entry, Bytes bytes, Widen widen) {
  require_size(entry, sizeof(Narrow));
  std::vector<decltype(widen(Narrow{}))> values(bytes.size() / sizeof(Narrow));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Narrow narrow;
    std::memcpy(&narrow, &bytes[i * sizeof narrow], sizeof narrow);
    values[i] = widen(narrow);
  }
  return {values, entry.shape};
}

DType checked_type(const Entry& entry) {
  const auto* known = std::ranges::find(stored_types, entry.type, &StoredType::name);
  if (known == stored_types.end()) unsupported("{} has the type {}", entry.name, entry.type);
  require_size(entry, size_of(known->dtype));
  return known->dtype;
}

Array read_array(const Entry& entry, const ByteSource& file, std::uint64_t offset) {
  const Memory memory = allocate_exact(entry.end - entry.begin);
  const std::span bytes(static_cast<std::byte*>(memory.get()), entry.end - entry.begin);
  file.read(offset, bytes);
  const auto to_i32 = [](std::int32_t value) { return value; };
  if (entry.type == "I16") return widened<std::int16_t>(entry, bytes, to_i32);
  if (entry.type == "U16") return widened<std::uint16_t>(entry, bytes, to_i32);
  if (entry.type == "F16") {
    return widened<Half>(entry, bytes, [](Half value) { return static_cast<float>(value); });
  }
  if (entry.type == "BF16") {
    return widened<BFloat>(entry, bytes, [](BFloat value) { return static_cast<float>(value); });
  }
  const DType dtype = checked_type(entry);
  const auto is_not_bool = [](std::byte byte) { return byte > std::byte{1}; };
  if (dtype == DType::boolean && std::ranges::any_of(bytes, is_not_bool)) {
    fail("{} has a bool that is neither 0 nor 1", entry.name);
  }
  return Array::wrap(memory, entry.shape, dtype);
}

Entry parse_entry(const std::string& name, const Json& fields) {
  const auto counts = [&](const char* key) {
    const Json& list = fields.at(key);
    const auto is_count = [](const Json& value) { return value.is_number_unsigned(); };
    if (!list.is_array() || !std::ranges::all_of(list, is_count)) {
      fail("the {} of {} is not a list of counts", key, name);
    }
    return list.get<Shape>();
  };
  const Shape offsets = counts("data_offsets");
  if (offsets.size() != 2) fail("{} does not have two data_offsets", name);
  return {name, fields.at("dtype"), counts("shape"), static_cast<std::uint64_t>(offsets[0]),
          static_cast<std::uint64_t>(offsets[1])};
}

/// The entries must cover the data exactly. That also keeps a small file from claiming much memory.
std::vector<Entry> parse_header(std::string_view text, std::uint64_t data_bytes) {
  check_json_depth(text);
  const Json root = Json::parse(text, nullptr, false);
  if (!root.is_object()) fail("its header is not a JSON object");
  std::vector<Entry> entries;
  for (const auto& [name, fields] : root.items()) {
    if (name != "__metadata__") entries.push_back(parse_entry(name, fields));
  }
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
  std::uint64_t reached = 0;
  for (const Entry& entry : entries) {
    if (entry.begin != reached || entry.end < entry.begin) {
      fail("{} does not start where the array before it ends", entry.name);
    }
    reached = entry.end;
  }
  if (reached != data_bytes) fail("it has {} bytes of data, not {}", data_bytes, reached);
  return entries;
}

/// What `read(entry, offset)` makes of each array.
template <class Read>
auto read_each(const std::string& name, const ByteSource& file, const Read& read) {
  return parsing(name, "a safetensors file", [&] {
    std::uint64_t length = 0;
    if (file.size() < sizeof length) fail("it is too short for a header");
    file.read(0, std::as_writable_bytes(std::span(&length, 1)));
    if (length > file.size() - sizeof length) fail("its header claims {} bytes", length);
    if (length > most_header_bytes) {
      fail("its header is past the limit of {} MB", most_header_bytes / 1'000'000);
    }
    const std::uint64_t data = sizeof length + length;
    std::map<std::string, decltype(read(Entry{}, 0))> arrays;
    for (const Entry& entry : parse_header(file.read(sizeof length, length), file.size() - data)) {
      arrays.emplace(entry.name, read(entry, data + entry.begin));
    }
    return arrays;
  });
}

}  // namespace

std::map<std::string, Array> load_safetensors(const std::filesystem::path& path) {
  const ByteSource file(path);
  return read_each(path, file, [&](const Entry& entry, std::uint64_t offset) {
    return read_array(entry, file, offset);
  });
}

StoredTensors open_safetensors(const std::filesystem::path& path) {
  const std::shared_ptr<const ByteSource> file = open_weights_file(path);
  return read_each(path, *file, [&](const Entry& entry, std::uint64_t offset) {
    return StoredTensor::in_file(file, offset, entry.shape, {checked_type(entry)});
  });
}

void write_safetensors(const std::map<std::string, Array>& arrays,
                       const std::function<void(Bytes)>& write) {
  // With the widest types first, every array is aligned.
  std::vector<std::pair<std::string, Array>> ordered(arrays.begin(), arrays.end());
  std::ranges::stable_sort(ordered, std::greater(),
                           [](const auto& named) { return size_of(named.second.dtype()); });
  // Some versions of transformers refuse a file that does not say this.
  Json entries = {{"__metadata__", {{"format", "pt"}}}};
  std::uint64_t offset = 0;
  for (const auto& [name, array] : ordered) {
    const auto* known = std::ranges::find(stored_types, array.dtype(), &StoredType::dtype);
    if (known == stored_types.end()) {
      unsupported("safetensors cannot hold {}, which is {}", name, name_of(array.dtype()));
    }
    const std::uint64_t end = offset + array.size() * size_of(array.dtype());
    entries[name] = {
        {"dtype", known->name}, {"shape", array.shape()}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string header = entries.dump();
  const std::uint64_t length = round_up(std::ssize(header), sizeof length);
  header.resize(length, ' ');
  write(std::as_bytes(std::span(&length, 1)));
  write(std::as_bytes(std::span(header)));
  for (const auto& [name, array] : ordered) write(array.bytes());
}

}  // namespace shoal
