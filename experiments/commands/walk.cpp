#include "experiments/cli/phases.hpp"
#include "experiments/laboratory/conditions.hpp"
#include "experiments/laboratory/replay.hpp"
#include "partitions/io/npy.hpp"
#include "partitions/io/output_file.hpp"
#include "runtime/walkers/walk_engine.hpp"

namespace lockstep {
namespace {

using Goal = WalkPlan::Goal;

WalkPlan read_plan(const Settings& settings, const Graph& graph) {
  constexpr int64_t most = std::numeric_limits<int32_t>::max();
  const auto count = [&](const std::string& key, int64_t absent) {
    return settings.integer_or(key, absent, 1, most);
  };
  const auto node = [&](const char* key, GlobalId absent) {
    return settings.has(key) ? find_node(graph, settings.text(key), key) : absent;
  };
  if (!settings.has("length")) {
    if (settings.has("output")) throw InputError("--output needs walks of one --length");
    return {.walks = count("walks", 100),
            .source = node("source", global_id(0)),
            .steps = count("max-steps", 1'000'000),
            .goal = settings.has("target") ? Goal::hit : Goal::cover,
            .target = node("target", no_node)};
  }
  for (const char* const key : {"target", "max-steps"}) {
    if (settings.has(key)) throw InputError("--length and --{} exclude each other", key);
  }
  const int64_t starts = settings.has("source") ? 1 : graph.facts.nodes;
  return {.walks = settings.integer_or("walks", 1, 1, never / starts) * starts,
          .source = node("source", no_node),
          .steps = count("length", 1) - 1,
          .records_paths = settings.has("output") || settings.flag("replay")};
}

/// Collective. The sums are of integers, so that no layout rounds them differently.
Json time_fields(const Communicator& comm, const Array<int64_t>& times) {
  const auto count = static_cast<long double>(comm.sum(times.size()));
  const long double mean = comm.sum(std::reduce(times.begin(), times.end())) / count;
  std::array<int64_t, 2> squares{};  // above and below 2^31
  for (const int64_t time : times) {
    squares[0] += time * time >> 31;
    squares[1] += time * time & INT32_MAX;
  }
  comm.reduce(Reduction::sum, squares);
  const long double spread = std::max(0.0L, squares[0] * 0x1p31L + squares[1] - count * mean * mean);
  return {{"mean", static_cast<double>(mean)},
          {"standard_error",
           count > 1 ? Json(static_cast<double>(std::sqrt(spread / (count - 1) / count))) : Json()},
          {"least", comm.min(times.empty() ? never : std::ranges::min(times))},
          {"most", comm.max(times.empty() ? 0 : std::ranges::max(times))}};
}

std::string why_unfinished(const WalkPlan& plan, const WalkOutcome& outcome) {
  const char* const goal = plan.goal == Goal::hit ? "reach the target" : "cover the graph";
  if (outcome.stuck > 0) {
    return fmt::format("{} of {} walks cannot {}: they came to a node with no way out", outcome.stuck,
                       plan.walks, goal);
  }
  return fmt::format("{} of {} walks did not {} within {} steps; if they can at all, raise --max-steps",
                     outcome.out_of_steps, plan.walks, goal, plan.steps);
}

Json walk(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const Settings& settings = invocation.settings;
  const std::string walker = settings.text_or("walker", "uniform");
  const WalkRule rule = WalkerKind::rule_of(walker);
  Phases phases(invocation);
  Graph graph = invocation.load("graph", true).graph;
  if (graph.facts.nodes == 0) throw InputError("the graph has no node to start from");
  const WalkPlan plan = read_plan(settings, graph);
  require_replayable(settings, graph.facts, plan.records_paths, plan.walks);
  phases.end("load");
  const Share share = partition_and_distribute(graph, invocation.partition_options());
  phases.end("partition");
  const WalkEngine engine(share, rule, invocation.seed());
  const WalkOutcome outcome = engine.run(plan);
  phases.end_work("run", share);
  if (settings.has("output")) write_npy(comm, settings.text("output"), outcome.paths);

  Json result{{"walker", walker}, {"walks", plan.walks}, {"steps", outcome.steps}, {"stuck", outcome.stuck}};
  if (plan.goal != Goal::none) {
    // The mean of only the walks that finished would be too low.
    const bool finished = outcome.stuck + outcome.out_of_steps == 0;
    result["finished"] = finished;
    if (finished) {
      result[plan.goal == Goal::hit ? "hitting_time" : "cover_time"] = time_fields(comm, outcome.goal_times);
    } else {
      invocation.failure = why_unfinished(plan, outcome);
    }
  }
  result.update(ledger_fields(outcome.ledger));
  result["set_up"] = ledger_fields(engine.set_up());
  result.update(phases.fields());
  if (settings.flag("replay")) result["replay"] = replay_of_walks(share, graph.names, outcome.paths);
  return result;
}

const Register<Command> walk_command(
    {"walk",
     "Send designed walkers through a graph: cover times, hitting times, or the walks themselves",
     "lockstep walk ring:n=100 --walks 1000",
     {"graph", "GRAPH", "a file, a folder or a generator"},
     with_reading_options(
         {{"walker", "WALKER", "such as node2vec:p=1,q=0.5; see `list walkers` (uniform)"},
          {"source", "NODE", "where walks start (the first node; with --length, every node)"},
          {"target", "NODE", "measure the time to reach it, instead of the time to cover the graph"},
          {"max-steps", "N", "the budget of each such walk (1000000)"},
          {"length", "N", "take walks of so many nodes instead"},
          {"walks", "N", "from each start (100; with --length, 1)"},
          make_output_file_option("output", ".npy",
                                  "with --length: the walks as .npy, a row of node ids each"),
          profile_option(),
          replay_option()}),
     walk});

}  // namespace
}  // namespace lockstep
