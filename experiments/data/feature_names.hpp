#pragma once
// The names of numeric features, which are saved with weights and recipes and match them to a table's
// columns.

#include <string>
#include <string_view>
#include <vector>

#include "partitions/mpi/table.hpp"

namespace lockstep {

/// Separates the heading from the value in the name of a one-hot feature, as in "colour is red".
constexpr std::string_view category_separator = " is ";

/// Joins `names` with commas, as valid UTF-8.
std::string encode_feature_names(std::vector<std::string> names);

/// The number of leading `names` that are the one-hot encoding of one text column.
size_t count_leading_categories(const std::vector<std::string>& names);

/// Rearranges the columns of `features`, named `actual`, into the order of `expected`, and drops the others.
/// Throws, naming `source`, if a column is missing or has a category that `expected` lacks.
void select_features_by_name(const std::string& source, const std::vector<std::string>& actual,
                             const std::vector<std::string>& expected, Table<float>& features);

}  // namespace lockstep
