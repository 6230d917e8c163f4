#include "experiments/tasks/edge_inputs.hpp"

#include "experiments/data/edge_attributes.hpp"
#include "experiments/tasks/rewired_input.hpp"
#include "models/learned/model.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

bool can_read_edge_weights(const Settings& settings) {
  const Model& model = model_of(settings);
  return model.scales_by_edge_weights ||
         (model.reads_edges && settings.text_or("inputs", "") != "categories");
}

/// Collective. GCN normalization takes the inverse square root of 1 + the weighted in-degree.
void require_positive_degrees(const Dataset& data, const Share& share, const Array<double>& weights) {
  double min_degree = 0;
  for (size_t node = 0; node < share.owned; ++node) {
    double degree = 0;
    for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port)
      degree += includes(share.ports.direction(port), Direction::in) ? weights[port] : 0;
    min_degree = std::min(min_degree, degree);
  }
  min_degree = share.comm.min(min_degree);
  if (min_degree <= -1) {
    throw InputError(
        "{}: a node's edge weights sum to {}, and gcn needs more than -1; pass --edge-weights no", data.label,
        min_degree);
  }
}

}  // namespace

void select_edge_inputs(const Dataset& data, Settings& settings) {
  if (!can_read_edge_weights(settings)) {
    if (settings.flag("edge-weights"))
      throw InputError("--edge-weights: {} does not read them; gcn, gine and mpnn do",
                       settings.text("model"));
    return;
  }
  if (settings.has("edge-weights")) return;
  // An attribute that is not known to be the weight still reaches a model that reads it as an edge feature.
  if (data.edge_features.empty() || model_of(settings).scales_by_edge_weights) {
    if (!data.graph.weight_error.empty())
      throw InputError("{}; --edge-weights no trains without weights", data.graph.weight_error);
  }
  if (has_edge_weights(data)) settings.set("edge-weights", "yes");
}

void validate_edge_inputs(const Dataset& data, const Settings& settings) {
  const Model& model = model_of(settings);
  if (settings.flag("edge-weights")) {
    data.graph.require_resolved_weights();
  } else if (has_edge_weights(data) && !settings.has("edge-weights") && settings.text("task") != "edge") {
    log_note(fmt::format("this {} does not read the edge weights of {}", model.name, data.label));
  }
  if (model.reads_edges && !data.edge_feature_error.empty() && settings.text_or("edge-numbers", "") != "0")
    throw InputError("{}", data.edge_feature_error);
}

void append_edge_weights(const Dataset& data, const Share& share, const Settings& settings,
                         Features& port_features) {
  const size_t port_count = share.ports.neighbours.size();
  Array<double> weights =
      has_edge_weights(data) ? get_port_weights(data, share.ports.weights) : Array<double>(port_count, 1);
  std::ranges::replace_if(weights, marks_added_edge, 1);
  if (model_of(settings).scales_by_edge_weights) require_positive_degrees(data, share, weights);
  const size_t width = port_features.shape.width;
  Array<float> values;
  values.reserve(port_count * (width + 1));
  for (size_t port = 0; port < port_count; ++port) {
    append(values, std::span(port_features.values).subspan(port * width, width));
    values.push_back(static_cast<float>(weights[port]));
  }
  port_features = {{width + 1}, std::move(values), {}};
}

}  // namespace lockstep
