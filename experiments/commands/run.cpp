#include "experiments/cli/phases.hpp"
#include "experiments/commands/dry_run.hpp"
#include "experiments/data/readers/node_table.hpp"
#include "experiments/laboratory/answer_file.hpp"
#include "experiments/laboratory/conditions.hpp"
#include "experiments/laboratory/replay.hpp"
#include "experiments/laboratory/trace_files.hpp"
#include "experiments/recipes/recipe_run.hpp"
#include "partitions/graph/id_shuffle.hpp"
#include "partitions/mpi/stop_request.hpp"

namespace lockstep {
namespace {

/// Not errors, so that one script or config file can serve many algorithms.
void note_unused_options(const Algorithm& algorithm, const Settings& settings) {
  const Knowledge& knows = algorithm.declaration.knows;
  const Uses& uses = algorithm.declaration.uses;
  const bool has_rounds = algorithm.declaration.network != Network::async;
  for (const auto& [option, used] : {std::pair{"inputs", knows.input},
                                     {"source", knows.source},
                                     {"iterations", uses.iterations},
                                     {"hops", uses.hops},
                                     {"damping", uses.damping},
                                     {"max-rounds", has_rounds},
                                     {"synchroniser", has_rounds}}) {
    if (settings.has(option) && !used)
      log_note(fmt::format("--{} has no effect on {}", option, algorithm.name));
  }
}

Table<double> read_inputs(const Graph& graph, const Settings& settings) {
  if (!settings.has("inputs")) return {};
  NodeTable table(graph.comm, {settings.text("inputs")},
                  settings.has("header") ? std::optional(settings.flag("header")) : std::nullopt,
                  settings.text_or("key-column", ""));
  const Array<int64_t> ids = table.find_nodes(graph);
  table.require_one_row_each(graph, ids, true);
  auto column = find_column(table.layout().header, {"value", "input"});
  if (table.value_columns().size() == 1) column = table.value_columns().front();
  if (!column)
    throw InputError("{} has several columns of values, and none is called 'value'", table.label());
  return Table<double>::scattered(graph.comm, graph.nodes, 1, ids, table.exact_numbers(*column));
}

Parameters read_parameters(const Settings& settings) {
  Parameters parameters;
  if (settings.has("iterations")) parameters.iterations = settings.integer("iterations", 0, int64_t{1} << 40);
  if (settings.has("hops")) parameters.hops = settings.integer("hops", 0, int64_t{1} << 40);
  parameters.damping = settings.real_or("damping", parameters.damping, 0, 1);
  return parameters;
}

int64_t round_cap(const Settings& settings, int64_t usual, const Parameters& parameters,
                  const Faults& faults) {
  if (settings.has("max-rounds")) return std::min(settings.integer("max-rounds", 0), never - 1);
  int64_t last_fault = faults.any() ? faults.last_round : 0;
  for (const Faults::Event& event : faults.events) last_fault = std::max(last_fault, event.round);
  return usual + parameters.iterations.value_or(0) + last_fault;
}

void shuffle_ids(const IdShuffle& shuffle, Share& share, RunOptions& options) {
  shuffle.apply(share);
  for (GlobalId* const id : {&options.source, &options.traced_node}) *id = shuffle.shuffled(*id);
  for (Faults::Event& event : options.faults.events) {
    for (GlobalId* const id : {&event.node, &event.other}) *id = shuffle.shuffled(*id);
  }
}

void restore_ids(const IdShuffle& shuffle, Share& share, Outcome& outcome) {
  shuffle.undo(share);
  map_ids(outcome.answer, [&](GlobalId id) { return shuffle.given(id); });
  for (LoggedMessage& message : outcome.observed.messages) {
    for (GlobalId* const id : {&message.sender, &message.receiver}) *id = shuffle.given(*id);
  }
}

using NameOf = std::function<std::string(GlobalId)>;

/// Collective. Empty if nothing is wrong.
std::string what_broke(const Verdict& verdict, const NameOf& name_of) {
  if (verdict.valid) return "";
  const std::string place = verdict.node == no_node ? "" : " at node " + name_of(verdict.node);
  const std::string others =
      verdict.objections > 1 ? fmt::format(" (the checker objects at {} nodes)", verdict.objections) : "";
  return fmt::format("the answer is invalid{}: {}{}", place, verdict.reason, others);
}

std::string caps_of(const Algorithm& algorithm, const Question& question) {
  const RunOptions& options = question.options;
  std::string events =
      fmt::format("{} events (--max-events)", options.asynchrony.budget_for(question.share.facts));
  if (algorithm.declaration.network == Network::async) return events;
  return fmt::format("{} rounds (--max-rounds){}", options.max_rounds,
                     options.asynchrony.max_events ? " or " + events : "");
}

Json outcome_fields(const Question& question, const Outcome& outcome, const Verdict& verdict,
                    bool reports_faults) {
  Json fields = ledger_fields(outcome.ledger);
  if (question.options.congestion == Congestion::measure)
    fields["least_bandwidth"] = outcome.ledger.max_message_bits;
  if (question.options.network == Network::async)
    fields.update({{"ticks", outcome.timing.ticks}, {"events", outcome.timing.events}});
  if (const Ledger& overhead = outcome.timing.overhead; overhead != Ledger{})
    fields["overhead"] = {
        {"messages", overhead.messages}, {"bits", overhead.bits}, {"collectives", overhead.collectives}};
  if (reports_faults) {
    fields.update({{"lost_messages", outcome.observed.lost_messages},
                   {"crashed_nodes", outcome.observed.crashed_nodes},
                   {"objections", verdict.objections}});
  }
  fields.update({{"finished", outcome.finished}, {"valid", outcome.finished && verdict.valid}});
  for (const auto& [name, figure] : verdict.figures)
    fields[name] = std::visit([](auto value) { return Json(value); }, figure);
  return fields;
}

Json run(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const Settings& settings = invocation.settings;
  const Runnable runnable = find_runnable(comm, settings.text("algorithm"));
  const Algorithm& algorithm = runnable.algorithm;
  note_unused_options(algorithm, settings);
  if (settings.has("output")) require_answer_format(algorithm, settings.text("output"));
  const StopListener warnings(settings);
  if (settings.flag("dry-run")) return dry_run(invocation, algorithm.footprint);
  Phases phases(invocation);

  Dataset data = invocation.load("graph", !runnable.take_data);
  Graph& graph = data.graph;
  if (algorithm.uses_weights) graph.require_resolved_weights();
  const Parameters parameters = read_parameters(settings);
  RunOptions options = read_conditions(invocation, graph, algorithm.declaration);
  options.max_rounds =
      round_cap(settings, algorithm.round_cap(graph.facts.nodes), parameters, options.faults);
  require_model(algorithm.declaration, options, graph.facts);
  require_replayable(settings, graph.facts, options.network != Network::async);
  if (options.trace) make_folder(comm, settings.text("trace"));
  const Table<double> all_inputs = read_inputs(graph, settings);
  phases.end("load");

  Share share = partition_and_distribute(graph, invocation.partition_options());
  const Array<double> inputs =
      all_inputs.empty() ? Array<double>() : all_inputs.fetch(comm, share.owned_ids());
  options.inputs = inputs;
  if (runnable.take_data) runnable.take_data(data, all_inputs, share);
  std::optional<IdShuffle> shuffle;
  if (settings.text_or("ids", "") == "shuffled")
    shuffle_ids(shuffle.emplace(options.seed, share.facts.nodes), share, options);
  const Wiring wiring = Wiring::for_broadcasts(share);
  phases.end("partition");

  const Question question{share, parameters, options};
  const NameOf name_of = [&](GlobalId node) {
    return in_quotes(graph.names.of(comm, shuffle ? shuffle->given(node) : node));
  };
  Outcome outcome;
  try {
    outcome = algorithm.run(wiring, question);
  } catch (const NodeFailure& failure) {
    throw RunError("node {}, {} {}: {}", name_of(failure.node),
                   algorithm.declaration.network == Network::async ? "at tick" : "in round", failure.round,
                   failure.what());
  }
  phases.end_work("run", share);

  // Faults often keep a program from ever finishing; what it has by then is still worth judging.
  const bool judged = outcome.finished || has_fault_options(settings);
  const Verdict verdict = judged ? algorithm.check(question, outcome.answer) : Verdict();
  phases.end("check");
  invocation.failure = what_broke(verdict, name_of);
  if (!outcome.finished) {
    invocation.failure =
        fmt::format("{} did not finish within {}{}", algorithm.name, caps_of(algorithm, question),
                    invocation.failure.empty() ? "" : ", and " + invocation.failure);
  }
  const Json replay =
      settings.flag("replay") ? replay_of_rounds(algorithm, wiring, question, graph.names, shuffle) : Json();
  if (shuffle) restore_ids(*shuffle, share, outcome);
  if (settings.has("output") && judged)
    write_answer(share, graph.names, outcome.answer, settings.text("output"));
  if (options.trace) write_trace(share, graph.names, outcome.observed, settings.text("trace"));

  Json result{{"algorithm", algorithm.name}, {"nodes", share.facts.nodes}, {"edges", share.facts.links}};
  result.update(outcome_fields(question, outcome, verdict, has_fault_options(settings)));
  result["digest"] = fmt::format("{:016x}", digest_of(share, outcome.answer));
  result.update(phases.fields());
  if (!replay.is_null()) result["replay"] = replay;
  return result;
}

std::vector<std::string> list_recipe_paths(const std::string& name, const Settings& /*settings*/) {
  if (Registry<Algorithm>::has(name)) return {};
  return {name};
}

Options run_options() {
  Options options{
      {"graph", "GRAPH", "a file, a folder or a generator"},
      {"source", "NODE", "where a search starts (the first node)"},
      {"inputs", "FILE", "a table of each node's input"},
      {"iterations", "N", "for pagerank (20), label-propagation (10) and wl (until stable)"},
      {"hops", "K", "the radius of a ball (2)"},
      {"damping", "D", "for pagerank (0.85)"},
      {"max-rounds", "N", "the cap on rounds (for most, 4 n + 10000, after the iterations and faults)"},
      make_output_file_option("output", answer_suffixes, "write the answer, as .csv, .tsv or .npy"),
      time_limit_option(),
      dry_run_option(),
      profile_option(),
      replay_option()};
  append(options, under_heading("Model of computation, faults and traces", condition_options()));
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> run_command(
    {"run", "Run a designed node program and check its answer",
     "mpirun -np 2 lockstep run bfs --graph grid:rows=100,cols=100 --source 0",
     make_input_option({"algorithm", "ALGORITHM", "see `list algorithms`; or a recipe file from `explain`"},
                       list_recipe_paths),
     run_options(), run});

}  // namespace
}  // namespace lockstep
