// Functions to extrapolate (Xu et al. 2021). An example is a lone node whose features are a point. Test
// points are drawn from a larger region than the others, or lie along rays from the origin.
#include "experiments/data/generated/study.hpp"

namespace lockstep {
namespace {

using FunctionPoint = std::vector<double>;

enum class Shape { cube, positive_cube, sphere };

struct Target {
  const char* name;
  size_t dimensions;
  Shape shape;
  double size;       // of the training region
  double test_size;  // of the test region; around a sphere, that is the shell out to this radius
  /// `a` is a square matrix with entries within 1 of 0.
  double (*term)(const FunctionPoint& x, size_t i, const FunctionPoint& a);
};

double row_times(const FunctionPoint& x, size_t row, const FunctionPoint& a) {
  return std::inner_product(x.begin(), x.end(), &a[row * x.size()], 0.0);
}

/// Each is the sum of its terms over the coordinates.
constexpr std::array<Target, 5> targets{{
    {"linear", 32, Shape::cube, 1, 20,
     [](const FunctionPoint& x, size_t i, const FunctionPoint& a) { return a[i] * x[i]; }},
    {"quadratic", 8, Shape::sphere, 1, 5,
     [](const FunctionPoint& x, size_t i, const FunctionPoint& a) { return x[i] * row_times(x, i, a); }},
    {"cosine", 2, Shape::cube, std::numbers::pi, 2 * std::numbers::pi,
     [](const FunctionPoint& x, size_t i, const FunctionPoint&) {
       return std::cos(std::numbers::pi * x[i]);
     }},
    {"sqrt", 8, Shape::positive_cube, 2, 10,
     [](const FunctionPoint& x, size_t i, const FunctionPoint&) { return std::sqrt(x[i]); }},
    {"l1", 8, Shape::sphere, 0.5, 10,
     [](const FunctionPoint& x, size_t i, const FunctionPoint&) { return std::abs(x[i]); }},
}};

/// The size of the smallest region of the target's shape that holds the point.
double size_at(const Target& target, const FunctionPoint& x) {
  if (target.shape == Shape::sphere) return std::sqrt(row_times(x, 0, x));
  return std::abs(std::ranges::max(x, {}, [](double coordinate) { return std::abs(coordinate); }));
}

FunctionPoint scaled(FunctionPoint x, double factor) {
  for (double& coordinate : x) coordinate *= factor;
  return x;
}

/// In the cube, or on the sphere, of size 1.
FunctionPoint unit_point(const Target& target, Coins& coins) {
  FunctionPoint x(target.dimensions);
  std::ranges::generate(x, [&] {
    return target.shape == Shape::sphere ? coins.normal()
                                         : uniform(target.shape == Shape::cube ? -1 : 0, 1, coins);
  });
  return target.shape == Shape::sphere ? scaled(x, 1 / size_at(target, x)) : x;
}

/// A ray has 100 evenly spaced points, of which the tenth is on the edge of the training region.
FunctionPoint point_on_ray(const Target& target, uint64_t seed, int64_t index) {
  constexpr int64_t points = 100;
  Coins coins(random_key(seed, "rays"), index / points);
  const FunctionPoint x = unit_point(target, coins);
  return scaled(x, static_cast<double>(1 + index % points) / 10 * target.size / size_at(target, x));
}

Dataset function(const DataRequest& request, Settings settings) {
  settings.fill_from({{"target", "quadratic"}, {"positive", "0"}});
  const StudySplit split(settings.fill_from({{"train", "10000"}, {"valid", "1000"}, {"test", "2000"}}));
  std::vector<std::string> names(targets.size());
  std::ranges::transform(targets, names.begin(), &Target::name);
  const Target& target = targets.at(settings.index_of("target", names));
  const int64_t positive = settings.integer("positive", 0, static_cast<int64_t>(target.dimensions));
  const bool on_rays = settings.flag("rays");
  FunctionPoint matrix(target.dimensions * target.dimensions);
  std::ranges::generate(matrix, [coins = Coins(random_key(request.seed, "matrix"), 0)]() mutable {
    return uniform(-1, 1, coins);
  });

  const auto draw = [&](int64_t index, Role role, Coins& coins) {
    if (role == Role::test && on_rays) return point_on_ray(target, request.seed, index);
    FunctionPoint x = unit_point(target, coins);
    if (role == Role::test && target.shape == Shape::sphere)
      return scaled(x, uniform(target.size, target.test_size, coins));
    if (role == Role::test) return scaled(x, target.test_size);
    for (double& coordinate : std::span(x).first(positive)) coordinate = std::abs(coordinate);
    return scaled(x, target.size);
  };
  const CollectionPlan plan{.mean_nodes = 1, .labels_graphs = false};
  Dataset data = split.generate(request, plan, [&](int64_t index, Role role, Coins& coins) {
    const FunctionPoint x = draw(index, role, coins);
    double y = 0;
    for (size_t i = 0; i < x.size(); ++i) y += target.term(x, i, matrix);
    return LabelledGraph{
        .graph = SmallGraph(1), .numbers = {x.begin(), x.end()}, .labels = {static_cast<float>(y)}};
  });
  data.labels_are_amounts = true;
  data.defaults = split.training(20'000, 64,
                                 {{"metric", "mape"},
                                  {"loss", "mse"},
                                  {"layers", "2"},
                                  {"hidden", "128"},
                                  {"encoder", "no"},
                                  {"head", "none"},
                                  {"lr", "0.01"},
                                  {"weight-decay", "1e-5"}});
  return data;
}

const Register<GeneratedTask> functions_task({"function",
                                              "a function of a point, tested far from the training points",
                                              {"target", "positive", "rays", "train", "valid", "test"},
                                              function});

}  // namespace
}  // namespace lockstep
