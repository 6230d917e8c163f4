#include "partitions/generators/generator.hpp"
#include "partitions/graph/components.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

struct Family {
  std::string spec;
  int64_t nodes;
  int64_t least_edges;
  int64_t most_edges;
  bool random;
};

const std::vector<Family> families{
    {"ring:n=9", 9, 9, 9, false},
    {"path:n=9", 9, 8, 8, false},
    {"star:n=9", 9, 8, 8, false},
    {"complete:n=9", 9, 36, 36, false},
    {"grid:rows=3,cols=4", 12, 17, 17, false},
    {"torus:rows=3,cols=4", 12, 24, 24, false},
    {"hypercube:d=4", 16, 32, 32, false},
    {"path-of-cliques:cliques=3,size=4", 12, 20, 20, false},
    {"ring-of-cliques:cliques=6,size=5", 30, 60, 60, false},
    {"barbell:size=5,path=2", 12, 23, 23, false},
    {"tree:n=200", 200, 199, 199, true},
    {"uniform-tree:n=200", 200, 199, 199, true},
    {"regular:n=200,d=7", 200, 700, 700, true},
    {"gnp:n=1e3,p=0.01", 1000, 4700, 5300, true},
    {"gnm:n=30,m=400", 30, 400, 400, true},
    {"geometric:n=4000,degree=8", 4000, 15000, 16400, true},
    {"delaunay:n=500", 500, 1460, 1494, true},
    {"watts-strogatz:n=300,k=4,p=0.2", 300, 595, 600, true},
    {"barabasi-albert:n=1000,m=3", 1000, 2900, 2991, true},
    {"stochastic-block:n=400,blocks=4,p=0.1,q=0.01", 400, 2400, 2760, true},
    {"rmat:scale=14,degree=8", 16384, 105000, 125000, true},
};

TEST(Generators, EveryFamilyIsTested) {
  std::vector<std::string> names(families.size());
  std::ranges::transform(families, names.begin(),
                         [](const Family& family) { return Settings::spec_name(family.spec); });
  EXPECT_THAT(names, testing::UnorderedElementsAreArray(Registry<Generator>::names()));
}

TEST(Generators, GiveOneGraphPerSeedOnAnyLayout) {
  for (const Family& family : families) {
    SCOPED_TRACE(family.spec);
    const Graph graph = generate_graph(world(), family.spec + ",weights=1..99", 4);
    EXPECT_EQ(graph.facts.nodes, family.nodes);
    EXPECT_THAT(graph.facts.links,
                testing::AllOf(testing::Ge(family.least_edges), testing::Le(family.most_edges)));
    EXPECT_EQ(graph.fingerprint() != generate_graph(world(), family.spec, 5).fingerprint(), family.random);
    const Threads one(1);
    EXPECT_TRUE(describe(graph) == describe(generate_graph({}, family.spec + ",weights=1..99", 4)));
  }
}

TEST(Generators, RegularGraphsAreExactlyRegular) {
  for (int64_t n = 1; n <= 14; ++n) {
    for (int64_t d = 0; d < n; d += 1 + n % 2) {
      const Graph graph = generate_graph(world(), fmt::format("regular:n={},d={}", n, d), n + d);
      EXPECT_EQ(graph.facts.max_degree, d);
      EXPECT_EQ(2 * graph.facts.links, n * d);
    }
  }
}

TEST(Generators, AttachmentPrefersHubs) {
  EXPECT_GT(generate_graph(world(), "barabasi-albert:n=5000,m=2", 0).facts.max_degree, 70);
  EXPECT_EQ(describe(generate_graph(world(), "tree:n=6,arity=2", 0)), "0-1 0-2 1-3 1-4 2-5");
  EXPECT_EQ(generate_graph(world(), "geometric:n=50,radius=1.5", 0).facts.links, 50 * 49 / 2);
}

TEST(Generators, BadSpecsAreRefused) {
  for (const auto& [spec, message] :
       std::vector<std::pair<std::string, std::string>>{{"rign:n=4", "did you mean 'ring'"},
                                                        {"ring", "ring:n is required"},
                                                        {"ring:n=4,size=2", "no parameter 'size'"},
                                                        {"gnp:n=4,p=2", "gnp:p must be a number from 0 to 1"},
                                                        {"regular:n=5,d=3", "must be even"},
                                                        {"ring:n=4,weights=9..1", "LO..HI"},
                                                        {"complete:n=100000000", "GB of memory"}}) {
    EXPECT_THAT(error_of([name = spec] { generate_graph(world(), name, 0); }), HasSubstr(message));
  }
}

TEST(Components, AreNamedByTheirLeastNode) {
  const Graph graph = graph_of(world(), 9, {8, 1, 1, 6, 6, 3, 7, 2, 5, 7});
  EXPECT_THAT(world().gather_everywhere(component_labels(graph)),
              testing::ElementsAre(0, 1, 2, 1, 4, 2, 1, 2, 1));
  const std::string sparse = "gnm:n=3000,m=1700";
  EXPECT_EQ(world().gather_everywhere(component_labels(generate_graph(world(), sparse, 0))),
            component_labels(generate_graph({}, sparse, 0)));
}

}  // namespace
}  // namespace lockstep::test
