#include "runtime/learned/recurrence.hpp"

#include "runtime/learned/discrete.hpp"
#include "runtime/recurrence/rollout.hpp"
#include "runtime/values/metered.hpp"

namespace lockstep {
namespace {

/// Its inputs are the parts of the first state, the first speech and any edge features. Its result holds the
/// parts that change.
class Repetition : public Metered {
 public:
  Repetition(std::vector<Operation*> from, Channel* neighbours, const Budget& budget,
             std::unique_ptr<CompiledRound> compiled)
      : Metered(neighbours->target, compiled->changing_width(), std::move(from), Mode::whole),
        neighbours_(neighbours),
        budget_(budget),
        round_(std::move(compiled)) {}

  void run(const Block& block) override {
    const size_t parts = round_->changing_parts().size();
    round_->begin(neighbours_->bind(block.pass.scene), block.in.first(parts), block.in.back(), block.out);
    counts_ = roll_out(block.pass, budget_, *round_, block.in[parts], trace->options.optimised);
  }

  Trace::Cost cost(Scene& scene) override {
    const Communicator& comm = scene.share.comm;
    const int64_t rounds = comm.max(counts_.last_round);
    const int64_t messages = comm.sum(counts_.messages);
    const int64_t bits = round_->message_bits();
    return {.ledger = {.rounds = rounds,
                       .messages = messages,
                       .bits = messages * bits,
                       .max_message_bits = messages > 0 ? bits : 0},
            .widest_by_round = std::vector(rounds, bits)};
  }

 private:
  Channel* neighbours_;
  Budget budget_;
  std::unique_ptr<CompiledRound> round_;
  RolloutCounts counts_;
};

/// What a node's neighbours see of it after a turn, if they saw `shown` before.
Turn shown_after(const Turn& shown, Turn turn) {
  if (!turn.send_if) return turn;
  turn.message = where(*turn.send_if, turn.message, shown.message);
  if (turn.letter && shown.letter) turn.letter = where(*turn.send_if, *turn.letter, *shown.letter);
  return turn;
}

/// Undoes the turn of the nodes that had halted before it.
Turn unless_halted(const Turn& before, Turn turn) {
  if (!before.halt || !turn.halt) return turn;
  const NodeValue halted = *before.halt;
  for (size_t i = 0; i < turn.state.size(); ++i)
    turn.state[i] = where(halted, before.state[i], turn.state[i]);
  const NodeValue acts = 1 + -1.0F * halted;
  turn.send_if = turn.send_if ? acts * *turn.send_if : acts;
  turn.halt = where(halted, halted, *turn.halt);
  return turn;
}

}  // namespace

std::vector<NodeState> unrolled(const Learner& self, int64_t rounds, const Turn& first,
                                const RoundCode& round) {
  Turn silence{{}, self.zeros(first.message.width())};
  if (first.letter) silence.letter = one_hot_max(self.zeros(first.letter->width()));
  Turn last = shown_after(silence, first);
  std::vector<NodeState> states{first.state};
  const PortValue edge_features = self.edge_features();
  for (int64_t done = 0; done < rounds; ++done) {
    PortInbox inbox{self.broadcast(last.message), {}, edge_features};
    if (last.letter) inbox.letters = self.broadcast(*last.letter);
    const Turn turn = round(Scope(self.trace()), last.state, inbox);
    require_alike(first, turn);
    last = shown_after(last, unless_halted(last, turn));
    states.push_back(last.state);
  }
  return states;
}

NodeState repeat(const Learner& self, const Budget& budget, const Turn& first, const RoundCode& round) {
  if (self.is_training()) return unrolled(self, budget.rounds, first, round).back();
  if (self.rows() != self.nodes()) throw RunError("rounds repeat on the input graph only, not on an overlay");
  auto compiled = std::make_unique<CompiledRound>(first, round);
  const std::vector<bool> changes = compiled->changing_parts();
  std::vector<Operation*> inputs(first.state.size());
  std::ranges::transform(first.state, inputs.begin(), &NodeValue::operation);
  inputs.push_back(speech_of(first).row);
  if (self.has_edge_features()) inputs.push_back(self.edge_features().operation());
  const NodeValue changed(
      self.trace().add<Repetition>(std::move(inputs), self.neighbours(), budget, std::move(compiled)));
  NodeState last = first.state;
  for (size_t part = 0, column = 0; part < last.size(); ++part) {
    const size_t width = last[part].width();
    if (changes[part]) last[part] = slice(changed, std::exchange(column, column + width), width);
  }
  return last;
}

}  // namespace lockstep
