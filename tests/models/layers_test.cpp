// Every registered layer joins these tests.
#include "models/learned/model.hpp"
#include "partitions/generators/generator.hpp"
#include "partitions/support/random.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

std::vector<std::string> plain_layers() {
  std::vector<std::string> names = Registry<Model>::names();
  std::erase_if(names, [](const std::string& name) { return !Registry<Model>::get(name).is_plain_layer(); });
  return names;
}

TEST(Models, AreSoundOnNodesAndOnGraphs) {
  for (const std::string& name : plain_layers()) {
    SCOPED_TRACE(name);
    expect_sound(code_of(name, {}));
    expect_sound(code_of(name, {{"layers", "2"}}, Subject::graph));
  }
  for (const char* const aggregation : {"sum", "min", "max", "ports"}) {
    SCOPED_TRACE(aggregation);
    expect_sound(code_of("mpnn", {{"aggregation", aggregation}, {"norm", "layer"}}));
  }
}

TEST(Models, SeeExactlyAsFarAsTheirRounds) {
  for (const std::string& name : plain_layers()) {
    const ForwardCode code = code_of(name, {{"hidden", "16"}, {"activation", "tanh"}});
    const auto first_output = [&](int64_t changed) {
      Playground ground(share_of(world(), "path:n=9"));
      for (size_t node = 0; node < ground.share.owned; ++node)
        ground.scene.node_features.values[3 * node] += ground.share.ids[node] == changed ? 3 : 0;
      return ground.predict(code, {})[0];
    };
    const int64_t rounds = Playground(share_of(world(), "path:n=9")).ledger(code).rounds;
    EXPECT_EQ(first_output(rounds + 1), first_output(-1)) << name;
    EXPECT_NE(first_output(rounds), first_output(-1)) << name;
  }
}

TEST(Models, ReadOnlyTheSettingsThatTheyUse) {
  const auto reads = [](const std::string& name, const std::string& key) {
    const Model& model = Registry<Model>::get(name);
    Settings settings{{"input-dropout", "0"}};
    fill_defaults(settings, model, Subject::node);
    Playground(share_of(world(), "path:n=4")).ledger([&](const Learner& self, const Scope& weights) {
      return network(self, weights, model, settings, Subject::node, 2);
    });
    return settings.was_read(key);
  };
  for (const char* const key : {"layers", "norm", "dropout"}) {
    EXPECT_TRUE(reads("gin", key)) << key;
    EXPECT_FALSE(reads("reasoner", key)) << key;
  }
  EXPECT_FALSE(reads("rec-gru", "layers"));
}

TEST(Models, RefusePortsWhereNoMessageWouldCarryThem) {
  const auto trace = [](const std::string& name) {
    return Playground(share_of(world(), "path:n=4")).ledger(code_of(name, {{"augment", "ports"}}));
  };
  for (const char* const name : {"rec-gru", "1-2-3-gnn", "crawl"})
    EXPECT_THAT(error_of([&] { trace(name); }), HasSubstr("sends none")) << name;
  EXPECT_GT(trace("smp").rounds, 0);
}

/// Node 2v and a shuffled odd node are copies of node v of a random graph. So twins have unequal neighbours
/// in different port orders, and lie at unrelated rows and ranks.
struct Twins {
  static constexpr int64_t half = 150;
  Permutation shuffle{1, half};
  int64_t twin_of(int64_t v) const { return 2 * static_cast<int64_t>(shuffle(v)) + 1; }

  Share share() const {
    const Graph original = generate_graph({}, fmt::format("gnm:n={},m=700", half), 0);
    std::vector<int64_t> ends;
    for (int64_t v = 0; v < half; ++v) {
      for (const GlobalId u : original.ports.of(v))
        ends.insert(ends.end(), {2 * v, 2 * u, twin_of(v), twin_of(u)});
    }
    Graph graph = graph_of(world(), 2 * half, ends);
    return partition_and_distribute(graph, {"hash"});
  }
};

TEST(Models, GiveBitEqualOutputsWhereColourRefinementDoes) {
  const Twins twins;
  for (const std::string& name : plain_layers()) {
    for (const char* const hidden : {"14", "64"}) {
      Playground ground(twins.share(), 1);
      ground.shape.edge_features = ground.shape.edge_types = 0;
      for (size_t node = 0; node < ground.share.owned; ++node)
        ground.scene.node_features.values[node] = 0.37F * static_cast<float>(ground.share.ports.degree(node));
      const auto outputs = ground.predict(code_of(name, {{"layers", "4"},
                                                         {"hidden", hidden},
                                                         {"norm", "batch"},
                                                         {"dropout", "0"},
                                                         {"attention-dropout", "0"}}));
      size_t unequal = 0;
      for (int64_t v = 0; v < Twins::half; ++v)
        unequal += std::equal(&outputs[6 * v], &outputs[6 * v + 3], &outputs[3 * twins.twin_of(v)]) ? 0 : 1;
      EXPECT_EQ(unequal, 0U) << name << " at width " << hidden;
      EXPECT_NE(*std::ranges::min_element(outputs), *std::ranges::max_element(outputs));
    }
  }
}

}  // namespace
}  // namespace lockstep::test
