#include "partitions/mpi/chores.hpp"

#include <utility>

#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

struct Timesheet {
  bool timed = false;
  Chore current = Chore::compute;
  double since = 0;
  std::array<double, 4> seconds = {};

  /// Returns the chore that ends.
  Chore turn_to(Chore next) {
    if (timed) {
      const double now = read_monotonic_clock();
      seconds[static_cast<int>(current)] += now - std::exchange(since, now);
    }
    return std::exchange(current, next);
  }
};

constinit thread_local Timesheet timesheet;

}  // namespace

Busy::Busy(Chore chore) : before_(timesheet.turn_to(chore)) {}
Busy::~Busy() { timesheet.turn_to(before_); }

void time_chores(bool wanted) {
  timesheet = {.timed = wanted, .current = timesheet.current, .since = read_monotonic_clock()};
}

std::array<double, 4> take_chore_seconds() {
  timesheet.turn_to(timesheet.current);
  return std::exchange(timesheet.seconds, {});
}

}  // namespace lockstep
