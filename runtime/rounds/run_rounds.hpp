#pragma once

#include "runtime/events/run_events.hpp"
#include "runtime/rounds/chain_runner.hpp"
#include "runtime/rounds/program_engine.hpp"
#include "runtime/rounds/stone_age.hpp"

namespace lockstep {

/// The program that runs before a chained one: its member `before`, or else a new one.
template <Chained Program>
typename Program::Before program_before(const Program& program) {
  if constexpr (requires { program.before; }) {
    return program.before;
  } else {
    return {};
  }
}

namespace detail {

template <class Program>
ProgramStates<Program> make_initial_states(const Share& share) {
  return {
      Array<typename Program::State>(share.owned, typename Program::State{}),
      Array<typename PortStateOf<Program>::Type>(WithPortState<Program> ? share.ports.neighbours.size() : 0,
                                                 typename PortStateOf<Program>::Type{})};
}

template <class Before, class Program>
void hand_over_states(const ProgramStates<Before>& previous, ProgramStates<Program>& next) {
  parallel_for(next.states.size(),
               [&](size_t node) { next.states[node] = Program::start(previous.states[node]); });
  if constexpr (WithPortState<Before> && requires { Program::start(previous.port_states[0]); }) {
    parallel_for(next.port_states.size(),
                 [&](size_t port) { next.port_states[port] = Program::start(previous.port_states[port]); });
  }
}

template <class Program>
void run_synchronous(ChainRunner& runner, const Program& program, ProgramStates<Program>& states) {
  const Wiring& wiring = runner.get_wiring(Program::declaration.per_port);
  DispatcherFor<Program> dispatcher(wiring, Program::declaration);
  ProgramEngine<Program> engine(wiring, runner.get_context(), dispatcher, program, states);
  runner.run_engine(engine);
}

template <class Program>
void run_stone_age(ChainRunner& runner, const Program& program, ProgramStates<Program>& states) {
  auto wrapped = make_initial_states<StoneAge<Program>>(runner.get_share());
  for (size_t node = 0; node < states.states.size(); ++node) wrapped.states[node].own = states.states[node];
  run_synchronous(runner, StoneAge<Program>{program}, wrapped);
  for (size_t node = 0; node < states.states.size(); ++node) states.states[node] = wrapped.states[node].own;
}

/// Runs the programs before `program`, and then `program` unless one of them reached the round cap.
template <class Program>
ProgramStates<Program> run_chain(ChainRunner& runner, const Program& program) {
  ProgramStates<Program> states = make_initial_states<Program>(runner.get_share());
  const RunContext& context = runner.get_context();
  if constexpr (Chained<Program>) {
    hand_over_states(run_chain(runner, program_before(program)), states);
    ++context.summary.ledger.collectives;  // no node can detect quiescence by itself
    if (!context.summary.finished) return states;
  }
  if constexpr (Program::declaration.network == Network::stone_age) {
    run_stone_age(runner, program, states);
  } else if constexpr (Program::declaration.network == Network::async) {
    static_assert(!Chained<Program>, "an asynchronous program cannot be chained");
    context.summary = EventEngine<Program>(runner.get_wiring(true), context.options, states).run(program);
  } else {
    run_synchronous(runner, program, states);
  }
  return states;
}

}  // namespace detail

/// Collective: runs `program` on every node. `wiring` is Wiring::for_broadcasts of the share.
template <class Program>
RunResult<Program> run_rounds(const Wiring& wiring, const Program& program, const RunOptions& options) {
  RunResult<Program> result;
  ChainRunner runner(wiring, needs_of<Program>(), options, result);
  static_cast<ProgramStates<Program>&>(result) = detail::run_chain(runner, program);
  runner.finish_run();
  return result;
}

}  // namespace lockstep
