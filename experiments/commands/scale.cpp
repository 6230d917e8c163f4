#include "experiments/studies/batch_script.hpp"
#include "experiments/studies/forecast.hpp"
#include "experiments/studies/run_files.hpp"
#include "experiments/studies/scaling.hpp"
#include "models/algorithm.hpp"
#include "partitions/io/file_lock.hpp"
#include "partitions/mpi/stop_request.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;
constexpr int most_forecast_ranks = 4096;

/// The folder that the user named, or one that lasts as long as this does.
class StudyPlace {
 public:
  explicit StudyPlace(const Settings& settings)
      : path_(settings.text_or("sbatch", settings.text_or("output", ""))), temporary_(path_.empty()) {
    if (settings.has("sbatch") && settings.has("output"))
      throw InputError("--sbatch and --output exclude each other; the records go beside the scripts");
    if (temporary_) path_ = fs::temp_directory_path() / "lockstep-XXXXXX";
    if (temporary_ && mkdtemp(path_.data()) == nullptr)
      throw InputError("cannot create {}; give --output", path_);
    lock_ = lock_directory({}, path_, "results");
  }
  StudyPlace(const StudyPlace&) = delete;
  StudyPlace& operator=(const StudyPlace&) = delete;
  ~StudyPlace() {
    std::error_code ignored;
    if (temporary_) fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  bool temporary_;
  std::unique_ptr<FileLock> lock_;
};

class ScalingStudy {
 public:
  explicit ScalingStudy(const Settings& settings)
      : settings_(settings),
        layouts_(plan_layouts(settings)),
        place_(settings),
        folder_(place_.path(), settings) {
    std::vector<Run*> runs{&probe_};
    for (Layout& layout : layouts_) {
      for (Run& run : layout.runs) runs.push_back(&run);
    }
    assign_fingerprints(runs, place_.path());
    for (const Layout& layout : layouts_) jobs_.push_back(layout.runs);
    if (!settings.has("forecast")) return;
    if (settings.has("weak"))
      throw InputError("--forecast partitions the given graph, so it excludes --weak");
    forecast_ranks_ = counts_in(settings, "forecast", 2, most_forecast_ranks);
    if (in_rounds()) jobs_.push_back({traced()});
  }

  Json run() && {
    Json result{{"program", settings_.text("program")},
                {"scaling", settings_.has("weak") ? "weak" : "strong"}};
    const bool by_batch = settings_.has("sbatch");
    if (!by_batch) launch(jobs_);
    if (!forecast_ranks_.empty()) {
      probe_.ranks = ranks_to_probe();
      by_batch ? jobs_.push_back({probe_}) : launch({{probe_}});
    }
    const Json scripts = by_batch ? write_scripts() : Json::array();
    if (!scripts.empty()) log_note("submit each script with sbatch; then the same command gives the results");
    if (by_batch) result["scripts"] = scripts;
    for (Layout& layout : layouts_) {
      for (const Run& run : layout.runs) {
        if (!folder_.has_results(run)) continue;
        layout.results.push_back(results_of(run));
        layout.in_batches = folder_.record(run)->at("options").contains("batch-size");
      }
      std::ranges::sort(layout.results, {}, work_seconds);
    }
    std::erase_if(layouts_, [](const Layout& layout) { return layout.results.empty(); });
    require_same_answers(layouts_);
    if (!layouts_.empty()) result.update(scaling_fields(layouts_, settings_.has("weak")));
    if (scripts.empty() && !forecast_ranks_.empty())
      result.update({{"network", results_of(probe_)}, {"forecast", forecasts()}});
    return result;
  }

 private:
  const Run& first_run() const { return layouts_.front().runs.front(); }

  bool in_rounds() const {
    return first_run().command == "run" && settings_.text_or("network", "") != "async" &&
           Registry<Algorithm>::get(settings_.text("program")).declaration.network != Network::async;
  }

  /// As many as possible, to reach a second host, but not so many that they wait for processors.
  int ranks_to_probe() const {
    int ranks = 2;
    for (const Layout& layout : layouts_) {
      if (settings_.has("sbatch") ||
          results_of(layout.runs.front()).at("profile").at("oversubscribed") == false)
        ranks = std::max(ranks, layout.ranks);
    }
    return ranks;
  }

  Run traced() const {
    Run run = first_run();
    run.settings.set("trace", folder_.path("trace-of-" + run.name()));
    return run;
  }

  Json results_of(const Run& run) const { return checked(run, folder_.record(run).value_or(Json())); }

  static Json checked(const Run& run, const Json& record) {
    if (record.is_null()) throw stopped({}, "with runs to do; with --output the same command goes on");
    if (const int ranks = record.value("ranks", 0); ranks != run.ranks)
      throw RunError("{} ran on {} rank(s) instead of {}; is the launcher that of lockstep's MPI?",
                     run.name(), ranks, run.ranks);
    if (!record.contains("failure")) return record.at("results");
    const std::string message = fmt::format("`{}` failed on {} rank{}: {}", shell_line(run.arguments()),
                                            run.ranks, run.ranks > 1 ? "s" : "", record.value("failure", ""));
    throw Error(record.value("status", 0) == InputError::exit_status ? InputError::exit_status
                                                                     : RunError::exit_status,
                message);
  }

  /// The layouts take turns, so that a slow spell of the machine does not fall on one of them alone.
  void launch(const std::vector<std::vector<Run>>& jobs) const {
    std::vector<Run> runs;
    for (const std::vector<Run>& job : jobs) append(runs, job);
    std::ranges::stable_sort(runs, {}, &Run::repeat);
    Progress progress("run", std::ssize(runs));
    for (int64_t number = 0; const Run& run : runs) {
      ++number;
      if (progress.due()) progress.show(number, fmt::format("on {} ranks", run.ranks));
      if (!folder_.has_results(run)) checked(run, stop_requested() ? Json() : folder_.attempt(run));
    }
  }

  /// Returns the paths of the scripts that have work to do.
  Json write_scripts() const {
    Json paths = Json::array();
    for (const std::vector<Run>& job : jobs_) {
      const std::string path = folder_.path(job.front().name() + ".sbatch");
      const std::string script = batch_script(folder_, job, settings_.text_or("sbatch-options", ""));
      if (std::ranges::all_of(job, [&](const Run& run) { return folder_.has_results(run); })) {
        fs::remove(path);
        continue;
      }
      for (const Run& run : job) folder_.archive_outdated_record(run);
      write_file({}, path, script);
      paths.push_back(path);
    }
    return paths;
  }

  /// The measured layout like `pair` with the most ranks up to `ranks`. Beyond one rank, an oversubscribed
  /// one says little.
  const Layout& nearest(const Layout& pair, int ranks) const {
    const Layout* best = nullptr;
    for (const Layout& layout : layouts_) {
      const bool usable = layout.partitioner == pair.partitioner &&
                          layout.median().at("profile").at("oversubscribed") == false;
      if (layout.threads == pair.threads && layout.ranks <= ranks && (usable || layout.ranks == 1))
        best = &layout;
    }
    return *best;
  }

  Json forecasts() const {
    const bool trains = first_run().command == "train";
    const Graph graph = Invocation{{}, first_run().settings}.load(trains ? "data" : "graph", !trains).graph;
    const Array<int64_t> stages =
        in_rounds() ? stages_from_trace(graph, traced().settings.text("trace"), results_of(traced()))
                    : Array<int64_t>();
    Json rows = Json::array();
    for (const Layout& pair : layouts_) {
      if (pair.ranks != 2) continue;
      const PartitionOptions options = Invocation{{}, pair.runs.front().settings}.partition_options();
      for (const int ranks : forecast_ranks_) {
        const PartLoads loads(graph, ranks, partition(graph, ranks, options), stages);
        const Json expected = forecast(
            loads, {results_of(probe_), nearest(pair, ranks - 1).median(), pair.median(), in_rounds()});
        const double seconds = expected.at("seconds");
        Json row{{"kind", "forecast"},
                 {"ranks", ranks},
                 {"threads", pair.threads},
                 {"partitioner", pair.partitioner}};
        row.update(expected);
        row.update(gain_fields(layouts_.front(), ranks * pair.threads, seconds, false));
        if (const Layout& measured = nearest(pair, ranks); measured.ranks == ranks)
          row["over_measured"] = seconds / work_seconds(measured.median());
        rows.push_back(row);
      }
    }
    return rows;
  }

  const Settings& settings_;
  std::vector<Layout> layouts_;
  StudyPlace place_;
  RunFolder folder_;
  std::vector<std::vector<Run>> jobs_;  // runs that can share an allocation
  std::vector<int> forecast_ranks_;
  Run probe_{"network", {{"threads", "1"}}};
};

Json scale(Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (invocation.comm.size() > 1) throw InputError("scale launches its own ranks; start it without mpirun");
  if (settings.has("sbatch-options") && !settings.has("sbatch"))
    throw InputError("--sbatch-options needs --sbatch DIR");
  const StopListener warnings(settings);
  return ScalingStudy(settings).run();
}

Options scale_options() {
  Options options{
      {"ranks", "N,...", "the rank counts to measure (1,2)"},
      {"thread-counts", "N,...", "per rank (--threads, or 1)"},
      make_input_option({"partitioners", "NAME,...", "(--partitioner)"}, list_partition_paths),
      {"repeats", "N", "runs of each layout, of which the median counts (3)"},
      {"weak", "PARAMETER", "multiply this parameter of the generator by the cores"},
      {"forecast", "N,...", "also forecast these rank counts, up to 4096"},
      make_output_directory_option("output", "keep each run's record there, and reuse those that it holds"),
      make_output_directory_option("sbatch",
                                   "write Slurm scripts there instead of running, and collect their records"),
      {"sbatch-options", "WORDS", "for the scripts, such as '--account=a --time=10:00'"},
      time_limit_option()};
  append(options, launch_options());
  return options;
}

const Register<Command> scale_command(
    {"scale",
     "Measure and forecast strong or weak scaling; takes the options of run, walk and train",
     "lockstep scale pagerank --graph grid:rows=300,cols=300 --ranks 1,2 --forecast 64",
     {"program", "PROGRAM", "an algorithm, a model, or walk"},
     scale_options(),
     scale,
     program_options});

}  // namespace
}  // namespace lockstep
