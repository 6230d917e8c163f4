#include "experiments/cli/command_line.hpp"

#include <unistd.h>

#include <csignal>
#include <cstring>

#include "experiments/cli/arguments.hpp"
#include "experiments/cli/records.hpp"
#include "experiments/cli/summary.hpp"
#include "partitions/mpi/launcher.hpp"
#include "partitions/support/array_memory.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

void print(const Communicator& comm, const std::string& text) {
  comm.on_root([&] {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
      throw RunError("cannot write the result: {}", std::strerror(errno));
    }
  });
}

void execute(const Communicator& comm, int count, const char* const* words) {
  const Stopwatch stopwatch;
  std::pmr::set_default_resource(array_memory());  // for the arenas of list messages
  Arguments arguments;
  comm.together([&] { arguments = parse_arguments({words + 1, words + count}); });
  if (arguments.command == nullptr) return print(comm, arguments.text);
  require_one_job(comm);
  Invocation invocation{comm, arguments.settings};
  const Settings& settings = invocation.settings;
  constexpr int64_t most_threads = 1024;
  configure_threads(static_cast<int>(settings.integer_or("threads", 0, 1, most_threads)),
                    comm.cores_per_rank());
  if (comm.is_root())
    set_verbosity(settings.flag("progress") || isatty(STDERR_FILENO) != 0 ? Verbosity::bars
                                                                          : Verbosity::lines);

  const Json result = execute_command(*arguments.command, invocation);
  print(comm, settings.flag("json") ? json_text(result) + "\n" : summary_of(result));
  if (settings.has("record")) {
    save_record(comm, record_of(invocation, arguments.command->name, result, stopwatch.seconds()),
                settings.text("record"));
  }
  if (!invocation.failure.empty()) throw RunError("{}", invocation.failure);
}

}  // namespace

int run_command_line(int count, const char* const* words) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then a write error, like a full disk
  const MpiSession session;
  try {
    execute(Communicator::world(), count, words);
    return 0;
  } catch (const std::exception& failure) {
    const int status = exit_status_of(failure);
    session.report_failure(fmt::format("lockstep: {}", failure.what()), status);
    return status;
  }
}

}  // namespace lockstep
