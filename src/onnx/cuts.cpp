// A segment is whatever is still needed for some values that are stored in any case: those that are
// read, and the inputs of products. So a cut undoes no fusion.

#include "onnx/cuts.h"

#include <algorithm>
#include <utility>

namespace shoal::onnx {
namespace {

/// So many products come with about a submission's worth of launches. The device works on them
/// while the next are traced.
constexpr int products_in_segment = 16;
/// The device is idle after a wait, so it gets something to do sooner.
constexpr int products_after_wait = 4;
/// The host is idle while the device works on the last segment before a wait.
constexpr int products_before_wait = 5;

class Cutter {
 public:
  Cutter(const Program& program, const std::vector<bool>& reads)
      : steps_(program.steps()),
        producers_(program.constants().size(), none),
        sources_(steps_.size()),
        is_placed_(steps_.size()) {
    int last_draw = none;
    for (int at = 0; at < std::ssize(steps_); ++at) {
      for (const Slot slot : steps_[at].inputs) {
        if (producer(slot) != none) sources_[at].push_back(producer(slot));
      }
      if (steps_[at].draws && last_draw != none) sources_[at].push_back(last_draw);
      if (steps_[at].draws) last_draw = at;
      for (const Slot slot : steps_[at].outputs) {
        if (slot != omitted) producers_[slot] = at;
      }
      int level = 0;
      for (const int source : sources_[at]) {
        level = std::max(level, levels_[source] + (reads[source] ? 1 : 0));
      }
      levels_.push_back(level);
      stages_.resize(std::max<std::size_t>(stages_.size(), level + 1));
      if (reads[at]) {
        stages_[level].reads.push_back(at);
      } else if (steps_[at].stores_input || steps_[at].is_recurrent) {
        stages_[level].products.push_back(at);
      }
    }
  }

  /// Marks the steps that no length affects.
  void find_fixed(const std::vector<bool>& slot_varies, const std::vector<bool>& reads) {
    const auto varies = [&](Slot slot) { return slot != omitted && slot_varies[slot]; };
    std::vector<bool> is_fixed(steps_.size());
    for (int at = 0; at < std::ssize(steps_); ++at) {
      is_fixed[at] =
          !reads[at] && std::ranges::none_of(steps_[at].inputs, varies) &&
          std::ranges::all_of(sources_[at], [&](int each) -> bool { return is_fixed[each]; });
    }
    std::vector<int> needed_at(steps_.size(), static_cast<int>(stages_.size()) - 1);
    for (auto at = static_cast<int>(steps_.size()) - 1; at >= 0; --at) {
      const int level = is_fixed[at] ? needed_at[at] : levels_[at];
      if (is_fixed[at]) stages_[level].fixed.push_back(at);
      for (const int source : sources_[at]) needed_at[source] = std::min(needed_at[source], level);
    }
  }

  std::vector<Cut> place_all(bool overlaps) && {
    for (const Stage& stage : stages_) {
      // One plan serves these on all runs. The device works on them while the next are traced.
      for (const int step : stage.fixed) place(step);
      cut(true);
      int products = 0;
      for (const int product : stage.products) {
        const bool is_recurrent = steps_[product].is_recurrent;
        place(is_recurrent ? product : producer(steps_[product].inputs[0]));
        const auto left = std::ssize(stage.products) - ++products;
        // A short rest is not worth keeping the arrays that would cross the cut.
        const bool is_due = products % products_in_segment == products_after_wait
                                ? left >= products_in_segment / 2
                                : left == products_before_wait && products > products_in_segment;
        if (overlaps && (is_due || is_recurrent)) cut(true);
      }
      if (stage.reads.empty()) break;
      for (const int read : stage.reads) {
        for (const int source : sources_[read]) place(source);
      }
      cut(false);
      for (const int read : stage.reads) place(read);
      cut(false);
    }
    for (int at = 0; at < std::ssize(steps_); ++at) place(at);
    cut(false);
    return std::move(cuts_);
  }

 private:
  static constexpr int none = -1;

  /// Of the steps that come after the same number of waits.
  struct Stage {
    /// Those that no length affects, and that are first needed here.
    std::vector<int> fixed;
    std::vector<int> products;
    std::vector<int> reads;
  };

  [[nodiscard]] int producer(Slot slot) const { return slot == omitted ? none : producers_[slot]; }

  [[nodiscard]] bool is_ready(int step) const {
    return std::ranges::all_of(sources_[step], [&](int at) -> bool { return is_placed_[at]; });
  }

  /// Adds `step`, and all that it still needs, to the open segment.
  void place(int step) {
    for (std::vector<int> wanted{step}; !wanted.empty();) {
      const int at = wanted.back();
      wanted.pop_back();
      if (at == none || is_placed_[at]) continue;
      is_placed_[at] = true;
      open_.push_back(at);
      wanted.insert(wanted.end(), sources_[at].begin(), sources_[at].end());
    }
  }

  void cut(bool runs_ahead) {
    if (open_.empty()) {
      if (!cuts_.empty()) cuts_.back().runs_ahead &= runs_ahead;
      return;
    }
    // An array would otherwise be stored only for a later segment to ask for its shape.
    for (int at = 0; at < std::ssize(steps_); ++at) {
      if (!is_placed_[at] && steps_[at].reads_only_shape && !sources_[at].empty() && is_ready(at)) {
        place(at);
      }
    }
    std::ranges::sort(open_);
    cuts_.push_back({std::exchange(open_, {}), runs_ahead});
  }

  const std::vector<Step>& steps_;
  std::vector<int> producers_;
  /// The steps that each one must follow.
  std::vector<std::vector<int>> sources_;
  /// How many reads, one after another, lie behind each step.
  std::vector<int> levels_;
  std::vector<Stage> stages_;
  std::vector<bool> is_placed_;
  std::vector<int> open_;
  std::vector<Cut> cuts_;
};

}  // namespace

std::vector<Cut> find_cuts(const Program& program, const std::vector<bool>& reads,
                           const std::vector<bool>& is_fixed, bool overlaps) {
  std::vector<bool> varies(program.constants().size());
  for (std::size_t i = 0; i < is_fixed.size(); ++i) varies[program.inputs()[i]] = !is_fixed[i];
  Cutter cutter(program, reads);
  cutter.find_fixed(varies, reads);
  return std::move(cutter).place_all(overlaps);
}

}  // namespace shoal::onnx
