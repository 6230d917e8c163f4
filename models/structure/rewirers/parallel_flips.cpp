// RLEF as a purely local program: LOCAL, 7 rounds a step, no collective. Every node u proposes a flip, which
// claims its four nodes u, v, i and j with a random ticket. A flip is made if its ticket is the least at all
// four. Flips on disjoint nodes cannot interfere, so degrees, simplicity and the components are kept.
#include "models/structure/neighbour_lists.hpp"
#include "models/structure/rewiring.hpp"
#include "runtime/rounds/run_rounds.hpp"

namespace lockstep {
namespace {

struct FlipPhase {
  static constexpr Declaration declaration{.name = "parallel-rlef",
                                           .network = Network::local,
                                           .knows = {.id = true, .node_count = true},
                                           .per_port = true,
                                           .undirected_only = true};
  /// Each is named after what the nodes do once its messages have arrived.
  enum Round { greet, propose, accept, forward, grant, confirm, commit, follow };
  static constexpr size_t no_port = SIZE_MAX;

  using Message = std::span<const GlobalId>;
  /// A number below n, and the proposer.
  using Ticket = std::array<GlobalId, 2>;
  struct Claim {
    Ticket ticket{global_id(INT64_MAX), no_node};
    size_t leaving = no_port;  // the port of the edge that this node would lose
    size_t hub = no_port;      // at u and v
  };
  struct State {
    size_t offered = no_port;  // i, in this node's own proposal
    Claim claim;               // the least so far
    bool granted = false;
    GlobalId lost = no_node;
    GlobalId gained = no_node;
  };
  struct PortState {
    GlobalId neighbour = no_node;
  };

  static void measure(Meter& meter, Message numbers) {
    for (const GlobalId number : numbers) meter.id(number);
  }

  void round(auto& self) const {
    State& state = self.state;
    const Claim& claim = state.claim;
    if (self.round() == greet) return self.broadcast(std::array{self.id()});
    if (self.round() == propose) return make_proposal(self);
    if (self.round() == accept) return accept_least_proposal(self);
    if (self.round() <= grant) return weigh_claims(self);
    for (const auto [port, message] : self.inbox()) {
      if (message[0] != claim.ticket[1]) continue;
      if (self.round() == confirm) {
        state.granted = true;
        self.send(claim.hub, std::array{message[0], self.port_state(claim.leaving).neighbour});
      } else if (state.granted || self.round() == follow) {
        state.lost = self.port_state(claim.leaving).neighbour;
        state.gained = message[1];
        if (state.granted) self.send(claim.leaving, std::array{message[0], self.port_state(port).neighbour});
      }
    }
    self.sleep();
  }

 private:
  static std::vector<GlobalId> neighbours_of(auto& self) {
    std::vector<GlobalId> list(self.degree());
    for (size_t port = 0; port < list.size(); ++port) list[port] = self.port_state(port).neighbour;
    return list;
  }

  /// u sends v a number for the ticket, i, and its list.
  static void make_proposal(auto& self) {
    for (const auto [port, message] : self.inbox()) self.port_state(port).neighbour = message[0];
    if (self.degree() < 2) return;
    const size_t hub = self.coins().below(self.degree());
    self.state.offered = self.coins().below(self.degree());
    if (self.state.offered == hub) return;
    std::vector<GlobalId> message{global_id(static_cast<int64_t>(self.coins().below(self.node_count()))),
                                  self.port_state(self.state.offered).neighbour};
    append(message, neighbours_of(self));
    self.send(hub, message);
  }

  /// v draws j for the least proposal that can be carried out, and sends the ticket to u and j.
  static void accept_least_proposal(auto& self) {
    Claim& claim = self.state.claim;
    const std::vector<GlobalId> own = neighbours_of(self);
    Neighbours proposers_list;
    for (const auto [port, message] : self.inbox()) {
      const Ticket ticket{message[0], own[port]};
      if (ticket > claim.ticket || contains(own, message[1])) continue;
      if (count_common(own, message.subspan(2)) + 1 == std::ssize(own)) continue;
      claim = {.ticket = ticket, .hub = port};
      proposers_list = message.subspan(2);
    }
    if (claim.hub == no_port) return;
    do {
      claim.leaving = self.coins().below(own.size());
    } while (claim.leaving == claim.hub || contains(proposers_list, own[claim.leaving]));
    self.send(claim.hub, claim.ticket);
    self.send(claim.leaving, claim.ticket);
  }

  /// u passes the ticket on to i. Then i and j answer the least that they have seen.
  static void weigh_claims(auto& self) {
    Claim& claim = self.state.claim;
    for (const auto [port, message] : self.inbox()) {
      const Ticket ticket{message[0], message[1]};
      if (ticket > claim.ticket) continue;
      claim = ticket[1] == self.id() ? Claim{ticket, self.state.offered, port} : Claim{ticket, port};
    }
    if (self.round() == forward) {
      if (claim.ticket[1] == self.id()) self.send(claim.leaving, claim.ticket);
      return;
    }
    if (claim.leaving != no_port && claim.hub == no_port)
      self.send(claim.leaving, std::array{claim.ticket[1]});
    self.sleep();
  }
};

/// Runs the phases, and between them lays the links as the nodes have agreed.
class ParallelFlips : public Rewirer {
 public:
  explicit ParallelFlips(const RewiringJob& job)
      : placement_(job.placement),
        graph_(with_ports(job.graph, {job.graph.ports.offsets, job.graph.ports.neighbours})) {}

  Outcome step(Coins& coins) override {
    if (graph_.facts.links == 0) return Outcome::finished;
    const Share share = placement_.share_of(graph_);
    auto phase = run_rounds(Wiring::for_broadcasts(share), FlipPhase{}, {.seed = coins()});
    phase.ledger.rounds = FlipPhase::follow;  // no node can tell that the last ones were silent
    ledger_ += phase.ledger;

    Array<GlobalId> swaps;
    for (const FlipPhase::State& state : phase.states) append(swaps, std::array{state.lost, state.gained});
    const auto by_id = Table<GlobalId>::scattered(share.comm, graph_.nodes, 2, share.owned_ids(), swaps);
    bool changed = false;
    for (size_t row = 0; row < graph_.nodes.count(); ++row) {
      const GlobalId* const swap = by_id.row(graph_.id(row));
      if (swap[0] == no_node) continue;
      const std::span list(graph_.ports.neighbours.data() + graph_.ports.offsets[row],
                           graph_.ports.degree(row));
      std::ranges::replace(list, swap[0], swap[1]);
      std::ranges::sort(list);
      changed = true;
    }
    return share.comm.any(changed) ? Outcome::changed : Outcome::unchanged;
  }

  Ports<GlobalId> ports() const override { return graph_.ports; }
  Ledger ledger() const override { return ledger_; }

 private:
  const Placement& placement_;
  Graph graph_;
  Ledger ledger_;
};

const Register<RewiringMethod> parallel_flips_rewiring_method(
    {"parallel-rlef", "random flips all over the graph at once; purely local", start_rewirer<ParallelFlips>});

}  // namespace
}  // namespace lockstep
