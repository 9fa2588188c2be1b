#include "progress.h"

#include <fmt/format.h>

#include <cmath>
#include <memory>

namespace shoal::cli {
namespace {

class DownloadDisplay {
 public:
  void update(std::string_view file, std::int64_t done, std::int64_t total) {
    if (file.empty()) return;
    if (file != file_) {
      file_ = file;
      bar_.erase();
      fmt::print(stderr, "{} {} ({})\n", done > 0 ? "Resuming" : "Downloading", file,
                 format_bytes(total));
    }
    if (done >= total) {
      bar_.erase();
    } else {
      bar_.show(done, total, format_bytes(done));
    }
  }

 private:
  ProgressBar bar_;
  std::string file_;
};

}  // namespace

void ProgressBar::show(std::int64_t done, std::int64_t total, std::string_view label) {
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || now < next_frame_) return;
  constexpr int width = 30;
  std::string bar;
  if (total > 0) {
    bar = fmt::format("[{:<{}}] {:3}%  ", std::string(done * width / total, '='), width,
                      done * 100 / total);
  }
  fmt::print(stderr, "\r{}{}\x1b[K", bar, label);
  shown_ = true;
  next_frame_ = now + std::chrono::milliseconds(100);
}

void ProgressBar::erase() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

std::string format_bytes(std::int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 1e3) return fmt::format("{} B", bytes);
  if (size < 1e6) return fmt::format("{:.1f} kB", size / 1e3);
  if (size < 1e9) return fmt::format("{:.1f} MB", size / 1e6);
  return fmt::format("{:.1f} GB", size / 1e9);
}

std::string format_duration(double duration) {
  const std::int64_t seconds = std::lround(duration);
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

hub::Progress download_progress() {
  if (hub::progress_bars_disabled()) return nullptr;
  return std::bind_front(&DownloadDisplay::update, std::make_shared<DownloadDisplay>());
}

}  // namespace shoal::cli
