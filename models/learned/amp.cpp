// Asynchronous message passing, AMP or GwAC (Faber and Wattenhofer 2022). Nothing is aggregated: a node in
// state h that gets the message m computes
//   h' = cell(h, m)        m' = (h' || m) W + b
// and sends m' to all its neighbours. With halting it also gives the share w of its remaining mass r to its
// output, y' = y + w h', and stops once r is used up. With c = sigmoid((h || m) U + a), Iter takes w = r c
// and ACT takes w = min(c, r).
#include <array>
#include <span>

#include "models/learned/stack.hpp"
#include "runtime/learned/reactions.hpp"

namespace lockstep {
namespace {

/// A cell's state is `parts` values of one width, and the first is h.
struct Cell {
  size_t parts;
  NodeState (*next)(const Scope& weights, const NodeState& state, NodeValue message);
};

NodeState plain(const Scope& weights, const NodeState& state, NodeValue message) {
  return {relu(linear(weights, concat(state[0], message), state[0].width()))};
}

NodeState gru(const Scope& weights, const NodeState& state, NodeValue message) {
  return {gru_cell(weights, message, state[0])};
}

NodeState lstm(const Scope& weights, const NodeState& state, NodeValue message) {
  const auto [hidden, cell] = lstm_cell(weights, message, {state[0], state[1]});
  return {hidden, cell};
}

/// The message asks the node's latest states, and the plain cell takes the answer in place of h.
NodeState attention(const Scope& weights, const NodeState& latest, NodeValue message) {
  const size_t width = latest[0].width();
  const NodeValue query =
      1 / std::sqrt(static_cast<float>(width)) * linear(weights / "query", message, width);
  std::vector<NodeValue> scores;
  for (const NodeValue h : latest) scores.push_back(sum_columns(query * h));
  NodeValue greatest = scores[0];
  for (const NodeValue score : std::span(scores).subspan(1)) greatest = greatest + relu(score - greatest);
  const NodeValue powers = exp(concat(scores) - greatest);
  const NodeValue shares = powers / sum_columns(powers);
  NodeValue answer = slice(shares, 0, 1) * latest[0];
  for (size_t i = 1; i < latest.size(); ++i) answer = answer + slice(shares, i, 1) * latest[i];
  NodeState next = plain(weights, {answer}, message);
  next.insert(next.end(), latest.begin(), latest.end() - 1);
  return next;
}

constexpr std::array<Cell, 4> cells{{{1, plain}, {1, gru}, {2, lstm}, {10, attention}}};

enum class Halting { none, iter, act };

/// With halting, the cell's state is followed by r and y.
Reaction on_message(const Cell& cell, Halting halting, const Scope& weights, const NodeState& state,
                    NodeValue message) {
  const NodeState own(state.begin(), state.begin() + static_cast<std::ptrdiff_t>(cell.parts));
  NodeState next = cell.next(weights / "cell", own, message);
  const NodeValue h = next[0];
  const NodeValue answer = linear(weights / "message", concat(h, message), message.width());
  if (halting == Halting::none) return {next, answer};

  constexpr float used_up = 1e-7F;
  const NodeValue mass = state[cell.parts];
  const NodeValue confidence = sigmoid(linear(weights / "halt", concat(state[0], message), 1));
  const NodeValue left = halting == Halting::iter ? mass - mass * confidence : relu(mass - confidence);
  next.insert(next.end(), {left, state.back() + (mass - left) * h});
  return {next, answer, left + -used_up};
}

EventRules rules_of(const Settings& settings, Halting halting) {
  constexpr int64_t most = 1'000'000'000;
  EventRules rules{.delays = settings.text("delays"),
                   .run_per_node = settings.choice("starts", {"each", "marked"}) == "each",
                   .discards_count = halting != Halting::iter};
  if (settings.has("hop-limit")) {
    rules.hop_limit = settings.integer("hop-limit", 1, most);
    rules.budget = settings.integer("max-messages", 1, most);
    return rules;
  }
  std::string budget = settings.text("message-budget");
  rules.budget_per_node = budget.size() > 1 && budget.ends_with('n');
  if (rules.budget_per_node) budget.pop_back();
  rules.budget = Settings{{"message-budget", budget}}.integer("message-budget", 1, most);
  return rules;
}

ModelOutput amp(const Stack& stack) {
  stack.require_head();
  const Learner& self = stack.self;
  const Settings& settings = stack.settings;
  const Cell& cell = cells.at(settings.index_of("cell", {"plain", "gru", "lstm", "attention"}));
  const auto halting = static_cast<Halting>(settings.index_of("halting", {"none", "iter", "act"}));
  const EventRules rules = rules_of(settings, halting);

  const NodeValue one = self.zeros(1) + 1;
  const NodeValue x = self.features();
  const NodeValue starts = rules.run_per_node ? one : slice(x, x.width() - 1, 1);
  Reaction first{
      .state = NodeState(cell.parts, linear(stack.weights / "start", stack.input(), stack.hidden())),
      .message = self.zeros(settings.integer("message-width", 1, 1 << 16)) + 1};
  if (halting != Halting::none) first.state.insert(first.state.end(), {one, self.zeros(stack.hidden())});

  const NodeState last =
      react(self, rules, starts, first, [&](const Scope& weights, const NodeState& state, NodeValue message) {
        return on_message(cell, halting, weights, state, message);
      });
  const NodeValue result = halting == Halting::none ? last.front() : last.back();
  if (stack.has_head("per-layer")) return stack.predict({result});  // which has its own dropout
  return stack.predict({dropout(result, stack.dropout_rate())});
}

void fit_to_starts(Settings& settings, const DataSizes& /*data*/) {
  const bool marked = settings.text("starts") == "marked";
  settings.fill_from({{"message-budget", marked ? "10n" : "15"},
                      {"halting", marked ? "iter" : "none"},
                      {"message-width", marked ? "3" : "16"}});
}

const Register<Model> amp_model(
    {.name = "amp",
     .summary = "asynchronous message passing (GwAC): nodes react to single messages",
     .architecture = amp,
     .options = {{"cell", "NAME", "amp: plain, gru, lstm or attention (plain)"},
                 {"halting", "none|iter|act", "amp: how a node learns to stop (iter from marked starts)"},
                 {"starts", "each|marked",
                  "amp: a run from each node, or one from those with a last feature > 0"},
                 {"message-width", "N", "amp: numbers in a message (16; 3 from marked starts)"},
                 {"message-budget", "N|Nn",
                  "amp: messages in a run, as 15, or 10n for 10 per node of its graph"},
                 {"hop-limit", "H", "amp: instead of a budget, messages go H hops from the start"},
                 {"max-messages", "N", "amp: under a hop limit, a run that needs more fails (100000)"},
                 {"delays", "SPEC", "amp: of messages, as uniform:min=1,max=10 (constant:ticks=1)"}},
     .defaults = {{"cell", "plain"},
                  {"starts", "each"},
                  {"max-messages", "100000"},
                  {"delays", "constant:ticks=1"},
                  {"hidden", "32"},
                  {"encoder", "false"},
                  {"norm", "none"},
                  {"head", "linear"},
                  {"dropout", "0"},
                  {"lr", "0.01"},
                  {"clip", "1"}},
     .fit_to_data = fit_to_starts,
     .reads_edges = false});

}  // namespace
}  // namespace lockstep
