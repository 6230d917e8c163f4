// GraphChef: its tasks, its trees, `explain`, and recipes under `run`.
#include "experiments/recipes/recipe_run.hpp"
#include "experiments/recipes/recipe_views.hpp"
#include "models/recipes/distillation.hpp"
#include "models/recipes/importance.hpp"
#include "partitions/io/input_file.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Not;
using testing::Pointwise;

TEST(ExplainedTasks, AreTheSameOnAnyLayout) {
  for (const char* const spec : {"infection:n=200", "negative-evidence:n=100,graphs=3", "ba-shapes",
                                 "tree-cycles", "tree-grid", "ba-2motifs:graphs=9"}) {
    const uint64_t alone = fingerprint_of(load_dataset({{}, spec}));
    EXPECT_EQ(fingerprint_of(load_dataset({world(), spec})), alone) << spec;
    EXPECT_NE(fingerprint_of(load_dataset({.comm = world(), .source = spec, .seed = 1})), alone) << spec;
  }
}

TEST(ExplainedTasks, InfectionFollowsTheArcs) {
  const Dataset data = load_dataset({{}, "infection:n=400,degree=2,hops=3"});
  const Ports<GlobalId>& ports = data.graph.ports;
  const Array<float>& labels = data.labels.values;
  EXPECT_EQ(std::ranges::count(labels, 0), 20);
  EXPECT_GT(std::ranges::count(labels, 4), 0);
  for (size_t node = 0; node < labels.size(); ++node) {
    float expected = data.node_features.numbers.values[node] == 1 ? 0 : 4;
    for (size_t port = ports.offsets[node]; port < ports.offsets[node + 1]; ++port) {
      if (ports.directions.at(port) == Direction::in)
        expected = std::min(expected, labels[ports.neighbours[port]] + 1);
    }
    EXPECT_EQ(labels[node], expected);
  }
}

TEST(ExplainedTasks, NegativeEvidenceIsTheMajorityColour) {
  const Dataset data = load_dataset({{}, "negative-evidence:n=110,graphs=3"});
  for (int64_t node = 0; node < 330; ++node) {
    if (data.node_features.numbers.row(node)[2] == 0) continue;
    float lead_of_red = 0;
    for (const GlobalId other : data.graph.ports.of(node))
      lead_of_red += data.node_features.numbers.row(other)[0] - data.node_features.numbers.row(other)[1];
    EXPECT_NE(lead_of_red, 0);
    EXPECT_EQ(data.labels.values[node], lead_of_red > 0 ? 0 : 1);
  }
  EXPECT_EQ(std::ranges::count(data.labels.values, 0), 135);
}

TEST(ExplainedTasks, MotifsHangOnTheirBase) {
  // The nodes with each label, and the sum of their degrees.
  const auto by_label = [](const std::string& spec) {
    const Dataset data = load_dataset({{}, spec});
    std::vector<std::pair<size_t, size_t>> found(data.class_names.size());
    for (int64_t node = 0; node < data.graph.facts.nodes; ++node) {
      auto& [nodes, degrees] = found.at(static_cast<size_t>(
          data.labels.values[data.labels_graphs ? *data.graph.graph_of.row(node) : node]));
      ++nodes;
      degrees += data.graph.ports.degree(node);
    }
    return found;
  };
  using testing::Pair;
  EXPECT_THAT(by_label("ba-shapes:random-edges=0"),
              ElementsAre(Pair(300, testing::_), Pair(80, 160), Pair(160, 560), Pair(160, 320)));
  EXPECT_THAT(by_label("tree-cycles"), ElementsAre(Pair(511, 1020 + 60), Pair(360, 720 + 60)));
  EXPECT_THAT(by_label("tree-grid"), ElementsAre(Pair(511, 1020 + 80), Pair(720, 1920 + 80)));
  EXPECT_THAT(by_label("ba-2motifs:graphs=10"), ElementsAre(Pair(125, 5 * 50), Pair(125, 5 * 52)));
}

/// Row r holds the three digits of r in base 4, and ranks take the rows in turn.
const TreeRows digits{64,
                      [](size_t row, uint32_t column) { return static_cast<float>(row >> 2 * column & 3); }};

DecisionTree tree_for(uint32_t (*answer)(size_t, size_t, size_t), size_t most_leaves = 64) {
  std::vector<Lesson> lessons;
  for (size_t row = world().rank(); row < 64; row += world().size())
    lessons.push_back({row, answer(row & 3, row >> 2 & 3, row >> 4)});
  return fit_tree(world(), digits, lessons, {{0}, {1}, {2}, {2, 0}}, 3, most_leaves);
}

TEST(DecisionTrees, FindTheFewestTests) {
  const DecisionTree lead = tree_for([](size_t a, size_t /*b*/, size_t c) { return c > a ? 2U : 0U; });
  ASSERT_EQ(lead.decisions().size(), 1U);
  EXPECT_EQ(lead.nodes[0].quantity, (Quantity{2, 0}));
  EXPECT_EQ(lead.nodes[lead.nodes[0].yes].rows, 24);

  // No first split gains anything here.
  const auto parity = [](size_t a, size_t b, size_t /*c*/) { return (a > 0) == (b > 1) ? 1U : 0U; };
  const DecisionTree tree = tree_for(parity);
  EXPECT_EQ(tree.decisions().size(), 3U);
  for (size_t row = 0; row < 64; ++row) EXPECT_EQ(tree.decide(digits[row]), parity(row & 3, row >> 2 & 3, 0));
  EXPECT_EQ(tree_for(parity, 3).decisions().size(), 2U);
}

/// The chance of `answer` if only the `known` quantities of the row are.
double worth(const DecisionTree& tree, uint32_t place, size_t row, uint32_t answer,
             std::span<const Quantity> known) {
  const DecisionTree::Node& node = tree.nodes[place];
  if (node.is_leaf()) return node.answer == answer ? 1 : 0;
  if (std::ranges::contains(known, node.quantity))
    return worth(tree, node.next(digits[row]), row, answer, known);
  double sum = 0;
  for (const uint32_t next : {node.yes, node.no})
    sum += static_cast<double>(tree.nodes[next].rows) * worth(tree, next, row, answer, known);
  return sum / static_cast<double>(node.rows);
}

TEST(DecisionTrees, HaveTheShapleyValuesOfAllOrders) {
  const DecisionTree tree =
      tree_for([](size_t a, size_t b, size_t c) { return static_cast<uint32_t>((a * b + c * c) % 3); }, 14);
  const std::array<Quantity, 4> players{{{0}, {1}, {2}, {2, 0}}};
  for (size_t row = 0; row < 64; row += 5) {
    const uint32_t answer = tree.decide(digits[row]);
    std::array<double, 4> expected{};
    std::array<size_t, 4> order{0, 1, 2, 3};
    do {
      std::vector<Quantity> known;
      for (const size_t player : order) {
        expected[player] -= worth(tree, 0, row, answer, known) / 24;
        known.push_back(players[player]);
        expected[player] += worth(tree, 0, row, answer, known) / 24;
      }
    } while (std::ranges::next_permutation(order).found);
    std::array<double, 4> found{};
    for (const auto& [quantity, value] : shapley_values(tree, digits, row))
      found.at(std::ranges::find(players, quantity) - players.begin()) = value;
    EXPECT_THAT(found, Pointwise(DoubleNear(1e-12), expected));
  }
}

/// Says yes if more neighbours have the input 1 than 0, counting each kind up to 2. Its edges are arcs into
/// a, from b, c and d with 1 and e with 0; into g, from b, c and d and from e and f with 0; and from a to h.
class Vote : public testing::Test {
 protected:
  std::string recipe_with(const Json& changes) const {
    Json recipe = Json::parse(FileBytes({LOCKSTEP_FIXTURES "/../fuzz/seeds/recipe/vote.json"}).view());
    recipe.merge_patch(changes);
    return folder_.write("vote.json", recipe.dump());
  }
  std::string line(const Json& changes = Json::object()) const {
    return fmt::format("run {} --graph {} --directed --inputs {} --partitioner hash", recipe_with(changes),
                       edges_, inputs_);
  }
  std::vector<double> importance(const Json& changes) const {
    NamedRecipe named = read_recipe(world(), recipe_with(changes));
    Dataset data = load_dataset(
        {.comm = world(), .source = edges_, .read = {.directed = true}, .features_file = inputs_});
    const Share share = partition_and_distribute(data.graph, {"hash"});
    const RecipeInput input = recipe_input(named, data, share);
    Array<double> weights(input.examples(), 1);
    for (size_t node = 0; node < share.owned && !input.census; ++node)
      weights[node] = share.ids[node] == 0 ? 1 : 0;
    return in_key_order<double>(world(), share.owned_ids(),
                                node_importance(finished(named.recipe, input), input, weights));
  }

  Folder folder_;
  std::string edges_ =
      folder_.write("edges.csv", "source,target\nb,a\nc,a\nd,a\ne,a\nb,g\nc,g\nd,g\ne,g\nf,g\na,h\n");
  std::string inputs_ = folder_.write("inputs.csv", "node,value\na,0\nb,1\nc,1\nd,1\ne,0\nf,0\ng,0\nh,0\n");
};

TEST_F(Vote, RunsAsAnAnonymousStoneAgeProgram) {
  const std::string output = " --output " + folder_.path("out.csv");
  const Json result =
      command(line() + output + " --network stone-age --ids none --ports none --broadcast-only");
  EXPECT_EQ(folder_.read("out.csv"), "node,value\na,1\nb,0\nc,0\nd,0\ne,0\nf,0\ng,0\nh,0\n");
  for (const auto& [key, value] :
       {std::pair("rounds", 1), {"messages", 10}, {"bits", 20}, {"collectives", 0}})
    EXPECT_EQ(result[key], value) << key;
  for (const char* const options : {"", " --network async", " --ids shuffled"})
    EXPECT_EQ(command(line() + options)["digest"], result["digest"]) << options;

  command(line({{"counts_to", 3}}) + output);
  EXPECT_THAT(folder_.read("out.csv"), HasSubstr("g,1"));
  EXPECT_EQ(command(line({{"labels", "graphs"}}) + output)["collectives"], 1);
  EXPECT_THAT(folder_.read("out.csv"), Not(HasSubstr(",0")));
  EXPECT_THAT(command_error(line() + " --loss 1", 1), HasSubstr("invalid at node 'a'"));
  EXPECT_THAT(command_error(line({{"labels", "graphs"}}) + " --network async"), HasSubstr("collective"));
}

TEST_F(Vote, OwesItsAnswerToTheVoters) {
  EXPECT_THAT(importance(Json::object()), ElementsAre(0, 0.25, 0.25, 0.25, 0.25, 0, 0, 0));
  // One graph gives the output tree nothing to compare with, so no test speaks for its answer.
  EXPECT_THAT(importance({{"labels", "graphs"}}), Pointwise(DoubleNear(1e-12), std::vector(8, 0.125)));
}

TEST_F(Vote, IsRefusedWithTheCauseIfItIsBroken) {
  for (const auto& [change, message] :
       {std::pair(R"({"version": 2})", "format version 2"),
        {R"({"format": null})", "not a recipe"},
        {R"({"states": 33})", "from 2 to 32"},
        {R"({"features": []})", "names 0 features, and its coding gives 1"},
        {R"({"layers": [{"answer": 3}]})", "layer 1: \"answer\" must be a whole number from 0 to 2"},
        {R"({"output": {"if": "layer 2 state 0"}})", "the output tree: it cannot test 'layer 2 state 0'"},
        {R"({"output": {"minsu": "layer 1 state 0"}})", "did you mean 'minus'"},
        {R"({"input": {"else": null}})", "\"else\" is missing"}}) {
    EXPECT_THAT(command_error(line(Json::parse(change))), HasSubstr(message));
  }
  EXPECT_THAT(command_error(fmt::format("run {} --graph ring:n=3", edges_)),
              testing::ContainsRegex("the recipe .* is not valid JSON"));
  EXPECT_THAT(command_error(fmt::format("run {} --graph ring:n=3", recipe_with(Json::object()))),
              HasSubstr("give --inputs"));
}

TEST_F(Vote, ShowsNamesAsText) {
  NamedRecipe named = read_recipe(world(), recipe_with(Json::object()));
  named.feature_names = {"</text><script>&\x1b\xff"};
  EXPECT_EQ(recipe_text(named),
            "layer 0: from the features\n"
            "  if '</text><script>&?\uFFFD' > 0.5: state 1 (0)\n"
            "  else: state 0 (0)\n"
            "layer 1: from the states of layer 0\n"
            "  if more neighbours in state 1 than in state 0: state 2 (0)\n"
            "  else: state 0 (0)\n"
            "output: the node's class\n"
            "  if own state in layer 1 is 2: class 'yes' (0)\n"
            "  else: class 'no' (0)\n");
  EXPECT_THAT(recipe_drawing(named), HasSubstr("&lt;/text&gt;&lt;script&gt;&amp;?\uFFFD"));
}

/// Trains, explains on this layout and on one rank, and runs the recipe. Returns what `explain` gave.
Json expect_one_story(const std::string& data, const std::string& training, int seed) {
  const Folder folder;
  const Json trained = command(fmt::format("train graphchef --data {} --seed {} --save {} {}", data, seed,
                                           folder.path("w"), training));
  EXPECT_EQ(trained["bits"], 3 * trained["messages"].get<int64_t>());  // 5 to 8 states
  const auto explain = [&](const Communicator& comm, const std::string& name) {
    return command(fmt::format("explain --weights {0} --data {1} --partitioner hash --max-leaves 12 --save "
                               "{2}.json --output {2}.csv "
                               "--importance {2}-owed.csv --node 7",
                               folder.path("w"), data, folder.path(name)),
                   comm);
  };
  Json result = explain(world(), "all");
  EXPECT_EQ(result["network_test_metric"], trained.contains("test_metric_by_run")
                                               ? trained["test_metric_by_run"][0]
                                               : trained["test_metric"]);
  world().on_root([&] { explain({}, "one"); });
  for (const std::string ending : {".json", ".csv", "-owed.csv"})
    EXPECT_EQ(folder.read("all" + ending), folder.read("one" + ending));
  double owed = 0;
  for (const std::string& row : split(folder.read("all-owed.csv"), '\n'))
    owed += to_real(row.substr(row.find(',') + 1)).value_or(0);
  EXPECT_NEAR(owed, 1, 1e-9);

  const Json& levels = result["pruning"];
  EXPECT_LT(levels[1]["decision_nodes"], levels[0]["decision_nodes"]);
  for (const char* const metric : {"train_metric", "valid_metric"})
    EXPECT_GE(levels[1][metric], levels[0][metric]);
  EXPECT_LE(levels[6]["decision_nodes"], (levels[1]["decision_nodes"].get<int>() + 1) / 2);

  for (const char* const partitioner : {"hash", "metis"}) {
    const Json run =
        command(fmt::format("run {} --graph {} --seed {} --partitioner {} --output {}",
                            folder.path("all.json"), data, seed, partitioner, folder.path("run.csv")));
    EXPECT_EQ(folder.read("run.csv"), folder.read("all.csv"));
    EXPECT_EQ(run["digest"], result["digest"]);
    EXPECT_EQ(run["rounds"], result["layers"]);
    result["accuracy"] = run["accuracy"];
  }
  return result;
}

TEST(Explain, ScoresWhatRunGivesOnNodes) {
  for (int seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    const Json result = expect_one_story("infection:n=300,hops=2", "--layers 2 --epochs 100", seed);
    EXPECT_GT(result["network_test_metric"], 0.9);
    EXPECT_GT(result["test_metric"], 0.9);
    EXPECT_GT(result["accuracy"], 0.9);
    EXPECT_THAT(result["recipe"], HasSubstr("if 'infected' > 0.5"));
  }
}

TEST(Explain, ScoresWhatRunGivesOnGraphs) {
  for (int seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    const Json result =
        expect_one_story("ba-2motifs:graphs=80,base=6", "--layers 2 --epochs 60 --inputs degree", seed);
    EXPECT_GT(result["accuracy"], 0.8);  // chance is 0.5
  }
}

TEST(Explain, ReadsTheLabelsFromStatesThatTheNetworksHeadDoesNotUse) {
  // The head is untrained, but the first states of a random encoder already say who is infected.
  const Folder directory;
  const std::string options =
      " --data infection:n=400,hops=1,infected=200 --weights " + directory.path("w.safetensors");
  command("train graphchef --data infection:n=400,hops=1,infected=200 --layers 1 --epochs 0 --save " +
          directory.path("w.safetensors"));
  const Json result = command("explain" + options);
  EXPECT_GT(result["test_metric"], 0.8);
  EXPECT_LT(result["network_test_metric"], 0.7);
}

TEST(Explain, FindsTheTrainingsFold) {
  // Barely trained, so that another split would give another score.
  expect_one_story("communities:n=300,features=4", "--layers 1 --epochs 10 --folds 2", 0);
}

TEST(Explain, RefusesWhatItCannotScore) {
  const Folder folder;
  const std::string explain = "explain --weights " + folder.path("w") + " --data infection:n=";
  command("train gcn --epochs 1 --data infection:n=50 --save " + folder.path("w"));
  EXPECT_THAT(command_error(explain + "50"), HasSubstr("holds a 'gcn'"));
  command("train graphchef --epochs 1 --data infection:n=50 --save " + folder.path("w"));
  EXPECT_THAT(command_error(explain + "51"), HasSubstr("is not the data"));
  EXPECT_THAT(command_error(explain + "50 --feature-names a,b"), HasSubstr("has 2 names"));
  EXPECT_THAT(command_error(explain + "50 --prune 15"), HasSubstr("--prune"));
}

}  // namespace
}  // namespace lockstep::test
