// A reasoner with discrete states, in the manner of DNAR (Rodionov and Prokhorenkova 2025). A node holds one
// letter and one number, and sends them whenever they change. No number passes through a network: numbers are
// only offered, compared and copied, so what is learned on small graphs holds on any. docs/compare.md lists
// what is fixed and what is learned.
#include "models/learned/augmentation.hpp"
#include "models/learned/recurrent.hpp"
#include "models/learned/tuning.hpp"
#include "runtime/learned/categories.hpp"

namespace lockstep {
namespace {

/// An offer is a neighbour's number plus 0, 1 or the edge's weight; the best is the least or the greatest.
constexpr size_t kinds_of_offer = 6;
constexpr float beyond_any_offer = 1e30F;

/// By letter: the best offer among the neighbours that show it, and whether that beats the node's number.
struct Offers {
  NodeValue best;
  NodeValue better;
};

/// The factors are plain or shared numbers.
template <class Factor>
Offers offers_of(NodeValue number, const PortInbox& inbox, Factor ones, Factor weights, Factor sign) {
  const PortValue offer = inbox.messages + (weights * slice(inbox.edge_features, 0, 1) + ones);
  const PortValue others = beyond_any_offer + -beyond_any_offer * detached(*inbox.letters);
  const NodeValue least = min(others + sign * offer);
  return {sign * least, positive(sign * number - least)};
}

NodeValue differs(NodeValue a, NodeValue b) {
  constexpr float rounding = 1e-5F;
  return positive(magnitude(a - b) - rounding * magnitude(b));
}

class Reasoner {
 public:
  explicit Reasoner(const Stack& stack)
      : stack_(stack), self_(stack.self), letters_(stack.settings.integer("letters", 2, 256)) {}

  ModelOutput output() const {
    if (is_augmented(stack_.settings))
      throw InputError("the reasoner's networks see flags only, so it takes no --augment");
    const NodeValue x = self_.features();
    const auto numbers =
        static_cast<size_t>(stack_.settings.integer("numbers", 0, static_cast<int64_t>(x.width()) - 1));
    const NodeValue flags = kept_inputs(stack_.weights, slice(x, numbers, x.width() - numbers));
    const NodeValue degree = self_.degree();
    NodeValue options = concat(self_.zeros(1), degree);
    if (numbers > 0) options = concat(options, slice(x, 0, numbers));
    const Choice start = choice(stack_.weights / "start",
                                concat<AtNode>({flags, at_least(degree, 1), at_least(degree, 2)}), options);
    if (Hints::wanted(stack_)) return taught(start, flags);

    const NodeValue zero = self_.zeros(1);
    const Turn first = turn_of(start, {one_hot_max(self_.zeros(letters_)), zero, flags});
    const NodeState last =
        repeat(self_, budget_of(stack_.settings), first,
               [this](const Scope& weights, const NodeState& state, const PortInbox& inbox) {
                 return turn_of(next_choice(weights, state, inbox, all_offers(state[number], inbox)), state);
               });
    return answer(last[letter], last[number]);
  }

 private:
  enum Part { letter, number, inputs };

  /// Logits of the next letter, and of which of the `options` becomes the next number.
  struct Choice {
    NodeValue of_letter;
    NodeValue of_option;
    NodeValue options;
  };

  static NodeValue at_least(NodeValue count, float least) {
    const NodeValue excess = count + (0.5F - least);
    return straight_through(positive(excess), sigmoid(2 * excess));
  }

  /// The likeliest column. Training draws one instead, with the gradient of a Gumbel softmax.
  NodeValue chosen(NodeValue logits) const {
    if (!self_.is_training()) return one_hot_max(logits);
    const NodeValue noisy = logits + gumbel_noise(self_, logits.width());
    return straight_through(one_hot_max(noisy), softmax_columns(noisy));
  }

  Choice choice(const Scope& weights, NodeValue seen, NodeValue options) const {
    const NodeValue logits = mlp(weights, seen, stack_.hidden(), letters_ + options.width());
    return {slice(logits, 0, letters_), slice(logits, letters_, options.width()), options};
  }

  Turn turn_of(const Choice& made, const NodeState& before) const {
    const NodeValue next_letter = chosen(made.of_letter);
    const NodeValue next_number = sum_columns(chosen(made.of_option) * made.options);
    const NodeValue change =
        sum_columns(magnitude(concat(next_letter - before[letter], next_number - before[number])));
    // In training, silence would stop the gradient of what a node might have said instead.
    const auto send_if = self_.is_training() ? std::nullopt : std::optional(positive(change));
    return {{next_letter, next_number, before[inputs]}, next_number, next_letter, send_if};
  }

  static SharedValue kind_logits(const Scope& weights) {
    constexpr float pace = 10;  // so that this choice settles before the networks lean on its noise
    return pace * weights.tensor("offers", {kinds_of_offer}, 0, 0.01F);
  }

  /// The offers of each kind. Only training reads them, so inference never computes them.
  static std::vector<Offers> all_offers(NodeValue own, const PortInbox& inbox) {
    std::vector<Offers> all;
    for (const float sign : {1.0F, -1.0F}) {
      for (const auto& [ones, weights] : {std::pair{0.0F, 0.0F}, {1.0F, 0.0F}, {0.0F, 1.0F}})
        all.push_back(offers_of(own, inbox, ones, weights, sign));
    }
    return all;
  }

  /// The one kind of offer that the program uses. Training draws it anew at each node.
  Offers offers(const Scope& weights, NodeValue own, const PortInbox& inbox, const std::vector<Offers>& all,
                NodeValue any) const {
    // A letter that no neighbour shows offers the node's own number.
    const NodeValue is_shown = detached(any);
    const NodeValue own_for_each = 0 * is_shown + own;
    const auto or_own = [&](NodeValue best) { return where(is_shown, best, own_for_each); };
    if (!self_.is_training()) {
      const SharedValue kind = one_hot_max(kind_logits(weights));
      const SharedValue step = slice(kind, 0, 3) + slice(kind, 3, 3);
      const Offers used = offers_of(own, inbox, slice(step, 1, 1), slice(step, 2, 1),
                                    2 * sum_columns(slice(kind, 0, 3)) + -1);
      return {or_own(used.best), any * used.better};
    }
    const NodeValue kind = chosen(self_.zeros(kinds_of_offer) + kind_logits(weights));
    Offers mixed{self_.zeros(letters_), self_.zeros(letters_)};
    for (size_t i = 0; const Offers& one : all) {
      const NodeValue share = slice(kind, i++, 1);
      mixed = {mixed.best + share * or_own(one.best), mixed.better + share * one.better};
    }
    return {mixed.best, any * mixed.better};
  }

  Choice next_choice(const Scope& weights, const NodeState& state, const PortInbox& inbox,
                     const std::vector<Offers>& all) const {
    const NodeValue counts = sum(*inbox.letters);
    const NodeValue any = at_least(counts, 1);
    const Offers heard = offers(weights, state[number], inbox, all, any);
    return choice(weights / "round",
                  concat<AtNode>({state[letter], state[inputs], any, at_least(counts, 2), heard.better}),
                  concat(state[number], heard.best));
  }

  /// Each round starts from the designed program's state, and is judged against its next.
  ModelOutput taught(const Choice& start, NodeValue flags) const {
    const Hints hints(stack_);
    if (hints.letters() > letters_)
      throw InputError("these states need --letters {} or more, not {}", hints.letters(), letters_);
    const auto state_after = [&](size_t round) {
      const Hints::State hint = hints.after(round);
      const size_t spare = letters_ - hints.letters();
      return NodeState{spare > 0 ? concat(hint.letter, self_.zeros(spare)) : hint.letter, hint.number, flags};
    };
    // Any option that has the right number will do.
    const auto loss_of = [&](const Choice& made, const NodeState& right) {
      const NodeValue fits = 1 + -1.0F * differs(made.options, right[number]);
      return surprise(made.of_letter, right[letter]) -
             log(sum_columns(softmax_columns(made.of_option) * fits) + 1e-3F);
    };
    NodeState state = state_after(0);
    NodeValue loss = loss_of(start, state);
    for (size_t round = 1; round <= hints.rounds(); ++round) {
      const PortInbox inbox{self_.broadcast(state[number]), self_.broadcast(state[letter]),
                            self_.edge_features()};
      const NodeState next = state_after(round);
      const std::vector<Offers> all = all_offers(state[number], inbox);
      loss = loss + loss_of(next_choice(stack_.weights, state, inbox, all), next) +
             kind_loss(all, state[number], next[number]);
      state = next;
    }
    ModelOutput result = answer(state[letter], state[number]);
    result.penalty = loss.operation();
    return result;
  }

  /// Where the number changes, the kind of offer must be one that can give the new one.
  NodeValue kind_loss(const std::vector<Offers>& all, NodeValue before, NodeValue right) const {
    NodeState gives;
    for (const Offers& one : all)
      gives.push_back(positive(sum_columns(1 + -1.0F * differs(one.best, right))));
    const NodeValue chance = sum_columns(concat(gives) * softmax_columns(kind_logits(stack_.weights)));
    return -1.0F * differs(before, right) * log(chance + 1e-3F);
  }

  /// A class follows from the letter. A number is the node's own, or -1 for none, as the letter says.
  ModelOutput answer(NodeValue last_letter, NodeValue last_number) const {
    const bool is_number = stack_.subject == Subject::node && stack_.outputs == 1 &&
                           stack_.settings.text_or("objective", "") == "regression";
    if (!is_number) return stack_.predict({last_letter});
    const NodeValue options = concat(last_number, self_.zeros(1) + -1);
    return sum_columns(chosen(linear(stack_.weights / "head", last_letter, 2)) * options).operation();
  }

  const Stack& stack_;
  const Learner& self_;
  size_t letters_;
};

Options reasoner_options() {
  Options options = budget_options();
  options.push_back({"letters", "S", "how many discrete states a node has (3)"});
  options.push_back({"numbers", "K", "the first K features are numbers, which no network sees (0)"});
  return options;
}

const Register<Model> reasoner_model(
    {.name = "reasoner",
     .summary = "one letter and one number at each node, as in DNAR; it goes quiet by itself",
     .architecture =
         [](const Stack& stack) {
           stack.require_head();
           return Reasoner(stack).output();
         },
     .options = reasoner_options(),
     .defaults = {{"hidden", "32"},
                  {"letters", "3"},
                  {"numbers", "0"},
                  {"rounds", "4"},
                  {"head", "linear"},
                  {"lr", "0.01"}},
     .fit_to_data =
         [](Settings& settings, const DataSizes& /*data*/) {
           if (settings.has("hint-rounds")) settings.fill_from({{"supervision", "states"}});
         },
     .follows_states = true,
     .stopping = Stopping::quiet});

const Register<Tuning> on_problems({Tuning::name_of("reasoner", "solved"),
                                    {{"rounds-per-node", "2"}, {"epochs", "30"}, {"select", "last"}}});

}  // namespace
}  // namespace lockstep
