#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep {

inline double binomial(double n, int64_t k) {
  double count = 1;
  for (int64_t i = 0; i < k; ++i)
    count *= std::max(0.0, n - static_cast<double>(i)) / static_cast<double>(i + 1);
  return count;
}

/// Numbers the subsets of {0, ..., n - 1} of each size up to `largest`, in colexicographic order.
class Subsets {
 public:
  Subsets(size_t n, size_t largest) : ways_(largest + 1, std::vector<uint64_t>(n + 1, 0)) {
    std::ranges::fill(ways_[0], 1);
    for (size_t k = 1; k <= largest; ++k) {
      for (size_t i = 1; i <= n; ++i) ways_[k][i] = ways_[k][i - 1] + ways_[k - 1][i - 1];
    }
  }

  uint64_t count(size_t size) const { return ways_[size].back(); }
  /// Fills `members`, ascending, with the subset of that size and number.
  void find(uint64_t number, std::span<uint32_t> members) const {
    for (size_t k = members.size(); k > 0; --k) {
      members[k - 1] =
          static_cast<uint32_t>(std::ranges::upper_bound(ways_[k], number) - ways_[k].begin() - 1);
      number -= ways_[k][members[k - 1]];
    }
  }
  uint64_t number_of(std::span<const uint32_t> ascending) const {
    uint64_t number = 0;
    for (size_t k = 1; k <= ascending.size(); ++k) number += ways_[k][ascending[k - 1]];
    return number;
  }

 private:
  std::vector<std::vector<uint64_t>> ways_;  // [k][i]: i choose k
};

}  // namespace lockstep
