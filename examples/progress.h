// Progress of a long job, with its rate and the time left. A terminal gets one bar that is redrawn
// in place; a pipe or a file gets plain lines, a few seconds apart.
//
//   Progress progress(/*total=*/60000, "images");
//   progress.set_status("epoch 1/1");
//   for (...) progress.advance(batch_size);
//   progress.finish();
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>

namespace taper::examples {

class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  struct Display {
    std::ostream* out;
    // The width of the terminal, or nothing if `out` is not one.
    std::optional<int> columns;
    Clock::time_point (*now)();

    static Display standard_output();
  };

  // `unit` is the plural name of what `total` counts.
  Progress(int64_t total, std::string unit, Display display = Display::standard_output());
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  // Ends an unfinished bar's line, so that an error message starts on its own.
  ~Progress();

  // Shown from the next report on.
  void set_status(std::string status);
  void advance(int64_t count);
  // Reports the final state, with the time taken.
  void finish();

 private:
  void report(Clock::time_point now, bool is_final);

  int64_t total_;
  int64_t done_ = 0;
  std::string unit_;
  std::string status_;
  Display display_;
  Clock::time_point start_;
  Clock::time_point last_report_;
  bool line_is_open_ = false;
};

}  // namespace taper::examples
