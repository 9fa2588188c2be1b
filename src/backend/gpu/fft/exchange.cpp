#include "backend/gpu/fft/exchange.h"

#include "base/shape.h"

namespace shoal::gpu {
namespace {

/// The part of a transform that workgroup memory holds at one time.
struct Piece {
  std::int64_t first;
  std::int64_t size;

  [[nodiscard]] bool may_have(const Slot& slot) const {
    return slot.range[1] >= first && slot.range[0] < first + size;
  }
  [[nodiscard]] bool must_have(const Slot& slot) const {
    return slot.range[0] >= first && slot.range[1] < first + size;
  }
  [[nodiscard]] std::string index_of(const Slot& slot) const {
    return fmt::format("{} - {}u", slot.place, first);
  }
};

void send(Code& code, const std::vector<Butterfly>& given, const Slots& sent, std::string_view part,
          const Piece& piece) {
  auto next = sent.begin();
  for (const Butterfly& each : given) {
    code.line("if {} {{", each.real);
    for (const std::string& value : each.values) {
      const Slot& slot = *next++;
      if (piece.must_have(slot)) {
        code.line("exchanged[{} + ({})] = {}{};", slot.start, piece.index_of(slot), value, part);
      } else if (piece.may_have(slot)) {
        code.line("if {1} < {2}u {{ exchanged[{0} + ({1})] = {3}{4}; }}", slot.start,
                  piece.index_of(slot), piece.size, value, part);
      }
    }
    code.line("}}");
  }
}

/// Names those of `wanted` that the piece has, in `received`.
void collect(Code& code, const Slots& wanted, const Piece& piece, Names& received) {
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (!piece.may_have(wanted[at])) continue;
    const std::string index = piece.index_of(wanted[at]);
    const std::string value =
        piece.must_have(wanted[at])
            ? code.let("exchanged[{} + ({})]", wanted[at].start, index)
            : code.let("exchanged[{} + min({}, {}u)]", wanted[at].start, index, piece.size - 1);
    received[at] = received[at].empty() ? value
                                        : code.let("select({}, {}, {} < {}u)", received[at], value,
                                                   index, piece.size);
  }
}

}  // namespace

Names Exchange::pass(const std::vector<Butterfly>& given, const Slots& sent, const Slots& wanted,
                     std::int64_t length) {
  const std::int64_t size = ceil_div(length, ceil_div(length, room_));
  // Real and imaginary parts take turns: with half the memory more workgroups fit on a core, which
  // gains more than the barriers cost.
  std::array parts{Names(wanted.size()), Names(wanted.size())};
  for (const int part : {0, 1}) {
    for (Piece piece{0, size}; piece.first < length; piece.first += size) {
      if (std::exchange(is_in_use_, true)) code_.line("workgroupBarrier();");
      send(code_, given, sent, part == 0 ? ".x" : ".y", piece);
      code_.line("workgroupBarrier();");
      collect(code_, wanted, piece, parts.at(part));
    }
  }
  Names received;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    received.push_back(code_.let("Complex({}, {})", parts[0][at], parts[1][at]));
  }
  return received;
}

}  // namespace shoal::gpu
