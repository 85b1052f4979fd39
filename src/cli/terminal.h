// Colour, width and the progress bar, which depend on whether output goes to a terminal.
#pragma once

#include <thread>

#include "options/settings.h"
#include "report/report.h"

namespace repdiff {

// The width and colour that suit standard output.
Style output_style();

// Draws on standard error, if that is a terminal and the run is long, and wipes itself at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);

  // Null if nothing will be drawn.
  Progress* progress() { return drawer_.joinable() ? &progress_ : nullptr; }

 private:
  void draw_until(const std::stop_token& stop);

  Progress progress_;
  std::jthread drawer_;
};

}  // namespace repdiff
