#include "experiments/training/trainer.hpp"

#include <cmath>

#include "experiments/training/held_out.hpp"
#include "experiments/training/koopman.hpp"
#include "experiments/training/metrics.hpp"
#include "experiments/training/protocol.hpp"
#include "experiments/training/workers.hpp"
#include "partitions/mpi/stop_request.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/random.hpp"
#include "runtime/training/gradient_check.hpp"

namespace lockstep {
namespace {

class Trainer {
 public:
  Trainer(LearnedNetwork& network, Task& task, const Settings& settings, const TrainingPlan& plan)
      : network_(network),
        task_(task),
        settings_(settings),
        plan_(plan),
        comm_(plan.job),
        float_step_(network.differentiator()),
        protocol_(settings, empty_scores().metrics()),
        state_{network.weights, fresh_optimiser()},
        noise_(task, settings) {
    const auto& tensors = network.weights.tensors();
    const auto decays = [&](const auto& tensor) {
      return tensor.name.starts_with(protocol_.optimiser.decayed);
    };
    if (!tensors.empty() && std::ranges::none_of(tensors, decays))
      throw InputError("--decay-only matches no tensor; their names are like {}", tensors.front().name);
    if (const auto options = WorkerOptions::of(settings))
      state_.parts.push_back(&workers_.emplace(comm_, task, settings, *options, state_));
    if (settings.flag("koopman")) {
      loss_meter_ = std::unique_ptr<Differentiator>(new Differentiator(network.loss_without_dropout()));
      comm_.together([&] { koopman_.emplace(settings, state_, [this] { return loss_without_dropout(); }); });
      state_.parts.push_back(&*koopman_);
    }
  }

  std::vector<RunRecord> run() && {
    std::optional<StopListener> termination;
    if (plan_.checkpoint) termination.emplace();
    if (!resume()) start_run();
    for (finish_run(); std::ssize(state_.runs) < protocol_.runs; finish_run()) start_run();
    state_.weights.values = state_.first_run_weights;
    network_.seed = plan_.seed;
    return std::move(state_.runs);
  }

 private:
  struct Evaluation {
    Scores validation;
    Scores test;
  };

  int64_t run_number() const { return std::ssize(state_.runs) - 1; }
  int64_t fold() const { return protocol_.folds > 0 ? run_number() % protocol_.folds : 0; }
  uint64_t seed() const { return plan_.seed + run_number() / std::max<int64_t>(protocol_.folds, 1); }
  uint64_t run_seed() const { return fold() == 0 ? seed() : hash_of(seed(), fold()); }
  uint64_t batches_key(int64_t epoch) const { return hash_of(random_key(run_seed(), "batches"), epoch); }
  Scores empty_scores() const {
    return {task_.share().comm, objective_of(settings_),
            static_cast<size_t>(settings_.integer("outputs", 1))};
  }

  Optimiser fresh_optimiser() const { return {protocol_.optimiser, network_.weights.values.size()}; }

  bool resume() {
    if (!plan_.checkpoint || !plan_.checkpoint->restore(state_)) return false;
    const int64_t epochs = std::ssize(state_.runs.back().losses);
    if (epochs > protocol_.schedule.epochs)
      throw InputError("the checkpoint is at epoch {}, past --epochs {}", epochs, protocol_.schedule.epochs);
    log_note(fmt::format("resuming run {} after epoch {}", state_.runs.size(), epochs));
    return true;
  }

  void initialise_weights() {
    state_.weights.reset(run_seed());
    if (!plan_.initial_weights.empty()) state_.weights.values = plan_.initial_weights;
  }

  void start_run() {
    state_.runs.emplace_back();
    initialise_weights();
    state_.best_weights = state_.weights.values;
    state_.optimiser = fresh_optimiser();
    if (workers_) workers_->reset();
    if (koopman_) koopman_->reset();
  }

  /// Returns whether validation examples pick the epoch.
  bool split_examples() {
    task_.choose_split(split_choice(settings_, fold()), seed());
    if (protocol_.folds > 0 && task_.examples().count(Role::test) == 0)
      throw InputError("there are fewer labelled examples than --folds");
    if (task_.examples().count(Role::train) == 0)
      throw InputError("the split has no labelled training examples");
    noise_.start_run(run_seed());
    if (workers_) workers_->start_run(run_seed());
    const bool validates =
        task_.examples().count(Role::valid) > 0 && settings_.text_or("select", "") != "last";
    if (protocol_.patience > 0 && !validates)
      throw InputError("--patience needs validation examples, and no --select last");
    return validates;
  }

  /// Batch norm amplifies rounding errors by up to 316 where rows barely differ, as on regular graphs without
  /// features, and float sums then make the gradient depend on the layout. Selects exact sums if that shows
  /// on the run's first batch at its initial weights, so that a resumed run decides the same.
  void select_step() {
    constexpr double tolerance = 3e-4;
    step_ = &float_step_;
    if (protocol_.schedule.epochs == 0 || !float_step_.has_batch_norm()) return;
    exact_step_ = std::unique_ptr<Differentiator>(new Differentiator(network_.compile_exact_step()));
    const Array<float> current_weights = state_.weights.values;
    initialise_weights();
    std::optional<TensorError> error;
    task_.for_each_training_scene(batches_key(0), [&](Scene& scene) {
      if (error) return;
      float_step_.run(scene, run_seed());
      exact_step_->run(scene, run_seed());
      error = compare_gradients(state_.weights, float_step_.gradient(), exact_step_->gradient(), 0);
    });
    state_.weights.values = current_weights;
    if (comm_.any(error && error->value > tolerance)) {
      step_ = exact_step_.get();
    } else {
      exact_step_.reset();
    }
  }

  void finish_run() {
    network_.seed = seed();
    const bool validates = split_examples();
    if (run_number() == 0 && protocol_.schedule.epochs > 0 && step_->uses_overlays())
      task_.for_each_training_scene(batches_key(0), [&](Scene& scene) { step_->require_fit(scene); });
    select_step();
    RunRecord& record = state_.runs.back();
    Progress progress(
        protocol_.runs > 1 ? fmt::format("run {}/{}, epoch", run_number() + 1, protocol_.runs) : "epoch",
        protocol_.schedule.epochs);
    while (!protocol_.ends(record)) {
      train_epoch(record);
      if (validates || protocol_.folds > 0) evaluate_epoch(record, validates);
      if (progress.due())
        progress.show(std::ssize(record.losses), fmt::format("loss {:.4f}", record.losses.back()));
      if (plan_.checkpoint && comm_.any(since_checkpoint_.seconds() >= plan_.checkpoint_seconds))
        save_checkpoint();
      if (comm_.any(stop_requested()) &&
          !(protocol_.ends(record) && std::ssize(state_.runs) == protocol_.runs))
        stop();
    }
    save_checkpoint();
    test(record);
  }

  void test(RunRecord& record) {
    if (record.best_epoch > 0) state_.weights.values = state_.best_weights;
    if (settings_.flag("refresh-norms") && !record.losses.empty()) refresh_norms();
    if (run_number() == 0) state_.first_run_weights = state_.weights.values;
    const Evaluation scores = evaluate(Coverage::held_out);
    for (const std::string& name : scores.test.metrics()) {
      if (const double value = scores.test.metric(name); std::isfinite(value))
        record.test_metrics[name] = value;
      if (const double value = scores.validation.metric(name); std::isfinite(value))
        record.validation_metrics[name] = value;
    }
  }

  /// Ranks that each compute a figure alone may round it differently, and must not part ways over that.
  double agreed(double figure) const {
    return task_.share().comm.size() == comm_.size() ? figure : comm_.all_gather(figure).front();
  }

  double loss_without_dropout() {
    const uint64_t key = random_key(run_seed(), "safeguard");
    double total = 0;
    int64_t batches = 0;
    task_.for_each_training_scene(key, [&](Scene& scene) {
      const auto copies = noise_.show_copies(scene, 0, 0);
      total += loss_meter_->run(scene, hash_of(key, batches++));
    });
    return agreed(total / static_cast<double>(batches));
  }

  /// Running statistics lag behind the weights, and a column that barely varies magnifies that lag. So they
  /// are measured again, in one epoch without steps.
  void refresh_norms() {
    const uint64_t key = random_key(run_seed(), "norms");
    int64_t batches = 0;
    task_.for_each_training_scene(key, [&](Scene& scene) {
      step_->run(scene, hash_of(key, batches), batches);
      ++batches;
    });
  }

  [[noreturn]] void stop() {
    save_checkpoint();
    throw stopped(comm_, fmt::format("after epoch {}{}; {}", state_.runs.back().losses.size(),
                                     protocol_.runs > 1 ? fmt::format(" of run {}", state_.runs.size()) : "",
                                     plan_.checkpoint ? "the same command goes on from there"
                                                      : "with --checkpoint it could go on from there"));
  }

  void save_checkpoint() {
    if (plan_.checkpoint) plan_.checkpoint->save(state_);
    since_checkpoint_.lap();
  }

  /// Once through the training examples. Returns the mean loss.
  double train_pass(int64_t epoch, int64_t pass) {
    const auto key_of = [&](uint64_t key) { return pass == 0 ? key : hash_of(key, pass); };
    const auto differentiate = [&](Scene& scene, uint64_t key) {
      const auto copies = noise_.show_copies(scene, epoch, pass);
      const double loss = step_->run(scene, key);
      if (!std::isfinite(loss))
        throw RunError("the loss is NaN or infinite in epoch {}; try a lower --lr, or --clip", epoch + 1);
      return loss;
    };
    if (workers_)
      return workers_->train(
          {key_of(batches_key(epoch)), protocol_.schedule.at(epoch), *step_, differentiate});
    double total = 0;
    int64_t steps = 0;
    task_.for_each_training_scene(key_of(batches_key(epoch)), [&](Scene& scene) {
      total += differentiate(scene, key_of(hash_of(random_key(run_seed(), "masks"), epoch, steps++)));
      state_.optimiser.step(state_.weights, step_->gradient(), protocol_.schedule.at(epoch));
    });
    return total / static_cast<double>(steps);
  }

  void train_epoch(RunRecord& record) {
    const int64_t epoch = std::ssize(record.losses);
    const Stopwatch stopwatch;
    if (koopman_) koopman_->before_epoch();
    double total = 0;
    for (int64_t pass = 0; pass < noise_.passes(); ++pass) total += train_pass(epoch, pass);
    record.epoch_seconds.push_back(comm_.max(stopwatch.seconds()));
    record.losses.push_back(total / static_cast<double>(noise_.passes()));
    // A ReLU turns NaN into a number, so the loss alone might not show it.
    if (!std::ranges::all_of(state_.weights.values, [](float value) { return std::isfinite(value); })) {
      throw RunError("the loss's gradient is NaN or infinite in epoch {}; try a lower --lr, or --clip",
                     epoch + 1);
    }
  }

  void evaluate_epoch(RunRecord& record, bool validates) {
    const Evaluation scores = evaluate(protocol_.folds > 0 ? Coverage::held_out : Coverage::validation);
    if (protocol_.folds > 0) record.test_curve.push_back(scores.test.metric(protocol_.metric));
    if (!validates) return;
    record.validation.push_back(agreed(scores.validation.metric(protocol_.picker)));
    if (!protocol_.improves(record)) return;
    record.best_epoch = std::ssize(record.losses);
    state_.best_weights = state_.weights.values;
  }

  Evaluation evaluate(Coverage coverage) {
    Evaluation scores{empty_scores(), empty_scores()};
    network_.predict(coverage, [&](const Rows& rows, Tile values) {
      for (size_t row = 0; row < rows.size(); ++row) {
        const size_t example = task_.example_at(rows, row);
        const Role role = task_.examples().role(example);
        if (!covers(coverage, role)) continue;
        (role == Role::valid ? scores.validation : scores.test)
            .add(values.row(row), task_.examples().label(example));
      }
    });
    return scores;
  }

  LearnedNetwork& network_;
  Task& task_;
  const Settings& settings_;
  const TrainingPlan& plan_;
  Communicator comm_;
  Differentiator float_step_;
  std::unique_ptr<Differentiator> exact_step_;  // only while a run uses it
  Differentiator* step_ = &float_step_;         // the one that this run uses
  Protocol protocol_;
  TrainingState state_;
  LabelNoise noise_;
  std::optional<Workers> workers_;
  std::optional<Koopman> koopman_;
  std::unique_ptr<Differentiator> loss_meter_;  // for Koopman's safeguard
  Stopwatch since_checkpoint_;
};

}  // namespace

std::vector<RunRecord> train(LearnedNetwork& network, Task& task, const Settings& settings,
                             const TrainingPlan& plan) {
  return Trainer(network, task, settings, plan).run();
}

}  // namespace lockstep
