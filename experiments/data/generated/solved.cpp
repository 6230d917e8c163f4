// Small instances of a problem of `compare`, labelled by a designed program. Its outputs after each round are
// the hints: a letter, which says "no answer yet" or which class, and a number, which is the amount or the
// input.
#include <cmath>

#include "experiments/compare/families.hpp"
#include "experiments/compare/instance.hpp"
#include "experiments/data/generated/collection.hpp"
#include "partitions/graph/graph_memory.hpp"

namespace lockstep {
namespace {

constexpr int64_t largest_with_hints = 64;

/// This rank's graphs, end to end.
class SolvedGraphs {
 public:
  SolvedGraphs(const Challenge& challenge, bool with_hints)
      : challenge_(challenge),
        labeller_(challenge.teacher.empty() ? challenge.judge()
                                            : Registry<Algorithm>::get(challenge.teacher)),
        with_hints_(with_hints) {
    edges_.weighted = challenge.weighted;
  }

  void add(const Instance& instance, int64_t index, Role role) {
    const Share& share = instance.share();
    const auto first = static_cast<int64_t>(graph_of_.size());
    const Array<double> answers = amounts_of(instance.solve(labeller_).answer);
    const std::vector<Array<double>> rounds =
        with_hints_ ? outputs_by_round(instance) : std::vector<Array<double>>();
    for (size_t node = 0; node < share.owned; ++node) {
      graph_of_.push_back(index);
      roles_.push_back(role);
      append(features_, instance.features_of(node));
      labels_.push_back(label_of(answers[node]));
      for (const Array<double>& outputs : rounds) histories_.items.push_back(outputs[node]);
      histories_.close_list();
      for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
        if (share.ports.neighbours[port] < node) continue;
        edges_.add(first + static_cast<int64_t>(node), first + share.ports.neighbours[port]);
        if (challenge_.weighted) weights_.push_back(static_cast<float>(share.ports.weight(port)));
      }
    }
  }

  /// Collective.
  Dataset data_set(const Communicator& comm, int64_t graphs) && {
    Dataset data{.graph = union_of_graphs(comm, std::move(edges_), std::move(graph_of_), graphs)};
    if (with_hints_) add_hints(data);
    const bool all_bits =
        !comm.any(std::ranges::any_of(labels_, [](float label) { return label != 0 && label != 1; }));
    const int64_t classes = challenge_.classes == 0 && all_bits && !with_hints_ ? 2 : challenge_.classes;
    data.defaults.set("objective", classes > 0 ? "classification" : "regression");
    if (classes > 0) data.defaults.fill_from({{"classes", std::to_string(classes)}, {"metric", "accuracy"}});
    if (challenge_.weighted)
      data.edge_features.numbers = Table<float>::of_parts(comm, 1, std::move(weights_));
    data.node_features.numbers = Table<float>::of_parts(comm, Instance::features, std::move(features_));
    data.labels = Table<float>::of_parts(comm, 1, std::move(labels_));
    data.split = Table<Role>::of_parts(comm, 1, std::move(roles_));
    return data;
  }

 private:
  std::vector<Array<double>> outputs_by_round(const Instance& instance) const {
    std::vector<Array<double>> rounds;
    for (bool finished = false; !finished;) {
      const Outcome outcome = instance.solve(labeller_, std::ssize(rounds));
      rounds.push_back(amounts_of(outcome.answer));
      finished = outcome.finished;
    }
    return rounds;
  }

  /// No amount is -1, and no class is a missing label.
  float label_of(double answer) const {
    if (challenge_.classes == 0) return std::isinf(answer) ? -1 : static_cast<float>(answer);
    return answer < static_cast<double>(challenge_.classes) ? static_cast<float>(answer) : NAN;
  }

  /// All graphs get the longest history and one round more, in which nothing changes.
  void add_hints(Dataset& data) const {
    size_t rounds = 0;
    for (size_t node = 0; node < histories_.size(); ++node)
      rounds = std::max(rounds, histories_[node].size());
    rounds = data.graph.comm.max(rounds);
    const bool amounts = challenge_.classes == 0;
    const size_t letters = amounts ? 2 : 1 + challenge_.classes;
    Array<float> hints(histories_.size() * (rounds + 1) * (letters + 1), 0);
    float* hint = hints.data();
    for (size_t node = 0; node < histories_.size(); ++node) {
      for (size_t round = 0; round <= rounds; ++round, hint += letters + 1) {
        const double output = histories_[node][std::min(round, histories_[node].size() - 1)];
        const bool known = !std::isinf(output);
        hint[known ? std::min(letters - 1, 1 + static_cast<size_t>(amounts ? 0 : output)) : 0] = 1;
        hint[letters] = amounts && known ? static_cast<float>(output) : features_[node * Instance::features];
      }
    }
    data.hints = Table<float>::of_parts(data.graph.comm, (rounds + 1) * (letters + 1), std::move(hints));
    data.defaults = {{"hint-rounds", std::to_string(rounds)}, {"hint-letters", std::to_string(letters)}};
  }

  const Challenge& challenge_;
  const Algorithm& labeller_;
  bool with_hints_;
  EdgeList edges_;
  Array<float> weights_;
  Array<int64_t> graph_of_;
  Array<Role> roles_;
  Array<float> features_;
  Array<float> labels_;
  Lists<double> histories_;  // by node
};

Dataset solved(const DataRequest& request, Settings settings) {
  const Challenge challenge = challenge_named(settings.text("problem"));
  settings.fill_from({{"n", std::to_string(challenge.training_size)},
                      {"graphs", "1000"},
                      {"family", challenge.training_family}});
  const int64_t largest = settings.integer("n", 4, 8'000);
  const int64_t least = std::min(challenge.least_size, largest);
  const int64_t graphs = settings.integer("graphs", 10, 10'000'000);
  const std::string& family = settings.choice("family", family_names());
  if (request.read.directed) throw InputError("{} has undirected graphs only", request.source);
  const auto nodes = static_cast<double>(graphs * largest);
  require_graph_fits(request.comm,
                     {nodes, nodes * (family == "dense" ? static_cast<double>(largest) / 2 : 8)},
                     request.source);

  SolvedGraphs made(challenge, !challenge.teacher.empty() && largest <= largest_with_hints);
  const Ranges mine = Ranges::even(request.comm, graphs);
  request.comm.together([&] {
    for (int64_t index = mine.begin(); index < mine.end(); ++index) {
      Coins coins(random_key(request.seed, "training graphs"), index);
      const int64_t size = least + static_cast<int64_t>(coins.below(largest - least + 1));
      const uint64_t seed = coins();
      Graph graph = family_graph({}, family, size, challenge.weighted, seed);
      made.add(Instance(challenge, partition_and_distribute(graph, {"block"}), seed), index,
               role_by_place(index, graphs, {8, 1, 1}));
    }
  });
  Dataset data = std::move(made).data_set(request.comm, graphs);
  data.defaults.fill_from(challenge.defaults)
      .fill_from({{"problem", challenge.name},
                  {"training-size", std::to_string(largest)},
                  {"numbers", std::to_string(Instance::numbers)},
                  {"rounds", std::to_string(largest * 6 / 5)},
                  {"rounds-per-node", "1.2"}});
  return data;
}

const Register<GeneratedTask> solved_task(
    {"solved",
     "small instances of a problem of `compare`, solved by a designed program",
     {"problem", "n", "graphs", "family"},
     solved});

}  // namespace
}  // namespace lockstep
