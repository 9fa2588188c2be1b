#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "graph/node.h"

namespace shoal {

/// One recorded function, and the gradient with respect to its result.
struct Backward {
  const std::vector<Array>& inputs;
  const Array& result;
  Array cotangent;
  /// Which inputs need a gradient.
  std::vector<bool> wanted;
};

/// An entry for each input, at least for the wanted ones. It may be larger than its input by
/// broadcasting, and is then summed.
using Gradients = std::vector<std::optional<Array>>;

/// While it lives, it notes each node that this thread makes from the arrays that it watches. A
/// node forgets its inputs when it is evaluated, and a gradient needs them. Tapes nest.
class Tape {
 public:
  /// Passes a gradient straight to a composed function's arguments, past the nodes in between.
  struct CustomGradient {
    std::vector<Array> arguments;
    std::function<Gradients(const Backward&)> rule;
  };

  struct Entry {
    Array result;
    std::vector<Array> inputs;
    std::optional<CustomGradient> custom = {};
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
  /// Whether this thread is recording for a gradient of a gradient.
  static bool nested();
  /// Throws if another thread's tape watches an input, since that gradient would be lost.
  static void note(const Array& result);
  /// `result` is the node that this thread made last.
  static void customize(const Array& result, const CustomGradient& custom);
  /// The custom gradients that this thread's tapes have for the nodes made after `first`.
  static std::unordered_map<const Node*, CustomGradient> customs_since(const Array& first);
  /// Whether any thread's tape does.
  static bool watches(const Array& x);

 private:
  Record& record_;
  Tape* outer_;
};

}  // namespace shoal
