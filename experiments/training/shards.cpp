#include "experiments/training/shards.hpp"

#include "experiments/training/edited_targets.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

Shards::Shards(Task& task, const Settings& settings, int64_t workers, uint64_t key) : task_(task) {
  const std::span<const size_t> graphs = task.training_graphs();
  const int64_t count = graphs.empty() ? task.examples().count(Role::train) : std::ssize(graphs);
  if (count < workers) {
    throw InputError("--workers is {}, and there are only {} training {} to share out", workers, count,
                     graphs.empty() ? "examples" : "graphs");
  }
  if (graphs.empty()) {
    worker_of_ = task.examples().shards(workers, key);
    return;
  }
  const Permutation shuffle(key, graphs.size());
  graphs_ = group_items<size_t>(workers, [&](auto emit) {
    for (size_t i = 0; i < graphs.size(); ++i) emit(i % workers, graphs[shuffle(i)]);
  });
  // All shards are cut into as many batches, none of them empty, so that no worker sits a round out.
  const int64_t batch_size = settings.integer_or("batch-size", count, 1);
  batches_ = std::min(1 + (std::ssize(graphs_[0]) - 1) / batch_size, count / workers);
}

Array<size_t> Shards::batch_of(int64_t worker, int64_t number, uint64_t key) const {
  const std::span<const size_t> shard = graphs_[worker];
  const Permutation shuffle(hash_of(key, worker, number / batches_), shard.size());
  Array<size_t> chosen;
  for (size_t i = number % batches_; i < shard.size(); i += batches_) chosen.push_back(shard[shuffle(i)]);
  return chosen;
}

void Shards::for_each_round(uint64_t key, int64_t steps,
                            const std::function<void(const Batches&)>& round) const {
  if (graphs_.size() == 0) {
    return task_.for_each_training_scene(key, [&](Scene& scene) {
      round([&](int64_t worker, int64_t /*step*/, const Task::Visit& visit) {
        const EditedTargets own(task_, scene, [&](size_t example, std::span<float> target) {
          if (worker_of_[example] != worker) std::ranges::fill(target, NAN);
        });
        visit(scene);
      });
    });
  }
  for (int64_t first = 0; first < batches_; first += steps) {
    round([&](int64_t worker, int64_t step, const Task::Visit& visit) {
      task_.visit_graphs(batch_of(worker, first + step, key), visit);
    });
  }
}

}  // namespace lockstep
