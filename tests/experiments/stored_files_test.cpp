// Checkpoints, weights and documents that do not match their data, or exceed a limit.
#include "experiments/training/held_out.hpp"
#include "partitions/io/file_lock.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

/// Returns a ring of 30 nodes as CSV. Only the first edge depends on the argument.
std::string format_weighted_ring(const std::string& first_edge) {
  std::string text = "source,target,weight\n" + first_edge + "\n";
  for (int node = 1; node < 30; ++node) text += fmt::format("{},{},{}.5\n", node, (node + 1) % 30, node);
  return text;
}

TEST(Checkpoints, RefuseChangedWeightsAndDirections) {
  const Folder directory;
  std::string labels = "node,label\n";
  for (int node = 0; node < 30; ++node) labels += fmt::format("{},{}\n", node, node % 2);
  const std::string options = fmt::format("--labels {} --checkpoint {}",
                                          directory.write("labels.csv", labels), directory.path("saved"));
  const auto train_on = [&](const std::string& first_edge, const char* direction = "--directed") {
    return command_error(fmt::format("train gin --epochs 2 --hidden 4 {} {} --data {}", direction, options,
                                     directory.write("edges.csv", format_weighted_ring(first_edge))));
  };
  EXPECT_EQ(train_on("0,1,2"), "no error");
  EXPECT_THAT(train_on("0,1,3"), HasSubstr("is of another training"));
  EXPECT_THAT(train_on("1,0,2"), HasSubstr("is of another training"));
  EXPECT_THAT(train_on("0,1,2", "--undirected"), HasSubstr("is of another training"));
  EXPECT_EQ(train_on("0,1,2"), "no error");
}

TEST(Checkpoints, ResumeWithoutStoredInputHashesAndRefuseThoseOfAnotherProgram) {
  const Folder directory;
  const std::string line = "train gcn --data communities:n=60 --checkpoint " + directory.path();
  const Json losses = command(line + " --epochs 2 --run-fingerprint 1")["losses"];
  EXPECT_THAT(command_error(line + " --run-fingerprint 2"), HasSubstr("program or input files differ"));

  TensorFile file = TensorFile::read(world(), directory.path("checkpoint.safetensors"));
  Json progress = Json::parse(file.metadata["progress"]);
  ASSERT_EQ(progress.erase("input_hashes"), 1U);
  progress["runs"][0]["losses"][0] = 123;  // shows that the file is resumed, not replaced
  file.metadata["progress"] = progress.dump();
  file.write(world(), directory.path("checkpoint.safetensors"));
  EXPECT_THAT(command(line + " --epochs 3")["losses"], testing::ElementsAre(123, losses[1], testing::_));
}

TEST(Checkpoints, RefuseADirectoryThatAnotherJobUses) {
  const Folder directory;
  const std::unique_ptr<FileLock> lock = lock_directory(world(), directory.path(), "checkpoint");
  EXPECT_THAT(command_error("train gcn --data communities:n=60 --checkpoint " + directory.path()),
              HasSubstr("in use by another job"));
}

TEST(DataFingerprint, CoversWeightsOnAnyRankCount) {
  const Folder directory;
  const std::string path = directory.write("a.csv", format_weighted_ring("0,1,2"));
  const TrainedOn stored = TrainedOn::of(TrainedOn::from_data(load_dataset({{}, path}), 0).noted_in({}));
  EXPECT_TRUE(stored.matches_data(load_dataset({world(), path})));
  EXPECT_FALSE(stored.matches_data(
      load_dataset({world(), directory.write("b.csv", format_weighted_ring("0,1,2.000000001"))})));
  for (const char* const source : {"solved:problem=shortest-path,graphs=10", "four-cycles"}) {
    EXPECT_EQ(compute_attribute_fingerprint(load_dataset({world(), source})),
              compute_attribute_fingerprint(load_dataset({{}, source})))
        << source;
  }
}

TEST(NestingLimit, HoldsForEveryTomlAndJsonInput) {
  const Folder directory;
  const std::string key = joined(std::vector<std::string>(80'000, "k"), ".");
  for (const std::string& text :
       {key + " = 1", "[" + key + "]", "[[run." + key + "]]", "a = { " + key + " = 1 }"}) {
    const std::string path = directory.write("deep.toml", text);
    EXPECT_THAT(command_error("run --config " + path), HasSubstr("the limit is 64 levels"));
    EXPECT_THAT(command_error("experiment " + path), HasSubstr("the limit is 64 levels"));
  }

  const std::string json = std::string(200'000, '[') + std::string(200'000, ']');
  EXPECT_THAT(command_error("run --graph ring:n=5 " + directory.write("recipe.json", json)),
              HasSubstr("the limit is 1064 levels"));
  const std::string weights = std::string(bytes_of(std::array{uint64_t{json.size()}})) + json;
  EXPECT_THAT(command_error("diagnose --data ring:n=5 --weights " + directory.write("weights", weights)),
              HasSubstr("the limit is 64 levels"));
  TensorFile{.metadata = {{"lockstep.checkpoint", "1"}, {"progress", json}}}.write(
      world(), directory.path("checkpoint.safetensors"));
  EXPECT_THAT(command_error("train gcn --data communities:n=60 --checkpoint " + directory.path()),
              HasSubstr("the limit is 64 levels"));
}

}  // namespace
}  // namespace lockstep::test
