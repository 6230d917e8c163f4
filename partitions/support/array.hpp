#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "partitions/support/memory_limit.hpp"

namespace lockstep {

using std::int64_t;
using std::size_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// Cache-line aligned memory, on huge pages when large.
void* allocate_aligned(size_t bytes);
void free_aligned(void* memory, size_t bytes);

template <class T>
struct ArrayAllocator {
  using value_type = T;
  ArrayAllocator() = default;
  template <class U>
  explicit ArrayAllocator(const ArrayAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) { free_aligned(memory, count * sizeof(T)); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const ArrayAllocator&) const = default;
};

/// A vector for bulk data. `Array<int>(n)` and `resize(n)` leave numbers uninitialised.
template <class T>
using Array = std::vector<T, ArrayAllocator<T>>;

template <class T>
void release(Array<T>& array) {
  Array<T>().swap(array);
}

template <class Container, class Range>
void append(Container& container, const Range& more) {
  container.insert(container.end(), more.begin(), more.end());
}

/// Joins the parts in order, freeing each as it goes.
template <class T>
Array<T> concatenate(std::vector<Array<T>>&& parts) {
  size_t total = 0;
  for (const auto& part : parts) total += part.size();
  Array<T> whole = parts.empty() ? Array<T>() : std::exchange(parts.front(), {});
  whole.reserve(total);
  for (auto& part : parts) {
    append(whole, part);
    release(part);
  }
  return whole;
}

/// Lists of any lengths, stored end to end.
template <class T>
struct Lists {
  Array<size_t> offsets{0};
  Array<T> items;

  size_t size() const { return offsets.size() - 1; }
  std::span<const T> operator[](size_t i) const {
    return {items.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
  template <class Range>
  void push_back(const Range& list) {
    append(items, list);
    close_list();
  }
  /// Ends the list that the items pushed since the last one form.
  void close_list() { offsets.push_back(items.size()); }
};

using Texts = Lists<char>;
inline std::string_view as_text(std::span<const char> text) { return {text.data(), text.size()}; }

/// A stable counting sort. `visit(emit)` is called twice and calls `emit(group, item)` for every item.
template <class T, class Visit>
Lists<T> group_items(size_t groups, const Visit& visit) {
  Lists<T> lists;
  lists.offsets.assign(groups + 2, 0);
  size_t* const next = lists.offsets.data() + 1;
  visit([next](size_t group, const T& /*item*/) { ++next[group + 1]; });
  for (size_t group = 0; group < groups; ++group) next[group + 1] += next[group];
  lists.items.resize(next[groups]);
  visit([next, items = lists.items.data()](size_t group, const T& item) { items[next[group]++] = item; });
  lists.offsets.pop_back();
  return lists;
}

}  // namespace lockstep
