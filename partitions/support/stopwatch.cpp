#include "partitions/support/stopwatch.hpp"

#include <chrono>

namespace lockstep {

double read_monotonic_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace lockstep
