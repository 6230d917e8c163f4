#include <filesystem>

#include "experiments/cli/command.hpp"
#include "experiments/cli/own_options.hpp"
#include "experiments/compare/families.hpp"
#include "experiments/compare/referee.hpp"
#include "experiments/laboratory/conditions.hpp"
#include "experiments/training/model_on_data.hpp"
#include "experiments/training/training_options.hpp"
#include "models/learned/supervision.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/median.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

/// One learned program, trained with each seed.
using ModelsBySeed = std::vector<LearnedEntrant>;

const std::vector<std::string> supervision_names{"answers", "states", "loss"};
constexpr int64_t max_seed_count = 10'000;

/// Means over the attempts that finished; shares of all.
Json measured_fields(const std::vector<Scorecard>& by_seed) {
  Scorecard all;
  std::vector<double> qualities;
  std::vector<double> valid;
  for (const Scorecard& card : by_seed) {
    all += card;
    qualities.push_back(card.quality());
    valid.push_back(card.valid / card.attempts);
  }
  const auto mean = [&](int64_t sum) { return static_cast<double>(sum) / all.finished; };
  return {{"valid_fraction", all.valid / all.attempts},
          {"node_accuracy", all.right_nodes / all.nodes},
          {"unanswered_fraction", all.unanswered_nodes / all.nodes},
          {"quality", median_of(qualities)},
          {"rounds", mean(all.ledger.rounds)},
          {"messages", mean(all.ledger.messages)},
          {"bits", mean(all.ledger.bits)},
          {"collectives", mean(all.ledger.collectives)},
          {"seconds", all.seconds / all.finished},
          {"runs", static_cast<int64_t>(all.attempts)},
          {"unfinished", static_cast<int64_t>(all.attempts - all.finished)},
          {"valid_by_seed", valid},
          {"quality_by_seed", qualities}};
}

std::vector<std::string> list_learned_programs(const Settings& settings) {
  return split(
      settings.text_or("learned",
                       settings.has("weights") ? "" : challenge_named(settings.text("problem")).learned),
      ',');
}

std::string get_weights_path(const Settings& settings, const std::string& model,
                             const std::string& supervision, uint64_t seed) {
  return std::filesystem::path(settings.text("save")) /
         fmt::format("{}-{}-{}-{}.safetensors", settings.text("problem"), model, supervision, seed);
}

/// Returns `directory` and the files that --save may write into it.
std::vector<std::string> list_saved_paths(const std::string& directory, const Settings& settings) {
  std::set paths{directory + "/"};
  const uint64_t first_seed = settings.integer_or("seed", 0, 0);
  for (const std::string& program : list_learned_programs(settings)) {
    const std::string model = Settings::spec_name(program);
    for (const std::string& supervision : supervision_names) {
      if (program != model && !program.ends_with(":" + supervision)) continue;
      for (int64_t repeat = 0; repeat < settings.integer_or("seeds", 1, 1, max_seed_count); ++repeat)
        paths.insert(get_weights_path(settings, model, supervision, first_seed + repeat));
    }
  }
  return {paths.begin(), paths.end()};
}

/// Refuses the options that would be recorded although they do not apply to the programs of --weights.
void require_applicable_options(const Settings& settings) {
  if (settings.has("loss") && to_real(settings.text("loss")))
    throw InputError("compare does not simulate message loss; its --loss is the training loss, mae or mse");
  if (!settings.has("weights")) return;
  Options refused{{"loss"}, {"message-bits"}, {"rounds"}, {"rounds-per-node"}};
  if (list_learned_programs(settings).empty()) {
    for (const Options& options : {model_options(), training_options(), own_options_of<Model>()})
      append(refused, options);
    append(refused, Options{{"save"}, {"train-size"}, {"train-graphs"}, {"train-family"}});
  }
  for (const Option& option : refused) {
    if (settings.has(option.name))
      throw InputError("--{} does not apply to --weights, which run as they were trained", option.name);
  }
}

class Comparison {
 public:
  explicit Comparison(Invocation& invocation)
      : invocation_(invocation),
        given_(invocation.settings),
        challenge_(challenge_named(given_.text("problem"))),
        graphs_(given_.integer_or("graphs", given_.has("graph") ? 1 : 10, 1)),
        most_work_(given_.integer_or("max-work", 1'000'000'000, 1)),
        families_(given_.has("families") ? split(given_.text("families"), ',') : challenge_.families) {
    require_applicable_options(given_);
    for (const std::string& size : split(given_.text_or("sizes", "16,160,1600"), ','))
      sizes_.push_back(Settings{{"sizes", size}}.integer("sizes", 4));
    for (const std::string& family : families_)
      Settings{{"families", family}}.choice("families", family_names());
    if (given_.has("train-family")) given_.choice("train-family", family_names());
    if (sizes_.empty() || families_.empty()) throw InputError("--sizes and --families cannot be empty");
    if (given_.has("graph") && (given_.has("sizes") || given_.has("families")))
      throw InputError("--graph replaces --sizes and --families");
    if (given_.has("source") && !given_.has("graph")) throw InputError("--source needs a --graph");
    if (given_.has("save")) make_folder(invocation.comm, given_.text("save"));
  }

  Json run() && {
    std::optional<Share> own;
    if (given_.has("graph")) {
      Graph graph = invocation_.load("graph", true).graph;
      if (challenge_.weighted) graph.require_resolved_weights();
      if (given_.has("source")) source_ = find_node(graph, given_.text("source"), "source");
      own = partitioned(std::move(graph));
    }
    // A graph that the problem does not admit should end the run before the training, not after it.
    if (own) Instance(challenge_, *own, 0).solve(challenge_.judge(), 0);
    const Stopwatch training;
    gather_teams();
    const double training_seconds = invocation_.comm.max(training.seconds());
    if (own) {
      add_rows(given_.text("graph"), [&](uint64_t /*seed*/) { return *own; });
    } else {
      for (const std::string& family : families_) {
        for (const int64_t size : sizes_) {
          add_rows(family, [&](uint64_t seed) {
            return partitioned(
                family_graph(invocation_.comm, family, size, challenge_.weighted, hash_of(seed, size)));
          });
        }
      }
    }
    return {{"problem", challenge_.name},
            {"quality_is", quality_name_},
            {"training_seconds", training_seconds},
            {"ranks", invocation_.comm.size()},
            {"threads", thread_count()},
            {"rows", rows_}};
  }

 private:
  Share partitioned(Graph graph) const {
    if (graph.facts.nodes == 0) throw InputError("the graph has no nodes");
    return partition_and_distribute(graph, invocation_.partition_options());
  }

  void gather_teams() {
    for (const std::string& file : split(given_.text_or("weights", ""), ','))
      teams_.push_back({LearnedEntrant(challenge_, TensorFile::read(invocation_.comm, file), most_work_)});
    std::vector<Settings> programs;
    for (const std::string& program : list_learned_programs(given_)) programs.push_back(options_of(program));
    if (programs.empty()) return;
    const size_t first = teams_.size();
    teams_.resize(first + programs.size());
    for (int64_t repeat = 0; repeat < given_.integer_or("seeds", 1, 1, max_seed_count); ++repeat) {
      const uint64_t seed = invocation_.seed() + repeat;
      const Dataset data = load_dataset({.comm = invocation_.comm, .source = training_data(), .seed = seed});
      for (size_t i = 0; i < programs.size(); ++i)
        teams_[first + i].emplace_back(challenge_, trained(programs[i], data, seed), most_work_);
    }
  }

  std::string training_data() const {
    std::string spec = "solved:problem=" + challenge_.name;
    for (const auto& [option, parameter] :
         {std::pair{"train-size", "n"}, {"train-graphs", "graphs"}, {"train-family", "family"}}) {
      if (given_.has(option)) spec += fmt::format(",{}={}", parameter, given_.text(option));
    }
    return spec;
  }

  /// Those of `train`, for a model with its supervision after a colon.
  Settings options_of(const std::string& program) const {
    const Model& model = Registry<Model>::get(Settings::spec_name(program));
    Settings options{{"model", model.name}, {"data", training_data()}};
    if (program != model.name) {
      const Settings asked{{"learned", program.substr(model.name.size() + 1)}};
      options.set("supervision", asked.choice("learned", supervision_names));
      require_supervision(model, challenge_.name, options);
    }
    for (const auto& entry : given_.values()) {
      if (entry.first != "seeds") options.fill_from({entry});
    }
    return options;
  }

  TensorFile trained(const Settings& options, const Dataset& data, uint64_t seed) const {
    auto model = ModelOnData::to_train(data, options, {.seed = seed});
    const std::string supervision = model.settings().text_or("supervision", "answers");
    log_note(fmt::format("training {}:{} with seed {}", options.text("model"), supervision, seed));
    model.train();
    TensorFile weights = model.network().saved();
    if (given_.has("save"))
      weights.write(invocation_.comm, get_weights_path(given_, options.text("model"), supervision, seed));
    return weights;
  }

  /// Runs every program on the same instances, and adds a row for each.
  void add_rows(const std::string& family, const std::function<Share(uint64_t)>& make_graph) {
    std::vector<Scorecard> designed(challenge_.designed.size());
    std::vector<std::vector<Scorecard>> learned;
    learned.reserve(teams_.size());
    for (const ModelsBySeed& team : teams_) learned.emplace_back(team.size());
    Progress progress(family + " graph", graphs_);
    int64_t nodes = 0;
    for (int64_t graph = 0; graph < graphs_; ++graph) {
      const uint64_t seed = hash_of(random_key(invocation_.seed(), "test graphs"), graph);
      Instance instance(challenge_, make_graph(seed), seed, source_);
      nodes = instance.share().facts.nodes;
      const Attempt reference = attempt_of(challenge_.judge(), instance);
      const Referee referee(challenge_, instance, reference);
      quality_name_ = referee.quality_name();
      for (size_t i = 0; i < designed.size(); ++i)
        designed[i] += referee.judge(
            i == 0 ? reference : attempt_of(Registry<Algorithm>::get(challenge_.designed[i]), instance));
      for (size_t i = 0; i < teams_.size(); ++i) {
        for (size_t repeat = 0; repeat < teams_[i].size(); ++repeat) {
          const LearnedEntrant& entrant = teams_[i][repeat];
          learned[i][repeat] += referee.judge(entrant.is_too_slow_for(instance.share().facts)
                                                  ? Attempt()
                                                  : entrant.attempt(instance, referee.reference(), seed));
        }
      }
      if (progress.due()) progress.show(graph + 1, fmt::format("of {} nodes", nodes));
    }
    const auto add = [&](Json row, const std::vector<Scorecard>& by_seed) {
      row.update({{"family", family}, {"nodes", nodes}});
      row.update(measured_fields(by_seed));
      rows_.push_back(std::move(row));
    };
    for (size_t i = 0; i < designed.size(); ++i) {
      add({{"program", challenge_.designed[i]},
           {"kind", "designed"},
           {"trained_on", nullptr},
           {"stops", "quiet"}},
          {designed[i]});
    }
    for (size_t i = 0; i < teams_.size(); ++i) {
      const LearnedEntrant& first = teams_[i].front();
      add({{"program", first.model()},
           {"kind", "learned"},
           {"trained_on", first.training()},
           {"stops", first.stopping_rule()}},
          learned[i]);
    }
  }

  Invocation& invocation_;
  const Settings& given_;
  Challenge challenge_;
  int64_t graphs_;
  int64_t most_work_;
  std::vector<std::string> families_;
  std::vector<int64_t> sizes_;
  std::optional<GlobalId> source_;
  std::vector<ModelsBySeed> teams_;
  std::string quality_name_;
  Json rows_ = Json::array();
};

Options compare_options() {
  Options options{
      {"sizes", "N,N,...", "of the test graphs (16,160,1600)"},
      {"families", "A,B,...", "gnp, dense, watts-strogatz, delaunay, tree, sparse or path (the problem's)"},
      {"graph", "GRAPH", "test on this graph instead"},
      {"source", "NODE", "on your graph (a random one each time; on a path, an end)"},
      {"graphs", "N", "per family and size (10), or sources and inputs on your graph (1)"},
      {"learned", "A,B,...",
       "models to train, each as MODEL:answers, MODEL:states or MODEL:loss (the problem's)"},
      make_input_option(
          {"weights", "A,B,...", "files of models that are trained already"},
          [](const std::string& paths, const Settings& /*settings*/) { return split(paths, ','); }),
      make_output_directory_option("save", "write the trained weights there", list_saved_paths),
      {"seeds", "N", "train each model with so many seeds (1)"},
      {"train-size", "N", "the most nodes of a training graph (16, or 10 for the yes-or-no problems)"},
      {"train-graphs", "N", "of which a tenth validate and a tenth are held out (1000)"},
      {"train-family", "NAME", "(the problem's)"},
      {"max-work", "N", "give up on a learned run that needs more rounds x ports (1000000000)"}};
  Options of_train = model_options();
  append(of_train, training_options());
  for (const Option& option : of_train) {
    const std::array fixed{"task",  "objective", "classes", "inputs",       "normalise", "supervision",
                           "folds", "seeds",     "rewire",  "rewire-steps", "sample"};
    if (!std::ranges::contains(fixed, option.name)) options.push_back(make_hidden_option(option));
  }
  return with_reading_options(options);
}

const Register<Command> compare_command(
    {"compare",
     "Train learned programs on small graphs, and run them beside designed ones; takes train's options",
     "mpirun -np 2 lockstep compare bfs --learned reasoner --sizes 16,1600",
     {"problem", "PROBLEM", "see `list problems`; or any algorithm with one number per node"},
     compare_options(),
     [](Invocation& invocation) { return Comparison(invocation).run(); },
     own_options_of<Model>,
     options_of_entry<Model>});

}  // namespace
}  // namespace lockstep
