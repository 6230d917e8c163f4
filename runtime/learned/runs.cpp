#include "runtime/learned/runs.hpp"

#include <fmt/core.h>

#include "partitions/support/errors.hpp"
#include "runtime/learned/chance.hpp"
#include "runtime/learned/overlay.hpp"
#include "runtime/routes/lane_classes.hpp"

namespace lockstep {
namespace {

static_assert(Runs::most <= LaneClasses::most_lanes);

/// As written: a row for each run.
class SeparateRuns : public Runs {
 public:
  SeparateRuns(const Learner& node, const DroppedRuns& options)
      : options_(options),
        lanes_(options.dropping == Dropping::removes ? node.thinned_lanes(options.count, options.probability)
                                                     : node.lanes(options.count)) {}

  NodeValue start(NodeValue value) override {
    const NodeValue copies = lanes_.from_host(value);
    return options_.dropping == Dropping::removes ? copies : copies * lanes_.stays(options_.probability);
  }
  std::pair<Learner, NodeValue> next_round(NodeValue state) override { return {lanes_, state}; }
  NodeValue pool(NodeValue value, Pooling pooling) const override {
    return pooled(lanes_.at_host(value), pooling);
  }
  NodeValue side_by_side(NodeValue value) const override { return lanes_.by_lane(value, options_.count); }

 private:
  DroppedRuns options_;
  Learner lanes_;
};

/// After l rounds a node's state in a run depends only on who is blanked within l hops, and in most runs that
/// is nobody, or the same as in another. So each round has an overlay with one row for each class of such
/// runs. A row's gradient is the sum of its runs', and batch norm counts it once for each of them.
class MergedRuns : public Runs {
 public:
  MergedRuns(const Learner& node, const DroppedRuns& options)
      : node_(node), trace_(node.trace()), options_(options) {}

  NodeValue start(NodeValue value) override {
    site_ = trace_.next_coin_site();
    const auto stays = [site = site_, p = options_.probability](const Scene& scene, size_t node,
                                                                size_t lane) {
      return private_coin(scene.pass_key(), site, hash_of(scene.share.ids[node], lane)) >= p;
    };
    const Round& first = add_round([stays, count = options_.count](Scene& scene) {
      return LaneClasses(scene.share, count, [&](size_t node, std::span<uint64_t> labels) {
        for (size_t lane = 0; lane < labels.size(); ++lane) labels[lane] = stays(scene, node, lane) ? 1 : 0;
      });
    });
    const auto by_row = [stays, classes = first.classes](Scene& scene) {
      Array<float> values;
      classes(scene).for_each_row(
          [&](size_t node, size_t lane) { values.push_back(stays(scene, node, lane) ? 1 : 0); });
      return values;
    };
    return NodeValue(from_hosts(node_.nodes(), first.rows, value.operation())) *
           NodeValue(ops::planned_input(trace_, first.rows, 1, first.rows->name + "/stays", by_row));
  }

  std::pair<Learner, NodeValue> next_round(NodeValue state) override {
    const size_t place = place_of(state);
    const Round before = rounds_[place];
    if (place + 1 == rounds_.size())
      add_round([before](Scene& scene) { return before.classes(scene).refined(); });
    const Round after = rounds_[place + 1];
    Operation* const carried = ops::aggregate(between(before, after), state.operation());
    Overlay overlay{.name = after.rows->name,
                    .links =
                        [=](Scene& scene, NeighbourChoice choice) {
                          return after.classes(scene).neighbour_route(before.classes(scene), choice);
                        },
                    .link_estimate = node_.lanes(options_.count).neighbours()->links.estimate,
                    .symmetric = false,
                    .senders = before.rows,
                    .at_senders =
                        [=, back = between(after, before)](Operation* message) {
                          if (message->round > carried->round)
                            throw RunError("the model breaks its promise to go round by round");
                          return message == carried ? state.operation() : ops::aggregate(back, message);
                        }};
    return {Learner(trace_, std::move(overlay)), NodeValue(carried)};
  }

  NodeValue pool(NodeValue value, Pooling pooling) const override {
    const Round& round = rounds_[place_of(value)];
    const PortValue rows(to_hosts(node_.nodes(), round.rows, value.operation()));
    if (pooling == Pooling::max) return max(rows);
    Channel* const channel = rows.operation()->channel;
    const NodeValue total(ops::aggregate(channel, value.operation(), sizes(round.classes, &channel->links)));
    return pooling == Pooling::sum ? total : 1 / static_cast<float>(options_.count) * total;
  }

  NodeValue side_by_side(NodeValue value) const override {
    const Round& round = rounds_[place_of(value)];
    Channel* const channel = planned_channel(
        trace_, round.rows->name + "/by lane", round.rows, node_.nodes(), Channel::Cost::local,
        [round](Scene& scene) { return round.classes(scene).route_by_lane(); }, round.rows->estimate);
    return by_port(PortValue(ops::gather(channel, value.operation())), options_.count);
  }

 private:
  using FindClasses = std::function<const LaneClasses&(Scene&)>;
  struct Round {
    Domain* rows;
    FindClasses classes;
  };

  const Round& add_round(std::function<LaneClasses(Scene&)> make) {
    const std::string name = fmt::format("{}{} runs at {}, coin {}, round {}", Scene::drawn, options_.count,
                                         options_.probability, site_, rounds_.size());
    // Shared, or each round would hold a copy of all the rounds before.
    const FindClasses classes = [key = name + "/classes", shared = std::make_shared<decltype(make)>(std::move(
                                                              make))](Scene& scene) -> const LaneClasses& {
      return scene.planned(key, [&] { return (*shared)(scene); });
    };
    Domain* const rows = planned_domain(
        trace_, name, [classes](Scene& scene) { return classes(scene).rows(); },
        node_.lanes(options_.count).rows()->estimate);
    rows->multiplicity = sizes(classes, rows);
    return rounds_.emplace_back(Round{rows, classes});
  }

  Operation* sizes(const FindClasses& classes, Domain* domain) const {
    return ops::input(trace_, domain, 1, [classes](Scene& scene) { return classes(scene).sizes().data(); });
  }

  Channel* between(const Round& from, const Round& to) const {
    return planned_channel(trace_, to.rows->name + "/from " + from.rows->name, from.rows, to.rows,
                           Channel::Cost::local,
                           [=](Scene& scene) { return to.classes(scene).route_from(from.classes(scene)); });
  }

  size_t place_of(NodeValue value) const {
    const auto found = std::ranges::find(rounds_, value.operation()->domain, &Round::rows);
    if (found == rounds_.end()) throw RunError("the model passes its runs a value that is not theirs");
    return found - rounds_.begin();
  }

  Learner node_;
  Trace& trace_;
  DroppedRuns options_;
  uint64_t site_ = 0;
  std::vector<Round> rounds_;
};

}  // namespace

std::unique_ptr<Runs> Runs::of(const Learner& node, const DroppedRuns& options) {
  // A removed node changes its neighbours' degrees, which reaches one hop farther than the rounds do.
  if (options.goes_round_by_round && options.dropping == Dropping::blanks && node.trace().options.optimised)
    return std::make_unique<MergedRuns>(node, options);
  return std::make_unique<SeparateRuns>(node, options);
}

}  // namespace lockstep
