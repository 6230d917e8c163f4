#include "runtime/learned/complete_graph.hpp"

#include "partitions/support/errors.hpp"
#include "runtime/learned/overlay.hpp"
#include "runtime/routes/graph_directory.hpp"

namespace lockstep {
namespace {

constexpr const char* overlay_name = "complete graph";

Rows one_row_per_node(Scene& scene) {
  Rows rows = hosted_rows(scene.share, nullptr);
  rows.hosts.resize(rows.size());
  std::iota(rows.hosts.begin(), rows.hosts.end(), 0);
  return rows;
}

double pair_count(Scene& scene) {
  const Array<int64_t> sizes = graph_sizes(scene);
  return std::accumulate(sizes.begin(), sizes.end(), 0.0);
}

Route all_pairs_route(Scene& scene, NeighbourChoice choice) {
  struct Member {
    int64_t id;
    RemoteRow place;
    auto operator<=>(const Member&) const = default;
  };
  const Share& share = scene.share;
  const GraphDirectory& graphs = directory_of(scene);
  const int rank = graphs.comm().rank();
  const Lists<Member> members = graphs.pooled(group_items<Member>(graphs.graphs(), [&](auto emit) {
    for (uint32_t node = 0; node < share.owned; ++node)
      emit(graphs.graph_of(node), {share.ids[node], {rank, node}});
  }));
  Lists<RemoteRow> heard;
  for (uint32_t node = 0; node < share.owned; ++node) {
    for (const Member& member : members[graphs.graph_of(node)]) {
      if (member.id != share.ids[node]) heard.items.push_back(member.place);
    }
    if (choice.with_self) heard.items.push_back({rank, node});
    heard.close_list();
  }
  Route route = route_from(graphs.comm(), heard, share.owned);
  if (choice.records_ports) route.ports.assign(route.links(), Route::no_port);
  return route;
}

/// At each row, the sum of `x` over its graph.
ops::Value graph_total(Domain* nodes, ops::Value x) {
  Trace& trace = *x->trace;
  Channel* const up = channel_to_graphs(trace, nodes, x->domain);
  const auto way_back = [up](Scene& scene) {
    return opposite(scene.ranks_sharing_graphs(), up->bind(scene));
  };
  Channel* const down = planned_channel(trace, x->domain->name + "/from graphs", up->target, x->domain,
                                        Channel::Cost::collective, way_back, x->domain->estimate);
  return ops::aggregate(down, ops::aggregate(up, x));
}

}  // namespace

Learner complete_graph(const Learner& self) {
  Learner everyone(self.trace(), {.name = overlay_name,
                                  .rows = one_row_per_node,
                                  .links = all_pairs_route,
                                  .row_estimate = self.nodes()->estimate,
                                  .link_estimate = pair_count,
                                  .cost = Channel::Cost::collective});
  Domain* const nodes = self.nodes();
  everyone.neighbours(Hearing::with_itself)->summed = [nodes](ops::Value x) { return graph_total(nodes, x); };
  everyone.neighbours(Hearing::neighbours)->summed = [nodes](ops::Value x) {
    return (NodeValue(graph_total(nodes, x)) - NodeValue(x)).operation();
  };
  return everyone;
}

bool is_complete_graph(const Learner& self) { return self.rows()->name == overlay_name; }

NodeValue compute_graph_mean(NodeValue x) {
  Trace& trace = *x.operation()->trace;
  Domain* const nodes = x.operation()->domain;
  if (nodes->name != "nodes") {
    throw InputError(
        "a norm over each graph needs a value at the nodes, but this model normalises one in the domain "
        "'{}'; use "
        "--norm none, batch or layer",
        nodes->name);
  }
  trace.count_collective();
  const NodeValue node_count(
      trace.once("graph sizes", [&] { return graph_total(nodes, ops::constant(trace, nodes, 1, 1)); }));
  return NodeValue(graph_total(nodes, x.operation())) / node_count;
}

}  // namespace lockstep
