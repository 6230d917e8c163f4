#include "experiments/tasks/examples.hpp"

#include <cmath>

#include "experiments/data/unicode.hpp"
#include "partitions/support/random.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {
namespace {

const std::vector<std::string> objective_names{"classification", "multi-label", "regression"};
constexpr int64_t most_classes = 1 << 16;

bool is_whole(float label) { return label == std::floor(label) && std::abs(label) < 0x1p24; }
bool is_binary(float label) { return label == 0 || label == 1; }

/// Weights that are trained further must meet the classes that they know.
void name_classes(const Dataset& data, const std::vector<int64_t>& values, Settings& settings) {
  std::vector<std::string> names = data.class_names;
  for (size_t i = names.size(); i < values.size(); ++i) names.push_back(std::to_string(values[i]));
  const std::string lines = as_utf8(joined(names, "\n"));
  settings.fill_from({{"class-names", lines}});
  if (!std::ranges::equal(split(settings.text("class-names"), '\n'), split(lines, '\n'), {},
                          normalize_text)) {
    throw InputError("{} has the classes {}, but the weights are for {}", data.label,
                     in_quotes(joined(names)), in_quotes(joined(split(settings.text("class-names"), '\n'))));
  }
}

}  // namespace

Objective objective_of(const Settings& settings) {
  return static_cast<Objective>(settings.index_of("objective", objective_names));
}

Examples::Examples(const Communicator& comm, Array<int64_t> ids, size_t width, Array<float> labels,
                   Array<Role> given, bool has_split)
    : comm_(comm),
      ids_(std::move(ids)),
      width_(width),
      labels_(std::move(labels)),
      given_(std::move(given)),
      has_split_(has_split) {}

bool Examples::is_labelled(size_t example) const {
  return std::ranges::any_of(label(example), [](float value) { return !std::isnan(value); });
}

bool Examples::all_labels(bool (*test)(float)) const {
  return !comm_.any(
      std::ranges::any_of(labels_, [test](float value) { return !std::isnan(value) && !test(value); }));
}

std::vector<int64_t> Examples::distinct_labels() const {
  const auto distinct = [](std::vector<int64_t> values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
  };
  std::vector<int64_t> own;
  for (const float value : labels_) {
    if (!std::isnan(value)) own.push_back(static_cast<int64_t>(value));
  }
  return distinct(comm_.gather_everywhere(distinct(std::move(own))));
}

Objective Examples::guess_objective(const Dataset& data) const {
  if (data.labels_are_amounts || !all_labels(is_whole)) return Objective::regression;
  if (width_ > 1) return all_labels(is_binary) ? Objective::multi_label : Objective::regression;
  const std::vector<int64_t> values = distinct_labels();
  if (data.labels_are_names && std::ssize(values) > max_inferred_class_count &&
      (!data.class_values.empty() || values.back() - values.front() >= std::ssize(values))) {
    throw InputError(
        "{}: the labels are {} different whole numbers; pass --objective classification or regression",
        data.label, values.size());
  }
  return Objective::classification;
}

void Examples::number_classes(const Dataset& data, Settings& settings) {
  if (width_ != 1 || !all_labels(is_whole))
    throw InputError("{}: classification needs one whole number or word as each label", data.label);
  if (data.minus_one_is_missing) std::ranges::replace(labels_, -1.0F, NAN);
  std::vector<int64_t> values = distinct_labels();
  if (!data.labels_are_names && !values.empty()) {
    const int64_t limit = settings.integer_or("classes", 2 * std::ssize(values) + 8, 1, most_classes);
    if (values.front() < 0 || values.back() >= limit) {
      throw InputError(
          "{}: the label {} is out of range for {} classes counted from 0; if it is meant, pass --classes or "
          "--objective regression",
          data.label, values.front() < 0 ? values.front() : values.back(),
          settings.has("classes") ? limit : std::ssize(values) - 1);
    }
    values.resize(settings.has("classes") ? limit : values.back() + 1);
    std::iota(values.begin(), values.end(), 0);
  }
  if (values.size() < 2 || std::ssize(values) > most_classes) {
    throw InputError("{} has {} classes; classification needs from 2 to {}", data.label, values.size(),
                     most_classes);
  }
  std::array<int64_t, 2> counts{0, 0};
  for (float& value : labels_) {
    if (std::isnan(value)) continue;
    value =
        static_cast<float>(std::ranges::lower_bound(values, static_cast<int64_t>(value)) - values.begin());
    ++counts.at(value == 0 ? 0 : 1);
  }
  name_classes(data, values, settings);
  settings.set("outputs", std::to_string(values.size()));
  // Where one of two classes is rare, accuracy rewards ignoring it.
  comm_.reduce(Reduction::sum, counts);
  const bool lopsided =
      values.size() == 2 && 9 * std::min(counts[0], counts[1]) < std::max(counts[0], counts[1]);
  settings.fill_from({{"metric", lopsided ? "roc-auc" : "accuracy"}});
}

void Examples::interpret(const Dataset& data, Settings& settings) {
  if (data.unselected_split_count > 0) {
    throw InputError("{} has {} splits; choose one with --split, from 0 to {}", data.label,
                     data.unselected_split_count, data.unselected_split_count - 1);
  }
  if (!all_labels([](float value) { return std::isfinite(value); }))
    throw InputError("{}: a label is infinite", data.label);
  if (!settings.has("objective"))
    settings.set("objective", objective_names.at(static_cast<size_t>(guess_objective(data))));
  const Objective objective = objective_of(settings);
  stratified_ = objective == Objective::classification;
  if (stratified_) return number_classes(data, settings);
  for (float& value : labels_) {
    if (!data.class_values.empty() && !std::isnan(value))
      value = data.class_values[static_cast<size_t>(value)];
  }
  if (!data.class_names.empty() && data.class_values.empty())
    throw InputError("{}: the labels are words, so the objective is classification", data.label);
  if (objective == Objective::multi_label && !all_labels(is_binary)) {
    throw InputError("{}: a label is out of range; multi-label tasks have 0, 1 or a missing value",
                     data.label);
  }
  settings.set("outputs", std::to_string(width_));
  settings.fill_from({{"metric", objective == Objective::regression ? "mae" : "roc-auc"}});
}

std::vector<double> Examples::balancing_weights() const {
  std::vector<double> counts;
  for (size_t example = 0; stratified_ && example < roles_.size(); ++example) {
    if (roles_[example] != Role::train) continue;
    const auto label = static_cast<size_t>(labels_[example]);
    counts.resize(std::max(counts.size(), label + 1), 0);
    ++counts[label];
  }
  counts.resize(comm_.max(counts.size()), 0);
  comm_.reduce(Reduction::sum, counts);
  const double each = std::reduce(counts.begin(), counts.end()) /
                      static_cast<double>(std::ssize(counts) - std::ranges::count(counts, 0));
  for (double& count : counts) count = each / count;
  return counts;
}

/// Collective: the places of all ranks' chosen examples in the order of class and then chance. Dealing them
/// out in turn gives every part its share of each class.
Array<int64_t> Examples::dealing_order(const Array<size_t>& chosen, uint64_t key) const {
  const auto total = comm_.max<int64_t>(ids_.empty() ? 0 : *std::ranges::max_element(ids_)) + 1;
  const Permutation shuffle(key, total);
  Array<int64_t> keys;
  for (const size_t example : chosen) {
    keys.push_back((stratified_ ? static_cast<int64_t>(labels_[example]) * total : 0) +
                   static_cast<int64_t>(shuffle(ids_[example])));
  }
  return distinct_keys(comm_, keys).find(comm_, keys);
}

Array<int64_t> Examples::shards(int64_t count, uint64_t key) const {
  Array<size_t> training;
  for (size_t example = 0; example < size(); ++example) {
    if (role(example) == Role::train) training.push_back(example);
  }
  const Array<int64_t> places = dealing_order(training, key);
  Array<int64_t> shard_of(size(), -1);
  for (size_t i = 0; i < training.size(); ++i) shard_of[training[i]] = places[i] % count;
  return shard_of;
}

void Examples::relabel(const Relabel& change) {
  if (true_labels_.empty()) true_labels_ = labels_;
  for (size_t example = 0; example < size(); ++example) {
    if (role(example) == Role::train) change(ids_[example], {&labels_[example * width_], width_});
  }
}

void Examples::split(const SplitChoice& choice, uint64_t seed) {
  if (!true_labels_.empty()) labels_ = std::exchange(true_labels_, {});
  roles_.assign(ids_.size(), Role::none);
  Array<size_t> labelled;
  for (size_t example = 0; example < ids_.size(); ++example) {
    if (is_labelled(example)) labelled.push_back(example);
  }
  if (has_split_ && choice.folds == 0) {
    for (const size_t example : labelled) roles_[example] = given_[example];
    return;
  }
  const Array<int64_t> places = dealing_order(labelled, random_key(seed, "split"));
  constexpr int64_t tenth = 10;
  for (size_t i = 0; i < labelled.size(); ++i) {
    const int64_t place = places[i];
    const bool tested = choice.folds > 0 ? place % choice.folds == choice.fold : place % tenth == 2;
    const bool validated =
        choice.folds > 0 ? choice.validates && place / choice.folds % tenth == 0 : place % tenth == 7;
    const Role otherwise = validated ? Role::valid : Role::train;
    roles_[labelled[i]] = tested ? Role::test : otherwise;
  }
}

}  // namespace lockstep
