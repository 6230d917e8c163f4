#pragma once

#include <optional>
#include <string>
#include <vector>

#include "partitions/io/file_lock.hpp"
#include "partitions/mpi/communicator.hpp"
#include "partitions/support/settings.hpp"
#include "runtime/training/optimiser.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {

/// What one run, of one seed on one fold, has measured.
struct RunRecord {
  std::vector<double> losses = {};
  std::vector<double> epoch_seconds = {};
  std::vector<double> validation = {};              // by epoch, the score that picks the weights
  std::vector<double> test_curve = {};              // by epoch, with folds only; it never picks anything
  int64_t best_epoch = 0;                           // counted from 1; 0 without validation
  std::map<std::string, double> test_metrics = {};  // filled when the run has ended
  std::map<std::string, double> validation_metrics = {};
  std::map<std::string, double> counts = {};  // of what workers sent, and of Koopman's jumps
};

/// A part of training with state of its own, which a checkpoint must hold. Both members are collective.
class Resumable {
 public:
  virtual ~Resumable() = default;
  virtual void save(TensorFile& file) = 0;
  virtual void restore(TensorFile& file) = 0;
};

/// Everything from which training can go on exactly.
struct TrainingState {
  Weights& weights;
  Optimiser optimiser;
  Array<float> best_weights = {};
  Array<float> first_run_weights = {};  // once the first run has ended; they are the ones that are saved
  std::vector<RunRecord> runs = {};     // the last is the current one
  std::vector<Resumable*> parts = {};
};

/// Returns `directory` and the file that a Checkpoint writes into it.
std::vector<std::string> list_checkpoint_paths(const std::string& directory, const Settings& settings);

/// A directory with the latest state of a training, locked against other jobs. The state is replicated, so it
/// resumes on any rank count.
class Checkpoint {
 public:
  /// Collective. Resuming requires an equal `identity`, and equal values for those `input_hashes` that the
  /// stored checkpoint has too.
  Checkpoint(const Communicator& comm, const std::string& directory, Settings identity,
             Settings input_hashes);

  /// Both are collective. `restore` says whether there was a checkpoint.
  bool restore(TrainingState& state) const;
  void save(const TrainingState& state) const;

 private:
  Communicator comm_;
  std::string path_;
  Settings identity_;
  Settings input_hashes_;
  std::unique_ptr<FileLock> lock_;
};

/// Collective: whether `directory` holds a checkpoint whose identity lacks the setting `key`.
bool has_checkpoint_without_setting(const Communicator& comm, const std::string& directory,
                                    const std::string& key);

}  // namespace lockstep
