#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "partitions/mpi/communicator.hpp"
#include "partitions/support/drain.hpp"

namespace lockstep {

namespace detail {

/// Collective: the offsets of the lists that this rank receives, given those of the lists that it sends.
Array<size_t> exchange_offsets(const Communicator& comm, const Array<size_t>& send_offsets);

/// Collective: the type-erased part of `all_to_all`. The offsets count items of `item_size` bytes.
void exchange_items(const Communicator& comm, size_t item_size, void* send_items,
                    const Array<size_t>& send_offsets, void* receive_items,
                    const Array<size_t>& receive_offsets);

}  // namespace detail

/// Collective: list r goes to rank r, and list r of the result came from rank r. Long lists are sent in
/// slices, and the memory of each sent slice is released, so that they are not held twice.
template <class T>
Lists<T> all_to_all(const Communicator& comm, Lists<T> outgoing) {
  if (comm.size() == 1) return outgoing;
  Array<size_t> offsets = detail::exchange_offsets(comm, outgoing.offsets);
  Array<T> items(offsets.back());
  detail::exchange_items(comm, sizeof(T), outgoing.items.data(), outgoing.offsets, items.data(), offsets);
  return {std::move(offsets), std::move(items)};
}

/// Sends each of a rank's items to a rank of its choice, and answers back. Items arrive ordered by sender,
/// then by their place there. Everything is collective.
class Shuffle {
 public:
  template <class Destination>
  Shuffle(const Communicator& comm, size_t count, const Destination& destination_of)
      : comm_(comm), order_(group_items<size_t>(comm.size(), [&](auto emit) {
          for (size_t item = 0; item < count; ++item) emit(destination_of(item), item);
        })) {}

  /// Delivers `value_of(item)`.
  template <class Value>
  auto send(const Value& value_of) {
    Lists<std::decay_t<decltype(value_of(0))>> outgoing{order_.offsets, {}};
    outgoing.items.reserve(order_.items.size());
    for (const size_t item : order_.items) outgoing.items.push_back(value_of(item));
    auto incoming = all_to_all(comm_, std::move(outgoing));
    arrivals_ = std::move(incoming.offsets);
    return std::move(incoming.items);
  }

  /// Delivers the range `list_of(item)`; the lists come end to end.
  template <class T, class List>
  Array<T> send_joined(const List& list_of) const {
    return deliver<T>(order_.offsets, [&](size_t place) { return list_of(order_.items[place]); });
  }

  template <class T, class List>
  Lists<T> send_lists(const List& list_of) {
    return delimit(send([&](size_t item) { return list_of(item).size(); }), send_joined<T>(list_of));
  }

  /// After a `send`: returns the `width` values `row_of(arrival)` to each item's place at its sender.
  template <class T, class Row>
  Array<T> reply_rows(size_t width, const Row& row_of) const {
    const Array<T> answers =
        deliver<T>(arrivals_, [&](size_t arrival) { return std::span<const T>(row_of(arrival), width); });
    Array<T> rows(answers.size());
    for (size_t place = 0; place < order_.items.size(); ++place) {
      std::copy_n(answers.data() + place * width, width, rows.data() + order_.items[place] * width);
    }
    return rows;
  }

  template <class Answer>
  auto reply(const Answer& answer_to) const {
    std::decay_t<decltype(answer_to(0))> answer{};
    return reply_rows<decltype(answer)>(1, [&](size_t arrival) { return &(answer = answer_to(arrival)); });
  }

  template <class T, class List>
  Lists<T> reply_lists(const List& list_of) const {
    const Array<size_t> lengths = reply([&](size_t arrival) { return list_of(arrival).size(); });
    const Array<T> answers = deliver<T>(arrivals_, list_of);
    Lists<T> lists = delimit(lengths, Array<T>(answers.size()));
    const T* next = answers.data();
    for (const size_t item : order_.items) {
      std::copy_n(next, lengths[item], lists.items.data() + lists.offsets[item]);
      next += lengths[item];
    }
    return lists;
  }

 private:
  template <class T>
  static Lists<T> delimit(const Array<size_t>& lengths, Array<T> items) {
    Lists<T> lists{Array<size_t>(lengths.size() + 1, 0), std::move(items)};
    std::partial_sum(lengths.begin(), lengths.end(), lists.offsets.begin() + 1);
    return lists;
  }

  /// Sends rank r the lists at the places from `starts[r]` up to `starts[r + 1]`.
  template <class T, class List>
  Array<T> deliver(const Array<size_t>& starts, const List& list_at) const {
    size_t total = 0;
    for (size_t place = 0; place < starts.back(); ++place) total += list_at(place).size();
    Lists<T> outgoing;
    outgoing.items.resize(total);
    T* next = outgoing.items.data();
    for (int rank = 0; rank < comm_.size(); ++rank) {
      for (size_t place = starts[rank]; place < starts[rank + 1]; ++place) {
        next = std::ranges::copy(list_at(place), next).out;
      }
      outgoing.offsets.push_back(static_cast<size_t>(next - outgoing.items.data()));
    }
    return all_to_all(comm_, std::move(outgoing)).items;
  }

  Communicator comm_;
  Lists<size_t> order_;     // the items bound for each rank
  Array<size_t> arrivals_;  // where each sender's items start among those received
};

}  // namespace lockstep
