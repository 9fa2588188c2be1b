// shoal decompress: a .shz stream, or a part of it, to a .npy or raw file.

#include <shoal/device.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include <numeric>
#include "base/context.h"
#include "base/shape.h"
#include "command.h"
#include "commands/compress_options.h"
#include "formats/npy/npy.h"
#include "input_file.h"
#include "platform/memory.h"

namespace shoal::cli {
namespace {

/// "10:20,:,-5:,7". As in NumPy, a negative index counts from the end; but an axis is never
/// dropped.
std::vector<codec::Range> region_in(std::string_view text, const Shape& shape) {
  std::vector<codec::Range> region;
  for (const auto part : std::views::split(text, ',')) {
    const std::int64_t length = region.size() < shape.size() ? shape[region.size()] : 0;
    const auto index = [&](std::string_view word, std::optional<std::int64_t> if_blank) {
      const bool blank = word.find_first_not_of(' ') == std::string_view::npos;
      const auto number = blank ? if_blank : parse_number<std::int64_t>(word);
      if (!number || *number > max_elements) {
        throw UsageError(
            fmt::format("--region: \"{}\" is not a list of ranges, such as 0:10,:,5:", text));
      }
      return *number < 0 && *number >= -length ? *number + length : *number;
    };
    const std::string_view range(part.data(), part.size());
    if (const std::size_t colon = range.find(':'); colon != std::string_view::npos) {
      region.push_back({index(range.substr(0, colon), 0), index(range.substr(colon + 1), length)});
    } else {
      region.push_back({index(range, {}), index(range, {}) + 1});
    }
  }
  for (std::size_t axis = region.size(); axis < shape.size(); ++axis) {
    region.push_back({0, shape[axis]});
  }
  return region;
}

/// Writes a selection piece by piece, so that memory holds only one. Pieces are whole bricks where
/// they can be, so that none is decoded twice.
class PieceWriter {
 public:
  PieceWriter(const InputFile& input, const codec::Reader& reader, const codec::Selection& whole,
              OutputFile& output, std::int64_t first_byte)
      : input_(input),
        reader_(reader),
        whole_(whole),
        output_(output),
        first_byte_(first_byte),
        shape_(reader.shape(whole)),
        strides_(shape_.size()),
        cell_bytes_(static_cast<std::int64_t>(size_of(reader.info().dtype))) {
    std::exclusive_scan(shape_.rbegin(), shape_.rend(), strides_.rbegin(), std::int64_t{1},
                        std::multiplies());
    // A GPU needs hundreds of bricks to be busy, and a pipe cannot be written out of order.
    const bool wants_more = current_device().info().id != "cpu" || output.is_stream();
    const std::int64_t brick_bytes = element_count(reader.info().brick) * cell_bytes_;
    most_bytes_ =
        std::max(std::int64_t{wants_more ? 512 : 32} << 20U, 4 * thread_count() * brick_bytes);
  }

  void write_all() {
    if (element_count(shape_) > 0) write_from(0, whole_, 1);
  }

 private:
  /// `piece` is settled before `axis`, where it has `outer` cells of the result.
  void write_from(std::size_t axis, codec::Selection piece, std::int64_t outer) {
    const std::int64_t spacing = std::int64_t{1} << whole_.level;
    const std::int64_t brick = reader_.info().brick[axis];
    const std::int64_t room = most_bytes_ / (outer * strides_[axis] * cell_bytes_);
    const bool is_last =
        room * spacing >= brick || (room > 0 && output_.is_stream()) || axis + 1 == shape_.size();
    const std::int64_t fitting = std::clamp<std::int64_t>(room, 1, shape_[axis]) * spacing;
    const std::int64_t length = !is_last           ? (output_.is_stream() ? 1 : brick)
                                : fitting >= brick ? round_up(fitting - brick + 1, brick)
                                                   : fitting;
    const auto [first, end] = whole_.region[axis];
    for (std::int64_t start = first; start < end;) {
      const bool is_rest = is_last && end - start <= fitting;
      const std::int64_t stop = is_rest ? end : std::min((start / length + 1) * length, end);
      const std::int64_t count = ceil_div(stop - start, spacing);
      piece.region[axis] = {start, stop};
      if (is_last) {
        write(piece, axis);
      } else {
        write_from(axis + 1, piece, outer * count);
      }
      start += count * spacing;
    }
  }

  /// The piece is whole after `axis`.
  void write(const codec::Selection& piece, std::size_t axis) {
    const Shape shape = reader_.shape(piece);
    const std::size_t run = shape[axis] * strides_[axis] * cell_bytes_;
    const std::size_t bytes = element_count(shape) * cell_bytes_;
    const Memory memory = allocate_pooled(bytes);
    const std::span cells(static_cast<std::byte*>(memory.get()), bytes);
    reader_.read(piece, cells);
    input_.finish_reading();
    for (std::size_t done = 0; done < bytes; done += run) {
      std::int64_t position = 0;
      auto rest = static_cast<std::int64_t>(done / run) * shape[axis];
      for (std::size_t outer = axis + 1; outer-- > 0; rest /= shape[outer]) {
        const std::int64_t skipped = piece.region[outer].start - whole_.region[outer].start;
        position += ((skipped >> whole_.level) + rest % shape[outer]) * strides_[outer];
      }
      if (!output_.is_stream()) output_.seek(first_byte_ + position * cell_bytes_);
      output_.write(cells.subspan(done, run));
    }
  }

  const InputFile& input_;
  const codec::Reader& reader_;
  const codec::Selection& whole_;
  OutputFile& output_;
  std::int64_t first_byte_;
  Shape shape_;
  Shape strides_;  // in cells
  std::int64_t cell_bytes_;
  std::int64_t most_bytes_ = 0;
};

class Decompress : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("IN", input_, "A .shz stream").required();
    arguments.add("-o,--output", output_, "The array").shown_as("OUT.npy").required();
    arguments.add("--region", region_, "Only these ranges of the first axes, as in NumPy")
        .shown_as("A:B,C:D,...");
    arguments.add("--level", level_, "A preview, with each axis halved L times")
        .shown_as("L")
        .between(0, 30);
    arguments.add("--raw", raw_, "Write little-endian values with no header");
    arguments.add_device_options();
  }

  [[nodiscard]] bool prefers_cpu() const override {
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(input_, unknown) || level_ > 0) return true;
    const InputFile file(input_);
    const codec::Reader reader = reader_of(file);
    const codec::Info& info = reader.info();
    const std::size_t bytes = element_count(reader.shape(selection_in(info))) * sizeof(float);
    return bytes < codec_bytes_per_core * thread_count() || info.dtype != DType::f32 ||
           info.bound == 0;
  }

  void list_files(FileGuard& files, const Report& /*report*/) override {
    files.input(input_);
    files.input_kinds({FileKind::shz});
    files.output("-o", output_, {FileKind::npy});
  }

  void run(Report& report) override {
    const InputFile file(input_);
    const codec::Reader reader = reader_of(file);
    const codec::Selection selection = selection_in(reader.info());
    const Shape shape = reader.shape(selection);

    OutputFile output(output_);
    const std::string header = raw_ ? "" : npy_header(reader.info().dtype, shape);
    output.write(header);
    in_context(input_, [&] {
      PieceWriter(file, reader, selection, output, std::ssize(header)).write_all();
    });
    output.commit();
    report.set("dtype", name_of(reader.info().dtype));
    report.set_json("shape", shape);
  }

  [[nodiscard]] codec::Reader reader_of(const InputFile& file) const {
    return in_context(input_, [&] { return codec::Reader(file.bytes()); });
  }

  [[nodiscard]] codec::Selection selection_in(const codec::Info& info) const {
    return {region_in(region_, info.shape), level_};
  }

  std::string input_;
  std::string output_;
  std::string region_;
  int level_ = 0;
  bool raw_ = false;
};

const Registration<Decompress> decompress_command("decompress",
                                                  "Decompress a .shz stream, or a part");

}  // namespace
}  // namespace shoal::cli
