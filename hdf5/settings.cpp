#include "settings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace shoal::hdf5 {
namespace {

enum Place : std::uint8_t {
  target,
  flags,
  value_high,
  value_low,
  cell_bytes,
  byte_order,
  fill_high,
  fill_low,
  rank,
  first_length
};

constexpr unsigned max_effort = 1;
constexpr unsigned write_once = 2;

constexpr std::array targets{codec::Target::lossless, codec::Target::absolute,
                             codec::Target::relative};

double join(unsigned high, unsigned low) {
  return std::bit_cast<double>(std::uint64_t{high} << 32U | low);
}

unsigned high_word(double number) { return std::bit_cast<std::uint64_t>(number) >> 32U; }
unsigned low_word(double number) {
  return static_cast<unsigned>(std::bit_cast<std::uint64_t>(number));
}

}  // namespace

Settings Settings::chosen_by(std::span<const unsigned> parameters) {
  if (parameters.empty()) return {{.rewritable = true}};
  if (parameters.size() < chosen_parameters || parameters[target] >= targets.size() ||
      parameters[flags] > (max_effort | write_once)) {
    fail("its parameters are a target of 0 to 2, flags of 0 to 3, and a double in two words");
  }
  const double value = join(parameters[value_high], parameters[value_low]);
  if (!std::isfinite(value) || value < 0) {
    fail("the bound must be finite and not negative, but is {}", value);
  }
  return {
      {.target = targets.at(parameters[target]),
       .value = value,
       .effort = (parameters[flags] & max_effort) != 0 ? codec::Effort::max : codec::Effort::normal,
       .rewritable = (parameters[flags] & write_once) == 0}};
}

Settings Settings::stored_as(std::span<const unsigned> parameters) {
  if (parameters.size() < first_length || parameters.size() - first_length < parameters[rank] ||
      (parameters[cell_bytes] != 4 && parameters[cell_bytes] != 8)) {
    fail("its parameters do not describe a data set of floats");
  }
  Settings settings = chosen_by(parameters);
  settings.dtype = parameters[cell_bytes] == 4 ? DType::f32 : DType::f64;
  settings.big_endian = parameters[byte_order] == 1;
  if (const double fill = join(parameters[fill_high], parameters[fill_low]); std::isfinite(fill)) {
    settings.options.fill = fill;
  }
  const auto lengths = parameters.subspan(first_length, parameters[rank]);
  settings.chunk.assign(lengths.begin(), lengths.end());
  return settings;
}

std::vector<unsigned> Settings::parameters() const {
  const double fill = options.fill.value_or(NAN);
  std::vector<unsigned> words = {
      static_cast<unsigned>(std::ranges::find(targets, options.target) - targets.begin()),
      (options.effort == codec::Effort::max ? max_effort : 0) |
          (options.rewritable ? 0 : write_once),
      high_word(options.value),
      low_word(options.value),
      static_cast<unsigned>(size_of(dtype)),
      big_endian ? 1U : 0U,
      high_word(fill),
      low_word(fill),
      static_cast<unsigned>(chunk.size())};
  words.insert(words.end(), chunk.begin(), chunk.end());
  return words;
}

void Settings::swap_unless_native(std::span<std::byte> cells) const {
  if (big_endian == (std::endian::native == std::endian::big)) return;
  const std::size_t bytes = size_of(dtype);
  for (std::size_t first = 0; first < cells.size(); first += bytes) {
    std::ranges::reverse(cells.subspan(first, bytes));
  }
}

}  // namespace shoal::hdf5
