#include "runtime/learned/agents.hpp"

#include "partitions/support/errors.hpp"
#include "runtime/learned/chance.hpp"
#include "runtime/learned/channels.hpp"
#include "runtime/learned/discrete.hpp"
#include "runtime/routes/agent_positions.hpp"
#include "runtime/routes/graph_directory.hpp"

namespace lockstep {
namespace {

using Cost = Channel::Cost;
using FindPositions = std::function<const AgentPositions&(Scene&)>;

/// Moves the agents once their scores are known, and forgets all that was planned for their last arrival.
class Hop : public Operation {
 public:
  Hop(Operation* scores, std::string name, FindPositions before)
      : Operation(&scores->trace->shared, 0, {scores}, Mode::whole),
        name_(std::move(name)),
        before_(std::move(before)) {}

  void run(const Block& block) override {
    Scene& scene = block.pass.scene;
    scene.forget(name_ + "/");
    scene.planned(name_ + "/positions", [&] {
      return before_(scene).moved(scene, *inputs[0]->domain->channel->route, block.in[0].data);
    });
  }

 private:
  std::string name_;
  FindPositions before_;
};

/// From the teams, whose rows lie where their graph's does, to the graphs.
Channel* teams_to_graphs(const Learner& node, size_t teams) {
  Domain* const graphs = channel_to_graphs(node.trace(), node.nodes(), node.nodes())->target;
  Domain* const rows = planned_domain(node.trace(), fmt::format("{} teams", teams), [=](Scene& scene) {
    graphs->bind(scene);
    Rows all;
    for (const uint64_t graph : graphs->rows->keys) {
      for (size_t team = 0; team < teams; ++team) all.keys.push_back(graph * teams + team);
    }
    return all;
  });
  return planned_channel(node.trace(), rows->name + "/to graphs", rows, graphs, Cost::local, [=](Scene&) {
    Array<uint32_t> graph_of(rows->size());
    for (size_t team = 0; team < graph_of.size(); ++team)
      graph_of[team] = static_cast<uint32_t>(team / teams);
    return collecting(graph_of, graphs->size());
  });
}

/// What neighbours come to know of `message`, at the cost of sending it along `channel`.
Operation* told(Channel* channel, Operation* message) { return ops::gather_of(send(channel, message))->x; }

}  // namespace

/// The domains and routes of agents between two hops. All that is planned for them is named after them.
struct AgentTeam::Position {
  Trace& trace;
  std::string name;
  size_t team_size;
  size_t teams;
  Domain* sites;
  FindPositions find;
  Operation* decision = nullptr;

  Domain* agents() const { return domain("agents", &AgentPositions::agents); }
  Domain* hosts() const { return domain("hosts", &AgentPositions::hosts); }

  Domain* domain(const char* part, Rows AgentPositions::* rows) const {
    const auto estimate = [per_graph = team_size * teams, all = rows == &AgentPositions::agents,
                           lanes = sites](Scene& scene) {
      const GraphDirectory& directory = directory_of(scene);
      const double graphs = static_cast<double>(directory.graphs()) / directory.comm().size();
      const double count = graphs * static_cast<double>(per_graph);
      return all ? count : std::min(count, lanes->estimate(scene));
    };
    return trace.domain({.kind = Domain::Kind::rows,
                         .name = name + "/" + part,
                         .find = [rows, at = find](Scene& scene) -> const Rows& { return at(scene).*rows; },
                         .decided_by = decision,
                         .estimate = estimate});
  }

  template <class Make>
  Channel* channel(const char* part, Domain* source, Domain* target, Cost cost, Make make) const {
    return planned_channel(trace, name + "/" + part, source, target, cost,
                           [make, at = find](Scene& scene) { return make(at(scene), scene); });
  }

  Channel* to_hosts() const {
    return channel("to hosts", agents(), hosts(), Cost::local,
                   [](const AgentPositions& at, Scene&) { return collecting(at.host_of, at.hosts.size()); });
  }
  Channel* neighbours() const {
    Channel* const result =
        channel("neighbours", sites, hosts(), Cost::round, std::mem_fn(&AgentPositions::host_neighbours));
    result->relays = [at = find](Scene& scene) {
      return std::vector{at(scene).traffic_from_hosts(scene.share)};
    };
    return result;
  }
  Channel* exits() const {
    return channel("exits", sites, agents(), Cost::round, std::mem_fn(&AgentPositions::exits));
  }
  Channel* to_teams(const Learner& node) const {
    return channel("to teams", agents(), teams_to_graphs(node, teams)->source, Cost::collective,
                   std::mem_fn(&AgentPositions::to_teams));
  }

  /// An input that `fill(positions, scene, values)` writes over zeros.
  template <class Fill>
  Operation* input(const std::string& part, Domain* rows, size_t width, Fill fill) const {
    return ops::planned_input(trace, rows, width, name + "/" + part, [=, at = find](Scene& scene) {
      Array<float> values(rows->size() * width, 0);
      fill(at(scene), scene, values);
      return values;
    });
  }
};

AgentTeam::AgentTeam(const Learner& node, std::shared_ptr<const Position> position)
    : node_(node), at_(std::move(position)) {}

AgentTeam::AgentTeam(const Learner& node, size_t size, size_t teams) : node_(node) {
  if (node.rows() != node.nodes()) throw RunError("agents walk on the input graph, and not on an overlay");
  if (size == 0 || teams == 0) throw RunError("the model asks for {} teams of {} agents", teams, size);
  Trace& trace = node.trace();
  const uint64_t site = trace.next_coin_site();
  const std::string name = fmt::format("{}{} teams of {}, coin {}", Scene::drawn, teams, size, site);
  const auto find = [=](Scene& scene) -> const AgentPositions& {
    return scene.planned(name + "/positions", [&] {
      return AgentPositions::placed(scene, teams, size, hash_of(scene.pass_key(), site));
    });
  };
  at_ = std::make_shared<Position>(Position{trace, name, size, teams, node.lanes(teams).rows(), find});
  trace.count_collective();
  trace.count_set_up("ids for agents", [channel = node.neighbours()](Scene& scene) {
    return ledger_of(scene.share.comm, {&channel->bind(scene).traffic, 1}, id_bits(scene.share.facts.nodes));
  });
}

NodeValue AgentTeam::number() const {
  const auto fill = [](const AgentPositions& at, Scene&, Array<float>& values) {
    for (size_t agent = 0; agent < at.agents.size(); ++agent)
      values[agent * at.team_size + at.agents.keys[agent] % at.team_size] = 1;
  };
  return NodeValue(at_->input("numbers", at_->agents(), at_->team_size, fill));
}

NodeValue AgentTeam::from_host(NodeValue value) const {
  const auto make = [](const AgentPositions& at, Scene&) { return copying(at.host_of, at.hosts.size()); };
  return NodeValue(ops::aggregate(at_->channel("from hosts", at_->hosts(), at_->agents(), Cost::local, make),
                                  value.operation()));
}

PortValue AgentTeam::at_host(NodeValue value) const {
  return PortValue(ops::gather(at_->to_hosts(), value.operation()));
}

NodeValue AgentTeam::crowd() const { return NodeValue(ops::link_count(at_->trace, at_->to_hosts(), false)); }
NodeValue AgentTeam::degree() const {
  return NodeValue(ops::link_count(at_->trace, at_->neighbours(), false));
}

Board AgentTeam::board(NodeValue initial) const {
  const Learner sites = node_.lanes(at_->teams);
  const NodeValue heard(told(node_.neighbours(), initial.operation()));
  Operation* const held = sites.from_host(initial).operation();
  return {held, heard.operation() == initial.operation() ? held : sites.from_host(heard).operation()};
}

Board AgentTeam::changed(const Board& board, NodeValue change) const {
  const auto make = [](const AgentPositions& at, Scene& scene) {
    return collecting(at.sites, scene.share.owned * at.teams);
  };
  Channel* const to_sites = at_->channel("to sites", at_->hosts(), at_->sites, Cost::local, make);
  Operation* const held = ops::add(board.held_, ops::aggregate(to_sites, change.operation()));
  return {held, told(at_->neighbours(), held)};
}

NodeValue AgentTeam::read(const Board& board) const {
  const auto make = [](const AgentPositions& at, Scene& scene) {
    return copying(at.sites, scene.share.owned * at.teams);
  };
  return NodeValue(
      ops::aggregate(at_->channel("from sites", at_->sites, at_->hosts(), Cost::local, make), board.held_));
}

PortValue AgentTeam::around(const Board& board) const {
  return PortValue(ops::gather(at_->neighbours(), board.told_));
}
PortValue AgentTeam::at_node(const Board& board) const {
  return node_.lanes(at_->teams).at_host(NodeValue(board.held_));
}
PortValue AgentTeam::look_out(const Board& board) const {
  return PortValue(ops::gather(at_->exits(), board.told_));
}

PortValue AgentTeam::stays() const {
  Channel* const exits = at_->exits();
  const auto fill = [exits](const AgentPositions&, Scene&, Array<float>& values) {
    for (const size_t end : std::span(exits->route->sources.offsets).subspan(1)) values[end - 1] = 1;
  };
  return PortValue(at_->input("stays", &exits->links, 1, fill));
}

PortValue AgentTeam::recency(float decay) const {
  std::array<float, AgentPositions::longest_trail + 1> by_steps{0, 1};
  for (size_t steps = 2; steps < by_steps.size(); ++steps) by_steps[steps] = decay * by_steps[steps - 1];
  Channel* const exits = at_->exits();
  const auto fill = [=](const AgentPositions& at, Scene& scene, Array<float>& values) {
    const auto& steps = scene.planned(exits->name + "/steps",
                                      [&] { return at.steps_since_visit(scene.share, *exits->route); });
    std::ranges::transform(steps, values.begin(), [&](uint8_t count) { return by_steps[count]; });
  };
  return PortValue(at_->input(fmt::format("recency {}", decay), &exits->links, 1, fill));
}

PortValue AgentTeam::gumbel_noise() const {
  Channel* const exits = at_->exits();
  const uint64_t site = at_->trace.next_coin_site();
  const auto fill = [=](const AgentPositions& at, Scene& scene, Array<float>& values) {
    const Lists<uint32_t>& ways = exits->route->sources;
    for (size_t agent = 0; agent < ways.size(); ++agent) {
      for (size_t way = 0; way < ways[agent].size(); ++way) {
        const float coin = private_coin(scene.pass_key(), site, hash_of(at.agents.keys[agent], way));
        values[ways.offsets[agent] + way] = -std::log(-std::log(std::max(coin, 0x1p-25F)));
      }
    }
  };
  return PortValue(at_->input(fmt::format("noise {}", site), &exits->links, 1, fill));
}

std::pair<AgentTeam, NodeValue> AgentTeam::hop(PortValue scores, NodeValue state) const {
  if (scores.width() != 1 || scores.operation()->domain != &at_->exits()->links)
    throw RunError("a hop needs one score for each exit of these agents");
  Trace& trace = at_->trace;
  auto next = std::make_shared<Position>(*at_);
  next->name = fmt::format("hop {}", trace.next_coin_site());
  next->decision = trace.add<Hop>(scores.operation(), next->name, at_->find);
  next->decision->round = std::max(next->decision->round, state.operation()->round);
  next->find = [key = next->name + "/positions"](Scene& scene) -> const AgentPositions& {
    return scene.planned(key, []() -> AgentPositions { throw RunError("agents are used before their hop"); });
  };
  const auto arrival = [&, at = next->find](const char* part, auto size_of) {
    Channel* const channel =
        trace.channel({next->name + part, at_->agents(), next->agents(), Cost::round,
                       [at](Scene& scene) -> const Route& { return at(scene).arrival; }});
    channel->relays = [=](Scene& scene) {
      return std::vector{at(scene).traffic_of_arrival(scene.share, size_of(at(scene), scene.share))};
    };
    return channel;
  };
  // Besides its state an agent carries its number and its trail, whose width only the scene tells.
  const auto luggage_bits = [](const AgentPositions& at, const Share& share) {
    const int64_t trail = at.agents.size() == 0 ? 0 : std::ssize(at.trails[0]);
    return id_bits(static_cast<int64_t>(at.teams * at.team_size)) + trail * id_bits(share.facts.nodes);
  };
  trace.count_exchange(arrival("/luggage", luggage_bits), next->decision, 1);
  Channel* const way = arrival("/arrival", [](const AgentPositions&, const Share&) { return 1; });
  return {AgentTeam(node_, next), sum(PortValue(send(way, state.operation(), next->decision)))};
}

GraphValue AgentTeam::pooled(NodeValue value, Pooling pooling) const {
  return GraphValue(
      lockstep::pooled(PortValue(send(at_->to_teams(node_), value.operation())), pooling).operation());
}

NodeValue AgentTeam::from_team(GraphValue value) const {
  Channel* const to_teams = at_->to_teams(node_);
  const auto make = [to_teams](const AgentPositions&, Scene& scene) {
    return opposite(scene.ranks_sharing_graphs(), to_teams->bind(scene));
  };
  Channel* const back = at_->channel("from teams", to_teams->target, at_->agents(), Cost::collective, make);
  return sum(PortValue(send(back, value.operation())));
}

GraphValue AgentTeam::mean_of_teams(GraphValue value) const {
  return GraphValue(mean(PortValue(send(teams_to_graphs(node_, at_->teams), value.operation()))).operation());
}

GraphValue AgentTeam::by_team(GraphValue value) const {
  const PortValue teams(send(teams_to_graphs(node_, at_->teams), value.operation()));
  return GraphValue(by_port(teams, at_->teams).operation());
}

NodeValue straight_through(NodeValue x) {
  Operation* const soft = x.operation();
  return straight_through(NodeValue(ops::constant(*soft->trace, soft->domain, soft->width, 1)), x);
}

}  // namespace lockstep
