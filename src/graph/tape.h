#pragma once

#include <unordered_set>
#include <utility>
#include <vector>

#include "graph/node.h"

namespace shoal {

/// While it lives, it notes each node that this thread makes from the arrays that it watches. A
/// node forgets its inputs when it is evaluated, and a gradient needs them. Tapes nest.
class Tape {
 public:
  struct Entry {
    Array result;
    std::vector<Array> inputs;
  };

  /// What a tape has noted.
  struct Record {
    std::vector<Entry> entries;
    std::unordered_set<const Node*> watched;
    /// Ranges of entries whose results the gradient computes again. They do not overlap.
    std::vector<std::pair<std::size_t, std::size_t>> checkpoints;
  };

  explicit Tape(Record& record);
  ~Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  /// The record of this thread's innermost tape, or null.
  static Record* current();
  static void note(const Array& result);
  static bool watches(const Array& x);

 private:
  Record& record_;
  Tape* outer_;
};

}  // namespace shoal
