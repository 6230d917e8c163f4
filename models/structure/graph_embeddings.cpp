// One vector for each graph of a collection, or for a single graph.
#include "models/structure/eigenpairs.hpp"
#include "models/structure/embedding.hpp"
#include "models/structure/members.hpp"
#include "partitions/mpi/job_memory.hpp"

namespace lockstep {
namespace {

struct Row {
  std::vector<double> values;  // padded with zeros if they are too few
  Ledger ledger;
  int64_t count = 0;  // of something worth reporting
  bool converged = true;
};

/// Collective: `row_of(graph, placement)` for each graph. The counts add up under the name `counted`.
template <class RowOf>
GraphEmbedding embed_each(const Graph& graph, const PartitionOptions& partition, size_t width,
                          const std::string& counted, const RowOf& row_of) {
  const Communicator& comm = graph.comm;
  require_undirected(graph, "this embedding");
  require_job_memory(comm, 4 * sizeof(double) * static_cast<double>(width * graph.graph_count),
                     "the embedding");
  const Members members(graph, partition);
  std::vector<Row> rows(members.size());
  members.for_each([&](size_t member, const Graph& one, const Placement& placement) {
    rows[member] = row_of(one, placement);
  });
  Array<double> values;
  std::vector<Ledger> ledgers;
  int64_t count = 0;
  for (Row& row : rows) {
    row.values.resize(width, 0);
    append(values, row.values);
    ledgers.push_back(row.ledger);
    count += members.reports() ? row.count : 0;
  }
  return {members.table(width, values),
          members.total(ledgers),
          {{counted, comm.sum(count)}},
          !comm.any(!std::ranges::all_of(rows, &Row::converged))};
}

/// No round, and one sum.
GraphEmbedding degree_histograms(const Graph& graph, const Settings& settings,
                                 const PartitionOptions& /*partition*/) {
  const auto width = static_cast<size_t>(settings.integer("dimensions", 1, 1'000'000));
  return embed_each(graph, {"block"}, width, "nodes_left_out",
                    [&](const Graph& one, const Placement& /*placement*/) {
                      std::vector<int64_t> counts(1 + width, 0);
                      for (size_t row = 0; row < one.nodes.count(); ++row)
                        ++counts[one.ports.degree(row) <= width ? one.ports.degree(row) : 0];
                      one.comm.reduce(Reduction::sum, counts);
                      return Row{{counts.begin() + 1, counts.end()}, {.collectives = 1}, counts[0]};
                    });
}

GraphEmbedding spectra(const Graph& graph, const Settings& settings, const PartitionOptions& partition) {
  const int64_t width = settings.integer("dimensions", 1, most_eigenpairs);
  SolverOptions options = SolverOptions::of(settings, partition.seed);
  options.kind = static_cast<LaplacianKind>(settings.index_of("laplacian", {"combinatorial", "normalised"}));
  return embed_each(
      graph, partition, width, "graphs_padded", [&](const Graph& one, const Placement& placement) {
        Eigenpairs pairs = smallest_eigenpairs(SpectralGraph::of(one, placement), width, options);
        return Row{std::move(pairs.values), pairs.ledger, one.facts.nodes < width ? 1 : 0, pairs.converged};
      });
}

using Entry = Register<EmbeddingMethod>;
const Entry degrees({.name = "degrees",
                     .summary = "for each graph, how many nodes have degree 1, 2, ...",
                     .options = {{"dimensions", "N", "degrees: the greatest that is counted (100)"}},
                     .defaults = {{"dimensions", "100"}},
                     .embed_graphs = degree_histograms});
const Entry spectrum({.name = "spectrum",
                      .summary = "for each graph, the least eigenvalues of its Laplacian",
                      .options = {{"dimensions", "N", "spectrum: eigenvalues (32)"},
                                  {"laplacian", "KIND",
                                   "spectrum: combinatorial (the default) or normalised"},
                                  {"max-rounds", "N", "spectrum: for one graph (10^10 over its size)"}},
                      .defaults = {{"dimensions", "32"}, {"laplacian", "combinatorial"}},
                      .embed_graphs = spectra});

}  // namespace
}  // namespace lockstep
