#pragma once

#include "runtime/rounds/round_engine.hpp"

namespace lockstep {

/// Collective: runs the program of `engine` on an asynchronous network under a synchroniser, with the same
/// compiled code as in rounds. The engine has a laboratory, and `by_port` is Wiring::for_ports.
void run_synchronised(RoundEngine& engine, const Wiring& by_port);

}  // namespace lockstep
