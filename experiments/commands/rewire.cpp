#include "experiments/cli/command.hpp"
#include "experiments/cli/own_options.hpp"
#include "experiments/cli/phases.hpp"
#include "models/structure/rewiring.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

RewiringPlan plan_of(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const RewiringMethod& method = Registry<RewiringMethod>::get(settings.text("method"));
  refuse_options_of_others(method, settings);
  RewiringPlan plan{
      .method = method.name, .seed = invocation.seed(), .partition = invocation.partition_options()};
  plan.steps = settings.integer_or("steps", plan.steps, 0);
  plan.power_steps = settings.integer_or("power-steps", plan.power_steps, 0, 1'000'000);
  plan.temperature = settings.real_or("tau", plan.temperature, 0);
  plan.max_rounds = SolverOptions::of(settings, plan.seed).max_rounds;
  if (settings.has("remove-above")) plan.remove_above = settings.real("remove-above", -2);
  if (settings.has("gap-every")) plan.gap_every = settings.integer("gap-every", 0);
  if (plan.gap_every && settings.flag("no-gap"))
    throw InputError("--gap-every and --no-gap exclude each other");
  return plan;
}

/// Every step's gap where that takes about a second, and else only the first and the last.
int64_t default_gap_every(const GraphFacts& graph, int64_t steps) {
  constexpr double affordable = 5e5;
  return static_cast<double>(graph.nodes + graph.links) * static_cast<double>(steps) <= affordable ? 1 : 0;
}

Json history_fields(const GapHistory& history) {
  if (!history.converged) {
    log_note(fmt::format(
        "a gap has not converged (residual {:.1e}), and is only an upper bound; raise --max-rounds",
        history.largest_residual));
  }
  return {{"gap_before", history.gaps.front()},
          {"gap_after", history.gaps.back()},
          {"gap_steps", history.steps},
          {"gaps", history.gaps},
          {"gap_cost", ledger_fields(history.ledger)}};
}

Json run_rewire(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const Settings& settings = invocation.settings;
  RewiringPlan plan = plan_of(invocation);
  const GraphFormat* format = nullptr;
  if (settings.has("output")) {
    format = &output_format(settings.text("output"), settings.text_or("output-format", ""));
  } else if (settings.has("output-format")) {
    throw InputError("--output-format goes with --output");
  }
  Phases phases(invocation);
  const Graph graph = invocation.load("graph", true).graph;
  phases.end("load");
  if (graph.facts.weighted) log_note("the weights play no part in rewiring; a new edge weighs 1");
  if (!plan.gap_every && !settings.flag("no-gap"))
    plan.gap_every = default_gap_every(graph.facts, plan.steps);

  const Rewired rewired = rewire(graph, plan);
  phases.end("rewire");
  if (format != nullptr) format->write(rewired.graph, settings.text("output"));
  phases.end("write");
  if (!rewired.converged)
    log_note("a resistance has not converged, so hubs were drawn too seldom; raise --max-rounds");

  Json result{{"method", plan.method}, {"nodes", graph.facts.nodes}, {"edges", rewired.graph.facts.links}};
  if (!graph.graph_of.empty()) result["graphs"] = graph.graph_count;
  result.update({{"steps", rewired.steps},
                 {"added", comm.sum<int64_t>(std::ranges::count(rewired.added, 1)) / 2},
                 {"removed", comm.sum(rewired.removed.size())},
                 {"converged", rewired.converged && rewired.history.converged}});
  if (plan.gap_every) result.update(history_fields(rewired.history));
  result.update(ledger_fields(rewired.ledger));
  result["digest"] = fmt::format("{:016x}", rewired.graph.fingerprint());
  result.update(phases.fields());
  if (plan.gap_every && graph.graph_count == 1) {
    Json& seconds = result["seconds"];
    seconds["gap"] = comm.max(rewired.gap_seconds);
    seconds["rewire"] = seconds["rewire"].get<double>() - seconds["gap"].get<double>();
  }
  return result;
}

const Register<Command> rewire_command(
    {"rewire",
     "Widen the bottlenecks of a graph, or of each graph of a collection",
     "lockstep rewire path-of-cliques:cliques=3,size=10 --method fosr --steps 50 --output wider.csv",
     {"graph", "GRAPH", "a file, a folder or a generator"},
     with_reading_options(
         {{"method", "NAME", "fosr, sdrf, rlef, grlef or another of `list rewirings`"},
          {"steps", "N", "for each graph (10)"},
          make_output_file_option("output", "", "where to write the rewired graph"),
          {"output-format", "NAME", "if the file's suffix does not tell"},
          {"gap-every", "N",
           "steps between measurements of the gap; 0: only before and after (1 if that is quick)"},
          {"no-gap", "", "do not measure the gap"},
          {"max-rounds", "N", "for one gap or resistance (10^10 over the graph's size)"}}),
     run_rewire,
     own_options_of<RewiringMethod>});

}  // namespace
}  // namespace lockstep
