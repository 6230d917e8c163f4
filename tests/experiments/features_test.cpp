#include "partitions/io/npy.hpp"
#include "support/table_data.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;

class FeatureTable : public testing::Test {
 protected:
  using Rows = std::vector<std::string>;

  /// Writes a path graph and its features, and returns the options that name them.
  std::string write_features(const std::string& header, const Rows& rows) {
    const std::string edges = directory_.write("e.csv", make_path_edges(rows.size()));
    return fmt::format("{} --features {}", edges, directory_.write("f.csv", make_node_table(header, rows)));
  }
  Dataset load_features(const std::string& header, const Rows& rows) {
    write_features(header, rows);
    return load_dataset(
        {.comm = world(), .source = directory_.path("e.csv"), .features_file = directory_.path("f.csv")});
  }
  Array<float> load_values(const std::string& header, const Rows& rows) {
    return gather_values(load_features(header, rows).node_features.numbers);
  }
  void train_model(const std::string& model, const std::string& header, const Rows& rows) {
    command(fmt::format("train {} --epochs 2 --save {} --data {}", model, directory_.path("w.safetensors"),
                        write_features(header, rows)));
  }
  Array<float> predict_outputs(const std::string& header, const Rows& rows) {
    command(fmt::format("predict --weights {} --output {} --data {}", directory_.path("w.safetensors"),
                        directory_.path("p.npy"), write_features(header, rows)));
    return gather_values(read_npy<float>(world(), {directory_.path("p.npy")}));
  }

  Folder directory_;
};

TEST_F(FeatureTable, BooleansAreZeroAndOne) {
  EXPECT_THAT(load_values("a,b,c", {"True,0.5,no", "FALSE,2,Yes"}), ElementsAre(1, 0.5, 0, 0, 2, 1));
}

TEST_F(FeatureTable, VectorCellsAreExpanded) {
  for (const auto& [first, second] : {std::pair{"\"1, 2, 3\"", "\"4, 5, 6.5\""},
                                      {"\"[1,2,3]\"", "\"[4,5,6.5]\""},
                                      {"[1. 2. 3.]", "[4.  5.  6.5]"},
                                      {"1;2;3", "4;5;6.5"}}) {
    const Dataset data = load_features("age,v", {fmt::format("7,{}", first), fmt::format("8,{}", second)});
    EXPECT_THAT(gather_values(data.node_features.numbers), ElementsAre(7, 1, 2, 3, 8, 4, 5, 6.5)) << first;
    EXPECT_EQ(data.defaults.text("feature-names"), "age,v[0],v[1],v[2]");
  }
  EXPECT_THAT(error_of([&] { load_values("v", {"[1 2 3]", "[4 5]"}); }),
              HasSubstr("line 3: the vector '[4 5]'"));
}

TEST_F(FeatureTable, FormattedNumbersAreRejected) {
  for (const char* const cell : {"\"1,234.50\"", "\"1,234,567\"", "12%", "$5", "12 345"})
    EXPECT_THAT(error_of([&] { load_values("a", {cell, cell}); }), HasSubstr("is not a finite number"))
        << cell;
}

TEST_F(FeatureTable, MissingValuesBecomeColumnMeans) {
  EXPECT_THAT(load_values("a,b", {"1,", "NA,-4", "2,null", "6,8"}), ElementsAre(1, 2, 3, -4, 2, 2, 6, 8));
  EXPECT_THAT(error_of([&] { load_values("a,b", {"1,2", "3,4", "5"}); }),
              HasSubstr("line 4: the row ends before"));
}

TEST_F(FeatureTable, RepeatedTextIsOneHotAndUniqueTextIsSkipped) {
  const Dataset data = load_features("age,tree,owner", {"1,oak,al", "2,elm,bo", "3,oak,cy", "4,elm,di"});
  EXPECT_EQ(data.defaults.text("feature-names"), "tree is elm,tree is oak,age");
  EXPECT_THAT(gather_values(data.node_features.numbers), ElementsAre(0, 1, 1, 1, 0, 2, 0, 1, 3, 1, 0, 4));
}

TEST_F(FeatureTable, WeightsMatchColumnsByHeading) {
  train_model("gcn", "mass,speed,label", {"1,5,0", "2,3,1", "4,9,0"});
  const Array<float> expected = predict_outputs("mass,speed", {"1,5", "2,3", "4,9"});
  EXPECT_EQ(predict_outputs("Speed,extra,mass", {"5,7,1", "3,7,2", "9,8,4"}), expected);
  EXPECT_NE(predict_outputs("speed,mass", {"1,5", "2,3", "4,9"}), expected);
  EXPECT_THAT(error_of([&] { predict_outputs("mass,width", {"1,5", "2,3"}); }),
              HasSubstr("has no feature 'speed'"));

  const auto get_first_loss = [&](const std::string& header, const Rows& rows) {
    return command(fmt::format("train gcn --epochs 1 --weights {} --data {}",
                               directory_.path("w.safetensors"), write_features(header, rows)))["losses"][0];
  };
  const Json loss = get_first_loss("mass,speed,label", {"1,5,0", "2,3,1", "4,9,0"});
  EXPECT_EQ(get_first_loss("speed,mass,label", {"5,1,0", "3,2,1", "9,4,0"}), loss);
}

TEST_F(FeatureTable, WeightsMatchCategoriesByName) {
  train_model("mlp", "tree,label", {"oak,0", "elm,1", "oak,0", "elm,1"});
  const Array<float> both = predict_outputs("tree", {"oak", "oak", "elm", "elm"});
  EXPECT_THAT(predict_outputs("tree", {"oak", "oak"}), ElementsAre(both[0], both[1], both[0], both[1]));
  EXPECT_THAT(error_of([&] { predict_outputs("tree", {"ash", "ash"}); }),
              HasSubstr("category 'tree is ash'"));
}

TEST_F(FeatureTable, CheckpointRejectsOtherHeadings) {
  const auto make_command = [&](const std::string& header) {
    return fmt::format("train gcn --epochs 2 --checkpoint {} --data {}", directory_.path("checkpoint"),
                       write_features(header, {"1,5,0", "2,3,1"}));
  };
  command(make_command("mass,speed,label"));
  EXPECT_THAT(command_error(make_command("speed,mass,label")),
              HasSubstr("its feature-names is 'mass,speed'"));
}

TEST_F(FeatureTable, RecipesMatchColumnsByHeading) {
  const auto get_accuracy = [&](const std::string& names, const std::string& coding,
                                const std::string& header) {
    const std::string recipe = directory_.write(
        "r.json",
        R"({"format": "lockstep recipe", "version": 1, "labels": "nodes", "states": 2, "counts_to": 1,
                      "classes": ["dry", "wet"], "features": [)" +
            names + R"(], "layers": [],
                      "coding": {)" +
            coding + R"("inputs": "features", "normalise": "false", "node-categories": "",
                                 "node-numbers": "2"},
                      "input": {"if": "feature 0", "above": 0.5, "then": {"answer": 1}, "else": {"answer": 0}},
                      "output": {"if": "layer 0 state 1", "above": 0.5, "then": {"answer": 1}, "else": {"answer": 0}}})");
    return command(
        fmt::format("run {} --graph {}", recipe, write_features(header, {"0,1,wet", "1,0,dry"})))["accuracy"];
  };
  EXPECT_EQ(get_accuracy(R"("rain", "sun")", "", "sun,rain,label"), 1);
  EXPECT_EQ(get_accuracy(R"("A", "B")", R"("feature-names": "rain,sun", )", "sun,rain,label"), 1);
  EXPECT_EQ(get_accuracy(R"("feature 0", "feature 1")", "", "sun,rain,label"), 0);  // by position
  EXPECT_THAT(error_of([&] { get_accuracy(R"("rain", "sun")", "", "sun,snow,label"); }),
              HasSubstr("no feature 'rain'"));
}

TEST_F(FeatureTable, RecipeKeepsHeadingsBesideDisplayNames) {
  train_model("graphchef", "mass,speed,label", {"1,5,0", "2,3,1", "4,9,0"});
  const std::string recipe = directory_.path("r.json");
  command(fmt::format("explain --weights {} --feature-names A,B --save {} --data {} --features {}",
                      directory_.path("w.safetensors"), recipe, directory_.path("e.csv"),
                      directory_.path("f.csv")));
  EXPECT_THAT(directory_.read("r.json"), HasSubstr(R"("feature-names": "mass,speed")"));
  EXPECT_THAT(command_error("run " + recipe + " --graph " + write_features("A,B", {"1,5", "2,3"})),
              HasSubstr("no feature 'mass'"));
}

TEST_F(FeatureTable, SummaryRowsAndEmptyEdgeFilesAreRejected) {
  const auto get_error = [&](const std::string& edges, const std::string& features) {
    return command_error("info " + directory_.write("e.csv", edges) + " --features " +
                         directory_.write("f.csv", features));
  };
  EXPECT_THAT(get_error("0,1\n", "node,x\n0,2\n1,3\nmean,2.5\n"), HasSubstr("'mean' is in no edge"));
  EXPECT_THAT(get_error("source,target\nal,bo\n", "node,x\nal,2\nbo,3\nTotal,5\n"),
              HasSubstr("'Total' is in no edge"));
  EXPECT_THAT(get_error("", "node,x\n0,2\n"), HasSubstr("holds no edges"));
}

TEST_F(FeatureTable, NodeNamesJoinAcrossUnicodeForms) {
  const std::string edges = directory_.write("e.csv", "source,target\nZo\u00EB,al\n");
  const std::string labels = directory_.write("l.csv", "node,label\nZoe\u0308,0\nal,1\n");
  EXPECT_EQ(command("info " + edges + " --labels " + labels)["nodes"], 2);
}

}  // namespace
}  // namespace lockstep::test
