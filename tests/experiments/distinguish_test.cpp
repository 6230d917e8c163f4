// What each isomorphism test is known to separate.
#include <map>
#include <set>

#include "experiments/data/generated/collection.hpp"
#include "experiments/data/generated/hard_graphs.hpp"
#include "models/isomorphism/canonical_form.hpp"
#include "models/isomorphism/ports.hpp"
#include "models/isomorphism/substructures.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;

/// Node v becomes node `renamed(v)`.
ColouredGraph coloured(const SmallGraph& graph, std::optional<Permutation> renamed = {}) {
  ColouredGraph result;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    std::set<uint64_t> neighbours;
    for (const uint32_t other : graph.neighbours(renamed ? renamed->inverse(node) : node))
      neighbours.insert(renamed ? (*renamed)(other) : other);
    for (const uint64_t other : neighbours) result.add_arc(other);
    result.add_node();
  }
  return result;
}

Colours colours_of(const ColouredGraph& graph, const std::string& test, Depth depth = {}) {
  return prepare_test(test, depth).colours(graph, {});
}

using Pair = std::array<SmallGraph, 2>;

bool separates(const std::string& test, const Pair& pair, Depth depth = {}) {
  return digest_of(colours_of(coloured(pair[0]), test, depth)) !=
         digest_of(colours_of(coloured(pair[1]), test, depth));
}

Pair cycles(uint32_t length) { return {rings({length, length}), rings({2 * length})}; }
Pair strongly_regular() { return {rook(), shrikhande()}; }

/// The last node is joined to all others.
SmallGraph with_hub(const SmallGraph& rim) {
  SmallGraph graph(rim.size() + 1);
  rim.for_each_edge([&](uint32_t u, uint32_t v) { graph.link(u, v); });
  for (uint32_t node = 0; node < rim.size(); ++node) graph.link(node, rim.size());
  return graph;
}

Pair wheels(uint32_t length) { return {with_hub(cycles(length)[0]), with_hub(cycles(length)[1])}; }

/// The least k up to 3 that separates the hubs, or else 4.
int least_k_at_hubs(const std::string& family, uint32_t length, int64_t layers) {
  const auto hub = [&](size_t i, int k) {
    return colours_of(coloured(wheels(length).at(i)), fmt::format("{}:k={}", family, k), layers).back();
  };
  int k = 0;
  while (k < 4 && hub(0, k) == hub(1, k)) ++k;
  return k;
}

SmallGraph random_graph(uint32_t nodes, double density, Coins& coins) {
  SmallGraph graph(nodes);
  for (uint32_t i = 0; i < nodes * nodes; ++i) {
    if (i / nodes < i % nodes && coins.chance(density)) graph.link(i / nodes, i % nodes);
  }
  return graph;
}

/// Each colour's first place: equal exactly if two colourings have the same classes.
std::vector<size_t> partition_of(const Colours& colours) {
  std::map<Colour, size_t> first;
  std::vector<size_t> places;
  for (const Colour colour : colours)
    places.push_back(first.try_emplace(colour, places.size()).first->second);
  return places;
}

const std::vector<std::string> every_test{"wl1",
                                          "wl2-folklore",
                                          "isomorphism",
                                          "drop:k=2",
                                          "mark",
                                          "bag",
                                          "bag:delete=node",
                                          "count:k=5",
                                          "ball:k=2",
                                          "subgraph-wl",
                                          "subgraph-wl-star:hops=2",
                                          "subgraph-wl-star:inner=wl2-folklore",
                                          "sets",
                                          "sets:k=2,local=no"};

TEST(Refinement, WhenStableAgreesWithManyPlainRoundsAcrossGraphs) {
  for (const char* const test : {"wl1", "drop", "mark", "subgraph-wl", "subgraph-wl-star"}) {
    Colours stable;
    Colours plain;
    Coins coins(1, 0);
    for (int i = 0; i < 150; ++i) {
      ColouredGraph graph = coloured(i < 2 ? rings({3U + i, 5U - i}) : random_graph(8, 0.22, coins));
      if (i % 3 == 2) number_ports(graph);
      append(stable, colours_of(graph, test));
      append(plain, colours_of(graph, test, 17));
    }
    EXPECT_EQ(partition_of(stable), partition_of(plain)) << test;
    EXPECT_LT(count_colours(stable), stable.size() * 9 / 10);
  }
  EXPECT_EQ(command("distinguish path:n=100001")["node_classes"], 50001);
}

TEST(GraphTests, NeverSeparateARelabelledCopy) {
  Coins coins(2, 0);
  std::set<std::string> covered;
  for (const SmallGraph& graph :
       {shrikhande(), random_cubic(12, coins), random_graph(11, 0.2, coins), SmallGraph(2), SmallGraph(0)}) {
    for (const std::string& test : every_test) {
      covered.insert(Settings::spec_name(test));
      const Colours shared =
          prepare_test(test).colours(coloured(graph, Permutation(3, graph.size())), {world(), 2});
      EXPECT_EQ(digest_of(shared), digest_of(colours_of(coloured(graph), test))) << test;
    }
  }
  EXPECT_EQ(covered.size(), Registry<GraphTest>::names().size());
}

TEST(GraphTests, IsomorphismFindsTheKnownNumbersOfGraphsAndDigraphs) {
  const auto classes = [](uint32_t nodes, uint32_t choices) {
    Colours types;
    Canoniser canoniser;
    for (uint32_t code = 0; code < std::pow(choices, nodes * (nodes - 1) / 2); ++code) {
      ColouredGraph graph;
      for (uint32_t u = 0; u < nodes; ++u) {
        for (uint32_t v = 0; v < nodes; ++v) {
          const auto [low, high] = std::minmax(u, v);
          const uint32_t kind =
              code / static_cast<uint32_t>(std::pow(choices, high * (high - 1) / 2 + low)) % choices;
          if (u != v && kind > 0) graph.add_arc(v, hash_of(kind > 1 && u < v ? 5 - kind : kind) | 1);
        }
        graph.add_node();
      }
      types.push_back(canoniser.type_of(graph));
    }
    return count_colours(types);
  };
  EXPECT_EQ(classes(6, 2), 156U);
  EXPECT_EQ(classes(4, 4), 218U);
}

TEST(GraphTests, IsomorphismTypesThousandsOfEqualPiecesAtAHub) {
  std::vector<uint32_t> lengths(4000, 3);
  const auto type = [&](std::optional<Permutation> renamed) {
    return Canoniser().type_of(coloured(with_hub(rings(lengths)), renamed));
  };
  const Colour triangles = type({});
  EXPECT_EQ(type(Permutation(1, 12001)), triangles);
  lengths.pop_back();
  lengths.back() = 6;
  EXPECT_NE(type({}), triangles);
}

TEST(Dropouts, NeededOnWheelsFallWithDepth) {
  for (const char* const family : {"drop", "mark"}) {
    std::vector<std::vector<int>> table;
    for (const int64_t layers : {2, 3, 4}) {
      table.emplace_back();
      for (uint32_t length = 3; length <= 7; ++length)
        table.back().push_back(least_k_at_hubs(family, length, layers));
    }
    EXPECT_THAT(table, ElementsAre(ElementsAre(2, 2, 3, 3, 4), ElementsAre(1, 1, 2, 2, 2),
                                   ElementsAre(1, 1, 1, 1, 2)))
        << family;
  }
}

TEST(Dropouts, SeparateTheHalvesOfLimitsFromTwoLayers) {
  for (const SmallGraph& limits : {limits_1(), limits_2()}) {
    ColouredGraph graph = coloured(limits);
    for (uint32_t node = 0; node < 16; ++node) graph.colours[node] = hash_of(node % 4, 0);
    const auto confused = [&](const char* test, Depth depth) {
      const Colours colours = colours_of(graph, test, depth);
      return std::count_if(colours.begin(), colours.begin() + 8,
                           [&](Colour c) { return std::count(colours.begin() + 8, colours.end(), c) > 0; });
    };
    EXPECT_THAT(
        (std::array{confused("wl1", {}), confused("drop", 1), confused("drop", 2), confused("drop", 3)}),
        ElementsAre(8, 8, 0, 0));
  }
}

TEST(Dropouts, FindMoreSkipCirclesWithEachLayer) {
  std::vector<size_t> classes;
  for (int64_t layers = 1; layers <= 4; ++layers) {
    Colours graphs;
    for (const uint32_t skip : csl_skips)
      graphs.push_back(digest_of(colours_of(coloured(skip_circle(csl_nodes, skip)), "drop", layers)));
    classes.push_back(count_colours(graphs));
  }
  EXPECT_THAT(classes, ElementsAre(1, 3, 6, 10));
}

TEST(Dropouts, WithPortsFindTheRootedIsomorphismType) {
  Colours ports_alone;
  Colours signatures;
  Colours types;
  Coins coins(4, 0);
  for (uint64_t i = 0; i < 3000; ++i) {
    const SmallGraph shape = i % 2 == 0 ? random_cubic(6, coins) : random_graph(6, 0.4, coins);
    if (BallFinder().find(shape, 0).size() < 6) continue;
    ColouredGraph graph = coloured(shape);
    number_ports(graph, i % 4 < 2 ? std::optional(i) : std::nullopt);
    append(ports_alone, colours_of(graph, "wl1", 6));
    append(signatures, colours_of(graph, "drop", 6));
    append(types, colours_of(graph, "ball:k=6", 0));
  }
  EXPECT_EQ(partition_of(signatures), partition_of(types));
  EXPECT_LT(count_colours(ports_alone), count_colours(types));
  EXPECT_LT(count_colours(types), types.size() * 9 / 10);
}

TEST(Extensions, SeparateCyclesAndWheelsExactlyWhenLargeEnough) {
  for (uint32_t length = 3; length <= 8; ++length) {
    SCOPED_TRACE(length);
    EXPECT_FALSE(separates("wl1", cycles(length)) || separates("wl1", wheels(length)));
    EXPECT_TRUE(separates("ball:k=1", wheels(length)));
    for (uint32_t k = 1; k <= 6; ++k) {
      EXPECT_EQ(separates(fmt::format("count:k={}", k), cycles(length)), k >= length);
      EXPECT_EQ(separates(fmt::format("count:k={}", k), wheels(length)), k >= length);
      EXPECT_EQ(separates(fmt::format("ball:k={}", k), cycles(length)), 2 * k + 1 >= length);
      EXPECT_EQ(separates("mark:k=1", cycles(length), k), 2 * k >= length);
    }
    EXPECT_EQ(least_k_at_hubs("mark", length, 2), static_cast<int>(length + 1) / 2);
  }
  EXPECT_TRUE(separates("subgraph-wl:hops=1", cycles(3)) && separates("subgraph-wl-star:hops=1", cycles(3)));
  EXPECT_FALSE(separates("subgraph-wl-star:hops=3", {skip_circle(11, 2), skip_circle(11, 3)}));
  EXPECT_TRUE(separates("subgraph-wl-star:hops=3,rooted=yes", {skip_circle(11, 2), skip_circle(11, 3)}));
  EXPECT_TRUE(separates("wl2-folklore", cycles(8)));
}

TEST(Extensions, SeparateRookFromShrikhandeOrNot) {
  const Pair pair = strongly_regular();
  for (const char* const test :
       {"wl1", "wl2-folklore", "count:k=3", "drop:k=1", "mark:k=1", "bag:delete=node", "sets:k=3,local=no"})
    EXPECT_FALSE(separates(test, pair)) << test;
  for (const char* const test :
       {"count:k=4", "ball:k=1", "subgraph-wl", "drop:k=2", "mark:k=2", "bag", "sets:k=3", "isomorphism"})
    EXPECT_TRUE(separates(test, pair)) << test;
  for (int64_t layers = 1; layers <= 5; ++layers) {
    for (const std::string family : {"drop", "mark"}) {
      EXPECT_FALSE(separates(family + ":k=1", pair, layers));
      EXPECT_EQ(separates(family + ":k=2", pair, layers), layers >= 2);
    }
    EXPECT_EQ(separates("bag:delete=edge", pair, layers), layers >= 3);
  }
}

TEST(Substructures, OfRookAndShrikhandeHaveTheKnownCounts) {
  SmallGraph clique(4);
  for (uint32_t i = 0; i < 16; ++i) {
    if (i / 4 < i % 4) clique.link(i / 4, i % 4);
  }
  const auto counts = [&](const SmallGraph& graph) {
    std::vector<uint64_t> found;
    for (const SmallGraph& wanted : {rings({3}), clique, rings({4}), rings({5}), rings({6})}) {
      const Colour type = Canoniser().type_of(coloured(wanted));
      const Colours at_nodes = sum_over_substructures(
          coloured(graph), wanted.size(),
          [&](const ColouredGraph& shape) { return Canoniser().type_of(shape) == type ? 1 : 0; }, {world()});
      found.push_back(std::reduce(at_nodes.begin(), at_nodes.end()) / wanted.size());
    }
    return found;
  };
  EXPECT_THAT(counts(rook()), ElementsAre(32, 8, 36, 0, 96));
  EXPECT_THAT(counts(shrikhande()), ElementsAre(32, 0, 12, 96, 64));
  // A node's neighbours form two triangles, or a hexagon.
  for (size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(colours_of(coloured(strongly_regular().at(i)), "ball", 0).back(),
              colours_of(coloured(wheels(3).at(i)), "ball", 0).back());
  }
}

TEST(FourCycles, HaveFiveShapesInKnownProportions) {
  const auto type_of = [](const SmallGraph& graph) { return Canoniser().type_of(coloured(graph)); };
  const std::map<Colour, int> weights{{type_of(rings({4, 12})), 8},
                                      {type_of(rings({4, 4, 8})), 6},
                                      {type_of(rings({4, 4, 4, 4})), 1},
                                      {type_of(rings({16})), 6},
                                      {type_of(rings({8, 8})), 3}};
  std::map<Colour, int> drawn;
  Coins coins(5, 0);
  for (int i = 0; i < 24 * 100; ++i) ++drawn[type_of(random_rings(coins, i % 24 < 15))];
  EXPECT_EQ(drawn.size(), 5U);
  for (const auto& [type, weight] : weights) EXPECT_NEAR(drawn[type], 100 * weight, 30 * std::sqrt(weight));
}

TEST(Distinguish, GivesOneAnswerOnAnyLayout) {
  for (const std::string& test : every_test) {
    // One graph is shared by all threads, and many are dealt out.
    for (const char* const data : {"regular:n=14,d=3", "counting:graphs=12"}) {
      const std::string line = fmt::format("distinguish {} --test {}", data, test);
      Json alone = command(line, {});
      const Threads threads(2);
      Json shared = command(line);
      for (Json* const result : {&alone, &shared})
        result->update({{"seconds", 0}, {"ranks", 0}, {"threads", 0}, {"peak_memory_mb", 0}});
      EXPECT_EQ(shared, alone) << line;
    }
  }
}

TEST(Distinguish, ReportsPairsClassesAndCategories) {
  const Folder folder;
  // Two triangles and a hexagon; a path numbered in two ways; a path and a triangle.
  const std::string file = folder.write("pairs.g6", "EwCW\nEhEG\nBg\nBo\nBg\nBw\n");
  EXPECT_FALSE(command("distinguish " + file).contains("pairs"));
  folder.write("categories.csv", "category,first_pair,end_pair\nhard,0,1\neasy,1,2\neasy,2,3\n");
  const Json result = command("distinguish " + file + " --output " + folder.path("classes.csv"));
  EXPECT_THAT((std::array{result["graphs"], result["classes"], result["confused_pairs"],
                          result["node_classes"], result["separated"]}),
              ElementsAre(6, 3, 4, 3, 1));
  EXPECT_EQ(result["categories"]["easy"], (Json{{"pairs", 2}, {"separated", 1}}));
  EXPECT_EQ(folder.read("classes.csv"), "graph,class\n0,0\n1,0\n2,1\n3,1\n4,1\n5,2\n");
  EXPECT_EQ(command("distinguish " + file + " --test drop")["categories"]["hard"]["separated"], 1);
  EXPECT_THAT(command_error("distinguish " + file + " --categories " +
                            folder.write("c.csv", "category,first_pair,end_pair\na,0,4\n")),
              HasSubstr("c.csv, line 2"));
}

TEST(Distinguish, ReadsFeaturesWeightsDirectionsAndPorts) {
  const auto node_classes = [](const std::string& options) {
    return command("distinguish " + options)["node_classes"];
  };
  EXPECT_EQ(node_classes("path:n=6"), 3);
  EXPECT_EQ(node_classes("path:n=6 --directed"), 6);
  EXPECT_EQ(node_classes("path:n=6,weights=1..1000"), 6);
  EXPECT_EQ(node_classes("path:n=6,weights=1..1000 --inputs constant"), 3);
  EXPECT_EQ(node_classes("ring:n=6 --ports ids"), 6);
  EXPECT_GT(node_classes("ring:n=60 --ports random --layers 1"), 2);
  EXPECT_EQ(node_classes("regions:rows=2,cols=5 --layers 0"), 10);
}

TEST(Distinguish, RefusesWhatCannotBeDone) {
  EXPECT_THAT(command_error("distinguish ring:n=1000 --test drop:k=5"), HasSubstr("steps"));
  EXPECT_THAT(command_error("distinguish ring:n=2000 --test mark:k=2000"), HasSubstr("steps"));
  EXPECT_THAT(command_error("distinguish ring:n=200000 --test wl2-folklore"), HasSubstr("GB"));
  EXPECT_THAT(command_error("distinguish gnp:n=400,p=0.5 --test count:k=8"), HasSubstr("steps"));
  EXPECT_THAT(command_error("distinguish ring:n=5 --test wl3"), HasSubstr("wl1"));
  EXPECT_THAT(command_error("distinguish ring:n=5 --test ball:hops=1"), HasSubstr("no parameter"));
  EXPECT_THAT(command_error("distinguish ring:n=5 --pairs"), HasSubstr("do not form pairs"));
}

TEST(Distinguish, MatchesTheKnownFiguresOnPublicData) {
  const char* const root = std::getenv("LOCKSTEP_DATA");
  if (root == nullptr) GTEST_SKIP() << "LOCKSTEP_DATA is not set";
  const auto run = [&](const std::string& line) {
    return command(fmt::format("distinguish {}/expressivity/{}", root, line));
  };
  EXPECT_EQ(run("brec")["separated"], 0);
  const Json folklore = run("brec/brec.g6 --test wl2-folklore");
  std::vector<int> by_category;
  for (const Json& category : folklore["categories"]) by_category.push_back(category["separated"]);
  EXPECT_THAT(by_category, ElementsAre(60, 50, 100, 60, 0, 0));
  EXPECT_EQ(folklore["separated"], 270);
  EXPECT_EQ(run("sr251256.g6 --test wl2-folklore")["classes"], 1);
  EXPECT_EQ(run("sr251256.g6 --test subgraph-wl-star:hops=1")["classes"], 1);
  EXPECT_EQ(run("sr251256.g6 --test subgraph-wl-star:hops=1,inner=wl2-folklore")["classes"], 15);
  EXPECT_EQ(run("sr251256.g6 --test subgraph-wl:hops=1")["classes"], 15);
  EXPECT_EQ(run("graph8c.g6 --test isomorphism")["classes"], 11117);
  EXPECT_EQ(run("EXP --pairs")["separated"], 0);
  EXPECT_EQ(run("CEXP --pairs")["separated"], 300);
}

}  // namespace
}  // namespace lockstep::test
