#include "experiments/commands/spectral_fields.hpp"

#include "models/structure/cheeger.hpp"
#include "models/structure/curvature.hpp"
#include "models/structure/eigenpairs.hpp"
#include "models/structure/largest_component.hpp"
#include "models/structure/members.hpp"
#include "models/structure/spectral_gap.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

using Pair = std::array<GlobalId, 2>;

class SpectralReport {
 public:
  SpectralReport(const Invocation& invocation, const Graph& graph)
      : settings_(invocation.settings),
        graph_(graph),
        partition_(invocation.partition_options()),
        solver_(SolverOptions::of(settings_, invocation.seed())),
        eigenvalues_(settings_.integer_or("eigenvalues", 6, 2, most_eigenpairs)) {}

  Json fields() && {
    const std::optional<Pair> between = named_pair();
    const SpectralGraph whole = SpectralGraph::of(graph_, Placement(graph_, partition_));
    if (settings_.flag("largest-component")) {
      const Graph part = largest_component(graph_).graph;
      add_spectra(SpectralGraph::of(
          part, Placement(part, part.facts.nodes == graph_.facts.nodes ? partition_ : by_method())));
    } else if (graph_.graph_count > 1) {
      add_gaps_of_members();
    } else {
      if (whole.components > 1)
        log_note("the graph is disconnected, so its gap is 0; see --largest-component");
      add_spectra(whole);
    }
    add_curvature(whole);
    if (between) fields_["resistance"] = resistance(whole, *between);
    fields_["converged"] = converged_;
    fields_.update(ledger_fields(ledger_));
    return std::move(fields_);
  }

 private:
  /// A saved partition fits the whole graph only.
  PartitionOptions by_method() const {
    return {partition_.method == "hash" ? "hash" : "metis", partition_.seed};
  }

  template <class Result>
  Result counted(Result result) {
    ledger_ += result.ledger;
    if constexpr (requires { result.converged; }) converged_ &= result.converged;
    return result;
  }

  std::optional<Pair> named_pair() const {
    if (!settings_.has("between")) return std::nullopt;
    const std::vector<std::string> names = split(settings_.text("between"), ',');
    if (names.size() != 2) throw InputError("--between takes two nodes, as in 0,5");
    const Array<int64_t> ids =
        graph_.names.find(graph_.comm, std::array<std::string_view, 2>{names[0], names[1]});
    for (const size_t i : {0, 1}) {
      if (ids[i] < 0) throw InputError("--between: the graph has no node {}", in_quotes(names[i]));
    }
    return Pair{global_id(ids[0]), global_id(ids[1])};
  }

  Json resistance(const SpectralGraph& graph, const Pair& ends) {
    const double value = counted(effective_resistance(graph, ends[0], ends[1], solver_)).value;
    return std::isfinite(value) ? Json(value) : Json("inf");
  }

  void add_spectra(const SpectralGraph& graph) {
    struct Keys {
      LaplacianKind kind;
      const char* gap;
      const char* values;
      const char* ratio;
    };
    double residual = 0;
    for (const Keys& keys :
         {Keys{LaplacianKind::normalised, "spectral_gap", "normalised_spectrum", "conductance"},
          Keys{LaplacianKind::combinatorial, "algebraic_connectivity", "laplacian_spectrum", "cheeger"}}) {
      solver_.kind = keys.kind;
      const Eigenpairs pairs = counted(smallest_eigenpairs(graph, eigenvalues_, solver_));
      residual = std::max(residual, pairs.residual);
      fields_[keys.gap] = pairs.values.size() < 2 ? 0 : pairs.values[1];
      fields_[keys.values] = pairs.values;
      if (pairs.values.size() >= 2) fields_[keys.ratio] = cut_fields(graph.share, keys.kind, pairs);
    }
    fields_["residual"] = residual;
  }

  Json cut_fields(const Share& share, LaplacianKind kind, const Eigenpairs& pairs) {
    const CheegerBounds bounds(share.facts, kind, pairs.values[1]);
    const Cut cut = counted(sweep_cut(share, kind, pairs.vector(1)));
    // An eigenvalue that has not converged is too large, and proves no lower bound.
    Json fields{{"lower", pairs.converged ? Json(bounds.lower) : Json()},
                {"upper", bounds.upper},
                {"sweep", cut.ratio},
                {"cut_edges", cut.edges},
                {"cut_nodes", cut.nodes}};
    if (const std::optional<double> exact = least_ratio(share, kind, cut.ratio)) {
      fields["exact"] = *exact;
      ++ledger_.collectives;
    }
    return fields;
  }

  /// Collective: the least, mean and greatest of all ranks' values, which lie within 2 of 0.
  Json summary_of(std::span<const double> values) {
    const Communicator& comm = graph_.comm;
    const auto total = static_cast<int64_t>(comm.sum(values.size()));
    const auto count = static_cast<double>(total);
    ++ledger_.collectives;
    const double sum = exact_sums<1>(comm, values.size(), total, {2 * count},
                                     [=](size_t i) { return std::array{values[i]}; })[0];
    return {{"min", comm.min(values.empty() ? HUGE_VAL : std::ranges::min(values))},
            {"mean", sum / count},
            {"max", comm.max(values.empty() ? -HUGE_VAL : std::ranges::max(values))}};
  }

  void add_gaps_of_members() {
    if (settings_.has("eigenvalues"))
      throw InputError(
          "--eigenvalues is for one graph; `embed --method spectrum` gives those of a collection");
    const Members members(graph_, partition_);
    std::vector<Solved> estimates(members.size());
    members.for_each([&](size_t member, const Graph& one, const Placement& placement) {
      estimates[member] = spectral_gap(SpectralGraph::of(one, placement), solver_);
    });
    std::vector<double> gaps;
    std::vector<Ledger> ledgers;
    for (const Solved& estimate : estimates) {
      gaps.push_back(estimate.value);
      ledgers.push_back(estimate.ledger);
    }
    ledger_ += members.total(ledgers);
    converged_ &= !graph_.comm.any(!std::ranges::all_of(estimates, &Solved::converged));
    fields_["spectral_gaps"] = summary_of(gaps);
  }

  void add_curvature(const SpectralGraph& graph) {
    if (graph_.facts.links == 0) return;
    if (!curvatures_are_affordable(graph.share))
      return log_note("the curvature is left out: the hubs share too many neighbours");
    const Communicator& comm = graph_.comm;
    EdgeCurvature least;
    Array<double> values;
    int64_t negative = 0;
    for (const EdgeCurvature& edge : counted(balanced_forman_curvatures(graph.share)).edges) {
      least = std::min(least, edge);
      values.push_back(edge.curvature);
      negative += edge.curvature < 0 ? 1 : 0;
    }
    least = std::ranges::min(comm.all_gather(least));
    fields_["curvature"] = summary_of(values);
    fields_["curvature"]["negative_edges"] = comm.sum(negative);
    const auto [low, high] = std::minmax(least.first, least.second);
    fields_["least_curved_edge"] = Json::array({graph_.names.of(comm, low), graph_.names.of(comm, high)});
    fields_["its_resistance"] = resistance(graph, {low, high});
  }

  const Settings& settings_;
  const Graph& graph_;
  PartitionOptions partition_;
  SolverOptions solver_;
  int64_t eigenvalues_;
  Json fields_ = Json::object();
  Ledger ledger_;
  bool converged_ = true;
};

}  // namespace

Options spectral_options() {
  return {{"spectral", "", "also eigenvalues, Cheeger bounds, sweep cuts and curvature"},
          {"eigenvalues", "K", "how many of the least (6)"},
          {"largest-component", "", "take the eigenvalues and cuts of that alone"},
          {"between", "U,V", "also the effective resistance between these nodes"},
          {"max-rounds", "N", "for one solver (10^10 over the graph's size)"}};
}

Json spectral_fields(Invocation& invocation, const Graph& graph) {
  require_undirected(graph, "--spectral");
  if (graph.facts.weighted) log_note("the weights play no part in the spectral fields");
  Json fields = SpectralReport(invocation, graph).fields();
  if (!fields["converged"]) {
    invocation.failure =
        "a solver has not converged: its eigenvalues are only upper bounds, or its resistance a lower one; "
        "raise --max-rounds";
  }
  return fields;
}

}  // namespace lockstep
