// A general message-passing layer (Gilmer et al. 2017):
//   m(u, v) = MLP(h(u) || h(v) || e(u, v));  h'(v) = MLP(h(v) || aggregate over u in N(v) of m(u, v)).
// One round. The aggregation "ports" is no aggregation at all: the inbox as it is, in port order.
#include "models/learned/layers/messages.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

/// The weights' shape depends on it, so by default it is the largest degree of the graph that they learned
/// on.
size_t port_count(const Learner& self, const Settings& settings) {
  constexpr int64_t most = 4096;
  const int64_t degree = settings.integer_or("training-degree", static_cast<int64_t>(self.max_degree()), 0);
  const int64_t ports = settings.integer_or("ports", std::max<int64_t>(1, degree), 1, most);
  if (ports > most)
    throw InputError("a node has {} ports, and at most {} can be read; give --ports", ports, most);
  return ports;
}

NodeValue aggregated(const Learner& self, const Settings& settings, PortValue messages) {
  const std::string& how = settings.choice("aggregation", {"sum", "mean", "min", "max", "ports"});
  return how == "ports" ? by_port(messages, port_count(self, settings)) : aggregate_by_name(how, messages);
}

NodeValue mpnn(const Learner& self, const Layer& layer, NodeValue h) {
  const PortValue messages =
      mlp(layer.weights / "message", both_ends_and_edge(self, h), layer.width, layer.width);
  return mlp(layer.weights / "update", concat(h, aggregated(self, layer.settings, messages)), layer.width,
             layer.width, layer.norm);
}

const Register<Model> mpnn_model(
    {.name = "mpnn",
     .summary = "messages by an MLP of sender, receiver and edge",
     .layer = mpnn,
     .options = {{"aggregation", "NAME", "mpnn: sum, mean, min, max or ports"},
                 {"ports", "N", "mpnn: how many ports are read (the largest degree)"}},
     .defaults = {{"aggregation", "sum"}, {"encoder", "true"}},
     .defaults_on_one_graph = {{"head", "linear"}, {"aggregation", "mean"}, {"residual", "true"}},
     .single_round = true});

}  // namespace
}  // namespace lockstep
