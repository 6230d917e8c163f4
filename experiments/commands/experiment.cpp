#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>

#include "experiments/cli/option_paths.hpp"
#include "experiments/cli/records.hpp"
#include "experiments/studies/cell_table.hpp"
#include "experiments/studies/run_files.hpp"
#include "experiments/studies/tidy_table.hpp"
#include "partitions/io/file_lock.hpp"
#include "partitions/mpi/stop_request.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

std::string line_of(const Run& run) {
  return shell_line(run.arguments()) + (run.ranks > 1 ? fmt::format("  # on {} ranks", run.ranks) : "");
}

/// Under a launcher the runs are dealt to the ranks, and only the root keeps the tables.
class Sweep {
 public:
  Sweep(const Communicator& comm, const std::vector<GridPoint>& points, const RunFolder& folder, int jobs)
      : comm_(comm), points_(points), folder_(folder), jobs_(jobs), table_(points.size()) {}

  Json run(std::string& failure) && {
    std::vector<size_t> missing;
    comm_.on_root([&] {
      archive_outdated_records();
      missing = read_records();
    });
    comm_.broadcast(missing);
    const size_t skipped = std::ranges::count_if(points_, &GridPoint::lacks_data);
    const size_t earlier = points_.size() - skipped - missing.size();
    if (earlier > 0) log_note(fmt::format("{} of {} runs are finished already", earlier, points_.size()));
    if (skipped > 0) {
      log_note(
          fmt::format("{} of {} runs need data sets and are skipped; give --datasets or set LOCKSTEP_DATA",
                      skipped, points_.size()));
    }
    comm_.together([&] { attempt(missing); });
    std::string cells;
    comm_.on_root([&] {
      if (comm_.size() > 1) read_records();
      write_table();
      cells = json_text(write_cells());
    });
    if (comm_.any(stop_requested())) throw stopped(comm_, "with runs to do; the same command goes on");

    std::vector<size_t> counts{failures_.size()};
    std::string first = failures_.empty() ? "" : failures_.begin()->second;
    comm_.broadcast(counts);
    comm_.broadcast(first);
    comm_.broadcast(cells);
    if (counts[0] > 0)
      failure = fmt::format("{} of {} runs failed, the first being {}", counts[0], points_.size(), first);
    Json result = Json::object();
    if (Json list = parse_json(cells, "the table of cells"); !list.empty()) result["cells"] = std::move(list);
    result.update({{"runs", points_.size()},
                   {"earlier", earlier},
                   {"skipped", skipped},
                   {"failed", counts[0]},
                   {"table", folder_.path("results.csv")}});
    return result;
  }

 private:
  void archive_outdated_records() const {
    int64_t outdated_count = 0;
    for (const GridPoint& point : points_)
      outdated_count += folder_.archive_outdated_record(point.run) ? 1 : 0;
    if (outdated_count == 0) return;
    log_note(
        fmt::format("the program or an input file of {} runs has changed, so they are repeated; their old "
                    "records are in {}",
                    outdated_count, folder_.path(".outdated")));
  }

  /// Returns the places of the runs that have no results, and can have.
  std::vector<size_t> read_records() {
    std::vector<size_t> missing;
    for (size_t place = 0; place < points_.size(); ++place) {
      if (points_[place].lacks_data) continue;
      const Json record = folder_.record(points_[place].run).value_or(Json());
      take(place, record);
      if (!record.contains("results")) missing.push_back(place);
    }
    return missing;
  }

  void take(size_t place, const Json& record) {
    if (record.is_null()) return;
    table_.set(place, points_[place], record);
    failures_.erase(place);
    if (record.contains("failure"))
      failures_[place] = fmt::format("`{}`: {}", line_of(points_[place].run), record.value("failure", ""));
  }

  /// This rank's runs. A nested one comes after its outer run, in the same chain.
  std::vector<std::vector<size_t>> own_chains(const std::vector<size_t>& missing) const {
    std::map<size_t, std::vector<size_t>> by_outermost;
    for (const size_t place : missing) {
      size_t outermost = place;
      while (const auto outer = points_[outermost].outer) outermost = *outer;
      by_outermost[outermost].push_back(place);
    }
    std::vector<std::vector<size_t>> chains;
    for (int number = 0; auto& entry : by_outermost) {
      if (number++ % comm_.size() == comm_.rank()) chains.push_back(std::move(entry.second));
    }
    return chains;
  }

  void attempt(const std::vector<size_t>& missing) {
    const std::vector<std::vector<size_t>> chains = own_chains(missing);
    const int threads = comm_.size() > 1 || jobs_ > 1 ? std::max(1, thread_count() / jobs_) : 0;
    Progress progress("run", std::ssize(missing));
    int64_t done = 0;
    std::mutex bookkeeping;
    const auto attempt_one = [&](size_t place) {
      if (stop_requested()) return;
      const Json record = folder_.attempt(points_[place].run, threads);
      const std::scoped_lock lock(bookkeeping);
      take(place, record);
      done = std::min<int64_t>(done + comm_.size(), std::ssize(missing));
      if (progress.due()) progress.show(done, line_of(points_[place].run).substr(0, 60));
      if (failures_.contains(place) && !stop_requested()) log_note("failed: " + failures_[place]);
      // The table can be watched as it grows, at a cost of at most a twentieth of the time.
      if (comm_.size() == 1 && since_table_.seconds() > 20 * table_seconds_) write_table();
    };
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      try {
        for (size_t i = next++; i < chains.size(); i = next++) std::ranges::for_each(chains[i], attempt_one);
      } catch (...) {
        next = chains.size();
        throw;
      }
    };
    std::vector<std::future<void>> jobs(std::min<size_t>(jobs_, chains.size()));
    for (std::future<void>& job : jobs) job = std::async(std::launch::async, work);
    for (std::future<void>& job : jobs) job.get();
  }

  void write(const std::string& name, const std::string& text) const {
    write_file({}, folder_.path(name), text);
  }

  void write_table() {
    since_table_.lap();
    write("results.csv", table_.csv());
    table_seconds_ = since_table_.lap();
  }

  Json write_cells() const {
    Json cells = cells_of(points_, folder_);
    if (cells.empty()) fs::remove(folder_.path("cells.csv"));
    if (!cells.empty()) write("cells.csv", csv_of_cells(cells));
    return cells;
  }

  const Communicator& comm_;
  const std::vector<GridPoint>& points_;
  const RunFolder& folder_;
  int jobs_;
  TidyTable table_;
  std::map<size_t, std::string> failures_;
  Stopwatch since_table_;
  double table_seconds_ = 0;
};

/// A single file may add to the settings.
std::vector<std::string> experiment_files(Settings& settings) {
  const std::string path = settings.text("file");
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) {
    settings.fill_from(read_experiment_options(path));
    return {path};
  }
  std::vector<std::string> files;
  for (const InputFile& file : list_files(path)) {
    if (!file.path.ends_with(".toml")) continue;
    if (!read_experiment_options(file.path).values().empty())
      throw InputError("{} has an [experiment] table, which cannot apply to a whole folder", file.path);
    files.push_back(file.path);
  }
  if (files.empty()) throw InputError("{} holds no .toml file", path);
  return files;
}

std::string output_folder(const Settings& settings) {
  if (settings.has("output")) return settings.text("output");
  fs::path path = plain_path(settings.text("file"));
  if (path.filename() == "." || path.filename() == "..") return path / "results";
  return path.replace_extension().string() + "-results";
}

std::string datasets_folder(const Settings& settings) {
  const char* const usual = std::getenv("LOCKSTEP_DATA");
  return settings.text_or("datasets", usual != nullptr ? usual : "");
}

/// Collective. Only the root reads the input files.
void assign_shared_fingerprints(const Communicator& comm, std::vector<GridPoint>& points,
                                const std::string& results_directory) {
  comm.on_root([&] { assign_fingerprints(list_runs(points), results_directory); });
  std::vector<uint64_t> fingerprints(points.size());
  std::ranges::transform(list_runs(points), fingerprints.begin(), &Run::fingerprint);
  comm.broadcast(fingerprints);
  for (size_t index = 0; index < points.size(); ++index) points[index].run.fingerprint = fingerprints[index];
}

std::vector<std::string> list_results_paths(const std::string& directory, const Settings& /*settings*/) {
  std::vector<std::string> paths = list_table_paths(directory);
  paths.push_back(directory + "/");
  return paths;
}

Json run_experiment(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  Settings& settings = invocation.settings;
  std::vector<GridPoint> points;
  comm.together([&] {
    const std::vector<std::string> files = experiment_files(settings);
    points = read_grids(files, {handed_down(settings), settings.flag("quick"), output_folder(settings),
                                datasets_folder(settings)});
    std::error_code unreadable;
    if (settings.has("datasets") && !fs::is_directory(settings.text("datasets"), unreadable))
      throw InputError("--datasets must be a folder, and {} is none", in_quotes(settings.text("datasets")));
  });
  const RunFolder folder(output_folder(settings), settings);
  assign_shared_fingerprints(comm, points, output_folder(settings));
  if (settings.flag("list")) {
    Json rows = Json::array();
    comm.together([&] {
      for (const GridPoint& point : points) {
        const Run& run = point.run;
        rows.push_back({{"run", run.name()}, {"finished", folder.has_results(run)}, {"line", line_of(run)}});
      }
    });
    return {{"runs", points.size()}, {"rows", rows}};
  }
  const auto starts_ranks = [](const GridPoint& point) {
    return point.run.ranks > 1 || point.run.command == "scale";
  };
  if (comm.size() > 1 && std::ranges::any_of(points, starts_ranks)) {
    throw InputError("{} has runs on several ranks, which it launches itself; start it without mpirun",
                     settings.text("file"));
  }
  const bool one_core_each = std::ranges::all_of(points, [&](const GridPoint& point) {
    return !starts_ranks(point) && point.run.settings.text_or("threads", "") == "1";
  });
  const int usual_jobs = one_core_each ? thread_count() : 1;
  const int jobs = static_cast<int>(settings.integer_or("jobs", usual_jobs, 1, 1024));
  // The file's [experiment] table and the default directory were unknown when the options were validated.
  Settings resolved_settings = settings;
  resolved_settings.set("output", output_folder(settings));
  comm.on_root([&] { validate_paths(Registry<Command>::get("experiment"), resolved_settings); });
  if (settings.has("record")) make_folder(comm, get_record_directory(settings.text("record")));
  const std::unique_ptr<FileLock> lock = lock_directory(comm, output_folder(settings), "results");
  const StopListener warnings(settings);
  return Sweep(comm, points, folder, jobs).run(invocation.failure);
}

Options experiment_options() {
  Options options{
      make_output_directory_option(
          "output", "for the records, results.csv and cells.csv (the file's name, with -results)",
          list_results_paths),
      {"quick", "", "run the files' quick form"},
      {"datasets", "DIR", "what {datasets} stands for; without one, such runs are skipped ($LOCKSTEP_DATA)"},
      {"jobs", "N", "runs at a time (1; if all have threads = 1, one for each core)"},
      {"list", "", "only list the runs, and which are finished"},
      time_limit_option()};
  append(options, launch_options());
  return options;
}

const Register<Command> experiment_command(
    {"experiment", "Run grids of any commands' options, tabulate them, and resume where that was cut short",
     "lockstep experiment examples/study.toml --quick --output results",
     make_input_option({"file", "FILE",
                        "a TOML file with a table of options for each grid, or a folder of such files"},
                       [](const std::string& path, const Settings& /*settings*/) {
                         return list_files_with_suffix(path, ".toml");
                       }),
     experiment_options(), run_experiment});

}  // namespace
}  // namespace lockstep
