#include "experiments/data/dataset.hpp"
#include "partitions/support/log.hpp"
#include "support/commands.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

const std::string parity = " --data distance-parity:train=6,test=2,test-n=30 --hidden 8";

TEST(Amp, IsSoundWithEveryCellHaltingAndLimit) {
  const std::vector<Settings> variants{
      {{"cell", "plain"}, {"halting", "iter"}, {"starts", "marked"}, {"message-budget", "2n"}},
      {{"cell", "gru"}, {"halting", "act"}, {"delays", "uniform:min=2,max=3"}},
      {{"cell", "lstm"}, {"hop-limit", "2"}},
      {{"cell", "attention"}}};
  for (Settings settings : variants) {
    settings.fill_from({{"message-width", "2"}});
    if (!settings.has("hop-limit")) settings.fill_from({{"message-budget", "6"}});
    const Soundness found = check_soundness(world(), code_of("amp", settings));
    EXPECT_TRUE(found.passes()) << settings.text("cell") << ": " << found.output_difference << ", "
                                << found.gradient_difference << ", " << found.gradient_error;
  }
}

TEST(Amp, CountsAndLossesAreThoseOfOneRank) {
  const Folder folder;
  const std::string saved = folder.path("amp.safetensors");
  for (const std::string& options :
       {parity + " --delays exponential:mean=2", parity + " --halting act --message-bits 8",
        std::string(" --data four-cycles:test=1 --message-budget 1n")}) {
    command(fmt::format("train amp --epochs 3 --save {}{}", saved, options));
    const std::string from_saved = fmt::format("train amp --weights {}{}", saved, options);
    const Json counts = command(from_saved + " --epochs 0", {});
    const Json trained = command(from_saved + " --epochs 2", {});
    EXPECT_GT(counts["collectives"], 1);
    for (const char* const partitioner : {" --partitioner hash", " --partitioner metis"}) {
      const Threads threads(world().size() == 1 ? 2 : 1);
      const Json found =
          command(fmt::format("predict --weights {} --output {} --data {}{}", saved, folder.path("out.npy"),
                              split(options.substr(8), ' ')[0], partitioner));
      for (const char* const key : {"rounds", "messages", "bits", "collectives", "message_bits_by_round"})
        EXPECT_EQ(found[key], counts[key]) << key << options << partitioner;
      EXPECT_LT(
          relative_difference(command(from_saved + " --epochs 2" + partitioner)["losses"], trained["losses"]),
          1e-5);
    }
  }
}

TEST(Amp, LearnsParityOnSmallGraphsForLargeOnes) {
  if (world().size() > 1) GTEST_SKIP() << "training drifts with the rank count";
  const Json result = command("train amp --data distance-parity:train=30,test=3,test-n=200 --epochs 300");
  EXPECT_GT(result["test_metric"], 0.7);  // chance is 0.5
}

TEST(Amp, StopsRunsThatNeverGoQuietAndSaysSo) {
  const auto notes_of = [](const std::string& options) {
    testing::internal::CaptureStderr();
    set_verbosity(Verbosity::lines);
    command("train amp --epochs 0 --halting none " + options + parity);
    set_verbosity(Verbosity::silent);
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(notes_of("--message-budget 3n"), HasSubstr("stopped at their budget of 3n messages"));
  EXPECT_THAT(notes_of("--hop-limit 2"), testing::Not(HasSubstr("budget")));
  for (const char* const partitioner : {"hash", "metis"}) {
    const std::string line = fmt::format(
        "train amp --halting none --hop-limit 50 --max-messages 200 --partitioner {}{}", partitioner, parity);
    EXPECT_THAT(command_error(line, 1), HasSubstr("not gone quiet after 200 messages"));
  }
}

TEST(Amp, RefusesBadOptionsByName) {
  for (const char* const option :
       {"--message-budget 0n", "--message-budget n", "--hop-limit 0", "--cell rnn"})
    EXPECT_THAT(command_error(fmt::format("train amp {}{}", option, parity)),
                HasSubstr(split(option, ' ')[0]));
  EXPECT_THAT(command_error("train amp --delays slow" + parity), HasSubstr("unknown delays"));
}

TEST(DistanceParity, LabelsAreParitiesAndTestGraphsHaveTheirOwnSize) {
  const Dataset data = load_dataset({.source = "distance-parity:n=10,train=3,test-n=50,test=2"});
  EXPECT_EQ(data.graph.facts.nodes, 3 * 10 + 2 * 50);
  EXPECT_EQ(data.graph.facts.links, 3 * 11 + 2 * 59);
  std::vector<float> hops;
  for (const float mark : data.node_features.numbers.values) hops.push_back(mark == 1 ? 0 : INFINITY);
  EXPECT_EQ(std::ranges::count(hops, 0), 5);
  for (size_t visit = 0; visit < 50 * hops.size(); ++visit) {
    float& own = hops[visit % hops.size()];
    for (const GlobalId other : data.graph.ports.of(visit % hops.size()))
      own = std::min(own, hops[other] + 1);
  }
  for (size_t node = 0; node < hops.size(); ++node) {
    EXPECT_EQ(data.labels.values[node], std::fmod(hops[node], 2.0F));
    EXPECT_EQ(data.split.values[node], node < 30 ? Role::train : Role::test);
  }
}

TEST(TestedSets, CanCopyTheTrainingSetWithOrWithoutItsNumbering) {
  const auto set_at = [](const std::string& tested, int64_t first) {
    const Dataset data = load_dataset({.source = "lcc:test=1,tested=" + tested});
    std::vector<int64_t> neighbours;
    for (int64_t node = first; node < first + 60; ++node) {
      for (const GlobalId other : data.graph.ports.of(node)) neighbours.push_back(other - first);
    }
    const auto labels = std::span(data.labels.values).subspan(first, 60);
    return std::pair(neighbours, std::ranges::count(labels, 1));
  };
  const auto trained = set_at("fresh", 0);
  EXPECT_EQ(set_at("same", 0), trained);
  EXPECT_EQ(set_at("same", 60), trained);
  EXPECT_NE(set_at("renumbered", 60).first, trained.first);
  EXPECT_EQ(set_at("renumbered", 60).second, trained.second);
}

}  // namespace
}  // namespace lockstep::test
