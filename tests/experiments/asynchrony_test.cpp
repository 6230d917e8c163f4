#include "runtime/events/delays.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

TEST(Delays, HaveTheirStatedDistribution) {
  for (const auto& [spec, least, mean, deviation] : {std::tuple{"constant:ticks=4", 4, 4.0, 0.0},
                                                     {"uniform", 1, 5.5, 2.872},
                                                     {"normal:mean=50,sd=6,min=20", 20, 50.0, 6.0},
                                                     {"exponential:mean=12,min=2", 2, 12.0, 10.488}}) {
    const Delays delays(spec);
    constexpr int draws = 40000;
    double sum = 0;
    double squares = 0;
    int64_t shortest = never;
    for (int i = 0; i < draws; ++i) {
      const int64_t delay = delays.draw(3, i);
      shortest = std::min(shortest, delay);
      sum += static_cast<double>(delay);
      squares += static_cast<double>(delay * delay);
    }
    EXPECT_EQ(delays.least(), least);
    EXPECT_GE(shortest, least);
    EXPECT_NEAR(sum / draws, mean, 0.15) << spec;
    EXPECT_NEAR(std::sqrt(squares / draws - sum * sum / draws / draws), deviation, 0.2) << spec;
  }
}

TEST(Events, AreCountedAsByHand) {
  const Json flood = command("run async-flood --graph path:n=3 --delays constant:ticks=5");
  for (const auto& [key, value] : {std::pair{"rounds", 3}, {"messages", 4}, {"events", 4}, {"ticks", 15}})
    EXPECT_EQ(flood[key], value) << key;
}

TEST(Events, SufferFaultsAtTheirTicks) {
  const Folder folder;
  const auto with = [&](const std::string& row) {
    return "run async-flood --graph path:n=4 --delays constant:ticks=5 --faults " +
           folder.write("faults.csv", "round,event,node,other\n" + row);
  };
  EXPECT_THAT(command_error(with("10,crash,2,"), 1), HasSubstr("invalid at node '2'"));
  EXPECT_EQ(command(with("11,crash,2,"))["crashed_nodes"], 1);
  EXPECT_THAT(command_error(with("15,fail,2,3"), 1), HasSubstr("invalid at node '3'"));
  EXPECT_EQ(command(with("16,fail,2,3"))["lost_messages"], 1);
  const std::string lossy = "run async-flood --graph complete:n=60 --loss 0.3 --partitioner hash";
  EXPECT_NEAR(command(lossy)["lost_messages"].get<double>(), 0.3 * 60 * 59, 90);
  for (const char* const key : {"lost_messages", "ticks", "events"})
    EXPECT_EQ(command(lossy)[key], command(lossy, {})[key]);
}

TEST(Synchronisers, ReportTheirOverhead) {
  // Node 0 speaks in round 0 and node 1 in round 1. Beta: two waves, an echo, two acknowledgements, and three
  // pulses with their three answers.
  const std::string run = "run flood --graph path:n=2 --network async --delays constant --synchroniser ";
  EXPECT_EQ(command(run + "beta")["overhead"]["messages"], 3 + 2 + 6);
  const Json alpha = command(run + "alpha");
  EXPECT_EQ(alpha["rounds"], 2);
  EXPECT_EQ(alpha["overhead"]["collectives"], 1);
  const std::string larger = "run mis --graph gnp:n=50,p=0.1 --network async --fifo no --partitioner hash";
  for (const char* const key : {"overhead", "ticks", "events"})
    EXPECT_EQ(command(larger)[key], command(larger, {})[key]);
}

TEST(Synchronisers, KeepTheCapAndTheBandwidth) {
  for (const char* const synchroniser : {"alpha", "beta"}) {
    const std::string options =
        std::string(" --graph path:n=9 --network async --synchroniser ") + synchroniser;
    EXPECT_THAT(command_error("run bfs --max-rounds 8" + options, 1), HasSubstr("within 8 rounds"));
    EXPECT_EQ(command("run bfs --max-rounds 9" + options)["rounds"], 9);
    EXPECT_THAT(command_error("run bellman-ford --bandwidth 8" + options, 1),
                HasSubstr("node '0', in round 1: CONGEST"));
  }
}

TEST(Synchronisers, GiveHubsTheirMail) {
  for (const char* const algorithm : {"mst", "greedy-coloring"}) {
    const std::string run =
        fmt::format("run {} --graph complete:n=70,weights=1..999 --partitioner hash", algorithm);
    const Json in_rounds = command(run);
    const Json synchronised = command(run + " --network async");
    for (const char* const key : {"digest", "rounds", "messages"})
      EXPECT_EQ(synchronised[key], in_rounds[key]) << key;
  }
}

TEST(Synchronisers, EnforceCongestOnRequest) {
  const std::string run = "run triangles --graph complete:n=20 --network async";
  EXPECT_TRUE(command(run)["valid"]);
  EXPECT_THAT(command_error(run + " --congestion refuse", 1), HasSubstr("CONGEST violation"));
}

TEST(Asynchrony, RefusesWhatItCannotDo) {
  for (const auto& [line, message] : {std::pair{"pagerank --network async", "uses a collective"},
                                      {"bfs --network async --loss 0.1", "waits for ever"},
                                      {"bfs --network async --replay", "--replay needs"},
                                      {"bfs --delays constant", "needs --network async"},
                                      {"async-flood --network congest", "has no rounds"},
                                      {"async-flood --delays unifrom", "did you mean 'uniform'"},
                                      {"async-flood --delays uniform:min=0", "min"},
                                      {"push-sum", "nothing to average"},
                                      {"ring-leader", "needs a ring"}})
    EXPECT_THAT(command_error(fmt::format("run {} --graph path:n=4", line)), HasSubstr(message)) << line;
}

}  // namespace
}  // namespace lockstep::test
