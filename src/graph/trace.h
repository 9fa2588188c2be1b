#pragma once

// What a compiled function learns about itself while it is traced, and the random stream, which it
// must advance alike when it is replayed.

#include <optional>

#include "graph/node.h"

namespace shoal {

/// While it lives, it is this thread's trace.
struct Trace {
  explicit Trace(bool sizes_vary);
  ~Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// Null outside a trace.
  static Trace* current();

  bool sizes_vary;
  bool replayable = true;
  /// The function may set this if it keeps no array that depends on its inputs. Its first run can
  /// then update them in place, as a replay does.
  bool consumes_inputs = false;
  /// How often a value that depends on the inputs was needed before the end.
  int reads = 0;
  /// The stream's place at the first draw, which becomes one more parameter of the plan.
  std::optional<Array> random_key;
  std::uint32_t draws = 0;
};

/// Whether this thread is tracing a function that will come again with other sizes.
bool tracing_varied_sizes();

/// Tells the trace in progress, if any, that `node` was computed or read before the trace ended.
void note_read(const Node& node);

/// Names some random values: the same draw always gives the same.
struct Draw {
  Array key;  ///< as work::Random takes it
  std::uint32_t skipped = 0;
};

/// Where the calling thread's stream is, for work that may be done again with the same draws.
struct RandomPlace {
  std::uint64_t seed;
  std::uint64_t draw;
};
RandomPlace random_place();
void rewind_to(RandomPlace place);

/// Restarts the calling thread's stream.
void seed_stream(std::uint64_t seed);
Draw next_draw();
/// The key of the next `draws` draws, which the stream then passes over.
Array reserve_draws(std::uint32_t draws);
/// The first draw of a stream.
Draw fixed_draw(std::uint64_t seed);

}  // namespace shoal
