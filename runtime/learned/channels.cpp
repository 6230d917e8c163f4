#include "runtime/learned/channels.hpp"

#include "runtime/operations/quantised.hpp"

namespace lockstep {
namespace {

const std::pair<Rows, Route>& plan_readout(Scene& scene, Domain& domain) {
  domain.bind(scene);
  return scene.planned(domain.name + "/readout", [&] {
    const Rows& rows = *domain.rows;
    const bool hosted = domain.name != "nodes";
    Array<Address> addresses(rows.size());
    for (size_t row = 0; row < rows.size(); ++row)
      addresses[row] = scene.graph_home(hosted ? rows.hosts.at(row) : row);
    return route_to(scene.ranks_sharing_graphs(), rows, addresses);
  });
}

}  // namespace

Channel* channel_to_graphs(Trace& trace, Domain* nodes, Domain* rows) {
  Domain* const graphs = trace.domain(
      {.kind = Domain::Kind::rows, .name = "graphs", .find = [nodes](Scene& scene) -> const Rows& {
         return plan_readout(scene, *nodes).first;
       }});
  if (rows == nodes) {
    return trace.channel(
        {"graphs/readout", nodes, graphs, Channel::Cost::collective,
         [nodes](Scene& scene) -> const Route& { return plan_readout(scene, *nodes).second; }});
  }
  const auto make = [rows, graphs](Scene& scene) {
    const auto& [reached, route] = plan_readout(scene, *rows);
    return with_targets(route, reached.keys, graphs->rows->keys);
  };
  return planned_channel(trace, rows->name + "/to graphs", rows, graphs, Channel::Cost::collective, make,
                         rows->estimate);
}

ops::Value from_hosts(Domain* nodes, Domain* hosted, ops::Value value) {
  const auto make = [hosted](Scene& scene) { return copying(hosted->rows->hosts, scene.share.owned); };
  Channel* const channel = planned_channel(*value->trace, hosted->name + "/from hosts", nodes, hosted,
                                           Channel::Cost::local, make, hosted->estimate);
  channel->has_one_link_per_target = true;
  return ops::sum(ops::gather(channel, value));
}

ops::Value to_hosts(Domain* nodes, Domain* hosted, ops::Value value) {
  const auto make = [hosted](Scene& scene) { return collecting(hosted->rows->hosts, scene.share.owned); };
  return ops::gather(planned_channel(*value->trace, hosted->name + "/to hosts", hosted, nodes,
                                     Channel::Cost::local, make, hosted->estimate),
                     value);
}

ops::Value send(Channel* channel, ops::Value message, ops::Value after) {
  Trace& trace = *message->trace;
  if (channel->cost == Channel::Cost::collective) trace.count_collective();
  if (channel->cost != Channel::Cost::round) return ops::gather(channel, message);
  const ops::Encoded sent = ops::encoded(message, trace.options.message_bits);
  trace.count_exchange(channel, after != nullptr ? after : message, sent.bits);
  return ops::gather(channel, sent.message);
}

}  // namespace lockstep
