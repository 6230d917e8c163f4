#include "experiments/data/readers/numeric_labels.hpp"

#include <fmt/format.h>

#include <cmath>

#include "partitions/mpi/distinct.hpp"

namespace lockstep {
namespace {

constexpr std::array<double, 5> label_sentinels{-1, -99, -100, -999, -9999};

/// Statistics over all ranks of the labels that are neither missing nor a sentinel.
struct LabelStatistics {
  int64_t count = 0;
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  bool are_integers = true;
  int64_t distinct_count = 0;  // if `are_integers`

  LabelStatistics(const Communicator& comm, const Table<double>& labels) {
    Array<double> values;
    for (const double value : labels.values) {
      if (std::isnan(value) || is_label_sentinel(value)) continue;
      values.push_back(value);
      min = std::min(min, value);
      max = std::max(max, value);
      are_integers = are_integers && value == std::floor(value);
    }
    count = comm.sum<int64_t>(std::ssize(values));
    min = comm.min(min);
    max = comm.max(max);
    are_integers = !comm.any(!are_integers);
    if (are_integers) distinct_count = distinct_keys(comm, std::move(values)).ranges().total();
  }

  /// Whether the values are a few integers, or consecutive ones.
  bool could_be_classes() const {
    return are_integers &&
           (distinct_count <= max_inferred_class_count || max - min < static_cast<double>(distinct_count));
  }
};

/// Collective: whether a row with `sentinel` is in the training, validation or test set.
bool is_in_split(const Communicator& comm, const Table<double>& labels, const Table<Role>& split,
                 double sentinel) {
  const Array<Role> roles = split.recut(comm, labels.rows).values;
  bool is_used = false;
  for (size_t i = 0; i < labels.values.size(); ++i)
    is_used = is_used || (labels.values[i] == sentinel && roles[i / labels.width] != Role::none);
  return comm.any(is_used);
}

/// Collective. Where other labels are negative too, no value is a sentinel.
void resolve_label_sentinels(const Communicator& comm, const std::string& source,
                             const LabelStatistics& others, ClassNumbering numbering, Table<double>& labels,
                             Dataset& data) {
  if (others.min < 0) return;
  const bool are_classes = labels.width == 1 && others.could_be_classes();
  const bool are_binary = others.are_integers && others.max <= 1;
  for (const double sentinel : label_sentinels) {
    if (!comm.any(std::ranges::contains(labels.values, sentinel))) continue;
    const bool has_split = !data.split.empty();
    const bool is_outside_split = has_split && !is_in_split(comm, labels, data.split, sentinel);
    if (sentinel == -1 && are_classes) {
      const bool is_sign = !is_outside_split && others.min == 1 && others.max == 1;
      const bool is_conventional = !has_split && (numbering == ClassNumbering::from_zero || others.max > 1);
      if (!is_sign && !is_outside_split && !is_conventional) throw_ambiguous_label(source, "-1");
      data.minus_one_is_missing = !is_sign;
      data.labels_are_names = data.labels_are_names || is_sign;
    } else if (is_outside_split || (sentinel != -1 && (are_classes || are_binary))) {
      std::ranges::replace(labels.values, sentinel, NAN);
    } else {
      throw_ambiguous_label(source, fmt::format("{}", sentinel));
    }
  }
}

/// Collective: replaces the integers in `labels` by indices into `data.class_names`.
void name_integer_classes(const Communicator& comm, const std::string& source, Table<double>& labels,
                          Dataset& data) {
  if (std::exchange(data.minus_one_is_missing, false)) std::ranges::replace(labels.values, -1.0, NAN);
  Array<double> classes;
  std::ranges::copy_if(labels.values, std::back_inserter(classes),
                       [](double value) { return !std::isnan(value); });
  const DistinctKeys<double> keys = distinct_keys(comm, std::exchange(classes, {}));
  for (int64_t index = keys.ranges().begin(); index < keys.ranges().end(); ++index)
    classes.push_back(keys.at(index));
  classes = comm.gather_everywhere(classes);
  for (const double value : classes) {
    if (std::abs(value) >= 0x1p53)
      throw InputError("{}: the class {:.0f} is not below 2^53; number the classes from 0", source, value);
    data.class_names.push_back(fmt::format("{:.0f}", value));
  }
  for (double& value : labels.values) {
    if (!std::isnan(value))
      value = static_cast<double>(std::ranges::lower_bound(classes, value) - classes.begin());
  }
  data.class_values.assign(classes.begin(), classes.end());
  data.labels_are_names = true;
}

}  // namespace

bool is_label_sentinel(double value) { return std::ranges::contains(label_sentinels, value); }

void set_numeric_labels(const DataRequest& request, const std::string& source, Table<double> values,
                        ClassNumbering numbering, Dataset& data) {
  const Communicator& comm = request.comm;
  for (const std::string& marker : request.missing_labels) {
    if (const auto number = to_real(marker)) std::ranges::replace(values.values, *number, NAN);
  }
  const LabelStatistics statistics(comm, values);
  data.labels_are_names = numbering != ClassNumbering::from_zero;
  if (!request.missing_labels.empty()) {
    data.labels_are_names =
        data.labels_are_names || comm.any(std::ranges::any_of(values.values, is_label_sentinel));
  } else if (numbering != ClassNumbering::arbitrary) {
    resolve_label_sentinels(comm, source, statistics, numbering, values, data);
  }
  const bool exceeds_float = statistics.max >= 0x1p24 || statistics.min <= -0x1p24;
  const bool has_repeats = statistics.distinct_count <= max_inferred_class_count ||
                           2 * statistics.distinct_count <= statistics.count;
  if (exceeds_float && has_repeats && statistics.are_integers && values.width == 1 &&
      !data.labels_are_amounts)
    name_integer_classes(comm, source, values, data);
  data.labels = values.as<float>();
  if (comm.any(std::ranges::any_of(data.labels.values, [](float value) { return std::isinf(value); })))
    throw InputError("{}: a label is infinite, or too large for a 32-bit float", source);
}

void throw_ambiguous_label(const std::string& source, const std::string& value) {
  throw InputError(
      "{}: the label {} could be a value or mark a missing label; pass --missing-labels={} if it marks one, "
      "or "
      "--missing-labels=nan if only blanks and NaN do",
      source, in_quotes(value), value);
}

}  // namespace lockstep
