#include "cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>

namespace repdiff {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_capable_terminal(int stream) {
  return ::isatty(stream) != 0 && environment("TERM") != "dumb";
}

std::string bar_text(std::uint64_t done, std::uint64_t total, double seconds) {
  if (total == 0) return "listing variables";
  constexpr int kCells = 24;
  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  std::string bar;
  for (int cell = 0; cell < kCells; ++cell)
    bar += cell < static_cast<int>(share * kCells) ? "█" : "·";
  if (done == 0) return bar;
  return fmt::format("{} {:3}%  {:.0f} s left", bar, static_cast<int>(100 * share),
                     seconds * (1 - share) / share);
}

}  // namespace

Style output_style() {
  Style style;
  style.colour = is_capable_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty();
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
    size.ws_col = static_cast<unsigned short>(std::atoi(environment("COLUMNS").data()));
  }
  if (size.ws_col > 0) style.width = std::max<std::size_t>(size.ws_col, 40);
  return style;
}

ProgressBar::ProgressBar(bool wanted) {
  if (wanted && is_capable_terminal(STDERR_FILENO)) {
    drawer_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
  }
}

void ProgressBar::draw_until(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  bool drawn = false;
  while (
      !stopped.wait_for(lock, stop, drawn ? 100ms : 500ms, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const Progress::Count& count = progress_.files.total > 0 ? progress_.files : progress_.elements;
    std::fputs(("\r" + bar_text(count.done, count.total, elapsed.count()) + "\x1b[K").c_str(),
               stderr);
    drawn = true;
  }
  if (drawn) std::fputs("\r\x1b[K", stderr);
}

}  // namespace repdiff
