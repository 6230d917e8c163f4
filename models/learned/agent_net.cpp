// AgentNet (Martinkus, Papp, Schesch and Wattenhofer 2023). Agents with learned first states a walk the
// graph, and only their hosts compute. In step t, with f an MLP, T an embedding of t, and AGG a mean times
// log2(count + 1):
//   v += f((v || AGG of w a over the host's agents || mean of the team's a) + T)
//   v += f((v || AGG of the neighbours' v) + T)
//   a += f((a || w v) + T)
// Then each agent draws an exit from the softmax of its scores. The weight w is 1, and passes its gradient to
// the softened probability of that draw. The prediction is linear in the maximum and mean of the agents'
// outputs, averaged over the steps. Three rounds per step, or two if the scores read no neighbour; the team's
// mean and the readout are collectives.
#include <algorithm>
#include <numbers>

#include "models/learned/stack.hpp"
#include "models/learned/tuning.hpp"
#include "runtime/learned/agents.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_agents = 1024;

enum class Steering { attention, memory, chance };

/// A linear map that starts larger than `linear`. Faint marks on the nodes would drown in their states.
NodeValue dense(const Scope& weights, NodeValue x, size_t width) {
  return weights.project(x, width, Start::glorot) + weights.tensor("bias", {width});
}

/// A learned mix of waves, from which the age of a mark can be read.
SharedValue step_embedding(const Scope& weights, size_t step, size_t width) {
  const auto wave = [&](int period, int quarters) {
    const double turns = static_cast<double>(step) / period + quarters / 4.0;
    return static_cast<float>(std::cos(2 * std::numbers::pi * turns)) *
           (weights / period).tensor(std::to_string(quarters), {width}, 0, 0.3F);
  };
  SharedValue mix = wave(2, 0);
  for (const int period : {4, 8, 16, 64}) mix = mix + wave(period, 0) + wave(period, 1);
  return mix;
}

NodeValue aggregate_agents(PortValue x, NodeValue count) {
  return mean(x) * (std::numbers::log2e_v<float> * log(count + 1));
}

class AgentNet {
 public:
  AgentNet(const Stack& stack, Steering steering)
      : stack_(stack),
        weights_(stack.weights),
        width_(stack.hidden()),
        steering_(steering),
        team_(stack.self, stack.settings.integer("agents", 1, most_agents),
              stack.settings.integer(stack.self.is_training() ? "teams" : "voting-teams", 1, most_agents)),
        board_(team_.board(mlp(weights_ / "input", stack.input(), 2 * width_, width_))),
        state_((weights_ / "agents").project(team_.number(), width_, Start::unit)) {}

  ModelOutput run() && {
    const auto steps = static_cast<size_t>(stack_.settings.integer("steps", 1, 256));
    const bool on_graphs = stack_.subject == Subject::graph;
    std::optional<GraphValue> seen;
    for (size_t step = 0;; ++step) {
      const NodeValue host = visit(step, step < steps || !on_graphs);
      if (on_graphs) seen = seen ? *seen + report(step) : report(step);
      if (step == steps) break;
      move(host);
    }
    if (!on_graphs) {
      stack_.require_head();
      return stack_.predict({layer_norm(weights_ / "norm", mean(team_.at_node(board_)))});
    }
    // With a large head at first, the quickest way to a lower loss is for the agents to stop seeing anything.
    const SharedValue gain = weights_.tensor("gain", {seen->width()}, 0.05F);
    const GraphValue votes =
        linear(weights_ / "head", 1 / static_cast<float>(steps + 1) * *seen * gain, stack_.outputs);
    ModelOutput output(team_.mean_of_teams(votes).operation());
    if (stack_.self.is_training()) {
      // Every team must be right on its own.
      output.auxiliary = team_.by_team(votes).operation();
      output.auxiliary_share = 1;
    }
    return output;
  }

 private:
  static NodeValue in_step(const Scope& own, size_t step, NodeValue x) {
    return layer_norm(own / "norm", x + step_embedding(own / "step", step, x.width()));
  }
  NodeValue update(const std::string& name, size_t step, NodeValue x) const {
    const Scope own = weights_ / name;
    const NodeValue inner = leaky_relu(dense(own / "in", in_step(own, step, x), 4 * width_), 0.01F);
    return dense(own / "out", inner, width_);
  }
  NodeValue weighted(NodeValue x) const { return choice_weight_ ? x * *choice_weight_ : x; }

  /// Updates the hosts and the agents, and returns the host's new state at each agent.
  NodeValue visit(size_t step, bool board_is_read_later) {
    NodeValue v = team_.read(board_);
    std::vector<NodeValue> inputs{v, aggregate_agents(team_.at_host(weighted(state_)), team_.crowd())};
    if (stack_.settings.flag("team-mean"))
      inputs.push_back(mean(team_.at_host(team_.from_team(team_.pooled(state_, Pooling::mean)))));
    const NodeValue by_agents = update("node", step, concat(inputs));
    board_ = team_.changed(board_, by_agents);
    v = v + by_agents;

    const NodeValue by_neighbours =
        update("neighbours", step, concat(v, aggregate_agents(team_.around(board_), team_.degree())));
    if (board_is_read_later) board_ = team_.changed(board_, by_neighbours);
    const NodeValue host = team_.from_host(v + by_neighbours);
    state_ = state_ + update("agent", step, concat(state_, weighted(host)));
    return host;
  }

  GraphValue report(size_t step) const {
    const Scope own = weights_ / "report";
    const NodeValue output = dense(own, in_step(own, step, state_), 2 * width_);
    return concat(team_.pooled(output, Pooling::max), team_.pooled(output, Pooling::mean));
  }

  /// A bias each for going back, staying, going where the agent has been, and going elsewhere.
  PortValue scores(NodeValue host) const {
    const PortValue stays = team_.stays();
    const PortValue leaves = 1 + -1.0F * stays;
    const PortValue explored = leaves * team_.recency(0.9F);
    const PortValue kinds = concat<AtPort>({team_.recency(0), stays, explored, leaves - explored});
    const Scope own = weights_ / "steering";
    const SharedValue biases = concat<Everywhere>({own.tensor("back", {1}), own.tensor("stay", {1}, -1),
                                                   own.tensor("explored", {1}), own.tensor("new", {1}, 5)});
    const NodeValue agent = layer_norm(own / "norm", state_);
    if (steering_ == Steering::memory) return sum_columns(kinds * (mlp(own, agent, 2 * width_, 4) + biases));
    // Q(a) . K(x) is (Q(a) K') . x, which spares a product at every exit.
    const NodeValue query = (own / "key").project(linear(own / "query", agent, width_), 2 * width_);
    const PortValue key = layer_norm(own / "key" / "norm", concat(team_.look_out(board_), host));
    return 1 / std::sqrt(static_cast<float>(width_)) * sum_columns(key * query) + sum_columns(kinds * biases);
  }

  void move(NodeValue host) {
    if (steering_ == Steering::chance) {
      std::tie(team_, state_) = team_.hop(team_.gumbel_noise(), state_);
      return;
    }
    constexpr float temperature = 2.0F / 3;
    const PortValue draw = scores(host) + team_.gumbel_noise();
    const auto [arrived, carried] = team_.hop(draw, concat(state_, max(softmax(1 / temperature * draw))));
    team_ = arrived;
    state_ = slice(carried, 0, width_);
    const NodeValue probability = slice(carried, width_, 1);
    const bool soft = stack_.settings.choice("choice-weight", {"one", "probability"}) == "probability";
    choice_weight_ = soft ? probability : straight_through(probability);
  }

  const Stack& stack_;
  const Scope& weights_;
  size_t width_;
  Steering steering_;
  AgentTeam team_;
  Board board_;
  NodeValue state_;
  std::optional<NodeValue> choice_weight_;
};

/// The published sizes need hours. These need seconds, and make up for it with the votes of several teams.
void add_tunings(const std::string& model) {
  const auto add = [&](const std::string& task, Settings defaults) {
    const Register<Tuning> agent_net_tuning(
        {Tuning::name_of(model, task), defaults.fill_from({{"team-mean", "false"}})});
  };
  add("four-cycles",
      {{"agents", "2"}, {"teams", "2"}, {"epochs", "600"}, {"lr", "0.002"}, {"voting-teams", "128"}});
  // With looser clipping, one large gradient now and then sends the loss back to chance for good.
  add("rook-shrikhande", {{"agents", "1"},
                          {"teams", "48"},
                          {"epochs", "800"},
                          {"lr", "0.001"},
                          {"clip", "0.1"},
                          {"voting-teams", "32"}});
  add("csl",
      {{"agents", "1"}, {"steps", "32"}, {"teams", "12"}, {"epochs", "2000"}, {"voting-teams", "256"}});
}

Register<Model> variant(const std::string& name, const std::string& summary, Steering steering) {
  add_tunings(name);
  return Register<Model>(
      {.name = name,
       .summary = summary,
       .architecture = [steering](const Stack& stack) { return AgentNet(stack, steering).run(); },
       .options = {{"agents", "K", "*agentnet: agents in a team (the mean size of a graph, at most 1024)"},
                   {"steps", "L", "*agentnet: hops of each agent (8)"},
                   {"teams", "N", "*agentnet: independent teams on each training graph (1)"},
                   {"voting-teams", "N", "*agentnet: teams whose outputs a prediction averages (1)"},
                   {"team-mean", "yes|no", "*agentnet: hosts see the mean of all agents, a collective (yes)"},
                   {"choice-weight", "one|probability", "*agentnet: what scales an agent after a hop (one)"}},
       .defaults = {{"steps", "8"},
                    {"teams", "1"},
                    {"voting-teams", "1"},
                    {"team-mean", "true"},
                    {"choice-weight", "one"},
                    {"hidden", "32"},
                    {"encoder", "false"},
                    {"head", "linear"},
                    {"dropout", "0"},
                    {"optimiser", "adamw"},
                    {"lr", "0.003"},
                    {"schedule", "cosine"},
                    {"weight-decay", "0.01"},
                    {"clip", "1"}},
       .fit_to_data =
           [](Settings& settings, const DataSizes& data) {
             const int64_t agents = std::clamp<int64_t>(data.nodes / data.graphs, 2, most_agents);
             settings.fill_from({{"agents", std::to_string(agents)}});
           },
       .reads_edges = false});
}

[[maybe_unused]] const std::array entries{
    variant("agentnet", "agents that walk the graph, and choose their way by attention", Steering::attention),
    variant("simplified-agentnet", "AgentNet whose agents choose only by where they have been",
            Steering::memory),
    variant("random-walk-agentnet", "AgentNet whose agents walk at random", Steering::chance)};

}  // namespace
}  // namespace lockstep
