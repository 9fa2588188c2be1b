#pragma once

// Compression of f32 and f64 arrays of 1 to 4 dimensions, with a guaranteed error bound. Work runs
// on the current device, and every device decodes to the same bytes. See docs/codec.md.

#include <shoal/array.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#pragma GCC visibility push(default)
namespace shoal::codec {

/// What `Options::value` limits. The range is max - min over the cells that are finite, not the
/// fill value and not far from all others. The other cells come back exactly, as do those two
/// extremes.
enum class Target : std::uint8_t {
  lossless,
  absolute,  ///< each cell's error
  relative,  ///< each cell's error, as a share of the range
  psnr,      ///< 20 log10(range / root mean square error), from below
};

enum class Effort : std::uint8_t { normal, max };

struct Options {
  Target target = Target::lossless;
  double value = 0;
  /// Marks missing cells. It is rounded to the array's type.
  std::optional<double> fill = {};
  Effort effort = Effort::normal;
  /// Keeps the bound against the first values, however often decoded cells are compressed again
  /// with these options, among any others. The stream is larger. Not for a PSNR.
  bool rewritable = false;
};

/// Cells in memory that Shoal does not own, such as a mapped file. They need not be aligned.
struct Field {
  const void* data = nullptr;
  DType dtype = DType::f32;
  Shape shape;
  /// In elements. Empty means row-major.
  Shape strides = {};
  bool big_endian = false;
  /// Called after each few megabytes are read, so that a mapped file can give its pages back.
  std::function<void()> after_reading = {};
};

struct Info {
  int version = 0;
  DType dtype = DType::f32;
  Shape shape;
  /// The unit of random access.
  Shape brick;
  std::int64_t bricks = 0;
  Options options;
  /// No cell is further than this from the original.
  double bound = 0;
};

/// Takes the pieces of a stream in order.
using Sink = std::function<void(std::span<const std::byte>)>;

/// Needs memory only for a few bricks at a time.
Info compress(const Field& field, const Options& options, const Sink& sink);

/// An array that lies on a GPU is compressed there.
Info compress(const Array& array, const Options& options, const Sink& sink);
std::vector<std::byte> compress(const Array& array, const Options& options);

/// The cells from `start` up to, but not including, `stop`.
struct Range {
  std::int64_t start;
  std::int64_t stop;
};

struct Selection {
  /// Axes past the last range are whole.
  std::vector<Range> region = {};
  /// Above 0, a preview: every 2^level-th cell along each axis, perhaps smoothed, with no bound.
  int level = 0;
};

/// Reads a stream in place, touching only the bricks that it needs. Threads may share it. A stream
/// that is cut off or altered throws `Error`.
class Reader {
 public:
  /// `stream` must outlive the reader.
  explicit Reader(std::span<const std::byte> stream);

  [[nodiscard]] const Info& info() const;
  [[nodiscard]] Shape shape(const Selection& selection) const;

  /// Checks every brick's checksum and header, without decoding.
  void verify() const;

  /// The result lies on the current device.
  [[nodiscard]] Array read(const Selection& selection = {}) const;
  /// Fills `cells`, row-major. It must have exactly the selection's size.
  void read(const Selection& selection, std::span<std::byte> cells) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

inline Array decompress(std::span<const std::byte> stream) { return Reader(stream).read(); }

}  // namespace shoal::codec
#pragma GCC visibility pop
