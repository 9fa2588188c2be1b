#include "document/pdf/line_setting.h"

#include <algorithm>

#include "document/pdf/blanks.h"
#include "document/pdf/cuts.h"
#include "document/pdf/levelling.h"
#include "document/pdf/runs.h"
#include "document/pdf/type_size.h"

namespace shoal::document {

std::vector<LineSetting> line_settings(std::span<const ocr::Line> lines) {
  if (lines.empty()) return {};
  std::vector<ocr::Box> boxes;
  for (const ocr::Line& line : lines) boxes.push_back(ocr::Box::of(line.box));
  const std::vector<Run> runs = find_runs(lines, boxes, type_sizes(lines, boxes));
  std::vector<LineSetting> settings;
  for (const Run& run : runs) {
    for (std::size_t i = run.first(); i < run.end(); ++i) {
      settings.push_back({level_box(lines[i], run.size), run.is_enclosed});
    }
    level_rows(run, settings);
  }
  stand_upright(lines, boxes, settings);
  const auto cuts = cut_page(runs, settings);
  set_runs_apart(runs, settings);
  // The order of a file's own text is not to be disturbed.
  if (std::ranges::none_of(lines, &ocr::Line::embedded)) {
    for (const auto& [line, blank] : cuts) settings[line].blanks.push_back(blank);
  }
  for (const Run& run : runs) {
    const auto is_beside = [&](const Run& other) {
      return &other != &run && ocr::overlap(other.levels, run.levels) > -0.7F * run.size;
    };
    // Extractors go wrong only where text lies side by side.
    const bool has_cells = run.end() - run.first() > run.rows.size();
    if (has_cells || settings[run.first()].is_tiny || std::ranges::any_of(runs, is_beside))
      tie_together(run, settings);
  }
  return settings;
}

}  // namespace shoal::document
