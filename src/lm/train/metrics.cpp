#include "lm/train/metrics.h"

#include <cerrno>
#include <sstream>

#include <shoal/image.h>
#include "base/error_kinds.h"
#include "platform/files.h"
#include "text/encoding.h"

namespace shoal::gpt {
namespace {

constexpr std::string_view heading = "step,loss,val_loss,learning_rate,step_ms\n";

std::string format_row(const Measurement& row) {
  return fmt::format("{},{:.6f},{},{:.6g},{:.3f}\n", row.step, row.loss,
                     row.val_loss ? fmt::format("{:.6f}", *row.val_loss) : "", row.learning_rate,
                     row.step_ms);
}

std::optional<Measurement> parse_row(const std::string& line) {
  std::istringstream fields(line);
  Measurement row;
  char comma = 0;
  fields >> row.step >> comma >> row.loss >> comma;
  if (fields.peek() != ',') fields >> row.val_loss.emplace();
  fields >> comma >> row.learning_rate >> comma >> row.step_ms;
  return fields ? std::optional(row) : std::nullopt;
}

}  // namespace

Metrics::Metrics(const std::filesystem::path& folder, std::int64_t steps)
    : table_(folder / "metrics.csv"), picture_(folder / "loss.png") {
  std::string kept(heading);
  std::istringstream earlier(exists(table_) ? read_text_file(table_, most_held_bytes()) : "");
  for (std::string line; std::getline(earlier, line);) {
    const std::optional<Measurement> row = parse_row(line);
    if (!row || row->step < 1 || row->step > steps) continue;
    rows_.push_back(*row);
    kept += format_row(*row);
  }
  write_file(table_, kept);
  file_.reset(std::fopen(table_.c_str(), "ab"));
  if (!file_) cannot("write", table_.string(), errno);
}

void Metrics::add(const Measurement& row) {
  rows_.push_back(row);
  if (std::fputs(format_row(row).c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) {
    cannot("write", table_.string(), errno);
  }
}

void Metrics::draw() const {
  if (!rows_.empty()) write_file(picture_, encode_png(draw_loss_curve(rows_)));
}

}  // namespace shoal::gpt
