#include "experiments/laboratory/conditions.hpp"

#include "experiments/laboratory/trace_files.hpp"
#include "partitions/support/text.hpp"
#include "runtime/events/delays.hpp"

namespace lockstep {
namespace {

void read_model(const Settings& settings, RunOptions& options) {
  const std::vector<std::string> namings{"given", "shuffled", "none"};
  if (settings.has("network"))
    options.network =
        static_cast<Network>(settings.index_of("network", {"local", "congest", "stone-age", "async"}));
  if (settings.has("congestion"))
    options.congestion =
        static_cast<Congestion>(settings.index_of("congestion", {"refuse", "measure", "split"}));
  if (settings.has("bandwidth"))
    options.bandwidth = settings.integer("bandwidth", options.congestion == Congestion::split ? 1 : 0);
  for (const char* const option : {"bandwidth", "congestion"}) {
    if (settings.has(option) && options.network == Network::local)
      throw InputError("--network local has no --{}", option);
  }
  options.broadcast_only = settings.flag("broadcast-only");
  options.anonymous = settings.has("ids") && settings.choice("ids", namings) == "none";
  if (settings.has("ports")) options.ports = static_cast<PortNumbers>(settings.index_of("ports", namings));
}

Asynchrony read_asynchrony(const Settings& settings, bool asynchronous) {
  for (const char* const option : {"delays", "fifo", "synchroniser", "max-events"}) {
    if (settings.has(option) && !asynchronous) throw InputError("--{} needs --network async", option);
  }
  Asynchrony asynchrony{.delays = settings.text_or("delays", "uniform"),
                        .fifo = !settings.has("fifo") || settings.flag("fifo")};
  // Bad delays are refused now, rather than after partitioning.
  [[maybe_unused]] const Delays checked(asynchrony.delays);
  if (settings.has("synchroniser"))
    asynchrony.synchroniser =
        static_cast<Asynchrony::Synchroniser>(settings.index_of("synchroniser", {"alpha", "beta"}));
  if (settings.has("max-events")) asynchrony.max_events = settings.integer("max-events", 0);
  return asynchrony;
}

void read_fault_rounds(const std::string& text, Faults& faults) {
  const auto [first, last] = split_range(text);
  faults.first_round = to_integer(first).value_or(-1);
  faults.last_round = to_integer(last).value_or(-1);
  if (faults.first_round < 0 || faults.last_round < faults.first_round ||
      faults.last_round > Faults::latest_round)
    throw InputError("--fault-round must be a round or a range of them, such as 2..10, not {}",
                     in_quotes(text));
}

Faults read_faults(const Settings& settings, const Graph& graph) {
  const auto chance = [&](const char* option) { return settings.real_or(option, 0, 0, 1); };
  Faults faults{chance("loss"), chance("crash"), chance("fail-edges"), chance("late-edges")};
  if (settings.has("fault-round")) {
    if (!settings.has("crash") && !settings.has("fail-edges") && !settings.has("late-edges"))
      throw InputError("--fault-round needs --crash, --fail-edges or --late-edges");
    read_fault_rounds(settings.text("fault-round"), faults);
  } else if (faults.appear > 0) {
    throw InputError("--late-edges needs --fault-round, the round in which they appear");
  }
  if (settings.has("faults")) faults.events = read_fault_table(graph, settings.text("faults"));
  return faults;
}

}  // namespace

GlobalId find_node(const Graph& graph, std::string_view name, const char* role) {
  const int64_t id = graph.names.find(graph.comm, std::span(&name, 1)).front();
  if (id >= 0) return global_id(id);
  const auto end = [&](int64_t which) { return in_quotes(graph.names.of(graph.comm, global_id(which))); };
  const std::string first = graph.facts.nodes > 0 ? end(0) : "";
  throw InputError(
      "the {} node {} is not in the graph{}", role, in_quotes(name),
      first.empty() ? "" : fmt::format(", whose nodes run from {} to {}", first, end(graph.facts.nodes - 1)));
}

Options condition_options() {
  return {
      {"network", "local|congest|stone-age|async", "the model of computation (the program's own)"},
      {"bandwidth", "BITS", "per edge, direction and round (the larger of 64 and 4 log n)"},
      {"congestion", "refuse|measure|split", "what becomes of a message over the bandwidth (refuse)"},
      {"delays", "KIND[:...]", "constant, uniform, normal or exponential, in ticks (uniform:min=1,max=10)"},
      {"fifo", "yes|no", "whether asynchronous links keep their messages in order (yes)"},
      {"synchroniser", "alpha|beta", "what runs a synchronous program on an asynchronous network (beta)"},
      {"max-events", "N", "the budget of an asynchronous program (500 per node and edge, and 10 million)"},
      {"broadcast-only", "", "a node sends the same to all its neighbours"},
      {"ids", "given|shuffled|none", "the nodes' ids (given)"},
      {"ports", "given|shuffled|none", "the ports' numbers (given: in the order of the neighbours' ids)"},
      {"loss", "P", "the chance that a message is lost"},
      {"crash", "P", "the chance that a node crashes"},
      {"fail-edges", "P", "the chance that an edge fails"},
      {"late-edges", "P", "the chance that an edge appears late"},
      {"fault-round", "R|LO..HI", "when nodes crash and edges fail or appear (1)"},
      {"faults", "FILE", "a table of round, event (crash, fail or appear), node and other"},
      make_output_directory_option("trace",
                                   "write tables of the rounds, the finishing rounds and the busiest edges",
                                   list_trace_paths),
      {"trace-node", "NODE", "add every message to or from this node to the trace"}};
}

bool has_fault_options(const Settings& settings) {
  return std::ranges::any_of(std::array{"loss", "crash", "fail-edges", "late-edges", "faults"},
                             [&](const char* option) { return settings.has(option); });
}

RunOptions read_conditions(const Invocation& invocation, const Graph& graph, const Declaration& program) {
  const Settings& settings = invocation.settings;
  RunOptions options{
      .seed = invocation.seed(),
      .source = settings.has("source") ? find_node(graph, settings.text("source"), "source") : global_id(0),
      .faults = read_faults(settings, graph),
      .trace = settings.has("trace")};
  if (program.network == Network::async) options.network = Network::async;
  read_model(settings, options);
  if (settings.has("congestion")) options.bandwidth = options.bandwidth_for(graph.facts.nodes);
  options.asynchrony = read_asynchrony(settings, options.network == Network::async);
  if (settings.has("trace-node")) {
    if (!options.trace) throw InputError("--trace-node needs --trace DIR");
    options.traced_node = find_node(graph, settings.text("trace-node"), "traced");
  }
  return options;
}

}  // namespace lockstep
