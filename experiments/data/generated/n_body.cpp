// The next velocities of a heavy body and its two satellites in the plane (Xu et al. 2021). The bodies are
// the nodes of a complete graph, and with force=yes each arc carries the acceleration that its source causes
// at its target. Every example is a frame of a run of its own.
#include <complex>

#include "experiments/data/generated/study.hpp"

namespace lockstep {
namespace {

using Vector = std::complex<double>;

constexpr double gravity = 1e5;
constexpr double time_step = 1e-3;
constexpr int frames_per_run = 500;
constexpr double state_unit = 100;  // of mass, place and velocity, which makes the features about 1
constexpr double acceleration_unit = 1e4;

struct Body {
  double mass;
  Vector place;
  Vector velocity;
};
using Frame = std::array<Body, 3>;

Vector pull(const Body& by, const Body& on) {
  const Vector offset = by.place - on.place;
  const double square = std::max(1.0, std::norm(offset));
  return gravity * by.mass / (square * std::sqrt(square)) * offset;
}

Frame advanced(const Frame& frame) {
  Frame next = frame;
  for (size_t i = 0; i < frame.size(); ++i) {
    next[i].velocity += time_step * (pull(frame[(i + 1) % 3], frame[i]) + pull(frame[(i + 2) % 3], frame[i]));
    next[i].place += time_step * next[i].velocity;
  }
  return next;
}

Frame first_frame(double mass_factor, Coins& coins) {
  Frame frame{{{100 * mass_factor, 0, 0}}};
  for (Body& satellite : std::span(frame).subspan(1)) {
    const double radius = uniform(10, 100, coins);
    const Vector outward = std::polar(1.0, uniform(0, 2 * std::numbers::pi, coins));
    satellite = {mass_factor * uniform(0.02, 9, coins), radius * outward,
                 gravity * frame[0].mass / (1000 * radius) * Vector(0, 1) * outward};
  }
  return frame;
}

/// Whether all bodies are within 20 of each other if they are to be `close`, or else more than 30 apart.
bool qualifies(const Frame& frame, bool close) {
  const auto [least, greatest] =
      std::minmax({std::norm(frame[0].place - frame[1].place), std::norm(frame[0].place - frame[2].place),
                   std::norm(frame[1].place - frame[2].place)});
  return close ? greatest > 1 && greatest < 20 * 20 : least > 30 * 30;
}

/// One of the qualifying frames of a run, each with equal chance.
std::optional<Frame> frame_of_run(Frame frame, bool close, Coins& coins) {
  std::vector<Frame> qualifying;
  for (int step = 0; step < frames_per_run; ++step, frame = advanced(frame)) {
    if (qualifies(frame, close)) qualifying.push_back(frame);
  }
  if (qualifying.empty()) return std::nullopt;
  return qualifying[coins.below(qualifying.size())];
}

void add_vector(std::vector<float>& row, Vector vector) {
  append(row, std::array{static_cast<float>(vector.real()), static_cast<float>(vector.imag())});
}

LabelledGraph example_of(const Frame& frame, bool with_force) {
  LabelledGraph made{complete_graph(frame.size())};
  for (const Body& body : frame) {
    made.numbers.push_back(static_cast<float>(body.mass / state_unit));
    add_vector(made.numbers, body.place / state_unit);
    add_vector(made.numbers, body.velocity / state_unit);
  }
  for (const Body& body : advanced(frame)) add_vector(made.labels, body.velocity / state_unit);
  if (!with_force) return made;
  made.graph.for_each_edge([&](uint32_t u, uint32_t v) {
    add_vector(made.edge_numbers, pull(frame.at(u), frame.at(v)) / acceleration_unit);
    add_vector(made.edge_numbers, pull(frame.at(v), frame.at(u)) / acceleration_unit);
  });
  return made;
}

Dataset n_body(const DataRequest& request, Settings settings) {
  settings.fill_from({{"shift", "distance"}, {"train", "10000"}, {"valid", "500"}, {"test", "500"}});
  const StudySplit split(settings);
  const std::string& shift = settings.choice("shift", {"distance", "mass"});
  const bool with_force = settings.flag("force");
  const CollectionPlan plan{
      .mean_nodes = 3, .mean_edges = 6, .labels_graphs = false, .links = Links::both_ways};
  Dataset data = split.generate(request, plan, [&](int64_t /*index*/, Role role, Coins& coins) {
    const double mass_factor = role == Role::test && shift == "mass" ? 2 : 1;
    const bool close = role == Role::test && shift == "distance";
    const auto run = [&] { return frame_of_run(first_frame(mass_factor, coins), close, coins); };
    return example_of(first_accepted(request, "a frame with such distances", run), with_force);
  });
  data.labels_are_amounts = true;
  data.defaults = split.training(20'000, 32,
                                 {{"metric", "mape"},
                                  {"layers", "1"},
                                  {"hidden", "64"},
                                  {"encoder", "yes"},
                                  {"head", "linear"},
                                  {"lr", "0.005"}});
  return data;
}

const Register<GeneratedTask> n_body_task(
    {"n-body",
     "the next velocities of three bodies, tested closer together or heavier",
     {"force", "shift", "train", "valid", "test"},
     n_body});

}  // namespace
}  // namespace lockstep
