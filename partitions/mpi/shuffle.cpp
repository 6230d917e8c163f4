#include "partitions/mpi/shuffle.hpp"

namespace lockstep {

Array<size_t> detail::exchange_offsets(const Communicator& comm, const Array<size_t>& send_offsets) {
  std::vector<size_t> send_counts(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank)
    send_counts[rank] = send_offsets[rank + 1] - send_offsets[rank];
  Array<size_t> offsets{0};
  for (const size_t count : comm.transpose(send_counts)) offsets.push_back(offsets.back() + count);
  return offsets;
}

void detail::exchange_items(const Communicator& comm, size_t item_size, void* send_items,
                            const Array<size_t>& send_offsets, void* receive_items,
                            const Array<size_t>& receive_offsets) {
  size_t max_count = 0;
  for (int rank = 0; rank < comm.size(); ++rank) {
    max_count = std::max({max_count, send_offsets[rank + 1] - send_offsets[rank],
                          receive_offsets[rank + 1] - receive_offsets[rank]});
  }
  const size_t slice_size = (size_t{4} << 20) / item_size;
  std::vector<Drain> drains;
  for (int rank = 0; rank < comm.size() && max_count > slice_size; ++rank)
    drains.emplace_back(send_items, item_size, send_offsets.back() * item_size, send_offsets[rank]);
  Transfers transfers;
  for (size_t first = 0; first < max_count; first += slice_size) {
    const auto get_slice = [&](void* items, const Array<size_t>& offsets, int rank) {
      const size_t begin = std::min(offsets[rank] + first, offsets[rank + 1]);
      return std::span(static_cast<char*>(items) + begin * item_size,
                       std::min(slice_size, offsets[rank + 1] - begin) * item_size);
    };
    for (int rank = 0; rank < comm.size(); ++rank) {
      const std::span<char> sent = get_slice(send_items, send_offsets, rank);
      const std::span<char> received = get_slice(receive_items, receive_offsets, rank);
      if (rank == comm.rank()) {
        std::ranges::copy(sent, received.begin());
        continue;
      }
      if (!received.empty()) transfers.receive(rank, received.data(), received.size());
      if (!sent.empty()) transfers.send(rank, sent.data(), sent.size());
    }
    transfers.wait();
    for (size_t rank = 0; rank < drains.size(); ++rank)
      drains[rank].release_before(std::min(send_offsets[rank + 1], send_offsets[rank] + first + slice_size));
  }
}

}  // namespace lockstep
