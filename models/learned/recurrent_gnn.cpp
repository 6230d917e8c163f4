// RecGRU-E and RecGIN-E (Groetschla, Mathys and Wattenhofer 2022): one round with shared weights, repeated
// more often on larger graphs. With x the node's inputs:
//   s = MLP(h || x), which is sent;  a = sum over ports of MLP(s_sender || s || edge);
//   h' = GRU(a, s)  or  h' = MLP((1 + eps) s + a).
// A penalty on the length of the last h keeps long runs stable.
#include "models/learned/recurrent.hpp"
#include "models/learned/tuning.hpp"

namespace lockstep {
namespace {

enum class Update { gru, gin };

class RecurrentGnn {
 public:
  RecurrentGnn(const Stack& stack, Update update) : stack_(stack), update_(update) {}

  ModelOutput output() const {
    const NodeValue x = kept_inputs(stack_.weights, stack_.input());
    const Turn first = turn_of(stack_.weights, block(stack_.weights / "start", x, 4), x);
    const RoundCode round = [this](const Scope& weights, const NodeState& state, const PortInbox& inbox) {
      return turn_of(weights, updated(weights, state[sent], inbox), state[inputs]);
    };
    if (!Hints::wanted(stack_))
      return answer(repeat(stack_.self, budget_of(stack_.settings), first, round)[hidden], {});
    const Hints hints(stack_);
    const auto states = unrolled(stack_.self, static_cast<int64_t>(hints.rounds()), first, round);
    NodeValue loss = stack_.self.zeros(1);
    for (size_t done = 0; done < states.size(); ++done) {
      const NodeValue guess = hint_guess(states[done][hidden], hints.letters());
      const Hints::State hint = hints.after(done);
      loss = loss + surprise(slice(guess, 1, hints.letters()), hint.letter) +
             magnitude(slice(guess, 0, 1) - hint.number);
    }
    return answer(states.back()[hidden], 1 / static_cast<float>(states.size()) * loss);
  }

 private:
  enum Part { hidden, sent, inputs };

  /// Three linear maps with ReLUs between them, `widening` times as wide inside as the state.
  template <class W>
  Value<W> deep_mlp(const Scope& weights, Value<W> x, size_t widening, size_t width) const {
    const size_t inner = widening * stack_.hidden();
    return mlp(weights / "rest", dropout(relu(linear(weights / "first", x, inner)), stack_.dropout_rate()),
               inner, width);
  }
  template <class W>
  Value<W> block(const Scope& weights, Value<W> x, size_t widening) const {
    return relu(deep_mlp(weights, x, widening, stack_.hidden()));
  }

  Turn turn_of(const Scope& weights, NodeValue h, NodeValue x) const {
    const NodeValue s = block(weights / "skip", concat(h, x), 4);
    return {{h, s, x}, s};
  }

  NodeValue updated(const Scope& weights, NodeValue s, const PortInbox& inbox) const {
    PortValue heard = concat(inbox.messages, s);
    if (stack_.self.has_edge_features()) heard = concat(heard, inbox.edge_features);
    const NodeValue total = sum(block(weights / "edge", heard, 8));
    if (update_ == Update::gru) return gru_cell(weights / "cell", total, s);
    return block(weights / "update", (1 + weights.tensor("eps", {1})) * s + total, 4);
  }

  NodeValue hint_guess(NodeValue h, size_t letters) const {
    return mlp(stack_.weights / "hints", h, 4 * stack_.hidden(), 1 + letters);
  }

  ModelOutput answer(NodeValue h, std::optional<NodeValue> hint_loss) const {
    // Weights are made where they are used, and a prediction must make all that training will.
    if (stack_.settings.text_or("supervision", "") == "states")
      hint_guess(h, stack_.settings.integer("hint-letters", 1));
    const NodeValue decoded =
        dropout(relu(linear(stack_.weights / "decoder", h, 4 * stack_.hidden())), stack_.dropout_rate());
    ModelOutput result = stack_.predict({decoded});
    if (stack_.subject != Subject::node) return result;
    const auto strength = static_cast<float>(stack_.settings.real("state-penalty", 0));
    const NodeValue penalty = strength * sqrt(sum_columns(h * h) + 1e-12F);
    result.penalty = (hint_loss ? penalty + *hint_loss : penalty).operation();
    return result;
  }

  const Stack& stack_;
  Update update_;
};

Model recurrent_model(const std::string& name, const std::string& summary, Update update) {
  Options options = budget_options();
  options.push_back({"state-penalty", "X", "times the length of each node's last state, added to its loss"});
  return {.name = name,
          .summary = summary,
          .architecture =
              [update](const Stack& stack) {
                stack.require_head();
                return RecurrentGnn(stack, update).output();
              },
          .options = options,
          .defaults = {{"hidden", "8"},
                       {"rounds", "4"},
                       {"state-penalty", "0.0001"},
                       {"encoder", "false"},
                       {"head", "mlp"},
                       {"dropout", "0.2"},
                       {"input-dropout", "0"},
                       {"clip", "1"}},
          .follows_states = true,
          .stopping = Stopping::budget};
}

const Register<Model> rec_gru_model(recurrent_model("rec-gru",
                                                    "RecGRU-E: one round, repeated by the graph's size",
                                                    Update::gru));
const Register<Model> rec_gin_model(recurrent_model("rec-gin", "RecGIN-E: the same with a GIN update",
                                                    Update::gin));

Tuning make_recurrent_tuning(const std::string& model) {
  return {Tuning::name_of(model, "solved"), {{"batch-size", "4"}, {"lr", "0.002"}, {"epochs", "70"}}};
}

const Register<Tuning> gru_tuning(make_recurrent_tuning("rec-gru"));
const Register<Tuning> gin_tuning(make_recurrent_tuning("rec-gin"));

}  // namespace
}  // namespace lockstep
