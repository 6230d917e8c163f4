#pragma once

#include "experiments/cli/arguments.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {

/// Collective: the result of a command line, run inside this process.
inline Json command(const std::string& line, const Communicator& comm = world()) {
  const Arguments arguments = parse_arguments(split(line, ' '));
  Invocation invocation{comm, arguments.settings};
  Json result = execute_command(*arguments.command, invocation);
  if (!invocation.failure.empty()) throw RunError("{}", invocation.failure);
  return result;
}

inline std::string command_error(const std::string& line, int status = 2) {
  return error_of([&] { command(line); }, status);
}

}  // namespace lockstep::test
