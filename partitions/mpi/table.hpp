#pragma once

#include "partitions/mpi/ranges.hpp"
#include "partitions/mpi/shuffle.hpp"

namespace lockstep {

/// A matrix of which each rank holds a range of rows.
template <class T>
struct Table {
  Ranges rows;
  size_t width = 0;
  Array<T> values;

  /// Collective: the ranks' `values` joined in rank order.
  static Table of_parts(const Communicator& comm, size_t width, Array<T> values) {
    const size_t count = width == 0 ? 0 : values.size() / width;
    return {Ranges::of_counts(comm, count), width, std::move(values)};
  }

  /// Collective: row `indices[i]` is the i-th row of `values`. Rows that no rank gives are `absent`.
  template <class Indices>
  static Table scattered(const Communicator& comm, const Ranges& rows, size_t width, const Indices& indices,
                         std::span<const T> values, T absent = {}) {
    Shuffle shuffle(comm, indices.size(), [&](size_t i) { return rows.owner(indices[i]); });
    const auto places = shuffle.send([&](size_t i) { return indices[i]; });
    const Array<T> given = shuffle.send_joined<T>([&](size_t i) { return values.subspan(i * width, width); });
    Table table{rows, width, Array<T>(rows.count() * width, absent)};
    for (size_t i = 0; i < places.size(); ++i)
      std::copy_n(given.data() + i * width, width, table.row(places[i]));
    return table;
  }

  bool empty() const { return width == 0; }
  /// A row that this rank holds.
  auto* row(this auto& self, int64_t index) {
    return self.values.data() + (index - self.rows.begin()) * self.width;
  }

  /// Collective: the rows at `indices`, wherever they are.
  template <class Indices>
  Array<T> fetch(const Communicator& comm, const Indices& indices) const {
    if (comm.size() == 1) {
      Array<T> found(indices.size() * width);
      for (size_t i = 0; i < indices.size(); ++i)
        std::copy_n(row(indices[i]), width, found.data() + i * width);
      return found;
    }
    Shuffle shuffle(comm, indices.size(), [&](size_t i) { return rows.owner(indices[i]); });
    const auto asked = shuffle.send([&](size_t i) { return indices[i]; });
    return shuffle.reply_rows<T>(width, [&](size_t i) { return row(asked[i]); });
  }

  /// Collective: the same table, cut at other places.
  Table recut(const Communicator& comm, const Ranges& wanted) const {
    Lists<T> outgoing{{0}, values};
    for (const int64_t end : comm.all_gather(wanted.end())) {
      outgoing.offsets.push_back((std::clamp(end, rows.begin(), rows.end()) - rows.begin()) * width);
    }
    return {wanted, width, all_to_all(comm, std::move(outgoing)).items};
  }

  template <class U>
  Table<U> as() const {
    return {rows, width, Array<U>(values.begin(), values.end())};
  }
};

/// Collective: every rank's rows of `width` values in the order of their keys, which count from 0.
template <class T, class Keys>
std::vector<T> in_key_order(const Communicator& comm, const Keys& keys, std::span<const T> values,
                            size_t width = 1) {
  const auto rows = Ranges::even(comm, static_cast<int64_t>(comm.sum(keys.size())));
  const Array<int64_t> places(keys.begin(), keys.end());
  const Array<T> all = comm.gather_everywhere(Table<T>::scattered(comm, rows, width, places, values).values);
  return {all.begin(), all.end()};
}

}  // namespace lockstep
