#include "experiments/studies/scaling.hpp"

#include <bit>
#include <set>

#include "experiments/cli/arguments.hpp"
#include "experiments/cli/records.hpp"
#include "models/algorithm.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

const char* input_of(const Run& run) { return run.command == "train" ? "data" : "graph"; }

/// What all of the study's runs have in common.
Run common_run(const Settings& settings) {
  const std::string& program = settings.text("program");
  Run run{settings.has("data") ? "train" : program == "walk" ? "walk" : "run", {{"profile", "true"}}};
  if (!settings.has(input_of(run)))
    throw InputError("scale needs --graph for an algorithm or for walk, or --data for a model");
  if (run.command == "train") run.settings.set("model", Registry<Model>::get(program).name);
  if (run.command == "run") run.settings.set("algorithm", Registry<Algorithm>::get(program).name);
  const Options taken = all_options(Registry<Command>::get(run.command));
  Options passed = program_options();
  append(passed, Options{{"seed"}, {"node-cost"}});
  for (const Option& option : passed) {
    if (!settings.has(option.name)) continue;
    if (option.name != input_of(run) && !std::ranges::contains(taken, option.name, &Option::name))
      throw InputError("--{} is not an option of {}", option.name, run.command);
    run.settings.set(option.name, settings.text(option.name));
  }
  return run;
}

/// The generator with one parameter raised, so that the graph is `factor` times as large.
std::string grown(const std::string& spec, const std::string& parameter, int factor) {
  const std::string name = Settings::spec_name(spec);
  std::vector<std::string> items = split(spec.substr(std::min(name.size() + 1, spec.size())), ',');
  const auto item = std::ranges::find_if(
      items, [&](const std::string& text) { return trimmed(text).starts_with(parameter + "="); });
  if (item == items.end()) {
    for (std::string& text : items) text = std::string(trimmed(text.substr(0, text.find('='))));
    throw InputError("--weak names a generator's parameter, and {} has no {}; {}", in_quotes(spec),
                     in_quotes(parameter), suggest(parameter, items));
  }
  const int64_t size =
      Settings::of_spec(name + ":" + *item, {parameter}).integer(parameter, 1, int64_t{1} << 32);
  const bool is_exponent = name == "hypercube" || (name == "rmat" && parameter == "scale");
  if (is_exponent && !std::has_single_bit(static_cast<unsigned>(factor)))
    throw InputError("{} grows by doubling, so it cannot be scaled to {} cores", name, factor);
  *item = fmt::format("{}={}", parameter,
                      is_exponent ? size + std::countr_zero(static_cast<unsigned>(factor)) : size * factor);
  return name + ":" + joined(items, ",");
}

/// Empty if there is none.
std::string difference(const Json& first, const Json& second, bool in_batches) {
  for (const char* const key :
       {"digest", "rounds", "messages", "bits", "steps", "cover_time", "hitting_time"}) {
    const Json one = first.value(key, Json());
    const Json other = second.value(key, Json());
    if (one != other) return fmt::format("{} {} against {}", key, json_text(one), json_text(other));
  }
  // Training drifts with the order of summation, from its second step on.
  const double tolerance = in_batches ? 1e-2 : 1e-5;
  const Json::json_pointer loss("/losses/0");
  const double one = first.value(loss, 0.0);
  const double other = second.value(loss, 0.0);
  if (std::abs(one - other) <= tolerance * std::abs(one)) return "";
  return fmt::format("a first epoch's loss of {:g} against {:g}", one, other);
}

Json make_scaling_row(const Layout& layout, const Layout& base, bool weak) {
  const Json& result = layout.median();
  const Json& profile = result.at("profile");
  Json row{{"ranks", layout.ranks}, {"threads", layout.threads}, {"partitioner", layout.partitioner}};
  if (weak) row["input"] = layout.runs.front().settings.text(input_of(layout.runs.front()));
  row.update({{"seconds", work_seconds(result)},
              {"fastest", work_seconds(layout.results.front())},
              {"slowest", work_seconds(layout.results.back())}});
  row.update(gain_fields(base, layout.cores(), work_seconds(result), weak));
  row.update({{"peak_rank_mb", profile.at("memory_mb").at("max").get<int64_t>()},
              {"mpi_bytes", profile.at("mpi").at("bytes")},
              {"model_bits", result.at("bits")},
              {"oversubscribed", profile.at("oversubscribed")}});
  return row;
}

}  // namespace

double work_seconds(const Json& result) {
  const Json& seconds = result.at("seconds");
  return seconds.at(seconds.contains("train") ? "train" : "run");
}

Options program_options() {
  // Those of `scale` itself, and those that would make a run write files or resume from them.
  std::set<std::string> seen{"profile", "time-limit", "dry-run", "replay", "trace-node", "checkpoint-every"};
  Options options{{"graph", "GRAPH", "for an algorithm, or for walk"}, {"data", "DATA", "for a model"}};
  for (const Option& option : options) seen.insert(option.name);
  for (const Option& option : all_options({})) seen.insert(option.name);
  for (const char* const command : {"run", "walk", "train"}) {
    for (const Option& option : all_options(Registry<Command>::get(command))) {
      if (!option.is_output && seen.insert(option.name).second) options.push_back(make_hidden_option(option));
    }
  }
  return options;
}

std::vector<int> counts_in(const Settings& settings, const std::string& key, int least, int most) {
  std::set<int> counts;
  for (const std::string& item : split(settings.text(key), ','))
    counts.insert(static_cast<int>(Settings{{key, std::string(trimmed(item))}}.integer(key, least, most)));
  if (counts.empty()) throw InputError("--{} needs at least one number", key);
  return {counts.begin(), counts.end()};
}

std::vector<Layout> plan_layouts(const Settings& settings) {
  const Run common = common_run(settings);
  Settings lists = settings;
  lists.fill_from({{"ranks", "1,2"},
                   {"thread-counts", settings.text_or("threads", "1")},
                   {"partitioners", settings.text_or("partitioner", "metis")},
                   {"repeats", "3"}});
  if (settings.has("forecast")) lists.set("ranks", "1,2," + lists.text("ranks"));
  const std::vector<std::string> partitioners = split(lists.text("partitioners"), ',');
  if (partitioners.empty()) throw InputError("--partitioners needs at least one name");
  std::vector<Layout> layouts;
  for (const int ranks : counts_in(lists, "ranks", 1, 1 << 20)) {
    for (const int threads : counts_in(lists, "thread-counts", 1, 1024)) {
      // On one rank all partitions are the same.
      for (const std::string& partitioner :
           std::span(partitioners).first(ranks == 1 ? 1 : partitioners.size()))
        layouts.push_back({ranks, threads, std::string(trimmed(partitioner))});
    }
  }
  std::ranges::stable_sort(layouts, {}, &Layout::cores);
  for (Layout& layout : layouts) {
    Run run = common;
    run.ranks = layout.ranks;
    run.settings.set("threads", std::to_string(layout.threads));
    run.settings.set("partitioner", layout.partitioner);
    if (settings.has("weak"))
      run.settings.set(input_of(run),
                       grown(settings.text(input_of(run)), settings.text("weak"), layout.cores()));
    for (; run.repeat < lists.integer("repeats", 1, 1000); ++run.repeat) layout.runs.push_back(run);
  }
  return layouts;
}

void require_same_answers(const std::vector<Layout>& layouts) {
  std::map<std::string, const Layout*> first_on;
  for (const Layout& layout : layouts) {
    const Run& run = layout.runs.front();
    const Layout& first = *first_on.emplace(run.settings.text(input_of(run)), &layout).first->second;
    for (const Json& result : layout.results) {
      if (const std::string found = difference(first.results.front(), result, layout.in_batches);
          !found.empty()) {
        throw RunError("the answers of {} and {} differ, so their times are not compared: {}", first.name(),
                       layout.name(), found);
      }
    }
  }
}

Json gain_fields(const Layout& base, int cores, double seconds, bool weak) {
  const double faster = work_seconds(base.median()) / seconds;
  const double larger = static_cast<double>(cores) / base.cores();
  return {{"speedup", weak ? faster * larger : faster}, {"efficiency", weak ? faster : faster / larger}};
}

Json scaling_fields(const std::vector<Layout>& layouts, bool weak) {
  Json fields{{"rows", Json::array()}, {"phases", Json::array()}, {"traffic", Json::array()}};
  for (const Layout& layout : layouts) {
    const Json& profile = layout.median().at("profile");
    fields["rows"].push_back(make_scaling_row(layout, layouts.front(), weak));
    for (const char* const phase : {"load", "partition", "compute", "pack", "wait", "allreduce"})
      fields["phases"].push_back(
          {{"layout", layout.name()}, {"phase", phase}, {"seconds", profile.at(phase)}});
    if (layout.ranks == 1) continue;
    Json traffic{{"layout", layout.name()}};
    traffic.update(profile.at("mpi"));
    traffic.update(profile.at("traffic"));
    fields["traffic"].push_back(traffic);
  }
  return fields;
}

}  // namespace lockstep
