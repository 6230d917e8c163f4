// Files that version 0.1.0 wrote must open in every later version. expected.json maps a command line to the
// results that 0.1.0 gave for it; "npy" holds the first values of its output file.
#include <filesystem>

#include "partitions/io/npy.hpp"
#include "support/launch.hpp"

namespace lockstep::test {
namespace {

class ReleasedFiles : public testing::Test {
 protected:
  ReleasedFiles() {
    std::filesystem::copy(LOCKSTEP_FIXTURES "/release-0.1.0", directory.path(),
                          std::filesystem::copy_options::recursive);
    std::filesystem::current_path(directory.path());
    expected = Json::parse(directory.read("expected.json"));
  }
  ~ReleasedFiles() override { std::filesystem::current_path(previous_directory); }

  static void expect_close(const std::vector<double>& actual, const std::vector<double>& expected_values) {
    ASSERT_GE(actual.size(), expected_values.size());
    for (size_t i = 0; i < expected_values.size(); ++i)
      EXPECT_NEAR(actual[i], expected_values[i], 1e-4 + 1e-3 * std::abs(expected_values[i])) << "index " << i;
  }

  const std::filesystem::path previous_directory = std::filesystem::current_path();
  const Folder directory;
  Json expected;
};

TEST_F(ReleasedFiles, GraphsAndRecipesGiveTheSameAnswers) {
  int case_count = 0;
  for (const auto& [line, fields] : expected.items()) {
    if (!line.starts_with("run ")) continue;
    const Json actual = result_of(line);
    for (const auto& [key, value] : fields.items()) EXPECT_EQ(actual.at(key), value) << line << ": " << key;
    ++case_count;
  }
  EXPECT_EQ(case_count, 4);
}

TEST_F(ReleasedFiles, APartitionOpens) {
  EXPECT_EQ(result_of("run mis --graph graph.lsg --partitioner graph.part", 2).at("digest"),
            expected.at("run mis --graph graph.lsg").at("digest"));
}

TEST_F(ReleasedFiles, WeightsGiveTheSameOutputs) {
  int case_count = 0;
  for (const auto& [line, fields] : expected.items()) {
    if (!line.starts_with("predict ")) continue;
    SCOPED_TRACE(line);
    result_of(line);
    const Array<double> actual = read_npy<double>({}, {"out.npy"}).values;
    expect_close({actual.begin(), actual.end()}, fields.at("npy"));
    ++case_count;
  }
  EXPECT_EQ(case_count, 9);
}

TEST_F(ReleasedFiles, ACheckpointResumes) {
  const std::string line = "train gcn --data communities:n=300 --epochs 14 --checkpoint checkpoint";
  const Ended run = launch(line + " --json");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("resuming"));
  expect_close(Json::parse(run.out).at("losses"), expected.at(line).at("losses"));
}

TEST_F(ReleasedFiles, ARecordAppearsInTheReport) {
  const Ended run = launch("report record.json --output report.html");
  if (run.err.contains("Vega")) GTEST_SKIP() << run.err;
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(directory.read("report.html"),
              HasSubstr(expected.at("run mis --graph graph.lsg").at("digest").get<std::string>()));
}

}  // namespace
}  // namespace lockstep::test
