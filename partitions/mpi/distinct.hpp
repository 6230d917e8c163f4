#pragma once

#include <algorithm>
#include <string_view>

#include "partitions/mpi/ranges.hpp"
#include "partitions/mpi/shuffle.hpp"

namespace lockstep {

/// Keys that can be sorted across ranks: numbers and texts. `Store` owns them, and `Key` views one.
template <class T>
struct KeysOf {
  using Store = Array<T>;
  static T at(const Store& keys, size_t i) { return keys[i]; }
  template <class Get>
  static Store send(Shuffle& shuffle, const Get& get) {
    return shuffle.send(get);
  }
};

template <>
struct KeysOf<std::string_view> {
  using Store = Texts;
  static std::string_view at(const Store& keys, size_t i) { return as_text(keys[i]); }
  template <class Get>
  static Store send(Shuffle& shuffle, const Get& get) {
    return shuffle.send_lists<char>(get);
  }
};

/// The distinct keys of all ranks in ascending order, each rank holding a range of them.
template <class Key>
class DistinctKeys {
  using Keys = KeysOf<Key>;

 public:
  DistinctKeys() = default;

  /// Collective: a sample sort. `mine` is ascending and without repeats.
  DistinctKeys(const Communicator& comm, std::span<const Key> mine) {
    const auto ranks = static_cast<size_t>(comm.size());
    const size_t samples = mine.empty() ? 0 : 16;
    Shuffle to_all(comm, samples * ranks, [&](size_t i) { return i / samples; });
    const auto sampled =
        Keys::send(to_all, [&](size_t i) { return mine[i % samples * mine.size() / samples]; });
    const Array<Key> ordered = sorted_distinct(sampled);
    for (size_t rank = 1; rank < ranks && !ordered.empty(); ++rank) {
      splitters_.push_back(ordered[rank * ordered.size() / ranks]);
    }
    Shuffle shuffle = to_holders(comm, mine);
    const auto received = Keys::send(shuffle, [&](size_t i) { return mine[i]; });
    for (const Key& key : sorted_distinct(received)) held_.push_back(key);
    ranges_ = Ranges::of_counts(comm, held_.size());
  }

  const Ranges& ranges() const { return ranges_; }
  /// The key at a place that this rank holds.
  Key at(int64_t place) const { return Keys::at(held_, place - ranges_.begin()); }

  /// Collective: the place of each key, or -1. Fastest when they are ascending.
  Array<int64_t> find(const Communicator& comm, std::span<const Key> keys) const {
    Shuffle shuffle = to_holders(comm, keys);
    const auto asked = Keys::send(shuffle, [&](size_t i) { return keys[i]; });
    return shuffle.reply([&](size_t i) -> int64_t {
      const size_t after = count_up_to(held_, Keys::at(asked, i));
      if (after == 0 || Keys::at(held_, after - 1) != Keys::at(asked, i)) return -1;
      return ranges_.begin() + static_cast<int64_t>(after) - 1;
    });
  }

 private:
  static Array<Key> sorted_distinct(const typename Keys::Store& store) {
    Array<Key> keys(store.size());
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = Keys::at(store, i);
    std::stable_sort(keys.begin(), keys.end());  // a merge sort, since they come as ascending runs
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
  }

  static size_t count_up_to(const typename Keys::Store& ascending, const Key& key) {
    size_t low = 0;
    for (size_t high = ascending.size(); low < high;) {
      const size_t middle = (low + high) / 2;
      if (key < Keys::at(ascending, middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  Shuffle to_holders(const Communicator& comm, std::span<const Key> keys) const {
    return {comm, keys.size(), [&](size_t i) { return count_up_to(splitters_, keys[i]); }};
  }

  typename Keys::Store splitters_;
  typename Keys::Store held_;
  Ranges ranges_;
};

/// Collective: the distinct values among all ranks' `values`.
template <class Key>
DistinctKeys<Key> distinct_keys(const Communicator& comm, Array<Key> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return {comm, values};
}

}  // namespace lockstep
