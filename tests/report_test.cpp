// The report as a browser shows it, and the replays that it plays.
#include <unistd.h>

#include "experiments/cli/records.hpp"
#include "experiments/report/page.hpp"
#include "models/algorithm.hpp"
#include "support/launch.hpp"

namespace lockstep::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

TEST(Replay, HoldsEveryRoundsOutputsAndMessagesOnAnyLayout) {
  const std::string line = "run bfs --graph path:n=3 --replay";
  const Json replay = command(line)["replay"];
  EXPECT_EQ(replay["edges"], Json::parse("[[0,1],[1,2]]"));
  EXPECT_EQ(replay["frames"], Json::parse(R"([
    {"states": [0, null, null], "messages": []},
    {"states": [0, 1, null], "messages": [[0, 1, 2, false, "0"]]},
    {"states": [0, 1, 2], "messages": [[1, 0, 2, false, "1"], [1, 2, 2, false, "1"]]},
    {"states": [0, 1, 2], "messages": [[2, 1, 2, false, "2"]]}])"));
  const Json spread = result_of(line + " --partitioner block", 3)["replay"];
  EXPECT_EQ(spread["frames"], replay["frames"]);
  EXPECT_EQ(spread["ranks"], Json::parse("[0,1,2]"));

  const Json shuffled = command("run bfs --graph path:n=9 --ids shuffled --replay")["replay"];
  for (size_t node = 0; node < 9; ++node)
    EXPECT_EQ(shuffled["frames"].back()["states"][node].dump(), shuffled["nodes"][node].get<std::string>());
  EXPECT_EQ(command("run bfs --graph path:n=200 --replay")["replay"]["complete"], false);
  EXPECT_THAT(command_error("run bfs --graph path:n=201 --replay"), HasSubstr("at most 200 nodes"));
  EXPECT_THAT(command_error("run async-flood --graph path:n=3 --replay"), HasSubstr("runs in rounds"));
}

TEST(Replay, ShowsAsManyMessagesAsTheLedgerCountsForEveryAlgorithm) {
  for (const auto& [name, algorithm] : Registry<Algorithm>::entries()) {
    if (algorithm.declaration.network == Network::async) continue;
    const std::string graph = name.starts_with("ring-") ? "ring:n=4" : "path:n=4";
    const Json result = command(fmt::format("run {} --graph {} --replay", name, graph));
    size_t messages = 0;
    for (const Json& frame : result["replay"]["frames"]) messages += frame["messages"].size();
    EXPECT_TRUE(result["replay"]["complete"] == true ? messages == result["messages"]
                                                     : messages < result["messages"])
        << name;
  }
}

TEST(Report, RefusesWhatIsNoRecord) {
  if (!report_page::has_vega) GTEST_SKIP() << "built without Vega";
  const Folder folder;
  for (const auto& [text, message] : {std::pair<std::string, std::string>{"[1]", "holds no record"},
                                      {R"({"record_version": 1, "comm)", "r.json is not valid JSON"},
                                      {R"({"record_version": 2})", "has record_version '2'"},
                                      {R"({"record_version": 1, "command": "run", "options": {}})",
                                       "lacks its command, options or results"},
                                      {std::string(100000, '['), "nests too deeply"}}) {
    EXPECT_THAT(command_error(fmt::format("report {} --output {}", folder.write("r.json", text),
                                          folder.path("r.html"))),
                HasSubstr(message));
  }
  EXPECT_EQ(folder.read("r.html"), "");
}

std::string find_browser() {
  return std::string(trimmed(shell("command -v chromium-headless-shell || command -v chromium").out));
}

/// What tests/fixtures/use_report.js saw; null if this user cannot have Chromium's sandbox.
Json seen_in(const std::string& browser, const Folder& folder) {
  std::string page = folder.read("report.html");
  page.insert(page.rfind("</body>"),
              fmt::format("<script>{}</script>", FileBytes({LOCKSTEP_FIXTURES "/use_report.js"}).view()));
  // Chromium's sandbox does not run as root, which is a container's usual user.
  const bool sandboxed = geteuid() != 0;
  const Ended ended = shell(fmt::format(
      "DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled: timeout 200 "
      "'{}' --headless {} --disable-gpu "
      "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
      "--user-data-dir={} --virtual-time-budget=50000 --dump-dom file://{}",
      browser, sandboxed ? "" : "--no-sandbox", folder.path("profile"), folder.write("used.html", page)));
  const size_t start = ended.out.find("<html lang=\"en\">SEEN");
  if (start == std::string::npos && sandboxed && ended.err.contains("zygote_host")) return {};
  if (start == std::string::npos) throw RunError("the page did not finish: {}", ended.err);
  const size_t first = ended.out.find('{', start);
  return Json::parse(ended.out.substr(first, ended.out.rfind("SEEN") - first));
}

void record(const Folder& folder, const std::string& name, const Settings& options, const Json& results) {
  save_record({}, record_of({{}, options}, name, results, 1), folder.path("records"));
}

void record_run(const Folder& folder, const std::string& name, const Settings& options) {
  Invocation invocation{{}, options};
  record(folder, name, options, Registry<Command>::get(name).run(invocation));
}

TEST(Report, DrawsEveryChartInChromiumAndShowsMarkupAsText) {
  const std::string browser = find_browser();
  if (browser.empty() || !report_page::has_vega) GTEST_SKIP() << "needs Chromium and Vega";
  const Folder folder;
  make_folder({}, folder.path("records"));
  const std::string node = "</script><b>";
  const std::string file =
      folder.write("<img src=x onerror='injected=1'><!--.csv", "source,target\n" + node + ",=y\n=y,z\n");
  record_run(folder, "run", {{"algorithm", "bfs"}, {"graph", file}, {"source", node}, {"replay", "true"}});
  record_run(folder, "walk",
             {{"graph", "path:n=2"}, {"length", "2"}, {"source", "0"}, {"walks", "3"}, {"replay", "true"}});
  for (const int seed : {0, 1, 2}) {
    Settings options{
        {"seed", std::to_string(seed)}, {"model", "gcn"}, {"data", "cora"}, {"lr", seed < 2 ? "0.1" : node}};
    record(folder, "train", options, {{"losses", {4 + seed, 2 + seed}}});
    for (const int nodes : {10, 20}) {
      record(folder, "run",
             {{"seed", std::to_string(seed)},
              {"algorithm", "mis"},
              {"graph", fmt::format("gnp:n={},p={}", nodes, 4.0 / nodes)}},
             {{"nodes", nodes},
              {"finished", true},
              {"rounds", nodes + seed * seed},
              {"messages", 1},
              {"bits", 1},
              {"seconds", {{"run", 1}}}});
    }
  }
  record(folder, "compare", {{"problem", "bfs"}}, Json::parse(R"({"rows": [
    {"program": "bfs", "kind": "designed", "family": "tree", "nodes": 16, "valid_fraction": 1, "rounds": 5},
    {"program": "gin", "kind": "learned", "family": "tree", "nodes": 16, "valid_fraction": 0.5, "rounds": 8}]})"));
  ASSERT_EQ(
      shell(fmt::format("taskset -c 0 '{}' scale bfs --graph ring:n=99 --repeats 1 --forecast 8 --record {}",
                        LOCKSTEP_PROGRAM, folder.path("records")))
          .status,
      0);
  result_of(fmt::format("report {} --title '{}' --output {}", folder.path("records"), node,
                        folder.path("report.html")),
            2);

  Json seen = seen_in(browser, folder);
  if (seen.is_null()) GTEST_SKIP() << "Chromium's sandbox does not start here";
  EXPECT_EQ(seen["problems"], Json::array());
  EXPECT_EQ(seen["title"], node);
  Json& cards = seen["cards"];
  EXPECT_EQ(
      cards["cora"][0]["csv"],
      fmt::format("series,epoch,training loss,least,most,runs\ngcn lr={0},1,6,6,6,1\ngcn lr={0},2,4,4,4,1\n"
                  "gcn lr=0.1,1,4.5,4,5,2\ngcn lr=0.1,2,2.5,2,3,2\n",
                  node));
  EXPECT_THAT(cards["cora"][0]["exported_texts"], Contains("gcn lr=" + node));
  EXPECT_EQ(cards["cora"][0]["lines"], 2);
  EXPECT_EQ(cards["gnp graphs"][0]["csv"],
            "series,nodes,rounds,least,most,runs\nmis,10,11,10,14,3\nmis,20,21,20,24,3\n");
  EXPECT_EQ(cards["gnp graphs"][0]["bands"], 1);
  EXPECT_THAT(cards["bfs on tree: answers"][0]["texts"],
              IsSupersetOf({"bfs (designed)", "gin (learned)", "valid fraction"}));
  EXPECT_THAT(cards["bfs on tree: cost"][0]["csv"], HasSubstr("gin (learned),16,8,"));

  EXPECT_THAT(cards["bfs on ring:n=99: strong scaling"][0]["texts"],
              IsSupersetOf({"measured", "forecast", "ideal"}));
  EXPECT_EQ(cards["bfs on ring:n=99: strong scaling"][0]["hollow"], 1);
  EXPECT_EQ(cards["bfs on ring:n=99: time"][1]["boxes"], 2 * 6);
  EXPECT_EQ(cards["bfs on ring:n=99: traffic"][0]["boxes"], 2 * 2);

  Json& rounds = cards["bfs on " + file];
  ASSERT_EQ(rounds.size(), 4U);
  for (size_t round = 0; const int messages : {0, 1, 2, 1}) EXPECT_EQ(rounds[round++]["messages"], messages);
  EXPECT_EQ(rounds[0]["hollow"], 2);
  EXPECT_EQ(rounds[2]["hollow"], 0);
  EXPECT_THAT(rounds[0]["texts"], Contains(node));
  EXPECT_THAT(rounds[0]["csv"], HasSubstr("0,'=y,0,\n"));
  EXPECT_EQ(cards["walk on path:n=2"][1]["agents"], 1);
  EXPECT_THAT(cards["walk on path:n=2"][1]["csv"], HasSubstr("1,1,,,2\n"));
  EXPECT_THAT(cards["All runs"][0]["texts"], Contains(file));
}

TEST(Report, SeparatesGraphFamiliesAndMarksCappedRuns) {
  const std::string browser = find_browser();
  if (browser.empty() || !report_page::has_vega) GTEST_SKIP() << "needs Chromium and Vega";
  const Folder directory;
  make_folder({}, directory.path("records"));
  // No size has both degrees.
  for (const auto& [node_count, degree, round_count, is_finished] :
       {std::tuple{100, 3, 5, true}, {400, 3, 7, true}, {200, 20, 8, true}, {800, 20, 9, false}}) {
    record(directory, "run",
           {{"algorithm", "mis"}, {"graph", fmt::format("regular:n={},d={}", node_count, degree)}},
           {{"nodes", node_count},
            {"finished", is_finished},
            {"rounds", round_count},
            {"messages", 1},
            {"bits", 1},
            {"seconds", {{"run", 1}}}});
  }
  save_record(
      {}, record_of({{}, {{"algorithm", "mis"}, {"graph", "regular:n=9000,d=3"}}, "timeout"}, "run", {}, 1),
      directory.path("records"));
  command(fmt::format("report {} --output {}", directory.path("records"), directory.path("report.html")));

  Json page = seen_in(browser, directory);
  if (page.is_null()) GTEST_SKIP() << "Chromium's sandbox does not start here";
  EXPECT_EQ(page["problems"], Json::array());
  Json& chart = page["cards"]["regular graphs"][0];
  EXPECT_EQ(chart["csv"],
            "series,nodes,rounds,least,most,runs,failed\nmis d=3,100,5,5,5,1,0\nmis d=3,400,7,7,7,1,0\n"
            "mis d=20,200,8,8,8,1,0\nmis d=20,800,9,9,9,1,1\n");
  EXPECT_EQ(chart["lines"], 2);
  EXPECT_EQ(chart["hollow"], 1);
  EXPECT_THAT(chart["texts"].dump(), HasSubstr("1 of 5 runs gave no result"));
}

}  // namespace
}  // namespace lockstep::test
