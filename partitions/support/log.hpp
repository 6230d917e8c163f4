#pragma once

#include <cstdint>
#include <string>

#include "partitions/support/stopwatch.hpp"

namespace lockstep {

enum class Verbosity { silent, lines, bars };

/// Silent until set, so that only the rank chosen to speak does.
void set_verbosity(Verbosity level);

/// One line on standard error.
void log_note(const std::string& message);

/// Reports on a long loop: as a bar, or as a line every few seconds.
class Progress {
 public:
  /// `total` is 0 when the number of steps is not known.
  Progress(std::string unit, std::int64_t total) : unit_(std::move(unit)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  bool due() const;
  void show(std::int64_t done, const std::string& detail);

 private:
  std::string unit_;
  std::int64_t total_;
  Stopwatch since_shown_;
  bool bar_open_ = false;
};

}  // namespace lockstep
