#include "formats/npy/npy.h"

#include <fmt/format.h>
#include <shoal/ops.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

#include "base/context.h"
#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"

namespace shoal {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
/// The header is a Python literal, so its spacing is free. NumPy writes one space here.
constexpr std::string_view marked_end = "),  }";

struct NumpyType {
  std::string_view code;  ///< a kind, then a size in bytes
  DType dtype;

  /// Byte order and alignment apply to each part of a complex number.
  [[nodiscard]] std::size_t part_size() const {
    return is_complex(dtype) ? size_of(real_type(dtype)) : size_of(dtype);
  }
  [[nodiscard]] std::size_t size() const { return size_of(dtype); }
};

constexpr auto numpy_types = std::to_array<NumpyType>({
    {"b1", DType::boolean},
    {"i1", DType::i8},
    {"u1", DType::u8},
    {"i2", DType::i16},
    {"u2", DType::u16},
    {"i4", DType::i32},
    {"u4", DType::u32},
    {"i8", DType::i64},
    {"u8", DType::u64},
    {"f2", DType::f16},
    {"f4", DType::f32},
    {"f8", DType::f64},
    {"c8", DType::complex64},
    {"c16", DType::complex128},
});

const NumpyType& numpy_type(std::string_view code) {
  const auto* found = std::ranges::find(numpy_types, code, &NumpyType::code);
  if (found != numpy_types.end()) return *found;
  static const std::map<std::string_view, std::string_view> kinds = {{"c", "complex long double"},
                                                                     {"f", "long double"},
                                                                     {"M", "datetime"},
                                                                     {"m", "timedelta"},
                                                                     {"O", "object"},
                                                                     {"S", "string"},
                                                                     {"U", "string"},
                                                                     {"V", "raw"}};
  const auto kind = kinds.find(code.substr(0, 1));
  if (kind == kinds.end()) unsupported("the element type '{}' is not supported", code);
  unsupported("{} arrays ('{}') are not supported", kind->second, code);
}

/// The Python dictionary that describes the array.
class Header {
 public:
  explicit Header(std::string_view text) : rest_(text) {
    expect("{");
    while (!accept("}")) {
      read_entry();
      accept(",");
    }
    if (type == nullptr || !fortran_order || !shape) damaged();
  }

  [[nodiscard]] std::size_t data_bytes() const { return element_count(*shape) * type->size(); }

  const NumpyType* type = nullptr;
  bool big_endian = false;
  std::optional<bool> fortran_order;
  std::optional<Shape> shape;

 private:
  [[noreturn]] static void damaged() { fail("its .npy header is damaged"); }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged();
  }

  std::string_view read_string() {
    const bool single = accept("'");
    if (!single) expect("\"");
    const std::size_t end = rest_.find(single ? '\'' : '"');
    if (end == std::string_view::npos) damaged();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_type() {
    if (accept("[")) unsupported("structured arrays are not supported");
    std::string_view code = read_string();
    big_endian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    type = &numpy_type(code);
  }

  void read_shape() {
    expect("(");
    shape.emplace();
    while (!accept(")")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), shape->emplace_back());
      if (error != std::errc()) damaged();
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2 marked its long integers
      accept(",");
    }
  }

  void read_entry() {
    const std::string_view key = read_string();
    expect(":");
    if (key == "descr") {
      read_type();
    } else if (key == "shape") {
      read_shape();
    } else if (key == "fortran_order") {
      fortran_order = accept("True");
      if (!*fortran_order) expect("False");
    } else {
      damaged();
    }
  }

  std::string_view rest_;
};

/// Removes the start of a file from `bytes`, and returns the header's text.
std::string_view take_header(std::string_view& bytes) {
  if (!bytes.starts_with(magic)) fail("not a .npy file");
  const auto take = [&](std::size_t count) {
    if (bytes.size() < count) fail("the file is cut off in its header");
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  };
  take(magic.size());
  const int major = static_cast<unsigned char>(take(2)[0]);
  if (major < 1 || major > 3) unsupported(".npy format version {} is not supported", major);
  const std::string_view field = take(major == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  return take(length);
}

Array array_of(const std::shared_ptr<std::string>& file, std::span<char> data,
               const NumpyType& type, const Shape& shape) {
  if (type.dtype == DType::boolean) {
    for (char& flag : data) flag = flag != 0 ? 1 : 0;
  }
  if (reinterpret_cast<std::uintptr_t>(data.data()) % type.part_size() != 0) {
    return Array::from_bytes(std::as_bytes(data), shape, type.dtype);
  }
  return Array::wrap({file, data.data()}, shape, type.dtype);
}

/// The size of the data, which `rest` must hold.
std::size_t data_bytes(const Header& header, std::string_view rest) {
  const std::size_t needed = header.data_bytes();
  if (rest.size() < needed) {
    fail("the file is cut off: the shape {} needs {} bytes, and there are {}",
         to_string(*header.shape), needed, rest.size());
  }
  return needed;
}

const NumpyType& numpy_type(DType dtype) {
  return *std::ranges::find(numpy_types, dtype, &NumpyType::dtype);
}

std::string header_for(const NumpyType& type, const Shape& shape) {
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 type.size() == 1 ? '|' : '<', type.code, fmt::join(shape, ", "),
                                 shape.size() == 1 ? "," : "");
  // Version 1.0 and a 16-bit length come first, and the data starts at a multiple of 64 bytes.
  // There is always a space to spare for the mark.
  const std::int64_t before = std::ssize(magic) + 4;
  text.resize(round_up(before + std::ssize(text) + 2, 64) - before, ' ');
  text.back() = '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace

NpyView view_npy(std::string_view contents) {
  const Header header(take_header(contents));
  return {header.type->dtype, *header.shape, *header.fortran_order, header.big_endian,
          contents.substr(0, data_bytes(header, contents))};
}

std::size_t npy_file_bytes(std::string_view start) {
  std::string_view rest = start;
  const Header header(take_header(rest));
  return start.size() - rest.size() + header.data_bytes();
}

Array parse_npy(std::string contents) {
  const auto file = std::make_shared<std::string>(std::move(contents));
  std::string_view rest = *file;
  const Header header(take_header(rest));
  const std::size_t needed = data_bytes(header, rest);

  const std::span<char> data = std::span(*file).last(rest.size()).first(needed);
  const std::size_t width = header.type->part_size();
  for (std::size_t at = 0; header.big_endian && at < needed; at += width) {
    std::ranges::reverse(data.subspan(at, width));
  }
  if (!*header.fortran_order) return array_of(file, data, *header.type, *header.shape);
  return transpose(
      array_of(file, data, *header.type, Shape(header.shape->rbegin(), header.shape->rend())));
}

std::string npy_header(DType dtype, const Shape& shape) {
  return header_for(numpy_type(dtype), shape);
}

// NumPy has no bf16, and f32 holds each of its values.
NpyContents::NpyContents(const Array& array)
    : data(array.dtype() == DType::bf16 ? astype(array, DType::f32) : array),
      header(npy_header(data.dtype(), data.shape())) {}

void NpyContents::mark() { header.replace(header.rfind(')'), marked_end.size(), marked_end); }

bool has_npy_mark(std::string_view start) { return start.find(marked_end) != start.npos; }

void write_npy(OutputFile& file, const NpyContents& contents) {
  const std::span<const std::byte> data = contents.data.bytes();
  file.write(contents.header);
  file.write(data);
}

Array load_npy(const std::filesystem::path& path) {
  std::string contents = read_file(path);
  return in_context(path.string(), [&] { return parse_npy(std::move(contents)); });
}

void save_npy(const std::filesystem::path& path, const Array& array) {
  OutputFile file(path);
  write_npy(file, NpyContents(array));
  file.commit();
}

}  // namespace shoal
