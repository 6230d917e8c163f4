#pragma once

#include "partitions/support/option.hpp"
#include "partitions/support/settings.hpp"
#include "runtime/learned/learner.hpp"

namespace lockstep {

/// One round. At each port: the sender's state, the receiver's and, if there are any, the edge's features.
inline PortValue both_ends_and_edge(const Learner& self, NodeValue h) {
  const PortValue ends = concat(self.broadcast(h), h);
  return self.has_edge_features() ? concat(ends, self.edge_features()) : ends;
}

/// `name` is "mean", "min" or "max"; any other gives the sum.
inline NodeValue aggregate_by_name(std::string_view name, PortValue messages) {
  if (name == "min") return min(messages);
  if (name == "max") return max(messages);
  return name == "mean" ? mean(messages) : sum(messages);
}

/// PyTorch Geometric's argument `aggr`, which the layers that it shares with lockstep take.
inline Option make_aggr_option() {
  return {"aggr", "sum|mean|max|min", "gcn, sage, gin, gat: combines the messages (sum; sage: mean)"};
}

/// Aggregates by the setting "aggr", or by `default_name` if it is absent. "add" is PyTorch Geometric's other
/// name for the sum.
inline NodeValue apply_aggr(const Settings& settings, std::string_view default_name, PortValue messages) {
  if (!settings.has("aggr")) return aggregate_by_name(default_name, messages);
  return aggregate_by_name(settings.choice("aggr", {"sum", "add", "mean", "max", "min"}), messages);
}

}  // namespace lockstep
