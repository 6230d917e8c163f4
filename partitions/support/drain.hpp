#pragma once

#include <algorithm>

#include "partitions/support/array.hpp"

namespace lockstep {

/// Hands a large array's memory back to the system while it is read, front to back, for the last time. What
/// is made from it then needs no room of its own, since an `Array` takes memory only where it is written.
class Drain {
 public:
  /// How many items to read between two calls of `release_before`.
  static constexpr size_t step = size_t{1} << 21;

  /// For the items from `first` on.
  template <class T>
  explicit Drain(Array<T>& array, size_t first = 0)
      : Drain(array.data(), sizeof(T), array.size() * sizeof(T), first) {}
  Drain(void* items, size_t item_bytes, size_t bytes, size_t first);

  /// The items before this one lose their values.
  void release_before(size_t item);

 private:
  char* items_;
  size_t item_bytes_;
  char* kept_from_;  // null if the array is too small to matter
};

/// Calls `work(piece, place of its first item)` for consecutive pieces of the array, and drains it.
template <class T, class Work>
void consume(Array<T> array, const Work& work) {
  Drain drain(array);
  for (size_t begin = 0; begin < array.size(); begin += Drain::step) {
    const size_t count = std::min(Drain::step, array.size() - begin);
    work(std::span<const T>(array.data() + begin, count), begin);
    drain.release_before(begin + count);
  }
}

}  // namespace lockstep
