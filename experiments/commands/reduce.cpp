#include "experiments/cli/phases.hpp"
#include "experiments/diffusion/coarse_mesh.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/random.hpp"
#include "runtime/training/optimiser.hpp"

namespace lockstep {
namespace {

using Attention = ReducedDiffusion::Attention;

/// One kind of attention with its weights, which suit any mesh. Its members are collective.
class ReducedModel {
 public:
  ReducedModel(Attention attention, const Settings& settings, uint64_t seed)
      : program_{.attention = attention,
                 .steps = static_cast<size_t>(settings.integer("steps", 1, 1000)),
                 .hidden = static_cast<size_t>(settings.integer("hidden", 1, 1024))},
        weights_(seed) {}

  size_t steps() const { return program_.steps; }
  size_t parameters() const { return weights_.trained_count(); }

  /// On the squared error of whole rollouts. Returns the loss of each epoch.
  std::vector<double> fit(const CoarseMesh& mesh, const Trajectories& trajectories,
                          const RateSchedule& schedule) {
    Scene scene = mesh.scene_of(trajectories);
    Differentiator differentiator(weights_, buffers_, CoarseMesh::shape_of(scene), {.training = true},
                                  code_on(mesh), kernels::Loss::squared_error, true);
    Optimiser optimiser({}, weights_.values.size());
    std::vector<double> losses;
    Progress progress("epoch", schedule.epochs);
    for (int64_t epoch = 0; epoch < schedule.epochs; ++epoch) {
      losses.push_back(differentiator.run(scene));
      if (!std::isfinite(losses.back()))
        throw RunError("the loss is NaN or infinite in epoch {}; try a lower --lr", epoch + 1);
      optimiser.step(weights_, differentiator.gradient(), schedule.at(epoch));
      if (progress.due()) progress.show(epoch + 1, fmt::format("loss {:.4g}", losses.back()));
    }
    return losses;
  }

  std::pair<CoarseMesh::Errors, Ledger> test(const CoarseMesh& mesh, const Trajectories& trajectories) {
    Scene scene = mesh.scene_of(trajectories);
    Predictor predictor(weights_, buffers_, CoarseMesh::shape_of(scene), {}, code_on(mesh));
    const CoarseMesh::Errors errors = mesh.errors_of(trajectories, predictor.run(scene).values);
    return {errors, predictor.cost(scene).ledger};
  }

 private:
  ForwardCode code_on(const CoarseMesh& mesh) const {
    ReducedDiffusion program = program_;
    program.dt = mesh.dt();
    return [program](const Learner& self, const Scope& scope) { return program(self, scope).operation(); };
  }

  ReducedDiffusion program_;
  Weights weights_;
  BufferPool buffers_;
};

Json reduce(Invocation& invocation) {
  const Settings& settings = invocation.settings.fill_from({{"ratio", "0.1"},
                                                            {"steps", "30"},
                                                            {"trajectories", "16"},
                                                            {"hidden", "16"},
                                                            {"epochs", "200"},
                                                            {"lr", "0.02"}});
  const uint64_t seed = invocation.seed();
  const auto count = static_cast<size_t>(settings.integer("trajectories", 1, 4096));
  RateSchedule schedule{RateSchedule::Shape::cosine, settings.real("lr", 0),
                        settings.integer("epochs", 0, 1 << 24)};
  ReducedModel learned(Attention::learned, settings, seed);
  ReducedModel uniform(Attention::uniform, settings, seed);
  ReducedModel unlearned(Attention::none, settings, seed);

  Phases phases(invocation);
  const auto mesh_of = [&](const std::string& option) {
    Graph graph = invocation.load(option, true).graph;
    return std::make_unique<CoarseMesh>(graph, settings, invocation.partition_options());
  };
  const auto mesh = mesh_of("graph");
  const auto other_mesh = settings.has("test-graph") ? mesh_of("test-graph") : nullptr;
  const CoarseMesh& tested = other_mesh ? *other_mesh : *mesh;
  phases.end("coarsen");
  const Trajectories training = mesh->simulate(count, learned.steps(), random_key(seed, "training"));
  phases.end("training data");
  const Trajectories held_out = tested.simulate(count, learned.steps(), random_key(seed, "held out"));
  phases.end("simulate");

  const std::vector<double> losses = learned.fit(*mesh, training, schedule);
  // A single number converges in a few long strides.
  uniform.fit(*mesh, training, {RateSchedule::Shape::cosine, 0.2, 60});
  phases.end("train");
  const auto [errors, ledger] = learned.test(tested, held_out);
  phases.end("roll out");

  Json result{{"nodes", tested.fine().facts.nodes},
              {"clusters", tested.coarse().facts.nodes},
              {"parameters", learned.parameters()},
              {"dt", tested.dt()},
              {"mesh_rounds", tested.fine_steps() * learned.steps()},
              {"test_error", errors.error},
              {"uniform_error", uniform.test(tested, held_out).first.error},
              {"unlearned_error", unlearned.test(tested, held_out).first.error},
              {"mass_drift", errors.mass_drift},
              {"losses", losses}};
  result.update(ledger_fields(ledger));
  result.update(phases.fields());
  return result;
}

const Register<Command> reduce_command(
    {"reduce",
     "Learn a reduced-order model of diffusion on a mesh, which conserves mass",
     "lockstep reduce delaunay:n=500 --test-graph delaunay:n=2000",
     {"graph", "GRAPH", "the mesh: a file or a generator"},
     with_reading_options({{"test-graph", "GRAPH",
                            "test on another mesh (the same, with other trajectories)"},
                           {"ratio", "R", "clusters for each node (0.1)"},
                           {"steps", "N", "time steps of a trajectory (30)"},
                           {"trajectories", "N", "how many to train on, and to test on (16)"},
                           {"hidden", "N", "the width of the attention (16)"},
                           {"epochs", "N", "steps of Adam, each on all trajectories (200)"},
                           {"lr", "X", "the learning rate, which falls along a cosine (0.02)"}}),
     reduce});

}  // namespace
}  // namespace lockstep
