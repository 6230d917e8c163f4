#include <numbers>

#include "models/structure/cheeger.hpp"
#include "models/structure/curvature.hpp"
#include "models/structure/eigenpairs.hpp"
#include "models/structure/spectral_gap.hpp"
#include "partitions/io/npy.hpp"
#include "runtime/kernels/symmetric_eigen.hpp"
#include "support/adjacency.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
constexpr LaplacianKind combinatorial = LaplacianKind::combinatorial;
constexpr LaplacianKind normalised = LaplacianKind::normalised;

SpectralGraph cut_up(const Graph& graph) { return SpectralGraph::of(graph, Placement(graph, {"hash"})); }

/// Eigenvalues, and in `matrix` the eigenvectors.
Numbers dense_spectrum(const Adjacency& graph, LaplacianKind kind, Numbers& matrix) {
  const size_t n = graph.size();
  matrix.assign(n * n, 0);
  for (size_t u = 0; u < n; ++u) {
    const auto degree = static_cast<double>(graph[u].size());
    matrix[u * n + u] = kind == normalised ? std::min(degree, 1.0) : degree;
    for (const int64_t v : graph[u])
      matrix[u * n + v] =
          kind == normalised ? -1 / std::sqrt(degree * static_cast<double>(graph[v].size())) : -1;
  }
  return kernels::diagonalise(matrix, n);
}

TEST(Spectra, MatchClosedForms) {
  const auto expect = [](const std::string& spec, const std::function<double(int)>& form) {
    const SpectralGraph graph = cut_up(generated(spec));
    Numbers expected;
    for (int j = 0; j < 5; ++j) expected.push_back(form(j));
    const Eigenpairs pairs = smallest_eigenpairs(graph, 5, {combinatorial});
    EXPECT_TRUE(pairs.converged) << spec;
    EXPECT_THAT(pairs.values, Pointwise(DoubleNear(1e-9), expected)) << spec;
    EXPECT_NEAR(spectral_gap(graph, {combinatorial}).value, expected[1], 1e-9) << spec;
  };
  expect("ring:n=150", [](int j) { return 2 - 2 * std::cos(2 * std::numbers::pi * ((j + 1) >> 1) / 150); });
  expect("path:n=100", [](int j) { return 2 - 2 * std::cos(std::numbers::pi * j / 100); });
  expect("complete:n=70", [](int j) { return j == 0 ? 0 : 70; });
  expect("star:n=200", [](int j) { return j == 0 ? 0 : 1; });
  expect("hypercube:d=9", [](int j) { return j == 0 ? 0 : 2; });  // more copies than the block has columns
}

TEST(Spectra, MatchADenseSolver) {
  for (const char* spec :
       {"gnp:n=130,p=0.03", "gnp:n=40,p=0.05", "barabasi-albert:n=120,m=2", "tree:n=121,arity=3",
        "stochastic-block:n=120,blocks=3,p=0.5,q=0.002", "path:n=2", "gnm:n=4,m=0"}) {
    const Graph graph = generated(spec);
    const Adjacency lists = adjacency_of(graph);
    const SpectralGraph parts = cut_up(graph);
    for (const LaplacianKind kind : {combinatorial, normalised}) {
      Numbers matrix;
      Numbers expected = dense_spectrum(lists, kind, matrix);
      expected.resize(std::min<size_t>(14, expected.size()));
      const Eigenpairs pairs = smallest_eigenpairs(parts, 14, {kind});
      EXPECT_TRUE(pairs.converged) << spec;
      EXPECT_THAT(pairs.values, Pointwise(DoubleNear(1e-9), expected)) << spec;
      EXPECT_NEAR(spectral_gap(parts, {kind}).value, expected[1], 1e-9) << spec;

      const auto vector =
          in_key_order<double>(world(), parts.share.owned_ids(), pairs.vector(expected.size() - 1));
      double length = 0;
      for (size_t u = 0; u < lists.size(); ++u) {
        const double mass = mass_of(lists[u].size(), kind);
        double flow = 0;
        for (const int64_t v : lists[u]) flow += vector[u] - vector[v];
        EXPECT_NEAR(flow, expected.back() * mass * vector[u], 1e-6) << spec;
        length += mass * vector[u] * vector[u];
      }
      EXPECT_NEAR(length, 1, 1e-9) << spec;
    }
  }
}

TEST(Spectra, AreTheSameBitsAndLedgerOnAnyLayout) {
  const std::string line = "info barabasi-albert:n=150,m=2 --spectral --between 3,77 --partitioner hash";
  Json alone = command(line, Communicator());
  const Threads threads(2);
  Json spread = command(line);
  for (Json* result : {&alone, &spread}) result->erase("seconds");
  EXPECT_EQ(spread, alone);
}

TEST(Spectra, CountEachProductAsARound) {
  const Solved gap = spectral_gap(cut_up(generated("ring:n=100")), {.max_rounds = 7});
  EXPECT_EQ(gap.ledger.rounds, 7);
  EXPECT_EQ(gap.ledger.messages, 7 * 200);
  EXPECT_EQ(gap.ledger.bits, 7 * 200 * 64);
}

TEST(Spectra, SayWhenTheyHaveNotConverged) {
  const Folder folder;
  const double truth = 1 - std::cos(2 * std::numbers::pi / 400);
  const SpectralGraph ring = cut_up(generated("ring:n=400"));
  const Eigenpairs pairs = smallest_eigenpairs(ring, 2, {.max_rounds = 30});
  EXPECT_FALSE(pairs.converged);
  EXPECT_GT(pairs.values[1], truth);
  EXPECT_LE(pairs.ledger.rounds, 30);
  EXPECT_FALSE(effective_resistance(ring, global_id(0), global_id(200), {.max_rounds = 30}).converged);
  EXPECT_THAT(command_error("info ring:n=400 --spectral --max-rounds 20", 1), HasSubstr("not converged"));
  EXPECT_THAT(
      command_error("embed ring:n=400 --method spectrum --max-rounds 9 --output " + folder.path("a.npy"), 1),
      HasSubstr("not converged"));
  const Json rewired = command("rewire ring:n=400 --method fosr --steps 1 --max-rounds 20");
  EXPECT_EQ(rewired["converged"], false);
  EXPECT_GT(rewired["gap_before"], truth);
}

TEST(Spectra, OfThePathOfCliques) {
  const Json info = command("info " + cliques + " --spectral --between 9,20 --partitioner hash");
  EXPECT_EQ(info["edges"], 137);
  EXPECT_NEAR(info["algebraic_connectivity"], 0.083920, 1e-6);
  EXPECT_NEAR(info["spectral_gap"], 0.009236, 1e-6);
  EXPECT_EQ(info["cheeger"]["exact"], 0.1);
  EXPECT_EQ(info["cheeger"]["sweep"], 0.1);
  EXPECT_EQ(info["cheeger"]["cut_nodes"], 10);
  EXPECT_NEAR(info["cheeger"]["upper"], std::sqrt(2 * 10 * 0.083920), 1e-5);
  EXPECT_EQ(info["conductance"]["exact"], 1.0 / 91);
  EXPECT_NEAR(info["resistance"], 2.2, 1e-9);
  EXPECT_EQ(info["least_curved_edge"], Json::array({"9", "10"}));
  EXPECT_EQ(info["curvature"]["min"], -1.6);
}

TEST(Spectra, OfTheOtherBottlenecks) {
  const Json ring = command("info ring-of-cliques:cliques=8,size=5 --spectral");
  EXPECT_EQ(ring["min_degree"], 4);
  EXPECT_EQ(ring["max_degree"], 4);
  EXPECT_EQ(ring["cheeger"]["exact"], 2.0 / 20);
  const Json barbell = command("info barbell:size=25,path=2 --spectral --between 0,51");
  EXPECT_EQ(barbell["cheeger"]["sweep"], 1.0 / 26);
  EXPECT_NEAR(barbell["resistance"], 3 + 2 * 2.0 / 25, 1e-9);
}

TEST(Spectra, OfACollectionAreThoseOfItsGraphs) {
  const Folder folder;
  const Json gaps = command("info --spectral " + folder.write("two.g6", "Bg\nBw\n"))["spectral_gaps"];
  EXPECT_NEAR(gaps["min"], 1, 1e-9);  // a path and a triangle
  EXPECT_NEAR(gaps["mean"], 1.25, 1e-9);
}

TEST(Spectra, OfADisconnectedGraphAndItsLargestComponent) {
  const Folder folder;
  const std::string line =
      "info " + folder.write("two.txt", "a b\nc d\nd e\ne f\nf c\n") + " --header no --spectral";
  const Json whole = command(line + " --between a,c");
  EXPECT_THAT(whole["laplacian_spectrum"].get<Numbers>(),
              Pointwise(DoubleNear(1e-9), Numbers{0, 0, 2, 2, 2, 4}));
  EXPECT_EQ(whole["cheeger"]["exact"], 0);
  EXPECT_EQ(whole["resistance"], "inf");
  EXPECT_NEAR(command(line + " --largest-component")["algebraic_connectivity"], 2, 1e-9);
}

TEST(Cheeger, BoundsHoldTheLeastRatioOfAllSubsets) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const Graph graph = generate_graph(world(), "gnp:n=11,p=0.4", seed);
    const Adjacency lists = adjacency_of(graph);
    const SpectralGraph parts = cut_up(graph);
    for (const LaplacianKind kind : {combinatorial, normalised}) {
      const auto ratio_of = [&](uint64_t set) {
        std::array<double, 2> masses{};
        double edges = 0;
        for (size_t u = 0; u < lists.size(); ++u) {
          masses[set >> u & 1] += mass_of(lists[u].size(), kind);
          for (const int64_t v : lists[u]) edges += static_cast<double>(set >> u & ~set >> v & 1);
        }
        return edges / std::ranges::min(masses);
      };
      double least = HUGE_VAL;
      for (uint64_t set = 1; set < 1 << 10; ++set) least = std::min(least, ratio_of(set));
      const Eigenpairs pairs = smallest_eigenpairs(parts, 2, {kind});
      const Cut cut = sweep_cut(parts.share, kind, pairs.vector(1));
      uint64_t inside = 0;
      for (size_t node = 0; node < parts.share.owned; ++node)
        inside |= uint64_t{cut.inside[node]} << parts.share.ids[node];
      const CheegerBounds bounds(graph.facts, kind, pairs.values[1]);
      EXPECT_EQ(least_ratio(parts.share, kind, HUGE_VAL), least);
      EXPECT_EQ(cut.ratio, ratio_of(world().sum(inside)));
      EXPECT_LE(bounds.lower, least);
      EXPECT_LE(cut.ratio, bounds.upper);
    }
  }
}

TEST(Resistance, MatchesThePseudoinverse) {
  const Graph graph = generated("barabasi-albert:n=40,m=2");
  const SpectralGraph parts = cut_up(graph);
  Numbers vectors;
  const Numbers values = dense_spectrum(adjacency_of(graph), combinatorial, vectors);
  for (int64_t u = 1; u < 40; u += 6) {
    double expected = 0;
    for (int64_t j = 1; j < 40; ++j) expected += std::pow(vectors[u * 40 + j] - vectors[j], 2) / values[j];
    EXPECT_NEAR(effective_resistance(parts, global_id(0), global_id(u)).value, expected, 1e-9);
  }
}

TEST(Curvature, MatchesKnownValuesAndTheDefinition) {
  for (const auto& [spec, value] : std::map<std::string, double>{{"ring:n=3", 1.5},
                                                                 {"ring:n=4", 1},
                                                                 {"ring:n=9", 0},
                                                                 {"complete:n=5", 1.25},
                                                                 {"torus:rows=5,cols=5", 0}}) {
    for (const EdgeCurvature& edge : balanced_forman_curvatures(share_of(world(), spec)).edges)
      EXPECT_EQ(edge.curvature, value) << spec;
  }
  for (const char* spec :
       {"gnp:n=30,p=0.25", "gnp:n=60,p=0.3", "rmat:scale=7,degree=4", "barabasi-albert:n=400,m=2"}) {
    const Adjacency lists = adjacency_of(generated(spec));
    const Curvatures found = balanced_forman_curvatures(share_of(world(), spec));
    EXPECT_EQ(world().sum(found.edges.size()), edges_of(lists).size());
    EXPECT_EQ(found.ledger.rounds, 2);
    for (const EdgeCurvature& edge : found.edges)
      EXPECT_NEAR(edge.curvature, plain_curvature(lists, {edge.first, edge.second}), 1e-12);
  }
}

Numbers embedded(const std::string& words) {
  const Folder folder;
  const std::string file = folder.path("vectors.npy");
  command(fmt::format("embed {} --output {}", words, file));
  const Array<double> all = world().gather_everywhere(read_npy<double>(world(), InputFile(file)).values);
  return {all.begin(), all.end()};
}

TEST(GraphEmbeddings, DegreesMissACutVertexThatTheSpectrumSees) {
  const Folder folder;
  const std::string pair =
      folder.write("pair.g6", "ExCW\nElEG\n");  // two joined triangles; a ring with a chord
  EXPECT_THAT(embedded(pair + " --method degrees --dimensions 4"), ElementsAre(0, 4, 2, 0, 0, 4, 2, 0));
  const double root = std::sqrt(17);
  EXPECT_THAT(embedded(pair + " --method spectrum --dimensions 7"),
              Pointwise(DoubleNear(1e-9),
                        Numbers{0, (5 - root) / 2, 3, 3, 3, (5 + root) / 2, 0, 0, 1, 2, 3, 3, 5, 0}));
}

TEST(GraphEmbeddings, OfOneGraph) {
  const Folder folder;
  EXPECT_EQ(command("embed star:n=102 --method degrees --output " + folder.path("a.npy"))["nodes_left_out"],
            1);
  EXPECT_THAT(
      embedded("hypercube:d=7 --method spectrum --laplacian normalised --dimensions 3 --partitioner hash"),
      Pointwise(DoubleNear(1e-9), Numbers{0, 2.0 / 7, 2.0 / 7}));
}

}  // namespace
}  // namespace lockstep::test
