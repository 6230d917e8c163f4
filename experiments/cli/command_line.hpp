#pragma once

namespace lockstep {

/// The whole command line, over all that is registered. Returns the exit status.
int run_command_line(int count, const char* const* words);

}  // namespace lockstep
