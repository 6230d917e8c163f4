// The classic algorithms as a user runs them: their files, their bounds and their refusals.
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

TEST(Algorithms, WriteHandComputedAnswers) {
  const Folder folder;
  const std::string graph =
      folder.write("g.csv", "source,target,weight\na,b,1\nb,c,1.5\nc,a,5\nc,d,2\ny,z,7\n");
  const auto output = [&](const std::string& algorithm) {
    command(fmt::format("run {} --graph {} --partitioner hash --output {}", algorithm, graph,
                        folder.path("out.csv")));
    return folder.read("out.csv");
  };
  EXPECT_EQ(output("flood"), "node,value\na,1\nb,1\nc,1\nd,1\ny,0\nz,0\n");
  EXPECT_THAT(output("components"), testing::StartsWith("node,value\na,a\nb,a\nc,a\nd,a\ny,"));
  EXPECT_EQ(output("eccentricity"), "node,value\na,2\nb,2\nc,1\nd,2\ny,1\nz,1\n");
  EXPECT_EQ(output("diameter"), "node,value\na,2\nb,2\nc,2\nd,2\ny,1\nz,1\n");
  EXPECT_EQ(output("k-core"), "node,value\na,2\nb,2\nc,2\nd,1\ny,1\nz,1\n");
  EXPECT_THAT(output("dominating-set"), testing::StartsWith("node,value\na,0\nb,0\nc,1\nd,0\n"));
  for (const char* const tree : {"echo", "bfs-tree"}) {
    EXPECT_EQ(output(tree),
              "node,parent,depth,subtree\na,a,0,4\nb,a,1,1\nc,a,1,2\nd,c,2,1\ny,inf,inf,0\nz,inf,inf,0\n");
  }
  EXPECT_EQ(output("mst"), "source,target,value\na,b,1\na,c,0\nb,c,1\nc,d,1\ny,z,1\n");
  EXPECT_EQ(command("run mst --graph " + graph)["weight"], 11.5);
  EXPECT_THAT(output("routing-tables"),
              testing::StartsWith(
                  "node,target,next_hop,distance\na,a,a,0\na,b,b,1\na,c,b,2.5\na,d,b,4.5\nb,a,a,1\n"));
  EXPECT_THAT(output("ball"), HasSubstr("\nd,c,a,1\nd,c,b,1\nd,c,d,1\nd,d,c,0\ny,y,z,0\ny,z,y,1\n"));
  EXPECT_EQ(output("ball --hops 0"), "node,source,target,hops\n");
}

TEST(Algorithms, RejectADistanceThatOverflows) {
  const Folder directory;
  const std::string graph = directory.write("far.csv", "source,target,weight\nx,y,9e307\ny,z,9e307\n");
  for (const char* const algorithm : {"bellman-ford", "async-bellman-ford", "routing-tables"})
    EXPECT_THAT(command_error(fmt::format("run {} --graph {}", algorithm, graph), 1), HasSubstr("overflows"));
  // A detour that overflows is no shortest path.
  EXPECT_EQ(command("run bellman-ford --source y --graph " + graph)["reached"], 3);
}

TEST(Algorithms, KeepTheirRoundBounds) {
  const auto on = [](const std::string& algorithm, const std::string& graph) {
    return command(fmt::format("run {} --graph {}", algorithm, graph));
  };
  const std::string grid = "grid:rows=8,cols=13";  // the source's eccentricity is the diameter, 19
  EXPECT_EQ(on("bfs", grid)["rounds"], 20);
  EXPECT_EQ(on("flood", grid)["rounds"], 20);
  EXPECT_EQ(on("leader", grid)["rounds"], 20);
  EXPECT_EQ(on("bfs-tree", grid)["rounds"], 40);
  EXPECT_EQ(on("ball --hops 5", grid)["rounds"], 5);
  const Json echo = on("echo", grid);
  EXPECT_EQ(echo["rounds"], 38);
  EXPECT_EQ(echo["messages"], 2 * echo["edges"].get<int>());
  const Json farthest = on("source-eccentricity", grid);
  EXPECT_EQ(farthest["rounds"], 3 * 19 + 3);
  EXPECT_EQ(farthest["messages"], 3 * 2 * echo["edges"].get<int>() - 2);  // the source does not report
  EXPECT_LE(on("eccentricity", grid)["rounds"], 3 * 8 * 13 + 5 * 20);
  EXPECT_EQ(on("cole-vishkin", "ring:n=100")["rounds"], 10);
  EXPECT_EQ(on("cole-vishkin", "tree:n=5000")["rounds"], 11);
  const Json linial = on("linial", "regular:n=5000,d=3");
  EXPECT_LE(linial["rounds"], 3);
  EXPECT_LE(linial["colors"], 7 * 7);
  // Ids that rise along a path must not make the work quadratic.
  EXPECT_LE(on("components", "path:n=1000")["messages"], 2 * 1000 * 10);
  EXPECT_LE(on("dominating-set", "path:n=1000")["rounds"], 4 * 10);
}

TEST(Algorithms, FindForestsWhateverTheTies) {
  for (int seed = 0; seed < 4; ++seed) {
    for (const char* const weights : {"1..1", "-1..1", "-5.5..5.5"}) {
      const Json result =
          command(fmt::format("run mst --graph gnp:n=150,p=0.015,weights={} --seed {}", weights, seed));
      const Json info = command(fmt::format("info gnp:n=150,p=0.015,weights={} --seed {}", weights, seed));
      EXPECT_EQ(result["forest_edges"], 150 - info["components"].get<int>());
    }
  }
}

TEST(Algorithms, SearchInSeveralBatchesToCheckLargeGraphs) {
  EXPECT_EQ(command("run diameter --graph hypercube:d=10 --partitioner hash")["diameter"], 10);
  EXPECT_EQ(command("run ball --graph torus:rows=30,cols=40 --hops 3 --partitioner hash")["entries"],
            1200 * 13 * 4);
}

TEST(Algorithms, RefuseWhatTheyCannotDo) {
  EXPECT_THAT(command_error("run cole-vishkin --graph grid:rows=4,cols=4"), HasSubstr("several parents"));
  EXPECT_THAT(command_error("run mst --graph ring:n=5 --directed"), HasSubstr("--undirected"));
  EXPECT_THAT(command_error("run mst --graph ring:n=5 --output forest.npy"), HasSubstr("not .npy"));
  EXPECT_THAT(command_error("run routing-tables --graph ring:n=5,weights=-2..-1"),
              HasSubstr("weights of 0 or more"));
  EXPECT_THAT(command_error("run routing-tables --graph ring:n=200000 --partitioner block"),
              HasSubstr("the limit is 1e+10"));
  EXPECT_THAT(command_error("run diameter --graph ring:n=600000 --partitioner block"),
              HasSubstr("the limit is 1e+11"));
  EXPECT_THAT(command_error("run ball --graph star:n=40000 --partitioner block"), HasSubstr("lower --hops"));
  // The limit is on components, not on the whole.
  EXPECT_EQ(command("run routing-tables --graph gnp:n=100000,p=0 --partitioner block")["entries"], 100000);
}

}  // namespace
}  // namespace lockstep::test
