#include "examples/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace taper::examples {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{100};
constexpr std::chrono::milliseconds kPlainLineInterval{2000};
constexpr int kDefaultColumns = 80;
constexpr int kNarrowestBar = 5;
constexpr int kWidestBar = 30;

std::string format_duration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return absl::StrFormat("%d:%02d", whole / 60, whole % 60);
  return absl::StrFormat("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string format_rate(double per_second) {
  if (per_second >= 1e6) return absl::StrFormat("%.1fM", per_second / 1e6);
  if (per_second >= 1e3) return absl::StrFormat("%.1fk", per_second / 1e3);
  return absl::StrFormat("%.1f", per_second);
}

// The bar takes the room that the text leaves. The last column stays free, since a line that
// wraps cannot be redrawn.
std::string with_bar(const std::string& text, double fraction, int columns) {
  const int room = std::max(columns - 1, 0);
  const int width = std::min(kWidestBar, room - static_cast<int>(text.size() + sizeof "[]"));
  if (width < kNarrowestBar) return text.substr(0, static_cast<size_t>(room));
  std::string bar(static_cast<size_t>(fraction * width), '#');
  bar.resize(static_cast<size_t>(width), '-');
  return absl::StrCat("[", bar, "] ", text);
}

}  // namespace

Progress::Display Progress::Display::standard_output() {
  Display display{.out = &std::cout, .columns = std::nullopt, .now = &Clock::now};
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
    display.columns = size.ws_col > 0 ? size.ws_col : kDefaultColumns;
  }
  return display;
}

Progress::Progress(int64_t total, std::string unit, Display display)
    : total_(total),
      unit_(std::move(unit)),
      display_(display),
      start_(display.now()),
      last_report_(start_) {}

Progress::~Progress() {
  if (line_is_open_) *display_.out << '\n' << std::flush;
}

void Progress::set_status(std::string status) { status_ = std::move(status); }

void Progress::advance(int64_t count) {
  const bool is_first = done_ == 0;
  done_ = std::min(done_ + count, total_);
  const Clock::time_point now = display_.now();
  if (is_first || now - last_report_ >= (display_.columns ? kRedrawInterval : kPlainLineInterval)) {
    report(now, /*is_final=*/false);
  }
}

void Progress::finish() { report(display_.now(), /*is_final=*/true); }

void Progress::report(Clock::time_point now, bool is_final) {
  last_report_ = now;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  const auto done = static_cast<double>(done_);
  const double fraction = total_ > 0 ? done / static_cast<double>(total_) : 1;

  std::vector<std::string> fields = {absl::StrFormat("%3d%%", static_cast<int>(100 * fraction))};
  if (done_ > 0 && seconds > 0) {
    fields.push_back(absl::StrCat(format_rate(done / seconds), " ", unit_, "/s"));
    fields.push_back(is_final ? "took " + format_duration(seconds)
                              : format_duration(seconds / fraction - seconds) + " left");
  }
  if (!status_.empty()) fields.push_back(status_);
  const std::string text = absl::StrJoin(fields, "  ");

  std::ostream& out = *display_.out;
  if (display_.columns) {
    constexpr const char* kEraseRestOfLine = "\x1b[K";
    out << '\r' << with_bar(text, fraction, *display_.columns) << kEraseRestOfLine;
  } else {
    out << text;
  }
  line_is_open_ = display_.columns.has_value() && !is_final;
  if (!line_is_open_) out << '\n';
  out.flush();
}

}  // namespace taper::examples
