#include "runtime/learned/learner.hpp"

#include "partitions/support/errors.hpp"
#include "runtime/learned/categories.hpp"
#include "runtime/learned/overlay.hpp"

namespace lockstep {
namespace {

/// `count` copies of the graph, with these tags.
Overlay copies_of_graph(const std::string& name, size_t count, const FindTags& tags) {
  const auto times = [count](size_t size) { return static_cast<double>(count) * static_cast<double>(size); };
  return tagged_overlay(
      name, tags, [times](Scene& scene) { return times(scene.share.owned); },
      [times](Scene& scene) { return times(scene.share.ports.neighbours.size()); });
}

}  // namespace

Overlay tagged_overlay(const std::string& name, const FindTags& tags, Estimate rows, Estimate links) {
  return {
      .name = name,
      .rows = [tags](Scene& scene) { return hosted_rows(scene.share, tags(scene)); },
      .links = [tags](Scene& scene,
                      NeighbourChoice choice) { return neighbour_route(scene.share, tags(scene), choice); },
      .row_estimate = std::move(rows),
      .link_estimate = std::move(links)};
}

void count_announcement(Trace& trace, const std::string& name, int64_t bits) {
  trace.count_set_up(name, [channel = Learner(trace).neighbours(), bits](Scene& scene) {
    return ledger_of(scene.share.comm, {&channel->bind(scene).traffic, 1}, bits);
  });
}

Learner::Learner(Trace& trace)
    : Learner(trace, copies_of_graph("nodes", 1, [](Scene& /*scene*/) { return nullptr; })) {}

Learner::Learner(Trace& trace, Overlay overlay)
    : trace_(&trace),
      overlay_(std::make_shared<Overlay>(std::move(overlay))),
      rows_(planned_domain(trace, overlay_->name, overlay_->rows, overlay_->row_estimate)),
      nodes_(trace.domain({.name = "nodes"})) {}

NodeValue Learner::features() const {
  Operation* const own = trace_->once("features", [&] {
    const FeatureShape shape = trace_->data.node_features;
    if (shape.width == 0) return ops::constant(*trace_, nodes_, 1, 1);
    if (shape.sparse) return ops::sparse_features(*trace_, nodes_);
    return ops::input(*trace_, nodes_, shape.width,
                      [](Scene& scene) { return scene.node_features.values.data(); });
  });
  return from_host(NodeValue(own));
}

bool Learner::has_edge_features() const { return trace_->data.edge_features > 0; }
bool Learner::is_directed() const { return trace_->data.directed; }
bool Learner::is_training() const { return trace_->options.training; }
size_t Learner::edge_types() const { return trace_->data.edge_types; }
size_t Learner::max_degree() const {
  return static_cast<size_t>(std::max<int64_t>(1, trace_->data.max_degree));
}

PortValue Learner::edge_features(Hearing hearing) const {
  Channel* const channel = neighbours(hearing);
  const size_t width = trace_->data.edge_features;
  if (width == 0) return PortValue(ops::constant(*trace_, &channel->links, 1, 1));
  const auto by_link = [=](Scene& scene) {
    Array<float> values(channel->route->links() * width, 0);
    for (size_t link = 0; link < channel->route->links(); ++link) {
      const size_t port = channel->route->ports[link];
      if (port != Route::no_port)
        std::copy_n(&scene.port_features.values[port * width], width, &values[link * width]);
    }
    return values;
  };
  return PortValue(ops::planned_input(*trace_, &channel->links, width, channel->name + "/features", by_link));
}

NodeValue Learner::input(const std::string& name, size_t width) const {
  return from_host(NodeValue(ops::named_input(*trace_, nodes_, width, name)));
}

NodeValue Learner::degree() const {
  return NodeValue(ops::link_count(*trace_, neighbours(Hearing::neighbours), false));
}
NodeValue Learner::zeros(size_t width) const { return NodeValue(ops::constant(*trace_, rows_, width, 0)); }

Channel* Learner::neighbours(Hearing hearing) const {
  const NeighbourChoice choice{.with_self = hearing == Hearing::with_itself,
                               .records_ports = has_edge_features()};
  Channel* const channel = planned_channel(
      *trace_, rows_->name + (choice.with_self ? "/closed" : "/open"),
      overlay_->senders != nullptr ? overlay_->senders : rows_, rows_, overlay_->cost,
      [choice, links = overlay_->links](Scene& scene) { return links(scene, choice); },
      overlay_->link_estimate);
  channel->symmetric = overlay_->symmetric && !trace_->data.directed;
  return channel;
}

PortValue Learner::broadcast(NodeValue message, Hearing hearing) const {
  Operation* const sent =
      overlay_->at_senders ? overlay_->at_senders(message.operation()) : message.operation();
  const PortValue arrived(send(neighbours(hearing), sent));
  return receive_ ? receive_(arrived, hearing) : arrived;
}

PortValue broadcast_category(const Learner& self, NodeValue scores) {
  Operation* const category = straight_through(one_hot_max(scores), scores).operation();
  self.trace().count_exchange(self.neighbours(), category, id_bits(static_cast<int64_t>(scores.width())));
  return PortValue(ops::gather(self.neighbours(), category));
}

Learner Learner::receiving(Receive receive) const {
  Learner same = *this;
  same.receive_ = std::move(receive);
  return same;
}

Learner Learner::lanes(size_t count) const {
  const std::string name = fmt::format("{} lanes", count);
  return {*trace_, copies_of_graph(name, count, [=](Scene& scene) {
            return &scene.planned(name + "/tags", [&] { return Tags::lanes(scene.share, count); });
          })};
}

NodeValue Learner::from_host(NodeValue value) const {
  return rows_ == nodes_ ? value : NodeValue(from_hosts(nodes_, rows_, value.operation()));
}

PortValue Learner::at_host(NodeValue value) const {
  if (rows_ == nodes_) throw RunError("at_host is for overlays, and the model calls it on the input graph");
  return PortValue(to_hosts(nodes_, rows_, value.operation()));
}

GraphValue Learner::readout(NodeValue value, Pooling pooling) const {
  Operation* const members = value.operation();
  const PortValue collected(send(channel_to_graphs(*trace_, nodes_, members->domain), members));
  return GraphValue(pooled(collected, pooling).operation());
}

std::pair<GraphValue, GraphValue> Learner::pair_ends(NodeValue value) const {
  trace_->count_collective();
  Domain* const pairs = planned_domain(*trace_, "pairs", [](Scene& scene) { return scene.pairs; });
  const auto end = [&](size_t which) {
    const auto make = [which](Scene& scene) {
      return route_from(scene.share.comm, scene.pair_ends.at(which), scene.share.owned);
    };
    Channel* const channel = planned_channel(*trace_, fmt::format("pairs/end {}", which), nodes_, pairs,
                                             Channel::Cost::collective, make);
    return GraphValue(ops::aggregate(channel, value.operation()));
  };
  return {end(0), end(1)};
}

}  // namespace lockstep
