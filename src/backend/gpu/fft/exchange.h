#pragma once

// The WGSL that passes a transform's values between threads, through workgroup memory.

#include <array>

#include "backend/gpu/fft/butterfly.h"

namespace shoal::gpu {

/// One of a thread's butterflies. A thread with none left repeats the last, and writes nothing.
struct Butterfly {
  std::string index;
  std::string real;
  Names values;
  /// The least and the greatest that `index` is.
  std::array<std::int64_t, 2> range{};
};

/// A place in a transform, whose share of workgroup memory begins at `start`. Only a transform in
/// pieces needs the range that the place lies in.
struct Slot {
  std::string start;
  std::string place;
  std::array<std::int64_t, 2> range{};
};
using Slots = std::vector<Slot>;

class Exchange {
 public:
  /// `room` is a transform's share of workgroup memory.
  Exchange(Code& code, std::int64_t room) : code_(code), room_(room) {}

  /// `sent` and `wanted` are in the order of `given` and of the result. If they lie within a
  /// `length` past the room, they go in pieces.
  Names pass(const std::vector<Butterfly>& given, const Slots& sent, const Slots& wanted,
             std::int64_t length = 1);

 private:
  Code& code_;
  std::int64_t room_;
  bool is_in_use_ = false;
};

}  // namespace shoal::gpu
