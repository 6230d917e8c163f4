#include "support/npz_builder.hpp"
#include "support/table_data.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;

class LabelTable : public testing::Test {
 protected:
  using Rows = std::vector<std::string>;

  Dataset load_labels(const Rows& rows, const std::string& header = "label",
                      const Rows& missing_labels = {}) {
    return load_dataset({.comm = world(),
                         .source = directory_.write("e.csv", make_path_edges(rows.size())),
                         .labels_file = directory_.write("l.csv", make_node_table(header, rows)),
                         .missing_labels = missing_labels});
  }
  std::string get_error(const Rows& rows, const std::string& header = "label") {
    return error_of([&] { load_labels(rows, header); });
  }
  /// Runs `command_prefix` on the files of the last `load_labels`.
  Json run_on_labels(const std::string& command_prefix) {
    return command(
        fmt::format("{} {} --labels {}", command_prefix, directory_.path("e.csv"), directory_.path("l.csv")));
  }
  /// The class names that a model is trained with.
  Json get_trained_classes() {
    run_on_labels("train mlp --epochs 1 --save " + directory_.path("w.safetensors") + " --data");
    return run_on_labels(fmt::format("predict --weights {} --output {} --data",
                                     directory_.path("w.safetensors"), directory_.path("p.npy")))["classes"];
  }

  Folder directory_;
};

TEST_F(LabelTable, MarkersAreMissingAmongWordsAndNumbers) {
  for (const char* const marker :
       {"", "null", "NULL", "None", "n/a", "NA", "<NA>", "NaN", "unknown", "?", "-100"}) {
    const Dataset words = load_labels({"oak", marker, "elm", marker, marker});
    EXPECT_THAT(words.class_names, ElementsAre("elm", "oak")) << marker;
    EXPECT_THAT(gather_values(words.labels), ElementsAre(1, IsNan(), 0, IsNan(), IsNan())) << marker;
    EXPECT_THAT(gather_values(load_labels({"4", marker, "7", marker, marker}).labels),
                ElementsAre(4, IsNan(), 7, IsNan(), IsNan()))
        << marker;
  }
}

TEST_F(LabelTable, MarkerThatCouldBeAClassIsRejected) {
  EXPECT_THAT(get_error({"ZA", "NA", "BW"}), HasSubstr("the label 'NA' could be"));
  EXPECT_THAT(get_error({"Mild", "None", "Severe"}), HasSubstr("the label 'None' could be"));
  EXPECT_THAT(get_error({"mild", "none", "severe"}), HasSubstr("the label 'none' could be"));
  EXPECT_THAT(load_labels({"ZA", "NA", "BW"}, "label", {"nan"}).class_names, ElementsAre("BW", "NA", "ZA"));
  EXPECT_THAT(load_labels({"ZA", "NA", "BW"}, "label", {"NA"}).class_names, ElementsAre("BW", "ZA"));
}

TEST_F(LabelTable, MinusOneIsMissingOrAClassOrRejected) {
  load_labels({"0", "-1", "1", "2", "-1", "0"});
  EXPECT_EQ(run_on_labels("info")["classes"], 3);
  EXPECT_EQ(get_trained_classes(), (Json{"0", "1", "2"}));
  load_labels({"1", "-1", "1", "-1"});
  EXPECT_EQ(get_trained_classes(), (Json{"-1", "1"}));
  load_labels({"0,train", "-1,", "1,test", "1,train"}, "label,split");
  EXPECT_EQ(get_trained_classes(), (Json{"0", "1"}));

  EXPECT_THAT(get_error({"0", "-1", "1"}), HasSubstr("the label '-1' could be"));
  EXPECT_EQ(run_on_labels("info --missing-labels=-1")["classes"], 2);
  EXPECT_EQ(run_on_labels("info --missing-labels=nan")["classes"], 3);
  EXPECT_THAT(get_error({"0,train", "-1,train", "1,test", "2,train"}, "label,split"), HasSubstr("'-1'"));
  EXPECT_THAT(get_error({"0.5", "-999", "2.25"}), HasSubstr("the label '-999' could be"));
  EXPECT_THAT(get_error({"0,1", "1,-1", "1,0"}, "a,b"), HasSubstr("the label '-1' could be"));
  EXPECT_THAT(gather_values(load_labels({"-2.5", "-1", "3"}).labels), ElementsAre(-2.5, -1, 3));
}

TEST_F(LabelTable, UnicodeFormsAndSpacesAreOneClass) {
  const Dataset data = load_labels({"Z\u00FCrich", "Zu\u0308rich", "Z\u00FCrich\u00A0", "New\u00A0York",
                                    "\" New  York\"", "New York\u200B"});
  EXPECT_THAT(data.class_names, ElementsAre("New York", "Z\u00FCrich"));
  EXPECT_THAT(gather_values(data.labels), ElementsAre(1, 1, 1, 0, 0, 0));
  EXPECT_THAT(gather_values(load_labels({"3\u00A0", "5", "3"}).labels), ElementsAre(3, 5, 3));
  EXPECT_THAT(get_error({"\u00C9rable", "\u00E9rable", "orme"}), HasSubstr("differ only in letter case"));
}

TEST_F(LabelTable, LargeIntegersStayDistinct) {
  EXPECT_THAT(gather_values(load_labels({"4000000001", "4000000000", "9", "4000000001"}).labels),
              ElementsAre(2, 1, 0, 2));
  EXPECT_EQ(get_trained_classes(), (Json{"9", "4000000000", "4000000001"}));
  const Json regression = run_on_labels("train mlp --objective regression --epochs 1 --data");
  EXPECT_GT(regression["losses"][0], 1e9);  // the values, not the class indices
  EXPECT_EQ(load_labels({"9007199254740992", "9007199254740993"}).class_names.size(), 2U);
}

TEST_F(LabelTable, TypeIsInferredFromAllRows) {
  Rows rows(400);
  rows[350] = "oak";
  rows[399] = "elm";
  EXPECT_THAT(load_labels(rows).class_names, ElementsAre("elm", "oak"));
  EXPECT_THAT(get_error({"1", "2", "l", "1", "2"}), HasSubstr("line 4: the label 'l'"));
}

TEST_F(LabelTable, MostlyBlankTableNeedsNoKnownHeadings) {
  const Dataset data =
      load_dataset({.comm = world(),
                    .source = directory_.write("e.csv", "source,target\nal,bo\ncy,di\ndi,ed\n"),
                    .read = {.header = true},
                    .labels_file = directory_.write("l.csv", "paper;topic\nal;\nbo;oak\ncy;\ndi;\ned;\n")});
  EXPECT_THAT(gather_values(data.labels), ElementsAre(IsNan(), 0, IsNan(), IsNan(), IsNan()));
}

TEST_F(LabelTable, ListsAndFormattedNumbersAreRejected) {
  for (const char* const list : {"oak;elm", "oak|ash", "\"oak, elm\"", "['oak']", "3 4"})
    EXPECT_THAT(get_error({"oak", list, "elm"}), HasSubstr("multi-label")) << list;
  EXPECT_EQ(load_labels({"\"Paris, France\"", "\"Lyon, France\"", "New York", "York"}).class_names.size(),
            4U);
  EXPECT_THAT(get_error({"12%", "15%", "12%"}), HasSubstr("'12%' is a formatted number"));
  EXPECT_THAT(gather_values(load_labels({"True,False", "false,"}, "a,b").labels),
              ElementsAre(1, 0, 0, IsNan()));
}

TEST(LabelArrays, SentinelsAreNotClasses) {
  const Folder directory;
  const auto count_classes = [&](std::vector<double> labels) {
    return command("info " + write_array_archive(directory, {{"edge_index", {"2, 1", {0, 1}}},
                                                             {"y", {"4,", std::move(labels)}}}))["classes"];
  };
  EXPECT_EQ(count_classes({0, 1, -1, -100}), 2);
  EXPECT_EQ(count_classes({1, -1, -1, 1}), 2);
  EXPECT_EQ(count_classes({33554432, 33554433, 33554434, -1}), 3);
}

TEST(LabelFiles, TrailingCommaIsNotATarget) {
  const Folder directory;
  directory.write("edge.csv", "0,1\n");
  directory.write("num-edge-list.csv", "1\n");
  directory.write("num-node-list.csv", "3\n");
  directory.write("node-label.csv", "2,\n0,\n1,\n");
  EXPECT_THAT(gather_values(load_dataset({world(), directory.path()}).labels), ElementsAre(2, 0, 1));
}

TEST(LabelFiles, TuKeepsNegativeAndLargeClasses) {
  const Folder directory;
  directory.write("X_A.txt", "1, 2\n");
  directory.write("X_graph_indicator.txt", "1\n1\n2\n3\n4\n");
  directory.write("X_graph_labels.txt", "-1\n0\n20000000\n20000001\n");
  EXPECT_THAT(load_dataset({world(), directory.path()}).class_names,
              ElementsAre("-1", "0", "20000000", "20000001"));
}

}  // namespace
}  // namespace lockstep::test
