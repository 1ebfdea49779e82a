#include <gradus/core/internal/check.h>
#include <gradus/core/internal/display.h>
#include <gradus/train/progress_bar.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace gradus::train {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string as_duration(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(std::min(seconds, 1e12)));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

// A line that wraps cannot be erased, so the bar shrinks and then the text is cut.
std::string fitted_to_terminal(const std::string& label, double share, const std::string& figures) {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const int64_t columns = (size.ws_col > 0 ? size.ws_col : 80) - 1;
  const int64_t width = std::min<int64_t>(30, columns - std::ssize(label) - std::ssize(figures) - 6);
  if (width < 5) return fmt::format("{:.{}}", label + "  " + figures, columns);
  const std::string filled(static_cast<size_t>(share * static_cast<double>(width)), '#');
  return fmt::format("{}  [{:{}}]  {}", label, filled, width, figures);
}

}  // namespace

ProgressBar::ProgressBar(const std::string& label, int64_t steps, const ProgressBarOptions& options)
    : label_(detail::printable(label)),
      steps_(steps),
      options_(options),
      done_(options.initial),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      start_(now()),
      next_drawing_(on_terminal_ ? 0 : options.log_interval) {
  GRADUS_CHECK(0 <= done_ && done_ <= steps, "ProgressBar: {} of {} steps cannot be done", done_, steps);
}

ProgressBar::~ProgressBar() {
  if (options_.visible && on_terminal_) std::fputs(kEraseLine, stderr);
}

std::string ProgressBar::figures(double elapsed) const {
  const double rate = static_cast<double>(done_ - options_.initial) / elapsed;
  return fmt::format("{}/{}{}  {:.1f} {}  {} left", done_, steps_,
                     loss_ ? fmt::format("  loss {:#.4g}", *loss_) : "", std::max(rate, 1 / rate),
                     rate >= 1 ? "steps/s" : "s/step",
                     as_duration(static_cast<double>(steps_ - done_) / rate));
}

void ProgressBar::advance(std::optional<double> loss) {
  steps_ = std::max(steps_, ++done_);
  if (loss) loss_ = loss;
  const double elapsed = now() - start_;
  if (!options_.visible || elapsed < next_drawing_) return;
  next_drawing_ = elapsed + (on_terminal_ ? 0.1 : options_.log_interval);
  const double share = static_cast<double>(done_) / static_cast<double>(steps_);
  const std::string line = on_terminal_ ? kEraseLine + fitted_to_terminal(label_, share, figures(elapsed))
                                        : label_ + "  " + figures(elapsed) + '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace gradus::train
