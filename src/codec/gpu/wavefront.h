#pragma once

// Plans the kernel that goes through a band in its order of decoding: see shaders/wavefront.wgsl.

#include "codec/gpu/bands.h"

namespace shoal::codec {

class Wavefront {
 public:
  /// `nominal` is the extent of a brick that no edge cuts short.
  Wavefront(const Recipe& recipe, const Extent& nominal);

  /// For each workgroup.
  [[nodiscard]] std::int64_t history_bytes() const { return history_steps_ * most_lanes * 8; }

  [[nodiscard]] Shader shader() const;

  struct Dispatch {
    Parameters parameters;
    double brick_cost;
  };
  [[nodiscard]] std::vector<Dispatch> dispatches(int band, std::int64_t bricks) const;

 private:
  [[nodiscard]] const Extent& extent_of(int band) const {
    return places_[recipe_.bands[band].node].extent;
  }
  /// Whether a band takes several dispatches.
  [[nodiscard]] bool is_long() const { return most_band_steps_ > dispatch_steps(); }
  [[nodiscard]] std::int64_t dispatch_steps() const;
  /// The steps that a band's history keeps. The fewer they are, the more of them stay in the cache.
  [[nodiscard]] std::int64_t history_of(const Extent& band) const;
  [[nodiscard]] std::int64_t period_of(const Extent& band) const;
  /// At most: planes that overlap take fewer.
  [[nodiscard]] std::int64_t steps_of(const Extent& band) const;

  const Recipe& recipe_;
  std::vector<Place> places_;
  /// The steps by which a row follows the one before.
  std::int64_t lag_;
  std::int64_t most_band_steps_ = 0;
  std::int64_t history_steps_ = 0;
};

/// The history that a brick needs for the recipe of `role`, and for a mask.
std::int64_t history_bytes(const Model& model, int role, const Extent& nominal);

}  // namespace shoal::codec
