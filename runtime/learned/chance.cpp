// A learned program's private coins. Unlike dropout, they are tossed in inference too.
#include <fmt/core.h>

#include "runtime/learned/chance.hpp"
#include "runtime/learned/overlay.hpp"

namespace lockstep {
namespace {

/// A uniform draw for each row, or whether it is at least `threshold`.
class Draws : public Operation {
 public:
  Draws(Domain* rows, uint64_t site, std::optional<float> threshold)
      : Operation(rows, 1, {}), site_(site), threshold_(threshold) {}

  void run(const Block& block) override {
    for (size_t row = 0; row < block.out.rows; ++row) {
      const float value = private_coin(block.pass.key, site_, domain->rows->keys[block.begin + row]);
      block.out.data[row] = threshold_ ? static_cast<float>(value >= *threshold_) : value;
    }
  }

 private:
  uint64_t site_;
  std::optional<float> threshold_;
};

/// Collective: each node draws the lanes that it stays in, and tells its neighbours.
Tags remaining_lanes(const Scene& scene, uint64_t site, size_t count, float dropping) {
  Lists<int64_t> lanes;
  for (const int64_t id : scene.share.owned_ids()) {
    for (size_t lane = 0; lane < count; ++lane) {
      if (private_coin(scene.pass_key(), site, hash_of(id, lane)) >= dropping)
        lanes.items.push_back(static_cast<int64_t>(lane));
    }
    lanes.close_list();
  }
  return Tags::exchanged(scene.share, std::move(lanes));
}

/// To the rows of all lanes, from some of them, which are in the same order.
Route route_to_all(const Rows& all, const Rows& some) {
  Route route({}, some.size());
  uint32_t next = 0;
  for (const uint64_t key : all.keys) {
    if (next < some.size() && some.keys[next] == key) route.sources.items.push_back(next++);
    route.sources.close_list();
  }
  return route;
}

}  // namespace

NodeValue Learner::uniform() const {
  return NodeValue(trace_->add<Draws>(rows_, trace_->next_coin_site(), std::nullopt));
}

NodeValue Learner::stays(float dropping) const {
  return NodeValue(trace_->add<Draws>(rows_, trace_->next_coin_site(), dropping));
}

Learner Learner::thinned_lanes(size_t count, float dropping) const {
  const uint64_t site = trace_->next_coin_site();
  const std::string name = fmt::format("{}{} lanes at {}, coin {}", Scene::drawn, count, dropping, site);
  const auto tags = [=](Scene& scene) {
    return &scene.planned(name + "/tags", [&] { return remaining_lanes(scene, site, count, dropping); });
  };
  count_announcement(*trace_, name, static_cast<int64_t>(count));
  const Learner all = lanes(count);
  return {*trace_, tagged_overlay(name, tags, all.overlay_->row_estimate, all.overlay_->link_estimate)};
}

NodeValue Learner::by_lane(NodeValue value, size_t count) const {
  const Learner all = lanes(count);
  if (rows_ != all.rows_) {
    const auto make = [every = all.rows_, some = rows_](Scene& /*scene*/) {
      return route_to_all(*every->rows, *some->rows);
    };
    value = NodeValue(ops::aggregate(
        planned_channel(*trace_, rows_->name + "/to lanes", rows_, all.rows_, Channel::Cost::local, make),
        value.operation()));
  }
  return by_port(all.at_host(value), count);
}

}  // namespace lockstep
