// Runs when LOCKSTEP_DATA names the folder of public data that docs/development.md describes.
#include <cmath>

#include "support/commands.hpp"

namespace lockstep::test {
namespace {

class RealData : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("LOCKSTEP_DATA") == nullptr) GTEST_SKIP() << "LOCKSTEP_DATA is not set";
  }
  static std::string path(const std::string& name) {
    return fmt::format("{}/{}", std::getenv("LOCKSTEP_DATA"), name);
  }
};

struct Counts {
  const char* file;
  int64_t nodes;
  int64_t edges;
  int64_t components_or_graphs;
  int64_t triangles = -1;
};

TEST_F(RealData, GraphsHaveTheirPublishedCounts) {
  for (const Counts& counts : std::initializer_list<Counts>{
           {"graphs/metis/cnr-2000.graph.gz", 325557, 2738969, 1, 20977629},
           {"graphs/metis/wing.graph.gz", 62032, 121544, 1, 6685},
           {"graphs/metis/4elt.graph", 15606, 45878, 1, 30269},
           {"graphs/metis/power.graph", 4941, 6594, 1, 651},
           {"graphs/metis/lesmis.graph", 77, 254, 1, 467},
           {"graphs/dimacs/USA-road-d.NY.gr.gz", 264346, 365050, 1, 6529},
           {"graphs/dimacs/le450_15a.col", 450, 8168, 1, 33505},
           {"graphs/dimacs/myciel7.col", 191, 2360, 1, 0},
           {"graphs/dimacs/queen8_8.col", 64, 728, 1, 2152},
           {"graphs/snap/soc-Slashdot0902.txt.gz", 82168, 504230, 1, 602592},
           {"graphs/snap/facebook_combined.txt.gz", 4039, 88234, 1, 1612010},
           {"graphs/mtx/delaunay_n13.mtx", 8192, 24547, 1, 16442},
           {"graphs/mtx/chesapeake.mtx", 39, 170, 1, 194},
           {"graphs/mtx/bips98_606.mtx.gz", 7135, 15190, 542, 10743},
           {"graphs/konect/out.loc-brightkite_edges.gz", 58228, 214078, 547, 494728},
           {"graphs/konect/out.subelj_euroroad_euroroad", 1174, 1417, 26, 32},
           {"graphs/konect/out.ucidata-zachary", 34, 78, 1, 45},
           {"graphs/gml/karate.gml", 34, 78, 1, 45},
           {"graphs/gml/football.gml", 115, 613, 1, 810},
           {"graphs/gml/Cogentco.gml", 197, 243, 1, 3},
           {"graphs/graphml/Cogentco.graphml", 197, 243, 1, 3},
           {"graphs/graphml/Geant2012.graphml", 40, 61, 1, 9},
           {"graphs/csv/lastfm_asia_edges.csv", 7624, 27806, 1, 40433},
           {"graphalytics/p2p-31/p2p-31.e.gz", 62586, 147892, 12, 2024}}) {
    const Json info = command("info " + path(counts.file));
    const Json found{info["nodes"], info["edges"], info["components"],
                     command("run triangles --graph " + path(counts.file))["triangles"]};
    EXPECT_EQ(found, (Json{counts.nodes, counts.edges, counts.components_or_graphs, counts.triangles}))
        << counts.file;
  }
}

TEST_F(RealData, DataSetsHaveTheirPublishedCounts) {
  for (const Counts& counts :
       std::initializer_list<Counts>{{"node/cora", 2708, 5278, 1},
                                     {"node/citeseer", 3327, 4552, 1},
                                     {"node/pubmed", 19717, 44324, 1},
                                     {"node/cora-linqs", 2708, 5278, 1},
                                     {"node/npz/cora.npz", 2708, 5278, 1},
                                     {"tu/MUTAG", 3371, 3721, 188},
                                     {"tu/PTC_MR", 4915, 5054, 344},
                                     {"tu/PROTEINS", 43471, 81044, 1113},
                                     {"tu/ENZYMES", 19580, 37282, 600},
                                     {"tu/NCI1", 122747, 132753, 4110},
                                     {"tu/Mutagenicity", 131488, 133447, 4337},
                                     {"tu/IMDB-BINARY", 19773, 96531, 1000},
                                     {"tu/IMDB-MULTI", 19502, 98903, 1500},
                                     {"tu/REDDIT-BINARY", 859254, 995508, 2000},
                                     {"expressivity/sr251256.g6", 375, 2250, 15},
                                     {"expressivity/graph8c.g6", 88936, 160220, 11117},
                                     {"expressivity/EXP", 58442, 72530, 1200},
                                     {"expressivity/CEXP", 66938, 83736, 1200},
                                     {"expressivity/CSL", 6150, 12300, 150},
                                     {"expressivity/COUNTING-ER", 50000, 67485, 5000},
                                     {"molecules/zinc12k", 277864, 298985, 12000},
                                     {"molecules/ogbg-molhiv", 1049163, 1129688, 41127}}) {
    const Json info = command("info " + path(counts.file));
    EXPECT_EQ((Json{info["nodes"], info["edges"], info.value("graphs", 1)}),
              (Json{counts.nodes, counts.edges, counts.components_or_graphs}))
        << counts.file;
  }
  for (const auto& [file, expected] :
       std::map<std::string, Json>{{"node/cora",
                                    {{"node_features", 1433},
                                     {"classes", 7},
                                     {"split", {{"train", 140}, {"valid", 500}, {"test", 1000}}}}},
                                   {"node/cora-linqs", {{"node_features", 1433}, {"classes", 7}}},
                                   {"node/npz/cora.npz", {{"node_features", 1433}, {"classes", 7}}},
                                   {"graphs/csv", {{"classes", 18}}},
                                   {"expressivity/brec", {{"edges", 114752}, {"graphs", 800}}},
                                   {"tu/ENZYMES", {{"node_features", 19}, {"classes", 6}}},
                                   {"molecules/ogbg-molhiv",
                                    {{"node_features", 9},
                                     {"edge_features", 3},
                                     {"split", {{"train", 32901}, {"valid", 4113}, {"test", 4113}}}}}}) {
    const Json info = command("info " + path(file));
    for (const auto& [key, value] : expected.items()) EXPECT_EQ(info[key], value) << file;
  }
}

/// A file of "node value" or "node,value" rows; anything infinite becomes -1.
std::map<std::string, double> values_in(const std::string& path) {
  std::string text(FileBytes({path}).view());
  std::ranges::replace(text, ',', ' ');
  std::map<std::string, double> values;
  for (Lines lines{text}; !lines.empty();) {
    Words words(lines.next());
    const std::string node(words.next());
    if (const auto value = to_real(words.next())) values[node] = *value > 9e18 ? -1 : *value;
  }
  return values;
}

/// Numbers equal values in the order in which they appear, so that only the partition counts.
void number_classes(std::map<std::string, double>& values) {
  std::map<double, double> numbers;
  for (auto& [node, value] : values) value = numbers.try_emplace(value, numbers.size()).first->second;
}

TEST_F(RealData, GraphalyticsCasesMatchTheirExpectedOutputs) {
  const std::map<std::string, std::pair<const char*, double>> algorithms{
      {"bfs", {"bfs", 0}},        {"cdlp", {"label-propagation", 0}}, {"lcc", {"clustering", 1e-6}},
      {"pr", {"pagerank", 1e-4}}, {"sssp", {"bellman-ford", 1e-4}},   {"wcc", {"components", 0}}};
  const Folder folder;
  int cases = 0;
  for (const std::string& line : split(FileBytes({path("graphalytics/cases.csv")}).view(), '\n')) {
    const std::vector<std::string> cells = split(line, ',');
    if (!algorithms.contains(cells[2])) continue;
    const auto [name, tolerance] = algorithms.at(cells[2]);
    command(fmt::format("run {} --graph {} --output {}{}{}{}", name, path("graphalytics/" + cells[0]),
                        folder.path("out.csv"), cells[1] == "1" ? " --directed" : "",
                        cells[3].empty() ? "" : " --source " + cells[3],
                        cells[4].empty() ? "" : " --iterations " + cells[4]));
    const auto close = [limit = tolerance, absolute = cells[2] == "lcc"](const auto& row,
                                                                         const auto& wanted) {
      return row.first == wanted.first &&
             std::abs(row.second - wanted.second) <= limit * (absolute ? 1 : std::abs(wanted.second));
    };
    auto found = values_in(folder.path("out.csv"));
    auto expected = values_in(path("graphalytics/" + cells[6]));
    if (cells[2] == "wcc") {
      number_classes(found);
      number_classes(expected);
    }
    EXPECT_TRUE(std::ranges::equal(found, expected, close)) << line;
    ++cases;
  }
  EXPECT_EQ(cases, 32);
}

TEST_F(RealData, AWebGraphIsPartitionedAboutAsWellAsByMetisAlone) {
  const std::string line = "partition " + path("graphs/metis/cnr-2000.graph.gz");
  EXPECT_LT(command(line + " --parts 16")["halo_nodes"], 46'000);  // metis-direct leaves 40,000
  EXPECT_LT(command(line + " --parts 64 --seed 16")["imbalance"], 1.04);
}

TEST_F(RealData, RoadDistancesAreValid) {
  EXPECT_EQ(
      command("run bellman-ford --source 1 --graph " + path("graphs/dimacs/USA-road-d.NY.gr.gz"))["reached"],
      264346);
}

TEST_F(RealData, DiametersAreTheKnownOnes) {
  EXPECT_EQ(command("run diameter --graph " + path("graphs/gml/karate.gml"))["diameter"], 5);
  EXPECT_EQ(command("run diameter --graph " + path("graphs/konect/out.subelj_euroroad_euroroad"))["diameter"],
            62);
}

TEST_F(RealData, GcnReachesItsPublishedAccuracyOnCora) {
  const std::string line = "train gcn --data " + path("node/cora");
  EXPECT_GE(command(line + " --seeds 10")["test_metric"], 0.81);
  EXPECT_THAT(command(line + " --epochs 20")["losses"].get<std::vector<double>>(),
              testing::Pointwise(testing::DoubleNear(1e-4),
                                 command(line + " --epochs 20", {})["losses"].get<std::vector<double>>()));
}

}  // namespace
}  // namespace lockstep::test
