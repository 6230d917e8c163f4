#include "runtime/learned/walks.hpp"

#include <fmt/core.h>

#include "partitions/mpi/shuffle.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "runtime/learned/overlay.hpp"

namespace lockstep {
namespace {

/// The visits on one rank, step after step.
struct Visits {
  Rows rows;
  Array<float> encodings;
  std::vector<size_t> step_ends;
  // Towards the visit before, and the one after. Where there is none, the port is `no_port`.
  std::array<Array<size_t>, 2> ports;
  std::array<Array<RemoteRow>, 2> beside;
};

/// Of one row crossing each of these ports.
Route::Traffic traffic_over(const Share& share, std::span<const size_t> ports) {
  Array<int64_t> crossing(share.ports.neighbours.size(), 0);
  for (const size_t port : ports) {
    if (port != Route::no_port) ++crossing[port];
  }
  Route::Traffic traffic;
  for (const int64_t count : crossing) traffic.add_edge(count);
  return traffic;
}

class Walker {
 public:
  Walker(const Scene& scene, WalkShape shape)
      : scene_(scene),
        share_(scene.share),
        comm_(scene.ranks_sharing_graphs()),
        shape_(shape),
        key_(random_key(scene.pass_key(), "walks")),
        homes_(homes_of(comm_, share_.owned, share_.halo)),
        around_(neighbour_ids(share_)) {
    checked_cast<int32_t>(share_.comm.max(share_.owned) * shape.per_node * (shape.steps + 1),
                          "the number of visits on one rank");
  }

  /// Collective.
  Visits walk() && {
    Array<Token> tokens;
    for (uint32_t node = 0; node < share_.owned; ++node) {
      for (size_t walk = 0; walk < shape_.per_node; ++walk)
        tokens.emplace_back(Token{.walk = hash_of(share_.ids[node], walk), .to = homes_[node]})
            .window.fill(no_node);
    }
    for (size_t step = 0;; ++step) {
      for (Token& token : tokens) visit(token, step);
      visits_.step_ends.push_back(visits_.rows.size());
      if (step == shape_.steps) break;
      std::erase_if(tokens, [&](const Token& token) { return share_.ports.degree(token.to.row) == 0; });
      for (Token& token : tokens) choose_way(token, step);
      tokens = moved(tokens);
    }
    return std::move(visits_);
  }

 private:
  struct Token {
    uint64_t walk;
    RemoteRow to;                                          // a node
    RemoteRow from;                                        // a visit
    std::array<int64_t, WalkShape::widest_window> window;  // the latest first
  };

  void visit(Token& token, size_t step) {
    const uint32_t node = token.to.row;
    const auto around = around_[node];
    const size_t port =
        step == 0 ? Route::no_port
                  : std::to_address(std::ranges::lower_bound(around, token.window[0])) - around_.items.data();
    for (const int64_t earlier : std::span(token.window).first(shape_.window)) {
      visits_.encodings.push_back(earlier == share_.ids[node] ? 1 : 0);
      visits_.encodings.push_back(std::ranges::binary_search(around, earlier) ? 1 : 0);
    }
    for (size_t i = 0, width = scene_.port_features.shape.width; i < width; ++i)
      visits_.encodings.push_back(step == 0 ? 0 : scene_.port_features.values[port * width + i]);
    visits_.ports[0].push_back(port);
    visits_.ports[1].push_back(Route::no_port);
    visits_.beside[0].push_back(
        std::exchange(token.from, {comm_.rank(), static_cast<uint32_t>(visits_.rows.size())}));
    visits_.beside[1].push_back({});
    visits_.rows.keys.push_back(hash_of(token.walk, step));
    visits_.rows.hosts.push_back(node);
  }

  void choose_way(Token& token, size_t step) {
    const uint32_t node = token.to.row;
    const auto around = around_[node];
    const auto back = std::ranges::equal_range(around, token.window[0]);
    const size_t barred = back.size() < around.size() ? back.size() : 0;
    size_t way = Coins(key_, hash_of(token.walk, step)).below(around.size() - barred);
    if (way >= static_cast<size_t>(back.begin() - around.begin())) way += barred;
    const size_t port = visits_.ports[1][token.from.row] = share_.ports.offsets[node] + way;
    token.to = homes_[share_.ports.neighbours[port]];
    std::shift_right(token.window.begin(), token.window.end(), 1);
    token.window[0] = share_.ids[node];
  }

  /// Collective: the tokens that arrive here. Their last visits learn where the next ones will be.
  Array<Token> moved(const Array<Token>& leaving) {
    Shuffle shuffle(comm_, leaving.size(), [&](size_t i) { return leaving[i].to.rank; });
    Array<Token> arrived = shuffle.send([&](size_t i) { return leaving[i]; });
    const Array<RemoteRow> later = shuffle.reply([&](size_t arrival) {
      return RemoteRow{comm_.rank(), static_cast<uint32_t>(visits_.rows.size() + arrival)};
    });
    for (size_t i = 0; i < leaving.size(); ++i) visits_.beside[1][leaving[i].from.row] = later[i];
    return arrived;
  }

  const Scene& scene_;
  const Share& share_;
  Communicator comm_;
  WalkShape shape_;
  uint64_t key_;
  Array<RemoteRow> homes_;
  Lists<int64_t> around_;  // the ids of each node's neighbours
  Visits visits_;
};

std::string name_of(WalkShape shape) {
  return fmt::format("{}walks ({} of {} steps per node, window {})", Scene::drawn, shape.per_node,
                     shape.steps, shape.window);
}

/// Collective the first time in a pass.
const Visits& visits_of(Scene& scene, WalkShape shape) {
  return scene.planned(name_of(shape) + "/visits", [&] { return Walker(scene, shape).walk(); });
}

/// Nodes first learn their neighbours' ids. A token is the ids in its window, and the number of its walk.
Ledger cost_of_walking(Scene& scene, WalkShape shape) {
  const Share& share = scene.share;
  const Visits& visits = visits_of(scene, shape);
  std::vector<Route::Traffic> rounds;
  for (size_t step = 0; step < shape.steps; ++step) {
    const size_t first = visits.step_ends[step];
    rounds.push_back(
        traffic_over(share, std::span(visits.ports[0]).subspan(first, visits.step_ends[step + 1] - first)));
  }
  const int64_t number = id_bits(share.facts.nodes * static_cast<int64_t>(shape.per_node));
  const auto ports = static_cast<int64_t>(share.ports.neighbours.size());
  const Route::Traffic everywhere{ports, ports, std::min<int64_t>(ports, 1)};
  Ledger ledger = ledger_of(share.comm, {&everywhere, 1}, id_bits(share.facts.nodes));
  return ledger += ledger_of(share.comm, rounds,
                             number + static_cast<int64_t>(shape.window) * id_bits(share.facts.nodes));
}

}  // namespace

Walks::Walks(const Learner& node, WalkShape shape)
    : node_(node),
      shape_(shape),
      visits_(planned_domain(
          node.trace(), name_of(shape), [shape](Scene& scene) { return visits_of(scene, shape).rows; },
          [shape](Scene& scene) {
            return static_cast<double>(scene.share.owned) *
                   static_cast<double>(shape.per_node * (shape.steps + 1));
          })) {
  node.trace().count_set_up(name_of(shape), [shape](Scene& scene) { return cost_of_walking(scene, shape); });
}

NodeValue Walks::encoding() const {
  Trace& trace = node_.trace();
  return NodeValue(
      ops::input(trace, visits_, 2 * shape_.window + trace.data.edge_features,
                 [shape = shape_](Scene& scene) { return visits_of(scene, shape).encodings.data(); }));
}

NodeValue Walks::from_host(NodeValue value) const {
  return NodeValue(from_hosts(node_.nodes(), visits_, value.operation()));
}

PortValue Walks::at_host(NodeValue value) const {
  return PortValue(to_hosts(node_.nodes(), visits_, value.operation()));
}

NodeValue Walks::shifted(NodeValue value, size_t side) const {
  const auto make = [side, shape = shape_](Scene& scene) {
    const Visits& visits = visits_of(scene, shape);
    Lists<RemoteRow> sources;
    for (size_t row = 0; row < visits.rows.size(); ++row) {
      if (visits.ports.at(side)[row] != Route::no_port) sources.items.push_back(visits.beside.at(side)[row]);
      sources.close_list();
    }
    Route route = route_from(scene.ranks_sharing_graphs(), sources, visits.rows.size());
    route.traffic = traffic_over(scene.share, visits.ports.at(side));
    return route;
  };
  Channel* const channel = planned_channel(node_.trace(), fmt::format("{}/side {}", visits_->name, side),
                                           visits_, visits_, Channel::Cost::round, make, visits_->estimate);
  return sum(PortValue(send(channel, value.operation())));
}

}  // namespace lockstep
