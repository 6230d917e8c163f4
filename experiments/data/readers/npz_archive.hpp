#pragma once

#include "experiments/data/readers/splits.hpp"

namespace lockstep {

/// The arrays of a NumPy data set. A reader takes those that it knows, and the rest are rejected.
class NpzArchive {
 public:
  explicit NpzArchive(const std::vector<InputFile>& files);

  /// Removes and returns the array that has one of `names`. Throws if there are two.
  std::optional<InputFile> take_array(const std::vector<std::string>& names);
  InputFile take_required_array(const std::string& name);
  /// Removes and returns the masks or index lists of the split.
  SplitFiles take_split();
  /// Throws if an array remains that is not metadata, such as `class_names`.
  void require_all_taken() const;

 private:
  std::vector<InputFile> arrays_;
};

/// Collective: throws unless all `indices` are in [0, `count`).
void require_indices_below(const Communicator& comm, const Array<int64_t>& indices, int64_t count,
                           const InputFile& file);

/// Collective: sets the split of `data` from masks or index lists. An array with two axes holds several
/// splits, of which `request.split_name` selects one by index.
void read_npz_split(const DataRequest& request, const SplitFiles& files, int64_t node_count, Dataset& data);

}  // namespace lockstep
