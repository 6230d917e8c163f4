#pragma once

#include "experiments/data/dataset.hpp"

namespace lockstep {

/// How a format numbers its classes.
enum class ClassNumbering {
  from_zero,    // OGB and NumPy archives: -1 conventionally means no label
  unspecified,  // a user's table
  arbitrary     // TUDataset: every value is a class
};

/// Whether `value` is -1, -99, -100, -999 or -9999, which commonly mark a missing label.
bool is_label_sentinel(double value);

/// Collective: sets the labels of `data` from `values`, in which NaN is a missing label. Resolves sentinels,
/// or throws if one is ambiguous. Classes that a float cannot represent are stored by name. `data.split` must
/// be set already.
void set_numeric_labels(const DataRequest& request, const std::string& source, Table<double> values,
                        ClassNumbering numbering, Dataset& data);

/// Throws the error for a label `value` of `source` that could also be a marker of a missing label.
[[noreturn]] void throw_ambiguous_label(const std::string& source, const std::string& value);

}  // namespace lockstep
