#pragma once

#include "partitions/graph/id_index.hpp"
#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// An event's place in the order of its run. It does not mention ranks.
struct Stamp {
  int64_t time;
  int64_t first_tie;
  int64_t second_tie;
  auto operator<=>(const Stamp&) const = default;
};

/// The clocks and budgets of independent runs. One rank keeps each run's, and tells all ranks which of their
/// events come next.
class RunClocks {
 public:
  /// No message is faster than `window`, so events less than that apart cannot cause each other.
  RunClocks(const Communicator& comm, int64_t window) : comm_(comm), window_(window) {}

  struct Offer {
    int64_t run;
    int64_t budget;
    int64_t refund;  // events that were admitted and turned out not to count
  };
  static constexpr int64_t later = -1;
  static constexpr int64_t out_of_budget = -2;

  /// Collective. `stamps` has, for each offer, this rank's earliest window of the run in ascending order. The
  /// answer to each is one of the two above, or its number among the run's admitted events.
  Lists<int64_t> admit(std::span<const Offer> offers, const Lists<Stamp>& stamps);

  // Of the runs that this rank keeps.
  int64_t most_windows() const { return most_windows_; }
  bool stopped_any() const { return stopped_any_; }

 private:
  struct Account {
    int64_t admitted = 0;
    int64_t refunded = 0;
    int64_t windows = 0;
  };
  struct Candidate {
    Stamp stamp;
    size_t place;  // among the answers
  };

  void answer(Account& account, int64_t budget, Array<Candidate>& candidates, Array<int64_t>& answers);

  Communicator comm_;
  int64_t window_;
  IntegerMap<Account> accounts_;
  int64_t most_windows_ = 0;
  bool stopped_any_ = false;
};

}  // namespace lockstep
