// The four reasoning tasks of Xu et al. (2020). An example is a set of objects, which are the nodes of a
// complete graph. Numbers are standardised, and the one by which a sorted MLP orders the objects comes last.
#include "experiments/data/generated/study.hpp"

namespace lockstep {
namespace {

/// Whole numbers that are uniform from 0 to `most`.
struct WholeNumbers {
  int64_t most;

  int64_t draw(Coins& coins) const { return static_cast<int64_t>(coins.below(most + 1)); }
  float standardised(int64_t number) const {
    const auto top = static_cast<double>(most);
    return static_cast<float>((static_cast<double>(number) - top / 2) / std::sqrt(top * (top + 2) / 12));
  }
};

/// Collective: `draw(index, coins)` gives the features and the class of a set.
template <class Draw>
Dataset sets_of_objects(const DataRequest& request, Settings& settings, int64_t objects, int64_t classes,
                        int64_t steps, const Draw& draw) {
  const StudySplit split(settings.fill_from({{"train", "40000"}, {"valid", "1000"}, {"test", "2000"}}));
  const SmallGraph complete = complete_graph(objects);
  const CollectionPlan plan{.mean_nodes = static_cast<double>(objects),
                            .mean_edges = static_cast<double>(complete.edge_count())};
  Dataset data = split.generate(request, plan, [&](int64_t index, Role /*role*/, Coins& coins) {
    LabelledGraph made = draw(index, coins);
    made.graph = complete;
    return made;
  });
  data.defaults = split.training(steps, 64,
                                 {{"classes", std::to_string(classes)},
                                  {"hidden", "32"},
                                  {"aggregation", "max"},
                                  {"readout", "max"},
                                  {"lr", "0.005"},
                                  {"clip", "1"}});
  return data;
}

constexpr int64_t colours = 6;
constexpr int64_t most_treasures = 100;

struct Treasure {
  std::array<int64_t, 8> place;
  int64_t colour;
  int64_t value;
};

/// Draws treasures, and adds their features to `made`.
std::vector<Treasure> add_treasures(LabelledGraph& made, int64_t count, WholeNumbers values, Coins& coins) {
  constexpr WholeNumbers coordinates{20};
  std::vector<Treasure> treasures(count);
  for (Treasure& treasure : treasures) {
    for (int64_t& coordinate : treasure.place)
      made.numbers.push_back(coordinates.standardised(coordinate = coordinates.draw(coins)));
    made.categories.push_back(treasure.colour = static_cast<int64_t>(coins.below(colours)));
    made.numbers.push_back(values.standardised(treasure.value = values.draw(coins)));
  }
  return treasures;
}

Dataset value_difference(const DataRequest& request, Settings settings) {
  settings.fill_from({{"objects", "10"}, {"values", "30"}});
  const int64_t objects = settings.integer("objects", 2, most_treasures);
  const WholeNumbers values{settings.integer("values", 1, 1000)};
  return sets_of_objects(request, settings, objects, values.most + 1, 4000, [&](int64_t, Coins& coins) {
    LabelledGraph made{SmallGraph()};
    const auto [least, greatest] =
        std::ranges::minmax(add_treasures(made, objects, values, coins), {}, &Treasure::value);
    made.labels = {static_cast<float>(greatest.value - least.value)};
    return made;
  });
}

/// The number of the unordered colours of the pair that is furthest apart in L1 distance, unless pairs tie.
std::optional<int64_t> furthest_colours(const std::vector<Treasure>& treasures) {
  std::optional<int64_t> found;
  int64_t furthest = -1;
  for (size_t i = 0; i < treasures.size(); ++i) {
    for (const Treasure& other : std::span(treasures).first(i)) {
      const int64_t distance =
          std::inner_product(other.place.begin(), other.place.end(), treasures[i].place.begin(), int64_t{0},
                             std::plus<>(), [](int64_t a, int64_t b) { return std::abs(a - b); });
      const auto [low, high] = std::minmax(treasures[i].colour, other.colour);
      if (distance == furthest) found.reset();
      if (distance > furthest) found = high * (high + 1) / 2 + low;
      furthest = std::max(furthest, distance);
    }
  }
  return found;
}

Dataset furthest_pair(const DataRequest& request, Settings settings) {
  const int64_t objects = settings.fill_from({{"objects", "10"}}).integer("objects", 2, most_treasures);
  constexpr int64_t colour_pairs = colours * (colours + 1) / 2;
  return sets_of_objects(request, settings, objects, colour_pairs, 6000, [&](int64_t, Coins& coins) {
    return first_accepted(request, "one furthest pair", [&]() -> std::optional<LabelledGraph> {
      LabelledGraph made{SmallGraph()};
      const auto label = furthest_colours(add_treasures(made, objects, {100}, coins));
      if (!label) return std::nullopt;
      made.labels = {static_cast<float>(*label)};
      return made;
    });
  });
}

using Point = std::array<int64_t, 2>;

/// The least cost from level 0 to the last of `monsters`, and the fewest fights that it takes.
std::pair<int64_t, int64_t> cheapest_training(std::span<const Point> monsters) {
  std::vector<std::pair<int64_t, int64_t>> best(monsters.size(), {INT64_MAX, 0});
  best[0].first = 0;
  for (size_t to = 1; to < monsters.size(); ++to) {
    for (size_t from = 0; from < to; ++from) {
      const int64_t distance =
          std::abs(monsters[to][0] - monsters[from][0]) + std::abs(monsters[to][1] - monsters[from][1]);
      best[to] = std::min(
          best[to], {best[from].first + static_cast<int64_t>(to - from) * distance, best[from].second + 1});
    }
  }
  return best.back();
}

Dataset monster_trainer(const DataRequest& request, Settings settings) {
  const auto parameter = [&](const std::string& name, int64_t usual, int64_t least, int64_t most) {
    return settings.integer_or(name, std::clamp(usual, least, most), least, most);
  };
  const int64_t objects = parameter("objects", 7, 2, 20);
  const int64_t side = parameter("side", 4, std::lround(std::ceil(std::sqrt(objects))), 100);
  const int64_t most_hops = parameter("most-hops", 5, 1, objects - 1);
  const int64_t least_hops = parameter("least-hops", 3, 1, most_hops);
  const WholeNumbers levels{objects - 1};
  const WholeNumbers coordinates{side - 1};
  const int64_t costs = 2 * coordinates.most * levels.most + 1;
  return sets_of_objects(request, settings, objects, costs, 12'000, [&](int64_t index, Coins& coins) {
    const int64_t wanted_hops = least_hops + index % (most_hops - least_hops + 1);
    return first_accepted(request, "a best path of so many hops", [&]() -> std::optional<LabelledGraph> {
      std::vector<Point> monsters;
      while (std::ssize(monsters) < objects) {
        const Point point{coordinates.draw(coins), coordinates.draw(coins)};
        if (!std::ranges::contains(monsters, point)) monsters.push_back(point);
      }
      const auto target = static_cast<int64_t>(1 + coins.below(levels.most));
      const auto [cost, hops] = cheapest_training(std::span(monsters).first(target + 1));
      if (hops != wanted_hops) return std::nullopt;
      LabelledGraph made{.graph = SmallGraph(), .labels = {static_cast<float>(cost)}};
      for (int64_t level = 0; const auto& [x, y] : monsters) {
        append(made.numbers, std::array{coordinates.standardised(x), coordinates.standardised(y),
                                        levels.standardised(target), levels.standardised(level++)});
      }
      return made;
    });
  });
}

/// The size of the smallest non-empty subset that sums to 0, or 0 if none does.
int smallest_zero_subset(const std::vector<int64_t>& numbers) {
  std::vector<int64_t> sums(size_t{1} << numbers.size(), 0);
  int smallest = 0;
  for (size_t subset = 1; subset < sums.size(); ++subset) {
    sums[subset] = sums[subset & (subset - 1)] + numbers[std::countr_zero(subset)];
    if (sums[subset] == 0 && (smallest == 0 || std::popcount(subset) < smallest))
      smallest = std::popcount(subset);
  }
  return smallest;
}

Dataset subset_sum(const DataRequest& request, Settings settings) {
  settings.fill_from({{"objects", "6"}, {"range", "20"}});
  const int64_t objects = settings.integer("objects", 2, 10);
  const int64_t range = settings.integer("range", 1, 1000);
  const WholeNumbers shifted{2 * range};
  // One object, one pair or the total would give these solutions away, so few of them are kept.
  const auto kept_share = [objects](int size) {
    if (size == 1) return 0.1;
    return size == 2 || size == objects ? 0.05 : 1;
  };
  Dataset data = sets_of_objects(request, settings, objects, 2, 5000, [&](int64_t index, Coins& coins) {
    return first_accepted(request, "a set of each class", [&]() -> std::optional<LabelledGraph> {
      std::vector<int64_t> numbers(objects);
      std::ranges::generate(numbers, [&] { return shifted.draw(coins) - range; });
      const int size = smallest_zero_subset(numbers);
      if ((size > 0) != (index % 2 == 1) || !coins.chance(kept_share(size))) return std::nullopt;
      LabelledGraph made{.graph = SmallGraph(), .labels = {size > 0 ? 1.0F : 0.0F}};
      for (const int64_t number : numbers) made.numbers.push_back(shifted.standardised(number + range));
      return made;
    });
  });
  // Without the norm no model finds the narrow notch that tells a sum of 0 from one of 1.
  data.defaults = Settings{{"norm", "layer"}, {"lr", "0.01"}}.fill_from(data.defaults);
  return data;
}

const Register<GeneratedTask> difference_entry({"value-difference",
                                                "the largest value in a set less the smallest",
                                                {"objects", "values", "train", "valid", "test"},
                                                value_difference});
const Register<GeneratedTask> pair_entry({"furthest-pair",
                                          "the colours of the two objects that lie furthest apart",
                                          {"objects", "train", "valid", "test"},
                                          furthest_pair});
const Register<GeneratedTask> trainer_entry({"monster-trainer",
                                             "the least cost of reaching a level, a dynamic program",
                                             {"objects", "side", "least-hops", "most-hops", "train", "valid",
                                              "test"},
                                             monster_trainer});
const Register<GeneratedTask> sum_entry({"subset-sum",
                                         "do some of the numbers sum to 0?",
                                         {"objects", "range", "train", "valid", "test"},
                                         subset_sum});

}  // namespace
}  // namespace lockstep
