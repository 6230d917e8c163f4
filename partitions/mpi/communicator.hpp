#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "partitions/support/array.hpp"

namespace lockstep {

enum class Reduction { sum, min, max };

/// The ranks of a job. Every member from `reduce` on is collective: all ranks call it, in the same order.
/// A default-constructed communicator is one rank on its own and never touches MPI.
class Communicator {
 public:
  Communicator() = default;
  /// All ranks of the running MpiSession.
  static Communicator world();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  int hosts() const;
  int ranks_on_host() const;
  /// This rank's share of the cores that the job may use on its host.
  int cores_per_rank() const;

  void reduce(Reduction how, std::span<int64_t> values) const;
  void reduce(Reduction how, std::span<uint64_t> values) const;
  void reduce(Reduction how, std::span<double> values) const;
  void reduce(Reduction how, std::span<float> values) const;
  template <class T>
  T sum(T value) const {
    return reduced(Reduction::sum, value);
  }
  template <class T>
  T min(T value) const {
    return reduced(Reduction::min, value);
  }
  template <class T>
  T max(T value) const {
    return reduced(Reduction::max, value);
  }
  bool any(bool value) const { return max<int64_t>(value ? 1 : 0) != 0; }
  void barrier() const { any(false); }

  /// Every rank's value, in rank order.
  template <class T>
  std::vector<T> all_gather(const T& value) const {
    std::vector<T> all(size_);
    all_gather_bytes(&value, all.data(), sizeof(T));
    return all;
  }
  /// Every rank's items joined in rank order: on the root only, or on all ranks.
  template <class Container>
  Container gather(const Container& items) const;
  template <class Container>
  Container gather_everywhere(const Container& items) const {
    Container all = gather(items);
    broadcast(all);
    return all;
  }
  /// Gives every rank the vector or string of rank `from`.
  template <class Container>
  void broadcast(Container& items, int from = 0) const {
    size_t count = items.size();
    broadcast_bytes(&count, sizeof count, from);
    items.resize(count);
    broadcast_bytes(items.data(), count * sizeof(items[0]), from);
  }
  /// Element r of the result is what rank r had at this rank's place.
  std::vector<size_t> transpose(const std::vector<size_t>& per_rank) const;

  /// Runs `work`, which must not communicate. If it throws on any rank, all throw the lowest one's error.
  void together(const std::function<void()>& work) const;
  void on_root(const std::function<void()>& work) const {
    together([&] {
      if (is_root()) work();
    });
  }

 private:
  template <class T>
  T reduced(Reduction how, T value) const {
    reduce(how, std::span(&value, 1));
    return value;
  }
  void all_gather_bytes(const void* mine, void* all, size_t bytes) const;
  void broadcast_bytes(void* data, size_t bytes, int from) const;

  int rank_ = 0;
  int size_ = 1;
};

/// Point-to-point messages in flight. Between two ranks they match in the order posted. Buffers must live
/// until `wait`.
class Transfers {
 public:
  Transfers();
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  template <class T>
  void send(int rank, const T* items, size_t count) {
    send_bytes(rank, items, count * sizeof(T));
  }
  template <class T>
  void receive(int rank, T* items, size_t count) {
    receive_bytes(rank, items, count * sizeof(T));
  }
  /// Blocks until the next message from `rank` is in `bytes`, whatever its length.
  static void receive_unsized(int rank, Array<char>& bytes);
  void wait();

 private:
  struct Request;
  void send_bytes(int rank, const void* data, size_t bytes);
  void receive_bytes(int rank, void* data, size_t bytes);

  std::vector<Request> requests_;
};

template <class Container>
Container Communicator::gather(const Container& items) const {
  const std::vector<size_t> counts = all_gather(items.size());
  Transfers transfers;
  Container all;
  if (is_root()) {
    size_t total = 0;
    for (const size_t count : counts) total += count;
    all.resize(total);
    std::copy(items.begin(), items.end(), all.begin());
    size_t filled = items.size();
    for (int from = 1; from < size_; filled += counts[from++]) {
      transfers.receive(from, all.data() + filled, counts[from]);
    }
  } else {
    transfers.send(0, items.data(), items.size());
  }
  transfers.wait();
  return all;
}

/// Starts MPI if a launcher started this process, and ends it on destruction.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  /// Prints `message` once for the job. If the other ranks do not fail too, it aborts them with `status`.
  void report_failure(const std::string& message, int status) const;

 private:
  bool started_ = false;
};

}  // namespace lockstep
