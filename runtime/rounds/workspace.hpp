#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "partitions/support/array.hpp"

namespace lockstep {

/// A set of node ids with a fast test: a bitmap that is exact while ids are small, and a filter beyond.
class IdSet {
 public:
  explicit IdSet(int64_t nodes)
      : mask_(std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(nodes, 64, most_bits))) - 1),
        exact_(nodes <= most_bits) {}

  /// Ids are inserted in ascending order.
  void insert(int64_t id) {
    members_.push_back(id);
    words_[(id & mask_) / 64] |= uint64_t{1} << (id & 63);
  }
  /// How many of `ids` are members.
  int64_t count(std::span<const int64_t> ids) const {
    const uint64_t* const words = words_.data();
    uint64_t found = 0;
    if (exact_) {
      for (const uint64_t id : ids) found += (words[id / 64] >> (id % 64)) & 1;
    } else {
      for (const int64_t id : ids) {
        if (((words[(id & mask_) / 64] >> (id & 63)) & 1) != 0)
          found += std::ranges::binary_search(members_, id) ? 1 : 0;
      }
    }
    return static_cast<int64_t>(found);
  }
  size_t size() const { return members_.size(); }

  void clear() {
    if (words_.empty()) words_.assign(mask_ / 64 + 1, 0);
    for (const int64_t id : members_) words_[(id & mask_) / 64] = 0;
    members_.clear();
  }

 private:
  static constexpr int64_t most_bits = int64_t{1} << 25;
  uint64_t mask_;
  bool exact_;
  Array<uint64_t> words_;
  Array<int64_t> members_;
};

/// Working memory that a node borrows within one round. It is always handed out wiped, so nothing passes
/// from one node to the next through it.
class Workspace {
 public:
  explicit Workspace(int64_t nodes) : ids_(nodes) {}

  std::span<int64_t> integers(size_t count) {
    if (integers_.size() < count) integers_.resize(2 * count);
    std::fill_n(integers_.begin(), count, 0);
    return {integers_.data(), count};
  }
  IdSet& id_set() {
    ids_.clear();
    return ids_;
  }

 private:
  Array<int64_t> integers_;
  IdSet ids_;
};

}  // namespace lockstep
