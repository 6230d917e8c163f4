// Models of computation, faults and traces.
#include "partitions/io/input_file.hpp"
#include "partitions/io/output_file.hpp"
#include "runtime/rounds/run_rounds.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

/// Says its id in each of four rounds, and keeps the count and the order of what it hears.
struct Listener {
  static constexpr Declaration declaration{.knows = {.id = true}, .watches_links = true};
  using Message = int64_t;
  struct State {
    int64_t heard = 0;
    uint64_t order = 0;
    int64_t links_up = 0;
    int64_t last_round = 0;
  };
  static void measure(Meter& meter, Message number) { meter.word(number); }

  void round(auto& self) const {
    for (const auto [port, number] : self.inbox()) {
      ++self.state.heard;
      self.state.order = hash_of(self.state.order, number, static_cast<int64_t>(self.weight(port)));
    }
    self.state.links_up = 0;
    for (size_t port = 0; port < self.degree(); ++port) self.state.links_up += self.link_up(port) ? 1 : 0;
    self.state.last_round = self.round();
    self.round() < 4 ? self.broadcast(self.id()) : self.sleep();
  }
};

struct Heard {
  std::vector<Listener::State> states;
  Ledger ledger;
  Observations observed;
};

Heard listen(Graph graph, const RunOptions& options) {
  const Share share = partition_and_distribute(graph, {"hash"});
  auto result = run_rounds(Wiring::for_broadcasts(share), Listener(), options);
  return {in_key_order<Listener::State>(share.comm, share.owned_ids(), result.states), result.ledger,
          std::move(result.observed)};
}

Graph star() { return graph_of(world(), 7, {0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6}, {1, 2, 3, 4, 5, 6}); }

TEST(Faults, LoseWhatTheyReportAtAboutTheGivenRate) {
  std::vector<int64_t> ends;
  for (int64_t node = 0; node < 1000; ++node) append(ends, std::array{node, (node + 1) % 1000});
  const Heard run = listen(graph_of(world(), 1000, ends), {.faults = {.loss = 0.25}});
  int64_t heard = 0;
  for (const Listener::State& state : run.states) heard += state.heard;
  EXPECT_EQ(run.ledger.messages, 8000);
  EXPECT_EQ(heard, 8000 - run.observed.lost_messages);
  EXPECT_NEAR(run.observed.lost_messages, 2000, 150);
  EXPECT_NE(listen(graph_of(world(), 1000, ends), {.seed = 1, .faults = {.loss = 0.25}}).observed.rounds,
            run.observed.rounds);
}

TEST(Faults, StrikeInTheirRound) {
  using enum Faults::Kind;
  const auto id = [](int64_t node) { return global_id(node); };
  const Heard run = listen(star(), {.faults = {.events = {{2, crash, id(1)},
                                                          {2, fail, id(0), id(2)},
                                                          {4, appear, id(3), id(0)},
                                                          {2, fail, id(0), id(4)},
                                                          {4, appear, id(0), id(4)},
                                                          {50, fail, id(0), id(5)}}}});
  const auto column = [&](int64_t Listener::State::* figure) {
    std::vector<int64_t> values(run.states.size());
    std::ranges::transform(run.states, values.begin(), figure);
    return values;
  };
  using testing::ElementsAre;
  EXPECT_THAT(column(&Listener::State::heard), ElementsAre(2 + 1 + 1 + 2 + 4 + 4, 1, 1, 1, 2, 4, 4));
  EXPECT_THAT(column(&Listener::State::last_round), ElementsAre(50, 1, 4, 4, 4, 50, 4));
  EXPECT_THAT(column(&Listener::State::links_up), ElementsAre(4, 1, 0, 1, 1, 0, 1));
  EXPECT_EQ(run.observed.crashed_nodes, 1);
}

TEST(Faults, AreTheSameOnAnyLayout) {
  for (const char* const algorithm : {"bfs", "bellman-ford", "pagerank"}) {
    const auto run = [&](const Communicator& comm, const char* partitioner, int threads) {
      const Folder folder;
      const std::string trace =
          folder.path(fmt::format("on-{}-{}", comm.size(), comm.size() == 1 ? world().rank() : 0));
      make_folder(comm, trace);
      const Threads scope(threads);
      const std::string failure = error_of(
          [&] {
            command(
                fmt::format(
                    "run {} --graph rmat:scale=12,degree=3,weights=1..9 --directed --loss 0.05 --crash 0.02 "
                    "--fail-edges 0.1 --late-edges 0.1 --fault-round 2..5 --ids shuffled --ports "
                    "shuffled --trace-node 1 --partitioner {} --trace {} --output {}/answer.csv",
                    algorithm, partitioner, trace, trace),
                comm);
          },
          1);
      EXPECT_THAT(failure, HasSubstr("the answer is invalid at node"));
      std::string all = failure;
      for (const char* const file : {"answer", "rounds", "finishing-rounds", "busiest-edges", "messages"})
        all += FileBytes({fmt::format("{}/{}.csv", trace, file)}).view();
      return all;
    };
    EXPECT_TRUE(run(world(), "hash", 2) == run({}, "block", 1)) << algorithm;
  }
}

TEST(Faults, ComeFromATable) {
  const Folder folder;
  const std::string run = "run bfs --graph " + folder.write("g.txt", "a b\nb c\nc d\n") + " --faults ";
  const auto with = [&](const std::string& table) { return run + folder.write("faults.csv", table); };
  EXPECT_THAT(command_error(with("Round;Event;Node;Other\r\n3;Fail;d;c\r\n"), 1),
              HasSubstr("invalid at node 'd'"));
  EXPECT_EQ(command(with("round,event,node,other\n4,fail,d,c\n"))["lost_messages"], 1);
  EXPECT_TRUE(command(with("round,event,node,other\n"))["valid"]);
  EXPECT_EQ(command(with("node,event,round\na,crash,1\n"))["crashed_nodes"], 1);
  for (const auto& [rows, message] : {std::pair{"1,fial,a,b", "did you mean 'fail'"},
                                      {"1,fail,a,c", "no edge between 'a' and 'c'"},
                                      {"1,fail,a,", "the edge's second end"},
                                      {"1,crash,a,b", "needs nothing"},
                                      {"1,fail,a,x", "no node 'x'"},
                                      {"1.5,crash,a,", "1.5 is not a round"}})
    EXPECT_THAT(command_error(with(fmt::format("round,event,node,other\n{}\n", rows))), HasSubstr(message));
}

TEST(Ports, AreShuffledBySeed) {
  const auto order = [](Graph graph, const RunOptions& options) {
    return listen(std::move(graph), options).states[0].order;
  };
  const uint64_t given = order(star(), {});
  EXPECT_EQ(order(star(), {.trace = true}), given);
  const uint64_t shuffled = order(star(), {.ports = PortNumbers::shuffled});
  EXPECT_NE(shuffled, given);
  EXPECT_NE(order(star(), {.seed = 1, .ports = PortNumbers::shuffled}), shuffled);
}

/// Says its input once, and keeps the order of what it hears.
struct Echoer {
  static constexpr Declaration declaration{.knows = {.input = true}};
  using Message = double;
  using State = uint64_t;
  static void measure(Meter& meter, Message number) { meter.word(number); }

  void round(auto& self) const {
    for (const auto [port, number] : self.inbox())
      self.state = hash_of(self.state, static_cast<int64_t>(number), static_cast<int64_t>(self.weight(port)));
    self.round() == 0 ? self.broadcast(self.input()) : self.halt();
  }
};

TEST(Ports, WithoutNumbersLeakNoIds) {
  // Two stars that differ only in how their leaves are numbered.
  Graph graph =
      graph_of(world(), 10, {0, 1, 0, 2, 0, 3, 0, 4, 5, 6, 5, 7, 5, 8, 5, 9}, {1, 2, 3, 4, 4, 3, 2, 1});
  const Share share = partition_and_distribute(graph, {"hash"});
  Array<double> inputs;
  for (const GlobalId id : share.owned_ids())
    inputs.push_back(std::array{0, 7, 7, 8, 9, 0, 9, 8, 7, 7}.at(id));
  for (const PortNumbers ports : {PortNumbers::given, PortNumbers::none}) {
    const auto result =
        run_rounds(Wiring::for_broadcasts(share), Echoer(), {.inputs = inputs, .ports = ports});
    const auto heard = in_key_order<uint64_t>(world(), share.owned_ids(), result.states);
    EXPECT_EQ(heard[0] == heard[5], ports == PortNumbers::none);
  }
}

TEST(Ids, AreShuffledOutOfTheAnswersSight) {
  const std::string graph = " --graph gnp:n=300,p=0.02,weights=1..9 --source 7";
  for (const char* const algorithm : {"run bellman-ford", "run triangles"})
    EXPECT_EQ(command(algorithm + graph + " --ids shuffled")["digest"], command(algorithm + graph)["digest"]);
  const std::string labels = "run label-propagation" + graph;
  EXPECT_NE(command(labels + " --ids shuffled")["digest"], command(labels)["digest"]);
  EXPECT_EQ(command(labels + " --ids shuffled --iterations 0")["digest"],
            command(labels + " --iterations 0")["digest"]);
}

TEST(Congestion, IsMeasuredOrSplit) {
  const std::string run = "run bellman-ford --graph path:n=3 --bandwidth 30 --congestion ";
  EXPECT_EQ(command(run + "measure")["least_bandwidth"], 64);
  const Json split = command(run + "split");
  for (const auto& [key, value] : {std::pair{"rounds", 9},
                                   {"messages", 12},
                                   {"bits", 256},
                                   {"collectives", 3},
                                   {"max_message_bits", 30}})
    EXPECT_EQ(split[key], value) << key;
  EXPECT_THAT(command_error("run triangles --graph complete:n=40 --congestion refuse", 1),
              HasSubstr("CONGEST violation"));
}

TEST(Models, RefuseProgramsThatNeedMore) {
  const auto refusal = [](const Declaration& needs, const RunOptions& options, bool directed = false) {
    return error_of([&] { require_model(needs, options, {.directed = directed}); });
  };
  EXPECT_THAT(refusal({.per_port = true}, {.broadcast_only = true}), HasSubstr("single neighbours"));
  EXPECT_THAT(refusal({.knows = {.ports = true}}, {.ports = PortNumbers::none}), HasSubstr("port numbers"));
  EXPECT_THAT(command_error("run label-propagation --graph ring:n=5 --ids none"),
              HasSubstr("needs node ids"));
  EXPECT_THAT(command_error("run mis --graph ring:n=5 --directed"), HasSubstr("needs an undirected graph"));
  EXPECT_THAT(command_error("run bfs --graph ring:n=5 --network stone-age"),
              HasSubstr("not a Stone Age program"));
  EXPECT_TRUE(command("run mis --graph ring:n=50 --ids none --ports none --broadcast-only")["valid"]);
}

TEST(Trace, TellsWhatHappened) {
  const Folder folder;
  command(fmt::format("run bellman-ford --graph {} --trace-node b --trace {}",
                      folder.write("g.csv", "source,target,weight\na,b,2\nb,\"c,1\",0.5\n"),
                      folder.path("t")));
  EXPECT_EQ(folder.read("t/rounds.csv"),
            "round,active_nodes,messages,bits,max_message_bits,lost\n"
            "0,3,0,0,0,0\n1,1,1,64,64,0\n2,2,2,128,64,0\n3,1,1,64,64,0\n");
  EXPECT_EQ(folder.read("t/finishing-rounds.csv"), "node,value\na,2\nb,3\n\"c,1\",2\n");
  EXPECT_EQ(folder.read("t/busiest-edges.csv"),
            "sender,receiver,messages,bits\na,b,1,64\nb,a,1,64\nb,\"c,1\",1,64\n\"c,1\",b,1,64\n");
  EXPECT_EQ(folder.read("t/messages.csv"),
            "round,sender,receiver,bits,lost,fields\n"
            "1,a,b,64,0,0\n2,b,a,64,0,2\n2,b,\"c,1\",64,0,2\n3,\"c,1\",b,64,0,2.5\n");
}

TEST(Starters, NeverOverwriteAndRefuseUnusableNames) {
  const Folder folder;
  command("new " + folder.path("mine"));
  EXPECT_THAT(folder.read("mine/program.cpp"), HasSubstr(".name = \"mine\""));
  EXPECT_THAT(command_error("new " + folder.path("mine") + " --learned"), HasSubstr("exists already"));
  EXPECT_THAT(command_error("new " + folder.path("bfs")), HasSubstr("is taken"));
  EXPECT_THAT(command_error("new " + folder.path("a\"b")), HasSubstr("must be a letter"));
}

}  // namespace
}  // namespace lockstep::test
