#include "runtime/reactions/run_clocks.hpp"

#include "partitions/mpi/shuffle.hpp"

namespace lockstep {

Lists<int64_t> RunClocks::admit(std::span<const Offer> offers, const Lists<Stamp>& stamps) {
  Shuffle shuffle(comm_, offers.size(), [&](size_t i) { return offers[i].run % comm_.size(); });
  const Array<Offer> kept = shuffle.send([&](size_t i) { return offers[i]; });
  const Lists<Stamp> offered = shuffle.send_lists<Stamp>([&](size_t i) { return stamps[i]; });

  Array<size_t> by_run(kept.size());
  std::iota(by_run.begin(), by_run.end(), 0);
  if (comm_.size() > 1) std::ranges::sort(by_run, {}, [&](size_t i) { return kept[i].run; });
  Lists<int64_t> answers{offered.offsets, Array<int64_t>(offered.items.size())};
  Array<Candidate> candidates;
  for (auto next = by_run.begin(); next != by_run.end();) {
    const Offer& first = kept[*next];
    Account& account = accounts_[first.run];
    for (candidates.clear(); next != by_run.end() && kept[*next].run == first.run; ++next) {
      account.refunded += kept[*next].refund;
      for (size_t place = offered.offsets[*next]; place < offered.offsets[*next + 1]; ++place)
        candidates.push_back({offered.items[place], place});
    }
    if (!candidates.empty()) answer(account, first.budget, candidates, answers.items);
  }
  return shuffle.reply_lists<int64_t>([&](size_t i) { return answers[i]; });
}

void RunClocks::answer(Account& account, int64_t budget, Array<Candidate>& candidates,
                       Array<int64_t>& answers) {
  const int64_t last = budget + account.refunded;
  const bool stops = account.admitted == last;
  stopped_any_ |= stops;
  if (!stops) most_windows_ = std::max(most_windows_, ++account.windows);
  if (comm_.size() > 1) std::ranges::sort(candidates, {}, &Candidate::stamp);
  const int64_t end = candidates.front().stamp.time + window_;
  // What is past the budget now may still have its turn, after a refund.
  const int64_t refusal = stops ? out_of_budget : later;
  for (const Candidate& candidate : candidates) {
    const bool admitted = candidate.stamp.time < end && account.admitted < last;
    answers[candidate.place] = admitted ? account.admitted++ : refusal;
  }
}

}  // namespace lockstep
