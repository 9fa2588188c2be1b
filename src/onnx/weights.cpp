#include "onnx/weights.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <protozero/varint.hpp>

#include "core/context.h"
#include "core/error.h"
#include "core/shape.h"
#include "graph/model.h"
#include "onnx/element_type.h"

namespace shoal::onnx {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "ONNX's byte order is assumed");

constexpr std::size_t largest_eager_bytes = 1024;
/// Pages are dropped after each piece, so that a weight is never resident twice.
constexpr std::size_t piece_bytes = std::size_t{1} << 20;

std::string_view text_of(const MappedFile& file) {
  return {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()};
}

/// A tensor's elements as a file holds them.
struct Stored {
  std::shared_ptr<const MappedFile> file;
  std::vector<std::string_view> runs;
  bool varints;
  std::int64_t code;

  [[nodiscard]] std::int64_t count() const {
    const std::size_t width = element_type(code).stored_size;
    std::int64_t total = 0;
    for (const std::string_view run : runs) {
      if (varints) {
        total += count_varints(run);
      } else if (run.size() % width == 0) {
        total += static_cast<std::int64_t>(run.size() / width);
      } else {
        fail("its {} bytes are not a whole number of elements", run.size());
      }
    }
    return total;
  }

  void copy_to(void* destination, bool drop_pages) const {
    auto* out = static_cast<std::byte*>(destination);
    for (std::string_view run : runs) {
      while (!run.empty()) {
        const std::string_view piece = varints ? run : run.substr(0, piece_bytes);
        out = copy_piece(piece, out);
        if (drop_pages) file->drop_pages(std::as_bytes(std::span(piece)));
        run.remove_prefix(piece.size());
      }
    }
  }

 private:
  static std::int64_t count_varints(std::string_view run) try {
    std::int64_t total = 0;
    const char* end = run.data() + run.size();
    for (const char* next = run.data(); next != end; ++total) protozero::skip_varint(&next, end);
    return total;
  } catch (const protozero::exception&) {
    fail("its data is damaged");
  }

  /// An element's bits as those of the type that holds it.
  [[nodiscard]] std::uint64_t widen(std::uint64_t bits) const {
    switch (code) {
      case bool_code:
        return bits != 0 ? 1 : 0;
      case u16_code:
        return static_cast<std::uint16_t>(bits);
      case i16_code:
        return static_cast<std::uint64_t>(std::int64_t{static_cast<std::int16_t>(bits)});
      case bf16_code:
        return bits << 16;
      case u64_code:
        if (bits >> 63 != 0) unsupported("the uint64 value {} does not fit in i64", bits);
        return bits;
      default:
        return bits;
    }
  }

  std::byte* copy_piece(std::string_view piece, std::byte* out) const {
    const ElementType& type = element_type(code);
    const std::size_t width = size_of(type.dtype);
    if (!varints && width == type.stored_size && code != bool_code && code != u64_code) {
      std::memcpy(out, piece.data(), piece.size());
      return out + piece.size();
    }
    const char* end = piece.data() + piece.size();
    for (const char* next = piece.data(); next != end; out += width) {
      std::uint64_t bits = 0;
      if (varints) {
        bits = protozero::decode_varint(&next, end);
      } else {
        std::memcpy(&bits, next, type.stored_size);
        next += type.stored_size;
      }
      bits = widen(bits);
      std::memcpy(out, &bits, width);
    }
    return out;
  }
};

std::optional<std::uint64_t> external_number(const TensorProto& tensor, std::string_view key) {
  const auto found = tensor.external_data.find(key);
  if (found == tensor.external_data.end()) return std::nullopt;
  const std::string_view text = found->second;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail("its external data has the {} '{}'", key, text);
  }
  return value;
}

std::string_view external_run(const TensorProto& tensor, std::string_view file,
                              std::uint64_t needed) {
  const std::uint64_t offset = external_number(tensor, "offset").value_or(0);
  const std::uint64_t length = external_number(tensor, "length").value_or(needed);
  if (offset > file.size() || length > file.size() - offset) {
    fail("external data '{}' is cut off: it has {} bytes, and {} are needed from offset {}",
         tensor.external_data.at("location"), file.size(), length, offset);
  }
  return file.substr(offset, length);
}

bool is_inside(const fs::path& file, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first ==
         folder.end();
}

}  // namespace

Weights::Weights(const fs::path& model)
    : path_(fs::absolute(model)), model_(std::make_shared<const MappedFile>(model)) {}

std::string_view Weights::model_bytes() const { return text_of(*model_); }

void Weights::release_pages() const {
  model_->drop_pages();
  for (const auto& [path, file] : external_) file->drop_pages();
}

std::shared_ptr<const MappedFile> Weights::external_file(std::string_view location) {
  const fs::path relative(location);
  const fs::path folder = fs::canonical(path_.parent_path());
  if (relative.has_root_path() || !is_inside((folder / relative).lexically_normal(), folder)) {
    fail("external data '{}' is outside the model's folder", location);
  }
  std::error_code error;
  const fs::path real = fs::canonical(folder / relative, error);
  if (error) fail("cannot open external data '{}': {}", location, error.message());
  // In a Hugging Face cache, the model and its data are both links into one folder of blobs.
  if (!is_inside(real, folder) && real.parent_path() != fs::canonical(path_).parent_path()) {
    fail("external data '{}' is a link to a file outside the model's folder", location);
  }
  if (!external_.contains(real)) external_.emplace(real, std::make_shared<const MappedFile>(real));
  return external_.at(real);
}

Array Weights::load(const TensorProto& tensor) {
  return in_context(tensor.name.empty() ? "tensor" : fmt::format("tensor '{}'", tensor.name), [&] {
    const ElementType& type = element_type(tensor.data_type);
    const std::int64_t count = element_count(tensor.dims);
    Stored stored{model_, tensor.runs, tensor.varints, tensor.data_type};
    if (tensor.external) {
      if (!tensor.external_data.contains("location")) fail("its external data has no location");
      stored.file = external_file(tensor.external_data.at("location"));
      stored.runs = {external_run(tensor, text_of(*stored.file), count * type.stored_size)};
      stored.varints = false;
    }
    if (const std::int64_t actual = stored.count(); actual != count) {
      fail("its shape {} needs {} elements, but it has {}", to_string(tensor.dims), count, actual);
    }

    // A u64 that does not fit should be refused at load.
    const std::size_t bytes = count * size_of(type.dtype);
    if (bytes <= largest_eager_bytes || stored.code == u64_code) {
      std::vector<std::byte> values(bytes);
      stored.copy_to(values.data(), false);
      return constant(Array::from_bytes(values, tensor.dims, type.dtype));
    }
    return deferred_constant(tensor.dims, type.dtype, [stored = std::move(stored)](void* out) {
      stored.copy_to(out, true);
    });
  });
}

}  // namespace shoal::onnx
