#include "experiments/training/worker_options.hpp"

#include "partitions/support/errors.hpp"

namespace lockstep {

const Options& WorkerOptions::declared() {
  static const Options options{
      {"workers", "N", "share the training examples among so many, on any number of ranks (1)"},
      {"local-steps", "K", "federated averaging: each worker takes K steps and sends the change"},
      {"shards", "fresh|fixed", "deal the examples every epoch, or once (fresh; fixed with --local-steps)"},
      {"worker-momentum", "BETA", "each worker sends a moving average of its gradients (0)"},
      {"compress", "SPEC", "none, or qsgd:bits=4,bucket=512,scale=max|l2 for what workers send (none)"},
      {"byzantine", "F", "so many of the workers are faulty (0)"},
      {"attack", "SPEC", "they send gaussian:sd=200, reverse:scale=1, label-flip or nan (gaussian)"},
      {"aggregate", "RULE", "mean, krum, multi-krum, multi-krum:keep=M or cge (mean)"},
      {"tolerate", "F", "how many faulty workers the rule allows for (as --byzantine)"},
  };
  return options;
}

std::optional<WorkerOptions> WorkerOptions::of(const Settings& settings) {
  if (std::ranges::none_of(declared(), [&](const Option& option) { return settings.has(option.name); }))
    return std::nullopt;
  constexpr int64_t most_workers = 4096;
  constexpr int64_t most_steps = 1'000'000;
  WorkerOptions options;
  options.workers = settings.integer_or("workers", 1, 1, most_workers);
  options.local_steps = settings.integer_or("local-steps", 0, 1, most_steps);
  options.keeps_shards = settings.has("shards") ? settings.choice("shards", {"fresh", "fixed"}) == "fixed"
                                                : options.local_steps > 0;
  options.momentum = static_cast<float>(settings.real_or("worker-momentum", 0, 0, 0.9999));
  const std::string compress = settings.text_or("compress", "none");
  if (compress != "none") {
    Settings{{"compress", Settings::spec_name(compress)}}.choice("compress", {"qsgd"});
    options.compression = Qsgd::of(compress);
  }

  options.faulty = settings.integer_or("byzantine", 0, 0);
  if (options.faulty >= options.workers)
    throw InputError("--byzantine {} leaves no honest worker among --workers {}", options.faulty,
                     options.workers);
  options.attack = Attack::of(settings.text_or("attack", "gaussian"));
  if (settings.has("attack") && !settings.has("byzantine"))
    throw InputError("--attack needs --byzantine, the number of workers that make it");
  const std::string rule = settings.text_or("aggregate", "mean");
  const int64_t tolerated =
      rule == "mean" ? options.faulty : settings.integer_or("tolerate", options.faulty, 0, most_workers);
  options.aggregation = Aggregation::of(rule, options.workers, tolerated);
  if (tolerated < options.faulty) {
    throw InputError("{} with --tolerate {} promises nothing against --byzantine {}", rule, tolerated,
                     options.faulty);
  }
  return options;
}

}  // namespace lockstep
