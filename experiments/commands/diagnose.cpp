#include "experiments/cli/phases.hpp"
#include "experiments/diagnosis/narrowest_cut.hpp"
#include "experiments/diagnosis/sensitivity.hpp"
#include "experiments/diagnosis/smoothing.hpp"
#include "experiments/training/metrics.hpp"
#include "models/problems/searches.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

/// Whether the data has the labels that the model predicts. Those of pairs would change the graph.
bool has_labels_for(Subject subject, const Dataset& data) {
  return !data.labels.empty() && subject == (data.labels_graphs ? Subject::graph : Subject::node);
}

/// Collective: the task's metric on the examples that `group_of(example)` puts in each group. Others get -1.
template <class GroupOf>
std::vector<double> scores_by_group(ModelOnData& model, size_t groups, const GroupOf& group_of) {
  const Task& task = model.task();
  const Settings& settings = model.settings();
  std::vector scores(groups,
                     Scores(task.share().comm, objective_of(settings), settings.integer("outputs", 1)));
  model.network().predict(Coverage::everything, [&](const Rows& rows, Tile values) {
    for (size_t row = 0; row < rows.size(); ++row) {
      const size_t example = task.example_at(rows, row);
      if (const int group = group_of(example); group >= 0)
        scores[group].add(values.row(row), task.examples().label(example));
    }
  });
  std::vector<double> metrics(groups);
  std::ranges::transform(scores, metrics.begin(),
                         [&](const Scores& group) { return group.metric(settings.text("metric")); });
  return metrics;
}

Json fit_fields(ModelOnData& model) {
  const Examples& examples = model.task().examples();
  const std::vector<double> scores = scores_by_group(model, 2, [&](size_t example) {
    if (examples.role(example) == Role::train) return 0;
    return examples.role(example) == Role::test ? 1 : -1;
  });
  return {
      {"metric", model.settings().text("metric")}, {"train_metric", scores[0]}, {"test_metric", scores[1]}};
}

/// On one graph: the test nodes that no message from a training node reaches, and how they fare.
Json label_reach_fields(ModelOnData& model, int64_t radius) {
  const Share& share = model.task().share();
  const Examples& examples = model.task().examples();
  Array<LocalId> trained;
  for (LocalId node{}; node < share.owned; ++node) {
    if (examples.role(node) == Role::train) trained.push_back(node);
  }
  const Array<int64_t> hops = hops_along_arcs(share, trained, radius);
  const auto group_of = [&](size_t node) {
    return examples.role(node) == Role::test ? static_cast<int>(hops[node] > radius) : -1;
  };
  double beyond = 0;
  for (size_t node = 0; node < share.owned; ++node) beyond += group_of(node) == 1 ? 1 : 0;
  const std::vector<double> scores = scores_by_group(model, 2, group_of);
  return {{"labels_beyond_radius", share.comm.sum(beyond) / static_cast<double>(examples.count(Role::test))},
          {"test_metric_within", scores[0]},
          {"test_metric_beyond", scores[1]}};
}

Json sensitivity_fields(Sensitivity found) {
  const double all = std::reduce(found.nodes.begin(), found.nodes.end());
  Json fields{{"nodes_beyond_radius", found.nodes.back() / all}, {"sensitivity_beyond", found.change.back()}};
  do {
    found.nodes.pop_back();
  } while (!found.nodes.empty() && found.nodes.back() == 0);
  found.change.resize(found.nodes.size());
  fields.update({{"nodes_by_hops", found.nodes}, {"sensitivity_by_hops", found.change}});
  return fields;
}

Json cut_fields(const Share& share, const Trace::Cost& cost, uint64_t seed) {
  const NarrowestCut cut = narrowest_cut(share, seed);
  if (!cut.converged) log_note("the eigenvector has not converged, so there may be a much narrower cut");
  // Each round's widest message bounds what any edge carries. If the ledger adds up to that, all edges do.
  // What collectives carry is not counted in bits.
  const int64_t per_crossing = std::reduce(cost.widest_by_round.begin(), cost.widest_by_round.end());
  const bool exact = cost.ledger.collectives == 0 &&
                     cost.ledger.bits == per_crossing * share.facts.links * (share.facts.directed ? 1 : 2);
  return {{"gap", cut.gap},         {"cut_conductance", cut.conductance},       {"cut_edges", cut.edges},
          {"cut_nodes", cut.nodes}, {"cut_bits", cut.crossings * per_crossing}, {"cut_bits_exact", exact}};
}

Json diagnose(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const Settings& given = invocation.settings;
  const int64_t probes = given.integer_or("probes", 32, 1);
  Phases phases(invocation);
  TensorFile file = TensorFile::read(comm, given.text("weights"));
  const std::optional<Settings> saved = saved_architecture(file);
  if (!saved)
    throw InputError("{} was not saved by `train`, so it does not say what model it is of", file.label);
  Dataset data = invocation.load("data", false);
  const Subject subject = subject_of(*saved);
  const bool labelled = has_labels_for(subject, data);
  const bool one_graph = data.graph.graph_count <= 1;
  const PartitionOptions partition = invocation.partition_options();
  ModelOnData model = labelled ? ModelOnData::to_train(std::move(data), {{"model", saved->text("model")}},
                                                       partition, std::move(file))
                               : ModelOnData::to_predict(std::move(data), std::move(file), partition);
  phases.end("load");

  Json result{{"model", saved->text("model")}, {"task", saved->text("task")}};
  if (labelled) {
    model.task().choose_split({}, invocation.seed());
    result.update(fit_fields(model));
  }
  const Trace::Cost cost = model.network().predict_and_count([](const Rows& /*rows*/, Tile /*values*/) {});
  const int64_t radius = cost.set_up.rounds - model.task().rewiring().rounds + cost.ledger.rounds;
  result.update({{"radius", radius}, {"collectives", cost.ledger.collectives}});
  const bool labels_nodes = labelled && subject == Subject::node;
  if (labels_nodes && one_graph) result.update(label_reach_fields(model, radius));

  Sensitivity sensitivity = measure_sensitivity(model, {radius, probes, labels_nodes});
  if (!sensitivity.nodes.empty()) result.update(sensitivity_fields(std::move(sensitivity)));
  const std::vector<double> energies = dirichlet_energies(model);
  if (energies.empty()) log_note("this model's head reads no states of nodes, so those are not measured");
  if (!energies.empty()) result["dirichlet_energy"] = energies;
  if (const Share& share = model.task().share(); share.facts.links > 0)
    result.update(cut_fields(share, cost, invocation.seed()));
  phases.end("diagnose");
  result.update(phases.fields());
  return result;
}

Options diagnose_options() {
  Options options{
      {"weights", "FILE", "saved by train"},
      {"data", "DATA", "a file, a folder or a generated task"},
      {"probes", "N", "nodes of each graph whose input is erased, at one forward pass each (32)"}};
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> diagnose_command(
    {"diagnose",
     "Measure a trained model's underreaching, oversmoothing and oversquashing",
     "lockstep train gcn --data communities:n=3000 --save gcn.safetensors\n"
     "lockstep diagnose --weights gcn.safetensors --data communities:n=3000",
     {},
     diagnose_options(),
     diagnose});

}  // namespace
}  // namespace lockstep
