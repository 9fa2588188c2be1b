#include "codec/format/record.h"

#include <cmath>
#include <utility>

namespace shoal::codec {
namespace {

constexpr int bound_order = 16;
constexpr int length_order = 3;
constexpr std::int32_t largest_brick_step = 2047;

int bits_in(DType dtype) { return 8 * static_cast<int>(size_of(dtype)); }

void write_grid(BitWriter& out, const Grid& grid) {
  out.flag(grid.ordinal);
  out.integer(grid.exponent, 4);
  out.flag(grid.base != 0);
  if (grid.base != 0) out.bits(grid.base, 64);
  out.natural(grid.low_bits);
  out.integer(grid.low, bound_order);
  out.integer(grid.high, bound_order);
  out.natural(grid.step / 2, 8);
  out.flag(grid.avoided != absent);
  if (grid.avoided != absent) out.integer(grid.avoided, bound_order);
}

Grid read_grid(BitReader& in) {
  Grid grid;
  grid.ordinal = in.flag();
  grid.exponent = in.integer("an exponent", grid.ordinal ? 0 : -1074, grid.ordinal ? 63 : 1023, 4);
  if (in.flag()) grid.base = static_cast<std::int64_t>(in.bits(64));
  grid.low_bits = in.natural("the number of low bits", 0, 40);
  grid.low = in.integer("a brick's least value", -largest_integer, largest_integer, bound_order);
  grid.high = in.integer("a brick's greatest value", grid.low, largest_integer, bound_order);
  grid.step = 2 * in.natural("a brick's step", 0, largest_brick_step / 2, 8) + 1;
  if (in.flag()) grid.avoided = in.integer("an avoided value", grid.low, grid.high, bound_order);
  return grid;
}

void write_cell(BitWriter& out, double cell, DType dtype) {
  if (dtype == DType::f64) return out.real(cell);
  out.bits(std::bit_cast<std::uint32_t>(static_cast<float>(cell)), 32);
}

double read_finite_cell(BitReader& in, DType dtype) {
  const double cell = dtype == DType::f64
                          ? in.real()
                          : std::bit_cast<float>(static_cast<std::uint32_t>(in.bits(32)));
  if (!std::isfinite(cell)) damaged("an extreme value is not finite");
  return cell;
}

void write_lattice_and_extremes(BitWriter& out, const Grid& grid, DType dtype) {
  out.flag(grid.unit != 0);
  if (grid.unit != 0) {
    out.real(grid.unit);
    out.flag(grid.avoids_zero);
  }
  for (const std::optional<Extreme>& extreme : {grid.least, grid.greatest}) {
    out.flag(extreme.has_value());
    if (!extreme) continue;
    write_cell(out, extreme->value, dtype);
    write_cell(out, extreme->limit, dtype);
  }
}

void read_lattice_and_extremes(BitReader& in, Grid& grid, DType dtype) {
  if (in.flag()) {
    grid.unit = in.real();
    grid.avoids_zero = in.flag();
    if (!std::isnormal(grid.unit) || grid.unit < 0 || grid.ordinal) damaged("a lattice is invalid");
  }
  for (std::optional<Extreme>* const extreme : {&grid.least, &grid.greatest}) {
    if (in.flag()) *extreme = Extreme{read_finite_cell(in, dtype), read_finite_cell(in, dtype)};
  }
}

Header read_header(BitReader& in, DType dtype, const Model& model, int version) {
  Header header;
  header.role = static_cast<Role>(in.bits(2));
  header.grid = read_grid(in);
  if (version >= 2) read_lattice_and_extremes(in, header.grid, dtype);
  header.specials.resize(in.natural("the number of special values", 0, most_specials));
  for (std::uint64_t& special : header.specials) special = in.bits(bits_in(dtype));
  if (!model[header.role] || (!header.specials.empty() && !model[mask_role])) {
    damaged("a brick needs a recipe that is missing");
  }
  header.empty.resize(model[header.role]->bands.size());
  for (auto&& empty : header.empty) empty = in.flag();
  return header;
}

}  // namespace

Limits limits_of(const Grid& grid, const Recipe& recipe) {
  if (recipe.is_wavelet()) return {};
  const auto nearest = [&](std::int32_t value) {
    return (value + (value < 0 ? -1 : 1) * (grid.step / 2)) / grid.step;
  };
  return {16 * nearest(grid.low), 16 * nearest(grid.high)};
}

Bytes coded_fields(const Header& header, std::span<const std::int64_t> lane_words, DType dtype) {
  BitWriter out;
  out.bits(static_cast<unsigned>(Kind::coded), 2);
  out.bits(header.role, 2);
  write_grid(out, header.grid);
  write_lattice_and_extremes(out, header.grid, dtype);
  out.natural(header.specials.size());
  for (const std::uint64_t special : header.specials) out.bits(special, bits_in(dtype));
  for (const bool empty : header.empty) out.flag(empty);
  std::int64_t previous = 0;
  for (const std::int64_t words : lane_words) {
    out.integer(words - std::exchange(previous, words), length_order);
  }
  return out.take();
}

RecordBytes write_record(const Record& record, DType dtype) {
  std::vector<std::int64_t> lane_words;
  std::size_t total = record.payload.size();
  for (const auto& lane : record.lanes) {
    lane_words.push_back(std::ssize(lane) / 2);
    total += lane.size();
  }
  const Bytes fields = record.kind == Kind::coded ? coded_fields(record.header, lane_words, dtype)
                                                  : Bytes{static_cast<std::byte>(record.kind)};
  RecordBytes bytes(fields.size() + total);
  std::byte* end = std::ranges::copy(fields, bytes.begin()).out;
  for (const auto& lane : record.lanes) end = std::copy_n(lane.data(), lane.size(), end);
  std::copy_n(record.payload.data(), record.payload.size(), end);
  return bytes;
}

Record read_record(std::span<const std::byte> bytes, DType dtype, const Extent& brick,
                   const Model& model, int version) {
  BitReader in(bytes);
  Record record;
  record.kind = static_cast<Kind>(in.bits(2));
  std::vector<std::int64_t> lengths;
  if (record.kind == Kind::coded) {
    record.header = read_header(in, dtype, model, version);
    lengths.resize(lanes_of(brick) + segments_of(brick, *model[record.header.role]));
  }
  std::int64_t words = 0;
  for (std::int64_t& length : lengths) {
    words += in.integer<std::int64_t>("a lane's length", -words, std::ssize(bytes), length_order);
    length = 2 * words;
  }
  record.payload = in.rest();
  for (const std::int64_t length : lengths) {
    if (length > std::ssize(record.payload)) damaged("a lane runs past the end of its brick");
    record.lanes.push_back(record.payload.first(length));
    record.payload = record.payload.subspan(length);
  }

  const std::int64_t cells = record.kind == Kind::constant ? 1 : cells_of(brick);
  const int bits = record.kind == Kind::coded ? record.header.grid.low_bits : bits_in(dtype);
  const std::int64_t spare = ceil_div(cells * bits, 8) - std::ssize(record.payload);
  // Special cells have no low bits, and a frame is shorter than the cells that it packs.
  const bool may_be_short = record.kind == Kind::packed || !record.header.specials.empty();
  if (spare < 0 || (spare > 0 && !may_be_short)) damaged("a brick has the wrong size");
  return record;
}

}  // namespace shoal::codec
