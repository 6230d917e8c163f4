#pragma once

#include <algorithm>
#include <vector>

#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// The indices [0, total) cut into one consecutive range per rank.
class Ranges {
 public:
  Ranges() = default;
  static Ranges even(const Communicator& comm, int64_t total) {
    Ranges ranges(comm);
    for (int rank = 1; rank <= comm.size(); ++rank) {
      ranges.starts_[rank] = static_cast<int64_t>(static_cast<__int128_t>(total) * rank / comm.size());
    }
    return ranges;
  }
  /// Collective: this rank holds `count` indices.
  static Ranges of_counts(const Communicator& comm, size_t count) {
    Ranges ranges(comm);
    const std::vector<size_t> counts = comm.all_gather(count);
    for (int rank = 0; rank < comm.size(); ++rank) {
      ranges.starts_[rank + 1] = ranges.starts_[rank] + static_cast<int64_t>(counts[rank]);
    }
    return ranges;
  }

  int64_t total() const { return starts_.back(); }
  int64_t begin() const { return starts_[rank_]; }
  int64_t end() const { return starts_[rank_ + 1]; }
  size_t count() const { return static_cast<size_t>(end() - begin()); }
  bool holds(int64_t index) const { return index >= begin() && index < end(); }

  int owner(int64_t index) const {
    // A binary search without branches: callers ask in random order, once per edge.
    size_t found = 0;
    for (size_t left = starts_.size() - 1; left > 1; left -= left / 2) {
      found += starts_[found + left / 2] <= index ? left / 2 : 0;
    }
    return static_cast<int>(found);
  }

 private:
  explicit Ranges(const Communicator& comm) : starts_(comm.size() + 1, 0), rank_(comm.rank()) {}

  std::vector<int64_t> starts_{0, 0};
  int rank_ = 0;
};

}  // namespace lockstep
