#pragma once

namespace lockstep {

/// The seconds since an arbitrary start, on a monotonic clock. Out of line, because <chrono> is slow to
/// compile.
double read_monotonic_clock();

class Stopwatch {
 public:
  double seconds() const { return read_monotonic_clock() - start_; }
  /// The seconds so far; then starts again.
  double lap() {
    const double elapsed = seconds();
    start_ = read_monotonic_clock();
    return elapsed;
  }

 private:
  double start_ = read_monotonic_clock();
};

}  // namespace lockstep
