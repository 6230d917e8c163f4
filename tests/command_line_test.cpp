// The program as a user starts it, with and without mpirun.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "experiments/cli/summary.hpp"
#include "support/launch.hpp"

namespace lockstep::test {
namespace {

using testing::AllOf;
using testing::Not;

TEST(CommandLine, PrintsOneJsonObjectWithTheFixedKeys) {
  const Folder folder;
  const std::string weights = folder.path("w.safetensors");
  const std::vector<std::pair<std::string, std::string>> commands{
      {"list", "algorithms models tasks generators formats"},
      {"info star:n=4", "nodes edges components max_degree"},
      {"generate ring:n=4 --output " + folder.path("g.mtx"), "nodes edges"},
      {"partition star:n=40 --parts 30 --output " + folder.path("p"), "edge_cut imbalance halo_nodes"},
      {"run mis --graph path:n=2",
       "rounds messages bits collectives max_message_bits valid digest ranks seconds"},
      {"train gcn --data communities:n=99 --epochs 2 --save " + weights,
       "test_metric losses seconds_per_epoch rounds messages bits ranks"},
      {"predict --data communities:n=50 --weights " + weights + " --output " + folder.path("y.npy"),
       "rounds messages bits"}};
  for (const auto& [line, keys] : commands) {
    const Ended ended = launch(line + " --json", 3);
    ASSERT_EQ(ended.status, 0) << line << ended.err;
    for (const std::string& key : split(keys, ' '))
      EXPECT_TRUE(Json::parse(ended.out).contains(key)) << line << " lacks " << key;
  }
}

TEST(CommandLine, FailsWithOneMessageAndTheRightStatus) {
  const Folder folder;
  std::string late_fault;
  for (int i = 0; i < 1000; ++i) late_fault += fmt::format("{} {}\n", i, i + 1);
  const std::vector<std::tuple<std::string, int, std::string>> failures{
      {"run bfs --graph " + folder.path("absent.txt"), 2, "absent.txt: No such file"},
      {"run bfs --graph " + folder.write("bad.txt", late_fault + "7\n"), 2, "bad.txt, line 1001"},
      {"run bfs --graph ring:n=9 --sorce 1", 2, "unknown option '--sorce' for run; did you mean '--source'?"},
      {"run bfs --graph ring:n=9 --source 9", 2, "the source node '9'"},
      {"run bsf --graph ring:n=9", 2, "unknown algorithm 'bsf'"},
      {"trian", 2, "unknown command 'trian'"},
      {"run bfs --graph ring:n=99 --max-rounds 3", 1, "did not finish within 3 rounds"},
      {"run async-flood --graph ring:n=99 --max-events 50", 1, "did not finish within 50 events"},
      {"run bellman-ford --graph ring:n=9 --source 4 --bandwidth 8", 1,
       "node '4', in round 1: CONGEST violation: a message of 64 bits on port 0"}};
  for (const auto& [line, status, message] : failures) {
    for (const int ranks : {1, 3}) {
      const Ended ended = launch(line, ranks);
      EXPECT_EQ(ended.status, status) << line;
      EXPECT_THAT(ended.err, HasSubstr(message));
      EXPECT_EQ(std::ranges::count(ended.err, '\n'), 1) << ended.err;
    }
  }
}

// tests/package/test runs the examples.
TEST(CommandLine, HelpShowsAModelsOptionsOnlyForThatModel) {
  const auto help = [](const std::string& line) { return parse_arguments(split(line, ' ')).text; };
  for (const std::string& name : Registry<Command>::names()) {
    EXPECT_THAT(help("--help"), HasSubstr("\n  " + name + " "));
    EXPECT_EQ(help("help " + name), help(name + " -h"));
  }
  EXPECT_THAT(help("train --help"), AllOf(HasSubstr("--epochs N"), Not(HasSubstr("--heads"))));
  EXPECT_THAT(help("train gat --help"), AllOf(HasSubstr("Of gat:\n  --heads N"), Not(HasSubstr("--agents"))));
}

TEST(CommandLine, SuggestsANameForAMistypedOneOfAnyKind) {
  const Folder folder;
  const std::string run = "run bfs --graph ring:n=9 ";
  const std::string train = "train gcn --data communities:n=99 ";
  const std::string output = " --output " + folder.path("out");
  std::vector<std::pair<std::string, std::string>> mistakes{
      {"--hlep", "--help"},
      {"list modles", "models"},
      {"run bellman --graph ring:n=9", "bellman-ford"},
      {"run bfs --data ring:n=9", "--graph"},
      {"info rign", "ring"},
      {"info rign:n=9", "ring"},
      {"info grid:row=3,cols=3", "rows"},
      {"info " + folder.write("edges.csv", "0,1\n") + " --format edgelist", "edge-list"},
      {"generate ring:n=9 --output-format metsi" + output, "metis"},
      {run + "--partitioner hsah", "hash"},
      {run + "--network congets", "congest"},
      {run + "--config " + folder.write("key.toml", "sed = 1"), "seed"},
      {run + "--config " + folder.write("table.toml", "[rnu]"), "run"},
      {"train gnc --data csl", "gcn"},
      {"train gcn --data four-cycle", "four-cycles"},
      {"train gcn --data comunities:n=99", "communities"},
      {"train gcn --data counting:target=triangle", "triangles"},
      {train + "--optimiser adma", "adam"},
      {train + "--sample neighbors", "neighbours"},
      {train + "--workers 5 --aggregate krmu", "krum"},
      {"compare msi", "mis"},
      {"distinguish csl --test w1l", "wl1"},
      {"walk ring:n=9 --walker nodevec", "node2vec"},
      {"embed ring:n=9 --method deepwlak" + output, "deepwalk"},
      {"rewire ring:n=9 --method fors", "fosr"}};
  for (const auto& [name, entry] : Registry<Command>::entries()) {
    const std::string option = "--" + all_options(entry).front().name;
    mistakes.emplace_back(name + "x", name);
    mistakes.emplace_back(fmt::format("{} {}x", name, option), option);
  }
  for (const auto& [line, meant] : mistakes)
    EXPECT_THAT(command_error(line), HasSubstr("did you mean '" + meant + "'?")) << line;
}

TEST(CommandLine, SaysWhereAMisplacedWordBelongs) {
  for (const auto& [line, message] :
       {std::pair{"", "name a command"},
        {"--json list", "the command comes first"},
        {"info --graph ring:n=9", "info takes its graph without --graph"},
        {"run bfs ring:n=9", "unexpected argument 'ring:n=9'; run is used as in"},
        {"predict x", "as in: lockstep predict --weights"},
        {"run", "run needs its algorithm"},
        {"run bfs --graph", "--graph needs a value"},
        {"train gcn --residual --data csl", "--residual needs a value, as in --residual yes|no"},
        {"run gcn --graph ring:n=9", "`train`"},
        {"train bfs --data csl", "`run`"}})
    EXPECT_THAT(command_error(line), HasSubstr(message));
  EXPECT_EQ(parse_arguments({"scale", "bfs", "--sbatch-options", "--time=9"}).settings.text("sbatch-options"),
            "--time=9");
}

TEST(CommandLine, KeepsItsThreadsWhenOpenMpBindsThem) {
  const auto threads_with = [](const char* variables) {
    const char* const arguments = "run bfs --graph ring:n=9 --json";
    const std::string line =
        fmt::format("{} {} 1 '{}' {}", variables, LOCKSTEP_MPIEXEC, LOCKSTEP_PROGRAM, arguments);
    return Json::parse(shell(line).out)["threads"];
  };
  EXPECT_EQ(threads_with("OMP_PROC_BIND=true"), threads_with(""));
}

TEST(CommandLine, SummarisesInWords) {
  EXPECT_EQ(summary_of(Json::parse(R"({"set_size": 3, "valid": true, "cost": {"max_bits": 0.123456},
                                       "rows": [{"n": 10, "run_time": null}]})")),
            "set size               3\nvalid                  yes\ncost                   max bits 0.1235\n"
            "rows\n  n   run time\n  10  none\n");
  EXPECT_THAT(launch("list walkers").out, testing::StartsWith("walkers\n  node2vec "));
}

TEST(CommandLine, RecordsARun) {
  const Folder folder;
  ASSERT_EQ(launch("run bfs --graph path:n=3 --seed 4 --record " + folder.path("records"), 2).status, 0);
  const Json record =
      Json::parse(FileBytes({std::filesystem::directory_iterator(folder.path("records"))->path()}).view());
  EXPECT_EQ(record["results"]["rounds"], 3);
  EXPECT_EQ(record["options"]["graph"], "path:n=3");
  EXPECT_EQ(record["seed"], 4);
  EXPECT_EQ(record["hosts"].size(), 1U);
}

TEST(CommandLine, WritesToRedirectedStandardOutputWithoutErasingIt) {
  const Folder directory;
  const std::string log = directory.write("log", "earlier\n");
  const std::string line = "run bfs --graph path:n=2 --json --output ";
  EXPECT_EQ(launch(line + "/dev/stdout >>" + log).status, 0);
  const std::string content = directory.read("log");
  EXPECT_THAT(content, testing::StartsWith("earlier\nnode,value\n0,0\n1,1\n{\"algorithm\""));
  EXPECT_THAT(launch(fmt::format("{0}{1} >>{1}", line, log)).err, HasSubstr("standard output and --output"));
  EXPECT_EQ(directory.read("log"), content);
}

TEST(CommandLine, AKilledTrainingResumesToTheSameLosses) {
  const Folder folder;
  const std::string line = "train sage --data communities:n=500 --epochs 150 --seeds 2 --json";
  const std::string saving = line + " --checkpoint-every 0 --checkpoint " + folder.path("saved");
  const std::string shell_line = fmt::format("exec '{}' {} >/dev/null 2>&1", LOCKSTEP_PROGRAM, saving);
  for (int kills = 0; kills < 4; ++kills) {
    const std::string before = folder.read("saved/checkpoint.safetensors");
    const pid_t child = fork();
    if (child == 0) _exit(execl("/bin/sh", "sh", "-c", shell_line.c_str(), nullptr));
    bool ended = false;
    while (!ended && folder.read("saved/checkpoint.safetensors") == before)
      ended = waitpid(child, nullptr, WNOHANG) == child;
    if (ended) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(7 * kills));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  const Ended resumed = launch(saving);
  EXPECT_THAT(resumed.err, HasSubstr("resuming"));
  const Json expected = Json::parse(launch(line).out);
  for (const char* const key : {"losses", "test_metric_by_run"})
    EXPECT_EQ(Json::parse(resumed.out)[key], expected[key]);
}

}  // namespace
}  // namespace lockstep::test
