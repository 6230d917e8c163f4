#pragma once
// What the tasks of the alignment and extrapolation studies share.

#include <optional>

#include "experiments/data/generated/collection.hpp"

namespace lockstep {

/// The parameters `train`, `valid` and `test` count the examples. Test examples come first and training ones
/// last, so that a larger training set extends a smaller one and is judged on the same examples.
class StudySplit {
 public:
  explicit StudySplit(const Settings& settings)
      : train_(settings.integer("train", 1, most)),
        valid_(settings.integer("valid", 0, most)),
        test_(settings.integer("test", 1, most)) {}

  /// The mean over all examples of a size that is different in test examples.
  double mean_of(double trained, double tested) const {
    return trained + (tested - trained) * static_cast<double>(test_) / static_cast<double>(total());
  }

  /// Collective: `make(index, role, coins)` gives each example.
  template <class Make>
  Dataset generate(const DataRequest& request, CollectionPlan plan, const Make& make) const {
    plan.graphs = total();
    return generate_collection(request, plan, [&](int64_t index, Coins& coins) {
      const Role later = index < test_ + valid_ ? Role::valid : Role::train;
      const Role role = index < test_ ? Role::test : later;
      LabelledGraph made = make(index, role, coins);
      made.role = role;
      return made;
    });
  }

  /// Defaults of `train` that take about that many steps whatever the size of the training set. They leave
  /// out norms, which would hide the scale of an input from the layers.
  Settings training(int64_t steps, int64_t batch_size, Settings own) const {
    const int64_t batches = (train_ + batch_size - 1) / batch_size;
    return own.fill_from({{"epochs", std::to_string((steps + batches - 1) / batches)},
                          {"batch-size", std::to_string(batch_size)},
                          {"norm", "none"},
                          {"select", "last"}});
  }

 private:
  static constexpr int64_t most = 10'000'000;
  int64_t total() const { return train_ + valid_ + test_; }

  int64_t train_;
  int64_t valid_;
  int64_t test_;
};

/// The first of the draws that is not empty. Parameters under which hardly any is are refused.
template <class Draw>
auto first_accepted(const DataRequest& request, std::string_view wanted, const Draw& draw) {
  constexpr int most_draws = 100'000;
  for (int drawn = 0; drawn < most_draws; ++drawn) {
    if (auto accepted = draw()) return *std::move(accepted);
  }
  throw InputError("{}: none of {} draws gave {}; choose other parameters", request.source, most_draws,
                   wanted);
}

inline double uniform(double low, double high, Coins& coins) { return low + (high - low) * coins.real(); }

}  // namespace lockstep
