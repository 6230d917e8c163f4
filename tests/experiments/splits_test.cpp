#include "support/npz_builder.hpp"
#include "support/table_data.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;

/// The split that every test in this file describes.
auto is_expected_split() {
  return ElementsAre(Role::train, Role::test, Role::valid, Role::train, Role::none);
}

std::string write_split_archive(const Folder& directory, NpyArrays arrays) {
  arrays.insert({{"edge_index", {"2, 2", {0, 1, 1, 0}}}, {"y", {"5,", {0, 1, 0, 1, 0}}}});
  return write_array_archive(directory, arrays);
}

Array<Role> load_split(const std::string& source, const std::string& split_name = "") {
  return gather_values(load_dataset({.comm = world(), .source = source, .split_name = split_name}).split);
}

TEST(Splits, ArraysHaveTheUsualNames) {
  const Folder directory;
  for (const NpyArrays& arrays : std::vector<NpyArrays>{
           {{"train_mask", {"5,", {1, 0, 0, 1, 0}}},
            {"validation_mask", {"5,", {0, 0, 1, 0, 0}}},
            {"test_mask", {"5,", {0, 1, 0, 0, 0}}}},
           {{"train_idx", {"2,", {3, 0}}}, {"valid_idx", {"1,", {2}}}, {"test_idx", {"1,", {1}}}},
           {{"idx_train", {"2,", {0, 3}}}, {"idx_val", {"1,", {2}}}, {"test", {"5,", {0, 1, 0, 0, 0}}}}})
    EXPECT_THAT(load_split(write_split_archive(directory, arrays)), is_expected_split())
        << arrays.begin()->first;
  EXPECT_THAT(
      command_error("info " + write_split_archive(directory, {{"test_mask", {"5,", {0, 1, 0, 0, 0}}}})),
      HasSubstr("no training set"));
  EXPECT_THAT(command_error("info " + write_split_archive(directory, {{"train_idx", {"1,", {5}}}})),
              HasSubstr("the index 5 is out of the range 0..4"));
}

TEST(Splits, OneOfSeveralMustBeSelectedForTraining) {
  const Folder directory;
  const std::string archive =
      write_split_archive(directory, {{"train_masks", {"2, 5", {1, 0, 0, 0, 1, 1, 0, 0, 1, 0}}},
                                      {"val_mask", {"5, 2", {0, 0, 0, 0, 0, 1, 1, 0, 0, 0}}},
                                      {"test_mask", {"5,", {0, 1, 0, 0, 0}}}});
  EXPECT_THAT(load_split(archive, "1"), is_expected_split());
  EXPECT_EQ(command("info " + archive)["splits"], 2);
  EXPECT_THAT(command_error("train gcn --data " + archive),
              HasSubstr("has 2 splits; choose one with --split"));
}

TEST(Splits, TablesHaveColumnsOrFiles) {
  const std::string labels = make_node_table("label", {"a", "b", "a", "b", "a"});
  for (const auto& files : std::vector<std::map<std::string, std::string>>{
           {{"labels.csv",
             make_node_table("y,train_mask,val_mask,test_mask",
                             {"a,True,False,False", "b,0,0,1", "a,0,1,0", "b,1.0,,", "a,0,0,0"})}},
           {{"labels.csv",
             make_node_table("y,partition", {"a,Training", "b,testing", "a,dev", "b,train", "a,NA"})}},
           {{"labels.csv", labels}, {"split.csv", make_node_table("set", {"train", "test", "val", "train"})}},
           {{"labels.csv", labels},
            {"train.txt", "0\n3\n"},
            {"val_nodes.csv", "node\n2\n"},
            {"test.txt", "1\n"}}}) {
    const Folder directory;
    directory.write("edges.csv", make_path_edges(5));
    for (const auto& [name, content] : files) directory.write(name, content);
    EXPECT_THAT(load_split(directory.path()), is_expected_split()) << files.rbegin()->second;
    directory.write("features.csv", make_node_table("x,split", {"1,test", "1,", "1,", "1,", "1,"}));
    EXPECT_THAT(error_of([&] { load_split(directory.path()); }), HasSubstr("is in two parts of the split"));
  }
}

TEST(Splits, TuDirectoryHasIndexLists) {
  const Folder directory;
  directory.write("X_A.txt", "1, 2\n");
  directory.write("X_graph_indicator.txt", "1\n1\n2\n3\n4\n5\n");
  directory.write("X_graph_labels.txt", "0\n1\n0\n1\n0\n");
  directory.write("split/train.csv", "0\n3\n");
  directory.write("split/val.csv", "2\n");
  directory.write("split/test.csv", "1\n");
  EXPECT_THAT(load_split(directory.path()), is_expected_split());
}

}  // namespace
}  // namespace lockstep::test
