#include "models/problems/problem.hpp"

#include "partitions/support/threads.hpp"

namespace lockstep {

Verdict judge_nodes(const Share& share, const std::function<const char*(LocalId)>& objection) {
  using Objection = std::pair<int64_t, const char*>;
  std::vector<Objection> lowest(thread_count(), {never, ""});
  std::atomic<int64_t> objections = 0;
  parallel_chunks(share.owned, 2048, [&](size_t begin, size_t end, int thread) {
    int64_t found = 0;
    for (LocalId node = local_id(begin); node < end; ++node) {
      const char* const reason = objection(node);
      if (reason == nullptr) continue;
      ++found;
      if (share.ids[node] < lowest[thread].first) lowest[thread] = {share.ids[node], reason};
    }
    objections += found;
  });
  const Objection own = *std::ranges::min_element(lowest, {}, &Objection::first);
  const std::vector<int64_t> all = share.comm.all_gather(own.first);
  const auto first = std::ranges::min_element(all);
  if (*first == never) return {};
  std::string reason = own.second;
  share.comm.broadcast(reason, static_cast<int>(first - all.begin()));
  return {.valid = false,
          .node = global_id(*first),
          .reason = reason,
          .objections = share.comm.sum(objections.load())};
}

int64_t largest_output(const Share& share, std::span<const int64_t> answer) {
  int64_t largest = 0;
  for (const int64_t output : answer) largest = std::max(largest, output == unreachable ? 0 : output);
  return share.comm.max(largest);
}

}  // namespace lockstep
