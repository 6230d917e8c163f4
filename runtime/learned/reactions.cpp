#include "runtime/learned/reactions.hpp"

#include "partitions/support/errors.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/random.hpp"
#include "runtime/operations/operations.hpp"
#include "runtime/reactions/cascade.hpp"
#include "runtime/values/metered.hpp"

namespace lockstep {
namespace {

/// The gradient of every node's first state and message.
class Replay : public Operation {
 public:
  Replay(Operation* reactions, Operation* own, EventHistory& history)
      : Operation(own->domain, reactions->inputs[0]->width, {own, reactions}, Mode::whole),
        history_(history) {}
  void run(const Block& block) override { history_.backward(block.pass, block.in[0], block.out); }

 private:
  EventHistory& history_;
};

/// Collective: by hop, the most messages that one edge carries in one direction.
std::vector<int64_t> loads_by_hop(const Communicator& comm, Array<uint64_t>& answers) {
  std::ranges::sort(answers);
  std::vector<int64_t> loads(comm.max<uint64_t>(answers.empty() ? 0 : (answers.back() >> 32) + 1), 0);
  int64_t equal = 0;
  for (size_t i = 0; i < answers.size(); ++i) {
    equal = i > 0 && answers[i] == answers[i - 1] ? equal + 1 : 1;
    loads[answers[i] >> 32] = std::max(loads[answers[i] >> 32], equal);
  }
  comm.reduce(Reduction::max, loads);
  return loads;
}

class Reactions : public Metered {
 public:
  /// `rows` are the first states and messages side by side.
  Reactions(Operation* rows, Operation* starts, const EventRules& rules, const Reaction& first,
            const Handler& handler)
      : Metered(rows->domain, rows->width - first.message.width(), {rows, starts}, Mode::whole),
        rules_(rules),
        delays_(rules.delays),
        site_(rows->trace->next_coin_site()),
        handler_(handler, first) {
    trainable = true;
  }

  void run(const Block& block) override {
    history_.begin(block.in[0], replay_ != nullptr);
    counts_ =
        run_cascade(block.pass, rules_, delays_, hash_of(block.pass.key, site_), block.in[1].data, history_);
    history_.write_states(block.out);
  }
  Operation* weight_gradient(Operation* own) override {
    return replay_ = trace->add<Replay>(this, own, history_);
  }
  Operation* gradient(size_t input, Operation* /*own*/) override { return input == 0 ? replay_ : nullptr; }

  Trace::Cost cost(Scene& scene) override {
    const Communicator& comm = scene.share.comm;
    if (comm.any(counts_.stopped_any) && !std::exchange(noted_, true)) {
      log_note(fmt::format("runs that did not go quiet were stopped at their budget of {}{} messages",
                           rules_.budget, rules_.budget_per_node ? "n" : ""));
    }
    const int64_t bits = handler_.message_bits() + header_bits(scene.share.facts.nodes);
    Trace::Cost cost{.ledger = {.messages = comm.sum(counts_.messages),
                                .collectives = rules_.hop_limit ? 0 : comm.max(counts_.most_windows)},
                     .widest_by_round = loads_by_hop(comm, counts_.answers)};
    cost.ledger.rounds = std::ssize(cost.widest_by_round);
    cost.ledger.bits = cost.ledger.messages * bits;
    for (int64_t& widest : cost.widest_by_round)
      cost.ledger.max_message_bits = std::max(cost.ledger.max_message_bits, widest *= bits);
    return cost;
  }

 private:
  /// A message names its run, if a graph has several, and counts its hops or gives its cause's number.
  int64_t header_bits(int64_t nodes) const {
    const int64_t count = rules_.hop_limit.value_or(rules_.budget * (rules_.budget_per_node ? nodes : 1));
    return (rules_.run_per_node ? id_bits(nodes) : 0) + id_bits(count);
  }

  EventRules rules_;
  Delays delays_;
  uint64_t site_;
  CompiledHandler handler_;
  EventHistory history_{handler_};
  Operation* replay_ = nullptr;
  CascadeCounts counts_;
  bool noted_ = false;
};

}  // namespace

NodeState react(const Learner& self, const EventRules& rules, NodeValue starts, const Reaction& first,
                const Handler& handler) {
  NodeState parts = first.state;
  parts.push_back(first.message);
  Operation* const rows = concat(parts).operation();
  if (first.state.empty() || rows->domain != self.nodes() || starts.operation()->domain != self.nodes() ||
      starts.width() != 1) {
    throw RunError(
        "reactions need a state, a first message and one number for the start, at the graph's nodes");
  }
  const NodeValue states(self.trace().add<Reactions>(rows, starts.operation(), rules, first, handler));
  NodeState last;
  for (size_t column = 0; const NodeValue part : first.state)
    last.push_back(slice(states, std::exchange(column, column + part.width()), part.width()));
  return last;
}

}  // namespace lockstep
