#include "ocr/layout/stacks.h"

#include <algorithm>
#include <cmath>

#include "ocr/text/scripts.h"
#include "text/utf8.h"

namespace shoal::ocr {
namespace {

constexpr float widest_pitch = 1.9F;  // in heights

/// The one line that is next above (-1) or below (1), or null if there are none or several.
const Item* only_neighbour(std::span<const Item> sorted, const Item& item, float direction) {
  const float near = item.y + direction * 0.4F * item.height;
  const float far = item.y + direction * 1.3F * widest_pitch * item.height;
  Items found;
  for (const Item& other : within(sorted, {std::min(near, far), std::max(near, far)})) {
    const float shorter = std::min(item.x.length(), other.x.length());
    if (overlap(item.x, other.x) > std::min(0.3F * shorter, item.height)) found.push_back(&other);
  }
  if (direction < 0) std::ranges::reverse(found);
  if (found.empty() || (found.size() > 1 && side_by_side(*found[0], *found[1]))) return nullptr;
  return found[0];
}

bool may_stack(const Item& upper, const Item& lower) {
  const auto [least, most] = std::minmax(upper.height, lower.height);
  return most < 1.6F * least && !upper.ruled_off_from(lower) &&
         lower.y - upper.y < widest_pitch * (least + most) / 2;
}

/// Of a script that has no case, the shape of the lines must tell whether they run on.
enum class Start : std::uint8_t { lower_case, caseless, other };

Start start_of(const Item& item) {
  if (item.text.empty()) return Start::caseless;
  const char32_t first = item.text.front();
  if (is_lower_case(first)) return Start::lower_case;
  return is_letter(first) && !is_upper_case(first) ? Start::caseless : Start::other;
}

/// The edges of the lines near one, since a column narrows beside a picture.
Interval edges_near(std::span<Item* const> items, std::size_t at) {
  Interval edges = items[at]->x;
  for (std::size_t i = at - std::min<std::size_t>(at, 2); i < std::min(at + 3, items.size()); ++i) {
    edges = united(edges, items[i]->x);
  }
  return edges;
}

bool starts_paragraph(std::span<Item* const> items, std::size_t at) {
  const Item& item = *items[at];
  const Item& above = *items[at - 1];
  if (start_of(item) == Start::lower_case) return false;
  const auto [least, most] = std::minmax(above.height, item.height);
  const std::string first_word = to_utf8(item.text.substr(0, item.text.find(' ')));
  const bool after_stop =
      above.text.empty() || std::u32string_view(U".:;!?)\"”。：；！？").find(above.text.back()) !=
                                std::u32string_view::npos;
  const bool indented =
      item.x.low > above.x.low + 0.45F * item.height &&
      (at + 1 == items.size() || item.x.low > items[at + 1]->x.low + 0.45F * least);
  return most > 1.35F * least || (after_stop && indented) ||
         (is_list_marker(first_word) && (after_stop || first_word.back() != '.'));
}

Stack describe_stack(std::span<Item* const> items) {
  Stack stack{{items.begin(), items.end()}, items[0]->x, items[0]->core()};
  std::vector<float> heights;
  std::vector<float> pitches;
  std::size_t wordy = 0;
  std::size_t run_on = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    Item& item = *items[i];
    stack.x = united(stack.x, item.x);
    stack.y = united(stack.y, item.core());
    heights.push_back(item.height);
    wordy += item.wordy() ? 1 : 0;
    if (i == 0) continue;
    const Item& above = *items[i - 1];
    pitches.push_back(item.y - above.y);
    const float room = edges_near(items, i - 1).high - above.x.high;
    const bool has_words = above.wordy() || above.text.find(' ') != above.text.npos;
    item.fills_above = has_words && room < item.first_word + item.height;
    const Start start = start_of(item);
    const bool flush = room < 0.7F * item.height && above.x.length() > 7 * item.height;
    run_on += above.wordy() && item.fills_above &&
              (start == Start::lower_case || (start == Start::caseless && flush));
  }
  stack.height = median(heights);
  if (items.size() < 2) return stack;
  const bool is_wordy = 2 * wordy >= items.size();
  stack.flowing = is_wordy && 4 * run_on >= items.size();
  stack.wordy = stack.flowing || (is_wordy && items.size() >= 3);

  std::ranges::sort(pitches);
  const float leading = pitches[(pitches.size() - 1) / 4];
  for (std::size_t i = 1; i < items.size(); ++i) {
    Item& item = *items[i];
    const bool is_close = item.y - item.above->y < leading + 0.3F * stack.height;
    const bool goes_on = start_of(item) == Start::lower_case;
    item.fills_above = is_close && (item.fills_above || (goes_on && item.above->wordy())) &&
                       !starts_paragraph(items, i);
    item.wraps = item.fills_above && (goes_on || stack.flowing);
  }
  return stack;
}

/// Cuts running text between two paragraphs of very different widths, where columns begin or end.
void add_in_parts(std::span<Item* const> chain, std::vector<std::vector<Item*>>& parts) {
  const bool flowing = describe_stack(chain).flowing;
  const auto width_over = [&](std::size_t from, std::size_t to) {
    Interval x = chain[from]->x;
    for (std::size_t i = from; i < std::min(to, chain.size()); ++i) x = united(x, chain[i]->x);
    return x.length();
  };
  constexpr std::size_t reach = 4;  // lines
  for (std::size_t i = 0; i < chain.size(); ++i) {
    Item& item = *chain[i];
    if (flowing && !item.wraps && i > 2 && i + 1 < chain.size()) {
      const float ratio = width_over(i, i + reach) / width_over(i - std::min(i, reach), i);
      if (ratio > 1.5F || ratio < 1 / 1.5F) item.above = nullptr;
    }
    if (item.above == nullptr) {
      item.fills_above = false;
      parts.emplace_back();
    }
    parts.back().push_back(&item);
  }
}

bool has_same_rows(const Stack& a, const Stack& b) {
  return std::ranges::equal(a.items, b.items, [](const Item* one, const Item* other) {
    return std::abs(one->y - other->y) < 0.3F * one->height;
  });
}

}  // namespace

std::vector<Stack> stacks_of(std::span<Item> sorted) {
  std::vector<std::vector<Item*>> chains;
  std::vector<std::size_t> chain_of(sorted.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    Item& item = sorted[i];
    const Item* above = only_neighbour(sorted, item, -1);
    if (above != nullptr && may_stack(*above, item) && only_neighbour(sorted, *above, 1) == &item) {
      item.above = above;
      chain_of[i] = chain_of[above - sorted.data()];
    } else {
      chain_of[i] = chains.size();
      chains.emplace_back();
    }
    chains[chain_of[i]].push_back(&item);
  }
  std::vector<std::vector<Item*>> parts;
  for (const auto& chain : chains) add_in_parts(chain, parts);
  std::vector<Stack> stacks;
  for (const auto& part : parts) stacks.push_back(describe_stack(part));

  // Long lines that each have a short cell beside them are cells too.
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    Stack& stack = stacks[i];
    if (!stack.wordy || stack.items.size() < 3) continue;
    const auto is_short_twin = [&](const Stack& other) {
      return has_same_rows(stack, other) &&
             std::ranges::none_of(other.items, [](const Item* item) { return item->wordy(); });
    };
    if (std::ranges::none_of(stacks, is_short_twin)) continue;
    stack.wordy = stack.flowing = false;
    for (Item* item : parts[i]) item->wraps = item->fills_above = false;
  }
  return stacks;
}

}  // namespace shoal::ocr
