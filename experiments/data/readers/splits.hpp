#pragma once
// The conventional names of training, validation and test sets.

#include "experiments/data/dataset.hpp"

namespace lockstep {

/// Parses a cell such as "train", "val" or "Test". A missing value is `Role::none`.
std::optional<Role> parse_role(std::string_view cell);

/// Parses the name of an array, column or file that lists one set: "train", "val_mask", "idx_test" and so on.
std::optional<Role> parse_split_name(std::string_view name);

/// The index of a role other than `Role::none` in an array of the three sets.
inline size_t get_role_index(Role role) { return static_cast<size_t>(role) - 1; }

using SplitFiles = std::array<std::optional<InputFile>, 3>;

/// The files among `files` whose stems are split names and whose suffix is one of `suffixes`, by role. Throws
/// if a set has two files, or if only the training set has none.
SplitFiles find_split_files(const std::vector<InputFile>& files, const std::vector<std::string>& suffixes);

/// Collective: reads lists of 0-based indices such as split/NAME/train.csv, from the directory that
/// `request.split_name` selects. Returns an empty table if there are none.
Table<Role> read_split_directory(const DataRequest& request, const std::vector<InputFile>& files,
                                 int64_t example_count);

}  // namespace lockstep
