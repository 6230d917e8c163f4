#include "partitions/mpi/stop_request.hpp"

#include <atomic>
#include <cmath>
#include <map>

#include "partitions/support/stopwatch.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

const Stopwatch since_start;
std::optional<double> deadline;
std::atomic<int> caught_signal = 0;
int listeners = 0;

/// Seconds, or H:MM:SS. M:SS is refused, since some schedulers read it as hours and minutes.
double seconds_of(const std::string& limit) {
  const std::vector<std::string> fields = split(limit, ':');
  double seconds = fields.size() == 1 || fields.size() == 3 ? 0 : NAN;
  for (const std::string& field : fields) {
    const double value = to_real(field).value_or(NAN);
    seconds = value >= 0 ? 60 * seconds + value : NAN;
  }
  if (!std::isfinite(seconds))
    throw InputError("--time-limit must be seconds or H:MM:SS, not {}", in_quotes(limit));
  return seconds;
}

}  // namespace

StopListener::StopListener(const Settings& settings) : outer_deadline_(deadline) {
  if (settings.has("time-limit")) {
    const double end = since_start.seconds() + seconds_of(settings.text("time-limit"));
    deadline = std::min(end, deadline.value_or(end));
  }
  listen_for({SIGUSR1, SIGUSR2, SIGXCPU});
}

StopListener::StopListener() : outer_deadline_(deadline) { listen_for({SIGTERM}); }

StopListener::~StopListener() {
  deadline = outer_deadline_;
  // Schedulers repeat their signals, and a repeat must not kill a job that is already leaving.
  const bool leaving = caught_signal != 0;
  for (const auto& [signal, action] : replaced_) {
    if (!leaving) sigaction(signal, &action, nullptr);
  }
  if (--listeners == 0) caught_signal = 0;
}

void StopListener::listen_for(std::initializer_list<int> signals) {
  ++listeners;
  struct sigaction action{};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  action.sa_flags = SA_RESTART;
  for (const int signal : signals) {
    auto& [number, earlier] = replaced_.emplace_back();
    number = signal;
    sigaction(signal, &action, &earlier);
  }
}

Option time_limit_option() {
  return {"time-limit", "SECONDS|H:MM:SS", "stop after so long with status 3, as on SIGUSR1"};
}

bool stop_requested() {
  return listeners > 0 && (caught_signal.load(std::memory_order_relaxed) != 0 ||
                           (deadline && since_start.seconds() >= *deadline));
}

Stopped stopped(const Communicator& comm, const std::string& progress) {
  const std::map<int64_t, const char*> causes{{0, "--time-limit"},
                                              {SIGUSR1, "SIGUSR1"},
                                              {SIGUSR2, "SIGUSR2"},
                                              {SIGXCPU, "SIGXCPU"},
                                              {SIGTERM, "SIGTERM"}};
  return Stopped(fmt::format("stopped by {} {}", causes.at(comm.max<int64_t>(caught_signal)), progress));
}

}  // namespace lockstep
