#include "runtime/learned/bag.hpp"

#include "partitions/support/errors.hpp"
#include "runtime/learned/overlay.hpp"
#include "runtime/routes/graph_directory.hpp"

namespace lockstep {
namespace {

/// Names an edge, or if the two are equal a node.
int64_t tag_of(const Share& share, size_t u, size_t v) {
  const auto [low, high] = std::minmax(share.ids[u], share.ids[v]);
  return low * share.facts.nodes + high;
}

struct GraphSize {
  double nodes = 0;
  double ports = 0;
  int64_t lowest_id = std::numeric_limits<int64_t>::max();
  auto operator<=>(const GraphSize&) const = default;
};

/// Collective: the size of each owned node's graph.
Array<GraphSize> measure_graphs(Scene& scene) {
  const Share& share = scene.share;
  const GraphDirectory& directory = directory_of(scene);
  const auto add = [](GraphSize total, const GraphSize& part) {
    return GraphSize{total.nodes + part.nodes, total.ports + part.ports,
                     std::min(total.lowest_id, part.lowest_id)};
  };
  Array<GraphSize> sizes(directory.graphs(), GraphSize());
  for (size_t node = 0; node < share.owned; ++node) {
    GraphSize& size = sizes[directory.graph_of(node)];
    size = add(size, {1, static_cast<double>(share.ports.degree(node)), share.ids[node]});
  }
  const Lists<GraphSize> parts = directory.pooled(one_each(sizes));
  for (size_t graph = 0; graph < sizes.size(); ++graph)
    sizes[graph] = std::accumulate(parts[graph].begin(), parts[graph].end(), GraphSize(), add);
  Array<GraphSize> by_node;
  for (size_t node = 0; node < share.owned; ++node) by_node.push_back(sizes[directory.graph_of(node)]);
  return by_node;
}

const Array<GraphSize>& measured_graphs(Scene& scene) {
  return scene.planned("directory/sizes", [&] { return measure_graphs(scene); });
}

struct BagMember {
  int64_t tag;
  int64_t rank;  // of its owner
  auto operator<=>(const BagMember&) const = default;
};

}  // namespace

/// What is planned on each scene. All members are collective the first time.
struct Bag::Plans {
  Policy policy;
  std::string name;

  /// The members that this rank's nodes own, with their tags as keys, ascending.
  Rows own_members(Scene& scene) const {
    const Share& share = scene.share;
    checked_cast<int32_t>(share.facts.nodes, "the number of nodes, for a bag of copies,");
    const Array<GraphSize>& sizes = measured_graphs(scene);
    const bool of_edges = policy == Policy::deleted_edge;
    std::map<int64_t, uint32_t> owners;
    for (uint32_t node = 0; node < share.owned; ++node) {
      if (!of_edges || share.ids[node] == sizes[node].lowest_id) owners[tag_of(share, node, node)] = node;
      for (const LocalId other : share.ports.of(node)) {
        if (of_edges && share.ids[node] < share.ids[other]) owners[tag_of(share, node, other)] = node;
      }
    }
    Rows rows;
    for (const auto& [tag, node] : owners) {
      rows.keys.push_back(tag);
      rows.hosts.push_back(node);
    }
    return rows;
  }

  /// By graph.
  const Lists<BagMember>& members(Scene& scene) const {
    return scene.planned(name + "/listed", [&] {
      const GraphDirectory& directory = directory_of(scene);
      const Rows own = own_members(scene);
      return directory.pooled(group_items<BagMember>(directory.graphs(), [&](auto emit) {
        for (size_t i = 0; i < own.size(); ++i)
          emit(directory.graph_of(own.hosts[i]),
               BagMember{static_cast<int64_t>(own.keys[i]), directory.comm().rank()});
      }));
    });
  }

  /// Calls `visit(node, member)` for each copy that an owned node hosts.
  template <class Visit>
  void for_each_hosted(Scene& scene, const Visit& visit) const {
    const Lists<BagMember>& all = members(scene);
    const GraphDirectory& directory = directory_of(scene);
    for (size_t node = 0; node < scene.share.owned; ++node) {
      const int64_t absent = policy == Policy::deleted_node ? tag_of(scene.share, node, node) : -1;
      for (const BagMember& member : all[directory.graph_of(node)]) {
        if (member.tag != absent) visit(node, member);
      }
    }
  }

  const Tags& tags(Scene& scene) const {
    return scene.planned(name + "/tags", [&] {
      const Share& share = scene.share;
      Tags made = Tags::exchanged(
          share, group_items<int64_t>(share.owned, [&](auto emit) {
            for_each_hosted(scene, [&](size_t node, const BagMember& member) { emit(node, member.tag); });
          }));
      if (policy == Policy::deleted_edge) {
        made.keeps = [&share](size_t node, size_t port, int64_t tag) {
          return tag != tag_of(share, node, share.ports.neighbours[port]);
        };
      }
      return made;
    });
  }

  /// A number at each of the `copies`, from its graph's size and whether its member is about its host.
  template <class Number>
  NodeValue numbers(const Learner& copies, const char* part, Number of) const {
    const auto make = [plans = *this, of](Scene& scene) {
      const Lists<int64_t>& tags = plans.tags(scene).of_node;
      const Array<GraphSize>& sizes = measured_graphs(scene);
      Array<float> values;
      for (size_t node = 0; node < scene.share.owned; ++node) {
        const int64_t own = tag_of(scene.share, node, node);
        for (const int64_t tag : tags[node])
          values.push_back(static_cast<float>(of(sizes[node], tag == own)));
      }
      return values;
    };
    return NodeValue(ops::planned_input(copies.trace(), copies.rows(), 1, name + part, make));
  }

  /// Of the copies, or of their links.
  double estimate(Scene& scene, bool links) const {
    const Array<GraphSize>& sizes = measured_graphs(scene);
    double total = 0;
    for (size_t node = 0; node < sizes.size(); ++node) {
      const double copies = policy == Policy::deleted_edge ? 1 + sizes[node].ports / 2 : sizes[node].nodes;
      total += copies * static_cast<double>(links ? scene.share.ports.degree(node) : 1);
    }
    return total;
  }
};

Bag::Bag(const Learner& node, Policy policy)
    : plans_(std::make_shared<Plans>(
          Plans{policy,
                std::array{"copies with a marked node", "copies without a node", "copies without an edge"}.at(
                    static_cast<size_t>(policy))})),
      copies_(node.trace(), tagged_overlay(
                                plans_->name, [plans = plans_](Scene& scene) { return &plans->tags(scene); },
                                [plans = plans_](Scene& scene) { return plans->estimate(scene, false); },
                                [plans = plans_](Scene& scene) { return plans->estimate(scene, true); })),
      members_(planned_domain(node.trace(), plans_->name + "/members",
                              [plans = plans_](Scene& scene) { return plans->own_members(scene); })) {
  node.trace().count_set_up(plans_->name, [](Scene& /*scene*/) { return Ledger{.collectives = 1}; });
}

NodeValue Bag::is_marked() const {
  const bool marks = plans_->policy == Policy::marked_node;
  return plans_->numbers(copies_, "/marks",
                         [marks](const GraphSize& /*size*/, bool own) { return marks && own; });
}

NodeValue Bag::mean_degree() const {
  return plans_->numbers(copies_, "/mean degrees", [](const GraphSize& size, bool /*own*/) {
    return std::max(1.0, size.ports / size.nodes);
  });
}

NodeValue Bag::over_member(NodeValue value, Pooling pooling) const {
  Domain* const rows = copies_.rows();
  const auto make = [rows, members = members_, plans = plans_](Scene& scene) {
    Array<Address> addresses;
    plans->for_each_hosted(scene, [&](size_t /*node*/, const BagMember& member) {
      addresses.push_back({static_cast<int>(member.rank), static_cast<uint64_t>(member.tag)});
    });
    auto [reached, route] = route_to(directory_of(scene).comm(), *rows->rows, addresses);
    return with_targets(std::move(route), reached.keys, members->rows->keys);
  };
  Channel* const channel = planned_channel(copies_.trace(), plans_->name + "/to members", rows, members_,
                                           Channel::Cost::collective, make, rows->estimate);
  return pooled(PortValue(send(channel, value.operation())), pooling);
}

PortValue Bag::at_owner(NodeValue value) const {
  return PortValue(to_hosts(copies_.nodes(), members_, value.operation()));
}

}  // namespace lockstep
