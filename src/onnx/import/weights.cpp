#include "onnx/import/weights.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <protozero/varint.hpp>

#include "base/context.h"
#include "base/error.h"
#include "base/shape.h"
#include "graph/compiled.h"
#include "onnx/proto/element_type.h"
#include "onnx/proto/outline.h"

namespace shoal::onnx {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "ONNX's byte order is assumed");

constexpr std::size_t largest_eager_bytes = 1024;
/// What needs converting is read in pieces, so that a weight is never resident twice.
constexpr std::uint64_t piece_bytes = std::uint64_t{1} << 18;
/// A model may have a file for each tensor, and a process often has only 1,024 descriptors.
constexpr std::size_t most_open_files = 32;

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

struct ByteRange {
  std::uint64_t offset;
  std::uint64_t size;
};

/// A tensor's elements as a file holds them.
struct Stored {
  std::shared_ptr<const ByteSource> file;
  std::vector<ByteRange> runs;
  bool varints;
  const ElementType* type;
  std::int64_t elements;

  /// Elements of fewer than 8 bits share a byte, the first in its lowest bits.
  [[nodiscard]] int unit_bits() const { return std::max(type->bits, 8); }
  [[nodiscard]] int per_unit() const { return unit_bits() / type->bits; }

  [[nodiscard]] std::int64_t units() const {
    const std::size_t width = unit_bits() / 8;
    std::int64_t total = 0;
    for (const ByteRange run : runs) {
      if (varints) {
        total += count_varints(file->read(run.offset, run.size));
      } else if (run.size % width == 0) {
        total += static_cast<std::int64_t>(run.size / width);
      } else {
        fail("its {} bytes are not a whole number of elements", run.size);
      }
    }
    return total;
  }

  void copy_to(void* destination) const {
    auto* out = static_cast<std::byte*>(destination);
    const std::byte* const last = out + elements * size_of(type->dtype);
    for (const auto [offset, size] : runs) {
      if (!varints && type->encoding == Encoding::native && type->dtype != DType::boolean) {
        file->read(offset, {out, size});
        out += size;
        continue;
      }
      const std::uint64_t step = varints ? size : piece_bytes;
      for (std::uint64_t done = 0; done < size; done += step) {
        out = convert(file->read(offset + done, std::min(step, size - done)), out, last);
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

  std::byte* convert(std::string_view piece, std::byte* out, const std::byte* last) const {
    const std::size_t width = size_of(type->dtype);
    const char* end = piece.data() + piece.size();
    for (const char* next = piece.data(); next != end;) {
      std::uint64_t unit = 0;
      if (varints) {
        unit = protozero::decode_varint(&next, end);
      } else {
        std::memcpy(&unit, next, unit_bits() / 8);
        next += unit_bits() / 8;
      }
      for (int shift = 0; shift < unit_bits() && out != last; shift += type->bits, out += width) {
        const std::uint64_t bits = type->widen(unit >> shift);
        std::memcpy(out, &bits, width);
      }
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

ByteRange external_run(const TensorProto& tensor, std::uint64_t file_bytes, std::uint64_t needed) {
  const std::uint64_t offset = external_number(tensor, "offset").value_or(0);
  const std::uint64_t length = external_number(tensor, "length").value_or(needed);
  if (offset > file_bytes || length > file_bytes - offset) {
    fail("external data '{}' is cut off: it has {} bytes, and {} are needed from offset {}",
         tensor.external_data.at("location"), file_bytes, length, offset);
  }
  return {offset, length};
}

/// Where the file has the data that its outline leaves out of this tensor.
std::optional<ByteRange> outlined_run(const TensorProto& tensor, std::uint64_t file_bytes) {
  const auto offset = external_number(tensor, outline_offset_key);
  const auto length = external_number(tensor, outline_length_key);
  if (!offset || !length) return std::nullopt;
  if (*offset > file_bytes || *length > file_bytes - *offset) fail("its data is damaged");
  return ByteRange{*offset, *length};
}

bool is_inside(const fs::path& file, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first ==
         folder.end();
}

}  // namespace

WeightReader::WeightReader(const fs::path& model) : path_(fs::absolute(model)) {
  const auto file = std::make_shared<ByteSource>(model);
  if (file->size() > room_to_keep_) {
    file_ = file;
    parse_from(read_outline(*file));
    return;
  }
  room_to_keep_ -= file->size();
  model_bytes_ = text_of(file->keep());
  parsed_ = file;
}

WeightReader::WeightReader(std::span<const std::byte> model) {
  parse_from(std::string(text_of(model)));
}

void WeightReader::parse_from(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  model_bytes_ = *owner;
  parsed_ = std::make_shared<const ByteSource>(std::as_bytes(std::span(*owner)), owner);
}

std::shared_ptr<const ByteSource> WeightReader::external_file(std::string_view location) {
  if (path_.empty()) fail("external data '{}' needs a model that is loaded from a file", location);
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
  if (external_.contains(real)) return external_.at(real);
  const auto file = std::make_shared<ByteSource>(real);
  if (file->size() <= room_to_keep_) {
    room_to_keep_ -= file->keep().size();
  } else if (external_.size() >= most_open_files) {
    file->close();
  }
  return external_[real] = file;
}

Value WeightReader::load(const TensorProto& tensor) {
  return in_context(tensor.name.empty() ? "tensor" : fmt::format("tensor '{}'", tensor.name), [&] {
    return tensor.sparse_parts.empty() ? load_dense(tensor) : load_sparse(tensor);
  });
}

Value WeightReader::load_dense(const TensorProto& tensor) {
  const ElementType& type = element_type(tensor.data_type);
  const std::int64_t count = element_count(tensor.dims);
  Stored stored{parsed_, {}, tensor.varints, &type, count};
  const std::int64_t units = ceil_div(count, stored.per_unit());
  if (tensor.external) {
    if (!tensor.external_data.contains("location")) fail("its external data has no location");
    stored.file = external_file(tensor.external_data.at("location"));
    stored.runs = {external_run(tensor, stored.file->size(), units * stored.unit_bits() / 8)};
    stored.varints = false;
  } else if (const auto run = file_ ? outlined_run(tensor, file_->size()) : std::nullopt) {
    stored.file = file_;
    stored.runs = {*run};
  } else {
    for (const std::string_view part : tensor.runs) {
      stored.runs.push_back({std::uint64_t(part.data() - model_bytes_.data()), part.size()});
    }
  }
  if (const std::int64_t actual = stored.units(); actual != units) {
    fail("its shape {} needs {} elements, but it has {}", to_string(tensor.dims), count,
         actual * stored.per_unit());
  }

  const std::uint64_t bytes = count * size_of(type.dtype);
  if (bytes <= largest_eager_bytes) {
    std::vector<std::byte> values(bytes);
    stored.copy_to(values.data());
    return {constant(Array::from_bytes(values, tensor.dims, type.dtype)), type};
  }
  auto read = [stored = std::move(stored)](void* out) { stored.copy_to(out); };
  return {deferred_constant(tensor.dims, type.dtype, std::move(read)), type};
}

Value WeightReader::load_sparse(const TensorProto& tensor) {
  const Value values = load_dense(tensor.sparse_parts[0]);
  const Array indices = load_dense(tensor.sparse_parts[1]).array();
  const std::int64_t count = values.array().size();
  const std::int64_t size = element_count(tensor.dims);
  // An index is a place in the flattened tensor, or has an entry for each axis.
  const Shape lengths = indices.ndim() == 1 ? Shape{size} : tensor.dims;
  if (indices.size() != count * std::ssize(lengths)) {
    fail("indices {} do not fit {} values", to_string(indices.shape()), count);
  }
  Shape places(count);
  const Shape given = indices.to_vector<std::int64_t>();
  for (std::size_t at = 0; at < given.size(); ++at) {
    const std::int64_t length = lengths[at % lengths.size()];
    if (given[at] < 0 || given[at] >= length) fail("index {} is out of range", given[at]);
    std::int64_t& place = places[at / lengths.size()];
    place = place * length + given[at];
  }
  auto scatter = [size, places = std::move(places), source = values.array()](void* out) {
    const std::size_t width = size_of(source.dtype());
    const std::span<const std::byte> bytes = source.bytes();
    std::memset(out, 0, size * width);
    for (std::size_t at = 0; at < places.size(); ++at) {
      std::memcpy(static_cast<std::byte*>(out) + places[at] * width, &bytes[at * width], width);
    }
  };
  return {deferred_constant(tensor.dims, values.type().dtype, std::move(scatter)), values.type()};
}

}  // namespace shoal::onnx
