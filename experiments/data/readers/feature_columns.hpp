#pragma once

#include "experiments/data/readers/text_table.hpp"
#include "partitions/mpi/table.hpp"

namespace lockstep {

struct FeatureColumns {
  Table<float> values;  // one row per table row
  std::string names;    // comma-separated, one per column of `values`; empty if the table has no header
};

/// Collective: reads the columns at `indices` as numeric features.
/// - A number or a boolean gives one feature, and a vector in one cell gives one per element, named "x[0]".
///   A missing value becomes the column's mean.
/// - A text column gives a one-hot feature per value, named "colour is red". These come first.
/// - A text column is skipped if most values are unique, or if it has a heading such as "notes".
FeatureColumns read_feature_columns(TextTable& table, const std::vector<size_t>& indices);

}  // namespace lockstep
