#include "partitions/support/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdio>

namespace lockstep {
namespace {
Verbosity verbosity = Verbosity::silent;
}

void set_verbosity(Verbosity level) { verbosity = level; }

void log_note(const std::string& message) {
  if (verbosity == Verbosity::silent) return;
  static const auto logger = [] {
    auto created = spdlog::stderr_logger_mt("lockstep");
    created->set_pattern("[%T] %v");
    return created;
  }();
  logger->info(message);
}

Progress::~Progress() {
  if (bar_open_) std::fputs("\r\033[K", stderr);
}

bool Progress::due() const {
  return verbosity != Verbosity::silent && since_shown_.seconds() > (verbosity == Verbosity::bars ? 0.1 : 5);
}

void Progress::show(std::int64_t done, const std::string& detail) {
  since_shown_.lap();
  const std::string line = total_ > 0 ? fmt::format("{} {}/{}  {}", unit_, done, total_, detail)
                                      : fmt::format("{} {}  {}", unit_, done, detail);
  if (verbosity != Verbosity::bars) {
    log_note(line);
    return;
  }
  constexpr int cells = 30;
  const std::string filled(total_ > 0 ? cells * done / total_ : done % cells, '#');
  fmt::print(stderr, "\r[{:<{}}] {}\033[K", filled, cells, line);
  bar_open_ = true;
}

}  // namespace lockstep
