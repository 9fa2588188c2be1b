// Writes a workgroup's Stockham stages as straight-line WGSL. Every value has a name of its own, so
// all stay in registers. In a stage of radix R, butterfly j takes elements j + r * length / R, and
// its results go `span` apart, so the last stage leaves them in natural order.

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "backend/gpu/fft/exchange.h"
#include "backend/gpu/fft/group.h"

namespace shoal::gpu {
namespace {

class Writer {
 public:
  explicit Writer(const GroupPlan& plan) : plan_(plan), length_(plan.request.length) {}

  std::string write() {
    const std::vector<Stage> stages = stages_of(plan_);
    take_seats(plan_.request.reads_across);
    plan_.is_staged ? load_staged(stages.front().radix) : load(stages.front().radix);
    for (std::size_t index = 0; index < stages.size(); ++index) {
      const Stage& stage = stages[index];
      transform(stage);
      if (index + 1 == stages.size()) break;
      if (index + 1 == plan_.radices.size()) {
        for_values([&](const Butterfly&, const std::string& at, std::string& value) {
          value = code_.let("convolve({}, {}, {})", place_, at, value);
        });
      } else {
        exchange(stage, stages[index + 1].radix, index + 2 == stages.size());
      }
    }
    plan_.request.untangles ? store_untangled() : plan_.is_staged ? store_staged() : store();
    return code_.take();
  }

 private:
  /// Decides which transform and which lane of it this thread is.
  void take_seats(bool across) {
    const std::string slot = across ? code_.let("thread % {}u", plan_.transforms)
                                    : code_.let("thread / {}u", plan_.lanes);
    lane_ = across ? code_.let("thread / {}u", plan_.transforms)
                   : code_.let("thread % {}u", plan_.lanes);
    place_ = code_.let("place_of(first + {})", slot);
    shared_ = code_.let("{} * {}u", slot, plan_.stride);
  }

  std::vector<Butterfly> deal(std::int64_t radix) {
    const std::int64_t count = length_ / radix;
    std::vector<Butterfly> butterflies;
    for (std::int64_t first = 0; first < count; first += plan_.lanes) {
      const std::string index = code_.let("{} + {}u", lane_, first);
      if (first + plan_.lanes <= count) {
        butterflies.push_back({index, "true", Names(radix), {first, first + plan_.lanes - 1}});
      } else {
        butterflies.push_back({code_.let("min({}, {}u)", index, count - 1),
                               code_.let("{} < {}u", index, count),
                               Names(radix),
                               {first, count - 1}});
      }
    }
    return butterflies;
  }

  /// Visits the values with their places in the transform, before a stage or after the last.
  template <class Visit>
  void for_values(Visit visit) {
    for (Butterfly& each : held_) {
      const std::int64_t radix = std::ssize(each.values);
      for (std::int64_t r = 0; r < radix; ++r) {
        visit(each, fmt::format("{} + {}u", each.index, r * (length_ / radix)), each.values[r]);
      }
    }
  }

  void load(std::int64_t radix) {
    held_ = deal(radix);
    for_values([&](const Butterfly&, const std::string& at, std::string& value) {
      value = code_.let("fetch({}, {})", place_, at);
    });
    if (!plan_.request.continues) return;
    // Only the powers of two are looked up. Each other twiddle is at most four products from those.
    Names steps;
    for (std::int64_t r = 1; r < radix; r *= 2) {
      steps.push_back(code_.let("long_twiddle({}, {}u)", place_, r * (length_ / radix)));
    }
    for (Butterfly& each : held_) {
      Names twiddles{code_.let("long_twiddle({}, {})", place_, each.index)};
      for (std::size_t r = 1; r < each.values.size(); ++r) {
        twiddles.push_back(code_.let("times({}, {})", twiddles[r - std::bit_floor(r)],
                                     steps[std::bit_width(r) - 1]));
      }
      for (std::size_t r = 0; r < each.values.size(); ++r) {
        each.values[r] = code_.let("times({}, {})", each.values[r], twiddles[r]);
      }
    }
  }

  /// An element of the workgroup's transforms, as they lie one after another.
  struct Item {
    std::string real;
    std::string place;
    Slot slot;
  };

  /// This thread's. Neighbouring threads have neighbouring ones.
  std::vector<Item> deal_items() {
    const std::int64_t count = length_ * plan_.transforms;
    const std::int64_t threads = plan_.lanes * plan_.transforms;
    std::vector<Item> items;
    for (std::int64_t first = 0; first < count; first += threads) {
      const std::string index = code_.let("min(thread + {}u, {}u)", first, count - 1);
      const std::string slot = code_.let("{} / {}u", index, length_);
      const std::string at = code_.let("{} % {}u", index, length_);
      items.push_back(
          {first + threads <= count ? "true" : fmt::format("thread < {}u", count - first),
           code_.let("place_of(first + {})", slot),
           {fmt::format("{} * {}u", slot, plan_.stride), at}});
    }
    return items;
  }

  /// Of each value in `held_`.
  Slots places_in_order() {
    Slots places;
    for_values([&](const Butterfly&, const std::string& at, const std::string&) {
      places.push_back({shared_, at});
    });
    return places;
  }

  void load_staged(std::int64_t radix) {
    std::vector<Butterfly> fetched;
    Slots sent;
    for (const Item& item : deal_items()) {
      fetched.push_back({"", item.real, {code_.let("fetch({}, {})", item.place, item.slot.place)}});
      sent.push_back(item.slot);
    }
    held_ = deal(radix);
    receive(exchange_.pass(fetched, sent, places_in_order()));
  }

  void store_staged() {
    const std::vector<Item> items = deal_items();
    Slots wanted;
    for (const Item& item : items) wanted.push_back(item.slot);
    const Names values = exchange_.pass(held_, places_in_order(), wanted);
    auto value = values.begin();
    for (const Item& item : items) {
      code_.line("if {} {{ deliver({}, {}, {}); }}", item.real, item.place, item.slot.place,
                 *value++);
    }
  }

  void receive(const Names& values) {
    auto name = values.begin();
    for_values([&](const Butterfly&, const std::string&, std::string& value) { value = *name++; });
  }

  void transform(const Stage& stage) {
    for (Butterfly& each : held_) {
      Names roots{""};
      for (std::int64_t r = 1; stage.span > 1 && r < stage.radix; ++r) {
        // A product of two roots is quicker than reading a third.
        const std::int64_t low = r % 4;
        roots.push_back(r > 4 && low > 0
                            ? code_.let("times({}, {})", roots[r - low], roots[low])
                            : code_.let("stage_roots[{} % {}u + {}u]", each.index, stage.span,
                                        roots_used_ + (r - 1) * stage.span));
        each.values[r] = code_.let("times({}, {})", each.values[r], roots.back());
      }
      each.values = butterfly(code_, each.values);
    }
    roots_used_ += (stage.radix - 1) * stage.span;
  }

  void exchange(const Stage& stage, std::int64_t next_radix, bool last) {
    const std::int64_t block = stage.span * stage.radix;
    const std::int64_t padding = padding_after(stage);
    Slots sent;
    for (const Butterfly& each : held_) {
      const std::string first =
          code_.let("{0} / {1}u * {2}u + {0} % {1}u", each.index, stage.span, block + padding);
      add_slots(sent, each, first, stage.span, [&](std::int64_t index) {
        return index / stage.span * (block + padding) + index % stage.span;
      });
    }
    if (last && plan_.request.writes_across != plan_.request.reads_across) {
      take_seats(plan_.request.writes_across);
    }
    std::vector<Butterfly> next = deal(next_radix);
    Slots wanted;
    for (const Butterfly& each : next) {
      const std::string first = code_.let("{0} + {0} / {1}u * {2}u", each.index, block, padding);
      add_slots(wanted, each, first, length_ / next_radix / block * (block + padding),
                [&](std::int64_t index) { return index + index / block * padding; });
    }
    const Names received = exchange_.pass(held_, sent, wanted, padded_length(length_, stage));
    held_ = std::move(next);
    receive(received);
  }

  /// For a butterfly's values, which lie `step` apart from `first`. `first_of(index)` is the same
  /// on the host.
  template <class First>
  void add_slots(Slots& slots, const Butterfly& each, const std::string& first, std::int64_t step,
                 First first_of) const {
    for (std::int64_t offset = 0; offset < step * std::ssize(each.values); offset += step) {
      slots.push_back({shared_,
                       fmt::format("{} + {}u", first, offset),
                       {first_of(each.range[0]) + offset, first_of(each.range[1]) + offset}});
    }
  }

  void store() {
    for_values([&](const Butterfly& each, const std::string& at, const std::string& value) {
      code_.line("if {} {{ deliver({}, {}, {}); }}", each.real, place_, at, value);
    });
  }

  /// Each output needs its mirror image too, which another thread holds.
  void store_untangled() {
    Slots wanted;
    for_values([&](const Butterfly&, const std::string& at, const std::string&) {
      wanted.push_back({shared_, fmt::format("mirrored({})", at)});
    });
    const Names mirrors = exchange_.pass(held_, places_in_order(), wanted);
    auto mirror = mirrors.begin();
    for_values([&](const Butterfly& each, const std::string& at, const std::string& value) {
      code_.line("if {} {{ deliver_untangled({}, {}, {}, {}); }}", each.real, place_, at, value,
                 *mirror++);
    });
  }

  const GroupPlan& plan_;
  std::int64_t length_;
  Code code_;
  Exchange exchange_{code_, plan_.stride};
  std::string lane_;
  std::string place_;
  std::string shared_;
  std::vector<Butterfly> held_;
  std::int64_t roots_used_ = 0;
};

}  // namespace

std::string group_statements(const GroupPlan& plan) { return Writer(plan).write(); }

}  // namespace shoal::gpu
