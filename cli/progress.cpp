#include "progress.h"

#include <fmt/format.h>

#include <chrono>
#include <memory>

#include "core/os.h"

namespace shoal::cli {
namespace {

class DownloadDisplay {
 public:
  DownloadDisplay() = default;
  DownloadDisplay(const DownloadDisplay&) = delete;
  DownloadDisplay& operator=(const DownloadDisplay&) = delete;
  ~DownloadDisplay() { erase_bar(); }

  void update(std::string_view file, std::int64_t done, std::int64_t total) {
    if (file != file_) {
      file_ = file;
      erase_bar();
      fmt::print(stderr, "{} {} ({})\n", done > 0 ? "Resuming" : "Downloading", file,
                 format_bytes(total));
    }
    if (done >= total) {
      erase_bar();
    } else if (on_terminal_ && Clock::now() >= next_frame_) {
      draw_bar(done, total);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  void draw_bar(std::int64_t done, std::int64_t total) {
    constexpr int width = 30;
    fmt::print(stderr, "\r[{:<{}}] {:3}%  {}\x1b[K", std::string(done * width / total, '='), width,
               done * 100 / total, format_bytes(done));
    bar_shown_ = true;
    next_frame_ = Clock::now() + std::chrono::milliseconds(100);
  }

  void erase_bar() {
    if (bar_shown_) std::fputs("\r\x1b[K", stderr);
    bar_shown_ = false;
  }

  bool on_terminal_ = is_terminal(stderr);
  bool bar_shown_ = false;
  std::string file_;
  Clock::time_point next_frame_;
};

}  // namespace

std::string format_bytes(std::int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 1e3) return fmt::format("{} B", bytes);
  if (size < 1e6) return fmt::format("{:.1f} kB", size / 1e3);
  if (size < 1e9) return fmt::format("{:.1f} MB", size / 1e6);
  return fmt::format("{:.1f} GB", size / 1e9);
}

hub::Progress download_progress() {
  if (hub::is_switched_on("HF_HUB_DISABLE_PROGRESS_BARS")) return nullptr;
  return std::bind_front(&DownloadDisplay::update, std::make_shared<DownloadDisplay>());
}

}  // namespace shoal::cli
