// A step takes the next window of every run. Nothing that is sent in a window arrives in it, so the first
// messages of all seats are one batch for the handler, their second messages the next, and so on.
#include "runtime/reactions/cascade.hpp"

#include "partitions/support/errors.hpp"
#include "runtime/reactions/run_queues.hpp"
#include "runtime/routes/graph_directory.hpp"
#include "runtime/routes/overlay_routes.hpp"

namespace lockstep {
namespace {

/// Collective: by node, the budget of a run in its graph.
Array<int64_t> budgets_of(Scene& scene, const EventRules& rules) {
  Array<int64_t> budgets = rules.budget_per_node ? graph_sizes(scene) : Array<int64_t>(scene.share.owned, 1);
  for (int64_t& budget : budgets) budget *= rules.budget;
  return budgets;
}

class Cascade {
 public:
  Cascade(Pass& pass, const EventRules& rules, const Delays& delays, uint64_t key, EventHistory& history)
      : pass_(pass),
        share_(pass.scene.share),
        comm_(pass.scene.ranks_sharing_graphs()),
        rules_(rules),
        delays_(delays),
        key_(key),
        history_(history),
        budgets_(budgets_of(pass.scene, rules)),
        homes_(homes_of(comm_, share_.owned, share_.halo)),
        queues_(comm_, delays.least(), free_discards()) {}

  CascadeCounts run(const float* starts) && {
    start(starts);
    while (queues_.next_window(window_)) {
      comm_.together([&] { require_room(); });
      handle_window();
      answer_window();
    }
    counts_.most_windows = queues_.clocks().most_windows();
    counts_.stopped_any = queues_.clocks().stopped_any();
    return std::move(counts_);
  }

 private:
  static constexpr uint32_t discarded = UINT32_MAX;

  struct Crossing {
    int64_t run;
    QueuedMessage message;
  };

  static int64_t seat_key(uint32_t queue, uint32_t node) { return int64_t{queue} << 32 | node; }

  RunQueues::Filter free_discards() const {
    if (rules_.discards_count) return {};
    return [this](const QueuedMessage& message) {
      const auto seat = seats_.find(seat_key(message.queue, message.node));
      return seat != seats_.end() && history_.has_halted(seat->second);
    };
  }

  void start(const float* starts) {
    for (uint32_t node = 0; node < share_.owned; ++node) {
      const int64_t id = share_.ids[node];
      const auto graph = static_cast<int64_t>(pass_.scene.graph_home(node).key);
      const uint32_t queue = queues_.queue_of(rules_.run_per_node ? id : graph, budgets_[node]);
      seats_[seat_key(queue, node)] = node;
      if (starts[node] > 0) queues_.push({{0, id, 0}, hash_of(id), queue, node, node, 0});
    }
    turns_taken_.assign(share_.owned, 0);
  }

  uint32_t seat_of(const QueuedMessage& message) {
    const auto [entry, is_new] =
        seats_.try_emplace(seat_key(message.queue, message.node), turns_taken_.size());
    if (is_new) {
      history_.add_seat(message.node);
      turns_taken_.push_back(0);
    }
    return entry->second;
  }

  bool is_answered(const QueuedMessage& message) const {
    return !rules_.hop_limit || message.hops < *rules_.hop_limit;
  }

  /// Traffic can multiply by the degree in every window, so each is refused before it is played.
  void require_room() {
    if (rules_.hop_limit && queues_.clocks().stopped_any()) {
      throw RunError("a run had not gone quiet after {} messages; lower --hop-limit, or raise --max-messages",
                     rules_.budget);
    }
    size_t copies = 0;
    for (const auto& [message, number] : window_)
      copies += is_answered(message) ? share_.ports.degree(message.node) : 0;
    checked_cast<int32_t>(counts_.messages + copies, "the number of messages on one rank");
    constexpr double growth = 3;  // an array that doubles is held beside its copy
    const auto queued = static_cast<double>((queues_.waiting() + copies + window_.size()) * sizeof(Crossing));
    require_memory(growth * (history_.bytes_after(static_cast<double>(window_.size())) + queued),
                   "the next wave of messages, which a lower budget or hop limit would spare,");
  }

  void handle_window() {
    Array<uint32_t> seats(window_.size());
    Array<uint32_t> turn_of(window_.size());
    uint32_t turns = 0;
    for (size_t i = 0; i < window_.size(); ++i) {
      seats[i] = seat_of(window_[i].message);
      turn_of[i] = turns_taken_[seats[i]]++;
      turns = std::max(turns, turn_of[i] + 1);
    }
    for (const uint32_t seat : seats) turns_taken_[seat] = 0;
    const Lists<uint32_t> by_turn = group_items<uint32_t>(turns, [&](auto emit) {
      for (uint32_t i = 0; i < window_.size(); ++i) emit(turn_of[i], i);
    });

    answers_.assign(window_.size(), discarded);
    Array<EventHistory::Event> events;
    Array<uint32_t> handled;
    for (size_t turn = 0; turn < turns; ++turn) {
      events.clear();
      handled.clear();
      for (const uint32_t i : by_turn[turn]) {
        if (!history_.has_halted(seats[i])) {
          events.push_back({seats[i], window_[i].message.content});
          handled.push_back(i);
        } else if (!rules_.discards_count) {
          queues_.refund(window_[i].message.queue);
        }
      }
      uint32_t answer = history_.handle(pass_, events);
      for (const uint32_t i : handled) answers_[i] = answer++;
    }
  }

  /// Under a budget, messages that arrive together keep the order in which the run sent them. That order is
  /// not local, so under a hop limit they go by the receiver's ports.
  QueuedMessage copy_for(LocalId neighbour, const RunQueues::Admitted& cause, uint32_t content) const {
    const QueuedMessage& heard = cause.message;
    const int64_t receiver = share_.ids[neighbour];
    const uint64_t path = mix(heard.path + receiver);
    const int64_t time = heard.stamp.time + delays_.draw(key_, path);
    const Stamp stamp = rules_.hop_limit ? Stamp{time, share_.ids[heard.node], cause.number}
                                         : Stamp{time, cause.number, receiver};
    return {stamp, path, heard.queue, homes_[neighbour].row, content, heard.hops + 1};
  }

  void answer_window() {
    Array<Crossing> crossings;
    Array<int> ranks;
    for (size_t i = 0; i < window_.size(); ++i) {
      const QueuedMessage& heard = window_[i].message;
      if (answers_[i] == discarded || !is_answered(heard)) continue;
      const int64_t before = counts_.messages;
      for_each_port(share_, heard.node, Direction::out, [&](size_t /*port*/, LocalId neighbour) {
        ++counts_.messages;
        const QueuedMessage copy = copy_for(neighbour, window_[i], answers_[i]);
        if (neighbour < share_.owned) {
          queues_.push(copy);
        } else {
          crossings.push_back({queues_.run_of(heard.queue), copy});
          ranks.push_back(homes_[neighbour].rank);
        }
      });
      if (counts_.messages > before) counts_.answers.push_back(uint64_t{heard.hops} << 32 | heard.node);
    }
    if (comm_.size() > 1) cross_ranks(crossings, ranks);
  }

  void cross_ranks(const Array<Crossing>& crossings, const Array<int>& ranks) {
    Shuffle shuffle(comm_, crossings.size(), [&](size_t i) { return ranks[i]; });
    Array<Crossing> arrivals = shuffle.send([&](size_t i) { return crossings[i]; });
    Array<uint32_t> contents(crossings.size());
    std::ranges::transform(crossings, contents.begin(),
                           [](const Crossing& one) { return one.message.content; });
    uint32_t content = history_.exchange(std::move(shuffle), std::move(contents));
    for (auto& [run, message] : arrivals) {
      message.queue = queues_.queue_of(run, budgets_[message.node]);
      message.content = content++;
      queues_.push(message);
    }
  }

  Pass& pass_;
  const Share& share_;
  Communicator comm_;
  const EventRules& rules_;
  const Delays& delays_;
  uint64_t key_;
  EventHistory& history_;
  Array<int64_t> budgets_;
  Array<RemoteRow> homes_;
  RunQueues queues_;
  IntegerMap<uint32_t> seats_;
  Array<uint32_t> turns_taken_;  // by seat, in this window
  Array<RunQueues::Admitted> window_;
  Array<uint32_t> answers_;  // to the window's messages
  CascadeCounts counts_;
};

}  // namespace

CascadeCounts run_cascade(Pass& pass, const EventRules& rules, const Delays& delays, uint64_t key,
                          const float* starts, EventHistory& history) {
  CascadeCounts counts;
  const auto play = [&] { counts = Cascade(pass, rules, delays, key, history).run(starts); };
  // Ranks that hold whole graphs do not wait for each other, but they must still fail together.
  if (pass.scene.cuts_graphs) {
    play();
  } else {
    pass.scene.share.comm.together(play);
  }
  return counts;
}

}  // namespace lockstep
