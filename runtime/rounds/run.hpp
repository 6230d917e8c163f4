#pragma once

#include <span>
#include <string>

#include "runtime/rounds/faults.hpp"
#include "runtime/rounds/observations.hpp"
#include "runtime/rounds/program.hpp"

namespace lockstep {

/// What becomes of a message over the bandwidth: it stops the run, it passes, or it takes several rounds.
enum class Congestion { refuse, measure, split };
enum class PortNumbers { given, shuffled, none };

/// As a run's `traced_node`: the trace holds all messages.
constexpr GlobalId every_node{-2};

/// How an asynchronous network behaves.
struct Asynchrony {
  enum class Synchroniser { alpha, beta };

  std::string delays = "uniform";  // see Delays
  bool fifo = true;                // messages on one link never overtake each other
  Synchroniser synchroniser = Synchroniser::beta;
  std::optional<int64_t> max_events = {};

  /// For an asynchronous program. A synchronised one has its cap on rounds.
  int64_t budget_for(const GraphFacts& graph) const {
    return max_events.value_or(500 * (graph.nodes + graph.links) + 10'000'000);
  }
};

/// The conditions of one run. All but `inputs` are the same on every rank.
struct RunOptions {
  uint64_t seed = 0;
  std::optional<Network> network = {};    // default: what the program declares
  std::optional<int64_t> bandwidth = {};  // bits per edge, direction and round
  int64_t max_rounds = never - 1;
  GlobalId source = no_node;
  std::span<const double> inputs = {};  // per owned node, or none
  Congestion congestion = Congestion::refuse;
  bool broadcast_only = false;
  bool anonymous = false;
  PortNumbers ports = PortNumbers::given;
  Faults faults = {};
  bool trace = false;
  GlobalId traced_node = no_node;  // whose every message the trace holds
  Asynchrony asynchrony = {};

  int64_t bandwidth_for(int64_t nodes) const { return bandwidth.value_or(default_bandwidth(nodes)); }
  /// The most bits that a message may have.
  int64_t bit_limit(const Declaration& program, int64_t nodes) const {
    const Network model = network.value_or(Network::async) == Network::async ? program.network : *network;
    const bool limited = bandwidth || (model != Network::local && model != Network::async);
    return limited && congestion == Congestion::refuse && network != Network::local ? bandwidth_for(nodes)
                                                                                    : never;
  }
};

/// Refuses a program that needs what the model of computation withholds, or the graph lacks.
void require_model(const Declaration& needs, const RunOptions& options, const GraphFacts& graph);

/// Collective: the ledger of all nodes, from that of each rank's own. All ranks count the same collectives.
Ledger over_all_ranks(const Communicator& comm, const Ledger& own);

/// The part of a run's result that does not depend on the program's types.
struct RunSummary {
  Ledger ledger = {};
  /// The last round in which a node acted or a message arrived. The next program of a chain starts there.
  int64_t clock = 0;
  bool finished = false;  // false if the cap on rounds or events stopped the run
  Observations observed = {};
  Timing timing = {};

  /// Adds a program that started at `clock`. `cost.rounds` and `last_round` are relative to that start.
  void add_program(const Ledger& cost, int64_t last_round, bool has_finished);
};

template <class Program>
struct ProgramStates {
  Array<typename Program::State> states;                   // of the owned nodes
  Array<typename PortStateOf<Program>::Type> port_states;  // of their ports, in the share's order
};

template <class Program>
struct RunResult : RunSummary, ProgramStates<Program> {};

/// A node threw, or broke a rule of the model. All ranks throw the same one: of the earliest round, the one
/// at the lowest id.
struct NodeFailure : RunError {
  NodeFailure(GlobalId failed_node, int64_t failed_round, const std::string& cause)
      : RunError("{}", cause), node(failed_node), round(failed_round) {}
  GlobalId node;
  int64_t round;  // in which the node acted, or in which its message would have travelled
};

}  // namespace lockstep
