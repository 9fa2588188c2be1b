#pragma once

// Where the encoder gets its bricks.

#include <shoal/codec.h>

#include "codec/cpu/integers.h"

namespace shoal::codec {

/// Row-major cells, from the `first` of a GPU's buffer.
struct DeviceArray {
  Memory memory;
  std::int64_t first;
};

class Source {
 public:
  explicit Source(DType type) : dtype(type) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  virtual std::vector<Survey> survey(std::span<const std::int64_t> indices, const Valid& valid) = 0;
  virtual std::vector<Cells> read(std::span<const std::int64_t> indices) = 0;
  /// Null unless the array lies on the current GPU.
  [[nodiscard]] virtual const DeviceArray* on_gpu() const { return nullptr; }

  /// How many bricks to have in memory at once.
  [[nodiscard]] std::int64_t batch() const;

  const DType dtype;
  /// The encoder sets this, and may change its mind.
  Bricks bricks;
};

class HostSource : public Source {
 public:
  explicit HostSource(const Field& field);

  std::vector<Survey> survey(std::span<const std::int64_t> indices, const Valid& valid) override;
  std::vector<Cells> read(std::span<const std::int64_t> indices) override;

 private:
  [[nodiscard]] Cells gather(std::int64_t index) const;
  /// `parallel_for`, with pauses in which the field can give its pages back.
  void for_each(std::int64_t count, const std::function<void(std::int64_t)>& use) const;

  const Field& field_;
  Extent strides_;
};

}  // namespace shoal::codec
