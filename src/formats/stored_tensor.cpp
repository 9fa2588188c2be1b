#include "formats/stored_tensor.h"

#include <algorithm>
#include <cstring>

#include "base/dtype.h"
#include "base/shape.h"
#include "graph/compiled.h"
#include "runtime/halves.h"
#include "runtime/parallel.h"

namespace shoal {
namespace {

/// Calls `visit(row, values)` in parallel, with runs of rows that stay in the cache.
void for_runs(const StoredTensor& tensor, std::int64_t first, std::int64_t count,
              const std::function<void(std::int64_t, std::span<float>)>& visit) {
  constexpr std::int64_t run_elements = 1 << 15;
  const std::int64_t run = ceil_div(run_elements, tensor.length());
  parallel_ranges(count, run, [&](std::int64_t from, std::int64_t to) {
    std::vector<float> values;
    for (std::int64_t row = from; row < to; row += run) {
      values.resize(std::min(run, to - row) * tensor.length());
      tensor.read_floats(first + row, values);
      visit(row, values);
    }
  });
}

}  // namespace

std::int64_t Encoding::row_bytes(std::int64_t length) const {
  return blocks ? blocks->column_bytes(length) : length * static_cast<std::int64_t>(size_of(dtype));
}

bool Encoding::holds_weights() const {
  return blocks || dtype == DType::f32 || is_16_bit_float(dtype);
}

StoredTensor StoredTensor::in_file(std::shared_ptr<const ByteSource> file, std::uint64_t offset,
                                   Shape shape, Encoding encoding) {
  StoredTensor tensor{std::move(shape), encoding, {}};
  tensor.read = [file = std::move(file), offset, step = tensor.row_bytes()](
                    std::int64_t row, std::span<std::byte> bytes) {
    file->read(offset + row * step, bytes);
  };
  return tensor;
}

StoredTensor StoredTensor::in_memory(const Array& array) {
  return in_file(std::make_shared<ByteSource>(array.bytes(), std::make_shared<Array>(array)), 0,
                 array.shape(), {array.dtype()});
}

std::int64_t StoredTensor::rows() const {
  return shape.empty() ? 1 : element_count({shape.begin(), shape.end() - 1});
}

void StoredTensor::read_floats(std::int64_t first_row, std::span<float> values) const {
  if (encoding.dtype == DType::f32) return read(first_row, std::as_writable_bytes(values));
  const std::int64_t count = std::ssize(values) / length();
  std::vector<std::byte> bytes(count * row_bytes());
  read(first_row, bytes);
  if (encoding.blocks) {
    for (std::int64_t row = 0; row < count; ++row) {
      dequantize_column(*encoding.blocks, &bytes[row * row_bytes()], length(),
                        &values[row * length()]);
    }
  } else if (encoding.dtype == DType::f16) {
    widen_f16(reinterpret_cast<const Half*>(bytes.data()), values);
  } else {
    const std::span narrow(reinterpret_cast<const BFloat*>(bytes.data()), values.size());
    std::ranges::transform(narrow, values.begin(), [](BFloat x) { return static_cast<float>(x); });
  }
}

float StoredTensor::largest_magnitude() const {
  std::vector<float> peaks(rows());
  for_runs(*this, 0, rows(), [&](std::int64_t row, std::span<float> values) {
    peaks[row] = shoal::largest_magnitude(values);
  });
  return shoal::largest_magnitude(peaks);
}

Array StoredTensor::deferred() const {
  return deferred_constant(encoding.blocks ? Shape{rows(), row_bytes()} : shape, encoding.dtype,
                           [read = read, size = rows() * row_bytes()](void* bytes) {
                             read(0, std::span(static_cast<std::byte*>(bytes), size));
                           });
}

std::shared_ptr<const ByteSource> open_weights_file(const std::filesystem::path& path) {
  const auto file = std::make_shared<ByteSource>(path);
  if (file->size() <= ByteSource::cheap_to_keep) file->keep();
  return file;
}

StoredTensor converted(StoredTensor tensor, Encoding encoding) {
  if (encoding == tensor.encoding) return tensor;
  StoredTensor result{tensor.shape, encoding, {}};
  result.read = [source = std::move(tensor), encoding](std::int64_t first,
                                                       std::span<std::byte> bytes) {
    const std::int64_t length = source.length();
    const std::int64_t step = encoding.row_bytes(length);
    const auto convert = [&](std::int64_t row, std::span<float> values) {
      std::byte* target = &bytes[row * step];
      if (encoding.blocks) {
        for (std::size_t at = 0; at < values.size(); at += length, target += step) {
          quantize_column(*encoding.blocks, &values[at], length, target);
        }
      } else if (encoding.dtype == DType::f16) {
        round_to_f16(values, reinterpret_cast<Half*>(target));
      } else {
        std::memcpy(target, values.data(), values.size_bytes());
      }
    };
    for_runs(source, first, std::ssize(bytes) / step, convert);
  };
  return result;
}

StoredTensor stacked(StoredTensor top, StoredTensor bottom) {
  StoredTensor result{{top.rows() + bottom.rows(), top.length()}, top.encoding, {}};
  result.read = [top = std::move(top), bottom = std::move(bottom)](std::int64_t first,
                                                                   std::span<std::byte> bytes) {
    const std::size_t in_top =
        std::clamp<std::int64_t>((top.rows() - first) * top.row_bytes(), 0, std::ssize(bytes));
    if (in_top > 0) top.read(first, bytes.first(in_top));
    if (in_top < bytes.size()) {
      bottom.read(std::max<std::int64_t>(first - top.rows(), 0), bytes.subspan(in_top));
    }
  };
  return result;
}

}  // namespace shoal
