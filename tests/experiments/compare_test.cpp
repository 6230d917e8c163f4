#include <cmath>
#include <map>

#include "experiments/compare/referee.hpp"
#include "partitions/generators/generator.hpp"
#include "runtime/learned/discrete.hpp"
#include "support/commands.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

/// Training takes thousands of small steps, so it runs on one rank and thread, and the others get its file.
std::string trained_reasoner(const Folder& folder, const std::string& problem, const std::string& options) {
  const std::string file = folder.path(problem + ".safetensors");
  const Threads one(1);
  world().on_root([&] {
    command(fmt::format("train reasoner --data solved:problem={},graphs=200 {} --save {}", problem, options,
                        file),
            {});
  });
  return file;
}

TEST(Compare, FindsOneArchitectureValidFarBeyondItsTraining) {
  const Folder folder;
  std::map<std::string, std::vector<size_t>> shapes_of_first;
  for (const std::string problem : {"bfs", "shortest-path", "mis"}) {
    SCOPED_TRACE(problem);
    const std::string file = trained_reasoner(folder, problem, "--batch-size 8 --epochs 15");
    const std::string line =
        fmt::format("compare {} --weights {} --sizes 400 --graphs 1 --partitioner hash", problem, file);
    const Json rows = command(line)["rows"];
    const Json alone = command(line, {})["rows"];
    ASSERT_EQ(rows.size(), problem == "mis" ? 9U : 6U);
    for (size_t i = 0; i < rows.size(); ++i) {
      EXPECT_EQ(rows[i]["valid_fraction"], 1) << rows[i];
      EXPECT_EQ(rows[i]["bits"], alone[i]["bits"]);
      if (rows[i]["kind"] == "designed") continue;
      EXPECT_EQ(rows[i]["trained_on"], "states, n <= 16");
      EXPECT_EQ(rows[i]["messages"], rows[i - 1]["messages"]);  // its teacher's
    }
    std::map<std::string, std::vector<size_t>> shapes;
    for (const auto& [name, tensor] : TensorFile::read(world(), file).tensors) shapes[name] = tensor.shape;
    if (shapes_of_first.empty()) shapes_of_first = shapes;
    EXPECT_EQ(shapes, shapes_of_first);
  }
}

TEST(Compare, FindsUntrainedWeightsInvalid) {
  for (const std::string problem : {"bfs", "shortest-path", "mis"}) {
    const Json row =
        command("compare " + problem +
                " --learned reasoner --epochs 0 --train-graphs 10 --seeds 2 --sizes 30 --graphs 1 "
                "--families delaunay")["rows"]
            .back();
    EXPECT_EQ(row["trained_on"], "untrained");
    EXPECT_EQ(row["valid_fraction"], 0) << problem;
  }
}

TEST(Compare, RunsEveryProblemAndAnyAlgorithm) {
  std::vector<std::string> names = Registry<Challenge>::names();
  names.emplace_back("k-core");
  for (const std::string& name : names) {
    const Json rows = command("compare " + name +
                              " --epochs 1 --train-graphs 10 --train-size 6 --sizes 8 --graphs 1")["rows"];
    EXPECT_EQ(rows.front()["valid_fraction"], 1) << name;
    EXPECT_EQ(rows.back()["kind"], "learned") << name;
    EXPECT_EQ(rows.back()["unfinished"], 0) << name;
  }
}

TEST(Compare, NamesEachRowsTrainingAndStoppingRule) {
  const Folder folder;
  const std::string graph = folder.write("g.csv", "source,target\na,b\nb,c\nc,d\nd,e\n");
  const Json rows = command(
      "compare bfs --learned rec-gru:states,rec-gin:loss,gin --epochs 1 --train-graphs 10 "
      "--train-size 4 --save " +
      folder.path("w") + " --graph " + graph)["rows"];
  const auto column = [&](const char* key) {
    Json values;
    for (const Json& row : rows) values.push_back(row[key]);
    return values;
  };
  EXPECT_EQ(column("trained_on"), Json({nullptr, "states, n <= 4", "loss, n <= 4", "answers, n <= 4"}));
  EXPECT_EQ(column("stops"), Json({"quiet", "1.2 n rounds", "1.2 n rounds", "fixed depth"}));
  EXPECT_EQ(column("messages"), Json({8, 6 * 8, 6 * 8, 4 * 8}));
  const std::string again = fmt::format("compare bfs --graph {} --weights {}", graph,
                                        folder.path("w/bfs-rec-gru-states-0.safetensors"));
  EXPECT_EQ(command(again)["rows"][1]["quality"], rows[1]["quality"]);
  EXPECT_EQ(command(again + " --max-work 20")["rows"][1]["unfinished"], 1);
  EXPECT_THAT(command_error("compare mis --weights " + folder.path("w/bfs-gin-answers-0.safetensors")),
              HasSubstr("not trained on mis"));
}

TEST(Compare, FlattersNoProgram) {
  const Folder folder;
  const std::string small = " --epochs 1 --train-graphs 10 --sizes 12 --graphs 1 --families delaunay";
  const Json central = command("compare mis --learned ppgn --hidden 4" + small)["rows"].back();
  EXPECT_GT(central["collectives"], 0);
  EXPECT_EQ(central["valid_fraction"], 0);
  EXPECT_TRUE(std::isnan(central["quality"].get<double>()));
  EXPECT_EQ(command("compare bfs --learned gin --augment ids" + small)["rows"][1]["unfinished"], 0);

  const std::string file = trained_reasoner(folder, "bfs", "--epochs 1");
  command(
      "train reasoner --data solved:problem=bfs,graphs=10,n=20 --epochs 1 --supervision answers --weights " +
      file + " --save " + folder.path("tuned"));
  EXPECT_EQ(
      command("compare bfs --sizes 8 --graphs 1 --weights " + folder.path("tuned"))["rows"][1]["trained_on"],
      "states, n <= 16; then answers, n <= 20");
}

TEST(Compare, StartsAPathAtItsEnd) {
  const Folder folder;
  const std::string line = "compare bfs --learned gin --epochs 0 --train-graphs 10 --graph " +
                           folder.write("g.csv", "source,target\nm,a\na,z\nz,b\nb,q\n");
  EXPECT_EQ(command(line)["rows"][0]["rounds"], 5);
  EXPECT_EQ(command(line + " --source z")["rows"][0]["rounds"], 3);
}

TEST(Compare, RefusesWhatItCannotJudge) {
  const std::string small = " --train-graphs 10 --epochs 1";
  EXPECT_THAT(command_error("compare shortest-paths"), HasSubstr("shortest-path"));
  EXPECT_THAT(command_error("compare components"), HasSubstr("one number per node"));
  EXPECT_THAT(command_error("compare bfs --sizes 16,many"), HasSubstr("--sizes"));
  EXPECT_THAT(command_error("compare bfs --learned gin:state"), HasSubstr("--learned cannot be 'state'"));
  EXPECT_THAT(command_error("compare bfs --learned gin:states" + small), HasSubstr("per-round states"));
  EXPECT_THAT(command_error("compare eccentricity --learned reasoner:states" + small),
              HasSubstr("no teacher"));
  EXPECT_THAT(command_error("compare prefix-sum --learned gin:loss" + small),
              HasSubstr("no loss of its own"));
  EXPECT_THAT(command_error("compare path-finding --graph ring:n=5 --learned gin" + small),
              HasSubstr("needs a forest"));
}

TEST(Compare, RefusesOptionsThatDoNotApplyToLoadedWeights) {
  const Folder directory;
  const std::string weights = trained_reasoner(directory, "bfs", "--epochs 0");
  const std::string line = "compare bfs --sizes 8 --graphs 1 --families path --weights " + weights;
  for (const std::string option : {"--loss mse", "--message-bits 4", "--rounds 3", "--hidden 8", "--epochs 2",
                                   "--seeds 2", "--train-size 9"}) {
    EXPECT_THAT(command_error(fmt::format("{} {}", line, option)),
                HasSubstr(split(option, ' ')[0] + " does not apply to --weights"));
  }
  EXPECT_THAT(command_error(line + " --learned gin --message-bits 4"),
              HasSubstr("--message-bits does not apply"));
  EXPECT_THAT(command_error("compare bfs --loss 0.1"), HasSubstr("does not simulate message loss"));
  EXPECT_EQ(command(line + " --learned gin --epochs 0 --train-graphs 10")["rows"].size(), 3U);
}

TEST(Check, LeavesOutFiniteDifferencesOnlyWhereTheGradientIsAnEstimate) {
  for (const std::string model : {"reasoner", "agentnet", "rec-gin"})
    EXPECT_EQ(command("check " + model)["gradient_is_estimate"], model != "rec-gin");
}

TEST(Check, FollowsItsSeedAndPassesBetweenCloseKinks) {
  const Threads one(1);  // thousands of tiny passes
  EXPECT_NE(command("check gcn --seed 1")["gradient_error"], command("check gcn")["gradient_error"]);
  EXPECT_THAT(command_error("check gcn --partitioner absent.part"), HasSubstr("absent.part"));
  if (world().size() == 1) {
    EXPECT_LT(command("check ppgn-ak-plus --directed --on-graphs")["gradient_error"], 0.003);
  }
}

TEST(Check, FindsAGradientThatIsAFewPercentOff) {
  const auto with_hidden_share = [](float share) {
    return check_soundness(world(), [share](const Learner& self, const Scope& weights) {
      const NodeValue h = sum(self.broadcast(relu(linear(weights, self.features(), 4))));
      return ((1 - share) * h + share * detached(h)).operation();
    });
  };
  EXPECT_TRUE(with_hidden_share(0).passes());
  EXPECT_GT(with_hidden_share(0.03F).gradient_error, 0.01);
}

TEST(OwnLoss, IgnoresTheLabels) {
  // Balancing the classes would change any loss that labels enter.
  const std::string line = "train gin --data solved:problem=mis,graphs=20 --epochs 3 --supervision ";
  EXPECT_NE(command(line + "answers --balance yes")["losses"], command(line + "answers")["losses"]);
  EXPECT_EQ(command(line + "loss --balance yes")["losses"], command(line + "loss")["losses"]);
}

TEST(Referee, AllowsOnePercentAtEveryNodeAndNoMore) {
  const Challenge challenge = challenge_named("shortest-path");
  const Instance instance(challenge, share_of(world(), "path:n=5,weights=1..9"), 0);
  const Attempt right = attempt_of(challenge.judge(), instance);
  const Referee referee(challenge, instance, right);
  const auto with_last_times = [&](double factor) {
    Array<double> distances = amounts_of(referee.reference());
    for (size_t node = 0; node < distances.size(); ++node)
      distances[node] *= instance.share().ids[node] == 4 ? factor : 1;
    return referee.judge({distances});
  };
  EXPECT_EQ(with_last_times(1.009).valid, 1);
  EXPECT_EQ(with_last_times(0.989).valid, 0);
  EXPECT_EQ(with_last_times(NAN).right_nodes, 4);
  EXPECT_NEAR(with_last_times(1.5).quality(), 0.1, 1e-12);
  EXPECT_NEAR(with_last_times(41).quality(), 8, 1e-12);  // (41 - 1) / 5 nodes
  EXPECT_EQ(with_last_times(41).unanswered_nodes, 0);
  EXPECT_EQ(with_last_times(HUGE_VAL).unanswered_nodes, 1);
}

TEST(Teachers, GiveHandComputedAnswers) {
  const Folder folder;
  const std::string graph = folder.write("g.csv", "source,target\na,b\nb,c\nc,d\nc,e\ny,z\n");
  const auto output = [&](const std::string& algorithm, const std::string& inputs = "0,0,0,0,0,0,0") {
    std::string table = "node,value\n";
    for (size_t i = 0; const std::string& input : split(inputs, ','))
      table += fmt::format("{},{}\n", "abcdeyz"[i++], input);
    command(fmt::format("run {} --graph {} --inputs {} --partitioner hash --output {}", algorithm, graph,
                        folder.write("in.csv", table), folder.path("out.csv")));
    std::vector<std::string> values;
    for (const std::string& line : split(folder.read("out.csv"), '\n'))
      values.push_back(line.substr(line.find(',') + 1));
    return joined(values, " ");
  };
  EXPECT_THAT(output("max-degree"), HasSubstr("value 3 3 3 3 3 1 1"));
  EXPECT_THAT(output("source-eccentricity"), HasSubstr("value 3 3 3 3 3 inf inf"));
  EXPECT_THAT(output("distance-parity"), HasSubstr("value 0 1 0 1 1 inf inf"));
  EXPECT_THAT(output("prefix-sum", "1,0,1,1,0,1,1"), HasSubstr("value 1 1 0 1 0 inf inf"));
  EXPECT_THAT(output("path-finding", "0,1,0,0,1,1,0"), HasSubstr("value 0 1 1 0 1 1 0"));
  EXPECT_THAT(output("greedy-mis", "2,1,3,5,4,9,8"), HasSubstr("value 0 1 0 1 1 0 1"));
  EXPECT_THAT(output("greedy-coloring", "1,3,4,2,5,9,8"), HasSubstr("value 0 1 2 0 0 1 0"));
}

TEST(Teachers, FitTheBandwidthWhereItIsTightest) {
  EXPECT_EQ(command("run greedy-mis --graph ring:n=65536 --partitioner block")["max_message_bits"], 50);
  EXPECT_EQ(command("run greedy-coloring --graph ring:n=65536 --partitioner block")["max_message_bits"], 49);
}

TEST(MarkedPaths, MustConnectTheMarks) {
  const Share share = share_of(world(), "path:n=4");
  Array<double> marks;
  Array<int64_t> only_marks;
  for (const GlobalId id : share.owned_ids())
    marks.push_back(static_cast<double>(only_marks.emplace_back(id % 3 == 0)));
  EXPECT_THAT(
      Registry<Algorithm>::get("path-finding").check({share, {}, {.inputs = marks}}, only_marks).reason,
      HasSubstr("not connected"));
}

TEST(UniformTree, DrawsAllSixteenTreesOnFourNodesAlike) {
  std::map<uint64_t, int> counts;
  for (uint64_t seed = 0; seed < 1600; ++seed)
    ++counts[generate_graph({}, "uniform-tree:n=4", seed).fingerprint()];
  EXPECT_EQ(counts.size(), 16U);
  for (const auto& entry : counts) EXPECT_NEAR(entry.second, 100, 35);
}

}  // namespace
}  // namespace lockstep::test
