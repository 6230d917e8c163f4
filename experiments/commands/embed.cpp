#include "experiments/cli/command.hpp"
#include "experiments/cli/own_options.hpp"
#include "experiments/cli/phases.hpp"
#include "experiments/training/trainer.hpp"
#include "models/structure/embedding.hpp"
#include "partitions/io/npy.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

void scale_rows_to_length_one(Table<float>& table) {
  for (int64_t index = table.rows.begin(); index < table.rows.end(); ++index) {
    const std::span row(table.row(index), table.width);
    const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    for (float& value : row) value = length > 0 ? static_cast<float>(value / length) : 0;
  }
}

/// Collective: how well a linear model tells the labels from the vectors alone. For classes that is logistic
/// regression, stopped at the epoch that is best on validation.
Json evaluation(Dataset data, Table<float> vectors, uint64_t seed) {
  scale_rows_to_length_one(vectors);
  data.node_features = {.numbers = std::move(vectors)};
  Settings settings{{"model", "mlp"},  {"task", "node"},    {"layers", "1"},      {"head", "none"},
                    {"encoder", "no"}, {"normalise", "no"}, {"dropout", "0"},     {"weight-decay", "0.0001"},
                    {"lr", "0.05"},    {"epochs", "200"},   {"select", "metric"}, {"edge-weights", "no"}};
  fill_defaults(settings, Registry<Model>::get("mlp"), Subject::node);
  const auto task = Task::of(std::move(data), settings, {"block", seed}, true);
  LearnedNetwork network(*task, settings);
  const RunRecord run = train(network, *task, settings, {.seed = seed}).front();
  const std::string& metric = settings.text("metric");
  const auto score = [&](const auto& metrics) { return metrics.contains(metric) ? metrics.at(metric) : NAN; };
  return {{"metric", metric},
          {"test_metric", score(run.test_metrics)},
          {"valid_metric", score(run.validation_metrics)}};
}

/// The labels of a collection's graphs as those of nodes without edges.
Dataset graphs_as_nodes(Dataset data) {
  data.graph = build_graph(data.graph.comm, {}, NodeNames(data.graph.graph_count, 0));
  data.labels_graphs = false;
  data.edge_features = {};
  data.edge_weights = {};
  return data;
}

Json embed_graphs(Invocation& invocation, const EmbeddingMethod& method, Dataset data, Phases& phases) {
  const Communicator& comm = invocation.comm;
  const Settings& settings = invocation.settings;
  const GraphEmbedding embedding = method.embed_graphs(data.graph, settings, invocation.partition_options());
  phases.end("embed");
  write_npy(comm, settings.text("output"), embedding.vectors);
  phases.end("write");
  if (!embedding.converged)
    invocation.failure =
        "a spectrum has not converged, and its values are only upper bounds; raise --max-rounds";

  Json result{{"rows", embedding.vectors.rows.total()}, {"columns", embedding.vectors.width}};
  for (const auto& [name, count] : embedding.counts) result[name] = count;
  result["converged"] = embedding.converged;
  constexpr int64_t fewest_to_split = 10;
  if (settings.flag("evaluate") && data.labels_graphs && !data.labels.empty() &&
      data.graph.graph_count >= fewest_to_split) {
    result.update(
        evaluation(graphs_as_nodes(std::move(data)), embedding.vectors.as<float>(), invocation.seed()));
    phases.end("evaluate");
  }
  result.update(ledger_fields(embedding.ledger));
  result.update(phases.fields());
  return result;
}

Json embed_nodes(Invocation& invocation, const EmbeddingMethod& method, Dataset data, Phases& phases) {
  const Communicator& comm = invocation.comm;
  const Settings& settings = invocation.settings;
  const bool evaluates = settings.flag("evaluate") && !data.labels.empty() && !data.labels_graphs;
  Embedding embedding;
  {
    Graph graph = evaluates ? data.graph : std::move(data.graph);
    const Share share = partition_and_distribute(graph, invocation.partition_options());
    phases.end("partition");
    embedding = method.embed(share, settings, invocation.seed());
  }
  phases.end("embed");
  write_npy(comm, settings.text("output"), embedding.vectors);
  phases.end("write");

  Json result{{"rows", embedding.vectors.rows.total()}, {"columns", embedding.vectors.width}};
  for (const auto& [name, count] : embedding.counts) result[name] = count;
  if (evaluates) {
    result.update(evaluation(std::move(data), std::move(embedding.vectors), invocation.seed()));
    phases.end("evaluate");
  }
  result.update(ledger_fields(embedding.ledger));
  if (embedding.set_up != Ledger{}) result["set_up"] = ledger_fields(embedding.set_up);
  result.update(phases.fields());
  for (const auto& [phase, time] : embedding.seconds) result["seconds"][phase] = comm.max(time);
  return result;
}

Json embed(Invocation& invocation) {
  Settings& settings = invocation.settings;
  const EmbeddingMethod& method = Registry<EmbeddingMethod>::get(settings.text("method"));
  refuse_options_of_others(method, settings);
  const bool asked_to_evaluate = settings.flag("evaluate");
  settings.fill_from(method.defaults).fill_from({{"evaluate", "yes"}});
  settings.text("output");  // throws now if it is missing
  Phases phases(invocation);
  Dataset data = invocation.load("graph", false);
  if (data.graph.facts.nodes == 0) throw InputError("the graph has no node to embed");
  data.node_features = {};
  phases.end("load");
  Json result{{"method", method.name}};
  result.update(
      (method.embed != nullptr ? embed_nodes : embed_graphs)(invocation, method, std::move(data), phases));
  if (asked_to_evaluate && !result.contains("test_metric"))
    log_note("--evaluate had no effect: what was embedded has no labels, or too few");
  return result;
}

Options embed_options() {
  Options options{
      {"method", "NAME", "see `list embeddings`"},
      make_output_file_option(
          "output", ".npy", "the vectors as .npy, a row per node in the order of their names, or per graph"),
      {"evaluate", "yes|no", "if what is embedded has labels, fit a linear model to them (yes)"}};
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> embed_command(
    {"embed",
     "Give each node or each graph a vector, from the graph's structure alone",
     "lockstep embed communities:n=1000 --method deepwalk --output vectors.npy",
     {"graph", "GRAPH", "a file, a folder, a generator or a generated task"},
     embed_options(),
     embed,
     own_options_of<EmbeddingMethod>});

}  // namespace
}  // namespace lockstep
