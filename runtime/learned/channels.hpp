#pragma once
// For overlays and agents: domains and channels whose rows and routes are planned once per scene.

#include "runtime/operations/operations.hpp"

namespace lockstep {

template <class Make>
Domain* planned_domain(Trace& trace, const std::string& name, Make make, const Estimate& size = {}) {
  return trace.domain({.kind = Domain::Kind::rows,
                       .name = name,
                       .find = [=](Scene& scene) -> const Rows& {
                         return scene.planned(name + "/rows", [&] { return make(scene); });
                       },
                       .estimate = size});
}

/// `name` starts with that of the domain it belongs to, so that the two are forgotten together.
template <class Make>
Channel* planned_channel(Trace& trace, const std::string& name, Domain* source, Domain* target,
                         Channel::Cost cost, Make make, Estimate links = {}) {
  Channel* const channel = trace.channel({name, source, target, cost, [=](Scene& scene) -> const Route& {
                                            return scene.planned(name, [&] { return make(scene); });
                                          }});
  channel->links.estimate = std::move(links);
  return channel;
}

/// From the nodes, or from rows that they host, to their graphs. A graph's links are in the order of keys.
Channel* channel_to_graphs(Trace& trace, Domain* nodes, Domain* rows);

/// Between the nodes and rows that they host. Nothing travels.
ops::Value from_hosts(Domain* nodes, Domain* hosted, ops::Value value);
ops::Value to_hosts(Domain* nodes, Domain* hosted, ops::Value value);

/// The message at each link of `channel`, counted as its cost says. Rounds are quantised if the trace says
/// so, and start with the first in which the message, and `after` if given, are known.
ops::Value send(Channel* channel, ops::Value message, ops::Value after = nullptr);

}  // namespace lockstep
