#include "partitions/generators/generator.hpp"
#include "partitions/partitioners/multilevel.hpp"
#include "partitions/partitioners/partition_file.hpp"
#include "partitions/support/random.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

static_assert(!std::is_convertible_v<LocalId, GlobalId> && !std::is_convertible_v<GlobalId, LocalId> &&
              !std::is_convertible_v<int64_t, GlobalId>);

PartitionQuality quality_of(const Graph& graph, int parts, const std::string& method) {
  return measure_partition(graph, parts, partition(graph, parts, {method}), {});
}

void expect_holds_its_part(const Share& share, const Graph& whole) {
  EXPECT_EQ(world().sum(share.owned), static_cast<size_t>(whole.facts.nodes));
  const Array<GlobalId> copied = share.halo.with_ghosts(share.owned_ids());
  EXPECT_EQ(copied, share.ids);
  for (size_t node = 0; node < share.owned; ++node) {
    const auto ports = share.ports.of(node);
    EXPECT_TRUE(std::ranges::equal(ports, whole.ports.of(share.ids[node]), {},
                                   [&](LocalId other) { return share.ids[other]; }));
    EXPECT_EQ(node < share.interior,
              std::ranges::all_of(ports, [&](LocalId other) { return other < share.owned; }));
  }
}

TEST(Shares, KeepPortOrderAndMatchTheirOwners) {
  for (const std::string spec : {"path:n=2", "gnp:n=9,p=0", "rmat:scale=8,degree=4", "star:n=50"}) {
    for (const char* const method : {"metis", "metis-direct", "block", "hash"}) {
      expect_holds_its_part(share_of(world(), spec, method), generate_graph({}, spec, 1));
    }
  }
}

TEST(Partitioners, QualityIsCountedAsDefined) {
  const PartitionQuality quality = quality_of(generate_graph(world(), "star:n=6", 0), 3, "block");
  EXPECT_EQ(quality.edge_cut, 4);
  EXPECT_EQ(quality.halo_nodes, 6);
  EXPECT_EQ(quality.max_neighbour_parts, 2);
  EXPECT_DOUBLE_EQ(quality.node_imbalance, 1);
  EXPECT_DOUBLE_EQ(quality.edge_imbalance, 6 / (10 / 3.0));
}

TEST(Partitioners, CoarseningKeepsTheBalanceAndMostOfTheQuality) {
  for (const char* const spec : {"geometric:n=60000,degree=9", "rmat:scale=15,degree=8"}) {
    const Graph graph = generate_graph(world(), spec, 0);
    const PartitionQuality coarsened = quality_of(graph, 7, "metis");
    EXPECT_LE(coarsened.imbalance, 1.031) << spec;
    EXPECT_LT(static_cast<double>(coarsened.halo_nodes),
              1.5 * static_cast<double>(quality_of(graph, 7, "metis-direct").halo_nodes))
        << spec;
  }
}

TEST(Partitioners, OnlyRandomGraphsSkipCoarsening) {
  const auto random = [](const std::string& spec) {
    return is_expander(share_in_place(generate_graph(world(), spec, 0)), 0);
  };
  EXPECT_TRUE(random("regular:n=50000,d=8"));
  EXPECT_FALSE(random("stochastic-block:n=50000,blocks=2,p=0.00029,q=0.00003"));
  EXPECT_FALSE(random("geometric:n=20000,degree=9"));
  EXPECT_FALSE(random("regular:n=20000,d=3"));

  // Two groups of 500 with 12% of their edges between them, beside 9000 isolated nodes.
  EdgeList edges;
  Coins coins(0, 0);
  for (int64_t i = 0; world().is_root() && i < 30'000; ++i) {
    const int64_t node = i % 1000;
    edges.add(node, static_cast<int64_t>(coins.below(500)) + (coins.chance(0.12) == (node < 500) ? 500 : 0));
  }
  const Graph sparse = build_graph(world(), std::move(edges), NodeNames(10'000, 0));
  EXPECT_FALSE(is_expander(share_in_place(sparse), 0));

  const PartitionQuality quality = quality_of(generate_graph(world(), "regular:n=50000,d=8", 0), 2, "metis");
  EXPECT_LE(quality.imbalance, 1.03);
  EXPECT_LT(quality.edge_cut, 62'000);  // of 200,000 edges; METIS cuts 55,000
}

TEST(Partitioners, GiveOtherPartsForTheNextSeed) {
  const Graph graph = generate_graph(world(), "gnm:n=300,m=900", 0);
  EXPECT_TRUE(world().any(partition(graph, 3, {.seed = 0}) != partition(graph, 3, {.seed = 1})));
}

TEST(Partitioners, CopeWithMorePartsThanNodes) {
  EXPECT_EQ(quality_of(generate_graph(world(), "path:n=3", 0), 8, "metis").edge_cut, 2);
  EXPECT_EQ(quality_of(generate_graph(world(), "path:n=3", 0), 1, "metis").edge_cut, 0);
}

TEST(PartitionFiles, ServeOnlyTheirOwnGraph) {
  const Folder folder;
  const Graph graph = generate_graph(world(), "gnm:n=40,m=80", 0);
  const Array<int> parts = partition(graph, 3, {});
  write_partition(graph, 3, parts, folder.path("saved"));
  EXPECT_EQ(partition(graph, 3, {folder.path("saved")}), parts);
  EXPECT_THAT(error_of([&] { partition(graph, 4, {folder.path("saved")}); }),
              HasSubstr("has 3 parts, and 4 are needed"));
  EXPECT_THAT(
      error_of([&] { partition(generate_graph(world(), "gnm:n=40,m=80", 1), 3, {folder.path("saved")}); }),
      HasSubstr("another graph"));
  EXPECT_THAT(error_of([&] { partition(graph, 3, {"metsi"}); }), HasSubstr("neither a file nor a method"));
}

TEST(PartitionFiles, OfGpmetisAreImported) {
  const Folder folder;
  const Graph graph = generate_graph(world(), "path:n=4", 0);
  const auto import = [&](const std::string& text) {
    return partition(graph, 2, {folder.write("g.part.2", text)});
  };
  EXPECT_THAT(world().gather_everywhere(import("1\n0\n0\n1\n")), testing::ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(error_of([&] { import("1\n0\n0\n"); }), HasSubstr("the graph has 4"));
  EXPECT_THAT(error_of([&] { import("1\n0\n2\n1\n"); }), HasSubstr("line 3"));
}

}  // namespace
}  // namespace lockstep::test
