// `experiment` and `scale`, which start other programs and so are tested as a user starts them.
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "experiments/cli/records.hpp"
#include "experiments/studies/forecast.hpp"
#include "experiments/studies/grid_points.hpp"
#include "partitions/io/cells.hpp"
#include "partitions/io/file_lock.hpp"
#include "support/launch.hpp"

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using Line = std::map<std::string, std::string>;

std::vector<Line> read_csv(const std::string& text) {
  std::vector<std::string> heading;
  std::vector<Line> lines;
  for (const std::string& row : split(trimmed(text), '\n')) {
    CellSplitter splitter;
    const auto& cells = splitter.split(row, ',');
    if (heading.empty()) {
      heading.assign(cells.begin(), cells.end());
      continue;
    }
    Line& line = lines.emplace_back();
    for (size_t i = 0; i < cells.size(); ++i) line[heading.at(i)] = cells[i];
  }
  return lines;
}

std::vector<std::string> column_of(std::vector<Line> lines, const std::string& name) {
  std::vector<std::string> cells(lines.size());
  std::ranges::transform(lines, cells.begin(), [&](Line& line) { return line[name]; });
  return cells;
}

/// The text of each record by its name. It holds the run's seconds, so a repeated run changes it.
Line records_in(const std::string& folder) {
  Line records;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".json")
      records[entry.path().filename()] = FileBytes({entry.path()}).view();
  }
  return records;
}

std::vector<std::string> lines_of(const std::string& path, const GridChoices& choices) {
  std::vector<std::string> lines;
  for (const GridPoint& point : read_grids({path}, choices))
    lines.push_back(shell_line(point.run.arguments()));
  return lines;
}

TEST(Experiment, ExpandsGridsInTheFilesOrder) {
  const Folder folder;
  const std::string path = folder.write("s.toml", R"(
    seed = [1, 2]
    epochs = 3
    [[run]]
    graph = ["ring:n={n}", "a {{b}.txt"]
    algorithm = "bfs"
    vary.n = [4, 5]
    seed = 7
    output = "{algorithm}-{graph}.csv"
    [train]
    model = "gcn"
    vary.layers = 2
    layers = "{layers}0"
    columns = [["a", "b"]])");
  EXPECT_THAT(lines_of(path, {.defaults = {{"threads", "1"}, {"seed", "9"}}}),
              ElementsAre("run bfs --graph=ring:n=4 --output=bfs-ring:n=4.csv --seed=7 --threads=1",
                          "run bfs --graph=ring:n=5 --output=bfs-ring:n=5.csv --seed=7 --threads=1",
                          "run bfs '--graph=a {b}.txt' '--output=bfs-a {b}.txt.csv' --seed=7 --threads=1",
                          "train gcn --columns=a,b --epochs=3 --layers=20 --seed=1 --threads=1",
                          "train gcn --columns=a,b --epochs=3 --layers=20 --seed=2 --threads=1"));
}

TEST(Experiment, HasAQuickAndAFullForm) {
  const Folder folder;
  const std::string path = folder.write("s.toml", R"(
    algorithm = "bfs"
    graph = "ring:n={n}"
    vary.n = 90
    quick.vary.n = 9
    full.seed = { from = 4, to = 5 }
    run = [
      { inputs = "{graph}.csv", source = 1, quick.source = 2 },
      { quick = false, algorithm = "mis", seed = 7 },
      { full = false, algorithm = "flood", vary.n = 3 },
    ])");
  EXPECT_THAT(lines_of(path, {}),
              ElementsAre("run bfs --graph=ring:n=90 --inputs=ring:n=90.csv --seed=4 --source=1",
                          "run bfs --graph=ring:n=90 --inputs=ring:n=90.csv --seed=5 --source=1",
                          "run mis --graph=ring:n=90 --seed=7"));
  EXPECT_THAT(
      lines_of(path, {.quick = true}),
      ElementsAre("run bfs --graph=ring:n=9 --inputs=ring:n=9.csv --source=2", "run flood --graph=ring:n=3"));
}

TEST(Experiment, RecognisesARunByItsOuterRunAndNotByTheSpellingOfAFolder) {
  const Folder folder;
  const auto nested_run = [&](const std::string& sizes, const std::string& results) {
    const std::string path = folder.write("s.toml", "vary.n = " + sizes + R"(
      [generate]
      graph = "path:n={n}"
      output = "{results}/g.csv"
      run = { algorithm = "bfs", graph = "{output}" })");
    return read_grids({path}, {.results = results}).at(1).run.name();
  };
  EXPECT_EQ(nested_run("4", "out"), nested_run("4", "./out/"));
  EXPECT_NE(nested_run("4", "out"), nested_run("9", "out"));
  EXPECT_THAT(error_of([&] { nested_run("[4, 8]", "out"); }),
              HasSubstr("several runs would write 'out/g.csv'"));

  const std::string path =
      folder.write("s.toml", R"(info = { graph = "{file}", vary.file = "{datasets}/g.txt" })");
  EXPECT_THAT(lines_of(path, {.datasets = "data/"}), ElementsAre("info data/g.txt"));
}

TEST(Experiment, TabulatesAFolderOfNestedRunsBesidePublishedFigures) {
  const Folder folder;
  fs::create_directories(folder.path("tables"));
  fs::create_directories(folder.path("data"));
  folder.write("data/three.txt", "0 1\n1 2\n");
  // A search from the end of a path of n nodes takes n rounds and 2 n - 2 messages.
  folder.write("tables/paths.toml", R"(
    threads = 1
    table = { row = "{algorithm}", column = "{kind}", figure = ["rounds", "messages"] }
    [[generate]]
    graph = "path:n={n}"
    vary = { n = [4, 8], kind = "generated" }
    output = "{results}/{run}.csv"
    table = { row = "graphs", figure = "nodes" }
    run = { algorithm = "bfs", graph = "{output}" }
    [[run]]
    algorithm = "bfs"
    graph = "{datasets}/three.txt"
    vary = { kind = "read", unused = [1, 2] }
    table.figure = "rounds"
    [published]
    bfs = { generated = "6.5 or so" }
    graphs = 7)");
  folder.write("tables/rows.toml", R"(
    [compare]
    problem = "bfs"
    learned = "reasoner"
    epochs = 0
    seeds = 3
    sizes = [[5, 9]]
    families = "path"
    train-graphs = 10
    table = { row = "{kind}", column = "{nodes}", figure = "valid_by_seed" })");
  const std::string study = "experiment " + folder.path("tables/");
  const Ended skipping =
      shell(fmt::format("env -u LOCKSTEP_DATA '{}' {} --jobs 3 --json", LOCKSTEP_PROGRAM, study));
  EXPECT_EQ(skipping.status, 0);
  EXPECT_THAT(skipping.err, HasSubstr("1 of 6 runs need data sets"));
  EXPECT_EQ(Json::parse(skipping.out)["skipped"], 1);
  EXPECT_EQ(result_of(study + " --datasets " + folder.path("data"))["earlier"], 5);
  result_of(fmt::format("{} --datasets {} --output {}", study, folder.path("data"), folder.path("ranks")), 3);

  for (const std::string results : {"tables-results", "ranks"}) {
    std::vector<std::string> cells;
    for (Line& cell : read_csv(folder.read(results + "/cells.csv"))) {
      EXPECT_GT(std::stod(cell["cpu_seconds"]), 0);
      if (cell["row"] == "learned") cell["mean"] = cell["spread"] = "?";
      cells.push_back(joined({cell["table"], cell["row"], cell["column"], cell["figure"], cell["mean"],
                              cell["spread"], cell["samples"], cell["published"]},
                             "|"));
    }
    EXPECT_THAT(cells,
                ElementsAre("paths|graphs|generated|nodes|6.0|2.0|2|7",
                            "paths|bfs|generated|rounds|6.0|2.0|2|6.5 or so",
                            "paths|bfs|generated|messages|10.0|4.0|2|", "paths|bfs|read|rounds|3.0||1|",
                            "rows|designed|5|valid_by_seed|1.0||1|", "rows|learned|5|valid_by_seed|?|?|3|",
                            "rows|designed|9|valid_by_seed|1.0||1|", "rows|learned|9|valid_by_seed|?|?|3|"));
  }
}

TEST(Experiment, NamesAFigureThatARunDoesNotGive) {
  const Folder folder;
  for (const auto& [figure, message] : Line{{"ruonds", "no figure 'ruonds'; did you mean 'rounds'?"},
                                            {"digest", "'digest' is not a number"}}) {
    const Ended ended = launch(
        "experiment " + folder.write("s.toml", fmt::format("[run]\nalgorithm = 'bfs'\ngraph = 'ring:n=9'\n"
                                                           "table = {{ row = 'a', figure = '{}' }}",
                                                           figure)));
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr(message));
  }
}

TEST(Experiment, CountsFailedRunsAndMetricsThatOnlySomeRunsHave) {
  const Folder directory;
  // A search from the end of a path of n nodes takes n rounds, so the cap of 6 stops one run in four.
  // Its ledger includes the messages in flight, as round 7.
  const std::string study = directory.write("s.toml", R"(
    threads = 1
    algorithm = "bfs"
    [[run]]
    graph = "path:n={n}"
    vary.n = [3, 4, 5, 40]
    max-rounds = 6
    table = { row = "capped", figure = ["valid", "rounds"] }
    [[run]]
    graph = "path:n=4"
    loss = [0, 1]
    table = { row = "loss {loss}", figure = "lost_messages" }
    [[run]]
    graph = "path:n=2"
    network = ["congest", "async"]
    delays = "constant"
    table = { row = "refused", figure = "rounds" }
    [[run]]
    graph = "path:n=6"
    network = ["congest", "async"]
    table = { row = "{network}", figure = "events" })");
  const Ended ended = launch("experiment --json " + study);
  EXPECT_EQ(ended.status, 1);
  std::vector<std::string> cells;
  for (Line& cell : read_csv(directory.read("s-results/cells.csv"))) {
    if (cell["row"] == "async") cell["mean"] = "?";
    cells.push_back(joined(
        {cell["row"], cell["figure"], cell["mean"], cell["samples"], cell["failed"], cell["missing"]}, "|"));
  }
  EXPECT_THAT(cells,
              ElementsAre("capped|valid|0.75|4|1|0", "capped|rounds|4.75|4|1|0",
                          "loss 0|lost_messages|0.0|1|0|0", "loss 1|lost_messages|1.0|1|1|0",
                          "refused|rounds|2.0|1|0|1", "congest|events||0|0|1", "async|events|?|1|0|0"));
}

TEST(Experiment, RepeatsExactlyTheRunsWhoseInputFilesChanged) {
  const Folder directory;
  directory.write("file.txt", "0 1\n1 2\n");
  directory.write("set/edges.txt", "0 1\n");
  const std::string study = directory.write("s.toml", fmt::format(R"(
    threads = 1
    [generate]
    graph = "{0}file.txt"
    output = "{{results}}/copy.csv"
    run = {{ algorithm = "bfs", graph = "{{output}}" }}
    [run]
    algorithm = "bfs"
    graph = ["{0}set", "path:n=5"])",
                                                                  directory.path()));
  const auto get_rounds = [&] {
    return column_of(read_csv(directory.read("s-results/results.csv")), "rounds");
  };
  result_of("experiment " + study);
  EXPECT_THAT(get_rounds(), ElementsAre("", "3", "2", "5"));
  directory.write("file.txt", "0 1\n1 2\n");
  EXPECT_EQ(result_of("experiment " + study, 2)["earlier"], 4);

  const auto modification_time = fs::last_write_time(directory.path("file.txt"));
  fs::last_write_time(directory.write("file.txt", "0 1\n0 2\n"), modification_time);
  EXPECT_EQ(result_of("experiment --list " + study)["rows"][1]["finished"], false);
  EXPECT_EQ(result_of("experiment " + study)["earlier"], 2);
  directory.write("set/edges.txt", "0 1\n1 2\n2 3\n");
  EXPECT_EQ(result_of("experiment " + study)["earlier"], 3);
  EXPECT_THAT(get_rounds(), ElementsAre("", "2", "4", "5"));
  EXPECT_EQ(records_in(directory.path("s-results")).size(), 4U);
  EXPECT_EQ(records_in(directory.path("s-results/.outdated")).size(), 3U);
}

TEST(Experiment, RepeatsItsRunsAfterTheProgramChanged) {
  const Folder directory;
  const std::string study = directory.write("s.toml", "[run]\nalgorithm = 'bfs'\ngraph = 'ring:n=9'");
  const std::string program = directory.path("program");
  fs::copy_file(LOCKSTEP_PROGRAM, program);
  const auto count_reused_runs = [&] {
    const std::string build_directory = fs::path(LOCKSTEP_PROGRAM).parent_path();
    return Json::parse(shell(fmt::format("LD_LIBRARY_PATH='{}':$LD_LIBRARY_PATH {} experiment {} --json",
                                         build_directory, program, study))
                           .out)["earlier"];
  };
  EXPECT_EQ(count_reused_runs(), 0);
  EXPECT_EQ(count_reused_runs(), 1);
  shell("echo >>" + program);
  EXPECT_EQ(count_reused_runs(), 0);
}

TEST(Experiment, RefusesRunsThatWouldOverwriteEachOthersFiles) {
  const Folder directory;
  const std::string run = "[[run]]\nalgorithm = 'bfs'\ngraph = 'ring:n=9'\n";
  for (const auto& [text, message] :
       Line{{run + "seed = [0, 1]\ntrace = 'trace'", "several runs would write 'trace/rounds.csv'"},
            {run + "output = ['a.csv', './a.csv']", "several runs would write"},
            {"[train]\nmodel = 'gcn'\nlr = [1, 2]\ncheckpoint = 'saved'", "several runs would write"},
            {run + "output = '{results}/results.csv'", "a file of the study itself"},
            {fmt::format("{0}inputs = 'a.csv'\n{0}output = 'a.csv'", run),
             "would overwrite the input file a.csv"}})
    EXPECT_THAT(command_error("experiment " + directory.write("s.toml", text)), HasSubstr(message));
}

TEST(Experiment, RefusesAResultsDirectoryThatAnotherJobUses) {
  const Folder directory;
  const std::string study = directory.write("s.toml", "[run]\nalgorithm = 'bfs'\ngraph = 'ring:n=9'");
  const std::string output = " --output " + directory.path("results");
  const std::unique_ptr<FileLock> lock = lock_directory({}, directory.path("results"), "results");
  for (const std::string& line : {"experiment " + study, std::string("scale bfs --graph ring:n=9")}) {
    const Ended ended = launch(line + output);
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr("in use by another job"));
  }
  EXPECT_TRUE(records_in(directory.path("results")).empty());
}

TEST(Scale, RepeatsItsRunsAfterTheGraphChanged) {
  const Folder directory;
  const std::string line = fmt::format("scale bfs --ranks 1 --repeats 1 --graph {} --output {}",
                                       directory.write("g.txt", "0 1\n"), directory.path("results"));
  const Json first = result_of(line)["rows"];
  EXPECT_EQ(result_of(line)["rows"], first);
  directory.write("g.txt", "0 1\n1 2\n");
  EXPECT_GT(result_of(line)["rows"][0]["model_bits"], first[0]["model_bits"]);
}

TEST(Experiment, RunsOfOneThreadGoSideBySide) {
  const Folder folder;
  // Each run waits until the other has started.
  const std::string launcher = folder.write(
      "launcher", "touch $0.$$; until [ $(ls $0.* | wc -l) = 2 ]; do sleep 0.01; done; shift; exec \"$@\"");
  const std::string study =
      folder.write("s.toml", "[run]\nalgorithm = 'bfs'\ngraph = 'ring:n=9'\nseed = [0, 1]\nthreads = 1");
  EXPECT_EQ(result_of(fmt::format("experiment {} --threads 2 --launcher 'sh {} {{ranks}}'", study,
                                  launcher))["failed"],
            0);
}

TEST(Experiment, RefusesABadFileBeforeAnyRun) {
  const Folder folder;
  const std::string grid = "[run]\nalgorithm = 'bfs'\n";
  std::string huge = grid;
  for (char name = 'a'; name <= 'z'; ++name)
    huge += fmt::format("vary.{} = [1, 2, 3, 4, 5, 6, 7, 8]\n", name);
  for (const auto& [text, message] :
       Line{{"seed = 1", "has no grid"},
            {"[rnu]", "line 1: unknown command 'rnu'; did you mean 'run'?"},
            {"[run]\nseed = 1", "line 1: a grid of run needs the key 'algorithm'"},
            {grid + "grpah = 1", "line 3: unknown key 'grpah' for run"},
            {"epochs = 1\n" + grid, "line 1: unknown key 'epochs' for any grid"},
            {grid + "seed = []", "line 3: the list of 'seed' is empty"},
            {grid + "graph = '{m}'", "line 3: unknown placeholder 'm'"},
            {grid + "graph = '{m'", "line 3: '{m' has no closing brace"},
            {grid + "graph = '{output}'\noutput = '{graph}'", "line 4: unknown placeholder 'graph'"},
            {grid + "seed = { from = 2, to = 1 }", "line 3: a range is like"},
            {grid + "seed = { from = 0, to = 100000 }", "line 3: a range is like"},
            {grid + "full.sede = 1", "line 3: unknown key 'sede' for run"},
            {grid + "table.figure = 'rounds'", "line 1: a grid with a table.figure needs a table.row"},
            {grid + "table.rwo = 'a'", "line 3: unknown key 'rwo' for a table"},
            {grid + "[run.train]", "line 3: a grid of train needs the key 'model'"},
            {grid + "[published]\na.b.c = 1", "line 4: a value is text"},
            {grid + "ranks = 0", "line 3: --ranks must be a whole number"},
            {grid + "[experiment]\nouput = 1", "line 4: unknown key 'ouput'"},
            {huge, "more than 100000 runs"}}) {
    EXPECT_THAT(command_error("experiment " + folder.write("s.toml", text)), HasSubstr(message));
  }
  folder.write("s.toml", grid + "[experiment]\njobs = 1");
  EXPECT_THAT(command_error("experiment " + folder.path()), HasSubstr("cannot apply to a whole folder"));
  EXPECT_THAT(command_error("experiment --datasets absent " + folder.path("s.toml")),
              HasSubstr("--datasets must be a folder"));
  EXPECT_FALSE(fs::exists(folder.path("s-results")));
}

TEST(Experiment, TabulatesRunsAndOutlivesThoseThatFail) {
  const Folder folder;
  // It stands in for mpirun. The run on 2 ranks crashes, and the one on 3 hangs.
  const std::string launcher = folder.write(
      "launcher", "ulimit -c 0; case $1 in 2) kill -SEGV $$ ;; 3) exec sleep 60 ;; esac; shift; exec \"$@\"");
  const std::string study = folder.write("s.toml", fmt::format(R"(
    algorithm = "bfs"
    [experiment]
    launcher = "sh {} {{ranks}}"
    [[run]]
    ranks = 2
    graph = "path:n=3"
    [[run]]
    graph = ["absent.txt", "path:n={{n}}"]
    vary.n = [3, 50]
    max-rounds = 9)",
                                                               launcher));
  for (const int earlier : {0, 2}) {
    const Ended ended = launch("experiment --json " + study);
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.err, HasSubstr("3 of 4 runs failed"));
    EXPECT_EQ(Json::parse(ended.out)["earlier"], earlier);
    const std::vector<Line> lines = read_csv(folder.read("s-results/results.csv"));
    EXPECT_THAT(column_of(lines, "status"), ElementsAre("error", "error", "done", "failed"));
    EXPECT_THAT(column_of(lines, "n"), ElementsAre("", "", "3", "50"));
    EXPECT_THAT(column_of(lines, "messages"), ElementsAre("", "", "4", "19"));
    EXPECT_THAT(column_of(lines, "failure"), ElementsAre(HasSubstr("signal 11"), HasSubstr("No such file"),
                                                         "", HasSubstr("did not finish within 9 rounds")));
    EXPECT_EQ(records_in(folder.path("s-results")).size(), 4U);
  }
  const std::string hanging = folder.write("h.toml", "[list]\nranks = 3");
  EXPECT_THAT(
      launch(fmt::format("experiment {} --launcher 'sh {} {{ranks}}' --run-limit 0.1", hanging, launcher))
          .err,
      HasSubstr("took more than --run-limit 0.1"));
}

const std::string twelve_runs = R"(
  threads = 1
  [run]
  algorithm = ["mis", "coloring"]
  graph = "ring:n=2000"
  seed = [0, 1, 2, 3, 4, 5])";

TEST(Experiment, ResumesAfterAKillOrAWarningWithoutRepeatingARun) {
  const Folder folder;
  const std::string study = folder.write("s.toml", twelve_runs);
  const std::string results = folder.path("s-results");
  Line finished;
  for (const int signal : {SIGKILL, SIGUSR1, SIGTERM}) {
    const pid_t child = fork();
    if (child == 0) _exit(execl(LOCKSTEP_PROGRAM, "lockstep", "experiment", study.c_str(), nullptr));
    int status = 0;
    bool ended = false;
    while (!ended && records_in(results).size() <= finished.size()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      ended = waitpid(child, &status, WNOHANG) == child;
    }
    if (ended) break;
    kill(child, signal);
    waitpid(child, &status, 0);
    finished.merge(records_in(results));
    if (signal == SIGUSR1 && finished.size() < 12) {
      EXPECT_EQ(WEXITSTATUS(status), 3);
    }
  }
  EXPECT_GE(result_of("experiment " + study)["earlier"], finished.size());
  EXPECT_THAT(records_in(results), testing::IsSupersetOf(finished));

  // The ranks of a launcher share the runs out, and the table is the same.
  result_of(fmt::format("experiment {} --output {}", study, folder.path("whole")), 3);
  const std::vector<std::string> digests = column_of(read_csv(folder.read("whole/results.csv")), "digest");
  EXPECT_EQ(std::set(digests.begin(), digests.end()).size(), 12U);
  EXPECT_EQ(column_of(read_csv(folder.read("s-results/results.csv")), "digest"), digests);
}

TEST(Experiment, AFullDiskIsAnErrorAndEarlierResultsStayWhole) {
  const Folder folder;
  const std::string grid = "[run]\nalgorithm = 'bfs'\ngraph = 'ring:n=9'\nseed = ";
  const std::string study = folder.write("s.toml", grid + "[0, 1]");
  result_of("experiment " + study);
  const Line before = records_in(folder.path("s-results"));
  const std::string table = folder.read("s-results/results.csv");
  folder.write("s.toml", grid + "[0, 1, 2, 3]");
  const Ended ended = shell(fmt::format("prlimit --fsize=500 '{}' experiment {}", LOCKSTEP_PROGRAM, study));
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, testing::ContainsRegex("lockstep: cannot write .*json: File too large"));
  EXPECT_EQ(records_in(folder.path("s-results")), before);
  EXPECT_EQ(folder.read("s-results/results.csv"), table);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("s-results")), {}), 3);
  EXPECT_EQ(result_of("experiment " + study)["earlier"], 2);
}

TEST(Scale, CountsRealBytesAndForecastsThoseOfMoreRanks) {
  const Json result = result_of(
      "scale pagerank --graph grid:rows=30,cols=50 --iterations 5 --ranks 3 --partitioner block --repeats 1 "
      "--forecast 3");
  ASSERT_EQ(result["rows"].size(), 3U);
  EXPECT_EQ(result["rows"][0]["mpi_bytes"], 0);
  EXPECT_EQ(result["rows"][2]["model_bits"], 5 * 2 * (29 * 50 + 30 * 49) * 64);
  // Five exchanges of a row of the grid; every packet has a header, and a sixth one ends the run.
  constexpr int headers = 6 * 16;
  constexpr int rows = headers + 5 * 50 * 8;
  EXPECT_EQ(result["traffic"][1]["matrix"], Json({{0, rows, headers}, {rows, 0, rows}, {headers, rows, 0}}));
  const Json& forecast = result["forecast"][0];
  EXPECT_EQ(forecast["kind"], "forecast");
  EXPECT_EQ(forecast["halo_nodes"], result["traffic"][1]["halo_nodes"]);
  EXPECT_EQ(forecast["mpi_bytes"].get<int>() + 2 * headers, result["rows"][2]["mpi_bytes"]);
  ASSERT_EQ(result["phases"].size(), 3U * 6);
  for (const Json& phase : result["phases"]) {
    const Json& seconds = phase["seconds"];
    EXPECT_TRUE(seconds["min"] <= seconds["mean"] && seconds["mean"] <= seconds["max"]) << phase;
    const bool needs_others =
        phase["phase"] == "pack" || phase["phase"] == "wait" || phase["phase"] == "allreduce";
    EXPECT_EQ(seconds["min"] > 0, !needs_others || phase["layout"] != "1x1 block") << phase;
  }
}

TEST(Scale, GrowsTheInputWithTheCoresAndMarksOversubscription) {
  const Ended ended =
      shell(fmt::format("taskset -c 0 '{}' scale gcn --data regions:rows=9,cols=8 --epochs 1 --weak cols "
                        "--ranks 1 --thread-counts 1,3 --repeats 1 --json",
                        LOCKSTEP_PROGRAM));
  const Json rows = Json::parse(ended.out)["rows"];
  EXPECT_EQ(rows[1]["input"], "regions:rows=9,cols=24");
  EXPECT_EQ(rows[0]["oversubscribed"], false);
  EXPECT_EQ(rows[1]["oversubscribed"], true);
  EXPECT_DOUBLE_EQ(rows[1]["efficiency"],
                   rows[0]["seconds"].get<double>() / rows[1]["seconds"].get<double>());
  EXPECT_DOUBLE_EQ(rows[1]["speedup"], 3 * rows[1]["efficiency"].get<double>());
}

TEST(Scale, RefusesDifferingAnswersAndBadRequests) {
  const Folder folder;
  const std::string launcher = folder.write(
      "launcher", "ranks=$1; shift; exec " LOCKSTEP_MPIEXEC " $ranks \"$@\" --seed=$((ranks * 7))");
  for (const auto& [program, difference] :
       Line{{"mis --graph ring:n=99", "digest"}, {"gcn --data regions:rows=4,cols=4 --epochs 1", "loss"}}) {
    const Ended ended =
        launch(fmt::format("scale {} --repeats 1 --launcher 'sh {} {{ranks}}'", program, launcher));
    EXPECT_EQ(ended.status, 1);
    EXPECT_EQ(ended.out, "");
    EXPECT_THAT(ended.err, testing::ContainsRegex("1x1 metis and 2x1 metis differ.*" + difference));
  }
  EXPECT_THAT(launch("scale bfs --graph ring:n=9 --launcher 'env COUNT={ranks}'").err,
              HasSubstr("ran on 1 rank(s) instead of 2"));
  for (const auto& [line, message] :
       Line{{"bfs", "needs --graph"},
            {"bfs --graph absent.txt", "No such file"},
            {"bfs --graph ring:n=9 --epochs 1", "--epochs is not an option of run"},
            {"bfs --graph ring:n=9 --weak m", "has no 'm'"},
            {"bfs --graph rmat:scale=4 --weak scale --ranks 3", "grows by doubling"},
            {"bfs --graph ring:n=9 --forecast 4097", "from 2 to 4096"},
            {"bfs --graph ring:n=9 --launcher 'absent-launcher {ranks}'", "cannot start"}}) {
    const Ended ended = launch("scale " + line);
    EXPECT_EQ(ended.status, 2) << line;
    EXPECT_THAT(ended.err, HasSubstr(message));
  }
}

TEST(Scale, WritesBatchScriptsThatTakeTheUsersTextAsText) {
  const Folder folder;
  fs::permissions(
      folder.write("srun", "#!/bin/sh\nranks=${1#*=}; shift 2; exec " LOCKSTEP_MPIEXEC " $ranks \"$@\""),
      fs::perms::owner_all);
  const std::string graph = "it's $(touch ran) `touch ran`;\ntouch ran #.txt";
  folder.write(graph, "0 1\n1 2\n");
  const auto scale = [&](const std::string& options) {
    return shell(fmt::format(
        "cd {} && '{}' scale bfs --graph {} --repeats 2 --sbatch 'a b' --json --sbatch-options {}",
        folder.path(), LOCKSTEP_PROGRAM, shell_word(graph), shell_word(options)));
  };
  const Json scripts = Json::parse(scale("--time=5:00").out)["scripts"];
  ASSERT_EQ(scripts.size(), 2U);
  EXPECT_THAT(std::string(FileBytes({scripts[1]}).view()),
              testing::AllOf(HasSubstr("\n#SBATCH --ntasks=2\n"), HasSubstr("\n#SBATCH --time=5:00\n")));
  for (size_t done = 0; const Json& script : scripts) {
    EXPECT_EQ(shell(fmt::format("PATH={}:$PATH sh {}", folder.path(), shell_word(script))).status, 0);
    const Json result = Json::parse(scale("--time=5:00").out);
    EXPECT_EQ(result["rows"].size(), ++done);
    EXPECT_EQ(result["scripts"].size(), 2 - done);
  }
  EXPECT_FALSE(fs::exists(folder.path("ran")));
  EXPECT_THAT(scale("--time=1\ntouch").err, HasSubstr("--sbatch-options takes words"));
}

TEST(Forecast, FollowsItsModelOnAPathInThreeParts) {
  const Graph path = graph_of({}, 6, {0, 1, 1, 2, 2, 3, 3, 4, 4, 5});
  const Array<int> parts{0, 0, 1, 1, 2, 2};
  // The mean degree rounds down to 1, so the nodes cost 2, 3, 3, 3, 3 and 2.
  const PartLoads loads(path, 3, parts, {});
  EXPECT_EQ(loads.node_work, 16);
  EXPECT_EQ(loads.critical_work, 6);
  // A wave leaves nothing to share.
  EXPECT_EQ(PartLoads(path, 3, parts, {0, 1, 2, 3, 4, 5}).critical_work, 16);
  const Json expected =
      forecast(loads, {Json::parse(R"({"latency": 0.5, "bytes_per_second": 100, "allreduce_step": 0.25})"),
                       Json::parse(R"({"ranks": 1, "profile": {"compute": {"mean": 32}}})"),
                       Json::parse(
                           R"({"ranks": 2, "profile": {"pack": {"mean": 3},
                 "mpi": {"sends": 20, "pairs": 2, "bytes": 1000, "collective_bytes": 600, "halo_nodes": 2, "collectives": 4}}})")});
  EXPECT_DOUBLE_EQ(expected["compute"], 32.0 / 16 * 6);
  EXPECT_DOUBLE_EQ(expected["halo"], 10 * 2 * 0.5 + 2 * (3 + 200.0 / 100));
  EXPECT_DOUBLE_EQ(expected["allreduce"], 4 * 2 * 0.25 + 2 * (2.0 / 3) * 300 / 100);
  EXPECT_EQ(expected["mpi_bytes"], 4 * 200 + 3 * 300);
}

}  // namespace
}  // namespace lockstep::test
