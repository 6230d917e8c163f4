#include "runtime/rounds/run.hpp"

namespace lockstep {

void require_model(const Declaration& needs, const RunOptions& options, const GraphFacts& graph) {
  const auto refuse_if = [&](bool withheld, const char* reason) {
    if (withheld) throw InputError("{} {}", needs.name, reason);
  };
  refuse_if(needs.undirected_only && graph.directed,
            "needs an undirected graph; --undirected ignores the directions");
  refuse_if(options.network == Network::stone_age && needs.network != Network::stone_age,
            "is not a Stone Age program, which has finitely many states and letters");
  refuse_if(options.broadcast_only && needs.per_port,
            "sends to single neighbours, which --broadcast-only forbids");
  refuse_if(options.anonymous && needs.knows.id, "needs node ids, which --ids none withholds");
  refuse_if(options.ports == PortNumbers::none && needs.knows.ports,
            "needs port numbers, which --ports none withholds");

  const bool reacts = needs.network == Network::async;
  refuse_if(reacts && options.network.value_or(Network::async) != Network::async,
            "is asynchronous, and has no rounds");
  if (!reacts && options.network != Network::async) return;
  refuse_if(options.trace || options.congestion == Congestion::split,
            "has no --trace or --congestion split on an asynchronous network");
  refuse_if(reacts && options.ports != PortNumbers::given, "is asynchronous, and takes its ports as given");
  refuse_if(needs.has_collective, "uses a collective, which a synchroniser does not provide");
  refuse_if(!reacts && options.faults.any(),
            "runs on a synchroniser here, which waits for ever after any fault");
}

void RunSummary::add_program(const Ledger& cost, int64_t last_round, bool has_finished) {
  if (cost.rounds > 0) ledger.rounds = clock;  // silent rounds count once a message follows them
  ledger += cost;
  clock += last_round;
  finished = has_finished;
}

Ledger over_all_ranks(const Communicator& comm, const Ledger& own) {
  return {comm.max(own.rounds), comm.sum(own.messages), comm.sum(own.bits), own.collectives,
          comm.max(own.max_message_bits)};
}

}  // namespace lockstep
