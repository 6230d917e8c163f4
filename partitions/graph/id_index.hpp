#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <limits>
#include <span>

#include "partitions/support/array.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

struct IntegerHash {
  size_t operator()(int64_t value) const { return mix(static_cast<uint64_t>(value)); }
};
template <class Value>
using IntegerMap = tsl::robin_map<int64_t, Value, IntegerHash>;

/// Numbers the distinct integers that one rank mentions, in ascending order. Its memory follows the number
/// of mentions: a bitmap where they lie close together, a hash table otherwise.
class IdIndex {
 public:
  template <class Id>
  IdIndex(std::initializer_list<std::span<const Id>> mentions) {
    size_t count = 0;
    int64_t most = std::numeric_limits<int64_t>::min();
    for (const auto ids : mentions) {
      count += ids.size();
      for (const int64_t id : ids) {
        least_ = std::min(least_, id);
        most = std::max(most, id);
      }
    }
    if (count > 0 && offset(most) / 64 < count / 4) {
      words_.assign(offset(most) / 64 + 1, Word{0, 0});
      for (const auto ids : mentions) {
        for (const int64_t id : ids) words_[offset(id) / 64].present |= uint64_t{1} << offset(id) % 64;
      }
      list_bitmap();
    } else {
      for (const auto ids : mentions) {
        for (const int64_t id : ids) places_.try_emplace(id, 0);
      }
      list_table();
    }
    consecutive_ = offset(most) + 1 == ids_.size();
  }

  const Array<int64_t>& ids() const { return ids_; }
  size_t size() const { return ids_.size(); }

  /// The place in `ids()` of an id that was mentioned.
  size_t place(int64_t id) const {
    if (consecutive_) return offset(id);
    if (words_.empty()) return places_.at(id);
    const Word& word = words_[offset(id) / 64];
    return word.before + std::popcount(word.present & ((uint64_t{1} << offset(id) % 64) - 1));
  }

 private:
  struct Word {
    uint64_t present;
    size_t before;
  };

  uint64_t offset(int64_t id) const { return static_cast<uint64_t>(id) - static_cast<uint64_t>(least_); }

  void list_bitmap() {
    size_t count = 0;
    for (Word& word : words_) count = (word.before = count) + std::popcount(word.present);
    ids_.reserve(count);
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t bits = words_[i].present; bits != 0; bits &= bits - 1) {
        ids_.push_back(least_ + static_cast<int64_t>(i * 64 + std::countr_zero(bits)));
      }
    }
  }

  void list_table() {
    for (const auto& entry : places_) ids_.push_back(entry.first);
    std::sort(ids_.begin(), ids_.end());
    for (size_t i = 0; i < ids_.size(); ++i) places_[ids_[i]] = i;
  }

  int64_t least_ = std::numeric_limits<int64_t>::max();
  bool consecutive_ = false;
  Array<Word> words_;
  IntegerMap<size_t> places_;
  Array<int64_t> ids_;
};

}  // namespace lockstep
