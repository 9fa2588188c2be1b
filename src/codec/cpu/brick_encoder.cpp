#include "codec/cpu/brick_encoder.h"

#include "codec/format/packing.h"

namespace shoal::codec {
namespace {

RecordBytes plain_record(Kind kind, std::span<const std::byte> payload, DType dtype) {
  return write_record({kind, {}, {}, payload}, dtype);
}

RecordBytes coded_record(const Integers& integers, DType dtype, const Model& model, Role role) {
  const Recipe& recipe = *model[role];
  std::vector<LaneWriter> writers(lanes_of(integers.extent));
  const Layer values = Layer::of_values(integers, recipe);
  values.write_bands(recipe, writers);
  if (integers.mask) Layer::of_mask(integers).write_bands(*model[mask_role], writers);

  std::vector<Words> lanes;
  lanes.reserve(writers.size());
  for (LaneWriter& writer : writers) lanes.push_back(writer.finish());
  for (const std::vector<Symbol>& segment : values.corrections(integers, recipe)) {
    lanes.push_back(write_corrections(recipe, segment));
  }
  Record record{Kind::coded, {role, integers.grid, integers.specials}, {}, integers.low_bits};
  for (const Plane& plane : values.planes) record.header.empty.push_back(plane.empty);
  for (const Words& lane : lanes) record.lanes.push_back(std::as_bytes(std::span(lane)));
  return write_record(record, dtype);
}

/// The smallest that the model allows; empty if it has no recipe for these integers.
RecordBytes best_coded_record(const Integers& integers, DType dtype, const Model& model) {
  RecordBytes best;
  if (integers.mask && !model[mask_role]) return best;
  for (const Role role : {exact_role, predictive_role, wavelet_role}) {
    if (!model[role] || (role == exact_role) != integers.exact) continue;
    RecordBytes record = coded_record(integers, dtype, model, role);
    if (best.empty() || record.size() < best.size()) best = std::move(record);
  }
  return best;
}

}  // namespace

RecordBytes constant_record(DType dtype, std::span<const std::byte> cell) {
  return plain_record(Kind::constant, cell, dtype);
}

RecordBytes flat_record(DType dtype, const Survey& survey) {
  const Cells one(dtype, {1, 1, 1, 1});
  one.visit([&]<class T>(std::span<T> cell) { cell[0] = static_cast<T>(survey.low); });
  return constant_record(dtype, one.bytes());
}

RecordBytes encode_brick(const Cells& cells, const Scheme& scheme) {
  const std::span<const std::byte> bytes = cells.bytes();
  const std::size_t width = size_of(cells.dtype);
  if (const Survey survey = survey_of(cells, scheme.tolerance); is_flat(survey, scheme.tolerance)) {
    return flat_record(cells.dtype, survey);
  }
  if (std::ranges::equal(bytes.subspan(width), bytes.first(bytes.size() - width))) {
    return constant_record(cells.dtype, bytes.first(width));
  }

  RecordBytes coded;
  if (const std::optional<Integers> integers = to_integers(cells, scheme.tolerance)) {
    coded = best_coded_record(*integers, cells.dtype, scheme.model);
    const bool is_lossy = !integers->exact || integers->grid.unit != 0;
    if (!coded.empty() && is_lossy && scheme.settles_for(coded.size(), bytes.size())) return coded;
  }
  // Even if no other brick shares the recipes, the stream must not outgrow the cells.
  if (coded.size() + scheme.model_bytes > bytes.size()) coded = {};
  const std::size_t rival =
      coded.empty() ? bytes.size() : coded.size() + scheme.model_bytes / scheme.bricks;
  if (const Bytes frame = pack(rounded(cells, scheme.tolerance), rival, scheme.effort);
      !frame.empty()) {
    return plain_record(Kind::packed, frame, cells.dtype);
  }
  return coded.empty() ? plain_record(Kind::stored, bytes, cells.dtype) : coded;
}

}  // namespace shoal::codec
